# yaml-language-server: $schema=../../generated/editor/tools.json
# Each tool serves every level that has its object. The level is required, so that a forgotten vmid never reaches the cluster's firewall.

# Rules

- name: list_firewall_rules
  operation: GET /{scope}/firewall/rules
  levels: [cluster, node, guest, group]
  description: One firewall's rules, in the order in which they match, with the digest that a change needs.
  params:
    level: &rule_level
      description: "Whose rules. The cluster's guard every host, but no guest; group is a security group."
    node: &node {description: For level node.}
    vmid: &vmid {description: "For level guest: id or name of a VM or container."}
    group: &group {description: "For level group: its name."}
  result: list
  example: {level: cluster}

- name: add_firewall_rule
  operation: POST /{scope}/firewall/rules
  levels: [cluster, node, guest, group]
  stands_for: []
  description: >-
    Add a rule at position 0, where it overrides all others and shifts their positions. To place one lower, add it with enable=false,
    move it, then enable it. Rules count only while the firewall is on: see get_firewall_options.
  params:
    level: *rule_level
    node: *node
    vmid: *vmid
    group: *group
    type: {required: true, description: "Direction, or group to include a security group."}
    action: {required: true, description: "ACCEPT, DROP or REJECT; for type group, the security group's name."}
    # Without it, Proxmox adds the rule switched off.
    enable: {type: boolean, default: true, description: Put it in force.}
    macro: &macro {description: "A known service in place of proto and dport: SSH, HTTPS, DNS, Ping."}
    proto: &proto {description: "Protocol, such as tcp, udp or icmp; ports need one."}
    dport: &dport {description: "Destination ports: 80,443 or 8000:8100."}
    sport: &sport {description: Source ports.}
    source: &source {description: "Address, network, alias (dc/NAME, guest/NAME) or IP set (+dc/NAME, +guest/NAME)."}
    dest: &dest {description: "Destination, written as source is."}
    iface: &iface {description: "Only this interface; a guest's are net0, net1."}
    log: &log {description: Log matches at this level.}
    comment: {}
  result: done
  example: {level: guest, vmid: "100", type: in, action: ACCEPT, macro: SSH}

- name: update_firewall_rule
  func: UpdateFirewallRule
  operations: ["PUT /{scope}/firewall/rules/{pos}", "GET /{scope}/firewall/rules"]
  levels: [cluster, node, guest, group]
  description: Change, enable or disable a rule. What is not given stays.
  params:
    level: *rule_level
    node: *node
    vmid: *vmid
    group: *group
    pos: &pos {required: true, description: "The rule's position, from 0."}
    digest: &digest {required: true, description: "From list_firewall_rules; proves that pos still means the same rule."}
    type: {description: "Direction, or group."}
    action: {description: "ACCEPT, DROP, REJECT or a security group's name."}
    enable: {from: enable, type: boolean, description: Put it in force.}
    macro: *macro
    proto: *proto
    dport: *dport
    sport: *sport
    source: *source
    dest: *dest
    iface: *iface
    log: *log
    comment: {}
    delete: &delete {description: Comma list of settings to unset.}
  result: settings
  example: {level: guest, vmid: "100", pos: 0, digest: &demo_digest "53bb5e26d549e01455c0793c153ffb6a0f5ec1b7", enable: false}

- name: move_firewall_rule
  keywords: [moveto, reorder, order]
  func: MoveFirewallRule
  operations: ["PUT /{scope}/firewall/rules/{pos}", "GET /{scope}/firewall/rules"]
  levels: [cluster, node, guest, group]
  description: Move a rule to another position.
  params:
    level: *rule_level
    node: *node
    vmid: *vmid
    group: *group
    pos: *pos
    digest: *digest
    to: {type: integer, required: true, minimum: 0, description: The position that it has afterwards.}
  result: done
  example: {level: guest, vmid: "100", pos: 0, digest: *demo_digest, to: 1}

- name: delete_firewall_rule
  func: DeleteFirewallRule
  operations: ["DELETE /{scope}/firewall/rules/{pos}", "GET /{scope}/firewall/rules"]
  levels: [cluster, node, guest, group]
  stands_for: ["DELETE /{scope}/firewall/rules/{pos}"]
  description: Delete a rule, and show what it was. Later rules move up, so list them again before the next change.
  params:
    level: *rule_level
    node: *node
    vmid: *vmid
    group: *group
    pos: *pos
    digest: *digest
  result: done
  example: {level: guest, vmid: "100", pos: 0, digest: *demo_digest}

# Options

- name: get_firewall_options
  operation: GET /{scope}/firewall/options
  levels: [cluster, node, guest]
  description: >-
    Whether a firewall is on, and its policies. Nothing is filtered unless the cluster's is on; a guest also needs its own on, and firewall=1 on
    each network card. Unset, enable is off for the cluster and guests and on for nodes, policy_in is DROP and policy_out ACCEPT.
  params:
    level: &option_level {description: Whose firewall.}
    node: *node
    vmid: *vmid
  result: object
  example: {level: cluster}

