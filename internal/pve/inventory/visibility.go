package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Holds says whether the credentials are known to hold a privilege on a path, which may end in * for
// every object. The rights are read once in a survey.
func (s *Survey) Holds(ctx context.Context, aclPath, privilege string) bool {
	grants, _ := s.readGrants(ctx) // A failure is noted as a gap.
	return grants.Holds(aclPath, privilege)
}

func (s *Survey) readGrants(ctx context.Context) (pve.Grants, error) {
	return s.grants.Get("", func() (grants pve.Grants, err error) {
		if err = s.Do(ctx, "", func(ctx context.Context, call *pve.Call) (err error) {
			grants, err = call.Grants(ctx, nil)
			return err
		}); err != nil {
			s.Miss("whether Proxmox hides anything", "", err.Error())
		}
		return grants, err
	})
}

// Sees is Holds for a privilege without which Proxmox leaves rows out and says nothing.
// Where it is not held, the topic is noted as a gap.
func (s *Survey) Sees(ctx context.Context, topic, aclPath, privilege string) bool {
	switch grants, err := s.readGrants(ctx); {
	case grants.Holds(aclPath, privilege):
		return true
	case err != nil: // It is noted as a gap.
	case len(grants) == 0:
		s.Miss("everything", "", s.call.MissingRights(ctx, nil))
	default:
		s.Miss(topic, "", fmt.Sprintf("hidden where %s is not held on %s", privilege, aclPath))
	}
	return false
}

// SeesAllGuests says that no guest is hidden from the credentials.
func (s *Survey) SeesAllGuests(ctx context.Context) bool {
	return s.Sees(ctx, "other guests", "/vms/*", "VM.Audit")
}

// SeesAllStorages says that no storage is hidden from the credentials.
func (s *Survey) SeesAllStorages(ctx context.Context) bool {
	return s.Sees(ctx, "other storages", "/storage/*", "Datastore.Audit")
}

// MissOffline notes those of the guests whose node is offline.
func (s *Survey) MissOffline(guests []Guest) {
	for _, guest := range guests {
		if guest.NodeOffline {
			s.Miss("status", guest.Label(), reasonOffline)
		}
	}
}

// MissFigures notes the nodes and guests of which the inventory holds no figures.
func (s *Survey) MissFigures(cluster Cluster) {
	reporting := map[string]bool{}
	for _, node := range cluster.Nodes {
		switch reporting[node.Name] = node.Online(); {
		case node.Offline():
			s.Miss("guests and usage", node.Name, reasonOffline)
		case !reporting[node.Name]:
			s.Miss("guests and usage", node.Name, "the node sends no statistics")
		case !node.Measured():
			s.Miss("usage", node.Name, "hidden without Sys.Audit on the node")
		}
	}
	s.MissGuests("state", slices.DeleteFunc(slices.Clone(cluster.Guests), func(guest Guest) bool {
		return guest.Status != Unknown || !reporting[guest.Node]
	}), "no statistics yet")
}

// OtherClustersHint keeps an answer about one of several clusters from being taken for all. It is empty where there is only one,
// and where the answer is about all.
func OtherClustersHint(call *pve.Call) string {
	own := call.Gate().Name()
	others := slices.DeleteFunc(slices.Clone(call.Runtime.Clusters()), func(name string) bool { return name == own })
	if len(others) == 0 || call.Given(tool.ArgCluster) == tool.EveryCluster {
		return ""
	}
	hint := fmt.Sprintf("only cluster %s was searched; for %s, call again with cluster", own, shape.Some(others))
	if call.Tool.AllClusters {
		hint += ", which takes * for all"
	}
	return hint
}
