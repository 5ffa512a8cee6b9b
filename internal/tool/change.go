package tool

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/redact"
)

// Difference is what a settings change does to the settings that it names. Secrets are redacted.
type Difference struct {
	// Before and After lack a setting that is unset.
	Before Shown `json:"before,omitzero"`
	After  Shown `json:"after,omitzero"`
	// Undo holds the arguments with which the same tool puts things back.
	Undo map[string]jsontext.Value `json:"undo,omitempty"`
	// CannotUndo names the settings that Undo leaves out.
	CannotUndo []string `json:"cannot_undo,omitempty"`
}

// ChangeReceipt is the account of a settings change.
type ChangeReceipt struct {
	Receipt
	Difference
}

// Result makes the receipt a call's result.
func (r ChangeReceipt) Result() Result {
	result := Value(r)
	result.Failed = r.State == StateFailed
	return result
}

// Change sends a settings change, and reports the values before and after it and how to undo it.
func (c *Call) Change(ctx context.Context, op gate.Operation) (Result, error) {
	receipt, err := c.ChangeFrom(ctx, op, nil)
	return receipt.Result(), err
}

// ChangeFrom is Change for a handler that has read the present settings itself: current is
// a JSON object by parameter name, or nil to read them from the GET on the same path.
func (c *Call) ChangeFrom(ctx context.Context, op gate.Operation, current jsontext.Value) (ChangeReceipt, error) {
	request, err := gate.Encode(op)
	if err != nil {
		return ChangeReceipt{}, err
	}
	// A bad argument is refused before any request, the reading of the old values included.
	if err := c.Check(ctx, request); err != nil {
		return ChangeReceipt{}, err
	}
	if current == nil {
		current = c.presentSettings(ctx, request)
	}
	difference := c.differ(request, gjson.ParseBytes(current))
	receipt, err := c.Send(ctx, request)
	if err != nil {
		return ChangeReceipt{}, err
	}
	if c.Wait {
		receipt = c.Follow(ctx, receipt)
	}
	if c.DryRun() {
		difference.Undo = nil
	}
	return ChangeReceipt{receipt, difference}, nil
}

// Compare reads the settings that a checked request is about to change, from the GET on the same path.
// If they cannot be read, the difference has no Before, and nothing can be undone.
func (c *Call) Compare(ctx context.Context, request gate.Request) Difference {
	return c.differ(request, gjson.ParseBytes(c.presentSettings(ctx, request)))
}

func (c *Call) presentSettings(ctx context.Context, request gate.Request) jsontext.Value {
	schema := c.Gate().Catalog().Find(request.Operation).Newest()
	read := gate.Request{Operation: "GET " + schema.Path, Params: url.Values{}}
	for _, name := range schema.PathParams() {
		read.Params[name] = request.Params[name]
	}
	reply, _ := c.Lookup(ctx, read) // A failure leaves no data, and the change goes ahead without an undo.
	return reply.Data
}

func (c *Call) differ(request gate.Request, current gjson.Result) Difference {
	schema := c.Gate().Catalog().Find(request.Operation).Newest()
	redactor := c.Runtime.Redactor()
	after, names := changedSettings(schema, request.Params)
	difference := Difference{After: Shown(redactor.Params(request.Operation, after))}
	if !current.IsObject() {
		difference.CannotUndo = names
		return difference
	}
	before := url.Values{}
	for _, name := range names {
		// An empty value is an unset one, except where sending it is the only way to unset it.
		if values, ok := wireValues(current.Get(gjson.Escape(name))); ok && len(values) > 0 && (values[0] != "" || !unsetsByName(schema)) {
			before[name] = values
		}
	}
	difference.Before = Shown(redactor.Params(request.Operation, before))
	c.planUndo(schema, request.Params, names, &difference)
	return difference
}

// steersChange says that a parameter governs how a change is made, and is no setting itself.
func steersChange(name string) bool {
	return slices.Contains([]string{"digest", "force", "skiplock", "background_delay", "append", "lock-token"}, name)
}

