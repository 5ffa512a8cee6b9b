package tool

import (
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Caller is whoever makes a call.
type Caller struct {
	// Name appears in the audit log, and a confirmation is bound to it.
	Name string
	// Tier is the caller's own limit; the server's and the cluster's cap it.
	Tier catalog.Tier
}

type callerKey struct{}

// WithCaller marks a context with the caller that a transport has authenticated.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the context's caller. Without one it is the person who started the
// process, whom only the server's own tier limits.
func CallerFrom(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	return Caller{Name: "local", Tier: catalog.TierAll}
}
