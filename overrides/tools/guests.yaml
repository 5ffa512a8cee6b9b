# yaml-language-server: $schema=../../generated/editor/tools.json
# docs/calls.md explains digest, undo and pending changes.

# Creating and deleting

- name: create_vm
  description: >-
    Create a VM with an empty disk and a NIC. It boots the ISO until a system is installed on the disk.
    For Windows it gets devices that need no extra drivers, and for win11 UEFI and a TPM. It is for installing from an ISO: for a VM that is ready to use, prefer provision_guest.
  func: CreateVM
  operations:
    - POST /nodes/{node}/qemu
    - GET /nodes/{node}/qemu/{vmid}/status/current
    - GET /cluster/nextid
    - GET /nodes/{node}/storage
    - GET /nodes/{node}/storage/{storage}/content
  params:
    vmid: &newid {aliases: [newid, new_vmid], description: Id of the new guest; the next free one if omitted.}
    name: {required: true, description: Its name.}
    node: &node {description: Node to create it on; needed if there are several.}
    ostype: {default: l26, description: Operating system; l26 is any current Linux.}
    cores: {default: 2, description: CPU cores.}
    memory: {type: integer, minimum: 16, default: 2048, description: Memory in MiB.}
    disk_size: {type: integer, minimum: 1, default: 32, description: Disk size in GiB.}
    storage: &storage {description: Storage for the disk; the one with the most room if omitted.}
    format: &format {type: string, enum: [qcow2, raw], description: "Of a VM's disk. If omitted: qcow2 where the storage offers it, so that snapshots work."}
    iso: {type: string, description: "Installer, as a file name or as local:iso/NAME.iso."}
    bridge: &bridge {type: string, pattern: "^[A-Za-z0-9_.-]+$", default: vmbr0, description: Bridge for the NIC.}
    vlan: &vlan {type: integer, minimum: 1, maximum: 4094, description: VLAN tag for the NIC.}
    pool: &pool {description: Resource pool to put it in.}
    start: &start {description: Start it once it exists.}
  free_params: true
  result: task
  example: {name: new-vm, node: pve1, iso: debian-13.1.0-amd64-netinst.iso}

- name: create_container
  description: Create an unprivileged container from a container template, with a root disk and a NIC. Prefer provision_guest, which also picks the node and waits for the address, unless you need a root password or params.
  func: CreateContainer
  operations:
    - POST /nodes/{node}/lxc
    - GET /nodes/{node}/lxc/{vmid}/status/current
    - GET /cluster/nextid
    - GET /nodes/{node}/storage
    - GET /nodes/{node}/storage/{storage}/content
  params:
    vmid: *newid
    name: {from: hostname, required: true, description: Its host name.}
    node: *node
    template: {from: ostemplate, aliases: [source], required: true, description: "Template, as a file name or as local:vztmpl/NAME.tar.zst."}
    cores: {default: 1, description: CPU cores.}
    memory: {default: 512, description: Memory in MiB.}
    disk_size: {type: integer, minimum: 1, default: 8, description: Root disk size in GiB.}
    storage: *storage
    bridge: *bridge
    vlan: *vlan
    ip: {type: string, pattern: "^(dhcp|manual|[0-9.]+/[0-9]+)$", default: dhcp, description: "IPv4 address as 192.0.2.5/24, or dhcp."}
    gateway: {type: string, pattern: "^[0-9.]+$", description: "IPv4 gateway, for a static address."}
    password: {description: Password of root. It is never shown again.}
    ssh_keys: {from: ssh-public-keys, aliases: [authorized_keys], description: "Public SSH keys for root, one a line."}
    pool: *pool
    start: *start
  free_params: true
  result: task
  example: {name: new-ct, node: pve1, template: debian-13-standard_13.1-2_amd64.tar.zst}

