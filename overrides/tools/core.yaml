# yaml-language-server: $schema=../../generated/editor/tools.json
# On by default, so every word is paid for in each conversation. Names, arguments and
# results are a compatibility promise; that is also why the writes are exempt from confirmation.

# Nodes and tasks

- name: list_nodes
  also_in: [basic]
  operation: GET /nodes
  description: List nodes with status, uptime, and CPU, memory and disk use.
  result:
    fields: [node, status, level, uptime, cpu, maxcpu, mem, maxmem, disk, maxdisk]
    undocumented: [disk, maxdisk]
    derived:
      cpu_usage_pct: percent(cpu)
      mem_usage_pct: percent(mem, maxmem)
    sort: [node]
    filtered_by: Sys.Audit

- name: get_node_status
  operation: GET /nodes/{node}/status
  description: One node's load, memory, swap, root disk, CPU model, and kernel and Proxmox versions.
  result: object
  example: {node: pve1}

- name: get_node_networks
  operation: GET /nodes/{node}/network
  description: A node's NICs, bridges, bonds and VLANs, with addresses.
  result: list
  example: {node: pve1}

- name: get_node_disks
  operation: GET /nodes/{node}/disks/list
  description: "A node's physical disks: model, size, use, SMART health and wear."
  result: list
  example: {node: pve1}

- name: get_node_services
  operation: GET /nodes/{node}/services
  description: A node's Proxmox and system services, and whether they run.
  result: list
  example: {node: pve1}

- name: get_node_updates
  operation: GET /nodes/{node}/apt/update
  description: Package updates waiting on a node. Needs Sys.Modify.
  result: list
  example: {node: pve1}

- name: get_node_rrd_data
  func: GetNodeRRDData
  operations: ["GET /nodes/{node}/rrddata"]
  description: A node's CPU, memory and network history.
  params:
    node: {required: true}
    timeframe: &timeframe {enum: [hour, day, week, month, year], default: day}
    cf: {default: AVERAGE}
    since: {type: string}
    until: {type: string}
    fields: &fields {type: string, description: "Such as cpu,netin."}
  result: series
  view: history
  example: {node: pve1, timeframe: hour}

- name: get_node_tasks
  func: GetNodeTasks
  operations: ["GET /nodes/{node}/tasks"]
  description: A node's tasks, newest first.
  params:
    node: {required: true}
    limit: {minimum: 1, maximum: 500, default: 20, description: Most tasks.}
    errors_only: {from: errors, description: Only failures and warnings.}
    since: {type: string}
    until: {type: string}
    vmid: {type: string, description: Guest id or name.}
    type: {from: typefilter, description: Such as vzdump.}
    user: {from: userfilter, description: Part of the user.}
    status: {from: statusfilter, description: "Of ok, warning, error, unknown."}
    source: {description: "Default: archive, the ended ones."}
  result: {kind: list, sort: [-starttime], filtered_by: Sys.Audit}
  example: {node: pve1}

- name: get_task_status
  operation: GET /nodes/{node}/tasks/{upid}/status
  description: Whether a task still runs, and its exitstatus once stopped (OK and WARNINGS are success).
  result: object
  example: {upid: "UPID:pve1:00000F3C:0002E504:68B50C30:aptupdate::root@pam:"}

- name: get_task_log
  description: A task's log lines. The cause of a failure is usually at the end, so use tail.
  func: GetTaskLog
  operations: ["GET /nodes/{node}/tasks/{upid}/log"]
  target: task
  params:
    limit: {minimum: 1, maximum: 1000, default: 50, description: Most lines.}
    start: {description: Lines to skip.}
    tail: {type: integer, minimum: 1, maximum: 1000, description: Return this many last lines instead.}
  result: {kind: list, sort: [n]}
  example: {upid: "UPID:pve1:00000F3C:0002E504:68B50C30:aptupdate::root@pam:"}

# VMs

