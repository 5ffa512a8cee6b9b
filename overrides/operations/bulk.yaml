# yaml-language-server: $schema=../../generated/editor/operations.json
# Actions on many guests at once. Without vms they take every guest, which needs tier all. docs/policy.md explains the format.
POST /nodes/{node}/startall:
  summary: Start many guests of a node
  keywords: [bulk, all, boot, everything, several, power on, vms, containers]
  tier: lifecycle
  affects: listed
  allow: [vms, max-workers, force]
  raise: ["!vms=#"]
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/status/start: true
  work_of:
    bulk_guest_action: true
POST /nodes/{node}/stopall:
  summary: Shut down many guests of a node
  keywords: [bulk, stop all, power off, everything, several, vms, containers]
  tier: lifecycle
  affects: listed
  defaults:
    force-stop: "0"
  allow: [vms, max-workers, timeout, force-stop]
  raise: ["!vms=#"]
  destructive: ["!vms=#", force-stop=1]
  loses: the guests go down, and with force-stop the slow ones lose unsaved data
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/status/shutdown: true
    POST /nodes/{node}/{guest}/{vmid}/status/stop: [force-stop=1]
  work_of:
    bulk_guest_action: true
  preflight: [ha-shutdown]
POST /nodes/{node}/suspendall:
  summary: Suspend many VMs of a node
  keywords: [bulk, hibernate, all, pause, several]
  tier: lifecycle
  affects: listed
  allow: [vms, max-workers]
  raise: ["!vms=#"]
  destructive: ["!vms=#"]
  loses: every VM stops serving until it is resumed
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/suspend: true
POST /nodes/{node}/migrateall:
  summary: Migrate many guests of a node to one node
  keywords: [bulk, evacuate, drain, all, move everything, empty, maintenance, several, vms, containers]
  tier: lifecycle
  affects: [listed, moved]
  allow: [vms, "max-workers|maxworkers", target, with-local-disks]
  raise: ["!vms=#"]
  destructive: ["!vms=#"]
  loses: every guest moves, and running containers restart
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/migrate: true
  work_of:
    drain_node: true
  preflight: [move-downtime]
POST /cluster/bulk-action/guest/start:
  summary: Start many guests across the cluster
  keywords: [bulk, all, boot, everything, several, power on, vms, containers]
  tier: lifecycle
  affects: listed
  allow: [vms, "max-workers|maxworkers", timeout]
  raise: ["!vms=#"]
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/status/start: true
    POST /nodes/{node}/{guest}/{vmid}/status/resume: true
  work_of:
    bulk_guest_action: true
POST /cluster/bulk-action/guest/shutdown:
  summary: Shut down many guests across the cluster
  keywords: [bulk, stop all, power off, everything, several, vms, containers]
  tier: lifecycle
  affects: listed
  defaults:
    force-stop: "0"
  allow: [vms, "max-workers|maxworkers", timeout, force-stop]
  raise: ["!vms=#"]
  destructive: ["!vms=#", force-stop=1]
  loses: the guests go down, and with force-stop the slow ones lose unsaved data
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/status/shutdown: true
    POST /nodes/{node}/{guest}/{vmid}/status/stop: [force-stop=1]
  work_of:
    bulk_guest_action: true
  preflight: [ha-shutdown]
POST /cluster/bulk-action/guest/suspend:
  summary: Suspend many VMs across the cluster
  keywords: [bulk, hibernate, all, pause, several]
  tier: lifecycle
  affects: listed
  allow: [vms, "max-workers|maxworkers", to-disk, statestorage]
  raise: ["!vms=#"]
  destructive: ["!vms=#"]
  loses: every VM stops serving until it is resumed
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/suspend: true
POST /cluster/bulk-action/guest/migrate:
  summary: Migrate many guests across the cluster to one node
  keywords: [bulk, evacuate, drain, all, move everything, empty, maintenance, several, vms, containers]
  tier: lifecycle
  affects: [listed, moved]
  allow: [vms, "max-workers|maxworkers", target, with-local-disks, online]
  raise: ["!vms=#"]
  destructive: ["!vms=#"]
  loses: every guest moves, and running containers restart
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/migrate: true
  work_of:
    drain_node: true
  preflight: [move-downtime]
GET /cluster/bulk-action: {summary: List the paths below this one, tier: read}
GET /cluster/bulk-action/guest: {summary: List the paths below this one, tier: read}
