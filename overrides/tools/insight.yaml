# yaml-language-server: $schema=../../generated/editor/tools.json
# On by default. Each description begins with the question that the tool answers, since that is what a model matches.

- name: find_guests
  description: >-
    Which VM or container has this name, IP, MAC or tag? Searches, filters, sorts and counts all guests and templates in one call;
    also shows their IP addresses, and which use the most CPU or memory now.
  keywords: [find guest, mac, busiest, tagged]
  func: FindGuests
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces
    - GET /nodes/{node}/lxc/{vmid}/interfaces
  params:
    query: {type: string, description: "Id, name or part of one (* allowed), IP, CIDR or MAC; a comma list matches any."}
    tag: {type: string, description: Has all of these tags (comma list).}
    pool: {type: string, description: In this pool.}
    node: {description: On this node.}
    status: {type: string, enum: [running, stopped, paused, template, unknown], description: In this state.}
    type: {type: string, enum: [qemu, lxc], description: VMs or containers.}
    sort: {type: string, description: "A field; -mem puts the largest first."}
    group_by: {type: string, enum: [node, pool, tag, status, type], description: Return counts and sums instead.}
    fields: {type: string, description: "Comma list of name, type, node, status, tags, pool, lock, hastate, cpu, maxcpu, mem, maxmem, mem_usage_pct, maxdisk, uptime, addresses, macs."}
  result: {kind: inventory, within: rows}
  example: {tag: prod, fields: "name,addresses"}

- name: get_inventory
  description: >-
    Which guests have a VLAN, OS, ISO, passthrough, autostart or an old backup? One table of all guests, disks, NICs, snapshots or
    nodes, drawn from their settings; also as CSV. An unknown field lists the valid ones.
  keywords: [spreadsheet, csv, export, table, report]
  func: GetInventory
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /cluster/backup
    - GET /storage
    - GET /nodes/{node}/status
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/tasks/{upid}/log
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/storage/{storage}/prunebackups
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
    - GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces
    - GET /nodes/{node}/lxc/{vmid}/interfaces
  params:
    table: {type: string, enum: [guests, disks, nics, snapshots, nodes], description: "Default: guests."}
    where: {type: string, description: "As vlan=20,os~windows,iso!=,backup_age_days>7."}
    sort: {type: string, description: "A field; - reverses."}
    format: {type: string, enum: [json, csv], description: "Default: json."}
  result: {kind: inventory, within: rows, filtered_by: [VM.Audit, VM.Backup, Sys.Audit, Pool.Audit, Datastore.Audit, Datastore.AllocateSpace]}
  example: {where: bridge=vmbr0, fields: "name,os,disk_gib,snapshots,backup_age_days"}

- name: check_health
  description: >-
    Is anything wrong? Start here for any status report. Checks quorum, nodes, storage, disks, Ceph, HA, replication,
    certificates, locks and failed tasks, and ranks the findings, each with a next step.
  keywords: [problems, anything wrong, overview, cluster healthy, report]
  func: CheckHealth
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /cluster/status
    - GET /cluster/config/qdevice
    - GET /cluster/ha/status/current
    - GET /cluster/ceph/status
    - GET /nodes/{node}/ceph/status
    - GET /cluster/backup
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/tasks/{upid}/log
    - GET /nodes/{node}/services
    - GET /nodes/{node}/certificates/info
    - GET /nodes/{node}/replication
    - GET /nodes/{node}/rrddata
    - GET /nodes/{node}/disks/zfs
    - GET /nodes/{node}/disks/zfs/{name}
    - GET /nodes/{node}/disks/lvmthin
    - GET /nodes/{node}/disks/list
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
    - GET /nodes/{node}/qemu/{vmid}/agent/get-fsinfo
  params:
    deep: {type: boolean, description: "Also ask each guest: full file systems, old snapshots, stopped despite onboot. Slower."}
    skip_smart: {type: boolean, description: "Leave out SMART, which wakes sleeping disks."}
  result: {kind: list, within: findings}
  view: health

