package preflight

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

const (
	retentionParam = "prune-backups"
	keepAll        = "keep-all=1"
)

// backupDefaults reads the retention that applies where a backup names none: the storage's, or else the node's.
func backupDefaults(node, storage string) gate.Request {
	return get("/nodes/{node}/vzdump/defaults", "node", node, "storage", storage)
}

func retentionOf(defaults gjson.Result) backups.Retention {
	return backups.RetentionIn(guestconf.FromJSON(defaults))
}

// liftBackupLimit lets a backup that prunes nothing pass a full retention, which is a storage's usual state.
func liftBackupLimit(ctx context.Context, l *look) error {
	params := l.Params
	if params.Get("remove") != "0" {
		return nil
	}
	node, storage := params.Get("node"), params.Get("storage")
	if storage == "" {
		storage = l.recall(ctx, backupDefaults(node, "")).Get("storage").Str
	}
	retention := params.Get(retentionParam)
	if !params.Has(retentionParam) {
		if l.holds(ctx, "/storage/"+storage, "Datastore.Allocate") {
			params.Set(retentionParam, keepAll)
			return nil
		}
		retention = l.recall(ctx, backupDefaults(node, storage)).Get(retentionParam).String()
	}
	limit := backups.ParseRetention(retention).Most()
	if limit == 0 || guestconf.IsOn(params.Get("protected")) {
		return nil
	}
	waysOut := "grant Datastore.Allocate on /storage/" + storage + " and name no retention, so that it is lifted for this backup; " +
		"or let this backup prune (prune=true, or remove=1), protect it, delete an old one, or choose another storage"
	ids := pve.Items(params, "vmid")
	id, err := strconv.Atoi(strings.Join(ids, ","))
	if err != nil {
		l.Warnf("each guest that has %d unprotected backups on %s already will fail, as nothing may be pruned; %s", limit, storage, waysOut)
		return nil
	}
	archives := l.read(ctx, ops.GetNodeStorageContent{Node: node, Storage: storage, Content: "backup", VMID: &id}).Array()
	if count := len(slices.DeleteFunc(archives, func(archive gjson.Result) bool { return archive.Get("protected").Bool() })); count >= limit {
		return gate.Refusef("guest %d has %d backups on %s, and Proxmox makes no more than the retention's %d unless it may prune; %s", id, count, storage, limit, waysOut)
	}
	return nil
}

// warnOfJobLimit tells of a job that may not prune and has a retention: Proxmox takes that for a limit.
func warnOfJobLimit(ctx context.Context, l *look) {
	var job gjson.Result
	if strings.HasPrefix(l.Operation, "PUT ") {
		job = l.read(ctx, ops.GetClusterBackupByID{ID: l.Params.Get("id")})
	}
	plan := backups.PlanOf(guestconf.FromJSON(job)).With(l.Params)
	if plan.Spares() && plan.Inherits() {
		plan.Retention = retentionOf(l.read(ctx, backupDefaults("localhost", plan.Storage)))
	}
	if limit := plan.Retention.Most(); plan.Spares() && limit > 0 {
		l.Warnf(`the job has remove=0, so it prunes nothing, and fails for each guest that has %d backups; `+
			`set params {"remove":1} to prune, or the retention keep-all=1 to keep every backup`, limit)
	}
}

// checkContainerRestore makes up for two habits of Proxmox: it puts a container on the storage "local" unless one is named,
// and for anyone but root@pam, whose tokens do not count, it drops raw LXC settings and fails on mounts of the host.
func checkContainerRestore(ctx context.Context, l *look) error {
	params := l.Params
	if !guestconf.IsOn(params.Get("restore")) {
		return nil
	}
	saved := guestconf.Parse(l.recall(ctx, ops.GetNodeVzdumpExtractconfig{Node: params.Get("node"), Volume: params.Get("ostemplate")}).Str)
	ownLayout := params.Has("rootfs")
	if !ownLayout && !params.Has("storage") {
		storage := saved.BootDisk().Storage
		if guestconf.IsOn(params.Get("force")) {
			storage = cmp.Or(l.configOf(ctx, pve.GuestOf(l.Request)).BootDisk().Storage, storage)
		}
		if storage != "" {
			params.Set("storage", storage)
		}
	}
	if pve.NewReader(l.session).IsRoot() {
		return nil
	}
	for _, volume := range saved.Volumes() {
		if volume.Storage == "" && !ownLayout {
			return gate.Refusef("the backup has %s, a mount of the host's %s, which only root@pam may restore, and no token; use pct restore on the node", volume.Key, volume.ID)
		}
	}
	var dropped []string
	for key := range saved {
		if strings.HasPrefix(key, "lxc.") {
			dropped = append(dropped, key)
		}
	}
	if slices.Sort(dropped); len(dropped) > 0 {
		l.Warnf("the backup's raw settings (%s) are dropped, as only root@pam may restore them, and no token; to keep them, use pct restore on the node", strings.Join(dropped, ", "))
	}
	return nil
}
