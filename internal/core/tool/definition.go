// Package tool says what a tool is, and takes every call through the same steps:
// check the tier, convert the arguments, find the target, confirm, run, then redact, project and page.
package tool

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Names of the arguments that the runtime reads itself. The generator adds them to a tool's
// schema, all but ArgCluster and ArgProduct, which depend on the settings.
const (
	ArgNode    = "node"
	ArgUPID    = "upid"
	ArgCluster = "cluster"
	ArgProduct = "product"
	ArgParams  = "params"
	ArgWait    = "wait"
	ArgDryRun  = "dry_run"
	ArgConfirm = "require_confirm"
	// ArgApproval is declared by a job whose one question covers all its calls; see Call.Approving.
	ArgApproval = "approval"
	ArgOffset   = "offset"
	ArgLimit    = "limit"
	ArgFields   = "fields"
	ArgVerbose  = "verbose"
)

// Definition is one tool, as the generator emits it.
type Definition struct {
	Name string
	// Product names the Companion that the tool is for. It is empty for the clusters' product.
	Product string
	// Extends makes the definition a part of the clusters' tool of the same name.
	Extends     Extension
	Title       string
	Description string
	// Aliases are former names, which can be called and named in settings but are not listed.
	Aliases []string
	// Keywords are further words for which a search names it.
	Keywords []string
	Toolsets []string
	Tier     catalog.Tier
	Hints    Hints
	Confirm  gate.Confirm
	// Operations are the IDs of all that the handler may request.
	Operations []string
	// Reads are those of the Operations that a generated handler only reads on its way, such as to find a node.
	Reads []string
	// Generic lets the handler request any operation, checked against the cluster's own version.
	Generic bool
	// AllClusters lets the argument cluster be EveryCluster. The handler then works through Across.
	AllClusters bool
	// StandsFor lists the writes that nothing may send while this tool is denied.
	StandsFor []string
	// MadeFor lists the operations that are its purpose, and not just on its way. A job has none.
	MadeFor []string
	// Workflow marks a hand-written handler. One whose later writes may need a confirmation begins with Call.ConfirmFirst.
	Workflow bool
	Target   TargetKind
	// Schema is the JSON Schema of the arguments.
	Schema string
	// Unlisted holds, in the form of Schema, what a model need not read: an argument's aliases, and an enum that is too long to list.
	Unlisted string
	// Sends maps a Proxmox parameter to the argument that sets it. Undo arguments are built from it.
	Sends map[string]string
	// Carries lists the parameters that a generated handler may send, where its privileges depend on them.
	Carries []string
	Shape   shape.Spec
	// FilteredBy names the privileges without which Proxmox leaves rows out and says nothing.
	FilteredBy []string
	// View names the MCP Apps view that shows the result.
	View string
	// Example is a JSON object of arguments that the tool accepts.
	Example string
	Handler Handler
}

// Covers says that the tool is for all of an operation that it is made for, and not for a part such as one kind of setting.
func (d *Definition) Covers(operation string) bool {
	return d.Hints.ReadOnly && !d.Workflow || slices.Contains(d.StandsFor, operation) || d.TakesParams()
}

// TakesParams says that the tool sends whatever further parameters it is given.
func (d *Definition) TakesParams() bool { return gjson.Get(d.Schema, "properties."+ArgParams).Exists() }

// Hints are the MCP annotations. They inform a client's prompts; the tier is what limits a caller.
type Hints struct {
	ReadOnly    bool
	Destructive bool
	Idempotent  bool
}

// Toolset is a named group of tools, or a switch that some operations need.
type Toolset struct {
	Name        string
	Description string
	Default     bool
}

// Handler runs a tool on arguments that have passed its schema.
type Handler func(ctx context.Context, call *Call, arguments jsontext.Value) (Result, error)

// Handle adapts a handler that takes the product's own form of a call, and its arguments as a struct.
// Inlined, it would be in the program once for each tool.
//
//go:noinline
func Handle[ProductCall, Args any](callOf func(*Call) ProductCall, handler func(context.Context, ProductCall, Args) (Result, error)) Handler {
	return func(ctx context.Context, call *Call, arguments jsontext.Value) (Result, error) {
		var args Args
		if err := json.Unmarshal(arguments, &args); err != nil {
			return Result{}, err
		}
		return handler(ctx, callOf(call), args)
	}
}
