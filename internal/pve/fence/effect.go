package fence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

func (j *judgement) effect(ctx context.Context, effect catalog.Effect) error {
	value, named := j.request.Get(effect.Param), pve.Items(j.request, effect.Param)
	switch effect.Reach {
	case catalog.ReachNone:
		return j.noGuest(ctx)
	case catalog.ReachGuest:
		return j.touchNamed(ctx, named)
	case catalog.ReachListed:
		if len(named) > 0 {
			return j.touchNamed(ctx, named)
		}
		return j.touchEvery(ctx, j.request.Get("node"))
	case catalog.ReachNode:
		return j.touchEvery(ctx, value)
	case catalog.ReachCluster:
		return j.touchEvery(ctx, "")
	case catalog.ReachStorage:
		return j.storage(ctx, value)
	case catalog.ReachFolders:
		return j.folders(ctx)
	case catalog.ReachVolume:
		return j.volume(ctx, value)
	case catalog.ReachDisks:
		return j.disks(ctx)
	case catalog.ReachSettings:
		return j.changeAll(ctx, func(g guest) guest { return g.relabelled(j.request) })
	case catalog.ReachCreated:
		return j.create(ctx, effect.Param)
	case catalog.ReachClone:
		return j.clone(ctx, effect.Param)
	case catalog.ReachMoved:
		if err := j.companions(ctx); err != nil {
			return err
		}
		return j.moveTo(ctx, value)
	case catalog.ReachSnapshot:
		return j.changeAll(ctx, func(g guest) guest { return g.labelledBy(j.settingsOf(g.id, value)) })
	case catalog.ReachBackup:
		return j.backup(ctx, j.request)
	case catalog.ReachBackupJob:
		return j.backupJob(ctx, value)
	case catalog.ReachPool:
		return j.pool(ctx, value)
	case catalog.ReachTask:
		return j.task(ctx, value)
	case catalog.ReachHAGroup:
		return j.haGroup(ctx, value)
	case catalog.ReachHARule:
		return j.haRule(ctx, value)
	case catalog.ReachHAPlaces:
		return j.haPlaces(ctx)
	case catalog.ReachFirewall:
		return j.firewall(ctx, value)
	}
	return fmt.Errorf("the policy's word %q is unknown", effect.Reach)
}

func (j *judgement) touchEvery(ctx context.Context, node string) error {
	ids, err := j.everyGuest(ctx, node)
	if err != nil {
		return err
	}
	return j.touch(ctx, ids...)
}

func (j *judgement) moveTo(ctx context.Context, node string) error {
	return j.changeAll(ctx, func(g guest) guest { return g.with(byNode, j.onNode(node)) })
}

// create judges a new guest. One that is restored has the backup's name and tags, unless the request gives others.
func (j *judgement) create(ctx context.Context, param string) error {
	id, err := j.oneID(param)
	if err != nil {
		return err
	}
	node := j.request.Get("node")
	made := blank(id).with(byNode, j.onNode(node))
	if isOn(j.request, "force") {
		_, exists, err := j.find(ctx, id)
		if exists {
			err = j.touch(ctx, id)
			made = made.with(byPool, j.now(id).traits[byPool])
		}
		if err != nil {
			return err
		}
	}
	if pool := j.request.Get("pool"); pool != "" {
		made = made.with(byPool, known(pool))
	}
	if archive := j.request.Get("archive"); archive != "" || isOn(j.request, "restore") {
		made = made.labelledBy(j.settingsIn(node, cmp.Or(archive, j.request.Get("ostemplate"))))
	}
	return j.become(ctx, made.relabelled(j.request))
}

// clone judges the copy, which inherits its source's tags and, in some form, its name, but not its pool.
func (j *judgement) clone(ctx context.Context, param string) error {
	source, err := j.oneID("vmid")
	if err != nil {
		return err
	}
	if err := j.copyFrom(ctx, source); err != nil {
		return err
	}
	copied := j.now(source).with(byPool, known(pve.Items(j.request, "pool")...))
	if copied.id, err = j.oneID(param); err != nil {
		return err
	}
	if snapshot := j.request.Get("snapname"); snapshot != "" {
		copied = copied.labelledBy(j.settingsOf(source, snapshot))
	}
	if target := j.request.Get("target"); target != "" {
		copied = copied.with(byNode, j.onNode(target))
	}
	if inherited := copied.traits[byName]; strings.Contains(j.operation.ID, "/qemu/") {
		copied = copied.with(byName, func(ctx context.Context) ([]string, error) {
			name, err := inherited(ctx)
			return []string{"Copy-of-VM-" + cmp.Or(strings.Join(name, ""), j.request.Get("vmid"))}, err
		})
	}
	return j.become(ctx, copied.relabelled(j.request))
}

// backup judges all that a selection could mean: Proxmox refuses to mix its three forms, or prefers one.
func (j *judgement) backup(ctx context.Context, selection url.Values) error {
	if err := j.touchNamed(ctx, pve.Items(selection, "vmid")); err != nil {
		return err
	}
	node, pool := selection.Get("node"), selection.Get("pool")
	excluded, err := guestconf.ParseIDs(pve.Items(selection, "exclude"))
	var ids []int
	switch {
	case err != nil:
	case isOn(selection, "stop"):
		// It aborts whichever backup is running.
		ids, err = j.everyGuest(ctx, node)
	case isOn(selection, "all") || selection.Has("exclude"):
		ids, err = j.everyGuest(ctx, node)
		ids = slices.DeleteFunc(ids, func(id int) bool { return slices.Contains(excluded, id) })
	}
	if err == nil && pool != "" {
		var members []int
		members, err = j.poolMembers(ctx, node, pool)
		ids = append(ids, members...)
	}
	if err != nil {
		return err
	}
	return j.touch(ctx, ids...)
}

func (j *judgement) backupJob(ctx context.Context, id string) error {
	job, err := j.read(ctx, '{', "GET /cluster/backup/{id}", params("id", id))
	if err != nil {
		return err
	}
	selection := url.Values{}
	for key, value := range job.ForEach {
		selection.Set(key.Str, value.String())
	}
	if err := j.backup(ctx, selection); err != nil {
		return err
	}
	for _, key := range pve.Items(j.request, "delete") {
		selection.Del(key)
	}
	// Naming guests or a pool ends a job's "all but these".
	if j.request.Has("vmid") || j.request.Has("pool") {
		selection.Del("all")
		selection.Del("exclude")
	}
	maps.Copy(selection, j.request)
	return j.backup(ctx, selection)
}

func (j *judgement) pool(ctx context.Context, pool string) error {
	if j.request.Has("storage") || j.request.Has("comment") {
		if err := j.noGuest(ctx); err != nil {
			return err
		}
	}
	if err := j.touchNamed(ctx, pve.Items(j.request, "vms")); err != nil {
		return err
	}
	joined := known(pool)
	if isOn(j.request, "delete") {
		joined = known()
	}
	return j.changeAll(ctx, func(g guest) guest { return g.with(byPool, joined) })
}

// task judges the guest of a task. One that names none may be working on any guest within its reach.
func (j *judgement) task(ctx context.Context, text string) error {
	upid, err := pve.ParseUPID(text)
	if err != nil {
		return err
	}
	if ids := upid.Guests(); len(ids) > 0 {
		return j.touch(ctx, ids...)
	}
	if err := j.noGuest(ctx); err != nil {
		return err
	}
	if strings.HasPrefix(upid.Type, "bulk") {
		return j.touchEvery(ctx, "")
	}
	return j.touchEvery(ctx, upid.Node)
}
