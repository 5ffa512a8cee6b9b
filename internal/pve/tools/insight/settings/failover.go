package settings

import (
	"context"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/mobility"
)

// underHA says that HA would take the guest to another node if its own died. It does so with a stopped one too.
func (g guest) underHA() bool {
	return !slices.Contains([]string{"", "ignored", "disabled"}, g.HAState)
}

func (f *Facts) readMappings(ctx context.Context, survey *inventory.Survey) {
	var wanted []mobility.Mapping
	for _, g := range f.guests {
		for _, mapped := range g.needs.Mapped {
			if len(f.haChoices(g)) > 0 {
				wanted = append(wanted, mapped.Mapping)
			}
		}
	}
	f.mappings = mobility.ReadMappings(ctx, survey, wanted)
}

func (f Facts) otherNodes(g guest) []string {
	return slices.DeleteFunc(f.Nodes.Names(), func(node string) bool { return node == g.Node })
}

// haChoices lists the nodes to which HA may take a guest. It is empty for one that a strict rule pins, where HA only serves to restart it.
func (f Facts) haChoices(g guest) []string {
	if !g.underHA() || !f.ha.Known {
		return nil
	}
	return f.ha.Choices(g.Guest, f.otherNodes(g), func(id int) string {
		if other, _ := f.Guest(id); other.Active() {
			return other.Node
		}
		return ""
	})
}

// where keeps the nodes for which something holds.
func where(nodes []string, holds func(node string) bool) []string {
	return slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return !holds(node) })
}

// failover holds a guest's needs against every node that HA may choose, since HA does not look at them.
func (j *judge) failover(g guest) {
	nodes := j.haChoices(g)
	if len(nodes) == 0 {
		return
	}
	if evidence, next := j.diskLacking(g, nodes); evidence != "" {
		j.Add(finding.Warning, "ha_local_disk", g.Label(), evidence, next)
	}
	if evidence, next := j.deviceLacking(g, nodes); evidence != "" {
		j.Add(finding.Warning, "ha_local_device", g.Label(), evidence, next)
	}
	if evidence, next := j.bridgeLacking(g, nodes); evidence != "" {
		j.Add(finding.Warning, "ha_network", g.Label(), evidence, next)
	}
	if media := g.needs.Media; len(media) > 0 {
		j.Add(finding.Warning, "ha_local_iso", g.Label(), "under HA with a local medium in "+shape.Some(media)+": it cannot be migrated, and starts only on a node that has the same",
			fmt.Sprintf(`Eject it: update_guest vmid=%d params={"%s":"none,media=cdrom"}.`, g.ID, media[0]))
	}
}

const orKeepAway = ", or keep it off there with create_ha_rule (on 8, create_ha_group)."

func mayGoTo(nodes []string) string { return "HA may take it to " + shape.Some(nodes) }

func (j *judge) diskLacking(g guest, nodes []string) (evidence, next string) {
	needs := g.needs
	switch unreplicated := where(nodes, func(node string) bool { return needs.Replicas != nil && !slices.Contains(needs.Replicas, node) }); {
	case !j.replicasKnown:
	case len(needs.Disks) > 0:
		return fmt.Sprintf("under HA, but only %s has %s, so it cannot start elsewhere", g.Node, shape.Some(needs.Disks)), adviceOnDisk(g, needs.Disks[0])
	case len(unreplicated) > 0:
		return mayGoTo(unreplicated) + ", where its local disks have no replica", "Call create_replication_job target=" + unreplicated[0] + orKeepAway
	}
	for _, id := range needs.Storages {
		if without := where(nodes, func(node string) bool { _, has := j.StorageOn(node, id); return !has }); len(without) > 0 {
			return mayGoTo(without) + ", where the storage " + id + " is not in use", "Add the node with update_storage storage=" + id + orKeepAway
		}
	}
	return "", ""
}

func adviceOnDisk(g guest, key string) string {
	orLeave := fmt.Sprintf(", or call remove_ha_resource vmid=%d.", g.ID)
	for _, volume := range g.Next.Volumes() {
		switch {
		case volume.Key != key:
		case volume.Storage == "":
			return "If every node has that path, call " + editDevice(g, key, "set=shared=1") + orLeave
		case g.needs.Replicas != nil:
			return "Call " + editDevice(g, key, "unset=replicate") + orLeave
		}
	}
	return fmt.Sprintf("Call move_disk vmid=%d disk=%s to a shared storage, or on ZFS create_replication_job", g.ID, key) + orLeave
}

func (j *judge) deviceLacking(g guest, nodes []string) (evidence, next string) {
	if devices := g.needs.Devices; len(devices) > 0 {
		return fmt.Sprintf("under HA, but %s is hardware of %s; another node may have nothing there, or something else", shape.Some(devices), g.Node),
			fmt.Sprintf("Give it a resource mapping that the other nodes have too, or call remove_ha_resource vmid=%d.", g.ID)
	}
	for _, mapped := range g.needs.Mapped {
		if without := where(nodes, func(node string) bool { return j.mappings.Lacks(mapped.Mapping, node) }); len(without) > 0 {
			return fmt.Sprintf("%s, where the mapping %s of %s stands for nothing", mayGoTo(without), mapped.ID, mapped.Key), "Add the node to that mapping" + orKeepAway
		}
	}
	return "", ""
}

// bridgeLacking leaves a NIC that does not fit its own node either to the rule for that.
func (j *judge) bridgeLacking(g guest, nodes []string) (evidence, next string) {
	for _, port := range g.Next.Ports() {
		if _, atHomeToo := j.hostOf(g.Node).bridges.Misfit(port); atHomeToo {
			continue
		}
		for _, node := range nodes {
			if misfit, found := j.hostOf(node).bridges.Misfit(port); found {
				return fmt.Sprintf("%s, where %s would not work: %s", mayGoTo([]string{node}), port.Key, misfit.Why),
					fmt.Sprintf("Make it like that of %s (get_node_networks node=%s)", g.Node, node) + orKeepAway
			}
		}
	}
	return "", ""
}
