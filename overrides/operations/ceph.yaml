# yaml-language-server: $schema=../../generated/editor/operations.json
# Ceph. It serves every node, so what endangers it affects the whole cluster. docs/policy.md explains the format.
GET /cluster/ceph: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/ceph: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/ceph/cfg: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/ceph/osd/{osdid}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/ceph/pool/{name}: {summary: List the paths below this one, tier: read}
GET /cluster/ceph/status:
  summary: "Show Ceph's health, capacity and placement groups"
  keywords: [warning, degraded, health_warn, recovery, rebalance progress, pg, slow ops, ok, full]
  tier: read
GET /cluster/ceph/metadata: {summary: Show the version and host of each Ceph service, keywords: [daemons, release, upgrade], tier: read}
GET /cluster/ceph/flags: {summary: "List Ceph's cluster flags, such as noout", keywords: [noout, norebalance, noscrub, rebalancing], tier: read}
GET /cluster/ceph/flags/{flag}: {summary: Show whether one Ceph flag is set, keywords: [noout, norebalance, noscrub, rebalancing], tier: read}
GET /nodes/{node}/ceph/status:
  summary: Show Ceph's health as one node sees it
  keywords: [health_warn, recovery, rebalance progress, pg, slow ops, ok, full]
  tier: read
GET /nodes/{node}/ceph/log: {summary: Read Ceph's cluster log, tier: read}
GET /nodes/{node}/ceph/cfg/db: {summary: List the settings in Ceph's configuration database, keywords: [ceph config dump, tuning], tier: read}
GET /nodes/{node}/ceph/cfg/value: {summary: Show chosen Ceph settings, keywords: [ceph config dump, tuning], tier: read}
GET /nodes/{node}/ceph/cmd-safety:
  summary: Check whether a Ceph service can safely be stopped or destroyed
  keywords: [ok-to-stop, safe, osd, monitor, take down]
  tier: read
GET /nodes/{node}/ceph/crush: {summary: Show Ceph's CRUSH map, keywords: [topology, failure domain, buckets], tier: read}
GET /nodes/{node}/ceph/rules: {summary: List Ceph's CRUSH rules, keywords: [device class, placement], tier: read}
GET /nodes/{node}/ceph/fs: {summary: List the CephFS file systems, tier: read}
GET /nodes/{node}/ceph/mds: {summary: List Ceph's metadata servers, keywords: [cephfs, standby], tier: read}
GET /nodes/{node}/ceph/mgr: {summary: List Ceph's managers, keywords: [standby, daemon], tier: read}
GET /nodes/{node}/ceph/mon: {summary: List Ceph's monitors, keywords: [quorum, mon], tier: read}
GET /nodes/{node}/ceph/osd:
  summary: "List Ceph's OSDs by host, with state, usage and latency"
  keywords: [tree, down, disks, full, slow, osd df]
  tier: read
GET /nodes/{node}/ceph/osd/{osdid}/metadata: {summary: Show an OSD's devices and details, keywords: [physical disk, bluestore, db, wal], tier: read}
GET /nodes/{node}/ceph/osd/{osdid}/lv-info: {summary: Show the logical volume behind an OSD, tier: read}
GET /nodes/{node}/ceph/pool: {summary: List Ceph's pools with their replicas and usage, keywords: [rbd, ceph df, full, space, pg], tier: read}
GET /nodes/{node}/ceph/pool/{name}/status: {summary: Show a Ceph pool's settings and statistics, tier: read}
GET /nodes/{node}/ceph/cfg/raw: {summary: Show the text of ceph.conf, keywords: [ceph config dump, tuning], tier: read, unredactable: true}
PUT /cluster/ceph/flags:
  summary: Set or clear several Ceph flags
  keywords: [noout, maintenance, norebalance, noscrub, rebalancing, unset, prevent, pause recovery]
  tier: all
  affects: [none, cluster]
  destructive: ["pause|noup|nodown|norecover|nobackfill=1"]
  loses: guests' disks on Ceph may hang or lose redundancy
  amounts_to:
    PUT /cluster/ceph/flags/{flag}: true
PUT /cluster/ceph/flags/{flag}:
  summary: Set or clear one Ceph flag
  keywords: [noout, maintenance, norebalance, noscrub, rebalancing, unset, prevent, pause recovery]
  tier: all
  affects: [none, cluster]
  destructive: ["flag=pause|noup|nodown|norecover|nobackfill & value=1"]
  loses: guests' disks on Ceph may hang or lose redundancy
  cases:
    - {when: [value=1], does: Set a Ceph flag}
    - {when: [value=0], does: Clear a Ceph flag}
  amounts_to:
    PUT /cluster/ceph/flags: true
POST /nodes/{node}/ceph/init:
  summary: Create Ceph's first configuration
  keywords: [set up, initialize, pveceph, bootstrap, install]
  tier: all
  affects: none
POST /nodes/{node}/ceph/start: {summary: Start Ceph services on a node, keywords: [osd, monitor, manager, daemon], tier: all, affects: none}
POST /nodes/{node}/ceph/stop:
  summary: Stop Ceph services on a node
  keywords: [osd, monitor, manager, daemon]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: guests' disks on Ceph may hang or lose redundancy
POST /nodes/{node}/ceph/restart:
  summary: Restart Ceph services on a node
  keywords: [osd, monitor, manager, daemon]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: guests' disks on Ceph may hang or lose redundancy
POST /nodes/{node}/ceph/mds/{name}: {summary: Create a Ceph metadata server, keywords: [cephfs, standby], tier: all, affects: none}
DELETE /nodes/{node}/ceph/mds/{name}:
  summary: Destroy a Ceph metadata server
  keywords: [cephfs, standby]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: Ceph stops serving if too few are left
POST /nodes/{node}/ceph/mgr/{id}: {summary: Create a Ceph manager, keywords: [standby, daemon], tier: all, affects: none}
DELETE /nodes/{node}/ceph/mgr/{id}:
  summary: Destroy a Ceph manager
  keywords: [standby, daemon]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: Ceph stops serving if too few are left
POST /nodes/{node}/ceph/mon/{monid}: {summary: Create a Ceph monitor, keywords: [mon], tier: all, affects: none}
DELETE /nodes/{node}/ceph/mon/{monid}:
  summary: Destroy a Ceph monitor
  keywords: [mon]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: Ceph stops serving if too few are left
POST /nodes/{node}/ceph/fs/{name}:
  summary: Create a CephFS file system
  keywords: [shared]
  tier: all
  affects: none
  work_of:
    create_ceph_pool: [name]
    create_storage: [add-storage=1]
DELETE /nodes/{node}/ceph/fs/{name}:
  summary: Destroy a CephFS file system
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: every file on it is lost
  work_of:
    delete_ceph_pool: [remove-pools=1]
    delete_storage: [remove-storages=1]
POST /nodes/{node}/ceph/osd:
  summary: Create a Ceph OSD on a disk
  keywords: [add, new drive, capacity, pveceph]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: whatever the disk holds is overwritten
DELETE /nodes/{node}/ceph/osd/{osdid}:
  summary: Destroy a Ceph OSD
  keywords: [replace disk, failed, dead]
  tier: all
  needs_if:
    host_setup: [cleanup=1]
  affects: [none, cluster]
  destructive: true
  loses: its copies of the data are lost, and with cleanup its disk is wiped
POST /nodes/{node}/ceph/osd/{osdid}/in: {summary: "Mark a Ceph OSD in, so that it holds data", keywords: [bring back], tier: all, affects: none}
POST /nodes/{node}/ceph/osd/{osdid}/out:
  summary: Mark a Ceph OSD out, so that its data moves away
  keywords: [drain, take out, evacuate]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: Ceph rebalances, and may run out of space or redundancy
POST /nodes/{node}/ceph/osd/{osdid}/scrub:
  summary: Check a Ceph OSD's data for errors
  keywords: [scrub, deep, inconsistent, verify]
  tier: lifecycle
  affects: none
  allow: [deep]
POST /nodes/{node}/ceph/pool:
  summary: Create a Ceph pool
  keywords: [rbd, pg_num, size, min_size, autoscale, replication factor, erasure coding, copies, redundancy]
  tier: all
  # Given the name of a pool that exists, Proxmox changes that pool.
  affects: [none, cluster]
  work_of:
    create_storage: [add_storages=1, "erasure-coding & !add_storages=0"]
PUT /nodes/{node}/ceph/pool/{name}:
  summary: Change a Ceph pool's replicas or placement groups
  keywords: [rbd, pg_num, size, min_size, autoscale, replication factor, copies, redundancy]
  tier: all
  affects: [none, cluster]
  destructive: ["size|min_size|crush_rule|application"]
  loses: guests' disks on Ceph may hang or lose redundancy
DELETE /nodes/{node}/ceph/pool/{name}:
  summary: Destroy a Ceph pool
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: every guest disk in the pool is lost
  work_of:
    delete_storage: [remove_storages=1]
