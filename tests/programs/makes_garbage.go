// One goroutine works throughout, and the collector keeps moving it from thread to thread.
package main

import "strconv"

//go:noinline
func work() {
	for round := 0; round < 120; round++ {
		names := map[int]string{}
		for i := 0; i < 50000; i++ {
			names[i] = strconv.Itoa(i)
		}
	}
}

func main() { work() }
