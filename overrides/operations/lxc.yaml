# yaml-language-server: $schema=../../generated/editor/operations.json
# Containers, where they differ from VMs; guests.yaml has what they share. docs/policy.md explains the format.

# Power
POST /nodes/{node}/lxc/{vmid}/status/start:
  summary: Start a container
  keywords: [boot, power on, turn on, bring up, launch, spin up]
  tier: lifecycle
  affects: guest
  allow: [debug]
  refuse: [skiplock=1]
POST /nodes/{node}/lxc/{vmid}/status/shutdown:
  summary: Shut a container down cleanly
  keywords: [graceful, power off, halt, turn off, stop, acpi]
  tier: lifecycle
  affects: guest
  allow: [timeout, forceStop]
  destructive: [forceStop=1]
  loses: if it does not shut down in time its power is cut, and unsaved data is lost
  amounts_to:
    POST /nodes/{node}/lxc/{vmid}/status/stop: [forceStop=1]
  preflight: [ha-shutdown]
POST /nodes/{node}/lxc/{vmid}/status/stop:
  summary: Stop a container at once, killing its processes
  keywords: [stop, kill, force off, hung, frozen, stuck, unresponsive, pull plug, hard, "won't shut down", not responding]
  tier: lifecycle
  affects: guest
  allow: [overrule-shutdown]
  refuse: [skiplock=1]
  destructive: true
  loses: whatever it has not written to disk is lost
  work_of:
    stop_task: [overrule-shutdown=1]
POST /nodes/{node}/lxc/{vmid}/status/reboot:
  summary: Reboot a container, applying its pending changes
  keywords: [restart]
  tier: lifecycle
  affects: guest
  allow: [timeout]
  preflight: [container-reboot]
POST /nodes/{node}/lxc/{vmid}/status/suspend: {summary: Suspend a container, keywords: [pause, freeze], tier: lifecycle, affects: guest}
POST /nodes/{node}/lxc/{vmid}/status/resume:
  summary: Resume a paused container
  keywords: [unpause, wake, continue, suspended, hibernated]
  tier: lifecycle
  affects: guest

# Snapshots
POST /nodes/{node}/lxc/{vmid}/snapshot:
  summary: Take a snapshot of a container
  keywords: [create, checkpoint, save state, before upgrade, restore point]
  tier: lifecycle
  affects: guest
  allow: [snapname, description]

# Copying, moving and deleting
POST /nodes/{node}/lxc/{vmid}/clone:
  summary: Clone a container or a template to a new id
  keywords: [copy, duplicate, deploy, linked clone, full clone, from template]
  tier: lifecycle
  affects: clone
  allow: [newid, description, full, pool, snapname, storage, target, bwlimit, hostname]
POST /nodes/{node}/lxc/{vmid}/migrate:
  summary: Migrate a container to another node
  keywords: [move, different host, relocate, transfer]
  tier: lifecycle
  affects: [guest, moved]
  allow: [target, online, bwlimit, restart, timeout, target-storage]
  preflight: [target-bridges, move-downtime]
POST /nodes/{node}/lxc/{vmid}/remote_migrate:
  summary: Send a container to another cluster
  keywords: [remote migration, different cluster, cross-cluster, site, move]
  tier: all
  affects: [guest, none]
  destructive: true
  loses: its disks are copied to another cluster, and with delete it is removed here
  amounts_to:
    POST /nodes/{node}/lxc/{vmid}/migrate: true
    DELETE /nodes/{node}/lxc/{vmid}: [delete=1]
  preflight: [move-downtime]
# Proxmox refuses to shrink a disk.
PUT /nodes/{node}/lxc/{vmid}/resize:
  summary: Grow a container's root disk or mount point
  keywords: [resize, extend, enlarge, expand, more space, add gb, size, full, rootfs]
  tier: lifecycle
  affects: guest
  allow: [disk, size, digest]
