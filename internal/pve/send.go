package pve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const retryPause = 100 * time.Millisecond

// send tries each address in turn, for as long as that is safe and may help.
func (c *Client) send(ctx context.Context, call call) (Reply, *Error) {
	shareOf(ctx).release()
	if failure := c.takeSlot(ctx); failure != nil {
		return Reply{}, failure
	}
	defer func() { <-c.slots }()

	first := int(c.preferred.Load())
	var earlier []*Error
	for tried := 0; ; tried++ {
		index := (first + tried) % len(c.addresses)
		reply, failure := c.exchange(ctx, c.addresses[index], call)
		if failure != nil && failure.transient && call.repeatable && len(c.addresses) == 1 && pause(ctx, retryPause) {
			reply, failure = c.exchange(ctx, c.addresses[index], call)
		}
		if failure == nil || !failure.addressAtFault {
			if tried > 0 && c.preferred.CompareAndSwap(int32(first), int32(index)) {
				c.Close()
			}
			return reply, failure
		}
		if tried+1 < len(c.addresses) && !failure.MayHaveHappened && ctx.Err() == nil {
			earlier = append(earlier, failure)
			continue
		}
		// The next call starts elsewhere, or an address that hangs would take every write, and every read with a short deadline.
		c.preferred.CompareAndSwap(int32(first), int32((index+1)%len(c.addresses)))
		failure.earlier = earlier
		return Reply{}, failure
	}
}

func (c *Client) takeSlot(ctx context.Context) *Error {
	select {
	case c.slots <- struct{}{}:
		return nil
	default:
	}
	select {
	case c.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	case <-time.After(c.timeout):
		return &Error{Kind: KindTimeout, Address: c.Address(),
			Message: fmt.Sprintf("all %d connections were busy for %s, so nothing was sent", MaxConnections, c.timeout)}
	}
}

func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// exchange makes one HTTP request to one address.
func (c *Client) exchange(ctx context.Context, address Address, call call) (Reply, *Error) {
	// net/http asks for a second connection for a write only if not a byte left on the first, so only the last one counts.
	var connected atomic.Bool
	bounded, cancel := context.WithTimeout(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}), c.timeout)
	defer cancel()

	started, status := time.Now(), 0
	var reply Reply
	response, err := c.roundTrip(bounded, address, call)
	if err == nil {
		status = response.StatusCode
		reply, err = readReply(bounded, response, call.raw)
		_ = response.Body.Close()
	}
	if c.observe != nil {
		c.observe(call.method, status, time.Since(started))
	}
	if err == nil {
		return reply, nil
	}

	failure, answered := errors.AsType[*Error](err)
	switch {
	case answered:
	case ctx.Err() != nil:
		failure = interrupted(ctx)
	case bounded.Err() != nil && connected.Load():
		failure = &Error{Kind: KindTimeout, Message: "no full reply within " + c.timeout.String(), addressAtFault: true}
	default:
		failure = networkFailure(err, connected.Load())
	}
	failure.Address, failure.Status = address.String(), status
	failure.MayHaveHappened = !call.repeatable && connected.Load() && !failure.refused
	return Reply{}, failure
}

func (c *Client) roundTrip(ctx context.Context, address Address, call call) (*http.Response, error) {
	request := c.rest.R().SetContext(ctx)
	if call.proof != nil {
		call.proof.addTo(request.Header, call.method)
	}
	if !address.IsLoopback() {
		request.Header.Set("Accept-Encoding", "gzip")
	}
	if call.method == http.MethodPost || call.method == http.MethodPut {
		request.SetHeader("Content-Type", "application/x-www-form-urlencoded").SetBody(call.form)
	}
	response, err := request.Execute(call.method, address.URL()+call.target)
	if err != nil {
		return nil, err
	}
	return response.RawResponse, nil
}
