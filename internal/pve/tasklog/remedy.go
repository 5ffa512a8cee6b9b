package tasklog

// knownCause is a cause that has a remedy. One without a remedy keeps the entries after it from a line that only looks like theirs.
type knownCause struct {
	form   form
	remedy string
}

// knownCauses has the particular before the general. A wrong remedy is worse than none, so each form names what failed as well as how.
var knownCauses = [...]knownCause{
	// The cluster
	{form{`/etc/pve/\S+( -|:| failed -) (input/output error|no space left|transport endpoint)`},
		"The cluster's file system failed: check the service pve-cluster, and that the node's root disk is not full."},
	{form{`in error state, must be disabled`}, "HA has given up on the guest: set its HA state to disabled, mend what made it fail, then set it to started."},
	{form{`host key verification failed`, `remote host identification has changed`, `permission denied \(publickey`},
		"SSH between the nodes is broken: run pvecm updatecerts on both, and test ssh as root."},
	{form{`ssh: connect to host`, `can't connect to destination address`}, "The other node does not answer on SSH: check that it is up, and its sshd, network and firewall."},
	{form{`too old to run machine type`}, "That node's QEMU is older than the VM's machine version: update the node, or give the VM an older machine version."},

	// Locks
	{form{`can't acquire lock '(/var)?/run/vzdump\.lock'`}, "Another backup held the node too long: see why it is slow or stuck, or move the schedules apart."},
	{form{`is locked \(`}, "The guest is locked: wait for the task that holds it, or if none runs, use qm unlock or pct unlock on its node."},
	{form{`can't lock file .*got timeout`, `got lock request timeout`}, "Another task held the guest or storage: let it end or stop it, then try again."},

	// Storage
	{form{`vfio.*(no space left|input/output error)`, `inotify`, `keyring`}, ""},
	{form{`no space left`, `out of (data )?space`, `not enough space`, `disk quota exceeded`, `insufficient free space`, `free space in thin pool`, `\benospc\b`},
		"The storage is full, or the folder for temporary files is: free space there or enlarge it, then try again."},
	{form{`_t(meta|data) is active`},
		"The thin pool's parts were activated without it, often by a check that timed out at boot: on the node, deactivate its _tmeta and _tdata volumes with lvchange -an, then activate the pool with lvchange -ay."},
	{form{`key must be loaded`, `key not loaded`, `key is not loaded`}, "The ZFS dataset is encrypted, and its key is not loaded: run zfs load-key on the node that reports it."},
	{form{`cannot send .*encrypted dataset`}, "Proxmox cannot send an encrypted ZFS dataset: move the disk to another storage first, or back up and restore."},
	{form{`is not most recent snapshot`, `more recent snapshots (or bookmarks )?exist`},
		"This storage rolls back only to the newest snapshot. Going further means deleting the newer ones for good; a backup first keeps the present state."},
	{form{`storage '[^']*' is not available on node`}, "The storage is limited to other nodes: add this node to the storage's nodes, or choose another storage."},
	{form{`storage '[^']*' is disabled`}, "The storage is disabled: enable it, or choose another."},
	{form{`storage '[^']*' does not exist`}, "No storage has that name: add it again, or change the settings that name it."},
	{form{`no such pool available`, `cannot import '.*no such pool`}, "The node has no ZFS pool of that name: import it, or limit the storage to the nodes that have it."},
	{form{`backup owner check failed`}, "The backup group belongs to another user or token: change its owner on the backup server."},
	{form{`missing .*datastore\.prune`, `^prune .*permission check failed`},
		"The backup was made, but the storage's user may not prune: grant it Datastore.Prune on the backup server, or keep all backups here and prune there."},
	{form{`fingerprint .*(not verified|does not match|mismatch)`, `certificate verify failed`},
		"A certificate is not trusted or has changed: verify it, then update the fingerprint of the storage or remote."},
	{form{`error fetching datastores - 40[13]`}, "The backup server refused the storage's credentials: check its user or token, the secret and the rights on the datastore."},
	{form{`storage '[^']*' is not online`, `mount error`, `stale file handle`, `error fetching datastores`},
		"The node cannot reach the storage: check its server, the network and its credentials (pvesm status)."},
	{form{`expected to be a mount point but is not mounted`}, "The storage's disk or share is not mounted: mount it on the node."},
	{form{`(mirror|block job).*input/output error`}, "The copy could not be read or written: check that the target has room, and both storages in the kernel log."},
	{form{`input/output error`, `\bi/o error`}, "A disk or its link fails: check SMART, the pool's state and the kernel log before you try again."},
	{form{`read-only file system`}, "The file system is read-only, often after an error: check the kernel log and the mount."},
	{form{`snapshot feature is not available`}, "A disk's storage or format takes no snapshots: move it to qcow2, ZFS, LVM-thin or Ceph. A container must have no bind mount."},
	{form{`snapshot '[^']*' does not exist$`}, "The guest has no snapshot of that name: list its snapshots."},
	{form{`snapshot name '.*already used`}, "The guest has a snapshot of that name: choose another."},
	{form{`dataset already exists`, `(volume|image|file) .*already exists`, `(vm|ct) \d+ already exists`},
		"The name or id is taken, perhaps by what an earlier attempt left: choose another, or see whose it is."},
	{form{`still in use by linked clone`}, "Linked clones rest on this template: delete them or move their disks to another storage first."},
	{form{`volume '[^']*\.iso' does not exist`}, "The ISO in the guest's drive is gone: eject it, or put it back."},
	{form{`no such logical volume`, `no such volume`, `volume '[^']*' does not exist`},
		"A volume is not on this node: check that its storage is mounted, and whether the volume is on another node or was deleted."},
	{form{`shrinking disks is not supported`}, "A disk can only grow: give a size above the present one."},
	{form{`checksum mismatch`, `wrong checksum`}, "The data does not match its checksum: check the source and the checksum, and fetch or back it up again."},

	// Containers
	{form{`cannot mknod: operation not permitted`},
		"The archive holds device nodes, which an unprivileged container may not have: use an archive without them, or make the container privileged."},
	{form{`unsupported .*(debian|ubuntu|devuan|fedora|centos|suse|openeuler|alpine|rocky|alma).* (version|release)`},
		"The node's Proxmox does not know this release of the distribution: update the node (pve-container), or use another release."},
	{form{`unable to detect os distribution`, `no such os type`},
		"Proxmox does not know the container's distribution: use a system template, or set ostype to unmanaged."},
	{form{`tar: \S*\.tmp\S*: cannot open: permission denied`},
		"An unprivileged container's backup cannot use the storage's temporary folder: set a local tmpdir in /etc/vzdump.conf, or open the share to mapped users."},
	{form{`(mkdir|mount\.nfs:?|unable to (create|open)).* '?/mnt/pve/.*permission denied`},
		"The share refuses root's writes: check the export's root squashing, and the folder's owner."},

	// Guests
	{form{`cannot allocate memory`, `out of memory`, `hugepage allocation failed`}, "The node lacks free memory: stop or move other guests, or give this one less."},
	{form{`max \d+ vcpus allowed`}, "The VM has more vCPUs than the node has threads: give it fewer, or use a larger node."},
	{form{`guest agent is not running`, `'guest-(ping|fsfreeze-\w+)' failed - got timeout`}, "The guest agent does not answer: start it inside the VM, or turn the agent option off."},
	{form{`powerdown failed`, `container did not stop`}, "The guest ignored the shutdown: check its ACPI handling or agent, allow more time, or stop it."},
	{form{`bridge '[^']*' does not exist`}, "The guest's bridge is missing on this node: create it, or give the NIC another."},
	{form{`no physical interface on bridge`}, "A NIC with a VLAN tag needs a bridge that is VLAN aware or has a port: change the bridge, or take the tag off."},
	{form{`kvm virtuali[sz]ation configured, but not available`}, "Turn on VT-x or AMD-V in the firmware, or nesting on the outer host."},
	{form{`host doesn't support requested feature`}, "The node's CPU lacks a feature: choose a CPU type that all nodes have."},
	{form{`iommu not present`, `no iommu detected`}, "Passthrough needs the IOMMU: turn it on in the firmware and on the kernel's command line."},
	{form{`no pci device found`}, "The passed-through device is not at that address on this node: correct the address or mapping, or remove the device."},
	{form{`uses local (devices|resources)`}, "A passed-through device ties the guest to its node: use a resource mapping, or remove the device."},
	{form{`local cdrom`}, "A local ISO is attached: eject it, then try again."},
	{form{`can't live migrate attached local disks`}, "The guest has local disks: migrate with its local disks, or move them to shared storage."},
	{form{`local bind mount`}, "A bind mount ties the container to its node: remove it, or mark it shared if every node has that path."},
	{form{`without --online`, `lxc live migration`}, "A running VM migrates only online, and a running container only with a restart."},
	{form{`protection mode enabled`}, "The guest is protected: turn protection off first, if it should really go."},
	{form{`if it's a template`}, "A template cannot run: clone it, and start the clone."},
	{form{`(vm|ct) \d+ already running`}, "The guest was running already; nothing needs doing."},
	{form{`unable to find vm`}, "The job names a guest that is gone: take it out of the job."},
	{form{`qmp command .*(got timeout|timeout after)`}, "QEMU answered too slowly: check the node's I/O wait and the storages in use, then try again."},

	// Others
	{form{`permission check failed \(/`}, "The task's user or token lacks that privilege: grant it on that path."},
	{form{`enterprise\.proxmox\.com.*(401|not signed)`}, "The enterprise repository needs a subscription: add one, or switch to the no-subscription repository."},
	{form{`error 404`, `awaiting response\.\.\. 404`}, "The server has no file at that address: check the URL."},
	{form{`qmp socket`, `ipcc_send_rec`, `\.sock`}, ""},
	{form{`no route to host`, `connection refused`, `connection timed out`, `network is unreachable`, `name resolution`, `failure resolving`, `unable to resolve host`},
		"The other side cannot be reached: check that it is up, and the network, DNS and firewall between."},
	{form{`interrupted by signal`, `received interrupt`}, "Someone stopped the task, or the node shut down: run it again, and look for a lock that it left."},
}

var containerStart = form{`^startup for container '\d+' failed`}

// Remedy says what to do about a known cause. It is empty for any other.
func Remedy(cause string) string { return remedyFor(parse(cause).message, cause) }

// remedyFor goes by the cause alone, never by another line of the log. The verdict only says where to learn more.
func remedyFor(cause, verdict string) string {
	if MeansNoQuorum(cause) {
		return "The node has no quorum, which makes /etc/pve read-only: bring nodes back, and check pvecm status."
	}
	for _, known := range knownCauses {
		if known.form.fits(cause) {
			return known.remedy
		}
	}
	if containerStart.fits(verdict) {
		return "The container did not start: pct start ID --debug on its node shows more."
	}
	return ""
}
