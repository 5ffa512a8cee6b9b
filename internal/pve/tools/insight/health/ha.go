package health

import (
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func (f Facts) usesHA() bool {
	return slices.ContainsFunc(f.ha, func(row inventory.HARow) bool { return row.Type == "service" && row.State != "ignored" })
}

// highAvailability lists the states that are good, so that one which a later Proxmox brings is a finding.
func (j *judge) highAvailability() {
	if !j.usesHA() {
		return // Managers that once ran leave their last words behind.
	}
	offline := j.Nodes.Offline()
	for _, row := range j.ha {
		switch {
		case row.Type == "service":
			j.haService(row)
		case row.Type == "master":
			j.haManager(string(row.Node), row.DaemonState())
		case row.Type == "lrm" && !offline[string(row.Node)]:
			j.haAgent(string(row.Node), row.DaemonState())
		// Standby follows from a manager that is not active, or has never been.
		case row.Type == "fencing" && row.Armed != "armed" && row.Armed != "standby":
			j.Add(finding.Warning, "ha_manager", "HA", fmt.Sprintf("not armed (%s), so no guest is recovered", row.Armed), "Arm it again when the work is done.")
		}
	}
}

func (j *judge) haManager(node, state string) {
	switch state {
	case "active":
	case "detected time drift!":
		j.Add(finding.Warning, "ha_manager", node, "the HA manager's clock is ahead: "+state, "Check chrony on each node.")
	default:
		j.Add(finding.Critical, "ha_manager", node, "the HA manager is not active: "+state, "Check quorum and pve-ha-crm; nothing is recovered until it runs.")
	}
}

func (j *judge) haAgent(node, state string) {
	switch state {
	case "active", "idle":
	case "disarm mode": // The row of the fencing says so for all.
	case "maintenance mode":
		j.Add(finding.Info, "ha_maintenance", node, "in HA maintenance mode", "When done: ha-manager crm-command node-maintenance disable "+node)
	default:
		j.Add(finding.Warning, "ha_manager", node, "its HA agent is not active: "+state, "Check pve-ha-lrm and the clock on it.")
	}
}

func (j *judge) haService(row inventory.HARow) {
	subject, evidence := j.Label(guestconf.HAGuest(string(row.SID))), fmt.Sprintf("HA state %s on %s", row.State, row.Node)
	switch row.State {
	case "started", "stopped", "disabled", "ignored":
	case "ignore": // HA is disarmed.
	case "starting", "stopping", "migrate", "relocate", "request_start", "request_start_balance", "request_stop", "deleting", "clearing error flag":
		j.Add(finding.Info, "ha_resource", subject, evidence, "That passes within minutes; if it does not, call explain_task for the guest.")
	case "error":
		j.Add(finding.Critical, "ha_resource", subject, evidence, "Mend why it did not start, then set its HA state to disabled and to started.")
	case "fence", "recovery":
		j.Add(finding.Critical, "ha_resource", subject, evidence, "It is down until recovered: check that its rules and storage allow another node.")
	case "not found":
		j.Add(finding.Warning, "ha_resource", subject, "under HA, but no such guest exists", "Take it out of HA, or restore the guest.")
	default:
		j.Add(finding.Warning, "ha_resource", subject, evidence, "HA is not acting on it: check pve-ha-crm and pve-ha-lrm.")
	}
}
