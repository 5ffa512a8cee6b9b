# yaml-language-server: $schema=../../../generated/editor/tools.json

- name: check_backup_server
  description: >-
    Are the backups on Proxmox Backup Server safe? Checks space and days until full, corrupt and never verified snapshots,
    garbage collection, prune, verify and sync jobs, maintenance mode and groups that have stopped growing. For each guest's backups use check_backups.
  keywords: [healthy, corrupt, full, overdue, problems]
  func: CheckBackupServer
  operations: &checkup
    - GET /access/permissions
    - GET /admin/datastore
    - GET /status/datastore-usage
    - GET /config/datastore
    - GET /admin/gc
    - GET /admin/prune
    - GET /admin/verify
    - GET /admin/sync
    - GET /admin/datastore/{store}/namespace
    - GET /admin/datastore/{store}/groups
    - GET /admin/datastore/{store}/snapshots
    - GET /nodes/{node}/tasks
  params:
    store: {type: string, description: Only this datastore.}
    ns: {type: string, description: Only this namespace and those below it.}
    check: {type: string, description: "Only these checks, unfolded; a comma list."}
  result: {kind: list, within: findings}
  view: findings

- name: list_pbs_datastores
  operation: GET /status/datastore-usage
  description: The backup server's datastores with their space. Datastores on one file system show the same figures.
  result:
    fields: [store, mount-status, error]
    derived: {total_gib: gib(total), used_gib: gib(used), free_gib: gib(avail)}
    filtered_by: Datastore.Audit

- name: list_pbs_namespaces
  operation: GET /admin/datastore/{store}/namespace
  description: A datastore's namespaces. The root is "".
  result: list
  example: {store: main}

- name: list_pbs_groups
  operation: GET /admin/datastore/{store}/groups
  description: The backup groups of one namespace, one for each guest or host. An unfinished snapshot counts too.
  params:
    ns:
  result:
    fields: [backup-type, backup-id, backup-count, owner, comment]
    derived: {last: time(last-backup)}
    filtered_by: Datastore.Audit
  example: {store: main, ns: demo}

- name: list_pbs_snapshots
  operation: GET /admin/datastore/{store}/snapshots
  description: The snapshots of one namespace or group, with their verification. One without gib is unfinished or unreadable. Name a group on a large datastore.
  params:
    ns:
    backup_type:
    backup_id:
  result:
    fields: [backup-type, backup-id, backup-time, verification, protected, comment]
    derived: {taken: time(backup-time), gib: gib(size)}
    filtered_by: Datastore.Audit
  example: {store: main, ns: demo, backup_type: vm, backup_id: "100"}

- name: list_pbs_gc_jobs
  operation: GET /admin/gc
  description: Each datastore's garbage collection. The figures are those of the last run that succeeded.
  result:
    fields: [store, schedule, last-run-state, still-bad, upid]
    derived: {last_run: time(last-run-endtime), next_run: time(next-run), removed_gib: gib(removed-bytes), pending_gib: gib(pending-bytes)}
    filtered_by: Datastore.Audit

- name: list_pbs_prune_jobs
  operation: GET /admin/prune
  description: The backup server's prune jobs, with what they keep and their last result.
  result:
    fields: [id, store, ns, max-depth, schedule, disable, keep-last, keep-hourly, keep-daily, keep-weekly, keep-monthly, keep-yearly, last-run-state, last-run-upid]
    derived: &runs {last_run: time(last-run-endtime), next_run: time(next-run)}
    filtered_by: Datastore.Audit

- name: list_pbs_verify_jobs
  operation: GET /admin/verify
  description: The backup server's verify jobs. One can end OK over a corrupt snapshot; check_backup_server finds those.
  result:
    fields: [id, store, ns, max-depth, schedule, ignore-verified, outdated-after, last-run-state, last-run-upid]
    derived: *runs
    filtered_by: Datastore.Audit

- name: list_pbs_sync_jobs
  operation: GET /admin/sync
  description: The backup server's sync jobs. store and ns are the local side; a job pulls unless sync-direction is push.
  result:
    fields: [id, sync-direction, store, ns, remote, remote-store, remote-ns, schedule, remove-vanished, last-run-state, last-run-upid]
    derived: *runs
    filtered_by: [Datastore.Audit, Remote.Audit]

- name: list_pbs_tasks
  operation: GET /nodes/{node}/tasks
  description: The backup server's tasks, newest first. One without status is running. explain_task takes a upid.
  fixed: {node: localhost}
  params:
    store: {description: Only those of this datastore.}
    type: {from: typefilter, description: "Part of a type: backup, garbage_collection, prune, sync, verif."}
    errors: {description: "Only those that did not end OK, running ones too."}
    running: {description: Only running ones.}
    limit: {minimum: 1, maximum: 1000, default: 50, description: Most rows.}
  result:
    fields: [upid, worker_type, worker_id, status]
    derived: {started: time(starttime), ended: time(endtime)}
    filtered_by: Sys.Audit

