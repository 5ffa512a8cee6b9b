# yaml-language-server: $schema=../../generated/editor/operations.json
# Node networks and SDN. Most changes wait until they are applied. docs/policy.md explains the format.
GET /nodes/{node}/network:
  summary: "List a node's network interfaces, bridges, bonds and VLANs"
  keywords: [nic, ip address, vmbr, ethernet, ports, mtu, gateway]
  tier: read
GET /nodes/{node}/network/{iface}: {summary: Show one network interface of a node, keywords: [vmbr, ethernet, ports, mtu, gateway], tier: read}
GET /nodes/{node}/netstat:
  summary: Show the traffic counters of each guest's network interface on a node
  keywords: [bytes, sent, received, bandwidth]
  tier: read
POST /nodes/{node}/network:
  summary: Add a bridge, bond or VLAN to a node, pending until applied
  keywords: [create, interface, vmbr, lacp, link aggregation, ovs, trunk, teaming]
  tier: all
  affects: none
  off_by_unsetting: [bridge_vlan_aware]
PUT /nodes/{node}/network/{iface}:
  summary: Change a node's network interface, pending until applied
  keywords: [ip address, gateway, mtu, vmbr, bridge, bond, vlan aware, jumbo frames, management ip]
  tier: all
  affects: none
  off_by_unsetting: [bridge_vlan_aware]
DELETE /nodes/{node}/network/{iface}:
  summary: Delete a node's network interface, pending until applied
  keywords: [vmbr, bridge, bond, vlan]
  tier: all
  affects: none
  destructive: true
  loses: whatever uses the interface loses its network once the change is applied
PUT /nodes/{node}/network:
  summary: Apply a node's pending network changes
  keywords: [reload, ifreload, activate, commit, take effect]
  tier: all
  affects: [none, node]
  destructive: true
  loses: a mistake cuts the node and its guests off, and only its console can repair that
DELETE /nodes/{node}/network:
  summary: Discard a node's pending network changes
  keywords: [revert, undo, throw away, unapplied, cancel]
  tier: all
  affects: none
  destructive: true
  loses: the pending changes are gone, other people's included

# SDN
GET /cluster/sdn: {summary: List the paths below this one, tier: read}
GET /cluster/sdn/fabrics: {summary: List the paths below this one, tier: read}
PUT /cluster/sdn:
  summary: Apply the pending SDN changes on every node
  keywords: [reload, activate, commit, take effect, push, deploy, configuration]
  tier: all
  affects: [none, cluster]
  destructive: true
  loses: every node reloads its network, with its own pending changes, and guests may be cut off
  amounts_to:
    PUT /nodes/{node}/network: true
GET /cluster/sdn/dry-run: {summary: Preview what applying the pending SDN changes would do on a node, keywords: [diff], tier: read, unredactable: true}
POST /cluster/sdn/rollback:
  summary: Discard the pending SDN changes
  keywords: [revert, undo, throw away, unapplied]
  tier: all
  affects: none
  destructive: true
  loses: the pending changes are gone, other people's included
POST /cluster/sdn/lock: {summary: Lock the SDN settings against other editors, tier: all, affects: none, unredactable: true}
DELETE /cluster/sdn/lock:
  summary: Release the lock on the SDN settings
  keywords: [unlock]
  tier: all
  affects: none
  destructive: [force=1]
  loses: another editor's lock is broken
GET /cluster/sdn/zones: {summary: List the SDN zones, keywords: [vlan, vxlan, evpn, qinq, overlay], tier: read}
GET /cluster/sdn/zones/{zone}: {summary: Show an SDN zone, keywords: [vxlan, evpn, qinq, overlay], tier: read}
POST /cluster/sdn/zones: {summary: Add an SDN zone, keywords: [vlan, vxlan, evpn, qinq, overlay], tier: all, affects: none}
PUT /cluster/sdn/zones/{zone}: {summary: Change an SDN zone, keywords: [vxlan, evpn, qinq, overlay], tier: all, affects: none}
DELETE /cluster/sdn/zones/{zone}:
  summary: Delete an SDN zone
  keywords: [vxlan, evpn, qinq, overlay]
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/vnets: {summary: List the SDN virtual networks, keywords: [vnet], tier: read}
GET /cluster/sdn/vnets/{vnet}: {summary: Show an SDN virtual network, tier: read}
POST /cluster/sdn/vnets: {summary: Add an SDN virtual network, keywords: [vnet, isolated, private, vlan tag], tier: all, affects: none}
PUT /cluster/sdn/vnets/{vnet}: {summary: Change an SDN virtual network, keywords: [isolated, private, vlan tag], tier: all, affects: none}
DELETE /cluster/sdn/vnets/{vnet}:
  summary: Delete an SDN virtual network
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/vnets/{vnet}/subnets: {summary: List the subnets of a virtual network, keywords: [sdn, dhcp range, gateway, snat], tier: read}
GET /cluster/sdn/vnets/{vnet}/subnets/{subnet}: {summary: Show a subnet of a virtual network, tier: read}
POST /cluster/sdn/vnets/{vnet}/subnets:
  summary: Add a subnet of a virtual network
  keywords: [sdn, dhcp range, gateway, snat, nat, cidr]
  tier: all
  affects: none
