package jobs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func isSharedStorage(cluster inventory.Cluster, id string) bool {
	return slices.ContainsFunc(cluster.Storages, func(storage inventory.Storage) bool { return storage.ID == id && storage.Shared })
}

// storageForDisks returns the wanted storage if the node has it for this type of guest, or without a wish the one with the most room.
func storageForDisks(storages []inventory.Storage, node string, kind pve.GuestType, wanted string, size int64) (id, whyNot string) {
	var suitable []string
	for _, storage := range storages {
		if storage.Node != node || !storage.Available || !storage.Holds(diskContent(kind)) {
			continue
		}
		suitable = append(suitable, storage.ID)
		if room := storage.Total - storage.Used; storage.ID == wanted || wanted == "" && room > size {
			id, size = storage.ID, room
		}
	}
	switch {
	case id != "":
		return id, ""
	case len(suitable) == 0:
		return "", "no storage for " + kind.Noun() + " disks can be seen"
	case wanted != "":
		return "", fmt.Sprintf("storage %s takes no %s disks there (%s would)", wanted, kind.Noun(), strings.Join(suitable, ", "))
	}
	return "", "no storage has room"
}

// storagesOf asks a node for its storages of one content, by name. Unlike the cluster's list, its own needs only the right to allocate.
func storagesOf(ctx context.Context, call *pve.Call, node, content string) ([]inventory.Storage, error) {
	rows, err := tool.Fetch[[]struct {
		Storage client.Text `json:"storage"`
		Active  client.Bool `json:"active"`
		Avail   client.Int  `json:"avail"`
	}](ctx, call, ops.GetNodeStorage{Node: node, Content: content})
	storages := make([]inventory.Storage, len(rows))
	for i, row := range rows {
		storages[i] = inventory.Storage{ID: string(row.Storage), Node: node, Content: []string{content}, Available: bool(row.Active), Total: int64(row.Avail)}
	}
	slices.SortFunc(storages, func(a, b inventory.Storage) int { return shape.CompareNames(a.ID, b.ID) })
	return storages, err
}

func diskContent(kind pve.GuestType) string {
	if kind == pve.Container {
		return "rootdir"
	}
	return "images"
}
