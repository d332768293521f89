// Makes calls of each kind that Go's compiler can use a profile for, and writes Go's own CPU profile
// of them to own.pgo.
package main

import (
	"os"
	"runtime/pprof"
	"syscall"
)

var sum int

type shape interface{ area() int }

// It is too large for a register, so a call through the interface goes by way of a wrapper.
type square struct{ side, unused int }

//go:noinline
func spin(rounds int) {
	for i := 0; i < rounds; i++ {
		sum += i
	}
}

//go:noinline
func (s square) area() int {
	for i := 0; i < s.side; i++ {
		sum ^= i
	}
	return sum
}

//go:noinline
func generic[T int | int64](rounds T) {
	for i := T(0); i < rounds; i++ {
		sum -= int(i)
	}
}

func inlined(rounds int) { spin(rounds) }

var byInterface shape = square{side: 1_000_000}
var byValue = generic[int64]

func main() {
	file, _ := os.Create("own.pgo")
	pprof.StartCPUProfile(file)
	for range 400 {
		inlined(1_000_000)
		byInterface.area()
		generic(1_000_000)
		byValue(1_000_000)
		for range 2000 {
			syscall.Getppid()
		}
	}
	pprof.StopCPUProfile()
}