PUT /cluster/sdn/vnets/{vnet}/subnets/{subnet}:
  summary: Change a subnet of a virtual network
  keywords: [dhcp range, gateway, snat, nat, cidr]
  tier: all
  affects: none
DELETE /cluster/sdn/vnets/{vnet}/subnets/{subnet}:
  summary: Delete a subnet of a virtual network
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
POST /cluster/sdn/vnets/{vnet}/ips:
  summary: Reserve an IP address for a MAC address in a virtual network
  keywords: [dhcp, lease, ipam, static lease]
  tier: all
  affects: none
PUT /cluster/sdn/vnets/{vnet}/ips:
  summary: Change an IP address reservation in a virtual network
  keywords: [static lease, dhcp, ipam]
  tier: all
  affects: [none, guest]
DELETE /cluster/sdn/vnets/{vnet}/ips:
  summary: Release an IP address reservation in a virtual network
  keywords: [static lease, dhcp, ipam]
  tier: all
  affects: none
  destructive: true
  loses: the address may be given to another guest
GET /cluster/sdn/controllers: {summary: List the SDN routing controllers, keywords: [bgp, evpn, isis, peer, asn], tier: read}
GET /cluster/sdn/controllers/{controller}: {summary: Show an SDN routing controller, keywords: [bgp, evpn, peer, asn], tier: read}
POST /cluster/sdn/controllers: {summary: Add an SDN routing controller, keywords: [bgp, evpn, isis, peer, asn], tier: all, affects: none}
PUT /cluster/sdn/controllers/{controller}: {summary: Change an SDN routing controller, keywords: [bgp, evpn, peer, asn], tier: all, affects: none}
DELETE /cluster/sdn/controllers/{controller}:
  summary: Delete an SDN routing controller
  keywords: [bgp, evpn, peer, asn]
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/dns: {summary: List the SDN DNS servers, keywords: [powerdns], tier: read}
GET /cluster/sdn/dns/{dns}: {summary: Show an SDN DNS server, tier: read}
POST /cluster/sdn/dns: {summary: Add an SDN DNS server, keywords: [powerdns], tier: all, affects: none}
PUT /cluster/sdn/dns/{dns}: {summary: Change an SDN DNS server, tier: all, affects: none}
DELETE /cluster/sdn/dns/{dns}:
  summary: Delete an SDN DNS server
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/ipams: {summary: List the SDN address managers, keywords: [ipam, netbox, phpipam], tier: read}
GET /cluster/sdn/ipams/{ipam}: {summary: Show an SDN address manager, keywords: [netbox, phpipam], tier: read}
POST /cluster/sdn/ipams: {summary: Add an SDN address manager, keywords: [ipam, netbox, phpipam], tier: all, affects: none}
PUT /cluster/sdn/ipams/{ipam}: {summary: Change an SDN address manager, keywords: [netbox, phpipam], tier: all, affects: none}
DELETE /cluster/sdn/ipams/{ipam}:
  summary: Delete an SDN address manager
  keywords: [netbox, phpipam]
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/ipams/{ipam}/status:
  summary: List the IP addresses that the built-in address manager has given out
  keywords: [ipam, dhcp leases, allocated, assigned, used]
  tier: read
