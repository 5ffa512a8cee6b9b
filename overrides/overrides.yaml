# yaml-language-server: $schema=../generated/editor/overrides.json
version: 1

# Where tools of two toolsets do the same and neither is on, search_api and refusals name that of the earlier one.
toolsets:
  - {name: core, default: true, description: "Nodes, guests, storage and tasks; power, snapshots, cloning and migration."}
  - {name: insight, default: true, description: "Read-only jobs in one call: health, search, backups, failed tasks, capacity, access."}
  - {name: api, default: true, description: "Search, describe and read the whole Proxmox API."}
  - {name: ops, description: "Writing jobs in one call: bulk actions, provisioning, draining a node, restoring."}
  - {name: api_write, description: "Any reviewed write of the Proxmox API, through write_api."}
  - {name: host_setup, description: "No tools; lets write_api wipe disks and change cluster membership."}
  - {name: guests, description: "Create, change and delete VMs and containers; disks, cloud-init, tags, templates."}
  - {name: backup, description: "Backups, restores, backup jobs and replication."}
  - {name: storage, description: "Storage definitions, volumes, downloads and pools."}
  - {name: ha, description: "High availability: resources, groups and rules."}
  - {name: firewall, description: "Firewall rules, options, aliases, IP sets and security groups."}
  - {name: network, description: "Node interfaces, and SDN zones, vnets and subnets."}
  - {name: ceph, description: "Ceph status, OSDs, pools and flags."}
  - {name: nodes, description: "Host power, services, logs, disks, certificates and updates."}
  - {name: access, description: "Users, groups, roles, ACLs and tokens; also lets other tools write under /access."}
  - {name: agent, description: "Commands and files inside VMs, through the guest agent; also lets other tools reach them."}
  - {name: console, description: "A picture of a VM's screen; also lets jobs attach one."}
  - {name: basic, description: "A small set whose guest tools take VMs and containers alike."}

# The alphabets of path values, the exceptions for replies and the usual order of rows are those of
# gen/overrides/conventions.yaml. A key written under conventions here replaces the one there.

# An argument of one of these names needs no description of its own.
arguments:
  node: Node name.
  storage: Storage id.
  snapname: Snapshot name.
  timeframe: Period to cover.
  cf: MAX keeps spikes.
  since: 2h, 7d, date or ISO time.
  until: As since.
  comment: Free-text note.
  digest: Digest from an earlier read; the change is refused if the settings differ since.

# The arguments that the generator adds. The first four name a tool's target.
# Every word here is repeated in dozens of tools, and paid for in each conversation.
runtime_arguments:
  vm: VM id or name.
  container: Container id or name.
  guest: Id or name of a VM or container.
  task: Task id (UPID:...).
  node: Found if omitted.
  params: 'Further Proxmox parameters, as a JSON object: {"name":"value"}.'
  wait: Follow the task for up to 45 s and report how it ended.
  dry_run: Only show what would be sent.
  require_confirm: YES confirms a destructive change that the user has agreed to.
  offset: Rows to skip.
  limit: Most rows.
  fields: Comma list of fields to return.
  verbose: Return every field.
