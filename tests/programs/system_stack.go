// Makes the Go runtime work for a goroutine on the thread's system stack. os.Args[1] picks how.
package main

import (
	"os"
	"runtime"
	"time"
)

var buffer = make([]byte, 4096)

//go:noinline
func dumpsStack() { runtime.Stack(buffer, false) }

// The runtime leaves the goroutine's stack to call the vDSO.
//
//go:noinline
func readsClock() { time.Now() }

//go:noinline
func recurse(depth int) byte {
	var pad [4000]byte
	if depth > 0 {
		pad[depth] = recurse(depth - 1)
	}
	return pad[depth/2]
}

//go:noinline
func grows(done chan byte) { done <- recurse(14) }

// A new goroutine's stack is small, and is copied each time it runs out.
//
//go:noinline
func growsStack() {
	done := make(chan byte)
	go grows(done)
	<-done
}

func main() {
	work := map[string]func(){"dump": dumpsStack, "clock": readsClock, "grow": growsStack}[os.Args[1]]
	for start := time.Now(); time.Since(start) < 500*time.Millisecond; {
		for i := 0; i < 10; i++ {
			work()
		}
	}
}
