// Package gate is the one door to Proxmox. Every request of every tool is checked here against
// the schema, the policy, the tier, the fences and the confirmation before it is sent.
package gate

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// Options are one cluster's connection and limits.
type Options struct {
	// Name is the cluster's name in the settings.
	Name     string
	Client   *client.Client
	Catalog  *catalog.Catalog
	Redactor *redact.Redactor
	// Tier is the highest that any caller gets on this cluster.
	Tier catalog.Tier
	// Toolsets are those that are on; some operations need one.
	Toolsets []string
	// Denied maps an operation to the denied tool that stands for it.
	Denied map[string]string
	// WhyOff says why the owner has not turned a tool on, and is empty for one that is. It is asked about those that a policy reserves an operation for.
	WhyOff func(tool string) string
	// WhyNotOn words the need of toolsets that are off.
	WhyNotOn func(toolsets ...string) string
	// Preflights holds each that a policy names. A gate that sends no write needs none.
	Preflights map[catalog.Preflight]Preflight
	Fence      Fence
	Diagnoser  Diagnoser
	// IsInventory recognises the read that lists all that a cluster holds, which calls take turns with. It is nil where there is none.
	IsInventory func(Request) bool
	// Writes and Audit are nil where they are off. Logger is needed with Audit.
	Writes *WriteLimit
	Audit  *audit.Log
	Logger *slog.Logger
}

// Gate guards one cluster. Only who holds it can begin a call, and so choose that call's terms. It is safe for concurrent use.
type Gate struct{ *cluster }

// New returns a gate. It makes no request.
func New(options Options) *Gate { return &Gate{&cluster{options: options, turns: newListTurns()}} }

// Cluster is what a call may know of its gate.
type Cluster interface {
	Name() string
	Tier() catalog.Tier
	Catalog() *catalog.Catalog
	Dialect() *client.Dialect
	Identity() Identity
	Callable(id string, policy *catalog.Policy, tier catalog.Tier, toolsets []string) error
	EverCallable(id string, policy *catalog.Policy) error
	Denial(id string, request catalog.Verdict) error
	Explanations(ctx context.Context) (catalog.Explanations, error)
}

// cluster is a gate without the means to begin a call.
type cluster struct {
	options Options

	mu          sync.Mutex
	major       int
	majorExpiry time.Time

	explanations explanationCache
	turns        *listTurns
}

// Name is the cluster's name in the settings.
func (c *cluster) Name() string { return c.options.Name }

// Tier is the highest that any caller gets on this cluster.
func (c *cluster) Tier() catalog.Tier { return c.options.Tier }

// Catalog holds the operations that the gate knows.
func (c *cluster) Catalog() *catalog.Catalog { return c.options.Catalog }

// Dialect is that of the cluster's product.
func (c *cluster) Dialect() *client.Dialect { return c.options.Client.Dialect() }

// Identity says where the gate connects, and as whom.
type Identity struct {
	Address string
	User    string
	// TokenID is user@realm!name, or empty for a password login.
	TokenID string
}

// Identity says where the gate connects, and as whom.
func (c *cluster) Identity() Identity {
	connection := c.options.Client
	return Identity{Address: connection.Address(), User: connection.User(), TokenID: connection.TokenID()}
}
