package fence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

func (j *judgement) volume(ctx context.Context, volume string) error {
	ids, err := guestconf.Owners(volume)
	if err != nil {
		return err
	}
	if strings.HasPrefix(j.operation.ID, "DELETE ") && len(ids) == 0 {
		return j.strayFile(ctx, volume)
	}
	return j.touch(ctx, ids...)
}

// disks judges the owners of the volumes that a request attaches or imports.
func (j *judgement) disks(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(j.request)) {
		if !guestconf.IsDrive(name) {
			continue
		}
		for _, value := range j.request[name] {
			if err := j.disk(ctx, name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *judgement) disk(ctx context.Context, name, value string) error {
	keys, err := j.operation.Properties(name, value)
	if err != nil {
		return err
	}
	for _, key := range []string{"file", "volume", ""} {
		if err := j.volume(ctx, keys[key]); err != nil {
			return err
		}
	}
	sources, err := guestconf.Owners(keys["import-from"])
	for _, source := range sources {
		err = cmp.Or(err, j.copyFrom(ctx, source))
	}
	return err
}

// storage judges the one guest that the request names, or else each that has a volume on the storage.
func (j *judgement) storage(ctx context.Context, storage string) error {
	if named := pve.Items(j.request, "vmid"); len(named) > 0 {
		return j.touchNamed(ctx, named)
	}
	if j.onlyEnablesStorage() {
		return nil
	}
	// This privilege shows every volume; with less, Proxmox leaves out backups and disks in silence.
	granted, err := j.rightsOn(ctx, "/storage/"+storage)
	if err != nil {
		return err
	}
	if !granted.Holds("/storage/"+storage, "Datastore.Allocate") {
		return fmt.Errorf("the credentials lack Datastore.Allocate on /storage/%s, so Proxmox may be hiding volumes", storage)
	}
	nodes, err := j.nodesWith(ctx, storage)
	if err != nil {
		return err
	}
	owning := make([][]int, len(nodes))
	if err := abreast.Try(len(nodes), func(i int) error {
		volumes, err := j.fetch(ctx, '[', "GET /nodes/{node}/storage/{storage}/content", params("node", nodes[i], "storage", storage))
		for _, volume := range volumes.ForEach {
			if id := int(volume.Get("vmid").Int()); id != 0 {
				owning[i] = append(owning[i], id)
			}
		}
		return err
	}); err != nil {
		return err
	}
	return j.touch(ctx, slices.Compact(slices.Sorted(slices.Values(slices.Concat(owning...))))...)
}

// onlyEnablesStorage tells a request that takes nothing from any guest. It could not be judged otherwise,
// since Proxmox does not list the volumes of a disabled storage.
func (j *judgement) onlyEnablesStorage() bool {
	rest := maps.Clone(j.request)
	rest.Del("storage")
	rest.Del("digest")
	return slices.Contains([]string{"disable=0", "delete=disable"}, rest.Encode())
}

// nodesWith lists the nodes that must be asked to see all that the request can reach of a storage.
func (j *judgement) nodesWith(ctx context.Context, storage string) ([]string, error) {
	if node := j.request.Get("node"); node != "" {
		return []string{node}, nil
	}
	rows, err := j.read(ctx, '[', "GET /cluster/resources", params("type", "storage"))
	var nodes []string
	for _, text := range rows.Array() {
		switch r, _ := pve.ResourceIn(text.Raw); {
		case string(r.Storage) != storage:
		case bool(r.Shared) && r.Status == "available":
			return []string{string(r.Node)}, nil
		default:
			nodes = append(nodes, string(r.Node))
		}
	}
	if err == nil && len(nodes) == 0 {
		err = fmt.Errorf("no node has the storage %s enabled, so its volumes cannot be listed", storage)
	}
	return nodes, err
}
