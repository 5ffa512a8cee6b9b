# yaml-language-server: $schema=../../generated/editor/tools.json
# Every change here is pending until it is applied. get_node_networks lists a node's interfaces.

# A node's interfaces

- name: get_pending_network_changes
  func: GetPendingNetworkChanges
  operations: ["GET /nodes/{node}/network"]
  description: What applying a node's network would change, as a diff of its interfaces file. It includes other people's edits.
  params:
    node: {required: true}
  result: object
  example: {node: pve1}

- name: create_network_interface
  keywords: [linux bridge, second bridge, bond, vlan]
  operation: POST /nodes/{node}/network
  description: Add a bridge, bond or VLAN to a node. Pending until apply_network_changes.
  params:
    iface: {description: "Its name: vmbr1, bond0, or vmbr0.20 for VLAN 20 on vmbr0."}
    type: {enum: [bridge, bond, vlan, OVSBridge, OVSBond, OVSIntPort], description: Kind of interface.}
    autostart: {default: true, description: Bring it up when applied and at boot.}
    cidr: &cidr {description: "The node's IPv4 address on it: 192.0.2.10/24."}
    gateway: &gateway {description: IPv4 default gateway; a node has only one.}
    cidr6: &cidr6 {description: IPv6 address with its prefix length.}
    gateway6: &gateway6 {description: IPv6 default gateway.}
    bridge_ports: &ports {description: "A bridge's ports, parted by spaces."}
    bridge_vlan_aware: &aware {description: Let a bridge carry tagged VLANs.}
    slaves: &slaves {description: "A bond's members, parted by spaces."}
    bond_mode: &bond_mode {description: How a bond uses its members.}
    mtu: &mtu {description: Largest packet.}
    comments: &comments {aliases: [comment], description: Free-text note.}
  free_params: true
  result: done
  example: {node: pve1, iface: vmbr2, type: bridge, cidr: 10.30.0.11/24}

- name: update_network_interface
  func: UpdateNetworkInterface
  operations: ["PUT /nodes/{node}/network/{iface}", "GET /nodes/{node}/network/{iface}"]
  description: Change a node's interface; what is not given stays, its addresses included. Pending until apply_network_changes.
  params:
    node: {required: true}
    iface: {required: true, description: Interface name.}
    autostart: {description: Bring it up when applied and at boot.}
    cidr: *cidr
    gateway: *gateway
    cidr6: *cidr6
    gateway6: *gateway6
    bridge_ports: *ports
    bridge_vlan_aware: *aware
    slaves: *slaves
    bond_mode: *bond_mode
    mtu: *mtu
    comments: *comments
    delete: &delete {description: Comma list of settings to unset.}
  free_params: true
  result: settings
  example: {node: pve1, iface: vmbr0, mtu: 9000}

- name: delete_network_interface
  operation: DELETE /nodes/{node}/network/{iface}
  description: Remove an interface from a node, even one that guests use. Pending until apply_network_changes.
  params:
    iface: {description: Interface name.}
  result: done
  example: {node: pve1, iface: vmbr0}

- name: apply_network_changes
  operation: PUT /nodes/{node}/network
  description: Put all of a node's pending network changes in force. Read get_pending_network_changes first, since nothing rolls back a change that cuts the node off.
  result: task
  example: {node: pve1}

- name: revert_network_changes
  operation: DELETE /nodes/{node}/network
  description: Discard all of a node's pending network changes. Applied ones stay.
  result: done
  example: {node: pve1}

# SDN

- name: list_sdn_zones
  title: List SDN zones
  operation: GET /cluster/sdn/zones
  description: SDN zones. One with a state (new, changed, deleted) waits to be applied, with its new values under pending.
  fixed: {pending: true}
  result: {kind: list, sort: [zone], filtered_by: SDN.Audit}

