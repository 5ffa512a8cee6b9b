package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/intake"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/quota"
)

const (
	maxOpenCalls = 1024
	// maxRunningCalls bounds the answers that lie in memory while the client does not read. Further calls wait their turn.
	maxRunningCalls = 128
	// drainTime bounds the wait for running calls at the end of input.
	drainTime = 90 * time.Second
)

// errGone ends the session, and is the cause with which the SDK cancels the calls that still run.
var errGone = fmt.Errorf("the client has gone (%w)", io.EOF)

// ServeStdio serves one client until its input ends or ctx is done, and its running calls are answered.
// Once out is broken, those calls are canceled instead. It writes nothing but protocol messages to out.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	alive, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	connection := &stdio{
		out:   &output{to: out, broken: end},
		ended: alive.Done(),
		end:   end,
		wake:  make(chan struct{}, 1),
		open:  map[jsonrpc.ID]*openCall{},
		asked: map[jsonrpc.ID]bool{},
	}
	go (&input{stdio: connection, budget: intake.NewBudget(), patience: intake.Patience}).readLines(alive, in)
	defer context.AfterFunc(ctx, connection.finish)()
	return s.For(catalog.TierAll).Run(context.WithoutCancel(ctx), connection)
}

// stdio takes the place of the SDK's transport, which ends the server on one bad line,
// drops the replies of running calls at the end of input, and queues whatever comes.
type stdio struct {
	out *output
	// ended is closed, by end, once the SDK is to read no more.
	ended      <-chan struct{}
	end        func()
	finishOnce sync.Once
	// wake tells Read to look at the queue again.
	wake chan struct{}

	// mu is not held while writing, so that a client who does not read can still cancel.
	mu sync.Mutex
	// queue is what the SDK has yet to read.
	queue []jsonrpc.Message
	// open holds the client's unanswered calls; asked holds ours.
	open  map[jsonrpc.ID]*openCall
	asked map[jsonrpc.ID]bool
	// running counts the calls that the SDK has read, until their answers are written.
	running   int
	finishing bool
}

type openCall struct {
	request *jsonrpc.Request
	// group is nil outside a batch.
	group    *batch
	claim    quota.Claim
	canceled bool
}

func (c *stdio) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *stdio) SessionID() string { return "" }

func (c *stdio) Close() error {
	c.end()
	return nil
}

func (c *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case <-c.ended:
			return nil, errGone
		default:
		}
		if message := c.next(); message != nil {
			return message, nil
		}
		select {
		case <-c.wake:
		case <-c.ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// next returns nil while nothing may go to the SDK.
func (c *stdio) next() jsonrpc.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		return nil
	}
	message := c.queue[0]
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		if c.running == maxRunningCalls {
			return nil
		}
		c.running++
	}
	c.queue = slices.Delete(c.queue, 0, 1)
	return message
}

// update changes the state under the lock, and has Read look at it.
func (c *stdio) update(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		return c.answer(response)
	}
	c.mu.Lock()
	if request := message.(*jsonrpc.Request); request.IsCall() {
		c.asked[request.ID] = true
	} else if request.Method == methodCanceled {
		delete(c.asked, canceledID(request))
	}
	c.mu.Unlock()
	return c.out.send(nil, message)
}

// answer ends a call. One that the client has canceled gets no reply.
func (c *stdio) answer(response *jsonrpc.Response) error {
	c.mu.Lock()
	call := c.open[response.ID]
	delete(c.open, response.ID)
	c.mu.Unlock()
	defer c.update(func() {
		c.running--
		call.claim.Release()
	})
	if call.canceled {
		return c.out.write(call.group, nil)
	}
	return c.out.send(call.group, response)
}

// admit queues a call, or says why it is not taken.
func (c *stdio) admit(call *openCall) (problem string) {
	c.update(func() {
		switch {
		case c.open[call.request.ID] != nil:
			problem = "a call with this id is still running"
		case c.finishing:
			problem = "the server is shutting down"
		case len(c.open) >= maxOpenCalls:
			problem = fmt.Sprintf("%d calls are running, which is the limit; wait for their replies", maxOpenCalls)
		default:
			c.open[call.request.ID] = call
			c.queue = append(c.queue, call.request)
		}
	})
	return problem
}

// cancel forgets a call that has not started, and has the SDK cancel one that has.
func (c *stdio) cancel(id jsonrpc.ID) {
	var unstarted *openCall
	c.update(func() {
		call := c.open[id]
		if call == nil || call.canceled {
			return
		}
		if at := slices.Index(c.queue, jsonrpc.Message(call.request)); at >= 0 {
			unstarted, c.queue = call, slices.Delete(c.queue, at, at+1)
			delete(c.open, id)
			return
		}
		call.canceled = true
		c.queue = slices.Insert(c.queue, 0, cancellationOf(id))
	})
	if unstarted != nil {
		unstarted.claim.Release()
		_ = c.out.write(unstarted.group, nil) // A broken output has ended the session.
	}
}

// settle passes on the first response to a question of ours, ahead of the calls that wait their turn.
func (c *stdio) settle(response *jsonrpc.Response) {
	c.update(func() {
		if c.asked[response.ID] {
			delete(c.asked, response.ID)
			c.queue = slices.Insert(c.queue, 0, jsonrpc.Message(response))
		}
	})
}

// finish holds back the end of input until the open calls are answered. Questions to the
// client will get no answer now, so they are failed.
func (c *stdio) finish() {
	c.finishOnce.Do(func() {
		defer c.end()
		for deadline := time.Now().Add(drainTime); time.Now().Before(deadline); {
			c.mu.Lock()
			c.finishing = true
			unanswered, idle := slices.Collect(maps.Keys(c.asked)), len(c.open) == 0 && c.running == 0
			c.mu.Unlock()
			if idle {
				return
			}
			for _, id := range unanswered {
				c.settle(&jsonrpc.Response{ID: id, Error: errors.New("the client has gone")})
			}
			select {
			case <-c.ended:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
}
