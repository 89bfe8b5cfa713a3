package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// paceCollector suits the garbage collector to questions that try many copies of a cloud, until stop is called.
// Go's default lets the heap double: that collects a small one too often, and takes a large one past 1 GiB.
// GOGC overrides it.
func paceCollector() (stop func()) {
	const heapGoal, leastPercent, mostPercent = 680 << 20, 40, 200
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	var mu sync.Mutex
	var afterCollection func(struct{})
	before, stopped := debug.SetGCPercent(mostPercent), false
	afterCollection = func(struct{}) {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(max(leastPercent, int(min(100*heapGoal/(live[0].Value.Uint64()+1), 100+mostPercent))-100))
		runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
	}
	afterCollection(struct{}{})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		debug.SetGCPercent(before)
	}
}
