# yaml-language-server: $schema=../../generated/editor/tools.json
# Jobs that write. docs/ops.md says how each decides, and how it is carried on.

- name: bulk_guest_action
  description: >-
    Start, shut down, stop, reboot, snapshot, back up, tag or untag many VMs and containers at once, or delete their old snapshots; chosen as in find_guests.
    Reports each guest; one failure does not stop the rest. If state is in_progress, call again with the arguments under continue.
  keywords: [all guests, every vm, many, several, tagged, mass, old snapshots, at once]
  func: BulkGuestAction
  made_for: []
  tier: lifecycle
  operations:
    - GET /cluster/resources
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
    - GET /nodes/{node}/{guest}/{vmid}/status/current
    - GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces
    - GET /nodes/{node}/lxc/{vmid}/interfaces
    - POST /nodes/{node}/{guest}/{vmid}/status/start
    - POST /nodes/{node}/{guest}/{vmid}/status/shutdown
    - POST /nodes/{node}/{guest}/{vmid}/status/stop
    - POST /nodes/{node}/{guest}/{vmid}/status/reboot
    - POST /nodes/{node}/{guest}/{vmid}/snapshot
    - POST /nodes/{node}/vzdump
    - PUT /nodes/{node}/{guest}/{vmid}/config
    - DELETE /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}
  escalates: ["DELETE /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}"]
  params:
    action:
      type: string
      required: true
      enum: [start, shutdown, stop, reboot, snapshot, backup, add_tag, remove_tag, delete_snapshots]
      description: stop cuts the power, and must be confirmed. shutdown does that to a VM under HA, and reboot to a container, that is not down in time.
    query: {type: string, description: "Id, name or part of one (* allowed), IP, CIDR or MAC; a comma list matches any."}
    tag: {type: string, description: Choose guests that have all of these tags (comma list).}
    pool: {type: string, description: Choose guests in this pool.}
    node: {description: Choose guests on this node.}
    status: {type: string, enum: [running, stopped, paused], description: Choose guests in this state.}
    type: {type: string, enum: [qemu, lxc], description: Choose VMs or containers.}
    expect_count: {type: integer, minimum: 1, description: How many guests should match; needed for more than ten.}
    snapname: {description: "Required for snapshot: its name. For delete_snapshots: only those of this name."}
    older_than: {type: string, description: "For delete_snapshots: only those older than this, such as 30d or 2026-01-31."}
    storage: {description: "For backup: where to. Nothing is pruned."}
    tags: {type: string, description: "For add_tag and remove_tag: the tags (comma list)."}
    timeout: {type: integer, minimum: 1, description: "For shutdown and reboot: seconds to allow each guest."}
    parallel: {type: integer, minimum: 1, maximum: 8, default: 4, description: "Guests at a time, in order of id."}
    since: {type: integer, minimum: 1, description: Only from continue.}
    approval: {type: string, description: Only from continue.}
  result: object
  example: {action: snapshot, tag: web, snapname: before-release}

