// Package server offers the tools, and resources, prompts and completion built on them, over MCP.
package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/view"
)

// listLifetime is how long a client may keep a list. Lists change only with a restart.
const listLifetime = 5 * time.Minute

// Server has one MCP server for each tier, since what is listed depends on the caller's.
type Server struct {
	runtime *tool.Runtime
	logger  *slog.Logger
	byTier  map[catalog.Tier]func() *mcp.Server
}

// New returns a server. Each tier's is built when it is first asked for.
func New(runtime *tool.Runtime, logger *slog.Logger) *Server {
	s := &Server{runtime: runtime, logger: logger, byTier: map[catalog.Tier]func() *mcp.Server{}}
	for _, tier := range catalog.Tiers {
		s.byTier[tier] = sync.OnceValue(func() *mcp.Server { return s.build(tier) })
	}
	return s
}

// For returns the MCP server for callers of this tier. It only decides what they see:
// each call is checked against the caller in its context.
func (s *Server) For(caller catalog.Tier) *mcp.Server {
	return s.byTier[max(s.runtime.Tier(caller), catalog.TierRead)]()
}

func (s *Server) build(tier catalog.Tier) *mcp.Server {
	identity := &mcp.Implementation{Name: "proxmox-mcp", Title: "Proxmox VE", Version: s.runtime.Server().Version}
	// Without listChanged, a client's listen request ends at once instead of staying open.
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}, Prompts: &mcp.PromptCapabilities{}}
	capabilities.AddExtension(view.Extension, nil)
	offered := offer{runtime: s.runtime, tier: tier}
	server := mcp.NewServer(identity, &mcp.ServerOptions{
		Instructions:      offered.instructions(),
		Capabilities:      capabilities,
		CompletionHandler: offered.complete,
		SetCacheable:      keepPrivate,
	})
	tools := &toolList{runtime: s.runtime, server: server, tier: tier}
	server.AddReceivingMiddleware(s.recoverPanics, endOnHangUp, tools.middleware,
		beforeFirst("resources/", func() { offered.addResources(server) }),
		beforeFirst("prompts/", func() { offered.addPrompts(server) }))
	return server
}

// beforeFirst puts off work until a method with this prefix is called, which keeps it out of start-up.
func beforeFirst(prefix string, prepare func()) mcp.Middleware {
	prepare = sync.OnceFunc(prepare)
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if strings.HasPrefix(method, prefix) {
				prepare()
			}
			return next(ctx, method, request)
		}
	}
}

// keepPrivate stops shared caches from showing one caller's answers to another.
func keepPrivate(_ context.Context, request mcp.Request, cacheable *mcp.Cacheable) {
	cacheable.CacheScope = "private"
	if _, live := request.(*mcp.ReadResourceRequest); !live {
		cacheable.TTLMs = int(listLifetime.Milliseconds())
	}
}

// recoverPanics keeps the process alive: the SDK runs handlers outside any recovery.
func (s *Server) recoverPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.logger.Error("a request panicked", "method", method, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server met a fault of its own; its log has the details"}
			}
		}()
		return next(ctx, method, request)
	}
}
