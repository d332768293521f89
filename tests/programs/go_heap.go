// Allocates at three sites, writes Go's own heap profile to own.pprof, and waits for its input to
// end. Only keeps holds on to its blocks.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var (
	latest []byte
	kept   [][]byte
)

func inlined(size int) []byte { return make([]byte, size) }

//go:noinline
func crumbs() {
	for i := 0; i < 32<<10; i++ {
		latest = inlined(64)
	}
}

//go:noinline
func keeps() {
	for i := 0; i < 256; i++ {
		kept = append(kept, inlined(4096))
	}
}

//go:noinline
func slabs() { latest = inlined(4 << 20) }

func main() {
	kept = make([][]byte, 0, 256*64)
	for i := 0; i < 64; i++ {
		crumbs()
		keeps()
		slabs()
		time.Sleep(5 * time.Millisecond)
	}
	latest = nil
	runtime.GC()
	file, _ := os.Create("own.pprof")
	pprof.WriteHeapProfile(file)
	file.Close()
	fmt.Println("written")
	io.Copy(io.Discard, os.Stdin)
	time.Sleep(200 * time.Millisecond)
}
