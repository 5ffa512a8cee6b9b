package client

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/quota"
)

const (
	// smallReplyBytes is what a request reads without asking its cluster's budget.
	smallReplyBytes = 512 << 10
	// replyBudgetBytes bounds the large replies of one cluster that are being read or worked on.
	// One that stalls can hold MaxReplyBytes, which leaves room for a list of 10,000 resources. Room for
	// two of the largest, with what is decoded from them, would leave too little of 128 MiB for input.
	replyBudgetBytes = MaxReplyBytes + 6<<20
)

// room is one reply's part of its cluster's budget.
type room struct {
	budget *semaphore.Weighted
	quota.Claim
}

// take needs an empty room: two replies that waited for more could wait for each other.
func (r *room) take(ctx context.Context, size int64) (err error) {
	r.Claim, err = quota.Take(ctx, r.budget, size)
	return err
}

// share keeps the room of a call's latest reply while the call works on it. It keeps none while the call
// has a request open: whoever holds room then waits for no connection and no other room, so none deadlocks.
type share struct {
	mu   sync.Mutex
	open int
	kept room
}

type shareKey struct{}

// WithShare makes a large reply count against its cluster's budget until the next request under the context, or until done.
// Without it, a reply counts only while it is read. Call done once the requests have ended and their replies are used.
func WithShare(ctx context.Context) (_ context.Context, done func()) {
	s := &share{}
	// The call's end counts as a request that stays open, so that a straggler keeps nothing either.
	return context.WithValue(ctx, shareKey{}, s), s.begin
}

// holdRoom opens a request in the context's share, if it has one. Call end when the request is over.
func holdRoom(ctx context.Context, r *room) (end func()) {
	s, shared := ctx.Value(shareKey{}).(*share)
	if !shared {
		return func() { r.Release() }
	}
	s.begin()
	return func() { s.end(r) }
}

func (s *share) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open++
	s.kept.Release()
}

func (s *share) end(r *room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open--; s.open == 0 {
		s.kept = *r
	} else {
		r.Release()
	}
}
