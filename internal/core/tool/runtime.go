package tool

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// DefaultWaitLimit is how long a call follows a task. Clients give up after about a minute.
const DefaultWaitLimit = 45 * time.Second

// Options are what the runtime works with.
type Options struct {
	Product  Product
	Registry *Registry
	// Gates has one gate for each cluster; reads default to the first.
	Gates []*gate.Gate
	// Companions holds a Side for each Companion of the registry that has a server, by its name.
	Companions map[string]Side
	Redactor   *redact.Redactor
	Logger     *slog.Logger
	Confirm    ConfirmMode
	// ConfirmKey signs questions. Replicas share one; empty means a random one.
	ConfirmKey []byte
	// SingleBlock puts a result's data and its note into one block.
	SingleBlock bool
	// IgnoredFindings holds, by cluster, what the owner does not want the checks to report. The product knows their form.
	IgnoredFindings map[string][]string
	// WaitLimit is DefaultWaitLimit where it is zero.
	WaitLimit time.Duration
	// RequestTimeout is the longest that one request takes; with WaitLimit it bounds a call.
	RequestTimeout time.Duration
	Server         ServerInfo
	// Observers are told of each call as it ends. They must not block.
	Observers []func(Report)
}

// ServerInfo is what get_server_info says about the process.
type ServerInfo struct {
	Version   string
	Transport string
	Demo      bool
}

// Setup is what a handler may know of the runtime.
type Setup interface {
	Registry() *Registry
	Redactor() *redact.Redactor
	Server() ServerInfo
	Clusters() []string
	Tier(caller catalog.Tier) catalog.Tier
}

// setup is a runtime without the means to begin a call or to reach a gate.
type setup struct {
	options  Options
	clusters []string
	// sides has the companions, and the clusters under "".
	sides map[string]Side
}

// Runtime runs tools. It keeps nothing between calls but caches and the answers already used.
type Runtime struct {
	*setup
	sealer *sealer
	// schemas holds each tool's parsed *inputSchema from its first call on.
	schemas   sync.Map
	imageTurn *semaphore.Weighted
}

// NewRuntime returns a runtime. It makes no request.
func NewRuntime(options Options) *Runtime {
	if options.WaitLimit == 0 {
		options.WaitLimit = DefaultWaitLimit
	}
	r := &Runtime{setup: &setup{options: options}, sealer: newSealer(options.ConfirmKey), imageTurn: semaphore.NewWeighted(1)}
	r.sides = map[string]Side{"": {options.Product, options.Gates}}
	maps.Copy(r.sides, options.Companions)
	for _, cluster := range options.Gates {
		r.clusters = append(r.clusters, cluster.Name())
	}
	return r
}

// Registry holds the tools.
func (r *setup) Registry() *Registry { return r.options.Registry }

// Redactor hides secrets.
func (r *setup) Redactor() *redact.Redactor { return r.options.Redactor }

// Server describes the process.
func (r *setup) Server() ServerInfo { return r.options.Server }

// SingleBlock says that a result's note stands beside its data, and not in a second block.
func (r *Runtime) SingleBlock() bool { return r.options.SingleBlock }

// Gates lists the clusters' gates.
func (r *Runtime) Gates() []*gate.Gate { return r.options.Gates }

// Clusters names the clusters.
func (r *setup) Clusters() []string { return r.clusters }

// CompanionGates lists the gates of a companion's servers.
func (r *Runtime) CompanionGates(product string) []*gate.Gate {
	return r.options.Companions[product].Gates
}

// Tier is the highest tier that a caller of this tier has on any cluster or further server.
func (r *setup) Tier(caller catalog.Tier) catalog.Tier {
	var highest catalog.Tier
	for _, side := range r.sides {
		for _, server := range side.Gates {
			highest = max(highest, server.Tier())
		}
	}
	return min(highest, caller)
}

// Invocation is one call as a transport received it.
type Invocation struct {
	Tool *Definition
	// Arguments is whatever the client sent.
	Arguments []byte
	// CanAsk says that the client can put a question to its user.
	CanAsk bool
	// Answer is the reply to an earlier Question, or nil.
	Answer *Answer
	// Progress reports what a long call is doing; it may be nil.
	Progress func(message string)
}

// Outcome is the end of a call: a result, a failure or a question.
type Outcome struct {
	// Text is the data, or the sentence that says what failed.
	Text string
	// Note says what the data lacks; it is empty if nothing.
	Note   string
	Images []Image
	Failed bool
	// Refused names the limit that stopped the call, if one did.
	Refused gate.Limit
	// Missing says that Proxmox does not know what the call named.
	Missing bool
	// Ambiguous says that the name it gave fits several objects.
	Ambiguous bool
	Question  *Question
}

// HasData says that Text is JSON, as it is for a failed task too, or a table that was asked for as CSV, and not a sentence.
func (o Outcome) HasData() bool { return !o.Failed || strings.HasPrefix(o.Text, "{") }

// Report is a call that has ended, for an observer.
type Report struct {
	Tool, Caller string
	// Arguments is whatever the client sent. Unlike the Outcome, it is not redacted.
	Arguments []byte
	Started   time.Time
	Took      time.Duration
	Outcome
}

func (r *Runtime) schemaOf(definition *Definition) *inputSchema {
	if known, ok := r.schemas.Load(definition); ok {
		return known.(*inputSchema)
	}
	schema := &inputSchema{Properties: map[string]*property{}, readOnly: definition.Hints.ReadOnly}
	for _, part := range []string{definition.Schema, cmp.Or(definition.Unlisted, "{}")} {
		if err := json.Unmarshal([]byte(part), schema); err != nil {
			panic("the schema of " + definition.Name + " is broken: " + err.Error())
		}
	}
	for _, chooser := range r.options.Registry.choosers(definition, r.clusters) {
		schema.Properties[chooser.name] = chooser.property
		// Whether a tool that another product may answer needs a cluster is known only once the call has its product.
		if chooser.required && len(r.options.Registry.answering(definition)) == 0 {
			schema.Required = append(schema.Required, chooser.name)
		}
	}
	for name, declared := range schema.Properties {
		declared.adapt(name, r.sides[definition.Product].Product)
	}
	r.schemas.Store(definition, schema)
	return schema
}

// ErrOutOfTime is the cause of a context that this server has ended, so that the error does not blame Proxmox.
var ErrOutOfTime = errors.New("this server's time for one call is up")

// OutOfTime says that this server has ended the call, whatever error that has led to.
func OutOfTime(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrOutOfTime) }

// deadline bounds a call, as a client that has given up does not always say so.
func (r *Runtime) deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, DefaultWaitLimit+2*r.options.RequestTimeout, ErrOutOfTime)
}
