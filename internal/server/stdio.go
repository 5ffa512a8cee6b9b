package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
)

// Limits of the stdio transport.
const (
	maxLineBytes = 4 << 20
	maxOpenCalls = 1024
	// drainTime bounds the wait for running calls at the end of input.
	drainTime = 90 * time.Second
)

// ServeStdio serves one client until its input ends or ctx is done, and its running calls are answered.
// It writes nothing but protocol messages to out.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	connection := &stdio{
		out:      out,
		messages: make(chan jsonrpc.Message),
		ended:    make(chan struct{}),
		closed:   make(chan struct{}),
		open:     map[jsonrpc.ID]*batch{},
		asked:    map[jsonrpc.ID]bool{},
		canceled: map[jsonrpc.ID]bool{},
	}
	go connection.readLines(in)
	defer context.AfterFunc(ctx, connection.finish)()
	return s.For(catalog.TierAll).Run(context.WithoutCancel(ctx), connection)
}

// stdio takes the place of the SDK's transport, which ends the server on one bad line,
// and drops the replies of running calls at the end of input.
type stdio struct {
	out      io.Writer
	messages chan jsonrpc.Message
	// ended is closed once no more messages will come and no call is open; closed, by Close.
	ended, closed         chan struct{}
	finishOnce, closeOnce sync.Once

	// mu guards out too, so that lines do not mix.
	mu sync.Mutex
	// open holds the client's unanswered calls, each with its batch or nil; asked holds ours.
	open      map[jsonrpc.ID]*batch
	asked     map[jsonrpc.ID]bool
	canceled  map[jsonrpc.ID]bool
	finishing bool
}

// batch collects the replies to calls that came in one array, as revision 2025-03-26 allows.
type batch struct {
	waiting int
	replies [][]byte
}

func (c *stdio) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdio) SessionID() string { return "" }

func (c *stdio) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (c *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.ended:
		return nil, io.EOF
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encodeLine(message)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch message := message.(type) {
	case *jsonrpc.Request:
		if message.IsCall() {
			c.asked[message.ID] = true
		}
	case *jsonrpc.Response:
		group := c.open[message.ID]
		delete(c.open, message.ID)
		if c.canceled[message.ID] {
			delete(c.canceled, message.ID)
			if line = nil; group == nil {
				return nil
			}
		}
		return c.reply(group, line)
	}
	return c.reply(nil, line)
}

// encodeLine wraps a result as it is. The SDK has just made it compact JSON, and would scan all of it once more.
func encodeLine(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	return slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte("}")), err
}

// DropResponse is how the SDK reports that the client has canceled a running call, which then gets no reply.
func (c *stdio) DropResponse(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.canceled[id] = true
}

// reply writes a line, or adds it to its batch and writes that once it is whole. The caller holds mu.
func (c *stdio) reply(group *batch, line []byte) error {
	if group != nil {
		if line != nil {
			group.replies = append(group.replies, line)
		}
		if group.waiting--; group.waiting > 0 || len(group.replies) == 0 {
			return nil
		}
		line = fmt.Appendf(nil, "[%s]", bytes.Join(group.replies, []byte(",")))
	}
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *stdio) readLines(in io.Reader) {
	defer c.finish()
	reader := bufio.NewReader(in)
	for {
		line, tooLong, err := readLine(reader)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case tooLong:
			c.refuse(nil, line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is longer than %d MiB", maxLineBytes>>20))
		case len(line) > 0:
			c.takeLine(line)
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps only the beginning of a line that is too long.
func readLine(reader *bufio.Reader) (line []byte, tooLong bool, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > maxLineBytes; !tooLong {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

func (c *stdio) takeLine(line []byte) {
	if line[0] != '[' || !json.Valid(line) {
		c.take(nil, line)
		return
	}
	items := gjson.ParseBytes(line).Array()
	if len(items) == 0 || len(items) > maxOpenCalls {
		c.refuse(nil, nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds 1 to %d messages", maxOpenCalls))
		return
	}
	group := &batch{waiting: len(items)}
	for _, item := range items {
		c.take(group, []byte(item.Raw))
	}
}

func (c *stdio) take(group *batch, text []byte) {
	if !json.Valid(text) {
		c.refuse(group, nil, jsonrpc.CodeParseError, "the line is not JSON")
		return
	}
	message, err := jsonrpc.DecodeMessage(text)
	if err != nil {
		c.refuse(group, text, jsonrpc.CodeInvalidRequest, "the message is not JSON-RPC 2.0")
		return
	}
	if problem := c.track(group, message); problem != "" {
		c.refuse(group, text, jsonrpc.CodeInvalidRequest, problem)
		return
	}
	c.deliver(message)
}

// track notes that a call is open, or says why it is not taken.
func (c *stdio) track(group *batch, message jsonrpc.Message) (problem string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	request, isRequest := message.(*jsonrpc.Request)
	if !isRequest || !request.IsCall() {
		if response, ok := message.(*jsonrpc.Response); ok {
			delete(c.asked, response.ID)
		}
		if group != nil {
			_ = c.reply(group, nil) // A broken output ends the session at the SDK's next write.
		}
		return ""
	}
	switch _, taken := c.open[request.ID]; {
	case taken:
		return "a call with this id is still running"
	case c.finishing:
		return "the server is shutting down"
	case len(c.open) >= maxOpenCalls:
		return fmt.Sprintf("%d calls are running, which is the limit; wait for their replies", maxOpenCalls)
	}
	c.open[request.ID] = group
	return ""
}

func (c *stdio) deliver(message jsonrpc.Message) {
	select {
	case c.messages <- message:
	case <-c.ended:
	case <-c.closed:
	}
}

// refuse answers a message that the SDK never sees, under its id where that can be read.
// Otherwise it has none: unlike plain JSON-RPC, MCP does not allow a null id.
func (c *stdio) refuse(group *batch, text []byte, code int, reason string) {
	id := ""
	if given := gjson.GetBytes(text, "id"); (given.Type == gjson.Number || given.Type == gjson.String) && json.Valid([]byte(given.Raw)) {
		id = `"id":` + strings.ToValidUTF8(given.Raw, "") + ","
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A broken output ends the session at the SDK's next write.
	_ = c.reply(group, fmt.Appendf(nil, `{"jsonrpc":"2.0",%s"error":{"code":%d,"message":%q}}`, id, code, reason))
}

// finish holds back the end of input until the running calls are answered. Questions to the
// client will get no answer now, so they are failed.
func (c *stdio) finish() {
	c.finishOnce.Do(func() {
		defer close(c.ended)
		for deadline := time.Now().Add(drainTime); time.Now().Before(deadline); {
			c.mu.Lock()
			unanswered, running := c.asked, len(c.open)
			c.asked, c.finishing = map[jsonrpc.ID]bool{}, true
			c.mu.Unlock()
			if running == 0 {
				return
			}
			for id := range unanswered {
				c.deliver(&jsonrpc.Response{ID: id, Error: errors.New("the client has gone")})
			}
			select {
			case <-c.closed:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
}
