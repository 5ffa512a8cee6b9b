# yaml-language-server: $schema=../../generated/editor/operations.json
# Virtual machines, where they differ from containers; guests.yaml has what they share. docs/policy.md explains the format.

# Power
POST /nodes/{node}/qemu/{vmid}/status/start:
  summary: Start a VM
  keywords: [boot, power on, turn on, bring up, launch, spin up]
  tier: lifecycle
  affects: guest
  allow: [timeout]
  refuse: [skiplock=1, "stateuri|migratedfrom|migration_network|migration_type|targetstorage|force-cpu|nets-host-mtu|with-conntrack-state"]
POST /nodes/{node}/qemu/{vmid}/status/shutdown:
  summary: Shut a VM down cleanly
  keywords: [graceful, power off, halt, turn off, stop, acpi]
  tier: lifecycle
  affects: guest
  allow: [timeout, forceStop]
  refuse: ["skiplock|keepActive=1"]
  destructive: [forceStop=1]
  loses: if it does not shut down in time its power is cut, and unsaved data is lost
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/stop: [forceStop=1]
  preflight: [ha-shutdown]
POST /nodes/{node}/qemu/{vmid}/status/stop:
  summary: Cut a VM's power
  keywords: [stop, kill, force off, hung, frozen, stuck, unresponsive, pull plug, hard, "won't shut down", not responding]
  tier: lifecycle
  affects: guest
  allow: [overrule-shutdown, timeout]
  refuse: ["skiplock|keepActive=1", migratedfrom]
  destructive: true
  loses: whatever it has not written to disk is lost
  work_of:
    stop_task: [overrule-shutdown=1]
POST /nodes/{node}/qemu/{vmid}/status/reboot:
  summary: Reboot a VM cleanly, applying its pending changes
  keywords: [restart]
  tier: lifecycle
  affects: guest
  allow: [timeout]
POST /nodes/{node}/qemu/{vmid}/status/reset:
  summary: Reset a VM as its reset button would
  keywords: [hard reboot, frozen, hung, power cycle, force restart]
  tier: lifecycle
  affects: guest
  refuse: [skiplock=1]
  destructive: true
  loses: whatever it has not written to disk is lost
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/stop: true
    POST /nodes/{node}/qemu/{vmid}/status/reboot: true
POST /nodes/{node}/qemu/{vmid}/status/suspend:
  summary: Pause a VM, or hibernate it to disk
  keywords: [suspend, freeze]
  tier: lifecycle
  affects: guest
  allow: [todisk, statestorage]
  refuse: [skiplock=1]
POST /nodes/{node}/qemu/{vmid}/status/resume:
  summary: Resume a paused VM
  keywords: [unpause, wake, continue, suspended, hibernated]
  tier: lifecycle
  affects: guest
  refuse: ["skiplock|nocheck=1"]
  preflight: [resume]

# Snapshots
POST /nodes/{node}/qemu/{vmid}/snapshot:
  summary: Take a snapshot of a VM
  keywords: [create, checkpoint, save state, before upgrade, restore point]
  tier: lifecycle
  affects: guest
  allow: [snapname, description, vmstate]

# Copying, moving and deleting
POST /nodes/{node}/qemu/{vmid}/clone:
  summary: Clone a VM or a template to a new id
  keywords: [copy, duplicate, deploy, linked clone, full clone, from template]
  tier: lifecycle
  affects: clone
  allow: [newid, description, full, pool, snapname, storage, target, bwlimit, name, format]
  preflight: [disk-format]
POST /nodes/{node}/qemu/{vmid}/migrate:
  summary: Migrate a VM to another node
  keywords: [move, live migration, different host, relocate, transfer]
  tier: lifecycle
  affects: [guest, moved]
  allow: [target, online, bwlimit, with-local-disks, targetstorage, with-conntrack-state, migration_type=secure, force=0]
  preflight: [target-bridges, conntrack, move-downtime]
POST /nodes/{node}/qemu/{vmid}/remote_migrate:
  summary: Send a VM to another cluster
  keywords: [remote migration, different cluster, cross-cluster, site, move]
  tier: all
  affects: [guest, none]
  destructive: true
  loses: its disks are copied to another cluster, and with delete it is removed here
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/migrate: true
    DELETE /nodes/{node}/qemu/{vmid}: [delete=1]