GET /cluster/sdn/fabrics/all: {summary: List every SDN fabric together with its nodes, tier: read}
GET /cluster/sdn/fabrics/node: {summary: List the nodes of all SDN fabrics, tier: read}
GET /cluster/sdn/fabrics/fabric: {summary: List the SDN fabrics, keywords: [ospf, openfabric, wireguard, mesh, underlay], tier: read}
GET /cluster/sdn/fabrics/fabric/{id}: {summary: Show an SDN fabric, keywords: [ospf, openfabric, mesh, underlay], tier: read}
POST /cluster/sdn/fabrics/fabric: {summary: Add an SDN fabric, keywords: [ospf, openfabric, wireguard, mesh, underlay], tier: all, affects: none}
PUT /cluster/sdn/fabrics/fabric/{id}: {summary: Change an SDN fabric, keywords: [ospf, openfabric, mesh, underlay], tier: all, affects: none}
DELETE /cluster/sdn/fabrics/fabric/{id}:
  summary: Delete an SDN fabric
  keywords: [ospf, openfabric, mesh, underlay]
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/fabrics/node/{fabric_id}: {summary: List the nodes of one SDN fabric, tier: read}
GET /cluster/sdn/fabrics/node/{fabric_id}/{node_id}: {summary: Show a node of an SDN fabric, tier: read}
POST /cluster/sdn/fabrics/node/{fabric_id}: {summary: Add a node of an SDN fabric, tier: all, affects: none}
PUT /cluster/sdn/fabrics/node/{fabric_id}/{node_id}: {summary: Change a node of an SDN fabric, tier: all, affects: none}
DELETE /cluster/sdn/fabrics/node/{fabric_id}/{node_id}:
  summary: Delete a node of an SDN fabric
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/prefix-lists: {summary: List the SDN prefix lists, keywords: [bgp filter, frr], tier: read}
GET /cluster/sdn/prefix-lists/{id}: {summary: Show an SDN prefix list, keywords: [bgp filter, frr], tier: read}
POST /cluster/sdn/prefix-lists: {summary: Add an SDN prefix list, keywords: [bgp filter, frr], tier: all, affects: none}
PUT /cluster/sdn/prefix-lists/{id}: {summary: Change an SDN prefix list, keywords: [bgp filter, frr], tier: all, affects: none}
DELETE /cluster/sdn/prefix-lists/{id}:
  summary: Delete an SDN prefix list
  keywords: [bgp filter, frr]
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/prefix-lists/{id}/entries: {summary: List the entries of an SDN prefix list, tier: read}
GET /cluster/sdn/prefix-lists/{id}/entries/{url_seq}: {summary: Show an entry of an SDN prefix list, tier: read}
POST /cluster/sdn/prefix-lists/{id}/entries: {summary: Add an entry of an SDN prefix list, tier: all, affects: none}
PUT /cluster/sdn/prefix-lists/{id}/entries/{url_seq}: {summary: Change an entry of an SDN prefix list, tier: all, affects: none}
DELETE /cluster/sdn/prefix-lists/{id}/entries/{url_seq}:
  summary: Delete an entry of an SDN prefix list
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /cluster/sdn/route-maps: {summary: List the SDN route maps, keywords: [bgp filter, frr], tier: read}
GET /cluster/sdn/route-maps/entries: {summary: List the entries of all SDN route maps, keywords: [bgp filter, frr], tier: read}
POST /cluster/sdn/route-maps/entries: {summary: Add an entry to an SDN route map, keywords: [bgp filter, frr], tier: all, affects: none}
GET /cluster/sdn/route-maps/entries/{route-map-id}: {summary: List the entries of one SDN route map, tier: read}
GET /cluster/sdn/route-maps/entries/{route-map-id}/entry/{order}: {summary: Show an entry of an SDN route map, tier: read}
PUT /cluster/sdn/route-maps/entries/{route-map-id}/entry/{order}: {summary: Change an entry of an SDN route map, tier: all, affects: none}
DELETE /cluster/sdn/route-maps/entries/{route-map-id}/entry/{order}:
  summary: Delete an entry of an SDN route map
  tier: all
  affects: none
  destructive: true
  loses: whatever uses it stops working once the change is applied
GET /nodes/{node}/sdn: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/sdn/fabrics/{fabric}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/sdn/vnets/{vnet}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/sdn/zones/{zone}: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/sdn/zones: {summary: Show the state of each SDN zone on a node, keywords: [error, deployed, available], tier: read}
GET /nodes/{node}/sdn/zones/{zone}/content: {summary: Show the state of a zone's virtual networks on a node, tier: read}
GET /nodes/{node}/sdn/zones/{zone}/bridges: {summary: "List a zone's bridges on a node, with their ports", tier: read}
GET /nodes/{node}/sdn/zones/{zone}/ip-vrf: {summary: Show the routing table of an EVPN zone on a node, keywords: [routes, bgp], tier: read}
GET /nodes/{node}/sdn/vnets/{vnet}/mac-vrf: {summary: Show the MAC table of an EVPN virtual network on a node, tier: read}
GET /nodes/{node}/sdn/fabrics/{fabric}/interfaces: {summary: List a fabric's interfaces on a node, tier: read}
GET /nodes/{node}/sdn/fabrics/{fabric}/neighbors: {summary: List a fabric's neighbours on a node, keywords: [ospf, peers, adjacency], tier: read}
GET /nodes/{node}/sdn/fabrics/{fabric}/routes: {summary: List a fabric's routes on a node, tier: read}
