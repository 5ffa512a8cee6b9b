package tools

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// storagePlace is a storage as one node reaches it.
type storagePlace struct {
	Storage client.Text `json:"storage"`
	Node    client.Text `json:"node"`
	Status  client.Text `json:"status"`
	Content client.Text `json:"content"`
	Shared  client.Bool `json:"shared"`
}

func (p storagePlace) available() bool { return p.Status == "available" }
func (p storagePlace) String() string  { return string(p.Storage + " on " + p.Node) }

func (p storagePlace) holds(content string) bool {
	return slices.Contains(apispec.SplitList(string(p.Content)), content)
}

// storagePlaces lists where a storage, or each, must be asked to see all that it holds: a shared one on
// one node, an available one if there is any, and another on every node. A node narrows that to its own view.
func storagePlaces(ctx context.Context, call *tool.Call, storage, node string) ([]storagePlace, error) {
	var all []storagePlace
	var nodeStates []gate.Node
	var err error
	abreast.Run(
		func() { err = fetchInto(ctx, call, ops.GetClusterResources{Type: "storage"}, &all) },
		func() { nodeStates, _ = call.Nodes(ctx) },
	)
	if err != nil {
		return nil, err
	}
	// For five minutes after a node has died, its storages still read available.
	for i, place := range all {
		if slices.Contains(nodeStates, gate.Node{Name: string(place.Node), Online: false}) {
			all[i].Status = "unknown"
		}
	}
	slices.SortFunc(all, func(a, b storagePlace) int {
		// "available" sorts before "unknown".
		return cmp.Or(cmp.Compare(a.Storage, b.Storage), cmp.Compare(a.Status, b.Status), shape.CompareNames(string(a.Node), string(b.Node)))
	})
	host, _, _ := strings.Cut(node, ".")
	var places []storagePlace
	var storages, nodes []string
	for _, place := range all {
		storages = append(storages, string(place.Storage))
		if storage != "" && string(place.Storage) != storage {
			continue
		}
		nodes = append(nodes, string(place.Node))
		if node == "" || strings.EqualFold(host, string(place.Node)) {
			places = append(places, place)
		}
	}
	switch {
	case len(places) > 0 || storage == "" && (node == "" || len(all) == 0):
		return slices.CompactFunc(places, func(a, b storagePlace) bool { return bool(a.Shared) && a.Storage == b.Storage }), nil
	case len(all) == 0:
		return nil, gate.Refusef("no storage is visible to these credentials; grant them Datastore.Audit on /storage")
	case len(nodes) == 0:
		return nil, gate.Refusef("there is no such storage in use; the storages are %s", strings.Join(slices.Compact(storages), ", "))
	}
	slices.Sort(nodes)
	return nil, gate.Refusef("the storage is not on that node; leave node out, or give one of %s", strings.Join(slices.Compact(nodes), ", "))
}

// onePlace finds the node through which to act on a whole storage.
func onePlace(ctx context.Context, call *tool.Call, storage, node string) (storagePlace, error) {
	places, err := storagePlaces(ctx, call, storage, node)
	if err != nil {
		return storagePlace{}, err
	}
	if len(places) > 1 {
		return storagePlace{}, gate.Refusef("each node has its own %s; give node, one of %s", storage, nodesOfPlaces(places))
	}
	return places[0], nil
}

func nodesOfPlaces(places []storagePlace) string {
	nodes := make([]string, len(places))
	for i, place := range places {
		nodes[i] = string(place.Node)
	}
	return strings.Join(nodes, ", ")
}

// storedVolume is a row of a storage's content.
type storedVolume struct {
	ID      client.Text `json:"volid"`
	Content client.Text `json:"content"`
	// Subtype is the type of guest that a backup holds.
	Subtype   client.Text `json:"subtype"`
	VMID      client.Int  `json:"vmid"`
	Size      client.Int  `json:"size"`
	Protected client.Bool `json:"protected"`

	storage, node string
	shared        bool
}

// volumeOwner finds the guest's id in the name of a backup or a disk. On a storage of files a disk belongs to its folder.
var volumeOwner = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^backup/(?:(?:vm|ct)/|vzdump-(?:qemu|lxc)-)(\d+)[/-]|^(?:[^/]+/[^/]+/)?(\d+)/[^/]+$|^(?:base[^/]+/)?(?:vm|base|subvol|basevol)-(\d+)-[^/]+$`)
})

// listingOf asks for as little of a storage's content as is sure to hold a volume. The whole may be too large to read.
func listingOf(node, volid string) ops.GetNodeStorageContent {
	storage, name, _ := strings.Cut(volid, ":")
	listing := ops.GetNodeStorageContent{Node: node, Storage: storage}
	if folder, _, inFolder := strings.Cut(name, "/"); inFolder && slices.Contains([]string{"backup", "iso", "vztmpl", "snippets", "import"}, folder) {
		listing.Content = folder
	}
	if match := volumeOwner().FindStringSubmatch(name); match != nil && (listing.Content == "" || match[1] != "") {
		if id, err := strconv.Atoi(cmp.Or(match[1:]...)); err == nil && id >= 100 && id <= 999_999_999 {
			listing.VMID = &id
		}
	}
	return listing
}

// findVolume finds the one node that has a volume, of a content type unless that is empty.
// Local storages of different nodes may hold different files under one name.
func findVolume(ctx context.Context, call *tool.Call, volid, node, content string) (storedVolume, error) {
	storage, name, _ := strings.Cut(volid, ":")
	if storage == "" || name == "" || content != "" && !strings.HasPrefix(name, content+"/") {
		return storedVolume{}, gate.Refusef("volid must be whole, of the form STORAGE:%s", strings.TrimPrefix(content+"/NAME", "/"))
	}
	places, err := storagePlaces(ctx, call, storage, node)
	if err != nil {
		return storedVolume{}, err
	}
	lists := make([][]storedVolume, len(places))
	failures := call.Each(len(places), func(i int) error {
		if len(places) > 1 && !places[i].available() {
			return errors.New(places[i].String() + " is not available, and the volume is on no other node; give node if it is there")
		}
		return fetchInto(ctx, call, listingOf(string(places[i].Node), volid), &lists[i])
	})
	var found storedVolume
	var holders []storagePlace
	for i, list := range lists {
		if at := slices.IndexFunc(list, func(volume storedVolume) bool { return string(volume.ID) == volid }); at >= 0 {
			found, holders = list[at], append(holders, places[i])
			found.storage, found.node, found.shared = storage, string(places[i].Node), bool(places[i].Shared)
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