# Proxmox refuses to shrink a disk.
PUT /nodes/{node}/qemu/{vmid}/resize:
  summary: Grow a VM's disk
  keywords: [resize, extend, enlarge, expand, more space, add gb, size, full]
  tier: lifecycle
  affects: guest
  allow: [disk, size, digest]
  refuse: [skiplock=1]
POST /nodes/{node}/qemu/{vmid}/move_disk:
  summary: Move a VM's disk to another storage or another VM
  keywords: [storage migration, reassign, different datastore, disk, transfer, convert format, qcow2, raw]
  tier: lifecycle
  affects: [guest, "guest:target-vmid"]
  allow: [disk, format, storage, bwlimit, digest, delete=0]
  destructive: [delete=1, target-vmid]
  loses: the original is deleted after the copy, or the VM gives the disk away
  cases:
    - {when: ["!target-vmid"], does: Move a VM's disk to another storage}
    - {when: [delete=1], loses: the original is deleted after the copy}
    - {when: [target-vmid], does: Give a VM's disk to another VM, loses: this VM no longer has the disk}
  preflight: [disk-format]
DELETE /nodes/{node}/qemu/{vmid}:
  summary: Delete a VM with its disks
  keywords: [destroy, remove, purge, decommission, permanently]
  tier: all
  affects: guest
  refuse: [skiplock=1]
  destructive: true
  loses: its disks, snapshots and settings are deleted for good

# Consoles and internals
POST /nodes/{node}/qemu/{vmid}/monitor: {denied: "runs QEMU monitor commands, which read and write files on the host"}
POST /nodes/{node}/qemu/{vmid}/dbus-vmstate: {denied: controls a helper that only Proxmox's own migration may use}

# Creating and changing. Disks and devices are allowed key by key, so that a key that an update adds is not harmless by default.
POST /nodes/{node}/qemu:
  summary: Create a VM, or restore one from a backup
  keywords: [new, provision, recover, import, qmrestore, install, windows, linux, spin up, build, pbs, deleted, bring back]
  tier: lifecycle
  affects: [created, disks, "volume:archive"]
  allow:
    - "vmid|pool|storage|start|unique|bwlimit|live-restore|import-working-storage|protection"
    - "archive=@:backup/*"
    - "force|template|ha-managed=0"
    - "name|description|tags|onboot|startup"
    - "cores|sockets|vcpus|memory|balloon|shares|cpulimit|cpuunits"
    - "acpi|agent|allow-ksm|arch|audio0|autostart|bios|boot|bootdisk|cpu|freeze|hotplug|keyboard|kvm|localtime"
    - "machine|migrate_downtime|migrate_speed|net#|numa|numa#|ostype|reboot|rng0|scsihw|smbios1|smp"
    - "spice_enhancements|startdate|tablet|tdf|vga|vmgenid|vmstatestorage|watchdog"
    - "cipassword|citype|ciupgrade|ciuser|sshkeys|ipconfig#|nameserver|searchdomain"
    - "ide#|sata#|scsi#|virtio#.file=@:#|@:#.#|none|@:iso/*|@:cloudinit"
    - "cdrom=none|@:iso/@"
    - "ide#|sata#|scsi#|virtio#.import-from=@:import/*|@:iso/*"
    # A disk of an ESXi storage. Of Proxmox's own volumes, only a linked clone has as many parts, and it begins with an id.
    - "ide#|sata#|scsi#|virtio#.import-from=@:*/*/*.vmdk & !ide#|sata#|scsi#|virtio#.import-from=@:#/*|*../*"
    - "serial#=socket"
    - "usb#.host=spice"
    - "ide#|sata#|scsi#|virtio#.aio|backup|cache|detect_zeroes|discard|format|iothread|media|queues|replicate|rerror|werror|ro|serial|size|ssd|wwn|model|product|vendor"
    - "ide#|sata#|scsi#|virtio#.bps*|mbps*|iops*"
    - "efidisk0|tpmstate0.file=@:#|@:#.#"
    - "efidisk0|tpmstate0.efitype|format|ms-cert|pre-enrolled-keys|size|version"
  raise: ["cicustom|affinity|hugepages|keephugepages|amd-sev|intel-tdx", "template|ha-managed=1"]
  refuse:
    - "args|hookscript|lock|parallel#"
    - "serial#!=socket"
    - "ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0|unused#.file=/*"
    - "ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0.import-from=/*"
    - "cdrom=/*|*=/*|*,/*"
    - "archive!=@:*"
  destructive: [force=1]
  loses: the VM that has this id now is overwritten, with its disks and snapshots
  cases:
    - {when: [archive], does: Restore a VM from a backup}
    - {when: ["!archive"], does: Create a VM}
  amounts_to:
    DELETE /nodes/{node}/qemu/{vmid}: [force=1]
    POST /nodes/{node}/qemu/{vmid}/status/start: ["start|live-restore=1"]
  preflight: [ssh-keys, tags, addresses, disk-format]
  work_of:
    create_vm: ["!archive"]
    vm_create_qemu: ["!archive"]
    restore_backup: [archive]
    restore_guest: [archive]
    add_ha_resource: [ha-managed=1]
# Cloud-init, boot order and media decide what code the VM runs next, so they need tier all.
PUT /nodes/{node}/qemu/{vmid}/config:
  summary: "Change a VM's settings: CPU, memory, disks, network, tags or cloud-init"
  keywords:
    [edit, configure, rename, ram, cores, attach, iso, boot order, more memory, add, give, assign, limit, autostart, start at boot, onboot,
     startup order, notes, description, protection, protect from deletion, vlan tag, bridge, network card, static ip, name, mount iso, eject,
     cdrom, passthrough, gpu, pci, usb, ballooning, bios, uefi, tpm, cpu type, ssh key, enable guest agent, throttle, display, add disk,
     prevent accidental deletion, unlock, lock]
  tier: lifecycle
  affects: [guest, settings, disks]
  allow: &vm-allow
    - "name|description|tags|onboot|startup"
    - "cores|sockets|vcpus|memory|balloon|shares|cpulimit|cpuunits"
    - "digest|revert"
    - protection=1
    - force=0
    - "delete=name|description|tags|onboot|startup|cores|sockets|vcpus|memory|balloon|shares|cpulimit|cpuunits"
  raise: &vm-raise
    - "acpi|agent|allow-ksm|arch|audio0|autostart|bios|boot|bootdisk|cpu|freeze|hotplug|keyboard|kvm|localtime"
    - "machine|migrate_downtime|migrate_speed|net#|numa|numa#|ostype|reboot|rng0|scsihw|smbios1|smp"
    - "spice_enhancements|startdate|tablet|tdf|vga|vmgenid|vmstatestorage|watchdog"
    - "cipassword|citype|ciupgrade|ciuser|sshkeys|ipconfig#|nameserver|searchdomain|cicustom"
    - "affinity|hugepages|keephugepages"
    - "ide#|sata#|scsi#|virtio#.file=@:#|@:#.#|none|@:iso/*|@:cloudinit"
    - "cdrom=none|@:iso/@"
    - "ide#|sata#|scsi#|virtio#.import-from=@:import/*|@:iso/*"
    - "serial#=socket"
    - "ide#|sata#|scsi#|virtio#.aio|backup|cache|detect_zeroes|discard|format|iothread|media|queues|replicate|rerror|werror|ro|serial|size|ssd|wwn|model|product|vendor"
    - "ide#|sata#|scsi#|virtio#.bps*|mbps*|iops*"
    - "delete=cipassword|citype|ciupgrade|ciuser|sshkeys|ipconfig#|nameserver|searchdomain|cicustom"
    - "delete=acpi|agent|allow-ksm|arch|audio0|autostart|bios|boot|bootdisk|cpu|freeze|hotplug|keyboard|kvm|localtime"
    - "delete=machine|migrate_downtime|migrate_speed|net#|numa|numa#|ostype|reboot|rng0|scsihw|smbios1|smp"
    - "delete=spice_enhancements|startdate|tablet|tdf|vga|vmgenid|vmstatestorage|watchdog"
  refuse: &vm-refuse
    - "args|hookscript|lock|parallel#"
    - "serial#!=socket"
    - "ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0|unused#.file=/*"
    - "ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0.import-from=/*"
    - "cdrom=/*|*=/*|*,/*"
    - skiplock=1
  destructive: &vm-destructive ["delete=unused#|protection|efidisk0|tpmstate0|vmstate", "force|template=1", protection=0]
  loses: a disk may be deleted with its data, or the VM loses its protection or becomes a template
  cases: &vm-cases
    - {when: ["delete=unused#"], loses: the unused disk is deleted with its data}
    - {when: [delete=vmstate], loses: "its saved memory is deleted, so it cannot resume where it was"}
    - {when: ["delete=ide#|sata#|scsi#|virtio# & !force=1"], loses: "the VM loses the drive; a disk of its own stays as an unused one, unless it is for cloud-init"}
    - {when: ["delete=efidisk0|tpmstate0 & !force=1"], loses: "the VM loses its UEFI variables or its TPM, and may no longer boot"}
    - when: ["delete=ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0 & force=1", "force=1 & delete=ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0"]
      loses: the disk is deleted with its data, though it is attached
    - {when: [revert], does: Drop pending changes}
    - {when: [protection=0, delete=protection], loses: the VM and its disks can then be deleted}
    - {when: [template=1], loses: "the VM becomes a template, which can never be started again"}
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/config: true
    POST /nodes/{node}/qemu/{vmid}/template: [template=1]
    PUT /nodes/{node}/qemu/{vmid}/unlink: ["delete=unused#", force=1]
  preflight: &vm-preflight [ssh-keys, unused-disk, addresses, disk-format]
  work_of: &vm-work
    update_guest: true
    update_guest_tags: [tags, delete=tags]
    update_guest_device:
      - "net#|hostpci#|usb#|virtiofs#|numa#|audio0|rng0|vga|watchdog|smbios1|agent"
      - "ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0 & ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0.file!=@:#|@:#.#"
    set_cloud_init:
      - "ciuser|cipassword|sshkeys|ipconfig#|nameserver|searchdomain|cicustom|citype|ciupgrade"
      - "delete=ciuser|cipassword|sshkeys|ipconfig#|nameserver|searchdomain|cicustom|citype|ciupgrade"
    add_disk: ["ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0 & ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0.file=@:#|@:#.#"]
    delete_unused_disk: ["delete=unused#", "force=1 & delete=ide#|sata#|scsi#|virtio#|efidisk0|tpmstate0"]
    revert_pending_changes: [revert]
POST /nodes/{node}/qemu/{vmid}/config:
  summary: Change a VM's settings as a task, for hot-plugging or allocating disks
  keywords: [add disk, import, attach, second disk, extra, importdisk, hotplug, network card]
  tier: lifecycle
  affects: [guest, settings, disks]
  allow:
    - "name|description|tags|onboot|startup"
    - "cores|sockets|vcpus|memory|balloon|shares|cpulimit|cpuunits"
    - "digest|revert"
    - protection=1
    - force=0
    - "delete=name|description|tags|onboot|startup|cores|sockets|vcpus|memory|balloon|shares|cpulimit|cpuunits"
    - "background_delay|import-working-storage"
  raise: *vm-raise
  refuse: *vm-refuse
  destructive: *vm-destructive
  loses: a disk may be deleted with its data, or the VM loses its protection or becomes a template
  cases: *vm-cases
  amounts_to:
    PUT /nodes/{node}/qemu/{vmid}/config: true
    POST /nodes/{node}/qemu/{vmid}/template: [template=1]
    PUT /nodes/{node}/qemu/{vmid}/unlink: ["delete=unused#", force=1]
  preflight: *vm-preflight
  work_of: *vm-work
PUT /nodes/{node}/qemu/{vmid}/unlink:
  summary: Detach disks from a VM, or delete them
  keywords: [remove disk, unused, unattach]
  tier: all
  affects: guest
  destructive: true
  loses: unused disks, and with force attached ones, are deleted with their data
  cases:
    - {when: [force=1, "idlist=unused#"], does: Delete disks of a VM, loses: they are deleted with their data}
    - {when: ["idlist!=unused# & !force=1"], does: Detach disks from a VM, loses: "the VM loses the attached ones, and its own stay as unused disks"}
  amounts_to:
    PUT /nodes/{node}/qemu/{vmid}/config: true
  work_of:
    update_guest: true
    delete_unused_disk: ["idlist=unused#", force=1]
GET /nodes/{node}/qemu/{vmid}/cloudinit:
  summary: "Show a VM's cloud-init settings, current and pending"
  keywords: [ciuser, ssh keys, ipconfig]
  tier: read
GET /nodes/{node}/qemu/{vmid}/cloudinit/dump:
  summary: Show the cloud-init user, network or meta data that a VM gets
  keywords: [generated, yaml, userdata]
  tier: read
  unredactable: true
PUT /nodes/{node}/qemu/{vmid}/cloudinit:
  summary: Rebuild a VM's cloud-init drive from its settings
  keywords: [regenerate, apply, refresh, image]
  tier: lifecycle
  affects: guest
