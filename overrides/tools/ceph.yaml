# yaml-language-server: $schema=../../generated/editor/tools.json
# Any node that runs Ceph answers for the whole Ceph cluster.

- name: get_ceph_status
  title: Get Ceph status
  operation: GET /cluster/ceph/status
  description: Ceph's health and failing checks, monitor quorum, OSD counts, placement groups and capacity.
  result: object

- name: list_ceph_osds
  title: List Ceph OSDs
  operation: GET /nodes/{node}/ceph/osd
  description: Every OSD of the cluster with its host, state, use and latency.
  params:
    node: {required: true, description: Any node that runs Ceph.}
  result:
    kind: inventory
    # The CRUSH tree may have any depth, and may hold an OSD under several roots.
    tree: {root: root, children: children, key: id}
    only: [type=osd]
    undocumented: [id, host, status, in, device_class, crush_weight, reweight, pgs, total_space, bytes_used, commit_latency_ms]
    fields: [id]
    derived:
      used_pct: percent(bytes_used, total_space)
    sort: [id]
  example: {node: pve1}

- name: mark_ceph_osd_out
  title: Mark Ceph OSD out
  operation: POST /nodes/{node}/ceph/osd/{osdid}/out
  description: Mark an OSD out, so that Ceph moves its data to the others. For a short outage set the flag noout instead.
  params: &osd
    node: &node {description: Any node that runs Ceph.}
    osdid: {description: OSD number.}
  result: done
  example: {node: pve1, osdid: 0}

- name: mark_ceph_osd_in
  title: Mark Ceph OSD in
  operation: POST /nodes/{node}/ceph/osd/{osdid}/in
  description: Mark an OSD in, so that it holds data again.
  params: *osd
  result: done
  example: {node: pve1, osdid: 0}

- name: list_ceph_pools
  title: List Ceph pools
  operation: GET /nodes/{node}/ceph/pool
  description: Ceph's pools with their replicas, placement groups and use.
  params:
    node: *node
  result:
    fields: [pool_name, type, size, min_size, pg_num, pg_num_final, pg_autoscale_mode, crush_rule_name, bytes_used]
    derived:
      used_pct: percent(percent_used)
    sort: [pool_name]
  example: {node: pve1}

- name: create_ceph_pool
  title: Create Ceph pool
  func: CreateCephPool
  operations: ["POST /nodes/{node}/ceph/pool", "GET /nodes/{node}/ceph/pool"]
  description: Create a Ceph pool. Unless told otherwise it keeps 3 copies and needs 2.
  params:
    node: {required: true, description: Any node that runs Ceph.}
    name: &name {required: true, description: Pool name.}
    size: &size {description: Copies of each object.}
    min_size: &min_size {description: Copies below which I/O stops; 1 risks data loss.}
    pg_num: &pg_num {description: Placement groups.}
    pg_autoscale_mode: &autoscale {description: Whether Ceph adjusts pg_num.}
    crush_rule: &crush_rule {description: Name of the placement rule.}
    add_storages: {description: Also define a Proxmox storage of the same name.}
  free_params: true
  result: task
  example: {node: pve1, name: fast}

- name: update_ceph_pool
  title: Change Ceph pool
  func: UpdateCephPool
  operations: ["PUT /nodes/{node}/ceph/pool/{name}", "GET /nodes/{node}/ceph/pool/{name}/status"]
  description: Change a Ceph pool's copies, placement groups or rule. Ceph then moves data to match.
  params:
    node: {required: true, description: Any node that runs Ceph.}
    name: {required: true, description: Pool name.}
    size: *size
    min_size: *min_size
    pg_num: *pg_num
    pg_autoscale_mode: *autoscale
    crush_rule: *crush_rule
    wait: {type: boolean, description: Follow the task for up to 45 s and report how it ended.}
  free_params: true
  result: settings
  example: {node: pve1, name: guests, pg_autoscale_mode: warn}

- name: delete_ceph_pool
  title: Delete Ceph pool
  operation: DELETE /nodes/{node}/ceph/pool/{name}
  description: Destroy a Ceph pool and its data. The task fails while a storage of this cluster has guest disks in it; other users of the pool are not checked.
  params:
    node: *node
    name: *name
    remove_storages: {description: Also remove the storages that are defined on it.}
  result: task
  example: {node: pve1, name: scratch}

- name: list_ceph_flags
  title: List Ceph flags
  operation: GET /cluster/ceph/flags
  description: Ceph's cluster-wide flags, such as noout, and which are set.
  result: list

- name: set_ceph_flag
  title: Set Ceph flag
  operation: PUT /cluster/ceph/flags/{flag}
  reads: ["GET /cluster/ceph/flags/{flag}"]
  stands_for: ["PUT /cluster/ceph/flags/{flag}"]
  description: Set or clear a Ceph flag. noout keeps Ceph from rebalancing while a node is serviced; pause stops all guests' I/O.
  params:
    flag: {required: true, description: The flag.}
    value: {required: true, description: Set or clear it.}
  result: settings
  example: {flag: noout, value: true}
