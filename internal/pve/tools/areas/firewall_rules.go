package areas

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// ListFirewallRules reads the rules of one firewall or security group.
func (Set) ListFirewallRules(ctx context.Context, call *pve.Call, args generated.ListFirewallRulesArgs) (tool.Result, error) {
	return firewallChoice{args.Level, args.Node, args.VMID, args.Group}.send(ctx, call, call.Read, ops.GetClusterFirewallRules{})
}

// AddFirewallRule always sends enable, without which Proxmox adds the rule switched off.
func (Set) AddFirewallRule(ctx context.Context, call *pve.Call, args generated.AddFirewallRuleArgs) (tool.Result, error) {
	return firewallChoice{args.Level, args.Node, args.VMID, args.Group}.send(ctx, call, call.Write, ops.PostClusterFirewallRules{
		Type: args.Type, Action: args.Action, Enable: firewallSwitch(&args.Enable), Macro: args.Macro, Proto: args.Proto, Dport: args.Dport, Sport: args.Sport,
		Source: args.Source, Dest: args.Dest, Iface: args.Iface, Log: args.Log, Comment: args.Comment,
	})
}

// ruleList is a firewall's rules, as the caller last saw them.
type ruleList struct {
	firewall
	rules []jsontext.Value
}

// findRules checks pos and digest as Proxmox will, so that a dry run or a question is never about another rule.
func (c firewallChoice) findRules(ctx context.Context, call *pve.Call, pos int, digest string) (list ruleList, err error) {
	if list.firewall, err = c.find(ctx, call); err != nil {
		return list, err
	}
	list.rules, err = firewallRows[jsontext.Value](ctx, list.firewall, ops.GetClusterFirewallRules{})
	switch {
	case err != nil:
		return list, err
	case pos < 0 || pos >= len(list.rules):
		return list, gate.Refusef("there is no rule at position %d, as this firewall has %d; list its rules again", pos, len(list.rules))
	case gjson.GetBytes(list.rules[pos], "digest").Str != digest:
		return list, gate.Refusef("the digest is not that of this firewall's present rules, so position %d may be another rule; list them again, and use the new position and digest", pos)
	}
	return list, nil
}

// undoable gives a change's undo arguments the digest that the rules have now.
func (l ruleList) undoable(ctx context.Context, receipt tool.ChangeReceipt) tool.Result {
	if receipt.Undo == nil {
		return receipt.Result()
	}
	if receipt.Digest == "" {
		if rules, _ := firewallRows[firewallEntry](ctx, l.firewall, ops.GetClusterFirewallRules{}); len(rules) > 0 {
			receipt.Digest = string(rules[0].Digest)
		}
	}
	if receipt.Digest == "" {
		result := receipt.Result()
		result.Hint = "the rules could not be read again, so undo lacks its digest; take it from list_firewall_rules"
		return result
	}
	receipt.Undo["digest"] = tool.Value(receipt.Digest).Data
	return receipt.Result()
}

// UpdateFirewallRule changes the rule at a position.
func (Set) UpdateFirewallRule(ctx context.Context, call *pve.Call, args generated.UpdateFirewallRuleArgs) (tool.Result, error) {
	list, err := firewallChoice{args.Level, args.Node, args.VMID, args.Group}.findRules(ctx, call, args.Pos, args.Digest)
	if err != nil {
		return tool.Result{}, err
	}
	receipt, err := list.change(ctx, list.rules[args.Pos], ops.PutClusterFirewallRule{
		Pos: args.Pos, Digest: args.Digest, Delete: args.Delete,
		Type: args.Type, Action: args.Action, Enable: firewallSwitch(args.Enable), Macro: args.Macro, Proto: args.Proto, Dport: args.Dport, Sport: args.Sport,
		Source: args.Source, Dest: args.Dest, Iface: args.Iface, Log: args.Log, Comment: args.Comment,
	})
	if err != nil {
		return tool.Result{}, err
	}
	return list.undoable(ctx, receipt), nil
}

// MoveFirewallRule moves a rule so that it ends at the position given.
func (Set) MoveFirewallRule(ctx context.Context, call *pve.Call, args generated.MoveFirewallRuleArgs) (tool.Result, error) {
	list, err := firewallChoice{args.Level, args.Node, args.VMID, args.Group}.findRules(ctx, call, args.Pos, args.Digest)
	if err != nil {
		return tool.Result{}, err
	}
	if args.To >= len(list.rules) {
		return tool.Result{}, gate.Refusef("to is past the end of the rules; the last position is %d", len(list.rules)-1)
	}
	// Proxmox puts the rule before the one that is at moveto now, counting the rule itself.
	before := args.To
	if before > args.Pos {
		before++
	}
	sent, err := sendTo(ctx, list.firewall, call.Send, ops.PutClusterFirewallRule{Pos: args.Pos, Digest: args.Digest, Moveto: &before})
	if err != nil {
		return tool.Result{}, err
	}
	receipt := tool.ChangeReceipt{Receipt: sent}
	if !call.DryRun() {
		receipt.Undo = call.UndoWith(nil)
		receipt.Undo["pos"], receipt.Undo["to"] = tool.Value(args.To).Data, tool.Value(args.Pos).Data
	}
	return list.undoable(ctx, receipt), nil
}

// DeleteFirewallRule deletes the rule at a position, and returns it so that it can be added again.
func (Set) DeleteFirewallRule(ctx context.Context, call *pve.Call, args generated.DeleteFirewallRuleArgs) (tool.Result, error) {
	list, err := firewallChoice{args.Level, args.Node, args.VMID, args.Group}.findRules(ctx, call, args.Pos, args.Digest)
	if err != nil {
		return tool.Result{}, err
	}
	receipt, err := sendTo(ctx, list.firewall, call.Send, ops.DeleteClusterFirewallRule{Pos: args.Pos, Digest: args.Digest})
	return tool.Value(struct {
		tool.Receipt
		Rule jsontext.Value `json:"rule"`
	}{receipt, list.rules[args.Pos]}), err
}
