# yaml-language-server: $schema=../../../generated/editor/operations.json
# The backup server's own host. Its name in a path is localhost.

GET /version: {summary: Show the backup server's version, keywords: [release], tier: read}
GET /ping: {summary: Show that the backup server answers, tier: read}
GET /nodes: {summary: Show the host's name, tier: read}
GET /nodes/{node}/identity: {summary: Show the id that tells this backup server from others, tier: read}
GET /nodes/{node}/status: {summary: "Show the host's CPU, memory, root disk, kernel and uptime", keywords: [load, fingerprint], tier: read}
POST /nodes/{node}/status: {summary: "Reboot the host, or shut it down", denied: &stops can keep backups from being made or found}
GET /nodes/{node}/rrd: {summary: Show the host's load over time, keywords: [history, graph, cpu, memory, network], tier: read}
GET /status/metrics: {summary: Show the latest figures of the host and the datastores, keywords: [monitoring], tier: read}
GET /nodes/{node}/report: {summary: Make a report for support, denied: holds the remotes' passwords}
POST /nodes/{node}/termproxy: {summary: Open a shell, denied: &shell opens a shell on the backup server}
GET /nodes/{node}/vncwebsocket: {summary: Connect to a shell, writes: true, denied: *shell}

GET /nodes/{node}/tasks: {summary: List the tasks, keywords: [history, failed, running, errors], tier: read}
GET /nodes/{node}/tasks/{upid}/status: {summary: "Show whether a task has ended, and how", tier: read}
GET /nodes/{node}/tasks/{upid}/log: {summary: Read a task's log, keywords: [output], tier: read, refuse: [download=1]}
DELETE /nodes/{node}/tasks/{upid}: {summary: Stop a task, denied: can break off a backup or a sync}
GET /nodes/{node}/journal: {summary: Read the host's journal, keywords: [log, systemd], tier: read}
GET /nodes/{node}/syslog: {summary: Read the host's system log, keywords: [messages], tier: read}

GET /nodes/{node}/config: {summary: Show the host's settings, tier: read}
PUT /nodes/{node}/config: {summary: Change the host's settings, denied: &host "changes the backup server's host, which is left to its own interface"}
GET /nodes/{node}/dns: {summary: Show the host's name servers, tier: read}
PUT /nodes/{node}/dns: {summary: Change the host's name servers, denied: *host}
GET /nodes/{node}/time: {summary: Show the host's time and time zone, tier: read}
PUT /nodes/{node}/time: {summary: Change the host's time zone, denied: *host}
GET /nodes/{node}/subscription: {summary: Show the subscription, keywords: [license], tier: read}
POST /nodes/{node}/subscription: {summary: Check the subscription anew, denied: *host}
PUT /nodes/{node}/subscription: {summary: Set the subscription key, denied: *host}
DELETE /nodes/{node}/subscription: {summary: Remove the subscription key, denied: *host}

GET /nodes/{node}/services: {summary: List the host's services, keywords: [daemons], tier: read}
GET /nodes/{node}/services/{service}/state: {summary: Show whether a service runs, tier: read}
POST /nodes/{node}/services/{service}/start: {summary: Start a service, denied: *host}
POST /nodes/{node}/services/{service}/stop: {summary: Stop a service, denied: *host}
POST /nodes/{node}/services/{service}/restart: {summary: Restart a service, denied: *host}
POST /nodes/{node}/services/{service}/reload: {summary: Reload a service, denied: *host}

GET /nodes/{node}/apt/update: {summary: List the pending package updates, keywords: [upgrade, patches], tier: read}
POST /nodes/{node}/apt/update: {summary: Refresh the package list, denied: *host}
GET /nodes/{node}/apt/versions: {summary: List the versions of the main packages, tier: read}
GET /nodes/{node}/apt/repositories: {summary: List the package repositories, keywords: [sources], tier: read}
POST /nodes/{node}/apt/repositories: {summary: Turn a package repository on or off, denied: *host}
PUT /nodes/{node}/apt/repositories: {summary: Add a package repository, denied: *host}
GET /nodes/{node}/apt/changelog: {summary: Fetch a package's changelog, denied: makes the backup server contact another host}

GET /nodes/{node}/network: {summary: List the network interfaces, keywords: [nic, address, bond], tier: read}
POST /nodes/{node}/network: {summary: Add a network interface, denied: *host}
GET /nodes/{node}/network/{iface}: {summary: Show the settings of a network interface, tier: read}
PUT /nodes/{node}/network/{iface}: {summary: Change a network interface, denied: *host}
DELETE /nodes/{node}/network/{iface}: {summary: Remove a network interface, denied: *host}
PUT /nodes/{node}/network: {summary: Apply the pending network changes, denied: *host}
DELETE /nodes/{node}/network: {summary: Drop the pending network changes, denied: *host}

GET /nodes/{node}/disks/list: {summary: List the host's disks, keywords: [drives, wearout, health], tier: read}
GET /nodes/{node}/disks/smart: {summary: Show a disk's SMART values, keywords: [health, failing], tier: read}
GET /nodes/{node}/disks/zfs: {summary: List the ZFS pools, keywords: [zpool, health], tier: read}
GET /nodes/{node}/disks/zfs/{name}: {summary: Show a ZFS pool's devices and errors, keywords: [zpool status, scrub, degraded], tier: read}
GET /nodes/{node}/disks/directory: {summary: List the file systems that are mounted for datastores, tier: read}
POST /nodes/{node}/disks/zfs: {summary: Create a ZFS pool, denied: &disks can destroy the data on a disk}
POST /nodes/{node}/disks/directory: {summary: Create a file system on a disk, denied: *disks}
DELETE /nodes/{node}/disks/directory/{name}: {summary: Remove a file system's mount, denied: *stops}
POST /nodes/{node}/disks/initgpt: {summary: Write a partition table to a disk, denied: *disks}
PUT /nodes/{node}/disks/wipedisk: {summary: Wipe a disk, denied: *disks}

GET /nodes/{node}/certificates/info: {summary: Show the host's certificate, keywords: [tls, ssl, expiry], tier: read}
POST /nodes/{node}/certificates/custom: {summary: Upload a certificate, denied: &certificate replaces the certificate by which clients know the backup server}
DELETE /nodes/{node}/certificates/custom: {summary: Go back to a self-signed certificate, denied: *certificate}
POST /nodes/{node}/certificates/acme/certificate: {summary: Order a certificate through ACME, denied: *certificate}
PUT /nodes/{node}/certificates/acme/certificate: {summary: Renew the ACME certificate, denied: *certificate}
GET /config/acme/directories: {summary: List the known ACME providers, keywords: [letsencrypt], tier: read}
GET /config/acme/challenge-schema: {summary: List the kinds of ACME challenge, tier: read}
GET /config/acme/tos: {summary: Fetch the address of an ACME provider's terms, denied: makes the backup server contact another host}

GET /config/acme/account: {summary: List the ACME accounts, tier: read}
POST /config/acme/account: {summary: Add an ACME account, denied: *host}
GET /config/acme/account/{name}: {summary: Show the settings of an ACME account, tier: read}
PUT /config/acme/account/{name}: {summary: Change an ACME account, denied: *host}
DELETE /config/acme/account/{name}: {summary: Remove an ACME account, denied: *host}

GET /config/acme/plugins: {summary: List the ACME plugins, tier: read}
POST /config/acme/plugins: {summary: Add an ACME plugin, denied: *host}
GET /config/acme/plugins/{id}: {summary: Show the settings of an ACME plugin, tier: read}
PUT /config/acme/plugins/{id}: {summary: Change an ACME plugin, denied: *host}
DELETE /config/acme/plugins/{id}: {summary: Remove an ACME plugin, denied: *host}
