package client

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-resty/resty/v2"
)

const retryPause = 100 * time.Millisecond

// newRest returns a resty client that sends a request again, so many times, after a failure that may pass.
func newRest(transport *exchanger, headers Headers, retries int) *resty.Client {
	rest := resty.NewWithClient(&http.Client{Transport: transport}).
		SetDoNotParseResponse(true).
		SetLogger(silence{}).
		SetHeader("User-Agent", "proxmox-mcp").
		SetRetryCount(retries).SetRetryWaitTime(retryPause).SetRetryMaxWaitTime(retryPause).
		AddRetryCondition(func(_ *resty.Response, err error) bool {
			failure, failed := errors.AsType[*Error](err)
			return failed && failure.transient
		})
	headers.AddTo(rest.Header)
	return rest
}

// silence keeps resty from logging a failure's URL, whose query may hold a password.
type silence struct{}

func (silence) Errorf(string, ...any) {}
func (silence) Warnf(string, ...any)  {}
func (silence) Debugf(string, ...any) {}

// send tries each address in turn, for as long as that is safe and may help.
func (c *Client) send(ctx context.Context, call call) (Reply, *Error) {
	lane := laneOf(call.path)
	if failure := c.takeSlot(ctx, lane); failure != nil {
		return Reply{}, failure
	}
	defer c.slots.release(lane)
	if call.socket != nil {
		return Reply{}, c.converse(ctx, call)
	}

	first := int(c.preferred.Load())
	var earlier []*Error
	for tried := 0; ; tried++ {
		index := (first + tried) % len(c.addresses)
		reply, failure := c.sendTo(ctx, c.addresses[index], call)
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

func (c *Client) takeSlot(ctx context.Context, lane string) *Error {
	if ctx.Err() != nil {
		return givenUp(ctx)
	}
	patience, cancel := context.WithTimeout(ctx, c.transport.timeout)
	defer cancel()
	if !c.slots.take(patience, lane) {
		return keptWaiting(ctx, "its earlier requests held every connection that it allows for "+lane+", so nothing was sent")
	}
	return nil
}

func (c *Client) sendTo(ctx context.Context, address Address, call call) (Reply, *Error) {
	rest, d := c.once, &delivery{call: call, address: address}
	// Where there are several addresses, the next one is the second try.
	if call.repeatable && len(c.addresses) == 1 {
		rest = c.twice
	}
	// Stopped timers and dials keep the context, and so the delivery, long after the reply's room is given back.
	defer func() { *d = delivery{} }()
	request := rest.R().SetContext(context.WithValue(ctx, deliveryKey{}, d))
	if call.proof != nil {
		call.proof.addTo(c.dialect, request.Header, call.method)
	}
	if !address.IsLoopback() {
		request.SetHeader("Accept-Encoding", "gzip")
	}
	if hasForm(call.method) {
		// Without a body, resty would send an empty form in chunks, which Proxmox answers with 501.
		request.SetFormDataFromValues(call.params).SetHeader("Content-Type", "application/x-www-form-urlencoded").SetBody("")
	} else {
		request.SetQueryParamsFromValues(call.params)
	}
	_, err := request.Execute(call.method, address.URL()+call.root+call.path)
	switch failure, judged := errors.AsType[*Error](err); {
	case err == nil:
		d.reply.From = address
		return d.reply, nil
	case judged:
		return Reply{}, failure
	case ctx.Err() != nil:
		return Reply{}, interrupted(ctx)
	}
	return Reply{}, &Error{Kind: KindBadParams, Message: "its address and path do not make a URL"}
}
