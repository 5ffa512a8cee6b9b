package client

import (
	"fmt"
	"sync"
	"time"
)

const (
	// stallPause is how long a request that has stalled is not sent again.
	stallPause = time.Hour
	// shortestStall tells a stall from a caller who had little time left.
	shortestStall = 5 * time.Second
)

// stalls remembers which of the paths that Dialect.MayStall names have given no answer, and when.
type stalls struct {
	possible func(path string) bool
	now      func() time.Time
	// least is the shortest wait that counts.
	least time.Duration
	since sync.Map
}

// watch sends a request, unless it has stalled of late.
func (s *stalls) watch(path string, send func() (Reply, *Error)) (Reply, *Error) {
	if s.possible == nil || !s.possible(path) {
		return send()
	}
	began := s.now()
	if since, stalled := s.since.Load(path); stalled && began.Sub(since.(time.Time)) < stallPause {
		left := (stallPause - began.Sub(since.(time.Time))).Round(time.Minute)
		return Reply{}, &Error{Kind: KindFailed, Message: fmt.Sprintf("not asked for %.0f more minutes: the last such request hung, and each holds a thread of the server", left.Minutes())}
	}
	reply, failure := send()
	if failure != nil && (failure.Kind == KindTimeout || failure.Kind == KindCanceled) && s.now().Sub(began) >= s.least {
		s.since.Store(path, s.now())
	}
	return reply, failure
}
