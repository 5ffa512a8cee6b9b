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

// irreversible says whether changing a setting does more than its old value can put back.
func irreversible(name string, params url.Values, difference *Difference) bool {
	old := strings.Join(difference.Before[name], ",")
	family := strings.TrimRight(name, "0123456789")
	// Proxmox destroys these volumes when their entry goes, and any disk whose removal is forced.
	destroysVolume := family == "unused" || old != "" && (name == "vmstate" || params.Get("force") == "1" && difference.After[name] == nil)
	return destroysVolume || outlivesUndo(family, old, params[name], difference.After[name]) || redact.HoldsMask(old) || slices.Contains([]string{"template", "cdrom", "revert", "delete", "moveto", "rename", "regenerate"}, name) ||
		old == "" && redact.HoldsMask(strings.Join(difference.After[name], ","))
}

// outlivesUndo says that a drive's change allocates a volume, which would stay behind as an unused
// one, or drops a cloud-init drive, whose volume Proxmox deletes.
func outlivesUndo(family, old string, asked, after []string) bool {
	if !slices.Contains([]string{"ide", "sata", "scsi", "virtio", "efidisk", "tpmstate", "mp", "rootfs"}, family) {
		return false
	}
	was, next := DriveVolume(old), DriveVolume(strings.Join(after, ","))
	_, size, _ := strings.Cut(DriveVolume(strings.Join(asked, ",")), ":")
	return was != next && (size != "" && strings.Trim(size, "0123456789.") == "" || strings.Contains(was, "cloudinit"))
}

// DriveVolume returns the volume in the value of a guest's disk or mount point.
func DriveVolume(value string) string {
	keys, _ := (*apispec.Schema)(nil).ParseProperties(value)
	return cmp.Or(keys[""], keys["file"], keys["volume"])
}

func (c *Call) planUndo(schema *apispec.Operation, params url.Values, names []string, difference *Difference) {
	freeForm := c.Runtime.schemaOf(c.Tool).Properties[ArgParams] != nil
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
		case strings.HasPrefix(name, "unused") && slices.Contains(difference.ChangedByProxmox, name):
			// The entry of a detached disk comes and goes with the disk's own setting.
		case irreversible(name, params, difference), (required || !same) && slices.ContainsFunc(shown[name], redact.HoldsMask):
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
