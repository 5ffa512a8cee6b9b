# yaml-language-server: $schema=../../generated/editor/tools.json
# No backup or job made here deletes older backups unless the caller asks for it.

# Backups

- name: create_backup
  operation: POST /nodes/{node}/vzdump
  description: Back up a VM or container now. Older backups are left alone unless prune is set.
  target: guest
  params:
    storage: {required: true, description: Storage for the backup.}
    mode: &mode {default: snapshot, description: "snapshot keeps the guest running; stop shuts it down and starts it again."}
    compress: &compress {enum: ["0", gzip, lzo, zstd], default: zstd, description: Compression; 0 is none.}
    notes: &notes {from: notes-template, description: "One line of notes; {{guestname}} is filled in."}
    protected: {description: Protect it from pruning and deletion.}
    prune: {from: remove, description: Then delete the guest's backups that the storage's retention does not keep.}
  result: task
  example: {vmid: 100, storage: backups}

- name: list_backups
  description: Backups on every storage and node, newest first. Those of deleted guests are included.
  keywords: [list backups, all backups]
  func: ListBackups
  made_for: ["GET /nodes/{node}/storage/{storage}/content"]
  operations: [GET /cluster/resources, "GET /nodes/{node}/storage/{storage}/content"]
  params:
    vmid: {type: string, description: "Only this guest, by id or name."}
    storage: {description: Only this storage.}
    node: {description: Only what this node can reach.}
  result:
    kind: inventory
    fields: [volid, vmid, subtype, ctime, size, notes, protected, verification, node]
    sort: [-ctime, volid]
    filtered_by: [Datastore.AllocateSpace, VM.Backup]
  example: {vmid: 100}

- name: restore_backup
  description: >-
    Restore a VM or container from a backup, to a new id unless one is given. Under another id than its own it gets new MAC addresses
    and does not start at boot, but keeps static IP addresses. Prefer restore_guest if you have it, which finds the backup itself.
  keywords: [archive]
  func: RestoreBackup
  operations:
    - POST /nodes/{node}/qemu
    - POST /nodes/{node}/lxc
    - GET /cluster/nextid
    - GET /cluster/resources
    - GET /nodes/{node}/storage
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/vzdump/extractconfig
    - GET /nodes/{node}/{guest}/{vmid}/config
    - GET /nodes/{node}/{guest}/{vmid}/status/current
  params:
    volid: &volid {aliases: [backup], type: string, required: true, description: "The backup, as list_backups names it."}
    vmid: {aliases: [newid, new_vmid], description: Id to restore to; the next free one if omitted.}
    overwrite: {from: force, description: "Replace the stopped guest that has this id. Its disks and snapshots are lost."}
    node: {description: Node to restore on; else one that can reach the backup.}
    storage: {description: Storage for the disks; where they were if omitted.}
    pool: {description: Resource pool to put it in.}
    start: {description: Start it afterwards.}
  result: task
  example: {volid: "backups:backup/vzdump-qemu-104-2025_09_01-02_00_00.vma.zst"}

- name: update_backup
  description: Protect a backup from pruning and deletion, lift that, or change its notes. Returns the arguments that undo it.
  operation: PUT /nodes/{node}/storage/{storage}/content/{volume}
  target: backup
  hints: {idempotent: true}
  params:
    volid: {from: volume, aliases: [backup], description: "The backup, as list_backups names it."}
    protected: {description: Whether it is protected.}
    notes: {description: "Notes, which replace the present ones."}
    node: &holder {description: Node that holds it; found if omitted.}
  at_least_one: [protected, notes]
  result: settings
  example: {volid: "backups:backup/vzdump-qemu-104-2025_09_01-02_00_00.vma.zst", protected: true}

- name: delete_backup
  description: Delete one backup for good.
  func: DeleteBackup
  stands_for: ["DELETE /nodes/{node}/storage/{storage}/content/{volume}"]
  operations:
    - DELETE /nodes/{node}/storage/{storage}/content/{volume}
    - GET /cluster/resources
    - GET /nodes/{node}/storage/{storage}/content
  params:
    volid: *volid
    node: *holder
  result: task
  example: {volid: "backups:backup/vzdump-qemu-104-2025_09_01-02_00_00.vma.zst"}

- name: preview_prune
  description: Show which backups on a storage a retention would keep or remove. Deletes nothing.
  operation: GET /nodes/{node}/storage/{storage}/prunebackups
  target: storage
  params:
    keep: {from: prune-backups, description: "Retention, as keep-last=3,keep-weekly=4; the storage's own if omitted."}
    vmid: {description: Only the backups of this guest id.}
    node: {description: Needed for a storage that each node has on its own.}
  result: {kind: list, sort: [vmid, -ctime]}
  example: {storage: backups, keep: keep-last=1}

