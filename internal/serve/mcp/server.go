// Package mcp offers the tools, and resources, prompts and completion built on them, over MCP.
package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// listLifetime is how long a client may keep a list. Lists change only with a restart.
const listLifetime = 5 * time.Minute

// Server has one MCP server for each tier, since what is listed depends on the caller's.
type Server struct {
	runtime *tool.Runtime
	extras  Extras
	logger  *slog.Logger
	byTier  map[catalog.Tier]func() *sdk.Server
}

// New returns a server. Each tier's is built when it is first asked for.
func New(runtime *tool.Runtime, extras Extras, logger *slog.Logger) *Server {
	s := &Server{runtime: runtime, extras: extras, logger: logger, byTier: map[catalog.Tier]func() *sdk.Server{}}
	for _, tier := range catalog.Tiers {
		s.byTier[tier] = sync.OnceValue(func() *sdk.Server { return s.build(tier) })
	}
	return s
}

// For returns the MCP server for callers of this tier. It only decides what they see:
// each call is checked against the caller in its context.
func (s *Server) For(caller catalog.Tier) *sdk.Server {
	return s.byTier[max(s.runtime.Tier(caller), catalog.TierRead)]()
}

func (s *Server) build(tier catalog.Tier) *sdk.Server {
	identity := &sdk.Implementation{Name: "proxmox-mcp", Title: s.extras.Title, Version: s.runtime.Server().Version}
	// Without listChanged, a client's listen request ends at once instead of staying open.
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}, Prompts: &sdk.PromptCapabilities{}}
	capabilities.AddExtension(viewExtension, nil)
	offered := offer{Extras: s.extras, runtime: s.runtime, tier: tier}
	server := sdk.NewServer(identity, &sdk.ServerOptions{
		Instructions:      offered.instructions(),
		Capabilities:      capabilities,
		CompletionHandler: offered.complete,
		SetCacheable:      keepPrivate,
	})
	tools := &toolList{runtime: s.runtime, server: server, tier: tier, added: map[string]bool{}}
	server.AddReceivingMiddleware(s.recoverPanics, endOnHangUp, tools.middleware,
		beforeFirst("resources/", func() { offered.addResources(server) }),
		beforeFirst("prompts/", func() { offered.addPrompts(server) }))
	return server
}

// beforeFirst puts off work until a method with this prefix is called, which keeps it out of start-up.
func beforeFirst(prefix string, prepare func()) sdk.Middleware {
	prepare = sync.OnceFunc(prepare)
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if strings.HasPrefix(method, prefix) {
				prepare()
			}
			return next(ctx, method, request)
		}
	}
}

// keepPrivate stops shared caches from showing one caller's answers to another.
func keepPrivate(_ context.Context, request sdk.Request, cacheable *sdk.Cacheable) {
	cacheable.CacheScope = "private"
	if _, live := request.(*sdk.ReadResourceRequest); !live {
		cacheable.TTLMs = int(listLifetime.Milliseconds())
	}
}

// recoverPanics keeps the process alive: the SDK runs handlers outside any recovery.
func (s *Server) recoverPanics(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (result sdk.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.logger.Error("a request panicked", "method", method, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server met a fault of its own; its log has the details"}
			}
		}()
		return next(ctx, method, request)
	}
}
