package areas

import (
	"context"
	"maps"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// firewallChoice is a caller's way to name a firewall.
type firewallChoice struct{ level, node, vmid, group string }

// firewall is the firewall of the cluster, a node or a guest, or a security group. All have the same
// operations under their own path, so requests are written for the cluster's and then readdressed.
type firewall struct {
	call *pve.Call
	// path takes the place of clusterPath in an operation, and values fill its placeholders.
	clusterPath, path string
	values            url.Values
}

// find refuses a choice whose level and names do not agree, since any guess could change the wrong firewall.
func (c firewallChoice) find(ctx context.Context, call *pve.Call) (firewall, error) {
	for _, own := range []struct{ level, argument, value string }{{"guest", "vmid", c.vmid}, {"group", "group", c.group}, {"node", "node", c.node}} {
		switch {
		case c.level == own.level && own.value == "":
			return firewall{}, gate.Refusef("level %s needs %s; give it", own.level, own.argument)
		case c.level != own.level && own.value != "" && (c.level != "guest" || own.level != "node"):
			return firewall{}, gate.Refusef("%s does not go with level %s; leave it out, or use level %s", own.argument, c.level, own.level)
		}
	}
	const cluster = "/cluster/firewall"
	switch c.level {
	case "node":
		return firewall{call, cluster, "/nodes/{node}/firewall", url.Values{"node": {c.node}}}, nil
	case "group":
		return firewall{call, cluster + "/rules", cluster + "/groups/{group}", url.Values{"group": {c.group}}}, nil
	case "guest":
		guest, err := call.FindGuest(ctx, pve.GuestQuery{Ref: c.vmid, Node: c.node})
		call.Guest = guest
		request := guest.Request("", "/firewall")
		return firewall{call, cluster, strings.TrimSpace(request.Operation), request.Params}, err
	}
	return firewall{call, cluster, cluster, nil}, nil
}

// sendTo points an operation of the cluster's firewall at another, and hands it to how, which may be call.Read or call.Send.
func sendTo[Answer any](ctx context.Context, f firewall, how func(context.Context, gate.Operation) (Answer, error), op gate.Operation) (none Answer, err error) {
	request, err := gate.Encode(op)
	if err != nil {
		return none, err
	}
	for name := range f.values {
		if request.Params.Has(name) {
			return none, gate.Refusef("%s is set by the tool's own arguments; leave it out of params", name)
		}
	}
	request.Operation = strings.Replace(request.Operation, f.clusterPath, f.path, 1)
	maps.Copy(request.Params, f.values)
	return how(ctx, request)
}

// change sends a change of the entry that was read.
func (f firewall) change(ctx context.Context, entry jsontext.Value, op gate.Operation) (tool.ChangeReceipt, error) {
	return sendTo(ctx, f, func(ctx context.Context, op gate.Operation) (tool.ChangeReceipt, error) {
		return f.call.ChangeFrom(ctx, op, tool.HeldIn(entry))
	}, op)
}

// send finds the firewall, and hands the readdressed operation to call.Read, call.Write or call.Change.
func (c firewallChoice) send(ctx context.Context, call *pve.Call, how func(context.Context, gate.Operation) (tool.Result, error), op gate.Operation) (tool.Result, error) {
	f, err := c.find(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	return sendTo(ctx, f, how, op)
}

// firewallEntry is an alias, or any other row for the sake of its digest.
type firewallEntry struct {
	Name    client.Text `json:"name"`
	CIDR    client.Text `json:"cidr"`
	Comment client.Text `json:"comment,omitzero"`
	// Digest is that of the whole list.
	Digest client.Text `json:"digest"`
}

func firewallRows[Row any](ctx context.Context, f firewall, op gate.Operation) ([]Row, error) {
	reply, err := sendTo(ctx, f, f.call.Do, op)
	if err != nil {
		return nil, err
	}
	return client.Decode[[]Row](reply.Data)
}

// firewallSwitch converts for enable, which the firewall declares as a number.
func firewallSwitch(on *bool) *int {
	switch {
	case on == nil:
		return nil
	case *on:
		return new(1)
	}
	return new(0)
}

// GetFirewallOptions reads the options of one firewall.
func (Set) GetFirewallOptions(ctx context.Context, call *pve.Call, args generated.GetFirewallOptionsArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, node: args.Node, vmid: args.VMID}.send(ctx, call, call.Read, ops.GetClusterFirewallOptions{})
}

// UpdateFirewallOptions changes the options of one firewall.
func (Set) UpdateFirewallOptions(ctx context.Context, call *pve.Call, args generated.UpdateFirewallOptionsArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, node: args.Node, vmid: args.VMID}.send(ctx, call, call.Change, ops.PutClusterFirewallOptions{
		Enable: firewallSwitch(args.Enable), PolicyIn: args.PolicyIn, PolicyOut: args.PolicyOut, Delete: args.Delete, Digest: args.Digest, More: url.Values(args.Params),
	})
}
