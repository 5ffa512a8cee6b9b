package model

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Tool is a resolved entry, with every default filled in.
type Tool struct {
	Name        string
	GoName      string
	Title       string
	Description string
	Aliases     []string
	Keywords    []string
	// Toolsets begins with the one whose file holds the entry.
	Toolsets []string
	Majors   []int
	Tier     catalog.Tier
	Hints    Hints
	// Confirm is empty where destructive requests are confirmed, or else one of the Confirm constants.
	Confirm string
	// Operations are the IDs of all that the tool may request, twins apart.
	Operations []string
	// Reads are the last of the Operations: those that are only read on the way to a generated handler's request.
	Reads []string
	// Levels are the firewalls that {scope} stands for, in the order of the argument level.
	Levels  []pve.FirewallLevel
	Generic bool
	// AllClusters says that one call can answer for every cluster.
	AllClusters bool
	// Extends is one of the Extends constants for a part of another product's tool, and empty for a tool.
	Extends   string
	StandsFor []string
	// MadeFor lists the operations that are the tool's purpose. A job has none.
	MadeFor []string
	Target  Target
	// Arguments are in the order of the schema.
	Arguments []*Argument
	// AtLeastOne names optional arguments of which a call must give one.
	AtLeastOne []string
	Result     Result
	View       string
	// Example holds valid arguments; it is nil where the entry gives none and some are required.
	Example map[string]any
	// Request is what a generated handler sends, and nil where the handler is hand-written.
	Request *Request
	// Bindings fill the request's fields.
	Bindings []Binding
}

// Hints are the MCP annotations.
type Hints struct {
	ReadOnly    bool
	Destructive bool
	Idempotent  bool
}

// The departures from the rule that destructive requests are confirmed.
const (
	ConfirmExempt     = "exempt"
	ConfirmPrivileged = "privileged"
)

// Target is what is found before the tool's request is made.
type Target string

// The targets.
const (
	TargetNone      Target = "none"
	TargetVM        Target = "vm"
	TargetContainer Target = "container"
	TargetGuest     Target = "guest"
	TargetTask      Target = "task"
	TargetFirewall  Target = "firewall"
	TargetStorage   Target = "storage"
	TargetVolume    Target = "volume"
	TargetBackup    Target = "backup"
)

var targets = []Target{TargetNone, TargetVM, TargetContainer, TargetGuest, TargetTask, TargetFirewall, TargetStorage, TargetVolume, TargetBackup}

func (t Target) isGuest() bool { return t == TargetVM || t == TargetContainer || t == TargetGuest }

// Workflow says that the handler is the hand-written method GoName.
func (t *Tool) Workflow() bool { return t.Request == nil }

// Argument returns the argument of this name, or nil.
func (t *Tool) Argument(name string) *Argument {
	if i := slices.IndexFunc(t.Arguments, func(a *Argument) bool { return a.Name == name }); i >= 0 {
		return t.Arguments[i]
	}
	return nil
}

// toolResolver resolves one entry.
type toolResolver struct {
	*resolver
	entry overrides.Tool
	tool  *Tool
	named []*Request
	// escalating holds the IDs of operations that may be above the tool's tier.
	escalating []string
}

// at finds a key of the entry, written as a path with slashes. Those of an operation's ID do not part it.
func (t *toolResolver) at(key string) overrides.Position {
	if first, id, ok := strings.Cut(key, "/"); ok && (first == "operations" || first == "reads") {
		return t.entry.Source.At(first, id)
	}
	return t.entry.Source.At(strings.Split(key, "/")...)
}

func (t *toolResolver) fail(key, format string, args ...any) {
	t.problems.Add(t.at(key), "%s: "+format, append([]any{cmp.Or(t.entry.Name, "the tool")}, args...)...)
}

// checkKnown is checkName for a key of the entry.
func (t *toolResolver) checkKnown(key, name string, valid []string, format string, args ...any) bool {
	return t.checkName(t.at(key), name, valid, "%s: %s", cmp.Or(t.entry.Name, "the tool"), fmt.Sprintf(format, args...))
}

