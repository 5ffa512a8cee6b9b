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

// findRules checks pos and digest as Proxmox will, so that a dry run or a question is never about another rule.
func findRules(ctx context.Context, call *pve.Call, pos int, digest string) ([]jsontext.Value, error) {
	rules, err := tool.Fetch[[]jsontext.Value](ctx, call, ops.GetScopeFirewallRules{Scope: call.Firewall})
	switch {
	case err != nil:
		return nil, err
	case pos < 0 || pos >= len(rules):
		return nil, gate.Refusef("there is no rule at position %d, as this firewall has %d; list its rules again", pos, len(rules))
	case gjson.GetBytes(rules[pos], "digest").Str != digest:
		return nil, gate.Refusef("the digest is not that of this firewall's present rules, so position %d may be another rule; list them again, and use the new position and digest", pos)
	}
	return rules, nil
}

// withRulesDigest gives a change's undo arguments the digest that the rules have now.
func withRulesDigest(ctx context.Context, call *pve.Call, receipt tool.ChangeReceipt) tool.Result {
	if receipt.Undo == nil {
		return receipt.Result()
	}
	if receipt.Digest == "" {
		if rules, _ := tool.Fetch[[]firewallEntry](ctx, call, ops.GetScopeFirewallRules{Scope: call.Firewall}); len(rules) > 0 {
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
	rules, err := findRules(ctx, call, args.Pos, args.Digest)
	if err != nil {
		return tool.Result{}, err
	}
	receipt, err := call.ChangeFrom(ctx, ops.PutScopeFirewallRule{
		Scope: call.Firewall, Pos: args.Pos, Digest: args.Digest, Delete: args.Delete,
		Type: args.Type, Action: args.Action, Enable: gate.Number(args.Enable), Macro: args.Macro, Proto: args.Proto, Dport: args.Dport, Sport: args.Sport,
		Source: args.Source, Dest: args.Dest, Iface: args.Iface, Log: args.Log, Comment: args.Comment,
	}, tool.HeldIn(rules[args.Pos]))
	if err != nil {
		return tool.Result{}, err
	}
	return withRulesDigest(ctx, call, receipt), nil
}

// MoveFirewallRule moves a rule so that it ends at the position given.
func (Set) MoveFirewallRule(ctx context.Context, call *pve.Call, args generated.MoveFirewallRuleArgs) (tool.Result, error) {
	rules, err := findRules(ctx, call, args.Pos, args.Digest)
	if err != nil {
		return tool.Result{}, err
	}
	if args.To >= len(rules) {
		return tool.Result{}, gate.Refusef("to is past the end of the rules; the last position is %d", len(rules)-1)
	}
	// Proxmox puts the rule before the one that is at moveto now, counting the rule itself.
	before := args.To
	if before > args.Pos {
		before++
	}
	sent, err := call.Send(ctx, ops.PutScopeFirewallRule{Scope: call.Firewall, Pos: args.Pos, Digest: args.Digest, Moveto: &before})
	if err != nil {
		return tool.Result{}, err
	}
	receipt := tool.ChangeReceipt{Receipt: sent}
	if !call.DryRun() {
		receipt.Undo = call.UndoWith(nil)
		receipt.Undo["pos"], receipt.Undo["to"] = tool.Value(args.To).Data, tool.Value(args.Pos).Data
	}
	return withRulesDigest(ctx, call, receipt), nil
}

// DeleteFirewallRule deletes the rule at a position, and returns it so that it can be added again.
func (Set) DeleteFirewallRule(ctx context.Context, call *pve.Call, args generated.DeleteFirewallRuleArgs) (tool.Result, error) {
	rules, err := findRules(ctx, call, args.Pos, args.Digest)
	if err != nil {
		return tool.Result{}, err
	}
	receipt, err := call.Send(ctx, ops.DeleteScopeFirewallRule{Scope: call.Firewall, Pos: args.Pos, Digest: args.Digest})
	return tool.Value(struct {
		tool.Receipt
		Rule jsontext.Value `json:"rule"`
	}{receipt, rules[args.Pos]}), err
}
