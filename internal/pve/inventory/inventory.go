// Package inventory reads what a cluster holds, chooses guests, and finds their addresses.
// Its Survey keeps account of whatever could not be seen on the way.
//
// Requests go through the call's session, so a tool must declare the operations that each function names.
package inventory

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// The usual states of a guest. A VM can also be paused, io-error and the like.
const (
	Running  = pve.Running
	Stopped  = pve.Stopped
	Template = "template"
	// Unknown is the state of a guest whose node is offline or sends no statistics, and of a new one.
	Unknown = pve.Unknown
)

// Guest is a VM, a container or a template. Its name, status and figures lag by some seconds.
// While its status is Unknown it has no usage; its name and sizes are known only for five minutes after its node died.
type Guest struct {
	pve.Guest
	// Status is Template for a template.
	Status              string
	Pool, Lock, HAState string
	Tags                []string
	// CPU is the fraction of CPUs in use.
	CPU, CPUs float64
	// Sizes are bytes. Disk is known for containers only, and MaxDisk is the boot disk's.
	Mem, MaxMem, Disk, MaxDisk int64
	// Uptime is in seconds.
	Uptime int64
}

// Active says that the guest holds memory on its node, even if it is paused.
func (g Guest) Active() bool {
	return g.Status != Stopped && g.Status != Template && g.Status != Unknown
}

// Label is the guest's id and name, as short as they can be written.
func (g Guest) Label() string { return strings.TrimSpace(strconv.Itoa(g.ID) + " " + g.Name) }

// Labels names the first few guests, and counts the rest.
func Labels(guests []Guest) string {
	labels := make([]string, len(guests))
	for i, guest := range guests {
		labels[i] = guest.Label()
	}
	return shape.Some(labels)
}

// Storage is a storage as one node sees it. A shared one has a row for each node.
type Storage struct {
	ID, Node, Type    string
	Content           []string
	Shared, Available bool
	Used, Total       int64
}

// Holds says whether the storage takes a kind of content, such as images or backup.
func (s Storage) Holds(content string) bool { return slices.Contains(s.Content, content) }

// Label tells a node's own storage from its namesakes on other nodes.
func (s Storage) Label() string {
	if s.Shared {
		return s.ID
	}
	return s.Node + "/" + s.ID
}

// Place names the storage with the node that reaches it.
func (s Storage) Place() string { return s.ID + " on " + s.Node }

// Cluster is what the credentials can see. Guests are ordered by id, the rest by name.
type Cluster struct {
	Guests   []Guest
	Nodes    pve.Nodes
	Storages []Storage
}

// Read takes the whole inventory with one GET /cluster/resources.
func Read(ctx context.Context, call *pve.Call) (Cluster, error) {
	reply, err := call.Do(ctx, ops.GetClusterResources{})
	if err != nil {
		return Cluster{}, err
	}
	cluster := Cluster{Guests: make([]Guest, 0, pve.GuestsIn(reply.Data))}
	if err := pve.EachResource(reply.Data, nil, func(row pve.Resource) {
		switch guest, isGuest := guestIn(row); {
		case isGuest:
			cluster.Guests = append(cluster.Guests, guest)
		case row.Node == "":
		case row.Type == "node":
			cluster.Nodes = append(cluster.Nodes, row.AsNode())
		case row.Type == "storage":
			cluster.Storages = append(cluster.Storages, storageIn(row))
		}
	}); err != nil {
		return Cluster{}, err
	}
	// Even credentials without any right are shown the nodes.
	if len(cluster.Nodes) == 0 {
		return Cluster{}, &client.Error{Kind: client.KindBadReply, Method: "GET", Endpoint: "/cluster/resources", Message: "it lists no node"}
	}
	slices.SortFunc(cluster.Guests, func(a, b Guest) int { return a.ID - b.ID })
	slices.SortFunc(cluster.Nodes, func(a, b pve.Node) int { return shape.CompareNames(a.Name, b.Name) })
	slices.SortFunc(cluster.Storages, func(a, b Storage) int {
		return cmp.Or(shape.CompareNames(a.ID, b.ID), shape.CompareNames(a.Node, b.Node))
	})
	return cluster, nil
}

func guestIn(r pve.Resource) (Guest, bool) {
	plain, isGuest := r.AsGuest()
	guest := Guest{
		Guest: plain, Status: cmp.Or(string(r.Status), Unknown), Pool: string(r.Pool), Lock: string(r.Lock), HAState: gjson.ParseBytes(r.HAState).String(),
		Tags: apispec.SplitList(string(r.Tags)), CPU: float64(r.CPU), CPUs: float64(r.MaxCPU),
		Mem: int64(r.Mem), MaxMem: int64(r.MaxMem), Disk: int64(r.Disk), MaxDisk: int64(r.MaxDisk), Uptime: int64(r.Uptime),
	}
	if r.Template {
		guest.Status = Template
	}
	return guest, isGuest
}

func storageIn(r pve.Resource) Storage {
	return Storage{
		ID: string(r.Storage), Node: string(r.Node), Type: string(r.PluginType), Content: apispec.SplitList(string(r.Content)),
		Shared: bool(r.Shared), Available: r.Status == "available", Used: int64(r.Disk), Total: int64(r.MaxDisk),
	}
}

// Guest finds a guest by its id.
func (c Cluster) Guest(id int) (Guest, bool) {
	at, found := slices.BinarySearchFunc(c.Guests, id, func(guest Guest, id int) int { return guest.ID - id })
	if !found {
		return Guest{}, false
	}
	return c.Guests[at], true
}

// Label is Guest.Label for an id, which stands alone where the guest is gone or hidden.
func (c Cluster) Label(id int) string {
	guest, _ := c.Guest(id)
	guest.ID = id
	return guest.Label()
}

// StorageOn finds a storage that a node is set to use, whether or not it is active there.
func (c Cluster) StorageOn(node, id string) (Storage, bool) {
	if at := slices.IndexFunc(c.Storages, func(storage Storage) bool { return storage.ID == id && storage.Node == node }); at >= 0 {
		return c.Storages[at], true
	}
	return Storage{}, false
}

// DistinctStorages lists a shared storage once, as a node that reaches it sees it, if any does.
func (c Cluster) DistinctStorages() []Storage {
	var distinct []Storage
	for _, storage := range c.Storages {
		last := len(distinct) - 1
		switch {
		case !storage.Shared || last < 0 || distinct[last].ID != storage.ID:
			distinct = append(distinct, storage)
		case storage.Available && !distinct[last].Available:
			distinct[last] = storage
		}
	}
	return distinct
}