// unsetsByName says whether the operation's delete parameter lists settings to unset. On some it is a flag.
func unsetsByName(schema *apispec.Operation) bool {
	return schema.Params["delete"] != nil && schema.Params["delete"].Type != "boolean"
}

// changedSettings returns the values that a request sets, and the names of all that it sets or unsets.
func changedSettings(schema *apispec.Operation, params url.Values) (set url.Values, names []string) {
	set = maps.Clone(params)
	maps.DeleteFunc(set, func(name string, _ []string) bool {
		return steersChange(name) || slices.Contains(schema.PathParams(), name)
	})
	if unsetsByName(schema) {
		names = apispec.SplitList(strings.Join(set["delete"], ","))
		delete(set, "delete")
	}
	names = slices.AppendSeq(names, maps.Keys(set))
	slices.Sort(names)
	return set, slices.Compact(names)
}

// irreversible says whether changing a setting does more than its old value can put back.
func irreversible(name string, params url.Values, difference *Difference) bool {
	old := strings.Join(difference.Before[name], ",")
	family := strings.TrimRight(name, "0123456789")
	// Proxmox destroys these volumes when their entry goes, and any disk whose removal is forced.
	destroysVolume := family == "unused" || old != "" && (name == "vmstate" || params.Get("force") == "1" && difference.After[name] == nil)
	return destroysVolume || outlivesUndo(family, old, difference.After[name]) || redact.HoldsMask(old) || slices.Contains([]string{"template", "cdrom", "revert", "delete", "moveto", "rename", "regenerate"}, name) ||
		old == "" && redact.HoldsMask(strings.Join(difference.After[name], ","))
}

// outlivesUndo says that a drive's change allocates a volume, which would stay behind as an unused
// one, or drops a cloud-init drive, whose volume Proxmox deletes.
func outlivesUndo(family, old string, after []string) bool {
	if !slices.Contains([]string{"ide", "sata", "scsi", "virtio", "efidisk", "tpmstate", "mp", "rootfs"}, family) {
		return false
	}
	was, next := DriveVolume(old), DriveVolume(strings.Join(after, ","))
	_, size, _ := strings.Cut(next, ":")
	return size != "" && strings.Trim(size, "0123456789.") == "" || strings.Contains(was, "cloudinit") && was != next
}

// DriveVolume returns the volume in the value of a guest's disk or mount point.
func DriveVolume(value string) string {
	keys, _ := (*apispec.Schema)(nil).ParseProperties(value)
	return cmp.Or(keys[""], keys["file"], keys["volume"])
}

func (c *Call) planUndo(schema *apispec.Operation, params url.Values, names []string, difference *Difference) {
	freeForm := c.Runtime.schemaOf(c.Tool).Properties[ArgParams] != nil
	canSend := func(param string) bool { return freeForm || c.Tool.Sends[param] != "" }
	restore := url.Values{}
	var unset []string
	changes := false
	for _, name := range names {
		switch old, declared := difference.Before[name], schema.Param(name); {
		case irreversible(name, params, difference):
			difference.CannotUndo = append(difference.CannotUndo, name)
		case slices.Equal(old, difference.After[name]):
			if declared != nil && !declared.Optional {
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
			if c.Runtime.schemaOf(c.Tool).Properties[name].Type == "string" {
				undo[name] = encode(strings.Join(values, ","))
			}
		}
	}
	return undo
}

// repeatedArguments are the call's arguments without those that hold for this call alone. A guest is named by its id.
func (c *Call) repeatedArguments() map[string]jsontext.Value {
	undo := maps.Clone(c.args)
	for _, name := range []string{ArgParams, ArgConfirm, ArgDryRun, ArgWait, "digest"} {
		delete(undo, name)
	}
	if c.Guest.ID != 0 {
		undo[ArgVMID] = encode(formatNumber(float64(c.Guest.ID)))
		delete(undo, ArgNode)
	}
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
			declared := c.Runtime.schemaOf(c.Tool).Properties[name]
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