func (r *resolver) resolveTool(entry overrides.Tool) {
	t := &toolResolver{resolver: r, entry: entry, tool: &Tool{
		Name:        entry.Name,
		Description: strings.TrimSpace(entry.Description),
		Aliases:     entry.Aliases,
		Keywords:    entry.Keywords,
		Toolsets:    list.AppendNew([]string{entry.Toolset}, entry.AlsoIn...),
		Majors:      r.narrowMajors(r.Majors, entry.PVE, entry.Source.At("pve")),
		Confirm:     entry.Confirm,
		Generic:     entry.Generic,
		AllClusters: entry.AllClusters,
		Extends:     entry.Extends,
		View:        entry.View,
	}}
	t.checkProduct()
	t.resolveNames()
	if !t.resolveRequests() {
		return
	}
	t.resolveTarget()
	t.resolveReads()
	t.resolveResult()
	before := len(t.problems)
	t.resolveArguments()
	t.resolveAtLeastOne()
	sound := len(t.problems) == before
	t.addRuntimeArguments(t.resolveRisk())
	t.checkAliases()
	t.resolveStandsFor()
	t.resolveMadeFor()
	if tool := t.tool; tool.AllClusters && (!tool.Workflow() || !tool.Hints.ReadOnly || tool.Target != TargetNone) {
		t.fail("all_clusters", "only a func that reads and has no target can answer for every cluster; remove the key")
	}
	if sound {
		t.resolveExample()
	}
	r.Tools = append(r.Tools, t.tool)
}

func (t *toolResolver) resolveNames() {
	entry, at := t.entry, t.entry.Source.At
	if !validName(entry.Name) {
		t.fail("name", "the name %q is not one that every client takes; use %s", entry.Name, nameRule)
	} else if t.claim("tool name", entry.Name, at("name")) {
		t.tool.GoName = cmp.Or(entry.Func, GoName(entry.Name))
		t.tool.Title = cmp.Or(entry.Title, title(entry.Name))
		t.claim("Go name", t.tool.GoName, at("func"))
	}
	for _, alias := range entry.Aliases {
		if !validName(alias) {
			t.fail("aliases", "the alias %q is not a tool name; use %s", alias, nameRule)
		}
		t.claim("tool name", alias, at("aliases", alias))
	}
	if entry.Func != "" && (!token.IsIdentifier(entry.Func) || !token.IsExported(entry.Func)) {
		t.fail("func", "func %q is not an exported Go name; write one such as ListVMs", entry.Func)
	}
	t.checkDescription("description", "the tool", t.tool.Description)
	t.checkToolset(entry.Toolset, overrides.Position{File: at().File, Line: 1})
	for _, toolset := range entry.AlsoIn {
		t.checkToolset(toolset, at("also_in", toolset))
	}
}

func (t *toolResolver) checkDescription(key, subject, text string) {
	switch {
	case text == "":
		t.fail(key, "%s has no description; write one in your own words", subject)
	case len(text) > maxDescription:
		t.fail(key, "the description of %s has %d characters, which some clients refuse; keep it to %d", subject, len(text), maxDescription)
	}
}

// oneOf reports a word that is not among the valid ones.
func oneOf[T ~string](t *toolResolver, key string, word T, valid []T) bool {
	return t.checkKnown(key, string(word), list.Texts(valid), "%q is no value of %s", word, path.Base(key))
}

// resolveRequests says whether all named operations exist; without them little else can be checked.
func (t *toolResolver) resolveRequests() bool {
	entry := t.entry
	key, ids := "operations", list.AppendNew(slices.Clone(entry.Operations), entry.Escalates...)
	switch {
	case entry.Extends == ExtendsJoins:
	case (entry.Operation == "") == (entry.Func == ""):
		t.fail("operation", "a tool needs either operation, or func with operations; write one of them")
		return false
	case entry.Func == "" && (entry.Generic || entry.Operations != nil || slices.ContainsFunc(ids, func(id string) bool { return id != entry.Operation })):
		t.fail("operation", "a generated handler sends its one operation; for several, or for generic, name a func")
		return false
	case entry.Func == "":
		key, ids = "operation", []string{entry.Operation}
	case entry.Fixed != nil:
		t.fail("fixed", "fixed has no effect on a func; set the parameters in Go")
	}
	if !t.resolveLevels(ids) {
		return false
	}
	complete := true
	for _, id := range ids {
		request := t.request(id, entry.Source.At(key, id))
		if request == nil || !t.narrowToLevels(request) {
			complete = false
			continue
		}
		t.named = append(t.named, request)
		t.tool.Operations = list.AppendNew(t.tool.Operations, t.expand(id)...)
		if slices.Contains(entry.Escalates, id) {
			t.escalating = append(t.escalating, t.expand(id)...)
		}
		for _, op := range request.Operations {
			complete = t.checkCallable(key, id, op) && complete
		}
	}
	if complete && key == "operation" {
		t.tool.Request = t.named[0]
	}
	return complete
}

