# yaml-language-server: $schema=../../generated/editor/operations.json
# Storage, volumes, disks and pools. docs/policy.md explains the format.
GET /storage: {summary: List the storage definitions of the cluster, keywords: [datastores, storage.cfg, configured, shared, nfs, pbs], tier: read}
GET /storage/{storage}: {summary: Show a storage's definition, keywords: [storage.cfg, configured, shared, nfs, pbs], tier: read}
POST /storage:
  summary: "Add a storage: directory, NFS, SMB, iSCSI, LVM, ZFS, Ceph or backup server"
  keywords: [create, define, mount, share, cifs, pbs, connect, attach, nas, synology, truenas, rbd, esxi, pvesm add]
  tier: all
  affects: [none, "volume:base", folders]
  needs_if:
    host_setup: [base]
  destructive: ["path|content-dirs|mountpoint|base"]
  loses: it exposes a folder of the host, whose files can then be overwritten or deleted as volumes, or with base formats that volume for LVM
  cases:
    - {when: ["path|content-dirs|mountpoint"], loses: "it exposes a folder of the host, whose files can then be overwritten or deleted as volumes"}
    - {when: [base], loses: it formats that volume for LVM}
  preflight: [pruning]
PUT /storage/{storage}:
  summary: Change a storage's content types, nodes or retention, or disable it
  keywords: [enable, allow, restrict, snippets, iso, backups, pvesm set]
  tier: all
  affects: [none, folders, storage]
  destructive:
    - disable=1
    - "delete|nodes|content|content-dirs|shared|prune-backups|encryption-key|master-pubkey|keyring"
    - "server|port|monhost|pool|data-pool|namespace|subdir|fs-name|mountpoint|zfs-base-path"
  loses: guests may lose their disks, or backups may be pruned or become unreadable
  cases:
    - {when: [disable=1], loses: "guests with disks on it cannot start, and backups to it fail"}
    - {when: ["content|nodes"], loses: whatever the new list leaves out can no longer use this storage}
    - {when: [prune-backups], loses: the next backups prune by the new retention}
    - {when: ["encryption-key|master-pubkey", "delete=encryption-key|master-pubkey"], loses: backups that were made with the old key may become unreadable}
  preflight: [pruning]
DELETE /storage/{storage}:
  summary: Remove a storage's definition, leaving its data
  keywords: [disconnect, detach, unmount, nfs, smb, share, pbs, pvesm remove]
  tier: all
  affects: [none, storage]
  destructive: true
  loses: guests with disks on it cannot start, and its stored password and encryption key are deleted
GET /nodes/{node}/storage/{storage}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/storage:
  summary: List a node's storages with their used and free space
  keywords: [full, capacity, usage, space left, available, disk space, local-lvm, active, online, pvesm status, nfs, smb, mounted, reachable]
  tier: read
GET /nodes/{node}/storage/{storage}/status:
  summary: Show a storage's used and free space
  keywords: [space left, full, available, disk space, local-lvm, active, online, pvesm status, nfs, smb, mounted, reachable]
  tier: read
GET /nodes/{node}/storage/{storage}/rrddata:
  summary: Show a storage's usage over time
  keywords: [history, growth, graph, filling up, trend, week, month, growing, rate]
  tier: read
GET /nodes/{node}/storage/{storage}/identity: {summary: Show what identifies the server or instance behind a storage, tier: read}
GET /nodes/{node}/storage/{storage}/content:
  summary: "List the volumes on a storage: disks, backups, ISO images and templates"
  keywords: [files, archives, available, existing, stored, uploaded, orphaned, pbs, vm backups, pvesm list, taking up space, largest]
  tier: read
GET /nodes/{node}/storage/{storage}/content/{volume}:
  summary: "Show a volume's size, format, notes and protection"
  keywords: [backup, big, details]
  tier: read
GET /nodes/{node}/storage/{storage}/import-metadata:
  summary: Show the settings for importing a guest from ESXi or an OVA
  keywords: [vmware, ovf, vsphere, migrate, appliance]
  tier: read
GET /nodes/{node}/storage/{storage}/rrd: {denied: "returns a picture, not JSON; rrddata has the same figures"}
POST /nodes/{node}/storage/{storage}/content:
  summary: Allocate an empty disk image for a guest
  keywords: [create volume, pvesm alloc, qcow2, raw, blank]
  tier: all
  affects: guest
PUT /nodes/{node}/storage/{storage}/content/{volume}:
  summary: Change a backup's notes, or protect it from deletion
  keywords: [unprotect, keep, comment, lock, pin, forever, prevent pruning]
  tier: lifecycle
  affects: volume
  allow: [notes, protected=1]
  destructive: [protected=0]
  loses: the backup can then be pruned or deleted
DELETE /nodes/{node}/storage/{storage}/content/{volume}:
  summary: "Delete a volume: a backup, disk image, ISO image or template"
  keywords: [file, archive, orphaned, old, unused, leftover, pvesm free]
  tier: all
  affects: volume
  destructive: true
  loses: the volume is deleted for good
  preflight: [mounted-iso]
  work_of:
    delete_unused_disk: ["volume=vm-#-*|*:vm-#-*|*/vm-#-*|subvol-#-*|*:subvol-#-*|*/subvol-#-*|base-#-*|*:base-#-*|*/base-#-*|*basevol-#-*"]
POST /nodes/{node}/storage/{storage}/content/{volume}:
  denied: is an unfinished volume copy that Proxmox itself warns against; move or clone the disk instead
POST /nodes/{node}/storage/{storage}/upload:
  denied: "takes a file upload, not JSON; download-url fetches a file instead"
  keywords: [iso, template, local file]

# Downloads
POST /nodes/{node}/storage/{storage}/download-url:
  summary: Download an ISO image, container template or disk image from a URL to a storage
  keywords: [fetch, cloud image, installer, internet, link, upload, ubuntu, debian, windows, wget]
  tier: all
  affects: none
POST /nodes/{node}/storage/{storage}/oci-registry-pull:
  summary: Pull an OCI image from a registry as a container template
  keywords: [docker, docker hub, ghcr]
  tier: all
  affects: none
  work_of:
    download_to_storage: true
GET /nodes/{node}/aplinfo:
  summary: List the container templates that Proxmox offers for download
  keywords: [appliances, pveam, turnkey, debian, ubuntu, alpine, image, available, distributions]
  tier: read
POST /nodes/{node}/aplinfo:
  summary: Download one of the container templates that Proxmox offers
  keywords: [appliance, pveam, debian, ubuntu, alpine, turnkey, image]
  tier: lifecycle
  affects: none
  allow: [storage, template]

# These make the node contact a host of the caller's choice.
GET /nodes/{node}/query-url-metadata: {summary: "Ask a URL for its file name, size and type", keywords: [link, download], tier: all}
GET /nodes/{node}/query-oci-repo-tags: {summary: List the tags of an OCI image in a registry, keywords: [docker], tier: all}
GET /nodes/{node}/scan/nfs: {summary: List the exports of an NFS server, keywords: [discover, offered, available, pvesm scan, nas, shares], tier: all}
GET /nodes/{node}/scan/cifs:
  summary: List the shares of an SMB server
  keywords: [samba, discover, offered, available, pvesm scan, nas, shares, windows]
  tier: all
GET /nodes/{node}/scan/iscsi:
  summary: List the targets of an iSCSI portal
  keywords: [discover, offered, available, pvesm scan, san, lun, iqn]
  tier: all
GET /nodes/{node}/scan/pbs: {summary: List the datastores of a Proxmox Backup Server, keywords: [discover, offered, available, pvesm scan], tier: all}
GET /nodes/{node}/scan/glusterfs: {summary: List the volumes of a GlusterFS server, keywords: [offered, available, pvesm scan], tier: all}

# Physical disks
GET /nodes/{node}/scan: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/disks: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/scan/lvm: {summary: "List the names of a node's LVM volume groups, for a new storage", tier: read}
GET /nodes/{node}/scan/lvmthin: {summary: "List the thin pools of a volume group, for a new storage", tier: read}
GET /nodes/{node}/scan/zfs: {summary: "List a node's ZFS datasets, for a new storage", keywords: [zfs list], tier: read}
GET /nodes/{node}/disks/list:
  summary: List a node's physical disks with their size, use, health and wear
  keywords: [drives, ssd, nvme, serial number, unused, spare, installed, partitions, lsblk, model]
  tier: read
GET /nodes/{node}/disks/smart:
  summary: Show a disk's SMART health and attributes
  keywords: [failing, drive, wear, temperature, bad sectors, smartctl, dying, reallocated, lifetime, wearout, errors, hours]
  tier: read
GET /nodes/{node}/disks/directory: {summary: List the directory mounts that Proxmox manages on a node, keywords: [mounted, ext4, xfs], tier: read}
GET /nodes/{node}/disks/lvm: {summary: List a node's LVM volume groups with their disks and free space, keywords: [vg, vgs, pvs], tier: read}
GET /nodes/{node}/disks/lvmthin: {summary: List a node's LVM thin pools with their usage, keywords: [metadata, full, local-lvm], tier: read}
GET /nodes/{node}/disks/zfs:
  summary: List a node's ZFS pools with their health and usage
  keywords: [zpool, rpool, fragmentation, free space, full]
  tier: read
GET /nodes/{node}/disks/zfs/{name}:
  summary: Show a ZFS pool's devices, errors and last scrub
  keywords: [zpool status, degraded, resilver, raid, rpool, checksum, faulted, mirror, vdev, health]
  tier: read
PUT /nodes/{node}/disks/wipedisk:
  summary: Wipe a disk or partition
  keywords: [erase, clear, blank, reuse, zap, old, wipefs, format]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: everything on the disk is lost
POST /nodes/{node}/disks/initgpt:
  summary: Write a new GPT partition table to a disk
  keywords: [initialize, label, prepare]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: everything on the disk is lost
POST /nodes/{node}/disks/directory:
  summary: Format a disk and mount it as a directory
  keywords: [ext4, xfs, filesystem]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: whatever the disks hold is overwritten
  work_of:
    create_storage: [add_storage=1]
DELETE /nodes/{node}/disks/directory/{name}:
  summary: Unmount a directory that Proxmox manages
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: every guest disk and file on it is lost
  work_of:
    delete_storage: [cleanup-config=1]
POST /nodes/{node}/disks/lvm:
  summary: Create an LVM volume group on a disk
  keywords: [vg, vgcreate]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: whatever the disks hold is overwritten
  work_of:
    create_storage: [add_storage=1]
DELETE /nodes/{node}/disks/lvm/{name}:
  summary: Destroy an LVM volume group
  keywords: [vg, vgremove]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: every guest disk and file on it is lost
  work_of:
    delete_storage: [cleanup-config=1]
POST /nodes/{node}/disks/lvmthin:
  summary: Create an LVM thin pool on a disk
  keywords: [thin provisioning]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: whatever the disks hold is overwritten
  work_of:
    create_storage: [add_storage=1]
DELETE /nodes/{node}/disks/lvmthin/{name}:
  summary: Destroy an LVM thin pool
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: every guest disk and file on it is lost
  work_of:
    delete_storage: [cleanup-config=1]
POST /nodes/{node}/disks/zfs:
  summary: Create a ZFS pool on disks
  keywords: [zpool, mirror, raidz, raid, array]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: whatever the disks hold is overwritten
  work_of:
    create_storage: [add_storage=1]
DELETE /nodes/{node}/disks/zfs/{name}:
  summary: Destroy a ZFS pool
  keywords: [zpool]
  tier: all
  needs: host_setup
  affects: [none, node]
  destructive: true
  loses: every guest disk and file on it is lost
  work_of:
    delete_storage: [cleanup-config=1]

# Resource pools. A pool's permissions reach its members, so membership needs tier all.
GET /pools: {summary: "List resource pools, or the members of one", keywords: [belong, vms], tier: read}
GET /pools/{poolid}: {summary: Show a top-level resource pool's members, keywords: [belong, vms], tier: read}
POST /pools:
  summary: Create a resource pool
  keywords: [organize, group vms, project, tenant]
  tier: lifecycle
  affects: none
  allow: [poolid, comment]
PUT /pools:
  summary: Add guests or storages to a resource pool, or remove them
  keywords: [members, assign, put vm, move, take out]
  tier: lifecycle
  affects: pool
  cases: &pool-cases
    - {when: [delete=1], does: Take guests or storages out of a resource pool}
    - {when: ["vms|storage & !delete=1"], does: Add guests or storages to a resource pool}
  allow: [comment, poolid]
  raise: ["vms|storage|delete|allow-move"]
  amounts_to:
    PUT /pools/{poolid}: true
  work_of:
    add_to_pool: ["vms|storage & !delete=1"]
    remove_from_pool: ["delete|allow-move=1"]
  preflight: [pruning]
DELETE /pools:
  summary: Delete an empty resource pool
  tier: all
  affects: none
  destructive: true
  loses: the permissions granted on it are gone
  amounts_to:
    DELETE /pools/{poolid}: true
PUT /pools/{poolid}:
  summary: Add guests or storages to a top-level resource pool, or remove them
  keywords: [members, assign, put vm, move, take out]
  tier: lifecycle
  affects: pool
  cases: *pool-cases
  allow: [comment]
  raise: ["vms|storage|delete|allow-move"]
  amounts_to:
    PUT /pools: true
  work_of:
    add_to_pool: ["vms|storage & !delete=1"]
    remove_from_pool: ["delete|allow-move=1"]
  preflight: [pruning]
DELETE /pools/{poolid}:
  summary: Delete an empty top-level resource pool
  tier: all
  affects: none
  destructive: true
  loses: the permissions granted on it are gone
  amounts_to:
    DELETE /pools: true