- name: get_pbs_task_log
  operation: GET /nodes/{node}/tasks/{upid}/log
  description: The log of a task of the backup server.
  fixed: {node: localhost}
  params:
    upid: {description: Task id (UPID:...).}
    limit: {minimum: 1, maximum: 5000, default: 200, description: Most lines.}
  result: list
  example: {upid: &task 'UPID:pbs1:00000412:00001A2B:00000001:68B50C30:aptupdate::root@pam:'}

- name: verify_pbs_snapshots
  operation: POST /admin/datastore/{store}/verify
  description: >-
    Read snapshots on the backup server and check them against their checksums: a datastore, a namespace with those below it,
    a group (backup_type and backup_id) or one snapshot (backup_time too). A whole datastore can take hours.
  params:
    ns:
    backup_type:
    backup_id:
    backup_time:
    ignore_verified: {default: false, description: "Skip those that were verified before, even if they failed then."}
  hints: {idempotent: true}
  result: task
  example: {store: main, ns: demo, backup_type: vm, backup_id: "100"}

- name: start_pbs_gc
  title: Start PBS garbage collection
  operation: POST /admin/datastore/{store}/gc
  description: Start garbage collection on a datastore. It frees the space of pruned snapshots, about a day after their last use, and removes no snapshot.
  hints: {idempotent: true}
  result: task
  example: {store: main}

- name: protect_pbs_snapshot
  operation: PUT /admin/datastore/{store}/protected
  description: Protect a snapshot on the backup server from pruning and removal. No tool lifts that again.
  fixed: {protected: true}
  stands_for: ["PUT /admin/datastore/{store}/protected"]
  params:
    ns:
    backup_type:
    backup_id:
    backup_time:
  hints: {idempotent: true}
  result: task
  example: {store: main, backup_type: host, backup_id: old-nas, backup_time: 1735689600}

# Parts of Proxmox VE's tools.

- name: check_health
  extends: joins
  description: It carries the critical findings of check_backup_server.
  operations: *checkup

- name: check_backups
  extends: joins
  description: It takes each guest's snapshots from the backup server, with their verification and their synced copies.
  operations:
    - GET /access/permissions
    - GET /nodes/{node}/status
    - GET /nodes/{node}/identity
    - GET /nodes/{node}/tasks
    - GET /admin/datastore
    - GET /admin/sync
    - GET /config/remote
    - GET /admin/datastore/{store}/groups
    - GET /admin/datastore/{store}/snapshots

- name: explain_task
  extends: answers
  description: It takes the id of a backup server's task.
  func: ExplainTask
  operations: &follow ["GET /nodes/{node}/tasks/{upid}/status", "GET /nodes/{node}/tasks/{upid}/log"]
  params: &upid
    upid: {type: string, required: true, description: Task id (UPID:...).}
  result: object
  example: {upid: *task}

- name: wait_for_task
  extends: answers
  description: It takes the id of a backup server's task.
  func: WaitForTask
  operations: *follow
  params: *upid
  result: object
  example: {upid: *task}

- name: search_api
  extends: answers
  description: With product=pbs it searches the backup server's API.
  func: SearchAPI
  generic: true
  tier: read
  params:
    query: {type: string, required: true, description: Plain words.}
  result: object
  example: {query: SMART values of a disk}

- name: describe_api
  extends: answers
  description: With product=pbs it describes an operation of the backup server.
  func: DescribeAPI
  generic: true
  tier: read
  params:
    method: &method {type: string, required: true, description: HTTP method.}
    path: &path {type: string, required: true, description: "The node in a path is localhost."}
    parameter: {type: string, description: "Only this one, in full."}
  result: {kind: list, within: parameters}
  example: {method: GET, path: /admin/datastore/main/snapshots}

- name: read_api
  extends: answers
  description: With product=pbs it reads from the backup server.
  func: ReadAPI
  generic: true
  tier: read
  free_params: true
  params:
    path: *path
  result: any
  example: {path: /nodes/localhost/status}

- name: write_api
  extends: answers
  description: With product=pbs it sends one of the backup server's three writes.
  func: WriteAPI
  generic: true
  tier: lifecycle
  confirm: privileged
  hints: {destructive: true}
  free_params: true
  params:
    method: *method
    path: *path
  result: task
  example: {method: POST, path: /admin/datastore/main/gc}
