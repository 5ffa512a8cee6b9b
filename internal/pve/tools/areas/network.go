package areas

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// GetPendingNetworkChanges shows the diff that Proxmox sends beside a node's interfaces.
func (Set) GetPendingNetworkChanges(ctx context.Context, call *pve.Call, args generated.GetPendingNetworkChangesArgs) (tool.Result, error) {
	reply, err := call.Do(ctx, ops.GetNodeNetwork{Node: args.Node})
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Value(struct {
		Pending bool     `json:"pending"`
		Changes []string `json:"changes,omitempty"`
	}{reply.Changes != "", strings.FieldsFunc(reply.Changes, func(r rune) bool { return r == '\n' })}), nil
}

// UpdateNetworkInterface changes an interface without losing what the caller did not mention. Proxmox demands
// the type, and sets each address family to manual unless the request holds its address.
func (Set) UpdateNetworkInterface(ctx context.Context, call *pve.Call, args generated.UpdateNetworkInterfaceArgs) (tool.Result, error) {
	request, err := gate.Encode(ops.PutNodeNetworkByIface{
		Node: args.Node, Iface: args.Iface, Autostart: args.Autostart, CIDR: args.CIDR, Gateway: args.Gateway, Cidr6: args.Cidr6, Gateway6: args.Gateway6,
		BridgePorts: args.BridgePorts, BridgeVlanAware: args.BridgeVlanAware, Slaves: args.Slaves, BondMode: args.BondMode, Mtu: args.Mtu,
		Comments: args.Comments, Delete: args.Delete, More: url.Values(args.Params),
	})
	if err != nil {
		return tool.Result{}, err
	}
	reply, err := call.Do(ctx, ops.GetNodeNetworkByIface{Node: args.Node, Iface: args.Iface})
	if err != nil {
		return tool.Result{}, err
	}
	current := gjson.ParseBytes(reply.Data)
	if !request.Params.Has("type") {
		request.Params.Set("type", current.Get("type").Str)
	}
	lostMethods, err := keepInterfaceAddresses(request.Params, current)
	if err != nil {
		return tool.Result{}, err
	}
	receipt, err := call.ChangeFrom(ctx, request, tool.HeldIn(reply.Data))
	receipt.CannotUndo = append(receipt.CannotUndo, lostMethods...)
	return receipt.Result(), err
}

// keepInterfaceAddresses adds the addresses that the request neither sets nor unsets. It names the methods,
// such as DHCP, that the request replaces on purpose, and refuses one that would be lost in passing.
func keepInterfaceAddresses(params url.Values, current gjson.Result) (lostMethods []string, err error) {
	unset := pve.Items(params, "delete")
	for _, family := range []string{"", "6"} {
		cidr, method := "cidr"+family, current.Get("method"+family).Str
		for _, part := range []string{"address" + family, "netmask" + family} {
			if params.Has(part) || slices.Contains(unset, part) {
				return nil, gate.Refusef("%s is only a part of the address; set or unset %s instead", part, cidr)
			}
		}
		automatic := method != "" && method != "static" && method != "manual"
		switch mentioned := params.Has(cidr) || slices.Contains(unset, cidr); {
		case automatic && mentioned:
			lostMethods = append(lostMethods, "method"+family)
		case automatic:
			return nil, gate.Refusef("this interface has method%s %s, which Proxmox's API turns to manual on any change; give it a fixed %s, or edit /etc/network/interfaces on the node", family, method, cidr)
		case mentioned:
		case current.Get(cidr).Str != "":
			params.Set(cidr, current.Get(cidr).Str)
		case method == "static" || method == "" && family == "":
			return nil, gate.Refusef("the interface's settings came without its %s or its method, so the change could wipe its address; try again, or give %[1]s", cidr)
		}
	}
	return lostMethods, nil
}
