# yaml-language-server: $schema=../../generated/editor/operations.json
# Backups and replication. docs/policy.md explains the format.
# Left to itself, Proxmox prunes after every backup.
POST /nodes/{node}/vzdump:
  summary: Back up guests now
  keywords: [backup, vzdump, dump, archive, run backup, take backup, manual, immediately, one-off, vm, container, pbs]
  tier: lifecycle
  affects: backup
  defaults:
    remove: "0"
  allow:
    - "vmid|pool|all|exclude|storage|mode|compress|notes-template|protected|exclude-path|stdexcludes"
    - "bwlimit|ionice|lockwait|stopwait|pigz|zstd|performance|fleecing|pbs-change-detection-mode"
    - "quiet|notification-mode|mailnotification"
    - "remove|stop=0"
    - prune-backups=keep-all=1
  raise: [mailto]
  refuse: ["script|tmpdir|dumpdir|job-id", stdout=1]
  destructive: ["remove|stop=1"]
  loses: older backups beyond the retention are deleted (remove), or running backups are aborted (stop)
  cases:
    - {when: [remove=1], loses: older backups beyond the retention are deleted}
    - {when: [stop=1], loses: backups that are running on the node are aborted}
  amounts_to:
    DELETE /nodes/{node}/storage/{storage}/prunebackups: [remove=1]
    DELETE /nodes/{node}/storage/{storage}/content/{volume}: [remove=1]
    POST /nodes/{node}/{guest}/{vmid}/status/shutdown: [mode=stop]
  preflight: [retention]
  work_of:
    stop_task: [stop=1]
GET /nodes/{node}/vzdump/defaults: {summary: Show a node's default backup settings, keywords: [vzdump.conf, compression], tier: read}
GET /nodes/{node}/vzdump/extractconfig:
  summary: Show the guest settings stored in a backup
  keywords: [configuration inside archive, vm]
  tier: read
  unredactable: true
GET /nodes/{node}/storage/{storage}/prunebackups:
  summary: Preview which backups a retention rule would keep or delete
  keywords: [prune, dry run, keep last, policy]
  tier: read
DELETE /nodes/{node}/storage/{storage}/prunebackups:
  summary: Delete the backups that a retention rule does not keep
  keywords: [prune, old, clean up, keep last, policy, free up space, purge, thin out]
  tier: all
  affects: storage
  destructive: true
  loses: every backup that the retention does not keep is deleted for good
  amounts_to:
    DELETE /nodes/{node}/storage/{storage}/content/{volume}: true

# Jobs
GET /cluster/backup-info: {summary: List the paths below this one, tier: read}
GET /cluster/backup: {summary: List the scheduled backup jobs, keywords: [schedule, nightly, when backups run, vzdump, plan], tier: read}
GET /cluster/backup/{id}: {summary: Show a backup job, tier: read}
GET /cluster/backup/{id}/included_volumes:
  summary: List the guests and disks that a backup job covers
  keywords: [included, excluded, skipped]
  tier: read
GET /cluster/backup-info/not-backed-up:
  summary: List the guests that no backup job covers
  keywords: [unprotected, missing, without backup, not backed up, never, vms, uncovered, forgotten, coverage]
  tier: read
POST /cluster/backup:
  summary: Schedule a backup job
  keywords: [create, nightly, recurring, retention, automatic, daily, weekly, every night, vzdump, pbs]
  tier: all
  affects: backup
  refuse: ["script|tmpdir|dumpdir"]
  destructive: ["!remove=0 & !prune-backups=keep-all=1", stop=1]
  loses: each run deletes older backups beyond the job's or the storage's retention, unless remove is 0
  preflight: [job-retention, pruning]
  work_of:
    stop_task: [stop=1]
PUT /cluster/backup/{id}:
  summary: Change a backup job's schedule, guests or retention
  keywords:
    [disable, pause, exclude vm, include, time, keep, reschedule, leave out, skip, add vm, weekly, nightly, compression, mode, target storage]
  tier: all
  affects: job
  refuse: ["script|tmpdir|dumpdir"]
  destructive: ["prune-backups|delete|vmid|pool|all|exclude|storage|node", "remove|stop=1", enabled=0]
  loses: guests may go without new backups, or older backups may be deleted at the next run
  cases:
    - {when: [enabled=0], loses: its guests get no more backups from it}
    - {when: [prune-backups, remove=1], loses: the next run prunes by the retention that then holds}
    - {when: ["vmid|pool|all|exclude|node"], loses: guests that it no longer chooses get no more backups from it}
  preflight: [job-retention, pruning]
  work_of:
    stop_task: [stop=1]
DELETE /cluster/backup/{id}:
  summary: Delete a backup job
  keywords: [stop scheduled, nightly]
  tier: all
  affects: job
  destructive: true
  loses: its guests get no more backups from it; existing backups stay

# Replication
GET /cluster/replication: {summary: List the storage replication jobs, keywords: [zfs, sync, pvesr], tier: read}
GET /cluster/replication/{id}: {summary: Show a replication job, keywords: [pvesr], tier: read}
POST /cluster/replication:
  summary: Replicate a guest's disks to another node on a schedule
  keywords: [create, zfs, job, pvesr, replica, standby copy, mirror, sync every, vm]
  tier: all
  affects: "guest:id"
  destructive: [remove_job]
  loses: the copies on the target node are deleted
PUT /cluster/replication/{id}:
  summary: Change a replication job's schedule or rate, or disable it
  keywords: [pvesr, interval, frequency, pause, bandwidth, limit, speed, traffic]
  tier: all
  affects: "guest:id"
  destructive: ["remove_job|source", disable=1]
  loses: the copies on the target node are deleted or go stale
  cases:
    - {when: [disable=1], loses: the copies on the target node go stale}
    - {when: [remove_job=full], loses: the copies on the target node are deleted}
  amounts_to:
    DELETE /cluster/replication/{id}: [remove_job]
DELETE /cluster/replication/{id}:
  summary: Delete a replication job
  keywords: [pvesr, stop replicating]
  tier: all
  affects: "guest:id"
  destructive: true
  loses: the copies on the target node are deleted, unless keep is set
GET /nodes/{node}/replication/{id}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/replication:
  summary: "Show the state of a node's replication jobs: last sync, failures and next run"
  keywords: [lag, behind, working, pvesr status]
  tier: read
GET /nodes/{node}/replication/{id}/status: {summary: Show the state of one replication job, keywords: [behind, working, pvesr status], tier: read}
GET /nodes/{node}/replication/{id}/log: {summary: Read the log of a replication job, keywords: [failed, error], tier: read}
POST /nodes/{node}/replication/{id}/schedule_now:
  summary: Run a replication job now
  keywords: [sync, trigger, force, immediately]
  tier: lifecycle
  affects: "guest:id"
