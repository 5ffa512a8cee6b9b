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
		catalog.PreflightAddresses:       guard("bridges and addresses", checkAddresses),
		catalog.PreflightConntrack:       guard("whether connections can move along", keepConnections),
		catalog.PreflightContainerReboot: verdict("how the container goes down", judgeContainerReboot),
		catalog.PreflightDiskFormat:      guard("the storage's formats", chooseDiskFormat),
		catalog.PreflightFirewallOff:     advice("whether the firewall is on", warnOfIdleFirewall),
		catalog.PreflightHAShutdown:      verdict("whether HA would cut the power", judgeShutdown),
		catalog.PreflightIPSetEntry:      guard("the IP set's entries", matchIPSetEntry),
		catalog.PreflightJobRetention:    advice("the job's retention", warnOfJobLimit),
		catalog.PreflightMountedISO:      advice("whether a VM has it mounted", warnOfMountedISO),
		catalog.PreflightMoveDowntime:    verdict("whether the move involves HA or a shutdown", judgeMove),
		catalog.PreflightNodeOutage:      advice("whether the node can be spared", warnOfOutage),
		catalog.PreflightPruning:         advice("what the backup jobs would prune", judgePruning),
		catalog.PreflightRestore:         guard("the backup's settings", checkContainerRestore),
		catalog.PreflightResume:          guard("the VM's state", checkResume),
		catalog.PreflightRetention:       guard("the storage's retention", liftBackupLimit),
		catalog.PreflightRollback:        advice("whether the guest stays running", warnOfRollbackStop),
		catalog.PreflightSSHKeys:         guard("the SSH keys", checkSSHKeys),
		catalog.PreflightTags:            guard("the right to tag", checkTagRight),
		catalog.PreflightTargetBridges:   guard("the target's bridges", checkTargetBridges),
		catalog.PreflightUnusedDisk:      guard("the unused disks", checkUnusedDisks),
	}
}
