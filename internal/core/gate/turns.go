package gate

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/quota"
)

// A call that has read a cluster's inventory keeps about twice its size while it reads on, so such calls take turns by that size.
const (
	// listBudget has room for four lists of 10,000 rows, and for forty of 1,000.
	listBudget = client.MaxReplyBytes
	// unknownListSize counts until a cluster has sent its list.
	unknownListSize = listBudget / 4
	// longestTurnWait leaves a call time for its work.
	longestTurnWait = 30 * time.Second
)

// listTurns are one cluster's.
type listTurns struct {
	budget   *semaphore.Weighted
	lastSize atomic.Int64
}

func newListTurns() *listTurns {
	turns := &listTurns{budget: semaphore.NewWeighted(listBudget)}
	turns.lastSize.Store(unknownListSize)
	return turns
}

// listTurn is one session's part of the budget.
type listTurn struct {
	// asking lets one of the session's requests wait at a time, so that a session which has its part never waits for another.
	asking *semaphore.Weighted

	mu   sync.Mutex
	held quota.Claim
}

// sendInTurn sends the request for the inventory.
func (p *Passage) sendInTurn(ctx context.Context, request *checked) (client.Reply, error) {
	if err := p.awaitTurn(ctx); err != nil {
		return client.Reply{}, &client.Error{
			Kind: client.KindBusy, Method: request.wire.Method, Endpoint: request.wire.Path, Message: "other calls are working on the cluster's inventory",
		}
	}
	reply, err := p.gate.options.Client.Do(ctx, request.wire)
	if size := int64(len(reply.Data)); err == nil {
		p.gate.turns.lastSize.Store(min(size, listBudget))
		p.keepAtMost(size)
	}
	return reply, err
}

func (p *Passage) awaitTurn(ctx context.Context) error {
	if ctx.Err() != nil {
		return nil // The client words that.
	}
	ctx, cancel := context.WithTimeout(ctx, longestTurnWait)
	defer cancel()
	if err := p.turn.asking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.turn.asking.Release(1)
	p.turn.mu.Lock()
	held := p.turn.held.Size()
	p.turn.mu.Unlock()
	if held > 0 {
		return nil
	}
	claim, err := quota.Take(ctx, p.gate.turns.budget, p.gate.turns.lastSize.Load())
	if err != nil {
		return err
	}
	p.turn.mu.Lock()
	p.turn.held = claim
	p.turn.mu.Unlock()
	// The list's size may have become known meanwhile.
	p.keepAtMost(p.gate.turns.lastSize.Load())
	return nil
}

func (p *Passage) keepAtMost(size int64) {
	p.turn.mu.Lock()
	defer p.turn.mu.Unlock()
	p.turn.held.Shrink(size)
}

// EndTurn lets other calls have the inventory. A session with Terms.TakesTurns must call it at its end,
// and should before it waits for anything slow. A write calls it too.
func (p *Passage) EndTurn() { p.keepAtMost(0) }
