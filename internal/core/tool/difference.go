package tool

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// Difference is what a settings change did. Secret settings are masked. Free text is true, so that
// it can be compared, and is redacted as it leaves.
type Difference struct {
	// Before and After hold the settings that were named or have changed, and lack one that is unset.
	Before Shown `json:"before,omitzero"`
	After  Shown `json:"after,omitzero"`
	// Ignored names the settings that are as they were, though another value was asked for.
	Ignored []string `json:"ignored,omitempty"`
	// ChangedByProxmox names those that have a new value which nobody asked for.
	ChangedByProxmox []string `json:"changed_by_proxmox,omitempty"`
	// Pending names those that are stored, but not yet in force.
	Pending []string `json:"pending,omitempty"`
	// Undo holds the arguments with which the same tool puts things back.
	Undo map[string]jsontext.Value `json:"undo,omitempty"`
	// CannotUndo names the settings that Undo leaves out.
	CannotUndo []string `json:"cannot_undo,omitempty"`

	// names are all that it is about; applied, those that changed as asked; unshown, those that Proxmox takes but does not show.
	names, applied, unshown []string
}

// edit is a request as a change of settings.
type edit struct {
	schema   *apispec.Operation
	product  Settings
	object   Object
	redactor *redact.Redactor
	// set holds the values, with secret ones masked, and names all that it sets or unsets.
	set   url.Values
	names []string
	// appends says that a list is added to, not replaced.
	appends bool
}

// unsetsByName says whether the operation's delete parameter lists settings to unset. On some it is a flag.
func unsetsByName(schema *apispec.Operation) bool {
	return schema.Params["delete"] != nil && schema.Params["delete"].Type != "boolean"
}

func editOf(schema *apispec.Operation, product Settings, redactor *redact.Redactor, params url.Values) edit {
	e := edit{schema: schema, product: product, object: product.ObjectAt(schema.Path), redactor: redactor}
	e.set, e.appends = redactor.NamedParams(schema.ID(), params), params.Get("append") == "1"
	maps.DeleteFunc(e.set, func(name string, _ []string) bool { return !e.isSetting(name) })
	if unsetsByName(schema) {
		e.names = apispec.SplitList(strings.Join(e.set["delete"], ","))
		delete(e.set, "delete")
	}
	e.names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(e.names, maps.Keys(e.set)))))
	return e
}

func (e edit) isSetting(name string) bool {
	return e.product.RoleOf(name) != Steering && !slices.Contains(e.schema.PathParams(), name)
}

// pick copies the named values, and masks the secret ones. An empty one is an unset one, except where sending it is the only way to unset it.
func (e edit) pick(held url.Values, names []string) Shown {
	picked := url.Values{}
	for _, name := range names {
		if values := held[name]; len(values) > 0 && (values[0] != "" || !unsetsByName(e.schema)) {
			picked[name] = values
		}
	}
	return Shown(e.redactor.NamedParams(e.schema.ID(), picked))
}

// intended is the difference if Proxmox does as it is asked, for a dry run and where nothing can be read back.
func (e edit) intended(before Held) Difference {
	difference := Difference{After: Shown(e.set), names: e.names}
	if before.Values != nil {
		difference.Before = e.pick(before.Values, e.names)
	}
	return difference
}

// observed compares what was asked for with what Proxmox held before and after. documented says whether a read shows a setting that is set.
func (e edit) observed(before, after Held, documented func(name string) bool) Difference {
	d := Difference{names: slices.Clone(e.names)}
	moved := func(name string) bool {
		return !sameSetting(e.schema.Param(name), before.Values[name], after.Values[name], false)
	}
	for _, name := range e.names {
		asked, held := e.set[name], after.Values[name]
		if param := e.schema.Param(name); e.appends && param != nil && param.IsList() {
			asked = slices.Concat(before.Values[name], asked)
		}
		fulfilled, known := e.product.Fulfils(name, strings.Join(asked, ","), strings.Join(held, ","))
		if !known {
			fulfilled = sameSetting(e.schema.Param(name), asked, held, true)
		}
		switch secret := redact.HoldsMask(strings.Join(slices.Concat(asked, held), ",")); {
		case secret && asked != nil && held != nil, fulfilled:
			if moved(name) {
				d.applied = append(d.applied, name)
			}
		case moved(name):
			d.ChangedByProxmox = append(d.ChangedByProxmox, name)
		case held == nil && (secret || !documented(name)):
			d.unshown = append(d.unshown, name)
		default:
			d.Ignored = append(d.Ignored, name)
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before.Values)), slices.Collect(maps.Keys(after.Values))) {
		if e.schema.Param(name) != nil && e.isSetting(name) && e.product.RoleOf(name) != Derived && !slices.Contains(d.names, name) && moved(name) {
			d.names, d.ChangedByProxmox = append(d.names, name), append(d.ChangedByProxmox, name)
		}
	}
	slices.Sort(d.names)
	slices.Sort(d.ChangedByProxmox)
	d.Before, d.After = e.pick(before.Values, d.names), e.pick(after.Values, d.names)
	for _, name := range d.unshown {
		d.After[name] = e.set[name]
	}
	for _, name := range d.names {
		if slices.Contains(after.Pending, name) || e.object.Staged && moved(name) {
			d.Pending = append(d.Pending, name)
		}
	}
	return d
}

// sameSetting says whether two values mean the same to Proxmox, which sorts lists, trims text and leaves out defaults.
// With loosely, the second may also have keys that the first lacks, which Proxmox has filled in.
func sameSetting(schema *apispec.Schema, first, second []string, loosely bool) bool {
	schema = cmp.Or(schema, &apispec.Schema{})
	a, b := strings.TrimSpace(strings.Join(first, ",")), strings.TrimSpace(strings.Join(second, ","))
	if unset := unsetValue(schema); loosely {
		a, b = cmp.Or(a, unset), cmp.Or(b, unset)
	}
	x, notNumber := strconv.ParseFloat(a, 64)
	y, norThis := strconv.ParseFloat(b, 64)
	switch {
	case a == b || notNumber == nil && norThis == nil && x == y:
		return true
	case !loosely && !schema.IsList() && schema.Type != "array":
		return false
	case len(schema.Keys) > 0 || strings.Contains(a, "=") && schema.Format != "":
		return hasProperties(schema, a, b)
	case schema.IsList() || schema.Type == "array" || schema.Format != "":
		return slices.Equal(sortedItems(a), sortedItems(b))
	}
	return false
}

// unsetValue is what an absent setting amounts to.
func unsetValue(schema *apispec.Schema) string {
	if schema.Type == "boolean" || schema.Type == "integer" {
		return cmp.Or(schema.Default, "0")
	}
	return schema.Default
}

// sortedItems drops what Proxmox leaves out of an item: a single host's prefix length, and a node's priority of zero.
func sortedItems(list string) []string {
	items := apispec.SplitList(strings.ToLower(list))
	for i, item := range items {
		if host, err := netip.ParsePrefix(item); err == nil && host.IsSingleIP() {
			items[i] = host.Addr().String()
		} else if strings.Count(item, ":") == 1 {
			items[i] = strings.TrimSuffix(item, ":0")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func hasProperties(schema *apispec.Schema, asked, held string) bool {
	wanted, _ := schema.ParseProperties(asked)
	stored, _ := schema.ParseProperties(held)
	for key, value := range wanted {
		if !strings.EqualFold(value, stored[key]) && !sameSetting(schema.Keys[key], []string{value}, []string{stored[key]}, true) {
			return false
		}
	}
	return len(wanted) > 0
}
