package pve

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Named lists the guests that a request itself names, by an id, a volume or a task: those that it is aimed
// at, and others that it involves. It reads nothing and passes over what tells no id, so it can describe a request but not judge it.
func Named(operation *catalog.Operation, request url.Values) (targets, others []int) {
	for i, effect := range operation.Policy.Effects() {
		ids := namedBy(effect, request)
		if i == 0 {
			targets = ids
			continue
		}
		for _, id := range ids {
			if !slices.Contains(targets, id) && !slices.Contains(others, id) {
				others = append(others, id)
			}
		}
	}
	return targets, others
}

func namedBy(effect catalog.Effect, request url.Values) (ids []int) {
	switch effect.Reach {
	case catalog.ReachGuest, catalog.ReachListed, catalog.ReachCreated:
		ids, _ = guestconf.ParseIDs(Items(request, effect.Param))
	case catalog.ReachClone, catalog.ReachStorage, catalog.ReachBackup, catalog.ReachBackupJob:
		ids, _ = guestconf.ParseIDs(Items(request, "vmid"))
	case catalog.ReachPool:
		ids, _ = guestconf.ParseIDs(Items(request, "vms"))
	case catalog.ReachVolume:
		ids, _ = guestconf.Owners(request.Get(effect.Param))
	case catalog.ReachTask:
		upid, _ := ParseUPID(request.Get(effect.Param))
		ids = upid.Guests()
	case catalog.ReachDisks:
		for _, name := range slices.Sorted(maps.Keys(request)) {
			if !guestconf.IsDrive(name) {
				continue
			}
			owners, _ := guestconf.Owners(guestconf.DriveVolume(request.Get(name)))
			sources, _ := guestconf.Owners(guestconf.Property(request.Get(name), "import-from"))
			ids = slices.Concat(ids, owners, sources)
		}
	default: // The rest select guests by what the cluster holds.
	}
	return ids
}

// Items splits a parameter that is a list or an array.
func Items(request url.Values, name string) []string {
	return apispec.SplitList(strings.Join(request[name], ","))
}
