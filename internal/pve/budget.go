package pve

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// sharedFromBytes is the size from which a reply counts against repliesInUse.
const sharedFromBytes = 1 << 20

// repliesInUse bounds the bytes of large replies that calls are working on, over all clusters, so that they take turns.
var repliesInUse = semaphore.NewWeighted(MaxReplyBytes)

// share is one call's part of repliesInUse. It lasts from a large reply to the call's next request or its end,
// so a call that waits for a task keeps no other waiting.
type share struct {
	// taking keeps a call's parallel requests from waiting for each other's share.
	taking sync.Mutex
	bytes  atomic.Int64
}

type shareKey struct{}

// WithShare makes the requests under the context take turns with other calls' where their replies are large.
// Call done once those requests have ended and their replies are used.
func WithShare(ctx context.Context) (_ context.Context, done func()) {
	s := &share{}
	return context.WithValue(ctx, shareKey{}, s), s.release
}

// shareOf is nil outside WithShare.
func shareOf(ctx context.Context) *share {
	s, _ := ctx.Value(shareKey{}).(*share)
	return s
}

func (s *share) release() {
	if s != nil && s.bytes.Load() > 0 {
		repliesInUse.Release(s.bytes.Swap(0))
	}
}

// take waits until there is room for a reply.
func (s *share) take(ctx context.Context, size int64) error {
	if s == nil || size < sharedFromBytes {
		return nil
	}
	s.taking.Lock()
	defer s.taking.Unlock()
	s.release()
	if err := repliesInUse.Acquire(ctx, size); err != nil {
		return err
	}
	s.bytes.Store(size)
	if size > MaxReplyBytes/2 {
		runtime.GC() // The reply of the call that has just made room would otherwise lie beside this one.
	}
	return nil
}
