// Writes Go's own CPU and heap profiles to cpu.pprof and heap.pprof.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var sum int

func mix(n int) int { return n*n ^ n>>3 }

//go:noinline
func work() {
	for i := 0; i < 300_000_000; i++ {
		sum += mix(i)
	}
}

//go:noinline
func allocate() {
	for i := 0; i < 20; i++ {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func main() {
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	work()
	pprof.StopCPUProfile()

	allocate()
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.WriteHeapProfile(heap)
}