- name: list_vms
  description: List QEMU VMs with id, name, node, status and usage.
  also_in: [basic]
  func: ListVMs
  made_for: ["GET /nodes/{node}/qemu"]
  operations: [GET /cluster/resources, "GET /nodes/{node}/qemu"]
  params:
    node: {description: Only this node.}
  result: &guests
    kind: inventory
    fields: [vmid, name, node, type, status, lock, template, tags, uptime, cpu, maxcpu, mem, maxmem, maxdisk, pool, hastate]
    sort: [vmid]
    filtered_by: VM.Audit

- name: get_vm_status
  operation: GET /nodes/{node}/qemu/{vmid}/status/current
  description: A VM's live state and usage. Only qmpstatus shows a pause.
  result: object
  example: {vmid: 100}

- name: get_vm_config
  operation: GET /nodes/{node}/qemu/{vmid}/config
  description: "A VM's settings: CPU, memory, disks, network. Includes pending changes."
  result: object
  example: {vmid: 100}

- name: get_vm_network_interfaces
  operation: GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces
  description: A running VM's IP and MAC addresses, from its guest agent.
  result: object
  example: {vmid: 100}

- name: get_vm_rrd_data
  func: GetVMRRDData
  operations: ["GET /nodes/{node}/qemu/{vmid}/rrddata"]
  target: vm
  description: A VM's CPU, memory, disk and network history.
  params: &history
    timeframe: *timeframe
    cf: {default: AVERAGE}
    since: {type: string}
    until: {type: string}
    fields: *fields
  result: series
  view: history
  example: {vmid: 100, timeframe: hour}

- name: list_vm_snapshots
  operation: GET /nodes/{node}/qemu/{vmid}/snapshot
  description: A VM's snapshots. The row named current is the live state, not a snapshot.
  result: {kind: list, sort: [snaptime]}
  example: {vmid: 100}

- name: start_vm
  operation: POST /nodes/{node}/qemu/{vmid}/status/start
  description: Start a stopped VM.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  result: task
  example: {vmid: 104}

- name: shutdown_vm
  operation: POST /nodes/{node}/qemu/{vmid}/status/shutdown
  description: Ask a VM to shut down cleanly. If it does not in time, the task fails and it keeps running; under HA its power is cut instead.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  params:
    timeout: {minimum: 1, maximum: 3600, default: 60, description: Seconds to allow.}
  result: task
  example: {vmid: 100}

- name: stop_vm
  keywords: [force off, power off, hard stop, pull plug]
  operation: POST /nodes/{node}/qemu/{vmid}/status/stop
  description: Cut a VM's power at once; unsaved data is lost. Prefer shutdown_vm.
  tier: lifecycle
  hints: {destructive: true}
  confirm: exempt
  result: task
  example: {vmid: 100}

- name: reboot_vm
  operation: POST /nodes/{node}/qemu/{vmid}/status/reboot
  description: Shut a running VM down cleanly and start it again, which applies pending changes.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  result: task
  example: {vmid: 100}

- name: suspend_vm
  operation: POST /nodes/{node}/qemu/{vmid}/status/suspend
  description: Pause a running VM, keeping its memory. resume_vm continues it.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  result: task
  example: {vmid: 100}

- name: resume_vm
  operation: POST /nodes/{node}/qemu/{vmid}/status/resume
  description: Continue a paused VM.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  result: task
  example: {vmid: 100}

- name: clone_vm
  operation: POST /nodes/{node}/qemu/{vmid}/clone
  description: Copy a VM or template to a new VM, which stays stopped. Prefer clone_guest if you have it, which also takes containers and finds a free id.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  params:
    newid: {aliases: [new_vmid], description: Unused id for the copy; see get_next_vmid.}
    name: {description: Name of the copy.}
    full: {default: true, description: Copy the disks; false links them to a template.}
  result: task
  example: {vmid: 100, newid: 990, name: web-copy}

