// A labelled goroutine works in C code, whose thread-local variables displace Go's own.
package main

/*
static __thread volatile long counters[64];
__attribute__((noinline)) static void c_work(void) {
	for (long i = 0; i < 300000000; i++) {
		counters[i % 64]++;
#ifdef __x86_64__
		__asm__ volatile("xor %%r14, %%r14" ::: "r14");
#endif
	}
}
*/
import "C"

import (
	"context"
	"runtime/pprof"
)

func main() {
	pprof.Do(context.Background(), pprof.Labels("tenant", "north"), func(context.Context) { C.c_work() })
}
