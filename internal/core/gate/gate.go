// Package gate is the one door to Proxmox. Every request of every tool is checked here against
// the schema, the policy, the tier, the fences and the confirmation before it is sent.
package gate

import (
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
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
	// Preflights holds each that a policy names. A gate that sends no write needs none.
	Preflights map[catalog.Preflight]Preflight
	// Fences, Writes and Audit are nil where they are off. Logger is needed with Audit.
	Fences *fence.Fences
	Writes *WriteLimit
	Audit  *audit.Log
	Logger *slog.Logger
}

// Gate guards one cluster. It is safe for concurrent use.
type Gate struct {
	options Options

	mu          sync.Mutex
	major       int
	majorExpiry time.Time

	explanations explanationCache
	turns        *listTurns
}

// New returns a gate. It makes no request.
func New(options Options) *Gate { return &Gate{options: options, turns: newListTurns()} }

// Name is the cluster's name in the settings.
func (g *Gate) Name() string { return g.options.Name }

// Tier is the highest that any caller gets on this cluster.
func (g *Gate) Tier() catalog.Tier { return g.options.Tier }

// Catalog holds the operations that the gate knows.
func (g *Gate) Catalog() *catalog.Catalog { return g.options.Catalog }

// Identity says where the gate connects, and as whom.
type Identity struct {
	Address string
	User    string
	// TokenID is user@realm!name, or empty for a password login.
	TokenID string
}

// Identity says where the gate connects, and as whom.
func (g *Gate) Identity() Identity {
	client := g.options.Client
	return Identity{Address: client.Address(), User: client.User(), TokenID: client.TokenID()}
}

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
	// TakesTurns makes the call wait where others hold too much of the list of guests; see EndTurn.
	TakesTurns bool
	// PersonConfirms says that only a person can confirm.
	PersonConfirms bool
	// Confirmed approves every step; Approved only the steps with these keys.
	Confirmed bool
	Approved  []string
}

// Session is one call's passage through the gate. It is safe for concurrent use.
type Session struct {
	gate  *Gate
	terms Terms
	// plan is what a dry run's steps would have done to their guests.
	plan fence.Plan
	turn listTurn
	// probing marks a session that Probe opened.
	probing bool

	mu    sync.Mutex
	steps []Step
	wrote bool
	facts *fence.Facts
	// badArguments is a probe's finding.
	badArguments error
	// found holds the guests that the call has looked up, to name them in a question.
	found []Guest
	// doubt says why a guest that was found by name may be the wrong one.
	doubt string
	// warnings are all that the result must show; general, those among them that every question must show too.
	warnings, general []string
	// unchecked is what the preflights of its writes could not read.
	unchecked []string

	recalled abreast.Once[client.Reply]
	nodes    abreast.Once[[]Node]
}

// Open begins a call.
func (g *Gate) Open(terms Terms) *Session {
	terms.Tier = min(terms.Tier, g.options.Tier)
	s := &Session{gate: g, terms: terms, turn: listTurn{asking: semaphore.NewWeighted(1)}}
	s.facts = fence.NewFacts(s.readFact)
	return s
}

// Gate is the cluster that the session works on.
func (s *Session) Gate() *Gate { return s.gate }

// Tier is the tier in force.
func (s *Session) Tier() catalog.Tier { return s.terms.Tier }

// PersonConfirms says that only a person can confirm, so that more requests need it.
func (s *Session) PersonConfirms() bool { return s.terms.PersonConfirms }

// DryRun says that writes are recorded, not sent. They are then answered with null.
func (s *Session) DryRun() bool { return s.terms.DryRun }

// Steps lists the writes that a dry run has recorded, in their order.
func (s *Session) Steps() []Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.steps)
}

// SortSteps orders a dry run's steps by their guests, for a job that works on several at once.
func (s *Session) SortSteps() {
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.SortStableFunc(s.steps, func(a, b Step) int { return slices.Compare(a.Targets, b.Targets) })
}

// Wrote says that a write has been sent, so that running the handler again would repeat it.
func (s *Session) Wrote() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wrote
}
