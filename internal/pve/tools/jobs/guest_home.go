package jobs

import (
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// guestHome is where a new guest and its disks go.
type guestHome struct {
	guestType     pve.GuestType
	node, storage string
}

// findGuestHome fills in what the caller left out: the only node, and a storage that takes the guest's disks.
func findGuestHome(ctx context.Context, call *pve.Call, node, storage string, guestType pve.GuestType) (guestHome, error) {
	home := guestHome{guestType, node, storage}
	if node == "" {
		nodes, err := call.Nodes(ctx)
		if err != nil {
			return home, err
		}
		if len(nodes) != 1 {
			return home, gate.Refusef("%s needs a value for node, one of %s", call.Tool.Name, strings.Join(nodes.Names(), ", "))
		}
		home.node = nodes[0].Name
	}
	if storage != "" {
		return home, nil
	}
	storages, err := storagesOf(ctx, call, home.node, diskContent(guestType))
	if err != nil {
		return home, err
	}
	var whyNot string
	if home.storage, whyNot = storageForDisks(storages, home.node, guestType, "", 0); whyNot != "" {
		return home, gate.Refusef("on %s, %s; name one in storage", home.node, whyNot)
	}
	return home, nil
}

// findFile turns the bare name of an ISO image or a template into its volume id. A volume id is left to Proxmox to check.
func (h guestHome) findFile(ctx context.Context, call *pve.Call, content, name string) (string, error) {
	if strings.ContainsAny(name, ",=") {
		return "", gate.Refusef("the name of an ISO image or template holds no comma or equals sign; give only the file")
	}
	if strings.Contains(name, ":") {
		return name, nil
	}
	storages, err := storagesOf(ctx, call, h.node, content)
	if err != nil {
		return "", err
	}
	var known, matching []string
	for _, storage := range slices.DeleteFunc(storages, func(storage inventory.Storage) bool { return !storage.Available }) {
		volumes, err := tool.Fetch[[]inventory.StoredVolume](ctx, call, ops.GetNodeStorageContent{Node: h.node, Storage: storage.ID, Content: content})
		if err != nil {
			return "", err
		}
		for _, volume := range volumes {
			if known = append(known, string(volume.ID)); strings.HasSuffix(string(volume.ID), "/"+name) {
				matching = append(matching, string(volume.ID))
			}
		}
	}
	switch {
	case len(matching) == 1:
		return matching[0], nil
	case len(matching) > 1:
		return "", gate.Refusef("several storages of %s have a file of that name; give one of %s", h.node, strings.Join(matching, ", "))
	case len(known) == 0:
		return "", gate.Refusef("%s has no file of content type %s; download one to a storage first", h.node, content)
	}
	const mostNamed = 20
	slices.Sort(known)
	return "", gate.Refusef("%s has no such file of content type %s; it has %s", h.node, content, strings.Join(known[:min(len(known), mostNamed)], ", "))
}