POST /nodes/{node}/lxc/{vmid}/move_volume:
  summary: Move a container's volume to another storage or another container
  keywords: [storage migration, reassign, different datastore, disk, transfer, rootfs, mount point]
  tier: lifecycle
  affects: [guest, "guest:target-vmid"]
  allow: [volume, storage, bwlimit, digest, delete=0]
  destructive: [delete=1, target-vmid]
  loses: the original is deleted after the copy, or the container gives the disk away
  cases:
    - {when: ["!target-vmid"], does: Move a container's volume to another storage}
    - {when: [delete=1], loses: the original is deleted after the copy}
    - {when: [target-vmid], does: Give a container's volume to another container, loses: this container no longer has the volume}
DELETE /nodes/{node}/lxc/{vmid}:
  summary: Delete a container with its disks
  keywords: [destroy, remove, purge, decommission, permanently]
  tier: all
  affects: guest
  destructive: true
  loses: its disks, snapshots and settings are deleted for good
  amounts_to:
    POST /nodes/{node}/lxc/{vmid}/status/stop: [force=1]

# Consoles and internals
GET /nodes/{node}/lxc/{vmid}/interfaces: {summary: Show a running container's IP and MAC addresses, keywords: [network, dhcp, ipv4, ipv6], tier: read}

# Creating and changing
# Proxmox VE 8 makes a privileged container unless told otherwise.
POST /nodes/{node}/lxc:
  summary: Create a container from a template, or restore one from a backup
  keywords: [new, provision, recover, unprivileged, spin up, debian, ubuntu, alpine, pbs, deleted, bring back]
  tier: lifecycle
  affects: [created, disks, "volume:ostemplate"]
  allow:
    - "vmid|pool|storage|start|unique|bwlimit|restore|ignore-unpack-errors|protection|password|ssh-public-keys"
    - "ostemplate=@:vztmpl/*|@:backup/*"
    - "force|template|ha-managed=0"
    - unprivileged=1
    - "hostname|description|tags|onboot|startup"
    - "cores|memory|swap|cpulimit|cpuunits"
    - "arch|cmode|console|debug|nameserver|net#|ostype|searchdomain|timezone|tty"
    - "rootfs|mp#.volume=@:#|@:#.#"
    - "rootfs|mp#.acl|backup|mountoptions|mp|quota|replicate|ro|size"
    - "features.nesting|keyctl"
  raise: [unprivileged=0, "!unprivileged=1 & !restore=1", "entrypoint|env", "template|ha-managed=1"]
  refuse: ["hookscript|lock|dev#", "rootfs|mp#|unused#.volume=/*", "ostemplate!=@:*"]
  destructive: [force=1]
  loses: the container that has this id now is overwritten, with its snapshots and all its volumes, also mount points that the backup lacks
  cases:
    - {when: [restore=1], does: Restore a container from a backup}
    - {when: ["!restore=1"], does: Create a container from a template}
  amounts_to:
    DELETE /nodes/{node}/lxc/{vmid}: [force=1]
    POST /nodes/{node}/lxc/{vmid}/status/start: [start=1]
  preflight: [ssh-keys, tags, addresses, restore]
  work_of:
    create_container: ["!restore=1"]
    restore_backup: [restore=1]
    restore_guest: [restore=1]
    add_ha_resource: [ha-managed=1]
PUT /nodes/{node}/lxc/{vmid}/config:
  summary: "Change a container's settings: CPU, memory, mount points, network or tags"
  keywords:
    [edit, configure, rename, ram, cores, more memory, add, give, assign, limit, autostart, start at boot, onboot, startup order, notes,
     description, protection, protect from deletion, vlan tag, bridge, network card, static ip, name, hostname, nesting, features, swap,
     bind mount, dns, docker, prevent accidental deletion, unlock, lock]
  tier: lifecycle
  affects: [guest, settings, disks]
  allow:
    - "hostname|description|tags|onboot|startup"
    - "cores|memory|swap|cpulimit|cpuunits"
    - "digest|revert"
    - protection=1
    - "delete=hostname|description|tags|onboot|startup|cores|memory|swap|cpulimit|cpuunits"
  raise:
    - "arch|cmode|console|debug|nameserver|net#|ostype|searchdomain|timezone|tty"
    - "entrypoint|env"
    - "features.nesting|keyctl"
    - "mp#.volume=@:#|@:#.#"
    - "mp#.acl|backup|mountoptions|mp|quota|replicate|ro|size"
    - "delete=arch|cmode|console|debug|nameserver|net#|ostype|searchdomain|timezone|tty|entrypoint|env|features"
  refuse: ["hookscript|lock|dev#", "rootfs|mp#|unused#.volume=/*"]
  destructive: ["delete=unused#|protection", template=1, protection=0]
  loses: a volume may be deleted with its data, or the container loses its protection or becomes a template
  cases:
    - {when: ["delete=unused#"], loses: the unused volume is deleted with its data}
    - {when: ["delete=mp#"], loses: the container loses the mount point; a volume of its own stays as an unused one}
    - {when: [protection=0, delete=protection], loses: the container and its volumes can then be deleted}
    - {when: [template=1], loses: "the container becomes a template, which can never be started again"}
  amounts_to:
    POST /nodes/{node}/lxc/{vmid}/template: [template=1]
  preflight: [unused-disk, addresses]
  work_of:
    update_guest: true
    update_guest_tags: [tags, delete=tags]
    update_guest_device: ["net#|features", "rootfs|mp# & rootfs|mp#.volume!=@:#|@:#.#"]
    add_disk: ["rootfs|mp# & rootfs|mp#.volume=@:#|@:#.#"]
    delete_unused_disk: ["delete=unused#"]
    revert_pending_changes: [revert]