- name: migrate_vm
  operation: POST /nodes/{node}/qemu/{vmid}/migrate
  description: Move a VM to another node; a running one stays up.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  params:
    target: {description: Destination node.}
    online: {default: true, description: Keep it running.}
    with_local_disks: {from: with-local-disks, aliases: [copy_local_disks], description: Copy local disks too.}
  result: task
  example: {vmid: 100, target: pve2}

- name: create_vm_snapshot
  operation: POST /nodes/{node}/qemu/{vmid}/snapshot
  description: Snapshot a VM's disks and settings, without its memory.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  params:
    snapname: {description: "New name: a letter, then letters, digits, _ or -."}
    description: {description: Note to keep with it.}
  result: task
  example: {vmid: 100, snapname: checkpoint}

- name: delete_vm_snapshot
  operation: DELETE /nodes/{node}/qemu/{vmid}/snapshot/{snapname}
  description: Delete a VM's snapshot for good. The present state is kept.
  tier: all
  hints: {destructive: true}
  confirm: exempt
  result: task
  example: {vmid: 100, snapname: before-upgrade}

- name: rollback_vm_snapshot
  keywords: [go back, revert, return, restore snapshot, undo]
  operation: POST /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/rollback
  description: Return a VM to a snapshot. Everything written since is lost.
  tier: all
  hints: {destructive: true}
  confirm: exempt
  result: task
  example: {vmid: 100, snapname: before-upgrade}

# Containers

- name: list_containers
  description: List LXC containers with id, name, node, status and usage.
  also_in: [basic]
  func: ListContainers
  made_for: ["GET /nodes/{node}/lxc"]
  operations: [GET /cluster/resources, "GET /nodes/{node}/lxc"]
  params:
    node: {description: Only this node.}
  result: *guests

- name: get_container_status
  operation: GET /nodes/{node}/lxc/{vmid}/status/current
  description: A container's live state and usage.
  result: object
  example: {vmid: 200}

- name: get_container_config
  operation: GET /nodes/{node}/lxc/{vmid}/config
  description: "A container's settings: CPU, memory, mounts, network. Includes pending changes."
  result: object
  example: {vmid: 200}

- name: get_container_interfaces
  operation: GET /nodes/{node}/lxc/{vmid}/interfaces
  description: A running container's IP and MAC addresses.
  result: list
  example: {vmid: 200}

- name: get_container_rrd_data
  func: GetContainerRRDData
  operations: ["GET /nodes/{node}/lxc/{vmid}/rrddata"]
  target: container
  description: A container's CPU, memory, disk and network history.
  params: *history
  result: series
  view: history
  example: {vmid: 200, timeframe: hour}

- name: list_container_snapshots
  operation: GET /nodes/{node}/lxc/{vmid}/snapshot
  description: A container's snapshots. The row named current is the live state, not a snapshot.
  result: {kind: list, sort: [snaptime]}
  example: {vmid: 200}

- name: start_container
  operation: POST /nodes/{node}/lxc/{vmid}/status/start
  description: Start a stopped container.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  result: task
  example: {vmid: 202}

- name: shutdown_container
  operation: POST /nodes/{node}/lxc/{vmid}/status/shutdown
  description: Ask a container to shut down cleanly. If it does not in time, the task fails and it keeps running; under HA in the state error.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  params:
    timeout: {minimum: 1, maximum: 3600, default: 60, description: Seconds to allow.}
  result: task
  example: {vmid: 200}

- name: stop_container
  keywords: [force off, power off, hard stop]
  operation: POST /nodes/{node}/lxc/{vmid}/status/stop
  description: Kill a container's processes at once; unsaved data is lost. Prefer shutdown_container.
  tier: lifecycle
  hints: {destructive: true}
  confirm: exempt
  result: task
  example: {vmid: 200}

- name: reboot_container
  operation: POST /nodes/{node}/lxc/{vmid}/status/reboot
  description: Shut a running container down and start it again, which applies pending changes. If it is not down within 60 s it is killed.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  result: task
  example: {vmid: 200}

