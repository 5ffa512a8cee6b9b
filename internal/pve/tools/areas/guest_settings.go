package areas

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// readGuestSettings gives the settings with their pending values and their digest.
func readGuestSettings(ctx context.Context, call *pve.Call) (url.Values, error) {
	held, err := call.ReadSettings(ctx, editOf(call))
	return held.Values, err
}

// editOf begins a change of the call's guest.
func editOf(call *pve.Call) ops.PutGuestConfig {
	return ops.PutGuestConfig{Type: call.Guest.Type, Node: call.Guest.Node, VMID: call.Guest.ID}
}

// settingSchema describes one setting of the call's guest, or is nil.
func settingSchema(call *pve.Call, name string) *apispec.Schema {
	return call.Gate().Catalog().Find(editOf(call).OperationID()).Newest().Param(name)
}

// guestChange is the account of a change to a guest's settings.
type guestChange struct {
	tool.ChangeReceipt
	// Disk is the slot that a new disk was given.
	Disk string `json:"disk,omitempty"`
	// NotApplied says which settings were stored but have no effect, and why.
	NotApplied string `json:"not_applied,omitempty"`
}

// applyEdit sends an edit that was worked out from the settings.
func applyEdit(ctx context.Context, call *pve.Call, settings url.Values, edit gate.Operation) (guestChange, error) {
	request, err := gate.Encode(edit)
	if err != nil {
		return guestChange{}, err
	}
	receipt, err := call.ChangeFrom(ctx, request, tool.Held{Values: settings})
	return guestChange{ChangeReceipt: receipt, NotApplied: idleCloudInit(guestconf.FromParams(settings), request)}, err
}

// idleCloudInit warns of cloud-init settings for a VM that has no drive to hand them over on.
func idleCloudInit(settings guestconf.Config, request gate.Request) string {
	idle := slices.DeleteFunc(slices.Sorted(maps.Keys(request.Params)), func(name string) bool {
		return !guestconf.InFamily(name, "ipconfig") && !slices.Contains([]string{"ciuser", "cipassword", "sshkeys", "nameserver", "searchdomain"}, name)
	})
	if len(idle) == 0 || !strings.Contains(request.Operation, "/qemu/") || settings.HasCloudInit() || guestconf.FromParams(request.Params).HasCloudInit() {
		return ""
	}
	return strings.Join(idle, ", ") + `: stored, but the VM has no cloud-init drive; add one with update_guest and params {"ide0":"STORAGE:cloudinit"}`
}

// undoneBy replaces the undo, for a tool whose arguments are not settings themselves. Where nothing has changed there is none.
func (c guestChange) undoneBy(undo map[string]jsontext.Value) guestChange {
	if c.State != tool.StateDryRun && (c.Undo != nil || c.CannotUndo != nil) {
		c.Undo = undo
	}
	c.CannotUndo = nil
	return c
}

func (c guestChange) result() tool.Result { return c.ResultWithin(c) }

// unchangedGuest is the result of a call that asked for what is already so.
func unchangedGuest(call *pve.Call) tool.Result {
	return tool.Receipt{
		State: tool.StateDone, Operation: call.Tool.Name, Node: call.Guest.Node, VMID: call.Guest.ID,
		Detail: "it was so already, and nothing was sent",
	}.Result()
}

func pendingOf(guest pve.Guest) ops.GetGuestPending {
	return ops.GetGuestPending{Type: guest.Type, Node: guest.Node, VMID: guest.ID}
}
