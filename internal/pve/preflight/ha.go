package preflight

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// subject is a guest that a request acts on.
type subject struct {
	pve.Guest
	// managed says that HA starts, stops and moves it.
	managed bool
}

// subjects finds the guests that a request names, or else all of its node or of the cluster. One that cannot be seen is a failure.
// The list is read once in a call, whatever the number of its writes.
func (l *look) subjects(ctx context.Context) []subject {
	var named []int
	for _, name := range []string{"vmid", "sid", "vms"} {
		for _, item := range pve.Items(l.Params, name) {
			named = append(named, guestconf.HAGuest(item))
		}
	}
	rows := l.recall(ctx, ops.GetClusterResources{Type: "vm"})
	node := l.Params.Get("node")
	var found []subject
	for _, text := range rows.ForEach {
		// Each write of a job comes through here, so the rows of other guests are not decoded.
		if len(named) > 0 && !slices.Contains(named, int(text.Get("vmid").Int())) {
			continue
		}
		row, _ := pve.ResourceIn(text.Raw)
		if guest, _ := row.AsGuest(); guest.Type == pve.VM || guest.Type == pve.Container {
			found = append(found, subject{guest, row.HAState != nil && string(row.HAState) != `"ignored"`})
		}
	}
	if len(named) == 0 {
		if !l.holds(ctx, "/vms", "VM.Audit") {
			l.keep(errors.New("not every guest can be seen; grant VM.Audit on /vms"))
		}
		// A node may be given by an alias such as localhost, which no row has.
		if on := slices.DeleteFunc(slices.Clone(found), func(guest subject) bool { return guest.Node != node }); len(on) > 0 {
			return on
		}
	}
	for _, id := range named {
		if len(l.failures) == 0 && !slices.ContainsFunc(found, func(guest subject) bool { return guest.ID == id }) {
			l.keep(fmt.Errorf("guest %d cannot be seen; if it exists, grant VM.Audit on it", id))
		}
	}
	return found
}

func kindOfResource(sid string) pve.GuestType {
	if strings.HasPrefix(sid, "ct:") {
		return pve.Container
	}
	return pve.VM
}
