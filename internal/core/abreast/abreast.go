// Package abreast does the independent work of one call side by side, and work that its parts share only once.
package abreast

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Lanes is how many pieces of work run at a time. A node has only three workers,
// and every request passes through the one that we are connected to.
const Lanes = 8

// Each calls work for every index below count, a few at a time, and returns when all have.
// A panic in one of them goes on in the caller, where the call can recover from it.
func Each(count int, work func(i int)) {
	if count == 1 {
		work(0)
		return
	}
	var group errgroup.Group
	group.SetLimit(Lanes)
	for i := range count {
		group.Go(func() (panicked error) {
			defer func() {
				if cause := recover(); cause != nil {
					panicked = fmt.Errorf("%v\n%s", cause, debug.Stack())
				}
			}()
			work(i)
			return nil
		})
	}
	if panicked := group.Wait(); panicked != nil {
		panic(panicked)
	}
}

// Run is Each for steps that differ.
func Run(steps ...func()) { Each(len(steps), func(i int) { steps[i]() }) }

// Try is Each for work that can fail. All of it is done; the error is that of the lowest index.
func Try(count int, work func(i int) error) error {
	failures := make([]error, count)
	Each(count, func(i int) { failures[i] = work(i) })
	return cmp.Or(failures...)
}
