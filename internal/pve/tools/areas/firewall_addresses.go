package areas

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// firewallEntry is an alias, or any other row for the sake of its digest.
type firewallEntry struct {
	Name    client.Text `json:"name"`
	CIDR    client.Text `json:"cidr"`
	Comment client.Text `json:"comment,omitzero"`
	// Digest is that of the whole list.
	Digest client.Text `json:"digest"`
}

// findAlias returns nil where the call's firewall has none of the name.
func findAlias(ctx context.Context, call *pve.Call, name string) (*firewallEntry, error) {
	aliases, err := tool.Fetch[[]firewallEntry](ctx, call, ops.GetScopeFirewallAliases{Scope: call.Firewall})
	at := slices.IndexFunc(aliases, func(alias firewallEntry) bool { return strings.EqualFold(string(alias.Name), name) })
	switch {
	case at < 0:
		return nil, err
	case aliases[at].Digest == "":
		return nil, gate.Refusef("the firewall's entry came without a digest, so it cannot be changed safely; try again")
	}
	return &aliases[at], err
}

// SetFirewallAlias creates or changes an alias. Proxmox replaces one whole, so its comment is sent again.
func (Set) SetFirewallAlias(ctx context.Context, call *pve.Call, args generated.SetFirewallAliasArgs) (tool.Result, error) {
	old, err := findAlias(ctx, call, args.Name)
	if err != nil {
		return tool.Result{}, err
	}
	if old == nil {
		return call.Write(ctx, ops.PostScopeFirewallAliases{Scope: call.Firewall, Name: args.Name, CIDR: args.CIDR, Comment: args.Comment})
	}
	receipt, err := call.ChangeFrom(ctx, ops.PutScopeFirewallAlias{
		Scope: call.Firewall, Name: string(old.Name), CIDR: args.CIDR, Comment: cmp.Or(args.Comment, string(old.Comment)), Digest: string(old.Digest),
	}, tool.HeldIn(tool.Value(old).Data))
	return receipt.Result(), err
}

// DeleteFirewallAlias refuses an unknown name, for which Proxmox would report success.
func (Set) DeleteFirewallAlias(ctx context.Context, call *pve.Call, args generated.DeleteFirewallAliasArgs) (tool.Result, error) {
	alias, err := findAlias(ctx, call, args.Name)
	if err != nil {
		return tool.Result{}, err
	}
	if alias == nil {
		return tool.Result{}, gate.Refusef("this firewall has no alias %s; list its aliases, or check the level", args.Name)
	}
	return call.Write(ctx, ops.DeleteScopeFirewallAlias{Scope: call.Firewall, Name: args.Name, Digest: string(alias.Digest)})
}

// ListIPSets reads the IP sets of the cluster or a guest, or the entries of one.
func (Set) ListIPSets(ctx context.Context, call *pve.Call, args generated.ListIPSetsArgs) (tool.Result, error) {
	if args.Name != "" {
		return call.Read(ctx, ops.GetScopeFirewallIpsetByName{Scope: call.Firewall, Name: args.Name})
	}
	return call.Read(ctx, ops.GetScopeFirewallIpset{Scope: call.Firewall})
}
