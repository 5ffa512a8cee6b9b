package gate

import (
	"math"
	"slices"
	"sync"
	"time"
)

// WriteLimit counts the writes of the last minute. One is shared by all gates of a process; nil is no limit.
// It is a sliding window: a token bucket would let twice the number through in the first minute.
type WriteLimit struct {
	perMinute int

	mu   sync.Mutex
	sent []time.Time
}

// NewWriteLimit returns nil for zero.
func NewWriteLimit(perMinute int) *WriteLimit {
	if perMinute <= 0 {
		return nil
	}
	return &WriteLimit{perMinute: perMinute}
}

// take counts one write, or refuses it. A refused write does not count, and giveBack is for one that a later limit refuses.
func (l *WriteLimit) take() (giveBack func(), err error) {
	if l == nil {
		return func() {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.sent = slices.DeleteFunc(l.sent, func(at time.Time) bool { return now.Sub(at) >= time.Minute })
	if len(l.sent) >= l.perMinute {
		return nil, LimitRate.Refusef("this write was not sent: the limit of %d a minute (PROXMOX_MAX_WRITES_PER_MINUTE) is reached; "+
			"check that you are not repeating yourself, and try again in %.0f s", l.perMinute, math.Ceil((time.Minute - now.Sub(l.sent[0])).Seconds()))
	}
	l.sent = append(l.sent, now)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if at := slices.Index(l.sent, now); at >= 0 {
			l.sent = slices.Delete(l.sent, at, at+1)
		}
	}, nil
}
