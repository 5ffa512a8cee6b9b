package model

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// runtimeKeys are the keys of runtime_arguments. A target's own argument goes by the target's name.
var runtimeKeys = []string{
	string(TargetVM), string(TargetContainer), string(TargetGuest), string(TargetTask),
	tool.ArgNode, tool.ArgParams, tool.ArgWait, tool.ArgDryRun, tool.ArgConfirm, tool.ArgOffset, tool.ArgLimit, tool.ArgFields, tool.ArgVerbose,
}

// reserved says that the runtime would take an argument of this name for its own.
// A func may share wait and offset with it; a parameter of Proxmox's would mean something else.
func (t *toolResolver) reserved(name string) bool {
	return name == tool.ArgCluster || name == tool.ArgProduct || name == tool.ArgDryRun || name == tool.ArgConfirm ||
		!t.tool.Workflow() && (name == tool.ArgWait || name == tool.ArgOffset)
}

// addRuntime adds an argument of the runtime's, unless the tool has declared one of that name.
func (t *toolResolver) addRuntime(name, key string, domain Domain) *Argument {
	if declared := t.tool.Argument(name); declared != nil {
		return declared
	}
	entry := t.entry.Params[name]
	arg := &Argument{Name: name, Domain: domain, Required: entry.Required != nil && *entry.Required}
	arg.describe(cmp.Or(entry.Description, t.source.Settings.Runtime[key]))
	t.tool.Arguments = append(t.tool.Arguments, arg)
	return arg
}

// addTargetArguments adds the arguments that name the target, and returns their names.
// An entry that declares one can reword it; a func then also gets it in its argument struct.
func (t *toolResolver) addTargetArguments() []string {
	target := t.tool.Target
	name, foundNode := pve.ArgVMID, FoundGuestNode
	switch {
	case target == TargetTask:
		name, foundNode = tool.ArgUPID, FoundTaskNode
	case target == TargetFirewall:
		return t.addFirewallArguments()
	case target.Stored():
		t.bindPlace()
		return nil
	case !target.isGuest():
		return nil
	}
	id := t.addRuntime(name, string(target), Domain{Type: String})
	id.Required = id.Required || t.entry.Params[name].Required == nil || !t.tool.Workflow()
	node := t.addRuntime(tool.ArgNode, tool.ArgNode, Domain{Type: String})
	for _, arg := range []*Argument{id, node} {
		if _, declared := t.entry.Params[arg.Name]; declared && t.tool.Workflow() || arg.Name == tool.ArgUPID {
			arg.GoName = GoName(arg.Name)
		}
	}
	if !t.tool.Workflow() {
		t.bindTarget(id, foundNode)
	}
	return []string{name, tool.ArgNode}
}

// addNaming adds an argument from which a firewall or a storage's node is found. An entry can only describe it.
func (t *toolResolver) addNaming(arg *Argument) {
	key := "params/" + arg.Name
	if slices.ContainsFunc(t.entry.Source.Keys("params", arg.Name), func(written string) bool { return written != "description" }) {
		t.fail(key, "%s tells where target %s is, and its form is fixed; keep its description alone", arg.Name, t.tool.Target)
	}
	arg.GoName = GoName(arg.Name)
	arg.describe(cmp.Or(t.entry.Params[arg.Name].Description, t.source.Settings.Arguments[arg.Name]))
	t.checkDescription(key, "the argument "+arg.Name, arg.Description)
	t.tool.Arguments = append(t.tool.Arguments, arg)
}

// keepsConfirm says that the entry lists require_confirm, so that the tool takes it even while no request needs it.
func (t *toolResolver) keepsConfirm() bool {
	_, listed := t.entry.Params[tool.ArgConfirm]
	return listed && len(t.entry.Source.Keys("params", tool.ArgConfirm)) == 0
}

func (t *toolResolver) bindTarget(id *Argument, node Found) {
	// Outside the path, a parameter named node is a destination or a filter, not the target's place.
	if field, _ := t.tool.Request.field(tool.ArgNode); field != nil && field.InPath {
		t.bind("target", Binding{Param: tool.ArgNode, Found: node})
	}
	if t.entry.Params[tool.ArgNode].From != "" {
		t.fail("params/node", "node tells where the target is; choose another name for the argument")
	}
	binding := Binding{Param: t.paramOf(id.Name), Argument: id}
	if t.tool.Target.isGuest() {
		binding.Argument, binding.Found = nil, FoundGuestID
	}
	t.bind("params/"+id.Name, binding)
}

func (t *toolResolver) addRuntimeArguments(confirmable bool) {
	result := t.tool.Result
	narrowable := result.Kind == KindInventory || result.Kind == KindAny
	add := func(wanted bool, name string, domain Domain) {
		if wanted {
			t.addRuntime(name, name, domain)
		}
	}
	add(result.Kind == KindInventory && len(result.Fields) > 0, tool.ArgVerbose, Domain{Type: Boolean})
	add(narrowable, tool.ArgFields, Domain{Type: String})
	add(narrowable, tool.ArgLimit, Domain{Type: Integer, Minimum: new(1.0)})
	add(narrowable || result.Kind == KindList, tool.ArgOffset, Domain{Type: Integer, Minimum: new(0.0)})
	add(result.Kind == KindTask, tool.ArgWait, Domain{Type: Boolean})
	add(!t.tool.Hints.ReadOnly, tool.ArgDryRun, Domain{Type: Boolean})
	add(confirmable || t.keepsConfirm(), tool.ArgConfirm, Domain{Type: String})
	if t.keepsConfirm() && (t.tool.Hints.ReadOnly || t.tool.Confirm == ConfirmExempt) {
		t.fail("params/"+tool.ArgConfirm, "a tool that only reads or is exempt takes no %s; remove the argument", tool.ArgConfirm)
	}
}

func (t *toolResolver) resolveExample() {
	example := map[string]any{}
	var names []string
	for _, arg := range t.tool.Arguments {
		names = append(names, arg.Name)
		written, given := t.entry.Example[arg.Name]
		if !given && arg.Required {
			if t.entry.Example == nil {
				return
			}
			t.fail("example", "the example lacks the required argument %s; add it", arg.Name)
		}
		if !given {
			continue
		}
		if object, ok := written.(map[string]any); ok && arg.Type == String {
			if text, err := json.Marshal(object, json.Deterministic(true)); err == nil {
				written = string(text)
			}
		}
		value, err := arg.accept(written)
		if err != nil {
			t.fail("example/"+arg.Name, "the example's %s %v; change it", arg.Name, err)
		}
		example[arg.Name] = value
	}
	for name := range t.entry.Example {
		t.checkKnown("example/"+name, name, names, "the example has the unknown argument %q", name)
	}
	t.tool.Example = example
}
