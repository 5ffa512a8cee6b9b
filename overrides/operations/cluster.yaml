# yaml-language-server: $schema=../../generated/editor/operations.json
# The datacenter: overview, options, membership, mappings, metrics and ACME. docs/policy.md explains the format.
GET /version: {summary: Show the Proxmox VE version, keywords: [release, running, pve], tier: read}
GET /cluster: {summary: List the paths below this one, tier: read}
GET /cluster/acme: {summary: List the paths below this one, tier: read}
GET /cluster/config: {summary: List the paths below this one, tier: read}
GET /cluster/jobs: {summary: List the paths below this one, tier: read}
GET /cluster/mapping: {summary: List the paths below this one, tier: read}
GET /cluster/metrics: {summary: List the paths below this one, tier: read}
GET /cluster/qemu: {summary: List the paths below this one, tier: read}
GET /cluster/status:
  summary: Show the cluster's quorum and which nodes are online
  keywords: [members, corosync, quorate, health, offline, down, pvecm status, split brain]
  tier: read
GET /cluster/resources:
  summary: List every guest, node and storage of the cluster with its usage
  keywords:
    [inventory, overview, all vms, containers, find, locate, where, which node, search by name, tags, running, stopped, most, top, busiest, cpu,
     memory, everything, named, called, hosted, lives]
  tier: read
GET /cluster/tasks: {summary: List the recent and running tasks of the whole cluster, keywords: [activity, happening, jobs, in progress], tier: read}
GET /cluster/log: {summary: Read the cluster log of logins and task starts, keywords: [events, audit, who logged in, who did, history], tier: read}
GET /cluster/nextid: {summary: "Find a free guest id, or check that one is free", keywords: [next vmid, unused, available, number, vm], tier: read}
GET /cluster/options:
  summary: "Show the datacenter's options: migration, HA, tags and bandwidth limits"
  keywords: [datacenter.cfg, keyboard layout, language, mac prefix, migration network, default console, tag colors, sender email, bwlimit, global]
  tier: read
GET /cluster/jobs/schedule-analyze:
  summary: Show when a schedule would run next
  keywords: [calendar event, cron, simulate, test expression]
  tier: read
GET /cluster/metrics/export: {summary: "Export the current metrics of all nodes, guests and storages", keywords: [prometheus, scrape], tier: read}
GET /cluster/qemu/cpu-flags:
  summary: List the CPU flags for VMs and which nodes support each
  keywords: [aes, avx, nested virtualization, instruction set]
  tier: read