func (t *toolResolver) checkCallable(key, id string, op *catalog.Operation) bool {
	key += "/" + id
	lacking := slices.DeleteFunc(slices.Clone(t.tool.Majors), func(major int) bool { return op.In(major) != nil })
	// A func may choose between operations by version, as long as each can be reached.
	reachable := len(lacking) == 0 || t.entry.Operation == "" && len(lacking) < len(t.tool.Majors)
	switch {
	case !reachable:
		t.fail(key, "%s %d has no %s; say which versions the tool is for, as pve: %v", t.Product.Name(), lacking[0], op.ID, op.Majors())
	case op.Policy == nil:
		t.fail(key, "%s is unreviewed; give it a policy in %s (go run ./gen scaffold %q)", op.ID, t.Path(overrides.OperationsDir), Qualify(t.Product, op.ID))
	case op.Policy.Denied != "":
		t.fail(key, "%s is denied (%s); use another operation", op.ID, op.Policy.Denied)
	default:
		return true
	}
	return false
}

func (t *toolResolver) resolveTarget() {
	inferred := TargetNone
	if !t.tool.Workflow() {
		inferred = t.tool.Request.Target()
	} else if t.tool.Levels != nil {
		inferred = TargetFirewall
	}
	t.tool.Target = inferred
	written := Target(t.entry.Target)
	switch {
	case written == "" || written == inferred || !oneOf(t, "target", written, targets):
	case written == TargetFirewall:
		t.fail("target", "target firewall needs an operation below %s; write one, or remove the key", scopePath)
	case inferred == TargetNone && written.Stored() && !t.checkStored(written):
	case inferred == TargetNone, written == TargetNone && inferred != TargetGuest && inferred != TargetFirewall:
		t.tool.Target = written
	default:
		t.fail("target", "the operation's path is that of target %s; remove the key", inferred)
	}
}

func (t *toolResolver) resolveStandsFor() {
	entry, tool := t.entry, t.tool
	if entry.StandsFor == nil && !tool.Workflow() && tool.Request.Writes() && !entry.FreeParams && len(entry.Fixed) == 0 && tool.Result.Kind != KindSettings {
		tool.StandsFor = tool.own()
	}
	for _, written := range entry.StandsFor {
		for _, id := range t.expandOrKeep(written) {
			if !slices.Contains(tool.Operations, id) || !t.Operation(id).Writes() {
				t.fail("stands_for", "%s is not one of the tool's writes; remove it from stands_for", id)
			}
			tool.StandsFor = list.AppendNew(tool.StandsFor, id)
		}
	}
}

// resolveMadeFor defaults to the tool's one operation, or else to its writes.
func (t *toolResolver) resolveMadeFor() {
	entry, tool := t.entry, t.tool
	if entry.MadeFor == nil {
		tool.MadeFor = slices.DeleteFunc(slices.Clone(tool.own()), func(id string) bool { return len(t.named) > 1 && !t.Operation(id).Writes() })
	}
	for _, written := range entry.MadeFor {
		for _, id := range t.expandOrKeep(written) {
			if !slices.Contains(tool.Operations, id) {
				t.fail("made_for", "%s is not one of the tool's operations; remove it from made_for", id)
			}
			tool.MadeFor = list.AppendNew(tool.MadeFor, id)
		}
	}
}

// expandOrKeep leaves an ID that names no request as it is, for the message about it.
func (t *toolResolver) expandOrKeep(written string) []string {
	if ids := t.expand(written); ids != nil {
		return ids
	}
	return []string{written}
}
