package areas

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// findAlias returns nil where the firewall has none of the name.
func (c firewallChoice) findAlias(ctx context.Context, call *pve.Call, name string) (firewall, *firewallEntry, error) {
	f, err := c.find(ctx, call)
	if err != nil {
		return f, nil, err
	}
	aliases, err := firewallRows[firewallEntry](ctx, f, ops.GetClusterFirewallAliases{})
	at := slices.IndexFunc(aliases, func(alias firewallEntry) bool { return strings.EqualFold(string(alias.Name), name) })
	switch {
	case at < 0:
		return f, nil, err
	case aliases[at].Digest == "":
		return f, nil, gate.Refusef("the firewall's entry came without a digest, so it cannot be changed safely; try again")
	}
	return f, &aliases[at], err
}

// ListFirewallAliases reads the aliases of the cluster or a guest.
func (Set) ListFirewallAliases(ctx context.Context, call *pve.Call, args generated.ListFirewallAliasesArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, vmid: args.VMID}.send(ctx, call, call.Read, ops.GetClusterFirewallAliases{})
}

// SetFirewallAlias creates or changes an alias. Proxmox replaces one whole, so its comment is sent again.
func (Set) SetFirewallAlias(ctx context.Context, call *pve.Call, args generated.SetFirewallAliasArgs) (tool.Result, error) {
	f, old, err := firewallChoice{level: args.Level, vmid: args.VMID}.findAlias(ctx, call, args.Name)
	if err != nil {
		return tool.Result{}, err
	}
	if old == nil {
		return sendTo(ctx, f, call.Write, ops.PostClusterFirewallAliases{Name: args.Name, CIDR: args.CIDR, Comment: args.Comment})
	}
	receipt, err := f.change(ctx, tool.Value(old).Data, ops.PutClusterFirewallAlias{
		Name: string(old.Name), CIDR: args.CIDR, Comment: cmp.Or(args.Comment, string(old.Comment)), Digest: string(old.Digest),
	})
	return receipt.Result(), err
}

// DeleteFirewallAlias refuses an unknown name, for which Proxmox would report success.
func (Set) DeleteFirewallAlias(ctx context.Context, call *pve.Call, args generated.DeleteFirewallAliasArgs) (tool.Result, error) {
	f, alias, err := firewallChoice{level: args.Level, vmid: args.VMID}.findAlias(ctx, call, args.Name)
	if err != nil {
		return tool.Result{}, err
	}
	if alias == nil {
		return tool.Result{}, gate.Refusef("this firewall has no alias %s; list its aliases, or check the level", args.Name)
	}
	return sendTo(ctx, f, call.Write, ops.DeleteClusterFirewallAlias{Name: args.Name, Digest: string(alias.Digest)})
}

// ListIPSets reads the IP sets of the cluster or a guest, or the entries of one.
func (Set) ListIPSets(ctx context.Context, call *pve.Call, args generated.ListIPSetsArgs) (tool.Result, error) {
	var list gate.Operation = ops.GetClusterFirewallIpset{}
	if args.Name != "" {
		list = ops.GetClusterFirewallIpsetByName{Name: args.Name}
	}
	return firewallChoice{level: args.Level, vmid: args.VMID}.send(ctx, call, call.Read, list)
}

// CreateIPSet creates an empty IP set.
func (Set) CreateIPSet(ctx context.Context, call *pve.Call, args generated.CreateIPSetArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, vmid: args.VMID}.send(ctx, call, call.Write, ops.PostClusterFirewallIpset{Name: args.Name, Comment: args.Comment})
}

// DeleteIPSet deletes an IP set.
func (Set) DeleteIPSet(ctx context.Context, call *pve.Call, args generated.DeleteIPSetArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, vmid: args.VMID}.send(ctx, call, call.Write, ops.DeleteClusterFirewallIpsetByName{Name: args.Name, Force: args.Force})
}

// AddIPSetEntry adds an entry to an IP set.
func (Set) AddIPSetEntry(ctx context.Context, call *pve.Call, args generated.AddIPSetEntryArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, vmid: args.VMID}.send(ctx, call, call.Write, ops.PostClusterFirewallIpsetByName{
		Name: args.Name, CIDR: args.CIDR, Nomatch: args.Nomatch, Comment: args.Comment,
	})
}

// RemoveIPSetEntry removes an entry from an IP set.
func (Set) RemoveIPSetEntry(ctx context.Context, call *pve.Call, args generated.RemoveIPSetEntryArgs) (tool.Result, error) {
	return firewallChoice{level: args.Level, vmid: args.VMID}.send(ctx, call, call.Write, ops.DeleteClusterFirewallIpsetByCIDR{Name: args.Name, CIDR: args.CIDR})
}
