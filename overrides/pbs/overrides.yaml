# yaml-language-server: $schema=../../generated/editor/overrides.json
# Proxmox Backup Server. This folder has the same form as the one above it.
version: 1

toolsets:
  - {name: pbs, default: true, description: "Proxmox Backup Server: datastores, snapshots, jobs and tasks. It is on only where a backup server is set."}

conventions:
  path_alphabets:
    "*": {punctuation: "-_."}
    fingerprint: {punctuation: ":"}
    # A task's id escapes punctuation with a backslash, and ends in a user, who may come from a directory.
    upid: {punctuation: "-_.:@!+=,'$~#&|()[]\\", any_script: true}
    userid: {punctuation: "-_.@!+=,'$~#&|()[]", any_script: true}
  may_be_null: [GET /config/access/tfa/webauthn]
  never_empty: [GET /version]
  count_from_one: ["GET /nodes/{node}/tasks/{upid}/log", "GET /nodes/{node}/syslog"]
  uncounted: ["GET /nodes/{node}/tasks"]
  sort: ["n", -starttime, [backup-type, backup-id, -backup-time], [backup-type, backup-id], id, store, ns, name, time]
  integers: []

arguments:
  store: Datastore.
  ns: Namespace, such as a/b. The root if omitted.
  backup_type: Type of the group.
  backup_id: Id of the group, such as 100.
  backup_time: The snapshot's backup-time.
