package tasks

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// knownCause is recognised by any of its phrases, which are in lower case and divided by |.
type knownCause struct{ phrases, remedy string }

// knownCauses has root causes first: a full disk also breaks a pipe, and that aborts a job.
var knownCauses = [...]knownCause{
	{"no space left|out of space|not enough space|disk quota exceeded|insufficient free space|free space in thin pool|enospc",
		"The storage is full: prune old backups or snapshots, or enlarge it, then run the task again."},
	{"no quorum", "The cluster has no quorum: bring nodes back, and check pvecm status."},
	{"input/output error|i/o error", "A disk or its link fails: check SMART, the pool's state and the kernel log before you try again."},
	{"read-only file system", "The file system is read-only, often after an error: check the kernel log and the mount."},
	{"backup owner check failed", "The backup group belongs to another user or token: change its owner on the backup server."},
	{"fingerprint|certificate verify failed", "A certificate has changed: verify it, then update the fingerprint of the storage or remote."},
	{"is not online|could not activate storage|unable to activate storage|mount error|stale file handle|error fetching datastores",
		"The node cannot reach the storage: check its server, the network and its credentials (pvesm status)."},
	{"' is disabled|is not available on node", "The storage is disabled or not offered on that node: enable it there, or choose another."},
	{"can't acquire lock '/var/run/vzdump.lock'", "Another backup held the node too long: move the schedules apart."},
	{"is locked (", "The guest is locked: wait for the task that holds it, or if none runs, use qm unlock or pct unlock on its node."},
	{"can't lock file|got lock request timeout", "Another task held the guest or storage: let it end or stop it, then try again."},
	{"cannot allocate memory|out of memory", "The node lacks free memory: stop or move other guests, or give this one less."},
	{"host key verification failed|can't connect to destination address using public key",
		"SSH between the nodes is broken: run pvecm updatecerts on both, and test ssh as root."},
	{"no route to host|connection refused|connection timed out|network is unreachable|name resolution",
		"The other side cannot be reached: check that it is up, and the network, DNS and firewall between."},
	{"guest-fsfreeze|guest agent is not running|'guest-ping' failed",
		"The guest agent does not answer: start it inside the VM, or turn the agent option off."},
	{"powerdown failed|container did not stop", "The guest ignored the shutdown: check its ACPI handling or agent, allow more time, or stop it."},
	{"bridge '", "The guest's bridge is missing on this node: create it, or give the NIC another."},
	{"kvm virtualisation configured, but not available", "Turn on VT-x or AMD-V in the firmware, or nesting on the outer host."},
	{"host doesn't support requested feature", "The node's CPU lacks a feature: choose a CPU type that all nodes have."},
	{"local device|local resources|no pci device found|iommu not present",
		"A passed-through device is missing or ties the guest to its node: use a resource mapping, or remove the device."},
	{"local cdrom", "A local ISO is attached: eject it, then try again."},
	{"can't migrate local disk|can't live migrate attached local disks|local bind mount",
		"The guest has local disks: migrate with its local disks, or move them to shared storage."},
	{"without --online|lxc live migration", "A running VM migrates only online, and a running container only with a restart."},
	{"snapshot feature is not available", "A disk's storage or format takes no snapshots: move it to qcow2, ZFS, LVM-thin or Ceph."},
	{"snapshot name '|dataset already exists|already exists", "The name or id is taken, perhaps by what an earlier attempt left: choose another, or remove that."},
	{"protection mode enabled", "The guest is protected: turn protection off first, if it should really go."},
	{"if it's a template", "A template cannot run: clone it, and start the clone."},
	{"already running", "The guest was running already; nothing needs doing."},
	{"unable to find vm", "The job names a guest that is gone: take it out of the job."},
	{"no such logical volume|no such volume|does not exist", "A volume, file or storage that the settings name is missing: restore it, or take it out of the settings."},
	{"401  unauthorized|401 unauthorized|apt-get update' failed", "A repository refused or failed: the enterprise one needs a subscription, so add one or switch repositories."},
	{"checksum mismatch|wrong checksum", "The data does not match its checksum: check the source, and fetch or back it up again."},
	{"permission denied|operation not permitted",
		"The file system refused access: check the export's root squashing and the owner; an unprivileged container needs a local tmpdir for its backup."},
	{"startup for container", "The container did not start: pct start ID --debug on its node shows why."},
	{"interrupted by signal|received interrupt", "Someone stopped the task, or the node shut down: run it again, and look for a lock that it left."},
	{"unexpected status", "The worker died without a word: check the node's journal for a reboot or the OOM killer."},
	{"got timeout", "The guest or its storage answered too slowly: check the node's I/O wait and the storage, then try again."},
}

// Remedy finds the line that gives a known cause, and what to do about it. Both are empty for an unknown one.
func Remedy(lines ...string) (cause, remedy string) {
	lower := make([]string, len(lines))
	for i, line := range lines {
		lower[i] = strings.ToLower(line)
	}
	for _, known := range knownCauses {
		for phrase := range strings.SplitSeq(known.phrases, "|") {
			if at := slices.IndexFunc(lower, func(line string) bool { return strings.Contains(line, phrase) }); at >= 0 {
				return lines[at], known.remedy
			}
		}
	}
	return "", ""
}

// Diagnosis is why a task, or one guest's part of it, went wrong.
type Diagnosis struct {
	Cause string
	// Remedy is empty where the cause is not a known one.
	Remedy string
	// Lines are those that report trouble.
	Lines []string
}

// Diagnose reads a log. The verdict is the task's own last word, which stands as the cause unless the log has a better one.
func Diagnose(verdict string, log []tool.LogLine) Diagnosis {
	diagnosis := Diagnosis{Lines: tool.LinesThatMatter(log)}
	// Warnings are often beside the point, so a failure's own words and its errors are heard first.
	errorsFirst := slices.DeleteFunc(append([]string{verdict}, diagnosis.Lines...), isWarning)
	diagnosis.Cause, diagnosis.Remedy = Remedy(errorsFirst...)
	if diagnosis.Cause == "" && tool.TaskSucceeded(verdict) {
		diagnosis.Cause, diagnosis.Remedy = Remedy(diagnosis.Lines...)
	}
	if diagnosis.Cause != "" {
		return diagnosis
	}
	diagnosis.Cause = verdict
	if at := slices.IndexFunc(diagnosis.Lines, isWarning); at >= 0 && tool.TaskSucceeded(verdict) {
		diagnosis.Cause = diagnosis.Lines[at]
	} else if at := slices.IndexFunc(diagnosis.Lines, func(line string) bool { return strings.Contains(line, "ERROR") }); at >= 0 {
		diagnosis.Cause = diagnosis.Lines[at]
	}
	return diagnosis
}

func isWarning(line string) bool {
	return strings.HasPrefix(strings.ToUpper(strings.TrimLeft(strings.TrimPrefix(line, "INFO:"), " ")), "WARN")
}

// Diagnose tells why the attempt failed.
func (a Attempt) Diagnose() Diagnosis { return Diagnose(a.Error, a.Lines) }
