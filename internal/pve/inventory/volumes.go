package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Places lists where a storage, or each, must be asked to see all that it holds: a shared one on
// one node, an available one if there is any, and another on every node. A node narrows that to its own view.
func Places(ctx context.Context, call *pve.Call, storage, node string) ([]Storage, error) {
	var reply client.Reply
	var members pve.Nodes
	var err error
	abreast.Run(
		func() { reply, err = call.Do(ctx, ops.GetClusterResources{Type: "storage"}) },
		func() { members, _ = call.Nodes(ctx) },
	)
	var all []Storage
	if err == nil {
		err = pve.EachResource(reply.Data, members, func(row pve.Resource) { all = append(all, storageIn(row)) })
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b Storage) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), shape.CompareNames(a.Node, b.Node))
	})
	var places []Storage
	var storages, nodes []string
	for _, place := range all {
		storages = append(storages, place.ID)
		if storage != "" && place.ID != storage {
			continue
		}
		if nodes = append(nodes, place.Node); node == "" || pve.SameNode(node, place.Node) {
			places = append(places, place)
		}
	}
	switch {
	case len(places) > 0 || storage == "" && (node == "" || len(all) == 0):
		return Cluster{Storages: places}.DistinctStorages(), nil
	case len(all) == 0:
		return nil, gate.Refusef("no storage is visible to these credentials; grant them Datastore.Audit on /storage")
	case len(nodes) == 0:
		return nil, gate.Refusef("there is no such storage in use; the storages are %s", strings.Join(slices.Compact(storages), ", "))
	}
	slices.Sort(nodes)
	return nil, gate.Refusef("the storage is not on that node; leave node out, or give one of %s", strings.Join(slices.Compact(nodes), ", "))
}

// OnePlace finds the node through which to act on a whole storage.
func OnePlace(ctx context.Context, call *pve.Call, storage, node string) (Storage, error) {
	places, err := Places(ctx, call, storage, node)
	if err != nil {
		return Storage{}, err
	}
	if len(places) > 1 {
		return Storage{}, gate.Refusef("each node has its own %s; give node, one of %s", storage, nodesOfPlaces(places))
	}
	return places[0], nil
}

func nodesOfPlaces(places []Storage) string {
	nodes := make([]string, len(places))
	for i, place := range places {
		nodes[i] = place.Node
	}
	return strings.Join(nodes, ", ")
}

// StoredVolume is a row of a storage's content.
type StoredVolume struct {
	ID      client.Text `json:"volid"`
	Content client.Text `json:"content"`
	// Subtype is the type of guest that a backup holds.
	Subtype      client.Text `json:"subtype"`
	VMID         client.Int  `json:"vmid"`
	Size         client.Int  `json:"size"`
	Time         client.Int  `json:"ctime"`
	Protected    client.Bool `json:"protected"`
	Verification struct {
		State client.Text `json:"state"`
	} `json:"verification"`
	Format client.Text `json:"format"`
	// Used is the space that a file takes. Other storages tell only Size, which is what a disk was given.
	Used *client.Int `json:"used"`
	// RoughSize stands in for Size where a logical volume holds a qcow2 image and is not active.
	RoughSize client.Int `json:"approximate-size"`
	// Parent names the base of a linked clone, in the storage's own way. LVM-thin tells none.
	Parent client.Text `json:"parent"`
	Notes  client.Text `json:"notes"`

	Storage, Node string `json:"-"`
	Shared        bool   `json:"-"`
	// capacity is that of its storage.
	capacity int64
}

// Place is the storage on which FindVolume has found the volume.
func (v StoredVolume) Place() Storage {
	return Storage{ID: v.Storage, Node: v.Node, Shared: v.Shared, Total: v.capacity}
}

// ListingOf asks for as little of a storage's content as is sure to hold a volume. The whole may be too large to read.
func ListingOf(node, volid string) ops.GetNodeStorageContent {
	storage, name, _ := strings.Cut(volid, ":")
	listing := ops.GetNodeStorageContent{Node: node, Storage: storage}
	if folder, _, inFolder := strings.Cut(name, "/"); inFolder && slices.Contains([]string{"backup", "iso", "vztmpl", "snippets", "import"}, folder) {
		listing.Content = folder
	}
	if owners, _ := guestconf.Owners(volid); len(owners) > 0 && guestconf.IsID(owners[0]) {
		listing.VMID = &owners[0]
	}
	return listing
}

// FindVolume finds the one node that has a volume, of a content type unless that is empty.
// Local storages of different nodes may hold different files under one name.
func FindVolume(ctx context.Context, call *pve.Call, volid, node, content string) (StoredVolume, error) {
	storage, name, _ := strings.Cut(volid, ":")
	if storage == "" || name == "" || content != "" && !strings.HasPrefix(name, content+"/") {
		return StoredVolume{}, gate.Refusef("volid must be whole, of the form STORAGE:%s", strings.TrimPrefix(content+"/NAME", "/"))
	}
	places, err := Places(ctx, call, storage, node)
	if err != nil {
		return StoredVolume{}, err
	}
	lists := make([][]StoredVolume, len(places))
	failures := call.Each(len(places), func(i int) error {
		if len(places) > 1 && !places[i].Available {
			return errors.New(places[i].Place() + " is not available, and the volume is on no other node; give node if it is there")
		}
		return tool.FetchInto(ctx, call, ListingOf(places[i].Node, volid), &lists[i])
	})
	var found StoredVolume
	var holders []Storage
	for i, list := range lists {
		if at := slices.IndexFunc(list, func(volume StoredVolume) bool { return string(volume.ID) == volid }); at >= 0 {
			found, holders = list[at], append(holders, places[i])
			found.Storage, found.Node, found.Shared, found.capacity = storage, places[i].Node, places[i].Shared, places[i].Total
		}
	}
	switch {
	case len(holders) == 1:
		return found, nil
	case len(holders) > 1:
		return found, gate.Refusef("several nodes have a volume of that name; give node, one of %s", nodesOfPlaces(holders))
	case cmp.Or(failures...) != nil:
		return found, cmp.Or(failures...)
	}
	return found, gate.Refusef("storage %s on %s shows no such volume; check its name, and note that seeing a backup takes Datastore.AllocateSpace and VM.Backup",
		storage, nodesOfPlaces(places))
}

// ReadReplicas lists, by guest, the nodes that hold a copy of its volumes. It requests GET /cluster/replication.
func (s *Survey) ReadReplicas(ctx context.Context, pausedToo bool) (replicas map[int][]string, known bool) {
	jobs, known := Ask[[]struct {
		Guest  client.Int  `json:"guest"`
		Target client.Text `json:"target"`
		Paused client.Bool `json:"disable"`
	}](ctx, s, "replication", "", ops.GetClusterReplication{})
	replicas = map[int][]string{}
	for _, job := range jobs {
		if job.Guest == 0 || job.Target == "" {
			s.Miss("replication", "", "cannot use the reply: a job lacks its guest or target")
			return replicas, false
		}
		if pausedToo || !bool(job.Paused) {
			replicas[int(job.Guest)] = append(replicas[int(job.Guest)], string(job.Target))
		}
	}
	return replicas, known
}