- name: prune_backups
  description: Delete for good the backups on a storage that a retention does not keep. Protected ones stay. Use preview_prune first.
  operation: DELETE /nodes/{node}/storage/{storage}/prunebackups
  target: storage
  params:
    keep: {from: prune-backups, required: true, description: "Retention for each guest, as keep-last=3,keep-weekly=4."}
    vmid: {description: Only the backups of this guest id.}
    node: {description: Needed for a storage that each node has on its own.}
  result: task
  example: {storage: backups, keep: keep-last=2, vmid: 104}

# Jobs. get_cluster_backups, in core, lists them.

- name: create_backup_job
  operation: POST /cluster/backup
  description: Schedule backups of the guests that one of guests, pool and all chooses. It deletes no backup unless keep says otherwise, but another job on the storage may.
  params:
    id: {required: true, description: Name of the new job.}
    schedule: {required: true, description: "When it runs, as 02:00, sat 03:30 or mon..fri 21:00."}
    storage: {required: true, description: Storage for the backups.}
    guests: &guests {from: vmid, type: array, description: Guest ids.}
    pool: &pool {description: Every guest of this pool.}
    all: &all {description: Every guest.}
    exclude: &exclude {from: exclude, type: array, description: Guest ids to leave out; the job then takes all other guests.}
    keep: {from: prune-backups, default: keep-all=1, description: "Retention, as keep-daily=7,keep-weekly=4; each run deletes the rest."}
    mode: *mode
    compress: *compress
    notes: *notes
    comment: {}
  free_params: true
  result: done
  example: {id: weekly-lab, schedule: "sat 03:30", storage: backups, pool: lab}

- name: update_backup_job
  description: Change a backup job, and get the arguments that undo it. Giving guests, pool or all replaces its choice of guests. Enabling a job that prunes, or running it more often, must be confirmed.
  func: UpdateBackupJob
  operations: ["PUT /cluster/backup/{id}", "GET /cluster/backup/{id}"]
  params:
    id: &job {required: true, description: "The job, as get_cluster_backups names it."}
    enabled: {aliases: [enable], description: Whether it runs.}
    schedule: {description: "When it runs, as 02:00 or sat 03:30."}
    storage: {description: Storage for the backups.}
    guests: *guests
    pool: *pool
    all: *all
    exclude: *exclude
    keep: {from: prune-backups, description: "Retention, as keep-daily=7,keep-weekly=4; each run deletes the rest."}
    comment: {}
    delete: {from: delete, type: array, description: "Settings to unset, by Proxmox's names."}
  free_params: true
  result: settings
  example: {id: backup-nightly, schedule: "03:00"}

- name: delete_backup_job
  operation: DELETE /cluster/backup/{id}
  description: Delete a backup job. The backups that it made stay.
  params:
    id: *job
  result: done
  example: {id: backup-nightly}

# Replication

- name: list_replication_jobs
  operation: GET /cluster/replication
  description: The jobs that copy guests' ZFS disks to other nodes, with source, target and schedule.
  result: {kind: list, sort: [id], filtered_by: VM.Audit}

- name: get_replication_status
  operation: GET /nodes/{node}/replication
  description: Last and next sync, failures and error of the replication jobs whose guests are on a node.
  result: {kind: list, sort: [id], filtered_by: VM.Audit}
  example: {node: pve1}

- name: create_replication_job
  operation: POST /cluster/replication
  description: Copy a guest's disks to another node on a schedule. They must be on a ZFS storage that both nodes have.
  fixed: {type: local}
  hints: {destructive: false}
  params:
    id: {description: "The guest's id and an unused number, as 100-0."}
    target: {description: Destination node.}
    schedule: &every {description: "When it runs, as */30 or 22:30; every 15 minutes if unset."}
    rate: &rate {description: Limit in MB a second.}
    comment: {}
  result: done
  example: {id: 103-1, target: pve2}

- name: update_replication_job
  operation: PUT /cluster/replication/{id}
  description: Change a replication job's schedule or rate, or pause it. Returns the arguments that undo it.
  params:
    id: &replication {description: "The job, as 100-0."}
    schedule: *every
    rate: *rate
    disable: {description: Pause it.}
    comment: {}
    delete: {type: array, description: Settings to unset.}
    digest: {}
  result: settings
  example: {id: 103-0, schedule: "*/30"}

- name: run_replication_job
  operation: POST /nodes/{node}/replication/{id}/schedule_now
  description: Have a replication job run within a minute. get_replication_status shows how it went.
  params:
    node: {description: The node that the guest is on.}
    id: *replication
  result: done
  example: {node: pve3, id: 103-0}

- name: delete_replication_job
  operation: DELETE /cluster/replication/{id}
  description: Remove a replication job and the copies on its target. Proxmox does that in the background, so the job stays listed for a while.
  params:
    id: *replication
    keep: {description: Leave the copies on the target.}
  result: done
  example: {id: 103-0}
