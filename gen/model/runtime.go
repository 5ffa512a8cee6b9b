package model

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

// The arguments that the runtime reads. A test holds them to the constants of package tool.
const (
	argVMID    = "vmid"
	argNode    = "node"
	argUPID    = "upid"
	argCluster = "cluster"
	argParams  = "params"
	argWait    = "wait"
	argDryRun  = "dry_run"
	argConfirm = "require_confirm"
	argOffset  = "offset"
	argLimit   = "limit"
	argFields  = "fields"
	argVerbose = "verbose"
)

// runtimeKeys are the keys of runtime_arguments. A target's own argument goes by the target's name.
var runtimeKeys = []string{
	string(TargetVM), string(TargetContainer), string(TargetGuest), string(TargetTask),
	argNode, argParams, argWait, argDryRun, argConfirm, argOffset, argLimit, argFields, argVerbose,
}

// reserved says that the runtime would take an argument of this name for its own.
// A func may share wait and offset with it; a parameter of Proxmox's would mean something else.
func (t *toolResolver) reserved(name string) bool {
	return name == argCluster || name == argDryRun || name == argConfirm ||
		!t.tool.Workflow() && (name == argWait || name == argOffset)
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
	name, foundNode := argVMID, FoundGuestNode
	if target == TargetTask {
		name, foundNode = argUPID, FoundTaskNode
	} else if !target.isGuest() {
		return nil
	}
	id := t.addRuntime(name, string(target), Domain{Type: String})
	id.Required = id.Required || t.entry.Params[name].Required == nil || !t.tool.Workflow()
	node := t.addRuntime(argNode, argNode, Domain{Type: String})
	for _, arg := range []*Argument{id, node} {
		if _, declared := t.entry.Params[arg.Name]; declared && t.tool.Workflow() || arg.Name == argUPID {
			arg.GoName = goName(arg.Name)
		}
	}
	if !t.tool.Workflow() {
		t.bindTarget(id, foundNode)
	}
	return []string{name, argNode}
}

func (t *toolResolver) bindTarget(id *Argument, node Found) {
	// Outside the path, a parameter named node is a destination or a filter, not the target's place.
	if field, _ := t.tool.Request.field(argNode); field != nil && field.InPath {
		t.bind("target", Binding{Param: argNode, Found: node})
	}
	if t.entry.Params[argNode].From != "" {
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
	add(result.Kind == KindInventory && len(result.Fields) > 0, argVerbose, Domain{Type: Boolean})
	add(narrowable, argFields, Domain{Type: String})
	add(narrowable, argLimit, Domain{Type: Integer, Minimum: new(1.0)})
	add(narrowable || result.Kind == KindList, argOffset, Domain{Type: Integer, Minimum: new(0.0)})
	add(result.Kind == KindTask, argWait, Domain{Type: Boolean})
	add(!t.tool.Hints.ReadOnly, argDryRun, Domain{Type: Boolean})
	add(confirmable, argConfirm, Domain{Type: String})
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
		if !slices.Contains(names, name) {
			t.fail("example/"+name, "the example has the unknown argument %q; %s", name, overrides.Suggest(name, names))
		}
	}
	t.tool.Example = example
}
