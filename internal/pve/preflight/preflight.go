// Package preflight holds what the gate looks at before a write, where Proxmox would do harm, or do
// something else than was asked, without a word. A policy entry names its preflights, so they hold for every tool.
//
// A preflight only reads. What Proxmox declines to show goes under unchecked. A read that fails on its way
// refuses the write, unless the preflight can do no more than warn. What decides whether a limit holds is never taken for harmless.
package preflight

import (
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// All returns each preflight under the name that policies use.
func All() map[catalog.Preflight]gate.Preflight {
	return map[catalog.Preflight]gate.Preflight{
		"addresses":        guard("bridges and addresses", checkAddresses),
		"conntrack":        guard("whether connections can move along", keepConnections),
		"container-reboot": verdict("how the container goes down", judgeContainerReboot),
		"disk-format":      guard("the storage's formats", chooseDiskFormat),
		"firewall-off":     advice("whether the firewall is on", warnOfIdleFirewall),
		"ha-shutdown":      verdict("whether HA would cut the power", judgeShutdown),
		"ipset-entry":      guard("the IP set's entries", matchIPSetEntry),
		"job-retention":    advice("the job's retention", warnOfJobLimit),
		"mounted-iso":      advice("whether a VM has it mounted", warnOfMountedISO),
		"move-downtime":    verdict("whether the move involves HA or a shutdown", judgeMove),
		"node-outage":      advice("whether the node can be spared", warnOfOutage),
		"pruning":          advice("what the backup jobs would prune", judgePruning),
		"restore":          guard("the backup's settings", checkContainerRestore),
		"resume":           guard("the VM's state", checkResume),
		"retention":        guard("the storage's retention", liftBackupLimit),
		"rollback":         advice("whether the guest stays running", warnOfRollbackStop),
		"ssh-keys":         guard("the SSH keys", checkSSHKeys),
		"tags":             guard("the right to tag", checkTagRight),
		"target-bridges":   guard("the target's bridges", checkTargetBridges),
		"unused-disk":      guard("the unused disks", checkUnusedDisks),
	}
}
