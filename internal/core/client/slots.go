package client

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// laneFactor is how many connections a lane may hold for each one that it leaves free. So a lane on its own
// gets 12 of the 16, and when two hang there is still one for the rest.
const laneFactor = 3

// laneOf groups the requests that hang together: those for one node, or for one thing such as /cluster/ceph.
func laneOf(path string) string {
	segments := strings.SplitN(path, "/", 4)
	return strings.Join(segments[:min(len(segments), 3)], "/")
}

// slots hands out a cluster's connections, to each lane in the order of asking. The zero value has all of them free.
type slots struct {
	mu sync.Mutex
	// held has the lane of each request in flight.
	held    []string
	waiting []*waiter
}

type waiter struct {
	lane    string
	granted chan struct{}
}

// tryTake takes a slot that needs no waiting. The caller holds mu.
func (s *slots) tryTake(lane string) bool {
	own := 0
	for _, other := range s.held {
		if other == lane {
			own++
		}
	}
	if own >= laneFactor*(MaxConnections-len(s.held)) {
		return false
	}
	s.held = append(s.held, lane)
	return true
}

// take waits for a slot until ctx ends, and reports whether it has one.
func (s *slots) take(ctx context.Context, lane string) bool {
	s.mu.Lock()
	if s.tryTake(lane) {
		s.mu.Unlock()
		return true
	}
	me := &waiter{lane, make(chan struct{})}
	s.waiting = append(s.waiting, me)
	s.mu.Unlock()

	select {
	case <-me.granted:
		return true
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.Index(s.waiting, me)
	if at >= 0 {
		s.waiting = slices.Delete(s.waiting, at, at+1)
	}
	return at < 0
}

func (s *slots) release(lane string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.Index(s.held, lane)
	s.held = slices.Delete(s.held, at, at+1)
	still := s.waiting[:0]
	for _, next := range s.waiting {
		if s.tryTake(next.lane) {
			close(next.granted)
		} else {
			still = append(still, next)
		}
	}
	s.waiting = still
}
