# yaml-language-server: $schema=../../../generated/editor/operations.json
# Datastores and what they hold. The three writes of the whole API are here.

POST /admin/datastore/{store}/verify:
  summary: Verify the snapshots of a datastore, a namespace or a group, or one snapshot
  keywords: [check, integrity, corrupt, checksum, scrub]
  tier: lifecycle
  affects: none
  # Left to itself it skips whatever has a verification, even a failed one, and ends OK.
  defaults: {ignore-verified: 0}
  allow: [ns, backup-type, backup-id, backup-time, ignore-verified, outdated-after, max-depth]
  # Many threads can starve the backups that run meanwhile.
  raise: [read-threads, verify-threads]
POST /admin/datastore/{store}/gc:
  summary: Start garbage collection, which frees the chunks that no snapshot uses
  keywords: [gc, reclaim, free space, clean up]
  tier: lifecycle
  affects: none
PUT /admin/datastore/{store}/protected:
  summary: Protect a snapshot from pruning and removal
  keywords: [keep, pin, lock]
  tier: lifecycle
  affects: none
  allow: [ns, backup-type, backup-id, backup-time, protected=1]
  # Without its protection, the next prune may take the snapshot.
  refuse: ["!protected=1"]

GET /admin/datastore: {summary: "List the datastores, with their maintenance mode", keywords: [storage, offline, mounted], tier: read}
GET /status/datastore-usage: {summary: "Show each datastore's space, and when it will be full", keywords: [usage, capacity, free, estimate], tier: read}
GET /admin/datastore/{store}/status: {summary: "Show a datastore's space, and count its groups and snapshots", keywords: [usage, deduplication], tier: read}
GET /admin/datastore/{store}/rrd: {summary: Show a datastore's space and load over time, keywords: [history, graph, io, trend], tier: read}
GET /admin/datastore/{store}/active-operations: {summary: Count the reads and writes that are under way on a datastore, keywords: [busy, in use], tier: read}
GET /admin/datastore/{store}/gc: {summary: Show the result of a datastore's last garbage collection, keywords: [gc, deduplication, pending], tier: read}
GET /admin/datastore/{store}/namespace: {summary: List a datastore's namespaces, tier: read}
GET /admin/datastore/{store}/groups: {summary: "List the backup groups of a namespace, with their owners", keywords: [guests, last backup, vm, container], tier: read}
GET /admin/datastore/{store}/snapshots: {summary: "List the snapshots of a namespace, with their verification", keywords: [backups, restore points, corrupt, encrypted], tier: read}
GET /admin/datastore/{store}/files: {summary: List the archives that a snapshot consists of, keywords: [encryption, size], tier: read}
GET /admin/datastore/{store}/notes: {summary: Show a snapshot's notes, keywords: [comment], tier: read}
GET /admin/datastore/{store}/group-notes: {summary: Show a backup group's notes, keywords: [comment], tier: read}
GET /admin/datastore/{store}/protected: {summary: Show whether a snapshot is protected, tier: read}

DELETE /admin/datastore/{store}/groups: {summary: Remove a backup group with its snapshots, denied: &erases can destroy backups}
DELETE /admin/datastore/{store}/snapshots: {summary: Remove a snapshot, denied: *erases}
DELETE /admin/datastore/{store}/namespace: {summary: Remove a namespace, denied: *erases}
POST /admin/datastore/{store}/prune: {summary: Prune a backup group, denied: *erases}
POST /admin/datastore/{store}/prune-datastore: {summary: Prune a whole datastore or namespace, denied: *erases}
POST /admin/datastore/{store}/change-owner: {summary: Give a backup group another owner, denied: &stops can keep backups from being made or found}
POST /admin/datastore/{store}/move-group: {summary: Move a backup group to another namespace, denied: *stops}
POST /admin/datastore/{store}/move-namespace: {summary: Move a namespace, denied: *stops}
POST /admin/datastore/{store}/unmount: {summary: Unmount a removable datastore, denied: *stops}
PUT /admin/datastore/{store}/s3-refresh: {summary: Rebuild an S3 datastore's local cache, denied: *stops}
POST /admin/datastore/{store}/mount: {summary: Mount a removable datastore, denied: "can start sync jobs, which may remove copies"}
POST /admin/datastore/{store}/namespace: {summary: Create a namespace, denied: &config "changes the backup server's settings, which is left to its own interface"}
PUT /admin/datastore/{store}/notes: {summary: Set a snapshot's notes, denied: overwrites what tells whose a backup is}
PUT /admin/datastore/{store}/group-notes: {summary: Set a backup group's notes, denied: overwrites what tells whose a backup is}
POST /admin/datastore/{store}/upload-backup-log: {summary: Add the client's log to a snapshot, denied: "takes a file, and is the work of the backup client"}
GET /admin/datastore/{store}/catalog: {summary: List the files inside a backup, denied: &contents reads what is inside a backup}
GET /admin/datastore/{store}/download: {summary: Download an archive of a snapshot, denied: *contents}
GET /admin/datastore/{store}/download-decoded: {summary: "Download an archive of a snapshot, decoded", denied: *contents}
GET /admin/datastore/{store}/pxar-file-download: {summary: Download a file from inside a backup, denied: *contents}
GET /backup: {summary: Begin a backup, writes: true, denied: &protocol switches to a protocol that is not the JSON API}
GET /reader: {summary: Begin a restore, denied: *protocol}

GET /config/datastore: {summary: List the datastores' settings, keywords: [path, schedule, tuning], tier: read}
POST /config/datastore: {summary: Add a datastore, denied: *config}
GET /config/datastore/{name}: {summary: Show the settings of a datastore, tier: read}
PUT /config/datastore/{name}: {summary: "Change a datastore, or its maintenance mode", denied: *stops}
DELETE /config/datastore/{name}: {summary: Remove a datastore, denied: *erases}

GET /config/s3: {summary: List the S3 endpoints, keywords: [object storage, bucket], tier: read}
POST /config/s3: {summary: Add an S3 endpoint, denied: *stops}
GET /config/s3/{id}: {summary: Show the settings of an S3 endpoint, tier: read}
PUT /config/s3/{id}: {summary: Change an S3 endpoint, denied: *stops}
DELETE /config/s3/{id}: {summary: Remove an S3 endpoint, denied: *stops}
GET /config/s3/{id}/list-buckets: {summary: List the buckets of an S3 endpoint, denied: &away contacts another host with the backup server's credentials}
PUT /admin/s3/{s3-endpoint-id}/check: {summary: Try an S3 endpoint, denied: *away}
PUT /admin/s3/{s3-endpoint-id}/reset-counters: {summary: Reset an S3 endpoint's request counters, denied: *config}

GET /config/encryption-keys: {summary: "List the encryption keys for sync jobs, without their secret part", tier: read}
POST /config/encryption-keys: {summary: Add an encryption key for sync jobs, denied: &keys handles the keys without which backups cannot be read}
DELETE /config/encryption-keys/{id}: {summary: Remove an encryption key for sync jobs, denied: *keys}
POST /config/encryption-keys/{id}: {summary: "Archive an encryption key, or bring it back", denied: *keys}
