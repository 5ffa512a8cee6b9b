package mobility

import (
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Mapping names one of the cluster's resource mappings. Kind is pci, usb or dir.
type Mapping struct{ Kind, ID string }

// Mapped is a guest's setting that goes through a mapping.
type Mapped struct {
	Key string
	Mapping
}

func mappingIn(key, value string) (_ Mapping, isMapped bool) {
	mapping := Mapping{strings.TrimPrefix(strings.TrimRight(key, "0123456789"), "host"), guestconf.Property(value, "mapping")}
	if guestconf.InFamily(key, "virtiofs") {
		mapping = Mapping{"dir", guestconf.Property(value, "", "dirid")}
	}
	return mapping, mapping.ID != ""
}

// Mappings holds the nodes on which each mapping stands for something.
type Mappings map[Mapping][]string

// Lacks says that a node is known not to map it.
func (m Mappings) Lacks(mapping Mapping, node string) bool {
	nodes, known := m[mapping]
	return known && !slices.Contains(nodes, node)
}

type mappingRow struct {
	ID      client.Text   `json:"id"`
	Entries []client.Text `json:"map"`
}

// ReadMappings looks up the wanted ones, with one GET /cluster/mapping/pci, usb or dir for each kind among them.
// One that could not be seen is left out, and noted as a gap.
func ReadMappings(ctx context.Context, survey *inventory.Survey, wanted []Mapping) Mappings {
	const topic = "device mappings"
	mappings := Mappings{}
	for kind, list := range map[string]gate.Operation{"pci": ops.GetClusterMappingPci{}, "usb": ops.GetClusterMappingUsb{}, "dir": ops.GetClusterMappingDir{}} {
		ofKind := slices.DeleteFunc(slices.Clone(wanted), func(mapping Mapping) bool { return mapping.Kind != kind })
		if len(ofKind) == 0 {
			continue
		}
		rows, ok := inventory.Ask[[]mappingRow](ctx, survey, topic, "", list)
		for _, mapping := range ofKind {
			if at := slices.IndexFunc(rows, func(row mappingRow) bool { return string(row.ID) == mapping.ID }); at >= 0 {
				mappings[mapping] = rows[at].nodes()
			} else if ok && survey.Sees(ctx, topic, "/mapping/"+kind+"/"+mapping.ID, "Mapping.Audit") {
				mappings[mapping] = nil
			}
		}
	}
	return mappings
}

func (r mappingRow) nodes() (nodes []string) {
	for _, entry := range r.Entries {
		nodes = append(nodes, guestconf.Property(string(entry), "node"))
	}
	return nodes
}
