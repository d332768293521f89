// Calls during which stacks move and goroutines change threads, for tracing.
package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
)

type order struct {
	id   int
	name string
}

//go:noinline
func grow(depth int) int {
	var padding [256]int
	padding[depth%len(padding)] = 1
	if depth == 0 {
		runtime.Gosched()
		runtime.GC()
		return 0
	}
	return grow(depth-1) + padding[depth%len(padding)]
}

//go:noinline
func submit(o *order, venue string, sizes []int) (int, error) {
	if grow(20) != 20 || o.id%4 == 3 {
		return 0, errors.New(venue)
	}
	return o.id * sizes[1], nil
}

func main() {
	var group sync.WaitGroup
	results := make([]int, 8)
	for id := range results {
		group.Add(1)
		go func(id int) {
			defer group.Done()
			results[id], _ = submit(&order{id, fmt.Sprint("order ", id)}, fmt.Sprint("north"), []int{1, 10})
		}(id)
	}
	group.Wait()
	fmt.Println(results)
}