- name: check_backups
  description: >-
    Is every guest backed up, and when last? For each guest the age of its newest archive on any storage, its job and
    the last result; missing, failed and stale ones first. Each job is judged by its own storage.
  keywords: [not backed up, without backup, no backup, last backup, missing backups, backup age]
  func: CheckBackups
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /cluster/backup
    - GET /storage
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/storage/{storage}/identity
    - GET /nodes/{node}/storage/{storage}/prunebackups
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/tasks/{upid}/log
    - GET /nodes/{node}/qemu/{vmid}/config
  params:
    vmid: {type: string, description: Only this guest (id or name).}
    tag: {type: string, description: Only guests with this tag.}
    max_age_hours: {type: integer, minimum: 1, maximum: 87600, description: Older is stale. By default each job's schedule decides.}
  result: {kind: list, within: rows, filtered_by: [VM.Audit, VM.Backup, Sys.Audit, Pool.Audit, Datastore.Audit, Datastore.AllocateSpace]}
  view: findings

- name: check_capacity
  description: >-
    Is there room, and for how long? Overcommitment and free memory by node, what restarts if any one node
    is lost, oversized and starved guests, and days until each storage is full.
  keywords: [overcommitted, headroom, lose a node, run out, forecast, oversized]
  func: CheckCapacity
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /cluster/replication
    - GET /cluster/config/nodes
    - GET /cluster/config/qdevice
    - GET /cluster/ha/status/current
    - GET /cluster/ha/groups
    - GET /cluster/ha/rules
    - GET /nodes/{node}/rrddata
    - GET /nodes/{node}/storage/{storage}/rrddata
    - GET /nodes/{node}/{guest}/{vmid}/rrddata
    - GET /nodes/{node}/{guest}/{vmid}/config
  result: {kind: list, within: findings}
  view: findings

- name: check_security
  description: >-
    Is it safe? Who is an administrator, and without a second factor; risky tokens, rights of disabled users,
    firewalls that are off or open, privileged containers, and whether this server's token holds too much.
  keywords: [audit, hardening, admins, without 2fa, privileged containers, insecure]
  func: CheckSecurity
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /access/permissions
    - GET /access/users
    - GET /access/roles
    - GET /access/acl
    - GET /access/tfa
    - GET /access/domains
    - GET /cluster/firewall/options
    - GET /cluster/firewall/rules
    - GET /cluster/firewall/groups/{group}
    - GET /nodes/{node}/firewall/options
    - GET /nodes/{node}/firewall/rules
    - GET /nodes/{node}/{guest}/{vmid}/firewall/options
    - GET /nodes/{node}/{guest}/{vmid}/firewall/rules
    - GET /nodes/{node}/{guest}/{vmid}/config
  params: &narrowing
    node: {description: Only this node's guests.}
    check: {type: string, description: List every finding of this check.}
  result: {kind: list, within: findings}
  view: findings

- name: check_settings
  description: >-
    What is set up badly and will hurt later? Disks left out of backups, no retention, HA on local disks, a MAC or IP used twice,
    wrong VLANs, nodes that differ, overpromised thin pools, pending changes, silent agents.
  keywords: [misconfigured, best practice, duplicate mac, duplicate ip]
  func: CheckSettings
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /cluster/backup
    - GET /cluster/replication
    - GET /cluster/ha/groups
    - GET /cluster/ha/rules
    - GET /cluster/ha/status/current
    - GET /cluster/mapping/dir
    - GET /cluster/mapping/pci
    - GET /cluster/mapping/usb
    - GET /storage
    - GET /nodes/{node}/status
    - GET /nodes/{node}/time
    - GET /nodes/{node}/network
    - GET /nodes/{node}/vzdump/defaults
    - GET /nodes/{node}/disks/lvmthin
    - GET /nodes/{node}/{guest}/{vmid}/pending
    - GET /nodes/{node}/qemu/{vmid}/agent/get-time
  params: *narrowing
  result: {kind: list, within: findings}
  view: findings

- name: find_waste
  description: >-
    What can be deleted to free space? Orphaned and unused disks, old snapshots, backups of deleted guests, unused ISOs and
    templates, guests long off; each with its size and the call that removes it.
  keywords: [orphaned, unused, cleanup, clean up, reclaim, leftover, free up space]
  func: FindWaste
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /cluster/nextid
    - GET /cluster/replication
    - GET /storage
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/storage/{storage}/prunebackups
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/pending
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
    - GET /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}/config
    - GET /nodes/{node}/{guest}/{vmid}/rrddata
  params: *narrowing
  result: {kind: list, within: findings}
  view: findings

- name: check_updates
  description: Is anything out of date? Each node's release, pending and security updates, repositories, and whether a reboot is due.
  keywords: [outdated, reboot required, pve8to9, ready to upgrade, security updates]
  func: CheckUpdates
  all_clusters: true
  operations:
    - GET /cluster/resources
    - GET /access/permissions
    - GET /cluster/config/nodes
    - GET /cluster/config/totem
    - GET /cluster/config/qdevice
    - GET /cluster/status
    - GET /cluster/ceph/status
    - GET /cluster/ceph/metadata
    - GET /cluster/ceph/flags
    - GET /cluster/backup
    - GET /storage
    - GET /access/roles
    - GET /nodes/{node}/status
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/subscription
    - GET /nodes/{node}/apt/update
    - GET /nodes/{node}/apt/versions
    - GET /nodes/{node}/apt/repositories
    - GET /nodes/{node}/services
    - GET /nodes/{node}/certificates/info
    - GET /nodes/{node}/network
    - GET /nodes/{node}/ceph/cfg/value
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
    - GET /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}/config
  params:
    upgrade: {type: boolean, description: Also what pve8to9 checks before a major upgrade.}
    node: {description: Only this node.}
  result: {kind: list, within: findings}
  view: findings
  example: {upgrade: true}

