package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"
)

// errNoReply ends an exchange whose time is up.
var errNoReply = errors.New("no reply in time")

// exchanger is the transport below resty. It reads and judges each reply, so that resty sees only a success or
// an *Error, and can repeat a read whose body was cut off. The request's context holds its delivery.
type exchanger struct {
	*http.Transport
	dialect *Dialect
	timeout time.Duration
	observe func(method string, status int, took time.Duration)
}

// delivery is a call on its way to one address, and the reply once there is one.
type delivery struct {
	call
	address Address
	reply   Reply
}

type deliveryKey struct{}

func (e *exchanger) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	d := ctx.Value(deliveryKey{}).(*delivery)
	// net/http asks for a second connection for a write only if not a byte left on the first, so only the last one counts.
	var connected atomic.Bool
	bounded, cancel := context.WithCancelCause(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	defer cancel(nil)
	started, status := time.Now(), 0
	clock := time.AfterFunc(e.timeout, func() { cancel(errNoReply) })
	defer clock.Stop()

	response, err := e.Transport.RoundTrip(d.outgoing(bounded, request))
	if err == nil {
		status = response.StatusCode
	}
	// The body of an upgrade is the connection itself, which outlives the request's context.
	if upgraded := d.socket != nil && status == http.StatusSwitchingProtocols; err == nil && !upgraded {
		err = d.receive(e.dialect, response, func(size int64) error {
			// The wait for room is ours, so Proxmox's clock stands still.
			clock.Stop()
			used := time.Since(started)
			err := e.awaitRoom(ctx, d.room, size)
			started = time.Now().Add(-used)
			clock.Reset(e.timeout - used)
			return err
		})
	}
	if e.observe != nil {
		e.observe(d.method, status, time.Since(started))
	}
	if err == nil {
		return response, nil
	}

	failure, judged := errors.AsType[*Error](err)
	switch {
	case judged:
	case ctx.Err() != nil:
		failure = interrupted(ctx)
	case bounded.Err() != nil && connected.Load():
		failure = &Error{Kind: KindTimeout, Message: "no full reply within " + e.timeout.String(), addressAtFault: true}
	case bounded.Err() != nil:
		failure = networkFailure(context.DeadlineExceeded, false)
	default:
		failure = networkFailure(err, connected.Load())
	}
	failure.Address, failure.Status = d.address.String(), status
	failure.MayHaveHappened = !d.repeatable && connected.Load() && !failure.refused
	// Whatever its method, a write that has been answered goes to no other address.
	failure.addressAtFault = failure.addressAtFault && (d.repeatable || !failure.refused)
	return nil, failure
}

// outgoing keeps net/http from repeating a GET that writes when a reused connection breaks. It repeats
// no request whose body it cannot rewind, and an empty body in the identity encoding adds nothing to the wire.
func (d *delivery) outgoing(ctx context.Context, request *http.Request) *http.Request {
	request = request.WithContext(ctx)
	if request.Method == http.MethodGet && !d.repeatable {
		request.Body, request.GetBody, request.TransferEncoding = io.NopCloser(strings.NewReader("")), nil, []string{"identity"}
	}
	return request
}

func (e *exchanger) awaitRoom(ctx context.Context, r *room, size int64) error {
	patience, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	if r.take(patience, size) != nil {
		return keptWaiting(ctx, "other large replies took all of the memory that it has for this cluster")
	}
	return nil
}

// receive uses up the response's body.
func (d *delivery) receive(dialect *Dialect, response *http.Response, reserve func(int64) error) error {
	body, err := readReply(dialect, response, reserve)
	_ = response.Body.Close()
	response.Body = http.NoBody
	d.reply = Reply{Data: body}
	if err == nil && !d.raw {
		d.reply, err = parseEnvelope(body)
	}
	if err != nil {
		body, d.reply = nil, Reply{}
	}
	d.room.Shrink(int64(len(body)))
	return err
}
