# yaml-language-server: $schema=../generated/editor/privileges.json
# What Proxmox's handlers check beyond the rule in its schema, read from their source. An operation that
# is listed here counts as complete; for any other with a partial rule, doctor answers "unknown".
# Parameters that only root@pam may set are left to the policies.
#
#   rule   "A and B on PATH" or "A or B on PATH"; ", or " joins several. A placeholder that names no parameter stands for any object.
#   when   needed only by a request that matches one of these rules (docs/policy.md)
#   for    needed only in this case, which the request does not show
#   shows  what Proxmox silently leaves out without it
#   extra  too powerful for setup to grant, unless a tool has an argument for it

# Privileges that no rule of the schemas names.
privileges: [Permissions.Modify, Pool.Audit, SDN.Use, VM.Backup, VM.Replicate]

rules:
  # Lists that filter
  - operations:
      - GET /nodes/{node}/qemu
      - GET /nodes/{node}/lxc
      - GET /cluster/replication
      - GET /nodes/{node}/replication
      - GET /cluster/backup-info/not-backed-up
      - GET /cluster/backup/{id}/included_volumes
    needs:
      - rule: VM.Audit on /vms/{guest}
        shows: guests
  - operations:
      - GET /cluster/resources
    needs:
      - rule: VM.Audit on /vms/{guest}
        shows: guests
      - rule: Pool.Audit on /pool/{pool}
        shows: pools
      - rule: Sys.Audit on /nodes/{node}
        shows: nodes' figures
      - rule: Datastore.Audit on /storage/{storage}
        shows: storages
      - rule: SDN.Audit on /sdn/zones/{zone}
        shows: SDN zones
  - operations:
      - GET /nodes
    needs:
      - rule: Sys.Audit on /nodes/{node}
        shows: nodes' figures
  - operations:
      - GET /cluster/mapping/pci
      - GET /cluster/mapping/usb
      - GET /cluster/mapping/dir
    needs:
      - rule: Mapping.Audit or Mapping.Use or Mapping.Modify on /mapping/{kind}/{mapping}
        shows: mappings
  - operations:
      - GET /cluster/log
    needs:
      - rule: Sys.Syslog on /
        shows: other users' entries
  - operations:
      - GET /cluster/options
    needs:
      - rule: Sys.Audit on /
        shows: most options
  - operations:
      - GET /nodes/{node}/network
    needs:
      - rule: SDN.Audit or SDN.Use on /sdn/zones/localnetwork/{bridge}
        shows: bridges
  - operations:
      - GET /pools
    needs:
      - rule: Pool.Audit on /pool/{poolid}
        shows: pools
  - operations:
      - GET /storage
      - GET /nodes/{node}/storage
    needs:
      - rule: Datastore.Audit or Datastore.AllocateSpace on /storage/{storage}
        shows: storages
  - operations:
      - GET /access/acl
    needs:
      - rule: Sys.Audit on /access
        shows: entries
  - operations:
      - GET /access/users
    needs:
      - rule: Sys.Audit or User.Modify on /access/groups
        shows: other users
  - operations:
      - GET /access/groups
    needs:
      - rule: Sys.Audit or User.Modify or Group.Allocate on /access/groups/{group}
        shows: groups
  - operations:
      - GET /access/permissions
    needs:
      - rule: Sys.Audit on /access
        when: ["userid"]

  # The schema states these in full
  - operations:
      - POST /access/users
      - POST /access/domains/{realm}/sync
      - POST /nodes/{node}/qemu/{vmid}/template
      - POST /nodes/{node}/lxc/{vmid}/template
      - POST /nodes/{node}/storage/{storage}/download-url
      - DELETE /pools
      - DELETE /pools/{poolid}
      - GET /nodes/{node}/qemu/{vmid}/vncwebsocket
    needs: []

  # Tasks
  - operations:
      - GET /cluster/tasks
    needs:
      - rule: Sys.Audit on /
        shows: other users' tasks
  - operations:
      - GET /nodes/{node}/tasks
    needs:
      - rule: Sys.Audit on /nodes/{node}
        shows: other users' tasks
  - operations:
      - GET /nodes/{node}/tasks/{upid}/status
      - GET /nodes/{node}/tasks/{upid}/log
    needs:
      - rule: Sys.Audit on /nodes/{node}
        for: another user's task
  - operations:
      - DELETE /nodes/{node}/tasks/{upid}
    needs:
      - rule: Sys.Modify on /nodes/{node}
        for: another user's task

  # VMs
  - operations:
      - POST /nodes/{node}/qemu
    needs:
      - rule: VM.Allocate on /vms/{vmid}, or VM.Allocate on /pool/{pool}
      - rule: VM.PowerMgmt on /vms/{vmid}, or VM.PowerMgmt on /pool/{pool}
        when: ["start=1"]
      - rule: Datastore.AllocateSpace on /storage/{storage}
        when: ["storage"]
      - rule: Datastore.AllocateSpace on /storage/{backup-storage}
        when: ["archive"]
      - rule: VM.Backup on /vms/{owner}
        when: ["archive"]
      - rule: SDN.Use on /sdn/zones/{zone}/{bridge}
        when: ["archive"]
      - rule: Sys.Console on /
        when: ["ha-managed=1"]
        extra: true
      - rule: VM.Config.CPU on /vms/{vmid}, or VM.Config.CPU on /pool/{pool}
        when: ["cores|cpu|cpulimit|cpuunits|numa|numa#|smp|sockets|vcpus"]
      - rule: VM.Config.Memory on /vms/{vmid}, or VM.Config.Memory on /pool/{pool}
        when: ["memory|balloon|shares|allow-ksm"]
      - rule: VM.Config.HWType on /vms/{vmid}, or VM.Config.HWType on /pool/{pool}
        when: ["acpi|hotplug|kvm|machine|scsihw|smbios1|tablet|vga|watchdog|audio0|rng0|serial#|usb#|hostpci#"]
      - rule: VM.Config.Options on /vms/{vmid}, or VM.Config.Options on /pool/{pool}
        when: ["agent|autostart|bios|description|keyboard|localtime|migrate_downtime|migrate_speed|name", "onboot|ostype|protection|reboot|startdate|startup|tags|tdf|template"]
      - rule: VM.Config.Network on /vms/{vmid}, or VM.Config.Network on /pool/{pool}
        when: ["net#"]
      - rule: VM.Config.Cloudinit or VM.Config.Network on /vms/{vmid}, or VM.Config.Cloudinit or VM.Config.Network on /pool/{pool}
        when: ["cicustom|cipassword|citype|ciuser|ciupgrade|ipconfig#|nameserver|searchdomain|sshkeys"]
      - rule: VM.Config.Disk on /vms/{vmid}, or VM.Config.Disk on /pool/{pool}
        when: ["boot|bootdisk|vmstatestorage|virtiofs#"]
  - operations:
      - PUT /nodes/{node}/qemu/{vmid}/config
      - POST /nodes/{node}/qemu/{vmid}/config
    needs:
      - rule: VM.Config.CPU on /vms/{vmid}
        when: ["cores|cpu|cpulimit|cpuunits|numa|numa#|smp|sockets|vcpus"]
      - rule: VM.Config.Memory on /vms/{vmid}
        when: ["memory|balloon|shares|allow-ksm"]
      - rule: VM.Config.HWType on /vms/{vmid}
        when: ["acpi|hotplug|kvm|machine|scsihw|smbios1|tablet|vga|watchdog|audio0|rng0|serial#|usb#|hostpci#"]
      - rule: VM.Config.Options on /vms/{vmid}
        when: ["agent|autostart|bios|description|keyboard|localtime|migrate_downtime|migrate_speed|name", "onboot|ostype|protection|reboot|startdate|startup|tags|tdf|template"]
      - rule: VM.Config.Network on /vms/{vmid}
        when: ["net#"]
      - rule: VM.Config.Cloudinit or VM.Config.Network on /vms/{vmid}
        when: ["cicustom|cipassword|citype|ciuser|ciupgrade|ipconfig#|nameserver|searchdomain|sshkeys"]
      - rule: VM.Config.Disk on /vms/{vmid}
        when: ["boot|bootdisk|vmstatestorage|virtiofs#"]
      - rule: VM.Config.Disk on /vms/{vmid}
        when: ["ide#|sata#|scsi#|virtio#|efidisk#|tpmstate#|unused# & !*.media=cdrom", "delete=unused#"]
      - rule: VM.Config.CDROM on /vms/{vmid}
        when: ["cdrom", "ide#|sata#|scsi#.media=cdrom", "ide#|sata#|scsi#=*cloudinit*"]
      - rule: VM.Config.Cloudinit on /vms/{vmid}
        when: ["ide#|sata#|scsi#=*cloudinit*"]
  - operations:
      - POST /nodes/{node}/qemu
      - PUT /nodes/{node}/qemu/{vmid}/config
      - POST /nodes/{node}/qemu/{vmid}/config
    needs:
      - rule: Datastore.AllocateSpace on /storage/{disk-storage}
        when: ["ide#|sata#|scsi#|virtio#|efidisk#|tpmstate# & !*.media=cdrom", "vmstatestorage"]
      - rule: Datastore.Audit or Datastore.AllocateSpace on /storage/{iso-storage}
        when: ["cdrom", "ide#|sata#|scsi#.media=cdrom"]
      - rule: SDN.Use on /sdn/zones/{zone}/{bridge}
        when: ["net#"]
      - rule: Mapping.Use on /mapping/{kind}/{mapping}
        when: ["hostpci#|usb#.mapping", "virtiofs#"]
        extra: true
      - rule: Sys.Modify on /
        when: ["startup"]
        extra: true
  - operations:
      - POST /nodes/{node}/qemu/{vmid}/clone
      - POST /nodes/{node}/lxc/{vmid}/clone
    needs:
      - rule: Datastore.AllocateSpace on /storage/{storage}
      - rule: SDN.Use on /sdn/zones/{zone}/{bridge}
        for: a guest with a network card
  - operations:
      - PUT /nodes/{node}/qemu/{vmid}/resize
    needs:
      - rule: Datastore.AllocateSpace on /storage/{disk-storage}
  - operations:
      - POST /nodes/{node}/qemu/{vmid}/status/suspend
    needs:
      - rule: VM.Config.Disk on /vms/{vmid}
        when: ["todisk=1"]
      - rule: Datastore.AllocateSpace on /storage/{statestorage}
        when: ["todisk=1"]
  - operations:
      - POST /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/rollback
    pve: [9]
    needs:
      - rule: VM.PowerMgmt on /vms/{vmid}
        when: ["start=1"]
  - operations:
      - POST /nodes/{node}/qemu/{vmid}/move_disk
      - POST /nodes/{node}/lxc/{vmid}/move_volume
    needs:
      - rule: Datastore.AllocateSpace on /storage/{storage}
      - rule: VM.Config.Disk on /vms/{target-vmid}
        when: ["target-vmid"]
  - operations:
      - POST /nodes/{node}/qemu/{vmid}/migrate
    needs:
      - rule: Sys.Audit on /nodes/{any}
        for: keeping a running VM's connections, and learning why a move by HA failed
      - rule: VM.Config.Disk on /vms/{vmid}
        when: ["targetstorage"]
      - rule: Datastore.AllocateSpace on /storage/{disk-storage}
        when: ["targetstorage"]

  # Containers
  - operations:
      - POST /nodes/{node}/lxc
    needs:
      - rule: VM.Allocate on /vms/{vmid}, or VM.Allocate on /pool/{pool}
      - rule: Datastore.AllocateSpace on /storage/{storage}
      - rule: Datastore.AllocateSpace on /storage/{backup-storage}
        when: ["restore=1"]
      - rule: VM.Backup on /vms/{owner}
        when: ["restore=1"]
      - rule: SDN.Use on /sdn/zones/{zone}/{bridge}
        when: ["net#", "restore=1"]
      - rule: Sys.Console on /
        when: ["ha-managed=1"]
        extra: true
      - rule: VM.Config.CPU on /vms/{vmid}, or VM.Config.CPU on /pool/{pool}
        when: ["cores|cpulimit|cpuunits"]
      - rule: VM.Config.Memory on /vms/{vmid}, or VM.Config.Memory on /pool/{pool}
        when: ["memory|swap"]
      - rule: VM.Config.Disk on /vms/{vmid}, or VM.Config.Disk on /pool/{pool}
        when: ["rootfs|mp#"]
      - rule: VM.Config.Network on /vms/{vmid}, or VM.Config.Network on /pool/{pool}
        when: ["net#|hostname|nameserver|searchdomain"]
      - rule: VM.Config.Options on /vms/{vmid}, or VM.Config.Options on /pool/{pool}
        when: ["arch|cmode|console|debug|description|onboot|ostype|protection|startup|tags|timezone|tty|unprivileged"]
  - operations:
      - POST /nodes/{node}/lxc
    pve: [9]
    needs:
      - rule: Sys.Modify on /
        for: a privileged container
        extra: true
  - operations:
      - PUT /nodes/{node}/lxc/{vmid}/config
    needs:
      - rule: VM.Config.CPU on /vms/{vmid}
        when: ["cores|cpulimit|cpuunits"]
      - rule: VM.Config.Memory on /vms/{vmid}
        when: ["memory|swap"]
      - rule: VM.Config.Disk on /vms/{vmid}
        when: ["rootfs|mp#"]
      - rule: VM.Config.Network on /vms/{vmid}
        when: ["net#|hostname|nameserver|searchdomain"]
      - rule: VM.Config.Options on /vms/{vmid}
        when: ["arch|cmode|console|debug|description|onboot|ostype|protection|startup|tags|timezone|tty|unprivileged"]
      - rule: VM.Allocate on /vms/{vmid}
        when: ["features"]
      - rule: Datastore.AllocateSpace on /storage/{disk-storage}
        when: ["rootfs|mp#"]
      - rule: SDN.Use on /sdn/zones/{zone}/{bridge}
        when: ["net#"]
  # Proxmox means to leave out only that key, and refuses the whole request.
  - operations:
      - GET /nodes/{node}/lxc/{vmid}/config
      - GET /nodes/{node}/lxc/{vmid}/pending
    pve: [9]
    needs:
      - rule: VM.Config.Options on /vms/{vmid}
        for: a container with env
        extra: true
  - operations:
      - PUT /nodes/{node}/lxc/{vmid}/resize
    needs:
      - rule: VM.Config.Disk on /vms/{vmid}
      - rule: Datastore.AllocateSpace on /storage/{disk-storage}
  - operations:
      - POST /nodes/{node}/lxc/{vmid}/migrate
    needs:
      - rule: VM.Config.Disk on /vms/{vmid}
        when: ["target-storage"]
      - rule: Datastore.AllocateSpace on /storage/{disk-storage}
        when: ["target-storage"]

  # Many guests at once
  - operations:
      - POST /nodes/{node}/startall
      - POST /nodes/{node}/stopall
      - POST /cluster/bulk-action/guest/start
      - POST /cluster/bulk-action/guest/shutdown
    needs:
      - rule: VM.PowerMgmt on /vms/{vms}
  - operations:
      - POST /nodes/{node}/migrateall
      - POST /cluster/bulk-action/guest/migrate
    needs:
      - rule: VM.Migrate on /vms/{vms}

  # Backups and replication
  - operations:
      - POST /nodes/{node}/vzdump
    needs:
      - rule: VM.Backup on /vms/{vmid}
      - rule: Datastore.AllocateSpace on /storage/{storage}
      - rule: Datastore.Allocate on /storage/{storage}
        when: ["prune-backups"]
        extra: true
      - rule: Datastore.Allocate on /storage/{storage}
        for: a backup that prunes nothing, to a storage whose retention is full
        extra: true
      - rule: Sys.Modify on /
        when: ["bwlimit|ionice|performance"]
        extra: true
      - rule: Sys.Modify on /nodes/{node}
        when: ["stop=1"]
        extra: true
  - operations:
      - POST /cluster/backup
      - PUT /cluster/backup/{id}
    needs:
      - rule: Datastore.Allocate on /storage/{storage}
      - rule: VM.Backup on /pool/{pool}
        when: ["pool"]
  - operations:
      - GET /nodes/{node}/vzdump/defaults
    needs:
      - rule: Datastore.Audit or Datastore.AllocateSpace on /storage/{storage}
  - operations:
      - GET /nodes/{node}/vzdump/extractconfig
    needs:
      - rule: Datastore.AllocateSpace on /storage/{backup-storage}
      - rule: VM.Backup on /vms/{owner}
  - operations:
      - GET /cluster/replication/{id}
      - GET /nodes/{node}/replication/{id}/status
    needs:
      - rule: VM.Audit on /vms/{guest}
  - operations:
      - GET /nodes/{node}/replication/{id}/log
    needs:
      - rule: VM.Audit on /vms/{guest}, or Sys.Audit on /nodes/{node}
  - operations:
      - POST /cluster/replication
      - PUT /cluster/replication/{id}
      - DELETE /cluster/replication/{id}
      - POST /nodes/{node}/replication/{id}/schedule_now
    pve: [9]
    needs:
      - rule: VM.Replicate on /vms/{guest}

  # Volumes
  - operations:
      - GET /nodes/{node}/storage/{storage}/content
    needs:
      - rule: Datastore.AllocateSpace or Datastore.Allocate on /storage/{storage}
        shows: backups
      - rule: VM.Backup on /vms/{vmid}, or Datastore.Allocate on /storage/{storage}
        shows: backups
      - rule: VM.Config.Disk on /vms/{vmid}, or Datastore.Allocate on /storage/{storage}
        shows: guests' disks
  - operations:
      - GET /nodes/{node}/storage/{storage}/content/{volume}
      - PUT /nodes/{node}/storage/{storage}/content/{volume}
    needs:
      - rule: Datastore.Audit or Datastore.AllocateSpace or Datastore.Allocate on /storage/{storage}
      - rule: Datastore.AllocateSpace or Datastore.Allocate on /storage/{storage}
        when: ["volume=*backup/*"]
      - rule: VM.Backup on /vms/{owner}, or Datastore.Allocate on /storage/{storage}
        when: ["volume=*backup/*"]
      - rule: VM.Config.Disk on /vms/{owner}, or Datastore.Allocate on /storage/{storage}
        when: ["volume=*-disk-*"]
  - operations:
      - DELETE /nodes/{node}/storage/{storage}/content/{volume}
    needs:
      - rule: Datastore.AllocateSpace on /storage/{storage}
        when: ["volume=*backup/*"]
      - rule: VM.Backup on /vms/{owner}
        when: ["volume=*backup/*"]
      - rule: Datastore.Allocate on /storage/{storage}
        when: ["volume!=*backup/*"]
  - operations:
      - DELETE /nodes/{node}/storage/{storage}/prunebackups
    needs:
      - rule: Datastore.AllocateSpace on /storage/{storage}
        when: ["vmid"]
      - rule: VM.Backup on /vms/{vmid}
        when: ["vmid"]
      - rule: Datastore.Allocate on /storage/{storage}
        when: ["!vmid"]
  - operations:
      - POST /nodes/{node}/disks/directory
      - POST /nodes/{node}/disks/lvm
      - POST /nodes/{node}/disks/lvmthin
      - POST /nodes/{node}/disks/zfs
    needs:
      - rule: Datastore.Allocate on /storage
        when: ["add_storage=1"]
  - operations:
      - DELETE /nodes/{node}/disks/directory/{name}
      - DELETE /nodes/{node}/disks/lvm/{name}
      - DELETE /nodes/{node}/disks/lvmthin/{name}
      - DELETE /nodes/{node}/disks/zfs/{name}
    needs:
      - rule: Datastore.Allocate on /storage
        when: ["cleanup-config=1"]

  # Ceph
  - operations:
      - POST /nodes/{node}/ceph/pool
    needs:
      - rule: Datastore.Allocate on /storage
        when: ["add_storages=1", "erasure-coding & !add_storages"]
  - operations:
      - DELETE /nodes/{node}/ceph/pool/{name}
    needs:
      - rule: Datastore.Allocate on /storage
        when: ["remove_storages=1"]

  # Pools
  - operations:
      - PUT /pools
      - PUT /pools/{poolid}
    needs:
      - rule: VM.Allocate or Permissions.Modify on /vms/{vms}
        when: ["vms"]
      - rule: Datastore.Allocate or Permissions.Modify on /storage/{storage}
        when: ["storage"]

  # SDN
  - operations:
      - GET /cluster/sdn/zones
      - GET /nodes/{node}/sdn/zones
    needs:
      - rule: SDN.Audit or SDN.Allocate on /sdn/zones/{zone}
        shows: zones
  - operations:
      - GET /cluster/sdn/vnets
    needs:
      - rule: SDN.Audit or SDN.Allocate on /sdn/zones/{zone}/{vnet}
        shows: vnets
  - operations:
      - GET /cluster/sdn/vnets/{vnet}
      - GET /cluster/sdn/vnets/{vnet}/subnets
      - GET /cluster/sdn/vnets/{vnet}/subnets/{subnet}
      - GET /cluster/sdn/vnets/{vnet}/firewall/options
      - GET /cluster/sdn/vnets/{vnet}/firewall/rules
      - GET /cluster/sdn/vnets/{vnet}/firewall/rules/{pos}
    needs:
      - rule: SDN.Audit or SDN.Allocate on /sdn/zones/{zone}/{vnet}
  - operations:
      - PUT /cluster/sdn/vnets/{vnet}
      - DELETE /cluster/sdn/vnets/{vnet}
      - POST /cluster/sdn/vnets/{vnet}/subnets
      - PUT /cluster/sdn/vnets/{vnet}/subnets/{subnet}
      - DELETE /cluster/sdn/vnets/{vnet}/subnets/{subnet}
      - PUT /cluster/sdn/vnets/{vnet}/firewall/options
      - POST /cluster/sdn/vnets/{vnet}/firewall/rules
      - PUT /cluster/sdn/vnets/{vnet}/firewall/rules/{pos}
      - DELETE /cluster/sdn/vnets/{vnet}/firewall/rules/{pos}
    needs:
      - rule: SDN.Allocate on /sdn/zones/{zone}/{vnet}

  # What the server itself reads around a write, to warn of it or to see its effect
  - operations:
      - POST /nodes/{node}/status
    needs:
      - rule: Sys.Audit on /
        for: a warning where quorum or Ceph cannot spare the node
      - rule: VM.Audit on /vms/{guest}
        for: naming the guests that go down
  - operations:
      - POST /nodes/{node}/services/{service}/start
      - POST /nodes/{node}/services/{service}/stop
      - POST /nodes/{node}/services/{service}/restart
    needs:
      - rule: Sys.Audit on /nodes/{node}
        for: seeing the service's state afterwards
  - operations:
      - POST /nodes/{node}/firewall/rules
      - POST /nodes/{node}/qemu/{vmid}/firewall/rules
      - POST /nodes/{node}/lxc/{vmid}/firewall/rules
      - POST /cluster/firewall/rules
    needs:
      - rule: Sys.Audit on /
        for: a warning where the firewall is off
