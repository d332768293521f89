// Prints an address inside two inlined calls, then the frames that the runtime finds there.
package main

import (
	"fmt"
	"runtime"
)

//go:noinline
func report() {
	callers := make([]uintptr, 3)
	runtime.Callers(2, callers)
	// The distance from a function is the same wherever the program is loaded.
	fmt.Println(callers[0] - 1 - runtime.FuncForPC(callers[2]-1).Entry())
	frames := runtime.CallersFrames(callers)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Println(frame.Function, frame.File, frame.Line)
	}
}

type cart struct{}

func (cart) cold() { report() }

func addTax() { cart{}.cold() }

//go:noinline
func checkout() { addTax() }

func main() { checkout() }