- name: create_container_snapshot
  operation: POST /nodes/{node}/lxc/{vmid}/snapshot
  description: Snapshot a container's disks and settings.
  tier: lifecycle
  hints: {destructive: false}
  confirm: exempt
  params:
    snapname: {description: "New name: a letter, then letters, digits, _ or -."}
    description: {description: Note to keep with it.}
  result: task
  example: {vmid: 200, snapname: checkpoint}

- name: delete_container_snapshot
  operation: DELETE /nodes/{node}/lxc/{vmid}/snapshot/{snapname}
  description: Delete a container's snapshot for good. The present state is kept.
  tier: all
  hints: {destructive: true}
  confirm: exempt
  result: task
  example: {vmid: 200, snapname: before-upgrade}

- name: rollback_container_snapshot
  keywords: [go back, revert, return, restore snapshot, undo]
  operation: POST /nodes/{node}/lxc/{vmid}/snapshot/{snapname}/rollback
  description: Return a container to a snapshot. Everything written since is lost.
  tier: all
  hints: {destructive: true}
  confirm: exempt
  result: task
  example: {vmid: 200, snapname: before-upgrade}

# Storage and the cluster

- name: list_storage
  description: List storages with type, content and usage.
  also_in: [basic]
  func: ListStorage
  made_for: [GET /storage, "GET /nodes/{node}/storage"]
  operations: [GET /storage, "GET /nodes/{node}/storage", GET /cluster/resources]
  params:
    node: {description: As this node sees them.}
  result: {kind: inventory, sort: [storage], filtered_by: Datastore.Audit}

- name: get_storage_content
  operation: GET /nodes/{node}/storage/{storage}/content
  description: "Volumes on a storage: ISOs, templates, backups and disks."
  params:
    content: {enum: [iso, backup, images, rootdir, vztmpl, snippets, import], description: Only this kind.}
  result:
    kind: inventory
    sort: [volid]
    filtered_by: [Datastore.AllocateSpace, VM.Backup, VM.Config.Disk]
  example: {node: pve1, storage: local}

- name: get_cluster_status
  operation: GET /cluster/status
  description: Quorum, and which nodes are online. A standalone host has no cluster row.
  result: list

- name: get_cluster_resources
  func: GetClusterResources
  operations: [GET /cluster/resources]
  description: Guests, nodes and storages of the whole cluster, with usage.
  params:
    type: {enum: [vm, storage, node, sdn], description: Only this kind; vm includes containers.}
  result:
    fields: [vmid, name, node, type, status, lock, template, tags, uptime, cpu, maxcpu, mem, maxmem, maxdisk, pool, hastate,
      id, disk, storage, plugintype, shared, content]
    filtered_by: [VM.Audit, Datastore.Audit, Pool.Audit, SDN.Audit, Sys.Audit]

- name: get_cluster_backups
  operation: GET /cluster/backup
  description: Scheduled backup jobs, not the archives that they make.
  result: list

- name: get_ha_status
  operation: GET /cluster/ha/status/current
  description: "High availability: quorum, managers, and each managed guest's state."
  result: list

- name: list_pools
  operation: GET /pools
  description: List resource pools.
  also_in: [basic]
  result: {kind: inventory, sort: [poolid], filtered_by: Pool.Audit}

- name: get_cluster_log
  operation: GET /cluster/log
  description: The cluster's event log (successful logins, tasks), newest first.
  params:
    limit: {from: max, maximum: 500, default: 50, description: Most entries.}
  result: {kind: list, undocumented: [time, uid], sort: [-time, -uid], filtered_by: Sys.Syslog}

- name: get_next_vmid
  operation: GET /cluster/nextid
  description: The next free guest id. It is not reserved.
  result: {kind: object, wrap: next_vmid}

- name: get_server_info
  description: This server's version, risk level, toolsets and Proxmox connection. Use it when a tool is missing or calls fail.
  func: GetServerInfo
  made_for: []
  operations: [GET /version]
  result: object
