package tool

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

func (c *Call) planUndo(schema *apispec.Operation, params url.Values, names []string, difference *Difference) {
	freeForm := c.runtime.schemaOf(c.Tool).Properties[ArgParams] != nil
	canSend := func(param string) bool { return freeForm || c.Tool.Sends[param] != "" }
	// An old value that leaves with a mask in it cannot be sent back.
	shown := c.Runtime.Redactor().Params(schema.ID(), url.Values(difference.Before))
	restore := url.Values{}
	var unset []string
	changes := false
	for _, name := range names {
		old, declared := difference.Before[name], schema.Param(name)
		same, required := slices.Equal(old, difference.After[name]), declared != nil && !declared.Optional
		switch {
		case slices.Contains(difference.Ignored, name) && !required:
		case c.settings().RoleOf(name) == Accompanying && slices.Contains(difference.ChangedByProxmox, name):
		case c.settings().Irreversible(name, params, difference), difference.hides(name), (required || !same) && slices.ContainsFunc(shown[name], redact.HoldsMask):
			difference.CannotUndo = append(difference.CannotUndo, name)
		case same:
			if required {
				restore[name] = old
			}
		case old != nil && (freeForm || canSend(name) && old[0] != ""):
			restore[name], changes = old, true
		case old == nil && unsetsByName(schema) && canSend("delete"):
			unset, changes = append(unset, name), true
		default:
			difference.CannotUndo = append(difference.CannotUndo, name)
		}
	}
	if !changes {
		return
	}
	if len(unset) > 0 {
		if restore["delete"] = unset; schema.Params["delete"].Type != "array" {
			restore.Set("delete", strings.Join(unset, ","))
		}
	}
	difference.Undo = c.undoArguments(schema, restore)
}

// UndoWith is for a tool whose arguments are not settings themselves. It returns the call's
// arguments with these lists in place of their namesakes; an empty one is left out.
func (c *Call) UndoWith(lists map[string][]string) map[string]jsontext.Value {
	undo := c.repeatedArguments()
	for name, values := range lists {
		delete(undo, name)
		if len(values) > 0 {
			undo[name] = encode(values)
			if c.runtime.schemaOf(c.Tool).Properties[name].Type == "string" {
				undo[name] = encode(strings.Join(values, ","))
			}
		}
	}
	return undo
}

// repeatedArguments are the call's arguments without those that hold for this call alone.
func (c *Call) repeatedArguments() map[string]jsontext.Value {
	undo := maps.Clone(c.args)
	for _, name := range []string{ArgParams, ArgConfirm, ArgDryRun, ArgWait, "digest"} {
		delete(undo, name)
	}
	c.Target.Pin(undo)
	return undo
}

// undoArguments keeps the arguments that name the target, and replaces those that carry settings.
func (c *Call) undoArguments(schema *apispec.Operation, restore url.Values) map[string]jsontext.Value {
	undo := c.repeatedArguments()
	for param, name := range c.Tool.Sends {
		if slices.Contains(schema.PathParams(), param) {
			continue
		}
		delete(undo, name)
		// An empty argument counts as left out, so an empty value can travel only in params.
		if values := restore[param]; strings.Join(values, "") != "" {
			declared := c.runtime.schemaOf(c.Tool).Properties[name]
			if sent := schema.Param(param); declared.Type == "array" && sent != nil && sent.Type != "array" {
				values = apispec.SplitList(strings.Join(values, ","))
			}
			if value, problem := declared.convert(name, encodeWire(values)); problem == "" {
				undo[name] = value
				delete(restore, param)
			}
		}
	}
	if len(restore) > 0 {
		undo[ArgParams] = encode(string(encode(Shown(restore))))
	}
	return undo
}

// hides says that a setting's old value is a secret, or that it had none and has a secret now.
func (d *Difference) hides(name string) bool {
	return redact.HoldsMask(cmp.Or(strings.Join(d.Before[name], ","), strings.Join(d.After[name], ",")))
}