- name: provision_guest
  description: >-
    Make a new VM or container that is ready to use, from a template, a cloud image or a container template: picks id, node and storage,
    sets size, network, cloud-init and SSH keys, starts it and returns its IP address. Needs no look-up first. Safe to repeat: it finishes the guest that it began.
    Prefer it to create_container and the clone tools; to install from an ISO, use create_vm. If state is in_progress, call again with the arguments under continue.
  keywords: [deploy, spin up, cloud image, new vm template, new container]
  func: ProvisionGuest
  made_for: []
  tier: lifecycle
  hints: {destructive: false, idempotent: true}
  operations:
    - GET /cluster/resources
    - GET /cluster/nextid
    - GET /cluster/ha/status/current
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/status/current
    - GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces
    - GET /nodes/{node}/lxc/{vmid}/interfaces
    - POST /nodes/{node}/qemu
    - POST /nodes/{node}/lxc
    - POST /nodes/{node}/{guest}/{vmid}/clone
    - PUT /nodes/{node}/{guest}/{vmid}/config
    - PUT /nodes/{node}/{guest}/{vmid}/resize
    - POST /nodes/{node}/{guest}/{vmid}/status/start
  params:
    name: {type: string, required: true, max_length: 63, pattern: "^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$", description: Host name; no other guest may have it.}
    source:
      aliases: [template]
      type: string
      required: true
      description: >-
        Words such as "debian 13", matched against templates, cloud images and container templates; if several or none fit,
        the answer lists the choices. Or a template's id, or a volume id.
    type: {type: string, enum: [qemu, lxc], description: VM or container; narrows what source can match.}
    vmid: &free-vmid {aliases: [newid, new_vmid], type: integer, minimum: 100, maximum: 999999999, description: The next free id if omitted.}
    node: {description: The one with the most free memory if omitted.}
    storage: {type: string, description: "For the disks. If omitted: the template's, or the one with the most room."}
    pool: {type: string, description: Pool to join.}
    format: {type: string, enum: [qcow2, raw], description: "Of a VM's disks. If omitted: qcow2 where the storage offers it, or the template's."}
    linked: {type: boolean, description: Share the template's disks instead of copying them.}
    cores: {type: integer, minimum: 1, description: CPU cores.}
    memory: {type: integer, minimum: 16, description: Memory in MiB.}
    disk_size: {type: integer, minimum: 1, description: Size of the boot disk in GiB.}
    bridge: {type: string, pattern: "^[A-Za-z0-9_.-]+$", description: "Of the first NIC. If omitted: the template's, or vmbr0."}
    vlan: {type: integer, minimum: 1, maximum: 4094, description: VLAN tag of the first NIC.}
    ip: {type: string, description: "dhcp, or an address with its prefix: 192.0.2.10/24."}
    gateway: {type: string, description: For a static ip.}
    nameserver: {type: string, description: DNS server.}
    user: {type: string, description: Cloud-init user of a VM.}
    authorized_keys: {aliases: [ssh_keys], type: string, description: "SSH public keys, one a line."}
    tags: {type: string, description: Comma list.}
    description: {type: string, description: Notes.}
    onboot: {type: boolean, description: Start with the node.}
    start: {type: boolean, default: true, description: Start it and wait for its address.}
    under_way: &under-way {type: string, description: Only from continue.}
  result: object
  example: {name: web-3, source: debian-13-template, memory: 4096, disk_size: 20, tags: web}

- name: drain_node
  description: >-
    Empty a node for maintenance: migrates its guests, one by one, to the nodes with the most free memory, keeping to HA rules.
    Names what cannot move and why. With put_back it returns the guests afterwards. Safe to repeat.
    If state is in_progress, call again with the arguments under continue.
  keywords: [evacuate, empty, maintenance, move all guests, off a node]
  func: DrainNode
  made_for: []
  tier: lifecycle
  hints: {destructive: false, idempotent: true}
  operations:
    - GET /cluster/resources
    - GET /cluster/replication
    - GET /cluster/ha/status/current
    - GET /cluster/ha/resources
    - GET /cluster/ha/groups
    - GET /cluster/ha/rules
    - GET /nodes/{node}/status
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/qemu/{vmid}/migrate
    - GET /nodes/{node}/lxc/{vmid}/migrate
    - POST /nodes/{node}/qemu/{vmid}/migrate
    - POST /nodes/{node}/lxc/{vmid}/migrate
  params:
    node: {required: true, description: The node to empty.}
    targets: {type: string, description: Only to these nodes (comma list).}
    put_back: {type: boolean, description: Return the guests that were moved off the node in the last 24 hours.}
    restart_containers: &restart-containers {type: boolean, description: "Also move running containers, which restarts them."}
    copy_local_disks: &copy-local-disks {aliases: [with_local_disks], type: boolean, description: "Also move guests whose disks must be copied, which can take hours."}
    running_only: {type: boolean, description: Leave stopped guests and templates.}
    guests: {type: string, pattern: "^[0-9, ]+$", description: "Only these ids, as in continue and put_back_all."}
    under_way: *under-way
  result: object
  example: {node: pve2, restart_containers: true}

- name: restore_guest
  description: >-
    Restore a VM or container, also a deleted one, from a backup that it finds itself: the latest, or the latest before a time. The result names
    the backup and its date. Makes a stopped copy with a new id and new MAC addresses, unless overwrite is set.
    Prefer it to restore_backup; only to learn whether a backup works, use test_restore. If state is in_progress, call again with the arguments under continue.
  keywords: [recover, undelete, deleted vm, bring back, restore vm backup, restore container backup, restore vm, restore container]
  func: RestoreGuest
  made_for: []
  tier: lifecycle
  operations:
    - GET /cluster/resources
    - GET /cluster/nextid
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/vzdump/extractconfig
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/status/current
    - POST /nodes/{node}/qemu
    - POST /nodes/{node}/lxc
    - PUT /nodes/{node}/{guest}/{vmid}/config
  params:
    vmid: &backed-up {type: string, description: Id or name of the guest that was backed up; the id if it is deleted.}
    backup: &backup {aliases: [volid], type: string, description: Volume id of a backup; the latest if omitted.}
    before: &before {type: string, description: "Take the latest before this time: today (so yesterday's), yesterday, 2026-03-01 (all UTC) or 2026-03-01T14:00:00+01:00."}
    new_vmid: &new-vmid {aliases: [newid], type: integer, minimum: 100, maximum: 999999999, description: The next free id if omitted.}
    overwrite: {type: boolean, description: "Replace the guest itself, or the one at new_vmid. It must be stopped."}
    name: {type: string, description: "Of the copy. If omitted: the backup's, with -restored where that is in use."}
    node: {description: The guest's own if omitted.}
    storage: {type: string, description: For the disks; where they were if omitted.}
    pool: {type: string, description: Pool for the copy.}
    keep_macs: {type: boolean, description: Keep the MAC addresses of a guest that no longer exists.}
    isolate: {type: boolean, description: "Give the copy its links down, and no tags, protection or devices of the host."}
    under_way: *under-way
    approval: *under-way
  result: object
  example: {vmid: web-1}

- name: test_restore
  description: >-
    Prove that a backup works: restores it as a copy that is never connected, boots that, waits for its guest agent, and deletes it again
    (below the level all it is left stopped). Reports the verdict, the backup's age and the time taken. The guest itself is not touched.
    If state is in_progress, call again with the arguments under continue.
  keywords: [verify backup, backup works, backup boots, drill, restore test]
  func: TestRestore
  made_for: []
  tier: lifecycle
  # It stops and deletes only the copy that it has made.
  confirm: exempt
  operations:
    - GET /cluster/resources
    - GET /cluster/nextid
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/vzdump/extractconfig
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/status/current
    - GET /nodes/{node}/qemu/{vmid}/agent/get-osinfo
    - POST /nodes/{node}/qemu
    - POST /nodes/{node}/lxc
    - PUT /nodes/{node}/{guest}/{vmid}/config
    - POST /nodes/{node}/{guest}/{vmid}/status/start
    - POST /nodes/{node}/qemu/{vmid}/status/resume
    - POST /nodes/{node}/qemu/{vmid}/vncproxy
    - GET /nodes/{node}/qemu/{vmid}/vncwebsocket
    - POST /nodes/{node}/{guest}/{vmid}/status/stop
    - DELETE /nodes/{node}/{guest}/{vmid}
  escalates: ["DELETE /nodes/{node}/{guest}/{vmid}"]
  params:
    vmid: *backed-up
    backup: *backup
    before: *before
    new_vmid: *new-vmid
    node: {description: "Where to boot it. If omitted: the guest's own, or another with memory to spare."}
    storage: {type: string, description: For the copy's disks; where they were if omitted.}
    pool: {type: string, description: Pool for the copy.}
    boot_timeout: {type: integer, minimum: 1, maximum: 3600, default: 300, description: Seconds to wait for the agent.}
    keep: {type: boolean, description: Leave the copy stopped.}
    under_way: *under-way
    progress: *under-way
    approval: *under-way
  result: object
  example: {vmid: web-1}

- name: reboot_nodes
  description: >-
    Rolling reboot after updates, one node at a time: checks quorum and Ceph, sets noout, moves the guests away, reboots, waits until the node is
    back and healthy, and returns them. It cannot install packages; a person runs apt first. The first call only plans.
    While state is in_progress, call again with the arguments under continue.
  keywords: [rolling, all nodes, whole cluster, patch night, new kernel]
  func: RebootNodes
  made_for: []
  operations:
    - GET /cluster/resources
    - GET /cluster/status
    - GET /cluster/config/nodes
    - GET /cluster/config/qdevice
    - GET /cluster/replication
    - GET /cluster/ha/status/current
    - GET /cluster/ha/resources
    - GET /cluster/ha/groups
    - GET /cluster/ha/rules
    - GET /cluster/ceph/metadata
    - GET /cluster/ceph/flags/{flag}
    - GET /nodes/{node}/ceph/status
    - GET /nodes/{node}/ceph/cmd-safety
    - GET /nodes/{node}/status
    - GET /nodes/{node}/apt/versions
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/qemu/{vmid}/migrate
    - GET /nodes/{node}/lxc/{vmid}/migrate
    - POST /nodes/{node}/qemu/{vmid}/migrate
    - POST /nodes/{node}/lxc/{vmid}/migrate
    - POST /nodes/{node}/stopall
    - POST /nodes/{node}/startall
    - POST /nodes/{node}/status
    - PUT /cluster/ceph/flags/{flag}
  params:
    nodes: {type: string, description: "In this order (comma list). If omitted: those with a newer kernel installed, as in check_updates."}
    restart_containers: *restart-containers
    copy_local_disks: *copy-local-disks
    shut_down: {type: boolean, description: "Shut down guests that cannot move, and start them again. A single host needs it."}
    again: {type: boolean, description: Also reboot a named node that has booted in the last 12 hours.}
    timeout: {type: integer, minimum: 1, maximum: 86400, default: 1200, description: "Seconds to wait for each thing, such as a node's return or a clean Ceph."}
    under_way: *under-way
    progress: *under-way
    approval: *under-way
  result: object
  example: {nodes: pve3, shut_down: true}

- name: import_vm
  description: >-
    Import a VM from VMware ESXi or an OVA appliance: its hardware, firmware, disks and NICs. The source must be off, and on a storage with the
    content import. The VM is not started. Safe to repeat. If state is in_progress, call again with the arguments under continue.
  keywords: [vmware, esxi, vsphere, ova, ovf, appliance]
  func: ImportVM
  made_for: []
  tier: lifecycle
  hints: {destructive: false, idempotent: true}
  operations:
    - GET /cluster/resources
    - GET /cluster/nextid
    - GET /nodes/{node}/{guest}
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/storage/{storage}/import-metadata
    - GET /nodes/{node}/{guest}/{vmid}/config
    - POST /nodes/{node}/qemu
  params:
    source: {type: string, required: true, description: "The VM's or the OVA's name, or its volume id; if several or none fit, the answer lists the choices."}
    name: {type: string, max_length: 63, pattern: "^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$", description: The source's if omitted.}
    vmid: *free-vmid
    node: {description: The one with the most free memory if omitted.}
    storage: {type: string, description: For the disks; the one with the most room if omitted.}
    bridge: {type: string, pattern: "^[A-Za-z0-9_.-]+$", default: vmbr0, description: For all NICs.}
    vlan: {type: integer, minimum: 1, maximum: 4094, description: VLAN tag of all NICs.}
    pool: {type: string, description: Pool to join.}
    cores: {type: integer, minimum: 1, description: In place of the source's CPUs.}
    memory: {type: integer, minimum: 16, description: "In place of the source's, in MiB."}
    sata: {type: boolean, description: "Put SCSI disks on SATA, from which Windows boots without further drivers."}
    new_macs: {type: boolean, description: Do not keep the source's MAC addresses.}
    under_way: *under-way
  result: object
  example: {source: appliance}
