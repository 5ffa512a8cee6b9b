package catalog

// Preflight names a look at the cluster that comes before a write. It may complete the request, warn of it, raise its verdict or refuse it.
type Preflight string

// The preflights. docs/policy.md says what each does.
const (
	PreflightAddresses       Preflight = "addresses"
	PreflightConntrack       Preflight = "conntrack"
	PreflightContainerReboot Preflight = "container-reboot"
	PreflightDiskFormat      Preflight = "disk-format"
	PreflightFirewallOff     Preflight = "firewall-off"
	PreflightHAShutdown      Preflight = "ha-shutdown"
	PreflightIPSetEntry      Preflight = "ipset-entry"
	PreflightJobRetention    Preflight = "job-retention"
	PreflightMountedISO      Preflight = "mounted-iso"
	PreflightMoveDowntime    Preflight = "move-downtime"
	PreflightNodeOutage      Preflight = "node-outage"
	PreflightPruning         Preflight = "pruning"
	PreflightRestore         Preflight = "restore"
	PreflightResume          Preflight = "resume"
	PreflightRetention       Preflight = "retention"
	PreflightRollback        Preflight = "rollback"
	PreflightSSHKeys         Preflight = "ssh-keys"
	PreflightTags            Preflight = "tags"
	PreflightTargetBridges   Preflight = "target-bridges"
	PreflightUnusedDisk      Preflight = "unused-disk"
)

// Preflights lists all that a policy may name.
var Preflights = []Preflight{
	PreflightAddresses, PreflightConntrack, PreflightContainerReboot, PreflightDiskFormat, PreflightFirewallOff, PreflightHAShutdown,
	PreflightIPSetEntry, PreflightJobRetention, PreflightMountedISO, PreflightMoveDowntime, PreflightNodeOutage, PreflightPruning,
	PreflightRestore, PreflightResume, PreflightRetention, PreflightRollback, PreflightSSHKeys, PreflightTags, PreflightTargetBridges,
	PreflightUnusedDisk,
}
