# yaml-language-server: $schema=../../generated/editor/operations.json
# High availability. docs/policy.md explains the format.
GET /cluster/ha: {summary: List the paths below this one, tier: read}
GET /cluster/ha/status: {summary: List the paths below this one, tier: read}
GET /cluster/ha/status/current:
  summary: "Show the state of high availability: quorum, manager and each resource"
  keywords: [failover, master, fenced, error, working, ha-manager status]
  tier: read
GET /cluster/ha/status/manager_status: {summary: Show the HA manager's full internal state, keywords: [crm, lrm], tier: read}
GET /cluster/ha/resources: {summary: List the guests under high availability, keywords: [managed, protected, failover], tier: read}
GET /cluster/ha/resources/{sid}: {summary: Show a guest's HA settings, tier: read}
GET /cluster/ha/groups: {summary: List the HA groups of Proxmox VE 8, keywords: [preferred nodes, failover priority, restrict], tier: read}
GET /cluster/ha/groups/{group}: {summary: Show an HA group, keywords: [preferred nodes, failover priority, restrict], tier: read}
GET /cluster/ha/rules: {summary: List the HA affinity rules of Proxmox VE 9, keywords: [anti-affinity, placement, colocate], tier: read}
GET /cluster/ha/rules/{rule}: {summary: Show an HA rule, keywords: [anti-affinity, placement, colocate], tier: read}
POST /cluster/ha/resources:
  summary: Put a guest under high availability
  keywords: [add, enable, failover, restart automatically, node fails, dies, crash, protect, ha-manager add]
  tier: all
  affects: ["guest:sid", ha-places]
  destructive: ["state=stopped|disabled"]
  loses: HA shuts the guest down, and cuts its power if that takes too long
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/stop: ["state=stopped|disabled & sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/status/stop: ["state=stopped|disabled & sid!=vm:*"]
    POST /nodes/{node}/qemu/{vmid}/status/shutdown: ["state=stopped|disabled & sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/status/shutdown: ["state=stopped|disabled & sid!=vm:*"]
    POST /nodes/{node}/qemu/{vmid}/status/start: ["!state=stopped|disabled|ignored & sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/status/start: ["!state=stopped|disabled|ignored & sid!=vm:*"]
PUT /cluster/ha/resources/{sid}:
  summary: Change a guest's requested HA state, group or restart limits
  keywords: [max_restart, max_relocate, disable, ignore, clear error, failback]
  tier: all
  affects: ["guest:sid", ha-places]
  destructive: ["state=stopped|disabled"]
  loses: HA shuts the guest down, and cuts its power if that takes too long
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/stop: ["state=stopped|disabled & sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/status/stop: ["state=stopped|disabled & sid!=vm:*"]
    POST /nodes/{node}/qemu/{vmid}/status/shutdown: ["state=stopped|disabled & sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/status/shutdown: ["state=stopped|disabled & sid!=vm:*"]
    POST /nodes/{node}/qemu/{vmid}/status/start: ["state=started|enabled & sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/status/start: ["state=started|enabled & sid!=vm:*"]
  work_of:
    remove_ha_resource: [state=ignored]
DELETE /cluster/ha/resources/{sid}:
  summary: Take a guest out of high availability
  keywords: [remove, stop managing, disable, unmanage]
  tier: all
  affects: "guest:sid"
  destructive: true
  loses: the guest is no longer restarted when its node fails
POST /cluster/ha/resources/{sid}/migrate:
  summary: Ask HA to migrate a guest to another node while it runs
  tier: lifecycle
  affects: ["guest:sid", "moved:node"]
  allow: [node]
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/migrate: ["sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/migrate: ["sid!=vm:*"]
  preflight: [target-bridges, move-downtime]
POST /cluster/ha/resources/{sid}/relocate:
  summary: Ask HA to stop a guest and start it on another node
  tier: lifecycle
  affects: ["guest:sid", "moved:node"]
  allow: [node]
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/migrate: ["sid!=ct:*"]
    POST /nodes/{node}/lxc/{vmid}/migrate: ["sid!=vm:*"]
  preflight: [target-bridges, move-downtime]
  work_of:
    migrate_ha_resource: true
POST /cluster/ha/groups:
  summary: Create an HA group of preferred nodes
  keywords: [preferred nodes, failover priority, restrict]
  tier: all
  affects: none
PUT /cluster/ha/groups/{group}:
  summary: Change an HA group's nodes and priorities
  keywords: [preferred nodes, failover priority, restrict]
  tier: all
  affects: [ha-group, ha-places]
  destructive: ["nodes|restricted|nofailback|delete"]
  loses: HA may move or stop its guests at once
DELETE /cluster/ha/groups/{group}: {summary: Delete an HA group, tier: all, affects: ha-group, destructive: true, loses: its node preferences are gone}
POST /cluster/ha/rules:
  summary: Create an HA rule that ties guests to nodes, or keeps them together or apart
  keywords: [affinity, anti-affinity, pin, placement, colocate, separate, different hosts, same host, prefer]
  tier: all
  affects: ["guest:resources", ha-places]
  destructive: ["!disable=1"]
  loses: HA may move or stop its guests at once
  off_by_unsetting: [disable]
PUT /cluster/ha/rules/{rule}:
  summary: Change an HA affinity rule
  keywords: [anti-affinity, placement, colocate]
  tier: all
  affects: [ha-rule, "guest:resources", ha-places]
  destructive: ["nodes|resources|strict|affinity|disable|delete"]
  loses: HA may move or stop its guests at once
  off_by_unsetting: [disable]
DELETE /cluster/ha/rules/{rule}:
  summary: Delete an HA affinity rule
  tier: all
  affects: ha-rule
  destructive: true
  loses: HA may place its guests anywhere
POST /cluster/ha/status/arm-ha:
  summary: Turn HA fencing and recovery back on
  keywords: [arm, watchdog, enable, rearm, resume]
  tier: all
  affects: [none, cluster]
POST /cluster/ha/status/disarm-ha:
  summary: Turn HA fencing and recovery off for the whole cluster
  keywords: [disarm, maintenance, watchdog, disable, pause, prevent]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: no guest is recovered from a failed node until HA is armed again
