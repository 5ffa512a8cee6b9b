# yaml-language-server: $schema=../../generated/editor/tools.json
# With the five tools of core.yaml that are also_in basic, exactly 22: the names are a compatibility promise.
# No tool here follows a task afterwards, so the descriptions point to wait.

- name: cluster_status
  description: The Proxmox version, quorum, and every node and guest with its state.
  func: ClusterStatus
  made_for: [GET /cluster/status]
  operations: [GET /version, GET /cluster/status, GET /cluster/resources]
  result: {kind: list, within: guests, undocumented: [guests], filtered_by: VM.Audit}

- name: node_stats
  description: CPU, memory, root disk and network use of one node, or of each. Sizes are bytes; netin and netout are bytes a second.
  func: NodeStats
  made_for: [GET /nodes]
  operations: [GET /nodes, "GET /nodes/{node}/rrddata"]
  params:
    node: {description: Only this node.}
  result:
    kind: inventory
    fields: [node, status, uptime, cpu, maxcpu, mem, maxmem, disk, maxdisk, netin, netout]
    undocumented: [disk, maxdisk, netin, netout]
    derived:
      cpu_usage_pct: percent(cpu)
      mem_usage_pct: percent(mem, maxmem)
      disk_usage_pct: percent(disk, maxdisk)
    sort: [node]

- name: vm_status
  title: Guest status
  operation: GET /nodes/{node}/{guest}/{vmid}/status/current
  description: A VM's or container's live state and usage. Only qmpstatus shows a VM's pause.
  result: object
  example: {vmid: 100}

- name: vm_config
  title: Guest settings
  operation: GET /nodes/{node}/{guest}/{vmid}/config
  description: "A VM's or container's settings: CPU, memory, disks, network. Includes pending changes."
  result: object
  example: {vmid: 200}

- name: list_snapshots
  operation: GET /nodes/{node}/{guest}/{vmid}/snapshot
  description: A VM's or container's snapshots. The row named current is the live state, not a snapshot.
  result: {kind: list, sort: [snaptime]}
  example: {vmid: 100}

- name: vm_start
  title: Start guest
  operation: POST /nodes/{node}/{guest}/{vmid}/status/start
  description: Start a stopped VM or container. Use wait to learn whether it worked.
  result: task
  example: {vmid: 104}

- name: vm_shutdown
  title: Shut guest down
  operation: POST /nodes/{node}/{guest}/{vmid}/status/shutdown
  description: Ask a VM or container to shut down cleanly. If it does not in time, the task fails and it keeps running; a VM under HA has its power cut instead.
  params:
    timeout: {minimum: 1, maximum: 3600, default: 60, description: Seconds to allow.}
  result: task
  example: {vmid: 100}

- name: vm_stop
  title: Stop guest
  operation: POST /nodes/{node}/{guest}/{vmid}/status/stop
  description: Cut a VM's or container's power at once; unsaved data is lost. Prefer vm_shutdown.
  result: task
  example: {vmid: 100}

- name: vm_reboot
  title: Reboot guest
  operation: POST /nodes/{node}/{guest}/{vmid}/status/reboot
  description: Shut a running VM or container down and start it again, which applies pending changes. A container that is not down within 60 s is killed.
  result: task
  example: {vmid: 100}

- name: vm_suspend
  title: Suspend guest
  operation: POST /nodes/{node}/{guest}/{vmid}/status/suspend
  description: Pause a running VM, keeping its memory; vm_resume continues it. For a container Proxmox usually fails at it.
  result: task
  example: {vmid: 100}

- name: vm_resume
  title: Resume guest
  operation: POST /nodes/{node}/{guest}/{vmid}/status/resume
  description: Continue a suspended VM or container.
  result: task
  example: {vmid: 100}

- name: vm_snapshot
  title: Snapshot guest
  operation: POST /nodes/{node}/{guest}/{vmid}/snapshot
  description: Snapshot a VM's or container's disks and settings, without its memory.
  params:
    snapname: {description: "New name: a letter, then letters, digits, _ or -."}
    description: {description: Note to keep with it.}
  result: task
  example: {vmid: 100, snapname: checkpoint}

- name: vm_clone
  title: Clone guest
  description: Make a full copy of a VM, container or template, which stays stopped. A container must be stopped first. Prefer clone_guest if you have it.
  func: VMClone
  stands_for: ["POST /nodes/{node}/{guest}/{vmid}/clone"]
  operations: ["POST /nodes/{node}/{guest}/{vmid}/clone", GET /cluster/nextid]
  target: guest
  params:
    newid: {aliases: [new_vmid], description: Id of the copy; the next free one if omitted.}
    name: {description: Name of the copy.}
  result: task
  example: {vmid: 100, name: web-copy}

- name: vm_create_qemu
  title: Create VM
  description: Create a Linux VM with an empty disk and a NIC. It boots the ISO until a system is installed on the disk. Prefer create_vm if you have it, or provision_guest for a VM that is ready to use.
  func: VMCreateQemu
  operations:
    - POST /nodes/{node}/qemu
    - GET /nodes/{node}/qemu/{vmid}/status/current
    - GET /cluster/nextid
    - GET /nodes/{node}/storage
    - GET /nodes/{node}/storage/{storage}/content
  hints: {destructive: false}
  params:
    vmid: {aliases: [newid, new_vmid], description: Id of the new VM; the next free one if omitted.}
    name: {required: true, description: Its name.}
    node: {description: Node to create it on; needed if there are several.}
    cores: {default: 2, description: CPU cores.}
    memory: {type: integer, minimum: 16, default: 2048, description: Memory in MiB.}
    disk_size: {type: string, pattern: "^[1-9][0-9]*(G|GB|GiB)?$", default: "32", description: Disk size in GiB.}
    storage: {description: Storage for the disk; chosen if omitted.}
    iso: {type: string, description: "Installer, as a file name or as local:iso/NAME.iso."}
    bridge: {type: string, pattern: "^[A-Za-z0-9_.-]+$", default: vmbr0, description: Bridge for the NIC.}
    start: {description: Start it once it exists.}
  result: task
  example: {name: new-vm, node: pve1, iso: debian-13.1.0-amd64-netinst.iso}

- name: vm_snapshot_delete
  title: Delete guest snapshot
  operation: DELETE /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}
  description: Delete a VM's or container's snapshot for good. The present state is kept.
  confirm: exempt
  result: task
  example: {vmid: 100, snapname: before-upgrade}

- name: vm_delete
  title: Delete guest
  operation: DELETE /nodes/{node}/{guest}/{vmid}
  description: Delete a stopped VM or container for good, with its disks and snapshots. Its backups stay.
  params:
    purge: {description: "Also take it out of backup jobs, replication and HA."}
  result: task
  example: {vmid: 104}

- name: node_restart
  title: Reboot node
  operation: POST /nodes/{node}/status
  description: Reboot a Proxmox host. Every guest on it goes down, and only those set to start at boot come back.
  fixed: {command: reboot}
  stands_for: ["POST /nodes/{node}/status"]
  result: done
  example: {node: pve3}
