package jobs

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// importSource is an appliance or a VM of ESXi, and the storage that lists it.
type importSource struct {
	ID client.Text `json:"volid"`
	// Name is what ESXi calls the VM.
	Name client.Text `json:"name"`
	at   inventory.Storage
}

// everywhere says that each node that has the storage sees this very source.
func (s importSource) everywhere() bool { return s.at.Shared || s.at.Type == "esxi" }

func (s importSource) fileName() string {
	return strings.TrimSuffix(path.Base(string(s.ID)), path.Ext(string(s.ID)))
}

// findImportSource takes a volume id, a name, or words that fit one source. It never picks among several.
func findImportSource(ctx context.Context, call *pve.Call, cluster inventory.Cluster, given, node string) (importSource, error) {
	storageID, _, isVolume := strings.Cut(given, ":")
	var storages []inventory.Storage
	for _, storage := range cluster.Storages {
		listed := slices.ContainsFunc(storages, func(other inventory.Storage) bool { return other.ID == storage.ID })
		if storage.Holds("import") && storage.Available && (!isVolume || storage.ID == storageID) && (node == "" || storage.Node == node) &&
			(!listed || !(importSource{at: storage}).everywhere()) {
			storages = append(storages, storage)
		}
	}
	survey, lists := jobSurvey(call, cluster), make([][]importSource, len(storages))
	survey.Each("sources", len(storages), func(i int) string { return storages[i].Label() }, func(i int) (err error) {
		lists[i], err = inventory.TrySlow[[]importSource](ctx, survey, storages[i].Node, ops.GetNodeStorageContent{Node: storages[i].Node, Storage: storages[i].ID, Content: "import"})
		for k := range lists[i] {
			lists[i][k].at = storages[i]
		}
		return err
	})
	all := slices.DeleteFunc(slices.Concat(lists...), func(source importSource) bool {
		return !slices.Contains([]string{".ova", ".ovf", ".vmx"}, path.Ext(string(source.ID)))
	})
	fitting := fittingSources(all, given)
	switch unseen := strings.Join(survey.Unchecked(), "; "); {
	case unseen != "" && (!isVolume || len(fitting) == 0):
		return importSource{}, cmp.Or(context.Cause(ctx), gate.Refusef("not every storage could be searched (%s); give the source's volume id", unseen))
	case len(all) == 0:
		return importSource{}, gate.Refusef("no OVA and no VM of ESXi can be seen there; download an OVA to a storage with the content import, " +
			"or add a storage of the type esxi. A bare disk image is for provision_guest")
	case len(fitting) == 0:
		return importSource{}, gate.Refusef("source names no OVA and no VM of ESXi; choose from %s", shape.Some(sourceIDs(all)))
	case len(sourceIDs(fitting)) > 1:
		return importSource{}, gate.Refusef("source fits %s; give one of them", shape.Some(sourceIDs(fitting)))
	}
	return fitting[0], nil
}

// fittingSources prefers a whole name to words, so that web is not ambiguous beside web-old.
func fittingSources(all []importSource, given string) []importSource {
	those := func(fits func(importSource) bool) []importSource {
		return slices.DeleteFunc(slices.Clone(all), func(source importSource) bool { return !fits(source) })
	}
	exact := those(func(source importSource) bool {
		return string(source.ID) == given || strings.EqualFold(cmp.Or(string(source.Name), source.fileName()), given)
	})
	if len(exact) > 0 || strings.Contains(given, ":") {
		return exact
	}
	return those(func(source importSource) bool { return holdsWords(string(source.ID+" "+source.Name), given) })
}

func sourceIDs(sources []importSource) (ids []string) {
	for _, source := range sources {
		ids = append(ids, string(source.ID))
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}
