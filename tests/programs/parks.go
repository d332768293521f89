// parks handler: a handler waits 80 ms for a backend and then computes for 20, ten times.
// parks crowd N SECONDS: N goroutines stay parked.
// parks queue SECONDS: goroutines wait their turn on one thread, most before they have ever run.
// parks churn: goroutines park for moments, at equal depths under different callers.
package main

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

//go:noinline
func callBackend(backend chan chan bool) {
	reply := make(chan bool)
	backend <- reply
	<-reply
}

//go:noinline
func score(milliseconds time.Duration) {
	for end := time.Now().Add(milliseconds * time.Millisecond); time.Now().Before(end); {
	}
}

//go:noinline
func handle(backend chan chan bool) {
	callBackend(backend)
	score(20)
}

//go:noinline
func serve(backend chan chan bool) {
	for reply := range backend {
		time.Sleep(80 * time.Millisecond)
		reply <- true
	}
}

//go:noinline
func idles(never chan bool) { <-never }

//go:noinline
func innerLeft() { time.Sleep(6 * time.Millisecond) }

//go:noinline
func innerRight() { time.Sleep(2 * time.Millisecond) }

//go:noinline
func outerLeft() { innerLeft() }

//go:noinline
func outerRight() { innerRight() }

//go:noinline
func churns(done *sync.WaitGroup) {
	// The goroutines fall into step, so a share is only as exact as the number of readings allows.
	for i := 0; i < 600; i++ {
		outerLeft()
		outerRight()
	}
	done.Done()
}

var queue sync.WaitGroup
var turns int

//go:noinline
func queued() {
	// Only one in ten lasts long enough to be preempted.
	if turns++; turns%10 == 0 {
		score(20)
	} else {
		score(5)
	}
	queue.Done()
}

func main() {
	switch os.Args[1] {
	case "handler":
		backend := make(chan chan bool)
		go serve(backend)
		for i := 0; i < 10; i++ {
			handle(backend)
		}
	case "crowd":
		count, _ := strconv.Atoi(os.Args[2])
		seconds, _ := strconv.Atoi(os.Args[3])
		never := make(chan bool)
		for i := 0; i < count; i++ {
			go idles(never)
		}
		os.Stdout.WriteString("ready\n")
		time.Sleep(time.Duration(seconds) * time.Second)
	case "queue":
		runtime.GOMAXPROCS(1)
		length, _ := time.ParseDuration(os.Args[2] + "s")
		for start := time.Now(); time.Since(start) < length; queue.Wait() {
			for i := 0; i < 50; i++ {
				queue.Add(1)
				go queued()
			}
		}
	case "churn":
		var done sync.WaitGroup
		// More would make each reading dearer, and so readings rarer.
		for i := 0; i < 10; i++ {
			done.Add(1)
			go churns(&done)
			time.Sleep(100 * time.Microsecond)
		}
		done.Wait()
	}
}