- name: update_firewall_options
  operation: PUT /{scope}/firewall/options
  levels: [cluster, node, guest]
  reads: ["GET /{scope}/firewall/options"]
  description: >-
    Turn a firewall on or off, or change its options. Turning on the cluster's drops what no rule accepts on every host: unless this server and
    the admins are on the hosts' own network, first accept ports 8006 and 22 from them.
  params:
    level: *option_level
    node: *node
    vmid: *vmid
    enable: {type: boolean, description: Turn it on or off.}
    policy_in: {levels: [cluster, guest], description: For incoming traffic that no rule matches; not at level node.}
    policy_out: {levels: [cluster, guest], description: The same for outgoing traffic.}
    delete: *delete
    digest: {}
  free_params: true
  result: settings
  example: {level: guest, vmid: "100", policy_in: REJECT}

# Aliases

- name: list_firewall_aliases
  operation: GET /{scope}/firewall/aliases
  levels: [cluster, guest]
  description: Names for addresses and networks, which rules use as dc/NAME or guest/NAME.
  params:
    level: &address_level {description: "The cluster's serve every firewall, a guest's only its own."}
    vmid: *vmid
  result: list
  example: {level: cluster}

- name: set_firewall_alias
  func: SetFirewallAlias
  operations: ["POST /{scope}/firewall/aliases", "PUT /{scope}/firewall/aliases/{name}", "GET /{scope}/firewall/aliases"]
  levels: [cluster, guest]
  description: Create an alias, or point one at another address, which changes every rule that uses it.
  params:
    level: *address_level
    vmid: *vmid
    name: &alias {required: true, description: Alias name.}
    cidr: {required: true, description: "Address or network, such as 192.0.2.0/24."}
    comment: {}
  result: settings
  example: {level: guest, vmid: "100", name: database, cidr: 10.20.0.112}

- name: delete_firewall_alias
  func: DeleteFirewallAlias
  operations: ["DELETE /{scope}/firewall/aliases/{name}", "GET /{scope}/firewall/aliases"]
  levels: [cluster, guest]
  stands_for: ["DELETE /{scope}/firewall/aliases/{name}"]
  description: Delete an alias. Proxmox then skips the rules that use it.
  params:
    level: *address_level
    vmid: *vmid
    name: *alias
  result: done
  example: {level: cluster, name: office}

# IP sets

- name: list_ip_sets
  title: List IP sets
  func: ListIPSets
  made_for: ["GET /{scope}/firewall/ipset", "GET /{scope}/firewall/ipset/{name}"]
  operations: ["GET /{scope}/firewall/ipset", "GET /{scope}/firewall/ipset/{name}"]
  levels: [cluster, guest]
  description: IP sets, which rules use as +dc/NAME or +guest/NAME; or the entries of one.
  params:
    level: *address_level
    vmid: *vmid
    name: {description: List this set's entries.}
  result: {kind: list, sort: [name, cidr]}
  example: {level: cluster}

- name: create_ip_set
  title: Create IP set
  operation: POST /{scope}/firewall/ipset
  levels: [cluster, guest]
  stands_for: []
  description: Create an empty IP set. In the cluster, management admits its members to the hosts and blacklist blocks them everywhere.
  params:
    level: *address_level
    vmid: *vmid
    name: &set {required: true, description: IP set name.}
    comment: {}
    require_confirm: {}
  result: done
  example: {level: guest, vmid: "100", name: peers}

- name: delete_ip_set
  title: Delete IP set
  operation: DELETE /{scope}/firewall/ipset/{name}
  levels: [cluster, guest]
  description: Delete an IP set. Proxmox then skips the rules that use it.
  params:
    level: *address_level
    vmid: *vmid
    name: *set
    force: {description: Delete it even if it has entries.}
  result: done
  example: {level: cluster, name: monitoring, force: true}

- name: add_ip_set_entry
  title: Add IP set entry
  operation: POST /{scope}/firewall/ipset/{name}
  levels: [cluster, guest]
  stands_for: []
  description: Add an address, network or alias to an IP set.
  params:
    level: *address_level
    vmid: *vmid
    name: *set
    cidr: &entry {required: true, description: "Address, network or alias."}
    nomatch: {description: Exclude it from a larger network in the set.}
    comment: {}
  result: done
  example: {level: cluster, name: monitoring, cidr: 198.51.100.0/24}

- name: remove_ip_set_entry
  title: Remove IP set entry
  operation: DELETE /{scope}/firewall/ipset/{name}/{cidr}
  levels: [cluster, guest]
  reads: ["GET /{scope}/firewall/ipset/{name}"]
  description: Remove an entry from an IP set.
  params:
    level: *address_level
    vmid: *vmid
    name: *set
    cidr: *entry
  result: done
  example: {level: cluster, name: monitoring, cidr: 192.0.2.50}

# Security groups

- name: list_security_groups
  operation: GET /cluster/firewall/groups
  description: "Security groups: named lists of rules that any firewall can include."
  result: {kind: list, sort: [group]}

- name: create_security_group
  operation: POST /cluster/firewall/groups
  description: Create an empty security group. Fill it with add_firewall_rule at level group, and include it with a rule of type group.
  params:
    group: &group_name {description: Group name.}
    comment: {}
  result: done
  example: {group: databases}

- name: delete_security_group
  operation: DELETE /cluster/firewall/groups/{group}
  description: Delete a security group that has no rules left.
  params:
    group: *group_name
  result: done
  example: {group: spare}
