# yaml-language-server: $schema=../../generated/editor/tools.json
# list_storage, get_storage_content and list_pools are in core.

# Definitions

- name: get_storage_status
  operation: GET /nodes/{node}/storage/{storage}/status
  description: Whether a node can use a storage now, and its used and free bytes.
  result: object
  example: {node: pve1, storage: local-lvm}

- name: get_storage_config
  operation: GET /storage/{storage}
  description: A storage's definition, with its digest. Needs Datastore.Allocate.
  result: object
  example: {storage: backups}

- name: create_storage
  operation: POST /storage
  description: >-
    Add a storage that exists already; no disk is formatted. dir needs path; nfs server and export; cifs server and share;
    pbs server, datastore, username, password and often fingerprint; lvm vgname; lvmthin also thinpool; zfspool and rbd pool.
  params:
    storage: {description: Id of the new storage.}
    type: {description: Its kind.}
    content: &content {type: array, description: "What it may hold: images, rootdir, backup, iso, vztmpl, snippets, import."}
    nodes: &nodes {type: array, description: Only these nodes use it.}
    path: {description: Folder on the nodes.}
    server: {description: Address of the server.}
    export: {description: NFS export.}
    share: {description: SMB share.}
    datastore: {description: Datastore of the backup server.}
    username: {description: Login at the server.}
    password: &password {description: Password or token secret for the server. It is never shown again.}
    fingerprint: &fingerprint {description: SHA-256 of the backup server's certificate.}
    vgname: {description: LVM volume group.}
    thinpool: {description: LVM thin pool.}
    pool: {description: ZFS dataset or Ceph pool.}
    keep: &keep {from: prune-backups, description: "Retention for backups that prune, as keep-last=3,keep-weekly=4."}
  free_params: true
  result: done
  example: {storage: isos, type: nfs, server: 192.0.2.40, export: /tank/isos, content: [iso]}

- name: update_storage
  operation: PUT /storage/{storage}
  description: Change a storage's definition, and get the arguments that undo it. Lists are replaced whole.
  params:
    content: *content
    nodes: *nodes
    disable: {description: Take it out of use.}
    keep: *keep
    password: *password
    fingerprint: *fingerprint
    delete: {type: array, description: "Settings to unset, by Proxmox's names."}
    digest: {}
  free_params: true
  result: settings
  example: {storage: backups, keep: keep-last=7}

- name: delete_storage
  operation: DELETE /storage/{storage}
  description: Remove a storage's definition. Its data stays, but guests with disks on it cannot start.
  result: done
  example: {storage: backups}

# Volumes

- name: delete_volume
  keywords: [delete iso, delete container template, delete orphaned disk]
  description: Delete an ISO image, template, backup or orphaned disk for good. A disk that a guest still names is refused.
  func: DeleteVolume
  operations:
    - DELETE /nodes/{node}/storage/{storage}/content/{volume}
    - GET /cluster/resources
    - GET /cluster/nextid
    - GET /cluster/replication
    - GET /storage
    - GET /nodes/{node}/storage/{storage}/content
    - GET /nodes/{node}/{guest}/{vmid}/pending
    - GET /nodes/{node}/{guest}/{vmid}/snapshot
    - GET /nodes/{node}/{guest}/{vmid}/snapshot/{snapname}/config
  stands_for: ["DELETE /nodes/{node}/storage/{storage}/content/{volume}"]
  params:
    volid: {type: string, required: true, description: "The volume, as get_storage_content names it."}
    node: {description: Node that holds it; found if omitted.}
  result: task
  example: {volid: "local:iso/debian-13.1.0-amd64-netinst.iso", node: pve3}

- name: download_to_storage
  operation: POST /nodes/{node}/storage/{storage}/download-url
  description: Have a node download an ISO image, container template or cloud image from a URL. An existing file is never replaced.
  hints: {destructive: false}
  params:
    url: {description: An http or https address.}
    content: {description: "iso, vztmpl for a container template, or import for a disk image."}
    filename: {description: "Name to save it under, with an ending that suits the content."}
    checksum: {description: Expected checksum; needs checksum_algorithm.}
    checksum_algorithm: {description: How the checksum was made.}
  result: task
  example: {node: pve1, storage: local, url: "https://images.example/rescue.iso", content: iso, filename: rescue.iso}

- name: list_container_templates
  operation: GET /nodes/{node}/aplinfo
  description: The container templates that Proxmox offers for download. get_storage_content shows those at hand.
  result:
    kind: inventory
    fields: [template, section, headline]
    undocumented: [template, section, headline]
    sort: [section, template]
  example: {node: pve1}

- name: download_container_template
  operation: POST /nodes/{node}/aplinfo
  description: Download one of the container templates that Proxmox offers to a storage.
  params:
    storage: {}
    template: {description: "Its file name, from list_container_templates."}
  result: task
  example: {node: pve1, storage: local, template: ubuntu-24.04-standard_24.04-2_amd64.tar.zst}

# Resource pools. The id travels as a parameter, since that of a nested pool cannot go in the path.

- name: list_pool_members
  description: The guests and storages in a resource pool.
  func: ListPoolMembers
  operations: [GET /pools]
  params:
    poolid: &poolid {aliases: [pool], required: true, description: "Pool id; a nested one is parent/child."}
  result:
    kind: inventory
    fields: [type, vmid, name, storage, node, status, template]
    undocumented: [type, vmid, name, storage, node, status, template]
    sort: [vmid, storage, node]
  example: {poolid: prod}

- name: create_pool
  operation: POST /pools
  description: Create an empty resource pool.
  params:
    poolid: *poolid
    comment: {}
  result: done
  example: {poolid: staging}

- name: add_to_pool
  keywords: [add vm pool, add container pool, put pool]
  operation: PUT /pools
  description: Add guests or storages to a resource pool. Whoever has rights on the pool gains them on these.
  hints: {destructive: false}
  stands_for: []
  params:
    poolid: *poolid
    guests: &guests {from: vms, type: array, description: Guest ids.}
    storages: &storages {from: storage, type: array, description: Storage ids.}
    move: {from: allow-move, description: Take guests out of the pool that they are in.}
  result: done
  example: {poolid: lab, guests: ["9000"]}

- name: remove_from_pool
  keywords: [remove vm pool, remove container pool, take out pool]
  operation: PUT /pools
  description: Take guests or storages out of a resource pool, and so out of its rights and its backup jobs. They are not deleted.
  fixed: {delete: 1}
  params:
    poolid: *poolid
    guests: *guests
    storages: *storages
  result: done
  example: {poolid: lab, guests: ["104"]}

- name: delete_pool
  operation: DELETE /pools
  description: Delete an empty resource pool, and the rights granted on it.
  params:
    poolid: *poolid
  result: done
  example: {poolid: spare}
