# yaml-language-server: $schema=../../generated/editor/tools.json
# On by default. Each description begins with the question that the tool answers, since that is what a model matches.

- name: find_guests
  description: >-
    Which VM or container has this name, IP, MAC or tag? Searches, filters, sorts and counts all guests in one call;
    also shows their IP addresses, and which use the most CPU or memory now.
  func: FindGuests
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

- name: check_health
  description: >-
    Is anything wrong? Start here for any status report. Checks quorum, nodes, storage, disks, Ceph, HA, replication,
    certificates, locks and failed tasks, and ranks the findings, each with a next step.
  func: CheckHealth
  operations:
    - GET /cluster/resources
    - GET /cluster/status
    - GET /cluster/ha/status/current
    - GET /cluster/ceph/status
    - GET /cluster/backup
    - GET /nodes/{node}/tasks
    - GET /nodes/{node}/tasks/{upid}/log
    - GET /nodes/{node}/services
    - GET /nodes/{node}/certificates/info
    - GET /nodes/{node}/replication
    - GET /nodes/{node}/disks/zfs
    - GET /nodes/{node}/disks/list
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
  params:
    deep: {type: boolean, description: "Also ask each guest: old snapshots, stopped despite onboot. Slower."}
  result: {kind: list, within: findings}
  view: health
