package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/intake"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/quota"
)

const (
	maxLineBytes = 4 << 20
	// maxAnswerCost bounds the answer to a question, which is one boolean.
	maxAnswerCost = 128 << 10

	methodCanceled    = "notifications/cancelled"
	methodInitialized = "notifications/initialized"
)

// input turns the client's lines into messages, and refuses those that are unfit. One goroutine uses it.
type input struct {
	*stdio
	budget intake.Budget
	// patience is how long the next large call may wait for room, during which no line is read.
	patience    time.Duration
	initialized bool
}

func (in *input) readLines(ctx context.Context, from io.Reader) {
	defer in.finish()
	reader := bufio.NewReader(from)
	for ctx.Err() == nil {
		line, tooLong, err := readLine(reader)
		// A client that opens a writer for each message marks each line. Decoding replaces what it cannot read.
		line, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), line)
		switch line = bytes.TrimSpace(line); {
		case tooLong:
			in.refuse(nil, line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is longer than %d MiB", maxLineBytes>>20))
		case len(line) > 0:
			in.takeLine(ctx, line)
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

func (in *input) takeLine(ctx context.Context, line []byte) {
	switch size, err := intake.Measure(line); {
	case errors.Is(err, intake.ErrNotJSON):
		in.refuse(nil, nil, jsonrpc.CodeParseError, "the line "+err.Error())
	case errors.Is(err, intake.ErrTooDeep):
		in.refuse(nil, line, jsonrpc.CodeParseError, "the line "+err.Error())
	case err != nil:
		in.refuse(nil, line, jsonrpc.CodeInvalidRequest, "the line "+err.Error())
	case line[0] != '[':
		in.take(ctx, nil, line, size.Cost)
	case size.Messages == 0 || size.Messages > maxOpenCalls:
		in.refuse(nil, nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds 1 to %d messages", maxOpenCalls))
	default:
		group := &batch{waiting: size.Messages}
		for _, item := range gjson.ParseBytes(line).ForEach {
			text := []byte(item.Raw)
			size, _ := intake.Measure(text) // The whole line has passed.
			in.take(ctx, group, text, size.Cost)
		}
	}
}

func (in *input) take(ctx context.Context, group *batch, text []byte, cost int64) {
	message, err := jsonrpc.DecodeMessage(text)
	if err != nil {
		in.refuse(group, text, jsonrpc.CodeInvalidRequest, "the message is not JSON-RPC 2.0")
		return
	}
	switch message := message.(type) {
	case *jsonrpc.Response:
		if cost > maxAnswerCost {
			message = &jsonrpc.Response{ID: message.ID, Error: errors.New("the client's answer is too large")}
		}
		in.settle(message)
	case *jsonrpc.Request:
		if message.IsCall() {
			if problem := in.takeCall(ctx, &openCall{request: message, group: group}, cost); problem != "" {
				in.refuse(group, text, jsonrpc.CodeInvalidRequest, problem)
			}
			return
		}
		in.takeNotification(message)
	}
	_ = in.out.write(group, nil) // A broken output has ended the session.
}

func (in *input) takeCall(ctx context.Context, call *openCall, cost int64) (problem string) {
	if call.request.Method == "tools/call" {
		in.out.watch()
	}
	var fits bool
	if call.claim, fits = in.budget.Take(ctx, cost, in.patience); !fits {
		// The calls that hold the room may be waiting for a later line, so the next ones do not wait.
		in.patience = 0
		return "other large calls are running, so this one was not started; wait for their replies"
	}
	if call.claim != (quota.Claim{}) {
		in.patience = intake.Patience
	}
	if problem = in.admit(call); problem != "" {
		call.claim.Release()
	}
	return problem
}

// takeNotification drops what the server has no use for, since the SDK would queue any number of them.
func (in *input) takeNotification(notification *jsonrpc.Request) {
	switch {
	case notification.Method == methodCanceled:
		in.cancel(canceledID(notification))
	case notification.Method == methodInitialized && !in.initialized:
		in.initialized = true
		in.update(func() { in.queue = append(in.queue, &jsonrpc.Request{Method: methodInitialized}) })
	}
}

// canceledID returns the zero ID, which no call has, if the notification names none.
func canceledID(notification *jsonrpc.Request) (id jsonrpc.ID) {
	if given := gjson.GetBytes(notification.Params, "requestId"); given.Type == gjson.String {
		id, _ = jsonrpc.MakeID(given.Str)
	} else if given.Type == gjson.Number {
		id, _ = jsonrpc.MakeID(json.Number(given.Raw))
	}
	return id
}

func cancellationOf(id jsonrpc.ID) jsonrpc.Message {
	params, _ := json.Marshal(map[string]any{"requestId": id.Raw()}) // An id is a string or an integer.
	return &jsonrpc.Request{Method: methodCanceled, Params: params}
}

// refuse answers a message that the SDK never sees, under its id where that can be read.
// Otherwise it has none: unlike plain JSON-RPC, MCP does not allow a null id.
func (in *input) refuse(group *batch, text []byte, code int64, reason string) {
	refusal := reply{Version: "2.0", Error: &jsonrpc.Error{Code: code, Message: reason}}
	if id := gjson.GetBytes(text, "id"); (id.Type == gjson.Number || id.Type == gjson.String) && json.Valid([]byte(id.Raw)) {
		refusal.ID = []byte(strings.ToValidUTF8(id.Raw, ""))
	}
	line, _ := verbatim(refusal)  // The id is valid.
	_ = in.out.write(group, line) // A broken output has ended the session.
}
