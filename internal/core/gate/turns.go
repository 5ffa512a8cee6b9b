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

// A call that has read the list of all guests keeps about twice its size while it reads on, so such calls take turns by that size.
const (
	// listBudget has room for four lists of 10,000 guests, and for forty of 1,000.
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

func listsGuests(request *checked) bool {
	kind := request.params.Get("type")
	return request.operation.ID == "GET /cluster/resources" && (kind == "" || kind == "vm")
}

// sendInTurn sends the request for the list of guests.
func (s *Session) sendInTurn(ctx context.Context, request *checked) (client.Reply, error) {
	if err := s.awaitTurn(ctx); err != nil {
		return client.Reply{}, &client.Error{
			Kind: client.KindBusy, Method: request.wire.Method, Endpoint: request.wire.Path, Message: "other calls are working on the list of all guests",
		}
	}
	reply, err := s.gate.options.Client.Do(ctx, request.wire)
	if size := int64(len(reply.Data)); err == nil {
		s.gate.turns.lastSize.Store(min(size, listBudget))
		s.keepAtMost(size)
	}
	return reply, err
}

func (s *Session) awaitTurn(ctx context.Context) error {
	if ctx.Err() != nil {
		return nil // The client words that.
	}
	ctx, cancel := context.WithTimeout(ctx, longestTurnWait)
	defer cancel()
	if err := s.turn.asking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.asking.Release(1)
	s.turn.mu.Lock()
	held := s.turn.held.Size()
	s.turn.mu.Unlock()
	if held > 0 {
		return nil
	}
	claim, err := quota.Take(ctx, s.gate.turns.budget, s.gate.turns.lastSize.Load())
	if err != nil {
		return err
	}
	s.turn.mu.Lock()
	s.turn.held = claim
	s.turn.mu.Unlock()
	// The list's size may have become known meanwhile.
	s.keepAtMost(s.gate.turns.lastSize.Load())
	return nil
}

func (s *Session) keepAtMost(size int64) {
	s.turn.mu.Lock()
	defer s.turn.mu.Unlock()
	s.turn.held.Shrink(size)
}

// EndTurn lets other calls have the list of guests. A session with Terms.TakesTurns must call it at its end,
// and should before it waits for anything slow. A write calls it too.
func (s *Session) EndTurn() { s.keepAtMost(0) }
