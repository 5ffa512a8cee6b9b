# yaml-language-server: $schema=../../generated/editor/privileges.json
# What the backup server's handlers check beyond the rule in its schema, read from their source.
# Datastore.Backup is left out: it reaches only the groups that the caller owns, and lets it write backups.

privileges: [Datastore.Verify]

rules:
  - operations: ["POST /admin/datastore/{store}/verify"]
    needs:
      - rule: Datastore.Verify on /datastore/{store}/{ns}
  - operations: ["PUT /admin/datastore/{store}/protected"]
    needs:
      - rule: Datastore.Modify on /datastore/{store}/{ns}
  - operations:
      - GET /admin/datastore/{store}/files
      - GET /admin/datastore/{store}/group-notes
      - GET /admin/datastore/{store}/groups
      - GET /admin/datastore/{store}/notes
      - GET /admin/datastore/{store}/protected
      - GET /admin/datastore/{store}/snapshots
    needs:
      - rule: Datastore.Audit on /datastore/{store}/{ns}
  - operations:
      - GET /admin/datastore
      - GET /admin/datastore/{store}/namespace
      - GET /admin/gc
      - GET /admin/prune
      - GET /admin/sync
      - GET /admin/verify
      - GET /status/datastore-usage
    needs:
      - rule: Datastore.Audit on /datastore/{store}
        shows: what belongs to a datastore
  - operations: [GET /admin/sync, GET /config/remote]
    needs:
      - rule: Remote.Audit on /remote/{remote}
        shows: what uses a remote
  - operations:
      - GET /nodes/{node}/tasks
      - GET /nodes/{node}/tasks/{upid}/log
      - GET /nodes/{node}/tasks/{upid}/status
    needs:
      - rule: Sys.Audit on /system/tasks
        for: the tasks of others
