// Does as stall.c does, in a goroutine with three labels.
package main

import (
	"context"
	"fmt"
	"runtime/pprof"
	"sort"
	"strings"
	"time"
)

var pauses = make([]time.Duration, 0, 1<<20)

func watch() {
	const warm, end = 500 * time.Millisecond, 1500 * time.Millisecond
	start := time.Now()
	for last, now := time.Duration(0), time.Duration(0); now < end; last = now {
		if now = time.Since(start); now-last > time.Microsecond && now > warm {
			pauses = append(pauses, now-last)
		}
	}
}

//go:noinline
func descend(depth int) {
	if depth == 0 {
		watch()
	} else {
		descend(depth - 1)
	}
}

func main() {
	// As in a server, the keys are literals and the values are not.
	values := strings.Fields(fmt.Sprint("north /checkout req-", time.Now().UnixNano()))
	labels := pprof.Labels("tenant", values[0], "route", values[1], "request", values[2])
	pprof.Do(context.Background(), labels, func(context.Context) { descend(32) })
	sort.Slice(pauses, func(i, j int) bool { return pauses[i] < pauses[j] })
	fmt.Println(pauses[len(pauses)/2].Nanoseconds())
}
