// Go calls C, which works and then calls back into Go.
package main

/*
#include "burn.h"

extern void callback(void);

KEEP static void c_leaf(void) { BURN(200); }
KEEP static void c_middle(void) {
  c_leaf();
  callback();
  NO_TAIL_CALL();
}
*/
import "C"

import "time"

var sink int

//go:noinline
func leaf() {
	for i := 0; i < 1000000; i++ {
		sink += i
	}
}

//export callback
func callback() {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		leaf()
	}
}

//go:noinline
func callsC() { C.c_middle() }

func main() { callsC() }
