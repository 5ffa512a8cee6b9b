# yaml-language-server: $schema=../../generated/editor/operations.json
# Firewalls of the cluster, nodes, guests and virtual networks. docs/policy.md explains the format.

# The datacenter
GET /cluster/firewall: {summary: List the paths below this one, tier: read}
GET /cluster/firewall/options:
  summary: "Show whether the firewall of the datacenter is on, and its options"
  keywords: [enabled, active, default policy]
  tier: read
PUT /cluster/firewall/options:
  summary: Turn the firewall of the datacenter on or off, or change its options
  keywords: [enable, disable, default policy, input policy, log level, drop by default, inbound, outbound, deny all]
  tier: all
  affects: [none, cluster]
  destructive: ["enable|delete|policy_*"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
GET /cluster/firewall/rules: {summary: List the firewall rules of the datacenter, keywords: [open ports, allowed, blocked], tier: read}
GET /cluster/firewall/rules/{pos}: {summary: Show one firewall rule of the datacenter, tier: read}
POST /cluster/firewall/rules:
  summary: Add a firewall rule to the datacenter
  keywords:
    [open port, allow, block, deny, reject, drop, traffic, inbound, outbound, ssh, https, tcp, apply security group, reach, restrict access,
     permit, udp, ping, attach rule set]
  tier: all
  affects: none
  destructive: ["enable!=0 & action!=ACCEPT"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: &rule-names ["action!=ACCEPT|DROP|REJECT", "source|dest=+@|+dc/@|+guest/@"]
  preflight: [firewall-off]
PUT /cluster/firewall/rules/{pos}:
  summary: Change or reorder a firewall rule of the datacenter
  keywords: [disable, enable, move, position, port]
  tier: all
  affects: none
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
  preflight: [firewall-off]
  work_of:
    update_firewall_rule: true
    move_firewall_rule: [moveto]
DELETE /cluster/firewall/rules/{pos}:
  summary: Delete a firewall rule of the datacenter
  keywords: [close port]
  tier: all
  affects: none
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
GET /cluster/firewall/refs: {summary: List the aliases and IP sets that rules of the datacenter can name, tier: read}
GET /cluster/firewall/aliases: {summary: List the firewall aliases of the datacenter, keywords: [named address, subnet name], tier: read}
GET /cluster/firewall/aliases/{name}: {summary: Show a firewall alias of the datacenter, tier: read}
POST /cluster/firewall/aliases: {summary: Add a firewall alias of the datacenter, keywords: [named address, subnet name], tier: all, affects: none}
PUT /cluster/firewall/aliases/{name}:
  summary: Change a firewall alias of the datacenter
  tier: all
  affects: [none, firewall]
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
DELETE /cluster/firewall/aliases/{name}:
  summary: Delete a firewall alias of the datacenter
  tier: all
  affects: [none, firewall]
  destructive: true
  loses: rules that name it stop working
GET /cluster/firewall/ipset: {summary: List the firewall IP sets of the datacenter, keywords: [address list], tier: read}
POST /cluster/firewall/ipset:
  summary: Create or rename a firewall IP set of the datacenter
  keywords: [address list]
  tier: all
  affects: [none, "firewall:rename"]
  destructive: [rename]
  loses: rules that use the old name stop working
  cases:
    - {when: [rename], does: Rename or change a firewall IP set of the datacenter}
    - {when: ["!rename"], does: Create a firewall IP set of the datacenter}
  lower_case: ["name|rename"]
GET /cluster/firewall/ipset/{name}:
  summary: List the addresses in an IP set of the datacenter
  keywords: [blacklist, allowlist]
  tier: read
  lower_case: [name]
POST /cluster/firewall/ipset/{name}:
  summary: Add an address or network to an IP set of the datacenter
  keywords: [blacklist, allowlist, ban, block ip]
  tier: all
  affects: [none, firewall]
  destructive: ["name=blacklist|management"]
  loses: this set acts without a rule, so the address is at once blocked everywhere or admitted to the hosts
  lower_case: [name]
  preflight: [ipset-entry]
DELETE /cluster/firewall/ipset/{name}:
  summary: Delete an IP set of the datacenter
  tier: all
  affects: [none, firewall]
  destructive: true
  loses: rules that name it stop working
  lower_case: [name]
GET /cluster/firewall/ipset/{name}/{cidr}:
  summary: Show one address of an IP set of the datacenter
  tier: read
  lower_case: [name]
PUT /cluster/firewall/ipset/{name}/{cidr}:
  summary: Change one address of an IP set of the datacenter
  tier: all
  affects: [none, firewall]
  destructive: [nomatch]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [name]
  preflight: [ipset-entry]
DELETE /cluster/firewall/ipset/{name}/{cidr}:
  summary: Remove an address from an IP set of the datacenter
  keywords: [unban, unblock, blacklist, allowlist]
  tier: all
  affects: [none, firewall]
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [name]
  preflight: [ipset-entry]

# A node
GET /nodes/{node}/firewall: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/firewall/options:
  summary: "Show whether the firewall of a node is on, and its options"
  keywords: [enabled, active, default policy, conntrack, nftables, syn flood]
  tier: read
PUT /nodes/{node}/firewall/options:
  summary: Turn the firewall of a node on or off, or change its options
  keywords: [enable, disable, default policy, input policy, log level, conntrack, nftables, syn flood, drop by default, inbound, outbound, deny all]
  tier: all
  affects: [none, node]
  destructive: ["enable|delete|nftables"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  preflight: [firewall-off]
GET /nodes/{node}/firewall/rules: {summary: List the firewall rules of a node, keywords: [open ports, allowed, blocked], tier: read}
GET /nodes/{node}/firewall/rules/{pos}: {summary: Show one firewall rule of a node, tier: read}
POST /nodes/{node}/firewall/rules:
  summary: Add a firewall rule to a node
  keywords:
    [open port, allow, block, deny, reject, drop, traffic, inbound, outbound, ssh, https, tcp, apply security group, reach, restrict access,
     permit, udp, ping, attach rule set]
  tier: all
  affects: none
  destructive: ["enable!=0 & action!=ACCEPT"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
  preflight: [firewall-off]
PUT /nodes/{node}/firewall/rules/{pos}:
  summary: Change or reorder a firewall rule of a node
  keywords: [disable, enable, move, position, port]
  tier: all
  affects: none
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
  preflight: [firewall-off]
  work_of:
    update_firewall_rule: true
    move_firewall_rule: [moveto]
DELETE /nodes/{node}/firewall/rules/{pos}:
  summary: Delete a firewall rule of a node
  keywords: [close port]
  tier: all
  affects: none
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
GET /nodes/{node}/firewall/log:
  summary: Read the firewall log of a node
  keywords: [dropped, blocked packets, rejected, denied, traffic, connections]
  tier: read

# A VM or a container
GET /nodes/{node}/{guest}/{vmid}/firewall: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/{guest}/{vmid}/firewall/options:
  summary: "Show whether the firewall of a {guest} is on, and its options"
  keywords: [enabled, active, default policy, mac filter, ip filter, spoofing]
  tier: read
PUT /nodes/{node}/{guest}/{vmid}/firewall/options:
  summary: Turn the firewall of a {guest} on or off, or change its options
  keywords: [enable, disable, default policy, input policy, log level, mac filter, ip filter, spoofing, drop by default, inbound, outbound, deny all]
  tier: all
  affects: guest
  destructive: ["enable|delete|policy_*|ipfilter|macfilter|dhcp|ndp"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  preflight: [firewall-off]
GET /nodes/{node}/{guest}/{vmid}/firewall/rules: {summary: "List the firewall rules of a {guest}", keywords: [open ports, allowed, blocked], tier: read}
GET /nodes/{node}/{guest}/{vmid}/firewall/rules/{pos}: {summary: "Show one firewall rule of a {guest}", tier: read}
POST /nodes/{node}/{guest}/{vmid}/firewall/rules:
  summary: Add a firewall rule to a {guest}
  keywords:
    [open port, allow, block, deny, reject, drop, traffic, inbound, outbound, ssh, https, tcp, apply security group, reach, restrict access,
     permit, udp, ping, attach rule set]
  tier: all
  affects: guest
  destructive: ["enable!=0 & action!=ACCEPT"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
  preflight: [firewall-off]
PUT /nodes/{node}/{guest}/{vmid}/firewall/rules/{pos}:
  summary: Change or reorder a firewall rule of a {guest}
  keywords: [disable, enable, move, position, port]
  tier: all
  affects: guest
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
  preflight: [firewall-off]
  work_of:
    update_firewall_rule: true
    move_firewall_rule: [moveto]
DELETE /nodes/{node}/{guest}/{vmid}/firewall/rules/{pos}:
  summary: Delete a firewall rule of a {guest}
  keywords: [close port]
  tier: all
  affects: guest
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
GET /nodes/{node}/{guest}/{vmid}/firewall/log:
  summary: Read the firewall log of a {guest}
  keywords: [dropped, blocked packets, rejected, denied, traffic, connections]
  tier: read
GET /nodes/{node}/{guest}/{vmid}/firewall/refs: {summary: "List the aliases and IP sets that rules of a {guest} can name", tier: read}
GET /nodes/{node}/{guest}/{vmid}/firewall/aliases: {summary: "List the firewall aliases of a {guest}", keywords: [named address, subnet name], tier: read}
GET /nodes/{node}/{guest}/{vmid}/firewall/aliases/{name}: {summary: "Show a firewall alias of a {guest}", tier: read}
POST /nodes/{node}/{guest}/{vmid}/firewall/aliases:
  summary: Add a firewall alias of a {guest}
  keywords: [named address, subnet name]
  tier: all
  affects: guest
PUT /nodes/{node}/{guest}/{vmid}/firewall/aliases/{name}:
  summary: Change a firewall alias of a {guest}
  tier: all
  affects: guest
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
DELETE /nodes/{node}/{guest}/{vmid}/firewall/aliases/{name}:
  summary: Delete a firewall alias of a {guest}
  tier: all
  affects: guest
  destructive: true
  loses: rules that name it stop working
GET /nodes/{node}/{guest}/{vmid}/firewall/ipset: {summary: "List the firewall IP sets of a {guest}", keywords: [address list], tier: read}
POST /nodes/{node}/{guest}/{vmid}/firewall/ipset:
  summary: Create or rename a firewall IP set of a {guest}
  keywords: [address list]
  tier: all
  affects: guest
  destructive: [rename]
  loses: rules that use the old name stop working
  cases:
    - {when: [rename], does: "Rename or change a firewall IP set of a {guest}"}
    - {when: ["!rename"], does: "Create a firewall IP set of a {guest}"}
  lower_case: ["name|rename"]
GET /nodes/{node}/{guest}/{vmid}/firewall/ipset/{name}:
  summary: List the addresses in an IP set of a {guest}
  keywords: [blacklist, allowlist]
  tier: read
  lower_case: [name]
POST /nodes/{node}/{guest}/{vmid}/firewall/ipset/{name}:
  summary: Add an address or network to an IP set of a {guest}
  keywords: [blacklist, allowlist, ban, block ip]
  tier: all
  affects: guest
  lower_case: [name]
  preflight: [ipset-entry]
DELETE /nodes/{node}/{guest}/{vmid}/firewall/ipset/{name}:
  summary: Delete an IP set of a {guest}
  tier: all
  affects: guest
  destructive: true
  loses: rules that name it stop working
  lower_case: [name]
GET /nodes/{node}/{guest}/{vmid}/firewall/ipset/{name}/{cidr}:
  summary: Show one address of an IP set of a {guest}
  tier: read
  lower_case: [name]
PUT /nodes/{node}/{guest}/{vmid}/firewall/ipset/{name}/{cidr}:
  summary: Change one address of an IP set of a {guest}
  tier: all
  affects: guest
  destructive: [nomatch]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [name]
  preflight: [ipset-entry]
DELETE /nodes/{node}/{guest}/{vmid}/firewall/ipset/{name}/{cidr}:
  summary: Remove an address from an IP set of a {guest}
  keywords: [unban, unblock, blacklist, allowlist]
  tier: all
  affects: guest
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [name]
  preflight: [ipset-entry]

# A virtual network
GET /cluster/sdn/vnets/{vnet}/firewall: {summary: List the paths below this one, tier: read}
GET /cluster/sdn/vnets/{vnet}/firewall/options:
  summary: "Show whether the firewall of a virtual network is on, and its options"
  keywords: [enabled, active, default policy]
  tier: read
PUT /cluster/sdn/vnets/{vnet}/firewall/options:
  summary: Turn the firewall of a virtual network on or off, or change its options
  keywords: [enable, disable, default policy, input policy, log level, drop by default, inbound, outbound, deny all]
  tier: all
  affects: [none, cluster]
  destructive: ["enable|delete|policy_*"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
GET /cluster/sdn/vnets/{vnet}/firewall/rules:
  summary: List the firewall rules of a virtual network
  keywords: [open ports, allowed, blocked]
  tier: read
GET /cluster/sdn/vnets/{vnet}/firewall/rules/{pos}: {summary: Show one firewall rule of a virtual network, tier: read}
POST /cluster/sdn/vnets/{vnet}/firewall/rules:
  summary: Add a firewall rule to a virtual network
  keywords:
    [open port, allow, block, deny, reject, drop, traffic, inbound, outbound, ssh, https, tcp, apply security group, reach, restrict access,
     permit, udp, ping]
  tier: all
  affects: none
  destructive: ["enable!=0 & action!=ACCEPT"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
PUT /cluster/sdn/vnets/{vnet}/firewall/rules/{pos}:
  summary: Change or reorder a firewall rule of a virtual network
  keywords: [disable, enable, move, position, port]
  tier: all
  affects: none
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: *rule-names
DELETE /cluster/sdn/vnets/{vnet}/firewall/rules/{pos}:
  summary: Delete a firewall rule of a virtual network
  keywords: [close port]
  tier: all
  affects: none
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked

# Security groups
GET /cluster/firewall/macros: {summary: List the firewall macros for well-known services, keywords: [predefined, ports], tier: read}
GET /cluster/firewall/groups: {summary: List the firewall security groups, keywords: [reusable rules, rule set], tier: read}
POST /cluster/firewall/groups:
  summary: Create or rename a firewall security group
  keywords: [reusable rules, rule set]
  tier: all
  affects: [none, "firewall:rename"]
  destructive: [rename]
  loses: rules that use the old name stop working
  cases:
    - {when: [rename], does: Rename or change a firewall security group}
    - {when: ["!rename"], does: Create a firewall security group}
  lower_case: ["group|rename"]
DELETE /cluster/firewall/groups/{group}:
  summary: Delete an empty firewall security group
  tier: all
  affects: [none, "firewall:group"]
  destructive: true
  loses: rules that name it stop working
  lower_case: [group]
GET /cluster/firewall/groups/{group}:
  summary: List the firewall rules of a security group
  keywords: [open ports, allowed, blocked]
  tier: read
  lower_case: [group]
GET /cluster/firewall/groups/{group}/{pos}:
  summary: Show one firewall rule of a security group
  tier: read
  lower_case: [group]
POST /cluster/firewall/groups/{group}:
  summary: Add a firewall rule to a security group
  keywords: [open port, allow, block, deny, reject, drop, traffic, inbound, outbound, ssh, https, tcp, reach, restrict access, permit, udp, ping]
  tier: all
  affects: [none, "firewall:group"]
  destructive: ["enable!=0 & action!=ACCEPT"]
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [group, "source|dest=+@|+dc/@"]
  preflight: [firewall-off]
PUT /cluster/firewall/groups/{group}/{pos}:
  summary: Change or reorder a firewall rule of a security group
  keywords: [disable, enable, move, position, port]
  tier: all
  affects: [none, "firewall:group"]
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [group, "source|dest=+@|+dc/@"]
  preflight: [firewall-off]
  work_of:
    update_firewall_rule: true
    move_firewall_rule: [moveto]
DELETE /cluster/firewall/groups/{group}/{pos}:
  summary: Delete a firewall rule of a security group
  keywords: [close port]
  tier: all
  affects: [none, "firewall:group"]
  destructive: true
  loses: connections may be cut off, yours included, or traffic let in that was blocked
  lower_case: [group]
