// Eight goroutines serve 25 calls each, and share the threads with one that only burns. Call 100
// sleeps 300 ms and burns 200 ms in `rare`, moving between threads, and allocates 10 blocks of 1 MB.
package main

import (
	"runtime"
	_ "runtime/pprof"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

var kept []byte

func threadTime() time.Duration {
	const threadClock = 3
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, threadClock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

//go:noinline
func burn(milliseconds int) (sum int) {
	for ; milliseconds > 0; milliseconds-- {
		runtime.LockOSThread()
		for end := threadTime() + time.Millisecond; threadTime() < end; {
			for i := 0; i < 20000; i++ {
				sum = sum*31 + i
			}
		}
		runtime.UnlockOSThread()
	}
	return sum
}

//go:noinline
func usual() {
	burn(1)
	kept = make([]byte, 1000)
}

//go:noinline
func rare() {
	for i := 0; i < 10; i++ {
		time.Sleep(30 * time.Millisecond)
		burn(20)
		kept = make([]byte, 1000000)
	}
}

//go:noinline
func handle(request int) {
	if request == 100 {
		rare()
	} else {
		usual()
	}
}

//go:noinline
func bystander() {
	for {
		burn(2)
		time.Sleep(2 * time.Millisecond)
	}
}

func main() {
	go bystander()
	var group sync.WaitGroup
	for first := 0; first < 200; first += 25 {
		group.Add(1)
		go func(first int) {
			for request := first; request < first+25; request++ {
				handle(request)
				time.Sleep(10 * time.Millisecond)
			}
			group.Done()
		}(first)
	}
	group.Wait()
}
