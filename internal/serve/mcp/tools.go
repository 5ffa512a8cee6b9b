package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// longestName bounds what is compared and quoted of an unknown name.
const longestName = 64

// toolList answers tools/list itself, and tells the SDK of a tool only when it is first called.
// The SDK parses the schema of each tool that it is given, which would be most of our start-up time.
type toolList struct {
	runtime *tool.Runtime
	server  *sdk.Server
	tier    catalog.Tier

	mu    sync.Mutex
	added map[string]bool
}

func (t *toolList) middleware(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil {
			if err := t.add(call.Params.Name); err != nil {
				return nil, err
			}
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			list.Tools = []*sdk.Tool{}
			for _, definition := range t.runtime.Registry().Enabled(t.tier) {
				list.Tools = append(list.Tools, t.runtime.Registry().Listing(definition, t.runtime.Clusters()))
			}
		}
		return result, err
	}
}

// add takes tools that are off too, so that the runtime can say why they are.
func (t *toolList) add(name string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	definition := t.runtime.Registry().Find(name)
	if definition == nil {
		name = shape.Shorten(name, longestName)
		message := fmt.Sprintf("unknown tool %q", name)
		if meant := t.runtime.Registry().Misspelt(name); meant != "" {
			message += "; the nearest name is " + meant
		}
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	if t.added[name] {
		return nil
	}
	t.added[name] = true
	t.server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return t.toResult(t.runtime.Invoke(ctx, tool.Invocation{
				Tool:      definition,
				Arguments: request.Params.Arguments,
				CanAsk:    canAsk(request),
				Answer:    answerIn(request.Params),
				Progress:  progressTo(ctx, request),
			})), nil
		})
	return nil
}

func (t *toolList) toResult(outcome tool.Outcome) *sdk.CallToolResult {
	if outcome.Question != nil {
		return askFor(outcome.Question)
	}
	result := &sdk.CallToolResult{IsError: outcome.Failed}
	for _, block := range t.runtime.Blocks(outcome) {
		result.Content = append(result.Content, &sdk.TextContent{Text: block})
	}
	for _, image := range outcome.Images {
		result.Content = append(result.Content, &sdk.ImageContent{MIMEType: image.MIMEType, Data: image.Data})
	}
	return result
}

// progressTo returns nil unless the client asked for progress. It repeats a message at most once a second.
func progressTo(ctx context.Context, request *sdk.CallToolRequest) func(string) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	var (
		mu       sync.Mutex
		count    float64
		last     string
		lastSent time.Time
	)
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if message == last && time.Since(lastSent) < time.Second {
			return
		}
		count, last, lastSent = count+1, message, time.Now()
		// Progress is a courtesy: it is lost on a plain JSON response, and the call goes on.
		_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
	}
}
