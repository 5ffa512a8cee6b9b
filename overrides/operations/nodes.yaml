# yaml-language-server: $schema=../../generated/editor/operations.json
# Nodes: state, tasks, services, packages and certificates. docs/policy.md explains the format.
GET /nodes: {summary: "List the nodes with their state, CPU and memory", keywords: [hosts, servers, online, offline, all, up, cluster], tier: read}
GET /nodes/{node}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/apt: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/capabilities: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/capabilities/qemu: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/certificates: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/certificates/acme: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/hardware: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/hardware/pci/{pci-id-or-mapping}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/services/{service}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/tasks/{upid}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/status:
  summary: "Show a node's CPU, load, memory, swap, kernel and uptime"
  keywords:
    [host, usage, busy, overloaded, load average, free, processor model, cores, root filesystem, boot mode, ksm, how long up, root partition,
     disk space, health, node status]
  tier: read
GET /nodes/{node}/version: {summary: Show a node's Proxmox VE version, keywords: [running, pve], tier: read}
GET /nodes/{node}/rrddata:
  summary: "Show a node's CPU, memory and network usage over time"
  keywords:
    [history, graph, metrics, io wait, trend, last hour, day, week, month, yesterday, past, spike, load, traffic, statistics, bandwidth, iowait,
     io delay, pressure]
  tier: read
GET /nodes/{node}/config:
  summary: "Show a node's notes, ACME domains and wake-on-LAN settings"
  keywords: [description, comment, wol mac, start delay]
  tier: read
GET /nodes/{node}/dns:
  summary: Show a node's DNS servers and search domain
  keywords: [resolver, nameserver, resolv.conf, name resolution]
  tier: read
GET /nodes/{node}/hosts: {summary: Show a node's /etc/hosts, keywords: [hosts file, entry, hostname], tier: read}
GET /nodes/{node}/time: {summary: Show a node's clock and time zone, keywords: [date, ntp, drift], tier: read}
GET /nodes/{node}/subscription:
  summary: Show a node's subscription status
  keywords: [licence, license, support, expire, valid, level, key, contract, due date]
  tier: read
GET /nodes/{node}/syslog:
  summary: "Read a node's system log, by time or service"
  keywords: [messages, errors, crash, oom, dmesg, boot messages, happened, tail]
  tier: read
GET /nodes/{node}/journal:
  summary: Read the latest lines of a node's systemd journal
  keywords: [log, journalctl, kernel, crash, oom, dmesg, boot messages, happened, errors, tail]
  tier: read
GET /nodes/{node}/hardware/pci:
  summary: List a node's PCI devices
  keywords: [gpu, passthrough, iommu, lspci, graphics card, nvidia, hba, controller, network card, vfio]
  tier: read
GET /nodes/{node}/hardware/pci/{pci-id-or-mapping}/mdev:
  summary: List the mediated device types of a PCI device
  keywords: [vgpu, gpu profiles, nvidia]
  tier: read
GET /nodes/{node}/hardware/usb: {summary: List a node's USB devices, keywords: [passthrough, lsusb, plugged, stick, dongle, connected], tier: read}
GET /nodes/{node}/capabilities/qemu/cpu:
  summary: List the CPU models that VMs on a node can use
  keywords: [cpu types, available, supported]
  tier: read
GET /nodes/{node}/capabilities/qemu/cpu-flags:
  summary: List the CPU flags that VMs on a node can use
  keywords: [aes, avx, nested virtualization, instruction set]
  tier: read
GET /nodes/{node}/capabilities/qemu/machines:
  summary: List the machine types that VMs on a node can use
  keywords: [q35, i440fx, chipset, versions, supported]
  tier: read
GET /nodes/{node}/capabilities/qemu/migration: {summary: Show which migration features a node's QEMU has, tier: read}
GET /nodes/{node}/report:
  summary: Collect a node's full system report for support
  keywords: [diagnostics, pvereport, bundle, ticket]
  tier: read
  unredactable: true
GET /nodes/{node}/rrd: {denied: "returns a picture, not JSON; rrddata has the same figures"}
POST /nodes/{node}/status:
  summary: Reboot or shut down a node
  keywords: [restart, power off, host, turn off, halt, physical]
  tier: all
  affects: [none, node]
  destructive: true
  loses: any guest that still runs on the node goes down with it
  cases:
    - {when: [command=reboot], does: Reboot a node}
    - {when: [command=shutdown], does: Shut a node down}
  amounts_to:
    POST /nodes/{node}/stopall: true
  preflight: [node-outage]
POST /nodes/{node}/wakeonlan:
  summary: Power a node on by wake-on-LAN
  keywords: [wol, magic packet, turn on, remotely, wake up]
  tier: lifecycle
  affects: none
PUT /nodes/{node}/config:
  summary: "Change a node's notes, ACME domains or wake-on-LAN settings"
  keywords: [description, comment, wol mac, start delay]
  tier: all
  affects: none
PUT /nodes/{node}/dns:
  summary: Set a node's DNS servers and search domain
  keywords: [resolver, nameserver, resolv.conf, name resolution]
  tier: all
  affects: none
  destructive: true
  loses: the old servers are replaced, and the node trusts the new ones for every name
POST /nodes/{node}/hosts:
  summary: Replace a node's /etc/hosts
  keywords: [hosts file, entry, hostname]
  tier: all
  affects: [none, node]
  destructive: true
  loses: the whole file is replaced, and a mistake breaks the node's cluster services
PUT /nodes/{node}/time: {summary: Set a node's time zone, keywords: [utc, clock], tier: all, affects: none}
POST /nodes/{node}/subscription:
  summary: Check a node's subscription with Proxmox again
  keywords: [refresh]
  tier: lifecycle
  affects: none
  allow: [force]
PUT /nodes/{node}/subscription:
  summary: Set a node's subscription key
  keywords: [licence, license, activate, upload, enter, register]
  tier: all
  affects: none
DELETE /nodes/{node}/subscription:
  summary: Remove a node's subscription key
  keywords: [license]
  tier: all
  affects: none
  destructive: true
  loses: the node loses the enterprise repository

# Shells
POST /nodes/{node}/execute: {denied: runs other API calls past this policy}
POST /nodes/{node}/termproxy:
  denied: opens a shell on the host
  keywords: [terminal, console, ssh]
POST /nodes/{node}/vncshell: {denied: opens a shell on the host}
POST /nodes/{node}/spiceshell: {denied: opens a shell on the host}
GET /nodes/{node}/vncwebsocket: {denied: "is a websocket, not a JSON call"}

# Tasks
GET /nodes/{node}/tasks:
  summary: "List a node's tasks, by guest, type, user or failure"
  keywords: [history, jobs, failed, errors, last night, recent, past, backup succeeded, who started, who deleted]
  tier: read
GET /nodes/{node}/tasks/{upid}/status:
  summary: "Show whether a task is running, and how it ended"
  keywords: [progress, finished, done, complete, exit, job, upid]
  tier: read
GET /nodes/{node}/tasks/{upid}/log:
  summary: Read a task's log
  keywords: [output, why failed, job, error, upid, backup, migration]
  tier: read
  refuse: [download=1]
DELETE /nodes/{node}/tasks/{upid}:
  summary: Stop a running task
  keywords: [cancel, abort, kill, stuck, hung, job, backup, migration, interrupt]
  tier: all
  affects: task
  destructive: true
  loses: its work is left half done, and its guest may stay locked

# Services
GET /nodes/{node}/services:
  summary: List a node's system services and their state
  keywords: [daemons, systemd, running, pveproxy, pvestatd, pvedaemon, corosync, sshd, chrony, systemctl]
  tier: read
GET /nodes/{node}/services/{service}/state:
  summary: Show the state of one service of a node
  keywords: [running, pveproxy, pvestatd, pvedaemon, corosync, sshd, chrony, systemctl]
  tier: read
POST /nodes/{node}/services/{service}/start:
  summary: Start a service on a node
  keywords: [daemon, systemctl, pveproxy, pvestatd, sshd, chrony, postfix]
  tier: all
  affects: none
POST /nodes/{node}/services/{service}/stop:
  summary: Stop a service on a node
  keywords: [daemon, systemctl, pveproxy, pvestatd, sshd, chrony, postfix]
  tier: all
  affects: [none, node]
  destructive: true
  loses: the API, the cluster or HA may be interrupted, and HA may then reboot the node
POST /nodes/{node}/services/{service}/restart:
  summary: Restart a service on a node
  keywords: [pveproxy, pvedaemon, corosync, daemon, systemctl, pvestatd, sshd, chrony, postfix, web interface, gui]
  tier: all
  affects: [none, node]
  destructive: true
  loses: the API, the cluster or HA may be interrupted, and HA may then reboot the node
POST /nodes/{node}/services/{service}/reload:
  summary: Reload a service on a node, or restart it if it cannot reload
  keywords: [daemon, systemctl, pveproxy, pvestatd, sshd, chrony, postfix]
  tier: all
  affects: [none, node]
  destructive: true
  loses: the API, the cluster or HA may be interrupted, and HA may then reboot the node
  amounts_to:
    POST /nodes/{node}/services/{service}/restart: true

# Packages
GET /nodes/{node}/apt/update:
  summary: List the package updates that are available for a node
  keywords: [upgrades, patches, outdated, pending, security, up to date, upgradable]
  tier: read
GET /nodes/{node}/apt/versions:
  summary: List the installed versions of Proxmox's packages
  keywords: [pveversion, kernel, qemu, software]
  tier: read
GET /nodes/{node}/apt/changelog: {summary: Read a package's changelog, keywords: [release notes, changed, new], tier: read}
GET /nodes/{node}/apt/repositories: {summary: List a node's package repositories, keywords: [sources, enterprise, no-subscription], tier: read}
POST /nodes/{node}/apt/update:
  summary: Refresh a node's package index, installing nothing
  keywords: [check for updates, apt-get update, package lists, cache]
  tier: lifecycle
  affects: none
  allow: [notify, quiet]
POST /nodes/{node}/apt/repositories:
  summary: Enable or disable a package repository
  keywords: [enterprise, turn off, switch]
  tier: all
  affects: none
  cases:
    - {when: [enabled=1], does: Enable a package repository}
    - {when: [enabled=0], does: Disable a package repository}
PUT /nodes/{node}/apt/repositories:
  summary: Add one of Proxmox's standard package repositories
  keywords: [no-subscription, community, free, test, ceph, switch]
  tier: all
  affects: none

# Certificates
GET /nodes/{node}/certificates/info:
  summary: "Show a node's TLS certificates, with expiry and fingerprint"
  keywords: [ssl, valid, issuer, thumbprint, web interface]
  tier: read
POST /nodes/{node}/certificates/acme/certificate:
  summary: Order a node's certificate by ACME
  keywords: [lets encrypt, ssl, tls, request, obtain, issue, trusted, free]
  tier: all
  affects: none
  destructive: true
  loses: the current certificate is replaced, and clients that pin its fingerprint, this server included, stop connecting
PUT /nodes/{node}/certificates/acme/certificate:
  summary: Renew a node's ACME certificate
  keywords: [lets encrypt, ssl, tls, expired, expiring]
  tier: all
  affects: none
  destructive: true
  loses: the current certificate is replaced, and clients that pin its fingerprint, this server included, stop connecting
DELETE /nodes/{node}/certificates/acme/certificate:
  summary: Revoke a node's ACME certificate
  tier: all
  affects: none
  destructive: true
  loses: the current certificate is replaced, and clients that pin its fingerprint, this server included, stop connecting
POST /nodes/{node}/certificates/custom:
  summary: Install your own certificate and key on a node
  keywords: [upload, ssl, tls, pem, wildcard, company, replace, import, web interface]
  tier: all
  affects: none
  destructive: true
  loses: the current certificate is replaced, and clients that pin its fingerprint, this server included, stop connecting
DELETE /nodes/{node}/certificates/custom:
  summary: Remove a node's own certificate and key
  keywords: [self-signed, revert, default]
  tier: all
  affects: none
  destructive: true
  loses: the current certificate is replaced, and clients that pin its fingerprint, this server included, stop connecting
