package pve

import "github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"

// Preflights lists all that a policy may name. Package preflight has the code of each, and docs/policy.md says what it does.
var Preflights = []catalog.Preflight{
	"addresses", "conntrack", "container-reboot", "disk-format", "firewall-off", "ha-shutdown", "ipset-entry",
	"job-retention", "mounted-iso", "move-downtime", "node-outage", "pruning", "restore", "resume", "retention",
	"rollback", "ssh-keys", "tags", "target-bridges", "unused-disk",
}