- name: create_sdn_zone
  title: Create SDN zone
  operation: POST /cluster/sdn/zones
  description: Add an SDN zone, which decides how its vnets are carried. Pending until apply_sdn_changes.
  params:
    zone: {description: "Zone id: up to 8 letters and digits."}
    type: {enum: [simple, vlan, qinq, vxlan, evpn], description: "simple stays within each node; vlan and qinq need bridge; vxlan needs peers."}
    bridge: &bridge {description: The nodes' bridge that carries the VLANs.}
    peers: &peers {description: Comma list of the nodes' addresses.}
    nodes: &nodes {description: Comma list of the nodes that get it; all if unset.}
    mtu: *mtu
    ipam: &ipam {description: "Address manager; pve is the built-in one."}
    dhcp: &dhcp {description: Serve DHCP in a simple zone.}
  free_params: true
  result: done
  example: {zone: office, type: vlan, bridge: vmbr0}

- name: update_sdn_zone
  title: Change SDN zone
  operation: PUT /cluster/sdn/zones/{zone}
  description: Change an SDN zone. Pending until apply_sdn_changes.
  params:
    zone: &zone_id {description: Zone id.}
    bridge: *bridge
    peers: *peers
    nodes: *nodes
    mtu: *mtu
    ipam: *ipam
    dhcp: *dhcp
    delete: *delete
    digest: {}
  free_params: true
  result: settings
  example: {zone: lab, mtu: 1400}

- name: delete_sdn_zone
  title: Delete SDN zone
  operation: DELETE /cluster/sdn/zones/{zone}
  description: Delete an SDN zone that has no vnets. Pending until apply_sdn_changes.
  params:
    zone: *zone_id
  result: done
  example: {zone: spare}

- name: list_sdn_vnets
  title: List SDN vnets
  operation: GET /cluster/sdn/vnets
  description: SDN virtual networks, which guests use as bridges. One with a state waits to be applied, with its new values under pending.
  fixed: {pending: true}
  result: {kind: list, sort: [vnet], filtered_by: SDN.Audit}

- name: create_sdn_vnet
  title: Create SDN vnet
  operation: POST /cluster/sdn/vnets
  description: Add a virtual network to a zone. Pending until apply_sdn_changes.
  params:
    vnet: {description: "Vnet id: up to 8 letters and digits."}
    zone: *zone_id
    tag: &tag {description: VLAN or VXLAN id; every zone but a simple one needs it.}
    alias: &alias {description: A longer name.}
    vlanaware: &vlanaware {description: Let guests use VLANs inside it.}
    isolate_ports: &isolate {description: Keep its guests on a node from reaching each other.}
  result: done
  example: {vnet: testnet, zone: lab}

- name: update_sdn_vnet
  title: Change SDN vnet
  operation: PUT /cluster/sdn/vnets/{vnet}
  description: Change a virtual network. Pending until apply_sdn_changes.
  params:
    vnet: &vnet {description: Vnet id.}
    zone: *zone_id
    tag: *tag
    alias: *alias
    vlanaware: *vlanaware
    isolate_ports: *isolate
    delete: *delete
    digest: {}
  result: settings
  example: {vnet: labnet, alias: Lab network}

- name: delete_sdn_vnet
  title: Delete SDN vnet
  operation: DELETE /cluster/sdn/vnets/{vnet}
  description: Delete a virtual network that has no subnets, even one that guests use. Pending until apply_sdn_changes.
  params:
    vnet: *vnet
  result: done
  example: {vnet: sparenet}

- name: list_sdn_subnets
  title: List SDN subnets
  operation: GET /cluster/sdn/vnets/{vnet}/subnets
  description: A virtual network's subnets. One with a state waits to be applied, with its new values under pending.
  params:
    vnet: *vnet
  fixed: {pending: true}
  result: list
  example: {vnet: labnet}

- name: create_sdn_subnet
  title: Create SDN subnet
  operation: POST /cluster/sdn/vnets/{vnet}/subnets
  description: Add a subnet to a virtual network. Pending until apply_sdn_changes.
  params:
    vnet: *vnet
    cidr: {from: subnet, description: "The network: 10.40.0.0/24."}
    gateway: &subnet_gateway {description: Its gateway's address.}
    snat: &snat {description: Let it reach the outside through the node's address.}
    dhcp_range: &range {description: "Ranges, each start-address=10.40.0.100,end-address=10.40.0.200."}
  fixed: {type: subnet}
  free_params: true
  result: done
  example: {vnet: labnet, cidr: 10.41.0.0/24, gateway: 10.41.0.1}

- name: update_sdn_subnet
  title: Change SDN subnet
  operation: PUT /cluster/sdn/vnets/{vnet}/subnets/{subnet}
  description: Change a subnet. Pending until apply_sdn_changes.
  params:
    vnet: *vnet
    subnet: &subnet {description: "Subnet id, as ZONE-10.40.0.0-24."}
    gateway: *subnet_gateway
    snat: *snat
    dhcp_range: *range
    delete: *delete
    digest: {}
  free_params: true
  result: settings
  example: {vnet: labnet, subnet: lab-10.40.0.0-24, snat: true}

- name: delete_sdn_subnet
  title: Delete SDN subnet
  operation: DELETE /cluster/sdn/vnets/{vnet}/subnets/{subnet}
  description: Delete a subnet. Pending until apply_sdn_changes.
  params:
    vnet: *vnet
    subnet: *subnet
  result: done
  example: {vnet: labnet, subnet: lab-10.40.0.0-24}

- name: apply_sdn_changes
  title: Apply SDN changes
  operation: PUT /cluster/sdn
  description: >-
    Put all pending SDN changes in force. Every node reloads its network, which applies its own pending interface changes too.
    Pass wait=true: it names the nodes that did not reload.
  result: task
