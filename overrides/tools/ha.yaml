# yaml-language-server: $schema=../../generated/editor/tools.json
# Proxmox VE 8 places guests by groups, and 9 by rules.

- name: list_ha_resources
  title: List HA resources
  operation: GET /cluster/ha/resources
  description: Guests under high availability, with their requested state and restart limits. get_ha_status shows how they are doing.
  result: {kind: list, sort: [sid]}

- name: add_ha_resource
  title: Put guest under HA
  keywords: [make ha, enable ha, add vm ha, add container ha]
  operation: POST /cluster/ha/resources
  target: guest
  description: Put a guest under high availability, so that it restarts on another node if its own fails. Its disks must be shared or replicated.
  params:
    vmid: {from: sid}
    state: {enum: [started, stopped, disabled, ignored], default: started, description: "What HA is to bring about; started also starts a stopped guest."}
    group: &group {description: HA group; Proxmox VE 8 only.}
    max_restart: &max_restart {description: Restarts on the same node after a failed start.}
    max_relocate: &max_relocate {description: Moves to another node after failed restarts.}
    failback: &failback {pve: [9], description: Move back when a preferred node returns; Proxmox VE 9 only.}
    comment: {}
  result: done
  example: {vmid: 100}

- name: update_ha_resource
  title: Change HA resource
  operation: PUT /cluster/ha/resources/{sid}
  target: guest
  description: Change a guest's requested HA state or limits. To clear the state error, set disabled and then started.
  params:
    vmid: {from: sid}
    state: {enum: [started, stopped, disabled, ignored], description: "What HA is to bring about; ignored leaves the guest alone."}
    group: *group
    max_restart: *max_restart
    max_relocate: *max_relocate
    failback: *failback
    comment: {}
    delete: &delete {description: Comma list of settings to unset.}
    digest: {}
  result: settings
  example: {vmid: 102, max_restart: 3}

- name: remove_ha_resource
  title: Take guest out of HA
  keywords: [disable ha, take out ha]
  operation: DELETE /cluster/ha/resources/{sid}
  target: guest
  description: Take a guest out of high availability, and out of the HA rules that name it. The guest itself stays as it is.
  params:
    vmid: {from: sid}
  result: done
  example: {vmid: 102}

- name: migrate_ha_resource
  title: Migrate HA resource
  operation: POST /cluster/ha/resources/{sid}/migrate
  target: guest
  description: Ask the HA manager to move a guest, with any that its rules keep beside it. A VM stays up; a container is shut down and started again. wait follows the guest.
  params:
    vmid: {from: sid}
    target: {from: node, description: Destination node.}
  result: task
  example: {vmid: 102, target: pve1}

- name: list_ha_groups
  title: List HA groups
  operation: GET /cluster/ha/groups
  pve: [8]
  description: HA groups and their nodes. Proxmox VE 8 only; 9 has HA rules.
  result: {kind: list, sort: [group]}

- name: create_ha_group
  title: Create HA group
  operation: POST /cluster/ha/groups
  pve: [8]
  description: Create a group of nodes that HA prefers for the guests that join it. Proxmox VE 8 only; on 9 use create_ha_rule.
  params:
    group: &group_name {description: Group name.}
    nodes: &nodes {description: "Comma list of nodes, each with an optional priority; the highest wins: pve1:2,pve2."}
    restricted: &restricted {description: Never run elsewhere; a guest stops if none of the nodes is up.}
    nofailback: &nofailback {description: Do not move back when a preferred node returns.}
    comment: {}
  result: done
  example: {group: database, nodes: "pve2:2,pve1"}

- name: update_ha_group
  title: Change HA group
  operation: PUT /cluster/ha/groups/{group}
  pve: [8]
  description: Change an HA group; its guests may move at once. Proxmox VE 8 only; on 9 use update_ha_rule.
  params:
    group: *group_name
    nodes: *nodes
    restricted: *restricted
    nofailback: *nofailback
    comment: {}
    delete: *delete
    digest: {}
  result: settings
  example: {group: any-node, comment: Every node will do}

- name: delete_ha_group
  title: Delete HA group
  operation: DELETE /cluster/ha/groups/{group}
  pve: [8]
  description: Delete an HA group that no guest is in. Proxmox VE 8 only; on 9 use delete_ha_rule.
  params:
    group: *group_name
  result: done
  example: {group: any-node}

- name: list_ha_rules
  title: List HA rules
  operation: GET /cluster/ha/rules
  pve: [9]
  description: HA affinity rules. Proxmox VE 9 only; 8 has HA groups.
  params:
    resource: {description: "Only rules that name this guest, as vm:100 or ct:200."}
  result: {kind: list, sort: [rule]}

- name: create_ha_rule
  title: Create HA rule
  operation: POST /cluster/ha/rules
  pve: [9]
  description: Tie HA guests to nodes, or keep them together or apart; they may move at once. Proxmox VE 9 only; on 8 use create_ha_group.
  params:
    rule: &rule {description: Rule name.}
    type: {description: "node-affinity takes nodes and strict; resource-affinity takes affinity."}
    resources: &resources {description: "Comma list of guests that are under HA: vm:100,ct:200."}
    nodes: *nodes
    strict: *restricted
    affinity: &affinity {description: "positive keeps the guests on one node, negative on different ones."}
    disable: &disable {description: Keep the rule without enforcing it.}
    comment: {}
  result: done
  example: {rule: database, type: node-affinity, resources: "vm:102", nodes: "pve2:2,pve1", disable: true}

- name: update_ha_rule
  title: Change HA rule
  operation: PUT /cluster/ha/rules/{rule}
  pve: [9]
  description: Change an HA rule; its guests may move at once. Proxmox VE 9 only; on 8 use update_ha_group.
  params:
    rule: *rule
    type: {description: "The rule's type, which cannot change."}
    resources: *resources
    nodes: *nodes
    strict: *restricted
    affinity: *affinity
    disable: *disable
    comment: {}
    delete: *delete
    digest: {}
  result: settings
  example: {rule: any-node, type: node-affinity, comment: Every node will do}

- name: delete_ha_rule
  title: Delete HA rule
  operation: DELETE /cluster/ha/rules/{rule}
  pve: [9]
  description: Delete an HA rule. Proxmox VE 9 only; on 8 use delete_ha_group.
  params:
    rule: *rule
  result: done
  example: {rule: any-node}
