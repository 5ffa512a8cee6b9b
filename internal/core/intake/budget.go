package intake

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/quota"
)

const (
	// BudgetBytes bounds the Cost of the messages that are being served. No Cost is above it, so the largest is served alone.
	BudgetBytes = 32 << 20
	// freeCost is what an ordinary call stays below. Those are bounded by their count, so that large ones cannot keep them out.
	freeCost = 32 << 10
	// Patience is how long a message waits for room.
	Patience = 10 * time.Second
)

// Budget makes one transport's large messages take turns.
type Budget struct{ room *semaphore.Weighted }

// NewBudget returns a budget of which nothing is taken.
func NewBudget() Budget { return Budget{semaphore.NewWeighted(BudgetBytes)} }

// Take waits for room, until ctx ends or patience is over. With no patience it takes only what is free.
func (b Budget) Take(ctx context.Context, cost int64, patience time.Duration) (_ quota.Claim, ok bool) {
	if cost <= freeCost {
		return quota.Claim{}, true
	}
	if claim, free := quota.TryTake(b.room, cost); free {
		return claim, true
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	claim, err := quota.Take(ctx, b.room, cost)
	return claim, err == nil
}
