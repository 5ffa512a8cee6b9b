# yaml-language-server: $schema=../../../generated/editor/operations.json
# Tape. Only what is known without touching a drive or a changer can be read.

GET /tape/backup: {summary: "List the tape backup jobs, with their last and next run", tier: read}
POST /tape/backup: {summary: Write a datastore to tape, denied: &tape works a tape drive or a changer}
POST /tape/backup/{id}: {summary: Run a tape backup job now, denied: *tape}
POST /tape/restore: {summary: Restore from tape, denied: *tape}

# Left to itself, this one asks every changer and rewrites the inventory.
GET /tape/media/list: {summary: List the tapes, keywords: [cartridges, inventory], tier: read, defaults: {update-status: 0}, refuse: ["!update-status=0"]}
GET /tape/media/content: {summary: List the snapshots that are on tape, tier: read}
GET /tape/media/media-sets: {summary: List the media sets, tier: read}
GET /tape/media/list/{uuid}/status: {summary: Show a tape's status, tier: read}
POST /tape/media/list/{uuid}/status: {summary: Set a tape's status, denied: &media changes the tape inventory}
POST /tape/media/move: {summary: "Record that a tape is in a vault, or offline", denied: *media}
GET /tape/media/destroy: {summary: Drop a tape from the inventory, writes: true, denied: *media}

GET /tape/changer: {summary: "List the tape changers, with their models", keywords: [library], tier: read}
GET /tape/drive: {summary: "List the tape drives, with their state", tier: read, refuse: [query-activity=1]}
GET /tape/scan-changers: {summary: Look for tape changers, denied: *tape}
GET /tape/scan-drives: {summary: Look for tape drives, denied: *tape}
GET /tape/changer/{name}/status: {summary: Ask a changer what its slots hold, writes: true, denied: *tape}
POST /tape/changer/{name}/transfer: {summary: Move a tape to another slot, denied: *tape}
GET /tape/drive/{drive}/status: {summary: Ask a drive for its status, denied: *tape}
GET /tape/drive/{drive}/cartridge-memory: {summary: Read a tape's memory chip, denied: *tape}
GET /tape/drive/{drive}/volume-statistics: {summary: Read a tape's statistics, denied: *tape}
GET /tape/drive/{drive}/inventory: {summary: List the tapes in a drive's changer, writes: true, denied: *tape}
GET /tape/drive/{drive}/read-label: {summary: Read a tape's label, writes: true, denied: *tape}
PUT /tape/drive/{drive}/inventory: {summary: Read the labels of unknown tapes, denied: *tape}
POST /tape/drive/{drive}/barcode-label-media: {summary: Label tapes by their barcodes, denied: *tape}
POST /tape/drive/{drive}/label-media: {summary: Label a tape, denied: *tape}
POST /tape/drive/{drive}/format-media: {summary: Erase a tape, denied: *tape}
POST /tape/drive/{drive}/catalog: {summary: Rebuild a tape's catalog, denied: *tape}
PUT /tape/drive/{drive}/clean: {summary: Clean a drive, denied: *tape}
POST /tape/drive/{drive}/eject-media: {summary: Eject a tape, denied: *tape}
PUT /tape/drive/{drive}/export-media: {summary: Move a tape to an export slot, denied: *tape}
POST /tape/drive/{drive}/load-media: {summary: Load a tape by its label, denied: *tape}
POST /tape/drive/{drive}/load-slot: {summary: Load the tape of a slot, denied: *tape}
POST /tape/drive/{drive}/unload: {summary: Unload a tape, denied: *tape}
POST /tape/drive/{drive}/rewind: {summary: Rewind a tape, denied: *tape}
POST /tape/drive/{drive}/restore-key: {summary: Recover an encryption key from a tape, denied: *tape}

GET /config/changer: {summary: List the settings of the tape changers, tier: read}
POST /config/changer: {summary: Add a tape changer, denied: &config "changes the backup server's settings, which is left to its own interface"}
GET /config/changer/{name}: {summary: Show the settings of a tape changer, tier: read}
PUT /config/changer/{name}: {summary: Change a tape changer, denied: *config}
DELETE /config/changer/{name}: {summary: Remove a tape changer, denied: *config}

GET /config/drive: {summary: List the settings of the tape drives, tier: read}
POST /config/drive: {summary: Add a tape drive, denied: *config}
GET /config/drive/{name}: {summary: Show the settings of a tape drive, tier: read}
PUT /config/drive/{name}: {summary: Change a tape drive, denied: *config}
DELETE /config/drive/{name}: {summary: Remove a tape drive, denied: *config}

GET /config/media-pool: {summary: List the media pools, keywords: [retention], tier: read}
POST /config/media-pool: {summary: Add a media pool, denied: &erases can destroy backups}
GET /config/media-pool/{name}: {summary: Show the settings of a media pool, tier: read}
PUT /config/media-pool/{name}: {summary: Change a media pool, denied: *erases}
DELETE /config/media-pool/{name}: {summary: Remove a media pool, denied: *erases}

GET /config/tape-backup-job: {summary: List the settings of the tape backup jobs, tier: read}
POST /config/tape-backup-job: {summary: Add a tape backup job, denied: *config}
GET /config/tape-backup-job/{id}: {summary: Show the settings of a tape backup job, tier: read}
PUT /config/tape-backup-job/{id}: {summary: Change a tape backup job, denied: *config}
DELETE /config/tape-backup-job/{id}: {summary: Remove a tape backup job, denied: *config}

GET /config/tape-encryption-keys: {summary: "List the tape encryption keys, without their secret part", tier: read}
POST /config/tape-encryption-keys: {summary: Add a tape encryption key, denied: &keys handles the keys without which backups cannot be read}
GET /config/tape-encryption-keys/{fingerprint}: {summary: Show the settings of a tape encryption key, tier: read}
PUT /config/tape-encryption-keys/{fingerprint}: {summary: Change a tape encryption key, denied: *keys}
DELETE /config/tape-encryption-keys/{fingerprint}: {summary: Remove a tape encryption key, denied: *keys}
