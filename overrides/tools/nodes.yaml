# yaml-language-server: $schema=../../generated/editor/tools.json
# core lists a node's services, disks, updates and tasks.

- name: reboot_node
  operation: POST /nodes/{node}/status
  description: Reboot a host. Its guests are shut down, and only those under HA or set to start at boot come back; migrate them first to keep them up.
  fixed: {command: reboot}
  stands_for: ["POST /nodes/{node}/status"]
  result: done
  example: {node: pve3}

- name: start_node_service
  operation: POST /nodes/{node}/services/{service}/start
  description: Start a system service on a node.
  params: &service
    service: {description: The service.}
  result: task
  example: {node: pve1, service: postfix}

- name: stop_node_service
  operation: POST /nodes/{node}/services/{service}/stop
  description: Stop a system service on a node. Proxmox keeps pveproxy, pvedaemon and pve-cluster running; stopping corosync can make HA reboot the node.
  params: *service
  result: task
  example: {node: pve1, service: postfix}

- name: restart_node_service
  keywords: [restart pveproxy, restart pvedaemon, restart pvestatd, restart corosync]
  operation: POST /nodes/{node}/services/{service}/restart
  description: Restart a system service on a node. With pveproxy or pvedaemon the API is away for a moment.
  params: *service
  result: task
  example: {node: pve1, service: pvestatd}

- name: get_node_journal
  operation: GET /nodes/{node}/journal
  description: The latest lines of a node's journal, oldest first, between two cursors. For one service or an earlier time use get_node_syslog. Needs Sys.Syslog.
  params:
    lines: {from: lastentries, minimum: 1, maximum: 2000, default: 100, description: How many.}
  result: list
  example: {node: pve1}

- name: get_node_syslog
  operation: GET /nodes/{node}/syslog
  description: A node's journal from a given time on, oldest first, for all services or one. Keep the span short, since the node reads all of it. Needs Sys.Syslog.
  params:
    since: {required: true, description: "Start, in the node's time zone: 2026-01-31 or 2026-01-31 14:00."}
    until: {description: "End, written the same way."}
    service: {description: "Only this systemd unit, such as pveproxy."}
    limit: {minimum: 1, maximum: 2000, default: 100, description: Most lines.}
  result: list
  example: {node: pve1, since: "2026-01-31"}

- name: get_disk_smart
  title: Get disk SMART data
  operation: GET /nodes/{node}/disks/smart
  description: A physical disk's SMART verdict and attributes, such as reallocated sectors and wear.
  params:
    disk: {description: "Device path from get_node_disks, such as /dev/sda."}
  result: object
  example: {node: pve1, disk: /dev/sda}

- name: list_zfs_pools
  title: List ZFS pools
  operation: GET /nodes/{node}/disks/zfs
  description: A node's ZFS pools with health, size and fragmentation.
  result: list
  example: {node: pve1}

- name: get_zfs_pool
  title: Get ZFS pool
  operation: GET /nodes/{node}/disks/zfs/{name}
  description: A ZFS pool's devices with their state and error counts, and its last scrub or resilver.
  params:
    name: {description: Pool name.}
  result: object
  example: {node: pve1, name: tank}

- name: list_node_certificates
  operation: GET /nodes/{node}/certificates/info
  description: A node's TLS certificates with their names, issuer, expiry (notafter) and fingerprint.
  result:
    fields: [filename, subject, san, issuer, notbefore, notafter, fingerprint]
    sort: [filename]
  example: {node: pve1}

- name: refresh_node_updates
  operation: POST /nodes/{node}/apt/update
  description: Refresh a node's package index, so that get_node_updates is current. Installs nothing.
  hints: {idempotent: true}
  result: task
  example: {node: pve1}

- name: stop_task
  keywords: [stuck task]
  operation: DELETE /nodes/{node}/tasks/{upid}
  description: Abort a running task. Its work is left half done, and its guest may stay locked.
  result: done
  example: {upid: "UPID:pve1:00000F3C:0002E504:68B50C30:aptupdate::root@pam:"}
