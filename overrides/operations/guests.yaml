# yaml-language-server: $schema=../../generated/editor/operations.json
# What VMs and containers have in common; qemu.yaml and lxc.yaml hold the rest. docs/policy.md explains the format.

# Reading
GET /nodes/{node}/{guest}: {summary: "List the {guest}s of a node with their state and usage", keywords: [running, stopped, all], tier: read}
GET /nodes/{node}/{guest}/{vmid}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/{guest}/{vmid}/status: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/{guest}/{vmid}/status/current:
  summary: Show whether a {guest} is running, with its CPU, memory and uptime
  keywords: [state, power, usage, up, right now, load, locked]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/config:
  summary: "Show a {guest}'s settings: CPU, memory, disks and network"
  keywords: [configuration, hardware, options, cores, mac address, bridge, vlan, notes, tags, assigned, allocated, specs]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/pending:
  summary: Show a {guest}'s changes that wait for its next restart
  keywords: [pending, reboot required, unapplied, not applied, take effect]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/feature:
  summary: Check whether a {guest}'s storage supports snapshots or clones
  keywords: [capable, possible, linked clone]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/rrddata:
  summary: Show a {guest}'s CPU, memory, disk and network usage over time
  keywords:
    [history, graph, metrics, performance, trend, last hour, day, week, month, yesterday, past, spike, load, traffic, statistics, bandwidth, io,
     slow]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/migrate:
  summary: Check what would block a {guest}'s migration, and which nodes can take it
  keywords: [preconditions, possible, migratable, able, cannot, local resources]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/snapshot: {summary: "List a {guest}'s snapshots", keywords: [checkpoints, restore points, listsnapshot], tier: read}
GET /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}/config: {summary: "Show the settings that a {guest}'s snapshot holds", tier: read}
GET /nodes/{node}/{guest}/{vmid}/rrd: {denied: "returns a picture, not JSON; rrddata has the same figures"}

# Snapshots
PUT /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}/config:
  summary: Change the description of a {guest}'s snapshot
  keywords: [note, comment]
  tier: lifecycle
  affects: guest
  allow: [description]
POST /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}/rollback:
  summary: Roll a {guest} back to a snapshot
  keywords: [revert, undo, restore, go back, previous state, earlier]
  tier: all
  affects: [guest, snapshot]
  destructive: true
  loses: everything written since the snapshot is lost
  amounts_to:
    POST /nodes/{node}/{guest}/{vmid}/status/start: [start=1]
  preflight: [rollback]
DELETE /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}:
  summary: Delete a {guest}'s snapshot
  keywords: [old, delsnapshot, checkpoint]
  tier: all
  affects: guest
  destructive: true
  loses: the snapshot is gone, and with it the way back to that state

# Copying, moving and deleting
POST /nodes/{node}/{guest}/{vmid}/template:
  summary: Turn a {guest} into a template
  keywords: [convert, golden image]
  tier: all
  affects: guest
  destructive: true
  loses: it can never be started again, only cloned

# Consoles and internals
POST /nodes/{node}/qemu/{vmid}/vncproxy:
  summary: Open a VM's console
  keywords: [novnc, screen, display, screenshot]
  tier: lifecycle
  reserved_for: get_vm_screenshot
  affects: guest
  allow: [websocket, generate-password]
  work_of:
    get_vm_screenshot: true
GET /nodes/{node}/qemu/{vmid}/vncwebsocket:
  summary: Connect to a VM's open console
  tier: lifecycle
  reserved_for: get_vm_screenshot
  affects: guest
POST /nodes/{node}/lxc/{vmid}/vncproxy:
  denied: "opens a console, where anything can be typed past this policy"
  keywords: [novnc, screen, display]
POST /nodes/{node}/{guest}/{vmid}/termproxy:
  denied: "opens a console, where anything can be typed past this policy"
  keywords: [serial terminal, xterm]
POST /nodes/{node}/{guest}/{vmid}/spiceproxy: {denied: "opens a console, where anything can be typed past this policy"}
GET /nodes/{node}/lxc/{vmid}/vncwebsocket: {denied: "is a websocket, not a JSON call"}
GET /nodes/{node}/{guest}/{vmid}/mtunnelwebsocket: {denied: "is a websocket, not a JSON call"}
POST /nodes/{node}/{guest}/{vmid}/mtunnel: {denied: opens a tunnel that only Proxmox's own migration may use}
