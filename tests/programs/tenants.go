// Works for tenants under runtime/pprof labels, and compiles with Go 1.16.
//
//	tenants cpu FILE   burns for a second, and writes Go's own CPU profile of that
//	tenants waits      a goroutine of each tenant sleeps, on the scheduler or in the kernel
//	tenants allocates  north allocates three times what south does
//	tenants ids COUNT  every request has its own id, and makes one system call
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/pprof"
	"strconv"
	"sync"
	"syscall"
	"time"
)

var sink int
var kept []byte

//go:noinline
func work(length time.Duration) {
	for start := time.Now(); time.Since(start) < length; {
		for i := 0; i < 100000; i++ {
			sink = sink*31 + i
		}
	}
}

func with(labels []string, do func()) {
	pprof.Do(context.Background(), pprof.Labels(labels...), func(context.Context) { do() })
}

func inGoroutine(do func()) {
	var group sync.WaitGroup
	group.Add(1)
	go func() { do(); group.Done() }()
	group.Wait()
}

func burn(path string) {
	file, _ := os.Create(path)
	pprof.StartCPUProfile(file)
	defer pprof.StopCPUProfile()
	// With 27 labels, the map of an older Go has overflowed, and is part way through growing.
	many := []string{"tenant", "many"}
	for i := 0; i < 26; i++ {
		many = append(many, fmt.Sprint("key", i), fmt.Sprint("value", i))
	}
	with([]string{"tenant", "north", "route", "/pay; <b>\"é\"</b>"}, func() { work(400 * time.Millisecond) })
	with([]string{"tenant", "south"}, func() { inGoroutine(func() { work(200 * time.Millisecond) }) })
	with(many, func() { work(200 * time.Millisecond) })
	work(200 * time.Millisecond)
}

//go:noinline
func parks() { time.Sleep(600 * time.Millisecond) }

//go:noinline
func blocks() {
	for left := syscall.NsecToTimespec(300e6); syscall.Nanosleep(&left, &left) != nil; {
	}
}

//go:noinline
func allocates(blocks int) {
	for i := 0; i < blocks; i++ {
		kept = make([]byte, 1<<16)
	}
}

func main() {
	switch os.Args[1] {
	case "cpu":
		burn(os.Args[2])
	case "waits":
		with([]string{"tenant", "north"}, parks)
		with([]string{"tenant", "south"}, blocks)
	case "allocates":
		with([]string{"tenant", "north"}, func() { allocates(300) })
		with([]string{"tenant", "south"}, func() { allocates(100) })
	case "ids":
		count, _ := strconv.Atoi(os.Args[2])
		for i := 0; i < count; i++ {
			tenant := []string{"north", "south"}[i%2]
			with([]string{"tenant", tenant, "request", fmt.Sprintf("%0200d", i)}, func() { syscall.Getppid() })
		}
	}
}
