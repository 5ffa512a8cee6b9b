# yaml-language-server: $schema=../../../generated/editor/operations.json
# Garbage collection, prune, verify and sync jobs, and the remotes.

GET /admin/gc: {summary: "List each datastore's garbage collection, with its last and next run", keywords: [gc, jobs, schedule], tier: read}
GET /admin/gc/{store}: {summary: Show one datastore's garbage collection job, keywords: [gc], tier: read}
GET /admin/prune: {summary: "List the prune jobs, with their last and next run", keywords: [retention, keep, schedule], tier: read}
GET /admin/verify: {summary: "List the verify jobs, with their last and next run", keywords: [verification, schedule], tier: read}
GET /admin/sync: {summary: "List the sync jobs, with their last and next run", keywords: [offsite, copy, pull, push, replication], tier: read, defaults: {sync-direction: all}}
POST /admin/prune/{id}/run: {summary: Run a prune job now, denied: &erases can destroy backups}
POST /admin/sync/{id}/run: {summary: Run a sync job now, denied: &sends "decides where backups are sent, and can remove copies"}
POST /admin/verify/{id}/run: {summary: Run a verify job now, denied: "can end OK over a corrupt snapshot; verify_pbs_snapshots does the same work, and says what it has checked"}
POST /pull: {summary: Pull backups from a remote, denied: *sends}
POST /push: {summary: Push backups to a remote, denied: *sends}

GET /config/prune: {summary: List the settings of the prune jobs, tier: read}
POST /config/prune: {summary: Add a prune job, denied: *erases}
GET /config/prune/{id}: {summary: Show the settings of a prune job, tier: read}
PUT /config/prune/{id}: {summary: Change a prune job, denied: *erases}
DELETE /config/prune/{id}: {summary: Remove a prune job, denied: *erases}

GET /config/verify: {summary: List the settings of the verify jobs, tier: read}
POST /config/verify: {summary: Add a verify job, denied: &config "changes the backup server's settings, which is left to its own interface"}
GET /config/verify/{id}: {summary: Show the settings of a verify job, tier: read}
PUT /config/verify/{id}: {summary: Change a verify job, denied: *config}
DELETE /config/verify/{id}: {summary: Remove a verify job, denied: *config}

GET /config/sync: {summary: List the settings of the sync jobs, tier: read, defaults: {sync-direction: all}}
POST /config/sync: {summary: Add a sync job, denied: *sends}
GET /config/sync/{id}: {summary: Show the settings of a sync job, tier: read}
PUT /config/sync/{id}: {summary: Change a sync job, denied: *sends}
DELETE /config/sync/{id}: {summary: Remove a sync job, denied: *sends}

GET /config/remote: {summary: "List the remotes: the other backup servers that sync jobs use", keywords: [offsite], tier: read}
POST /config/remote: {summary: Add a remote, denied: *sends}
GET /config/remote/{name}: {summary: Show the settings of a remote, tier: read}
PUT /config/remote/{name}: {summary: Change a remote, denied: *sends}
DELETE /config/remote/{name}: {summary: Remove a remote, denied: *sends}
GET /config/remote/{name}/scan: {summary: List a remote's datastores, denied: &away contacts another host with the backup server's credentials}
GET /config/remote/{name}/scan/{store}/groups: {summary: List a remote's backup groups, denied: *away}
GET /config/remote/{name}/scan/{store}/namespaces: {summary: List a remote's namespaces, denied: *away}

GET /config/traffic-control: {summary: List the traffic limits, keywords: [bandwidth, rate], tier: read}
POST /config/traffic-control: {summary: Add a traffic limit, denied: &stops can keep backups from being made or found}
GET /config/traffic-control/{name}: {summary: Show the settings of a traffic limit, tier: read}
PUT /config/traffic-control/{name}: {summary: Change a traffic limit, denied: *stops}
DELETE /config/traffic-control/{name}: {summary: Remove a traffic limit, denied: *stops}
GET /admin/traffic-control: {summary: Show the traffic that passes under each limit now, keywords: [bandwidth, rate, throughput], tier: read}
