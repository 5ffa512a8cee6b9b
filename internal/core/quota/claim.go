// Package quota holds parts of a budget whose true size is known only after they were taken.
package quota

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Claim is a part of a budget. The zero value holds nothing. It is not safe for concurrent use.
type Claim struct {
	budget *semaphore.Weighted
	size   int64
}

// Take waits for a part until ctx ends.
func Take(ctx context.Context, budget *semaphore.Weighted, size int64) (Claim, error) {
	if err := budget.Acquire(ctx, size); err != nil {
		return Claim{}, err
	}
	return Claim{budget, size}, nil
}

// TryTake takes a part that needs no waiting.
func TryTake(budget *semaphore.Weighted, size int64) (_ Claim, ok bool) {
	if !budget.TryAcquire(size) {
		return Claim{}, false
	}
	return Claim{budget, size}, true
}

// Size is what the claim holds.
func (c *Claim) Size() int64 { return c.size }

// Shrink gives back what the claim holds above size.
func (c *Claim) Shrink(size int64) {
	if size < c.size {
		c.budget.Release(c.size - size)
		c.size = size
	}
}

// Release gives all of it back.
func (c *Claim) Release() { c.Shrink(0) }