- name: clone_guest
  description: >-
    Copy a VM, container or template to a new guest, which stays stopped. A running container can only be copied from a snapshot.
    Prefer it to clone_vm and vm_clone; to configure and start a copy of a template too, prefer provision_guest.
  func: CloneGuest
  stands_for: ["POST /nodes/{node}/{guest}/{vmid}/clone"]
  operations: ["POST /nodes/{node}/{guest}/{vmid}/clone", GET /cluster/nextid]
  target: guest
  params:
    newid: {aliases: [new_vmid], description: Id of the copy; the next free one if omitted.}
    name: {description: Name of the copy.}
    full: {default: true, description: Copy the disks; false links them to a template.}
    storage: {description: Storage for a full copy; else that of each disk.}
    format: *format
    target: {description: Node for the copy; the disks must be on shared storage.}
    snapname: {description: Copy this snapshot instead of the present state.}
    pool: *pool
  result: task
  example: {vmid: 9000, name: web-3}

- name: convert_to_template
  operation: POST /nodes/{node}/{guest}/{vmid}/template
  description: Turn a stopped VM or container without snapshots into a template, for good. It can then only be cloned.
  result: task
  example: {vmid: 104}

- name: migrate_container
  operation: POST /nodes/{node}/lxc/{vmid}/migrate
  description: Move a container to another node. A running one cannot move live, and needs restart.
  params:
    target: {description: Destination node.}
    restart: {aliases: [restart_containers], description: "Shut a running container down, and start it on the destination."}
    target_storage: {description: Storage on the destination for its local volumes.}
  result: task
  example: {vmid: 202, target: pve1}

- name: delete_guest
  operation: DELETE /nodes/{node}/{guest}/{vmid}
  description: Delete a stopped VM or container for good, with its disks and snapshots. Its backups stay.
  params:
    purge: {description: "Also take it out of backup jobs, replication and HA."}
  result: task
  example: {vmid: 104}

# Settings

- name: update_guest
  description: >-
    Change a VM's or container's settings, and get the arguments that undo it. A value in params, such as net0 or ide2, is replaced whole
    (a NIC keeps its MAC address); to change one key of it, use update_guest_device. The result names what waits for a restart.
  keywords: [rename, ram, cpu, autostart, notes, option]
  func: UpdateGuest
  operations: &settings
    - PUT /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/pending
  target: guest
  params:
    name: {description: "Name of a VM, or host name of a container."}
    cores: {description: CPU cores.}
    memory: {from: memory, type: integer, minimum: 16, description: Memory in MiB.}
    description: {aliases: [notes], description: "Notes, which replace the present ones."}
    onboot: {description: Start it when its node boots.}
    protection: {description: Refuse to delete it or its disks.}
    delete: {from: delete, type: array, description: Settings to unset. A disk is detached and kept as unusedN.}
    digest: {}
  free_params: true
  result: settings
  example: {vmid: 100, cores: 4}

- name: update_guest_device
  description: >-
    Change single keys of one setting of a VM or container, such as the bridge or VLAN of net0 or the cache of scsi0,
    and keep its other keys. Returns the arguments that undo it.
  keywords: [vlan, bridge, cache, discard, nic, mac, rate limit, disconnect]
  func: UpdateGuestDevice
  operations: *settings
  target: guest
  tier: all
  params:
    device: {type: string, required: true, pattern: "^[a-z][a-z0-9_-]*$", description: "The setting: net0, scsi0, mp0, ipconfig0, features, agent and so on."}
    set: {type: string, description: "Keys to set, as bridge=vmbr1,tag=20."}
    unset: {type: array, description: Keys to remove.}
    digest: {}
  result: settings
  example: {vmid: 100, device: net0, set: tag=20}

- name: update_guest_tags
  description: Add tags to a VM or container, or remove some, and keep the others. Returns the arguments that undo it.
  keywords: [tag, label]
  func: UpdateGuestTags
  operations: *settings
  target: guest
  hints: {destructive: false, idempotent: true}
  params:
    add: {type: array, description: Tags to add.}
    remove: {type: array, description: Tags to remove.}
  result: settings
  example: {vmid: 100, add: [monitored]}