PUT /cluster/options:
  summary: "Change the datacenter's options: migration, HA, tags, proxy or bandwidth limits"
  keywords: [datacenter.cfg, keyboard layout, language, mac prefix, migration network, default console, tag colors, sender email, bwlimit, global]
  tier: all
  affects: none
  destructive: ["fencing|ha|crs|http_proxy|migration|migration_unsecure|u2f|webauthn|user-tag-access|registered-tags|delete"]
  loses: it changes how the cluster fences nodes, moves guests, reaches the internet or checks second factors
  cases:
    - {when: ["fencing|ha|crs", "delete=fencing|ha|crs"], loses: it changes how HA fences nodes or places guests}
    - {when: ["migration|migration_unsecure", "delete=migration|migration_unsecure"], loses: it changes the network or the encryption of migrations}
    - {when: [http_proxy, "delete=http_proxy"], loses: the nodes' downloads go another way}
    - {when: ["u2f|webauthn", "delete=u2f|webauthn"], loses: registered security keys may stop working}
    - {when: ["user-tag-access|registered-tags", "delete=user-tag-access|registered-tags"], loses: it changes who may set which tags}

# Membership
GET /cluster/config/nodes:
  summary: List the cluster's members as Corosync knows them
  keywords: [votes, ring, link addresses, pvecm nodes]
  tier: read
GET /cluster/config/join: {summary: Show what a new node needs to join the cluster, keywords: [fingerprint, join information], tier: read}
GET /cluster/config/apiversion: {summary: Show the version of the cluster join protocol, tier: read}
GET /cluster/config/qdevice:
  summary: Show the state of the external quorum device
  keywords: [witness, tiebreaker, qnetd, third vote, arbiter]
  tier: read
GET /cluster/config/totem: {summary: Show Corosync's protocol settings, keywords: [token timeout, knet, links], tier: read}
POST /cluster/config:
  summary: Turn a standalone node into a new cluster
  keywords: [create, pvecm create, form]
  tier: all
  needs: host_setup
  affects: [none, cluster]
  destructive: true
  loses: this cannot be undone through the API
POST /cluster/config/join:
  summary: Join this node to an existing cluster
  keywords: [add node, pvecm add, another server, expand, member]
  tier: all
  needs: host_setup
  affects: [none, cluster]
  destructive: true
  loses: the node's own settings, users and guest definitions are replaced by the cluster's
POST /cluster/config/nodes/{node}:
  summary: Add a node to Corosync's member list, as a join does
  tier: all
  needs: host_setup
  affects: [none, cluster]
  destructive: true
  loses: the votes change, and the cluster may lose quorum
DELETE /cluster/config/nodes/{node}:
  summary: Remove a node from the cluster
  keywords: [delnode, dead, decommission, kick, evict, pvecm]
  tier: all
  needs: host_setup
  affects: [none, cluster]
  destructive: true
  loses: the node must be reinstalled before it can join again

# Mappings and CPU models
GET /cluster/mapping/dir: {summary: List the directory mappings, keywords: [virtiofs, share host folder], tier: read}
GET /cluster/mapping/dir/{id}: {summary: Show a directory mapping, keywords: [virtiofs, share host folder], tier: read}
POST /cluster/mapping/dir:
  summary: Add a directory mapping
  keywords: [virtiofs, share host folder]
  tier: all
  affects: none
  destructive: true
  loses: guests that are given the mapping can read and change that folder of the host
PUT /cluster/mapping/dir/{id}:
  summary: Change a directory mapping
  keywords: [virtiofs, share host folder]
  tier: all
  affects: none
  destructive: ["map|delete"]
  loses: guests that use it get another part of the host
DELETE /cluster/mapping/dir/{id}:
  summary: Delete a directory mapping
  keywords: [virtiofs, share host folder]
  tier: all
  affects: none
  destructive: true
  loses: guests that use it cannot start
GET /cluster/mapping/pci: {summary: List the PCI device mappings, keywords: [passthrough, gpu, resource mapping], tier: read}
GET /cluster/mapping/pci/{id}: {summary: Show a PCI device mapping, keywords: [passthrough, gpu, resource mapping], tier: read}
POST /cluster/mapping/pci: {summary: Add a PCI device mapping, keywords: [passthrough, gpu, resource mapping], tier: all, affects: none}
PUT /cluster/mapping/pci/{id}:
  summary: Change a PCI device mapping
  keywords: [passthrough, gpu, resource mapping]
  tier: all
  affects: none
  destructive: ["map|delete"]
  loses: guests that use it get another part of the host
DELETE /cluster/mapping/pci/{id}:
  summary: Delete a PCI device mapping
  keywords: [passthrough, gpu, resource mapping]
  tier: all
  affects: none
  destructive: true
  loses: guests that use it cannot start
GET /cluster/mapping/usb: {summary: List the USB device mappings, keywords: [passthrough, dongle, resource mapping], tier: read}
GET /cluster/mapping/usb/{id}: {summary: Show a USB device mapping, keywords: [passthrough, dongle, resource mapping], tier: read}
POST /cluster/mapping/usb: {summary: Add a USB device mapping, keywords: [passthrough, dongle, resource mapping], tier: all, affects: none}
PUT /cluster/mapping/usb/{id}:
  summary: Change a USB device mapping
  keywords: [passthrough, dongle, resource mapping]
  tier: all
  affects: none
  destructive: ["map|delete"]
  loses: guests that use it get another part of the host
DELETE /cluster/mapping/usb/{id}:
  summary: Delete a USB device mapping
  keywords: [passthrough, dongle, resource mapping]
  tier: all
  affects: none
  destructive: true
  loses: guests that use it cannot start
GET /cluster/qemu/custom-cpu-models: {summary: List the custom CPU models, keywords: [cpu type, flags], tier: read}
GET /cluster/qemu/custom-cpu-models/{cputype}: {summary: Show a custom CPU model, keywords: [cpu type, flags], tier: read}
POST /cluster/qemu/custom-cpu-models: {summary: Add a custom CPU model, keywords: [cpu type, flags], tier: all, affects: none}
PUT /cluster/qemu/custom-cpu-models/{cputype}: {summary: Change a custom CPU model, keywords: [cpu type, flags], tier: all, affects: none}
DELETE /cluster/qemu/custom-cpu-models/{cputype}:
  summary: Delete a custom CPU model
  keywords: [cpu type, flags]
  tier: all
  affects: none
  destructive: true
  loses: VMs that use it cannot start

# Metric servers
GET /cluster/metrics/server:
  summary: List the external metric servers
  keywords: [influxdb, graphite, opentelemetry, monitoring, grafana]
  tier: read
GET /cluster/metrics/server/{id}: {summary: Show an external metric server, keywords: [influxdb, graphite, opentelemetry, grafana], tier: read}
POST /cluster/metrics/server/{id}:
  summary: Add an external metric server
  keywords: [influxdb, graphite, opentelemetry, monitoring, grafana, send statistics]
  tier: all
  affects: none
PUT /cluster/metrics/server/{id}:
  summary: Change an external metric server
  keywords: [influxdb, graphite, opentelemetry, grafana]
  tier: all
  affects: none
DELETE /cluster/metrics/server/{id}:
  summary: Delete an external metric server
  keywords: [influxdb, graphite, opentelemetry, grafana]
  tier: all
  affects: none
  destructive: true
  loses: metrics are no longer sent to it

# ACME
GET /cluster/acme/account: {summary: List the ACME accounts, keywords: [lets encrypt], tier: read}
GET /cluster/acme/account/{name}: {summary: Show an ACME account, keywords: [lets encrypt], tier: read}
POST /cluster/acme/account: {summary: Add an ACME account, keywords: [lets encrypt, register], tier: all, affects: none}
PUT /cluster/acme/account/{name}: {summary: Change an ACME account, keywords: [lets encrypt], tier: all, affects: none}
DELETE /cluster/acme/account/{name}:
  summary: Delete an ACME account
  keywords: [lets encrypt]
  tier: all
  affects: none
  destructive: true
  loses: the account is deactivated at its authority for good
GET /cluster/acme/plugins:
  summary: List the ACME challenge plugins
  keywords: [dns validation, dns-01, cloudflare, route53, lets encrypt, wildcard]
  tier: read
GET /cluster/acme/plugins/{id}:
  summary: Show an ACME challenge plugin
  keywords: [dns validation, dns-01, cloudflare, route53, lets encrypt, wildcard]
  tier: read
POST /cluster/acme/plugins:
  summary: Add an ACME challenge plugin
  keywords: [dns validation, dns-01, cloudflare, route53, lets encrypt, wildcard]
  tier: all
  affects: none
PUT /cluster/acme/plugins/{id}:
  summary: Change an ACME challenge plugin
  keywords: [dns validation, dns-01, cloudflare, route53, lets encrypt, wildcard]
  tier: all
  affects: none
DELETE /cluster/acme/plugins/{id}:
  summary: Delete an ACME challenge plugin
  keywords: [dns validation, dns-01, cloudflare, route53, lets encrypt, wildcard]
  tier: all
  affects: none
  destructive: true
  loses: certificates that use it cannot be renewed
GET /cluster/acme/challenge-schema: {summary: List the DNS providers for ACME and the settings of each, keywords: [supported, dns api], tier: read}
GET /cluster/acme/directories: {summary: List the well-known ACME authorities, keywords: [staging, lets encrypt], tier: read}
# These two make the node contact a host of the caller's choice.
GET /cluster/acme/meta: {summary: Ask an ACME authority for its details, tier: all}
GET /cluster/acme/tos: {summary: Ask an ACME authority for its terms of service, keywords: [agreement, lets encrypt], tier: all}