- name: list_changes
  description: >-
    What changed or happened, when, and who did it? Tasks and the cluster log of all nodes as one timeline, by default of the last day.
  keywords: [timeline, recent changes, audit trail]
  func: ListChanges
  all_clusters: true
  operations: [GET /cluster/resources, GET /cluster/log, "GET /nodes/{node}/tasks"]
  params:
    since: {type: string}
    until: {type: string}
    user: {type: string, description: By this user.}
    vmid: {type: string, description: Guest id or name.}
    node: {description: On this node.}
  result: {kind: list, within: rows}
  example: {since: 7d}

- name: explain_guest
  description: >-
    Why is this guest slow, or why would it not start? Its load and peaks (by default of the last hour) beside its node,
    neighbours and backups; if stopped, its lock, disks, ISO, bridge, memory, HA and last start.
  keywords: [slow, sluggish, lag, explain start]
  func: ExplainGuest
  operations:
    - GET /cluster/resources
    - GET /cluster/status
    - GET /nodes/{node}/network
    - GET /nodes/{node}/rrddata
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/tasks/{upid}/log
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/{guest}/{vmid}/status/current
    - GET /nodes/{node}/{guest}/{vmid}/pending
    - GET /nodes/{node}/{guest}/{vmid}/rrddata
  params:
    vmid: {type: string, required: true, description: Guest id or name.}
    since: {type: string}
  result: object
  view: findings
  example: {vmid: ci-runner}

- name: explain_task
  description: >-
    Why did a backup, start, migration or other task fail? Finds the newest failure itself unless given a upid, and
    returns the cause from anywhere in the log, the guest and a remedy.
  keywords: [explain fail, cause]
  func: ExplainTask
  operations:
    - GET /cluster/resources
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/tasks/{upid}/status
    - GET /nodes/{node}/tasks/{upid}/log
  params:
    upid: {type: string, description: This task.}
    vmid: {type: string, description: Of this guest (id or name).}
    type: {type: string, description: "Of this type: backup, start, migrate, clone, snapshot, or Proxmox's name."}
  result: object
  example: {type: backup}

- name: wait_for_task
  description: Wait up to 45 s for a task to end, and report how it did. If it is still running, call again.
  func: WaitForTask
  made_for: ["GET /nodes/{node}/tasks/{upid}/status"]
  operations: ["GET /nodes/{node}/tasks/{upid}/status", "GET /nodes/{node}/tasks/{upid}/log"]
  target: task
  result: object
  example: {upid: "UPID:pve1:00000F3C:0002E504:68B50C30:aptupdate::root@pam:"}

- name: explain_access
  description: >-
    Why does this server get 403 or an empty list? Names the privilege and path that a tool or API operation needs,
    whether its own user or token lacks it, and the pveum command that grants it. With no arguments, checks all tools.
  func: ExplainAccess
  made_for: []
  operations: [GET /access/permissions]
  params:
    tool: {type: string, description: A tool's name.}
    operation: {type: string, description: 'Or a request, as "POST /nodes/pve1/vzdump?vmid=100".'}
    vmid: {type: string, description: On this guest.}
    node: {type: string, description: On this node.}
    storage: {type: string, description: On this storage.}
  result: object
  example: {tool: start_vm, vmid: "100"}
