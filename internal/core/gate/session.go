package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Terms are what one call may do.
type Terms struct {
	Caller string
	Tool   string
	// Arguments are the caller's, as they came, for the audit log.
	Arguments []byte
	// Tier is the caller's; the cluster's caps it.
	Tier catalog.Tier
	// ReadOnly refuses every write, whatever the tier.
	ReadOnly bool
	// Operations are those that the tool declares. Generic lifts that limit.
	Operations []string
	Generic    bool
	// Toolsets are the tool's own, which count as on.
	Toolsets []string
	// DryRun records writes instead of sending them.
	DryRun  bool
	Confirm Confirm
	// TakesTurns makes the call wait where others hold too much of the inventory; see EndTurn.
	TakesTurns bool
	// PersonConfirms says that only a person can confirm.
	PersonConfirms bool
	// Confirmed approves every step; Approved only the steps with these keys.
	Confirmed bool
	Approved  []string
}

// Reader can look at a cluster, and cannot change it. Passage documents the methods.
type Reader interface {
	Gate() Cluster
	Lookup(ctx context.Context, op Operation) (client.Reply, error)
	Recall(ctx context.Context, op Operation) (client.Reply, error)
	Major(ctx context.Context) (int, error)
}

// Session is all that a handler has of Proxmox. Nothing that it leads to can change the call's terms,
// begin another call, or reach the client or another cluster. Passage documents the methods.
type Session interface {
	Reader
	Do(ctx context.Context, op Operation) (client.Reply, error)
	Tunnel(ctx context.Context, tunnel Tunnel) error
	Check(ctx context.Context, op Operation) error
	Foresee(ctx context.Context, first Operation, later ...Operation) error
	Fenced(ctx context.Context, ids ...int) map[int]error
	Destructive(op Operation) bool
	DryRun() bool
	PersonConfirms() bool
	Warnf(format string, args ...any)
	Doubtf(format string, args ...any)
	SortSteps(rank func(Step) int)
}

// Passage is one call's way through the gate: a Session, and what the runtime needs to know of it. It is safe for concurrent use.
type Passage struct {
	gate  *cluster
	terms Terms
	watch Watch
	turn  listTurn
	// probing marks a passage that Probe opened.
	probing bool
	doubt   atomic.Pointer[string]

	mu    sync.Mutex
	steps []Step
	wrote bool
	// badArguments is a probe's finding.
	badArguments error
	// warnings are all that the result must show; general, those among them that every question must show too.
	warnings, general []string
	// unchecked is what the preflights of its writes could not read.
	unchecked []string

	recalled abreast.Once[client.Reply]
}

// Open begins a call.
func (g *Gate) Open(terms Terms) *Passage {
	terms.Tier = min(terms.Tier, g.options.Tier)
	p := &Passage{gate: g.cluster, terms: terms, turn: listTurn{asking: semaphore.NewWeighted(1)}}
	p.watch = g.options.Fence.Watch(p)
	return p
}

// Gate is the cluster that the call works on.
func (p *Passage) Gate() Cluster { return p.gate }

// PersonConfirms says that only a person can confirm, so that more requests need it.
func (p *Passage) PersonConfirms() bool { return p.terms.PersonConfirms }

// DryRun says that writes are recorded, not sent. They are then answered with null.
func (p *Passage) DryRun() bool { return p.terms.DryRun }

// Doubtf says why the call's target may be the wrong one. The call goes on, and its destructive writes are refused.
func (p *Passage) Doubtf(format string, args ...any) {
	p.doubt.Store(new(fmt.Sprintf(format, args...)))
}

// Steps lists the writes that a dry run has recorded, in their order.
func (p *Passage) Steps() []Step {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.steps)
}

// SortSteps orders a dry run's steps, for a job that works on several things at once.
func (p *Passage) SortSteps(rank func(Step) int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	slices.SortStableFunc(p.steps, func(a, b Step) int { return rank(a) - rank(b) })
}

// Wrote says that a write has been sent, so that running the handler again would repeat it.
func (p *Passage) Wrote() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.wrote
}