- name: set_cloud_init
  description: Set the user, password, SSH keys and network that cloud-init gives a VM. They apply when it is next started through Proxmox.
  keywords: [cloudinit, ssh key]
  func: SetCloudInit
  operations:
    - PUT /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/pending
  target: vm
  tier: all
  params:
    user: {from: ciuser, description: Login name.}
    password: {from: cipassword, description: Its password. It is never shown again.}
    ssh_keys: {from: sshkeys, aliases: [authorized_keys], description: "Public SSH keys, one a line. They replace the present ones."}
    ip_config: {from: ipconfig0, description: "First NIC, as ip=dhcp or ip=192.0.2.5/24,gw=192.0.2.1."}
    nameserver: {description: DNS servers.}
    searchdomain: {description: DNS search domain.}
    delete: {from: delete, type: array, enum: [ciuser, cipassword, sshkeys, ipconfig0, nameserver, searchdomain], description: Settings to unset.}
    digest: {}
  result: settings
  example: {vmid: 100, user: admin}

- name: regenerate_cloud_init
  operation: PUT /nodes/{node}/qemu/{vmid}/cloudinit
  description: Rebuild a VM's cloud-init drive now, so that a reboot from inside the VM also applies the new settings.
  hints: {idempotent: true}
  result: done
  example: {vmid: 100}

- name: get_pending_changes
  description: The changes to a VM or container that wait for its next restart, each with the value in force and the pending one.
  operation: GET /nodes/{node}/{guest}/{vmid}/pending
  # Proxmox also lists the settings that have no pending change.
  result: {kind: list, only: [pending, delete!=0], sort: [key]}
  example: {vmid: 100}

- name: revert_pending_changes
  keywords: [revert pending, discard pending]
  operation: PUT /nodes/{node}/{guest}/{vmid}/config
  description: Drop changes to a VM or container that wait for its next restart.
  stands_for: []
  params:
    settings: {from: revert, type: array, required: true, description: Their keys; see get_pending_changes.}
  result: done
  example: {vmid: 100, settings: [cores]}

# Disks

- name: add_disk
  description: Give a VM a new disk, or a container a new mount point, in the first free slot. Backups include it.
  keywords: [second disk, extra disk, new disk, add mount point]
  func: AddDisk
  made_for: ["PUT /nodes/{node}/{guest}/{vmid}/config"]
  operations:
    - POST /nodes/{node}/qemu/{vmid}/config
    - PUT /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/pending
  target: guest
  tier: all
  hints: {destructive: false}
  params:
    storage: {type: string, required: true, pattern: "^[A-Za-z][A-Za-z0-9_.-]*$", description: Storage for the disk.}
    size: {type: integer, required: true, minimum: 1, description: Size in GiB.}
    bus: {type: string, enum: [scsi, virtio, sata], description: For a VM; scsi if omitted.}
    format: *format
    mount_point: {type: string, pattern: "^/[^,=]+$", description: "For a container: the path inside it."}
  result: task
  example: {vmid: 100, storage: shared, size: 10}

- name: resize_disk
  operation: PUT /nodes/{node}/{guest}/{vmid}/resize
  description: Grow a VM's disk or a container's volume. It can never shrink again. Inside a VM, the partition must then be grown too.
  params:
    disk: {description: "Such as scsi0, rootfs or mp0."}
    size: {pattern: "^\\+?[0-9]+(\\.[0-9]+)?[KMGT]$", description: "New size as 64G, or growth as +10G."}
    digest: {}
  result: task
  example: {vmid: 100, disk: scsi0, size: 64G}

- name: move_disk
  description: Move a VM's disk, or a stopped container's volume, to another storage. The original stays as unusedN unless delete_source is set.
  operation: POST /nodes/{node}/{guest}/{vmid}/move_disk|move_volume
  params:
    disk: {from: disk|volume, description: "Such as scsi0, rootfs or mp0."}
    storage: {required: true, description: Destination storage.}
    format: *format
    delete_source: {from: delete, description: Delete the original after the copy.}
    digest: {}
  result: task
  example: {vmid: 100, disk: scsi0, storage: local-lvm}

- name: delete_unused_disk
  operation: PUT /nodes/{node}/{guest}/{vmid}/config
  description: Delete a detached disk of a VM or container for good, with its data. To detach one, name it in update_guest's delete.
  tier: all
  stands_for: []
  params:
    disk: {from: delete, required: true, pattern: "^unused[0-9]+$", description: "Such as unused0."}
    digest: {}
  result: settings
  example: {vmid: 104, disk: unused0}
