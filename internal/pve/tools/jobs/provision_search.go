package jobs

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// sourceTypes gives the type of guest that a volume of each content makes.
func sourceTypes() map[string]pve.GuestType {
	return map[string]pve.GuestType{"import": pve.VM, "vztmpl": pve.Container}
}

// sourceChoice is something that a guest can be made from. ref is what source takes for it.
type sourceChoice struct {
	ref, name string
	kind      pve.GuestType
}

// resolveSource turns words such as "debian 13" into the one template or volume that they fit.
// An id, a volume id and a guest's whole name are returned as they are. It never picks among several.
func resolveSource(ctx context.Context, call *pve.Call, given string, kind pve.GuestType) (string, error) {
	if strings.Contains(given, ":") || strings.Trim(given, "0123456789") == "" {
		return given, nil
	}
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(cluster.Guests, func(guest inventory.Guest) bool { return strings.EqualFold(guest.Name, given) }) {
		return given, nil
	}
	choices, err := listSources(ctx, call, cluster)
	if err != nil {
		return "", fmt.Errorf("source names no template, and the storages cannot be searched for it; give a template's id or a volume id: %w", err)
	}
	var all, fitting []string
	var ref string
	for _, choice := range choices {
		if kind != pve.AnyGuest && choice.kind != kind {
			continue
		}
		all = append(all, choice.name)
		if holdsWords(choice.name, given) {
			fitting, ref = append(fitting, choice.name), choice.ref
		}
	}
	switch {
	case len(all) == 0:
		return "", gate.Refusef("source names no template, and none can be seen; make one, or download a cloud image or a container template first")
	case len(fitting) == 0:
		return "", gate.Refusef("source names no template, cloud image or container template; choose from %s", shape.Some(all))
	case len(fitting) > 1:
		return "", gate.Refusef("source fits %s; give one of them, or narrow it with type", shape.Some(fitting))
	}
	return ref, nil
}

func holdsWords(text, words string) bool {
	return !slices.ContainsFunc(strings.Fields(words), func(word string) bool { return !strings.Contains(strings.ToLower(text), strings.ToLower(word)) })
}

func listSources(ctx context.Context, call *pve.Call, cluster inventory.Cluster) ([]sourceChoice, error) {
	var choices []sourceChoice
	for _, guest := range cluster.Guests {
		if guest.Status == inventory.Template {
			choices = append(choices, sourceChoice{strconv.Itoa(guest.ID), guest.Name, guest.Type})
		}
	}
	var requests []ops.GetNodeStorageContent
	for _, storage := range cluster.DistinctStorages() {
		for content := range sourceTypes() {
			if storage.Available && storage.Holds(content) {
				requests = append(requests, ops.GetNodeStorageContent{Node: storage.Node, Storage: storage.ID, Content: content})
			}
		}
	}
	volumes := make([][]inventory.StoredVolume, len(requests))
	for i, err := range call.Each(len(requests), func(i int) (err error) {
		volumes[i], err = tool.Fetch[[]inventory.StoredVolume](ctx, call, requests[i])
		return err
	}) {
		if err != nil {
			return nil, err
		}
		for _, found := range volumes[i] {
			choices = append(choices, sourceChoice{string(found.ID), string(found.ID), sourceTypes()[requests[i].Content]})
		}
	}
	slices.SortFunc(choices, func(a, b sourceChoice) int { return strings.Compare(a.name+a.ref, b.name+b.ref) })
	return slices.Compact(choices), nil
}
