package areas_test

import (
	"context"
	"maps"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// at joins the arguments that name a firewall with those of one call.
func at(level, args mcptest.Args) mcptest.Args {
	maps.Copy(args, level)
	return args
}

func TestFirewallRulesAtEveryLevel(t *testing.T) {
	inArea(t, "firewall", func(t *testing.T, a area) {
		a.Sim.Update(func(s *sim.State) { s.Firewalls.Cluster.Rules = nil })
		a.do("create_security_group", mcptest.Args{"group": "db", "comment": "Databases"})
		a.OK("list_security_groups", nil).Want("#(group==db).comment", "Databases")
		for path, level := range map[string]mcptest.Args{
			"/cluster/firewall/rules":             {"level": "cluster"},
			"/nodes/pve2/firewall/rules":          {"level": "node", "node": "pve2"},
			"/nodes/pve2/qemu/101/firewall/rules": {"level": "guest", "vmid": 101},
			"/nodes/pve1/lxc/200/firewall/rules":  {"level": "guest", "vmid": "dns"},
			"/cluster/firewall/groups/db":         {"level": "group", "group": "db"},
		} {
			list := func() mcptest.Result { return a.OK("list_firewall_rules", level) }
			digest := func() string { return list().Get("0.digest").Str }
			a.asksFirst("add_firewall_rule", at(level, mcptest.Args{"type": "in", "action": "DROP", "proto": "tcp", "dport": "3"}))
			if got := a.Sim.Writes()[0].Path; got != path {
				t.Errorf("%v wrote to %s", level, got)
			}
			a.OK("add_firewall_rule", at(level, mcptest.Args{"type": "in", "action": "DROP", "proto": "tcp", "dport": "2", "enable": false}))
			a.OK("add_firewall_rule", at(level, mcptest.Args{"type": "in", "action": "ACCEPT", "proto": "tcp", "dport": "1", "comment": "first"}))
			list().Want("#.dport", `["1","2","3"]`).Want("#.enable", "[1,0,1]")

			change := mcptest.Args{"pos": 0, "digest": digest(), "enable": false, "source": "192.0.2.0/24", "delete": "comment"}
			a.changesAndUndoes("update_firewall_rule", at(level, change), "list_firewall_rules", level, func(r mcptest.Result) {
				r.Want("0.enable", 0).Want("0.source", "192.0.2.0/24").Want("0.dport", 1).Omits("first")
			})
			for to, order := range map[int]string{1: `["2","1","3"]`, 2: `["2","3","1"]`} {
				a.changesAndUndoes("move_firewall_rule", at(level, mcptest.Args{"pos": 0, "to": to, "digest": digest()}), "list_firewall_rules", level, func(r mcptest.Result) {
					r.Want("#.dport", order)
				})
			}
			a.refuses("move_firewall_rule", at(level, mcptest.Args{"pos": 0, "to": 3, "digest": digest()}), "last position is 2")

			seen := digest()
			a.asksFirst("delete_firewall_rule", at(level, mcptest.Args{"pos": 0, "digest": seen})).Want("rule.comment", "first")
			a.refuses("delete_firewall_rule", at(level, mcptest.Args{"pos": 1, "digest": seen}), "may be another rule")
			a.refuses("delete_firewall_rule", at(level, mcptest.Args{"pos": 2, "digest": digest()}), "no rule at position 2")
			a.refuses("delete_firewall_rule", at(level, mcptest.Args{"pos": 0}), "digest")
			list().Want("#.dport", `["2","3"]`)
		}
		a.Fails("delete_security_group", mcptest.Args{"group": "db", "require_confirm": "YES"}, "not empty")
		a.asksFirst("delete_security_group", mcptest.Args{"group": "spare"})
		a.OK("list_security_groups", nil).Want("#.group", `["db","web"]`)
	})
}

func TestAnUnclearLevelNeverReachesTheCluster(t *testing.T) {
	inArea(t, "firewall", func(_ *testing.T, a area) {
		for _, c := range []struct {
			level mcptest.Args
			says  string
		}{
			{mcptest.Args{}, "level"},
			{mcptest.Args{"vmid": 100}, "level"},
			{mcptest.Args{"level": "guest"}, "needs vmid"},
			{mcptest.Args{"level": "guest", "vmid": ""}, "needs vmid"},
			{mcptest.Args{"level": "node"}, "needs node"},
			{mcptest.Args{"level": "cluster", "vmid": 100}, "does not go with level cluster"},
			{mcptest.Args{"level": "cluster", "node": "pve1"}, "does not go with level cluster"},
			{mcptest.Args{"level": "node", "node": "pve1", "vmid": 100}, "does not go with level node"},
			{mcptest.Args{"level": "guest", "vmid": 100, "node": "pve2"}, "not on pve2"},
			{mcptest.Args{"level": "guest", "vmid": 555}, "no guest with id 555"},
		} {
			a.refuses("add_firewall_rule", at(c.level, mcptest.Args{"type": "in", "action": "DROP"}), c.says)
			a.refuses("update_firewall_options", at(c.level, mcptest.Args{"enable": true}), c.says)
		}
		a.refuses("add_firewall_rule", mcptest.Args{"level": "group", "type": "in", "action": "DROP"}, "needs group")
		a.refuses("update_firewall_options", mcptest.Args{"level": "guest", "vmid": 100, "enable": true, "params": `{"vmid":101}`}, "vmid")
		a.refuses("update_firewall_options", mcptest.Args{"level": "cluster", "enable": true, "params": `{"vmid":101}`}, "vmid")
	})
}

func TestARequestWithoutItsScopeReachesNoFirewall(t *testing.T) {
	forgetful := tool.Definition{
		Name: "forgetful", Toolsets: []string{"core"}, Tier: catalog.TierAll, Workflow: true,
		Operations: []string{"POST /cluster/firewall/ipset"}, Schema: `{"type":"object","properties":{}}`,
		Handler: tool.Handle(pve.CallOf, func(ctx context.Context, call *pve.Call, _ struct{}) (tool.Result, error) {
			return call.Write(ctx, ops.PostScopeFirewallIpset{Name: "peers"})
		}),
	}
	client := mcptest.Start(t, sim.Demo(), mcptest.Tools(forgetful))
	refused(t, client, "forgetful", nil, "does not declare POST /{scope}/firewall/ipset")
}

func TestFirewallOptions(t *testing.T) {
	inArea(t, "firewall", func(_ *testing.T, a area) {
		for param, level := range map[string]mcptest.Args{"ebtables": {"level": "cluster"}, "nosmurfs": {"level": "node", "node": "pve1"}, "ipfilter": {"level": "guest", "vmid": "web-1"}} {
			a.asksFirst("update_firewall_options", at(level, mcptest.Args{"enable": false}))
			a.changesAndUndoes("update_firewall_options", at(level, mcptest.Args{"enable": true, "params": mcptest.Args{param: true}}), "get_firewall_options", level, func(r mcptest.Result) {
				r.Want("enable", 1).Want(param, 1)
			})
		}
		a.refuses("update_firewall_options", mcptest.Args{"level": "node", "node": "pve1", "policy_in": "DROP"}, "policy_in")
	})
}

func TestFirewallAliasesAndIPSets(t *testing.T) {
	inArea(t, "firewall", func(_ *testing.T, a area) {
		for _, level := range []mcptest.Args{{"level": "cluster"}, {"level": "guest", "vmid": 201}} {
			a.OK("set_firewall_alias", at(level, mcptest.Args{"name": "db", "cidr": "10.0.0.5", "comment": "Primary"}))
			a.changesAndUndoes("set_firewall_alias", at(level, mcptest.Args{"name": "DB", "cidr": "10.0.0.6"}), "list_firewall_aliases", level, func(r mcptest.Result) {
				r.Want("#(name==db).cidr", "10.0.0.6").Want("#(name==db).comment", "Primary")
			})
			a.asksFirst("delete_firewall_alias", at(level, mcptest.Args{"name": "db"}))
			a.refuses("delete_firewall_alias", at(level, mcptest.Args{"name": "db"}), "no alias db")

			a.do("create_ip_set", at(level, mcptest.Args{"name": "peers"}))
			a.do("add_ip_set_entry", at(level, mcptest.Args{"name": "peers", "cidr": "10.1.0.0/16"}))
			a.do("add_ip_set_entry", at(level, mcptest.Args{"name": "peers", "cidr": "10.1.0.9/32", "nomatch": true}))
			a.refuses("remove_ip_set_entry", at(level, mcptest.Args{"name": "peers", "cidr": "10.1.0.10"}), "has no entry 10.1.0.10")
			a.asksFirst("remove_ip_set_entry", at(level, mcptest.Args{"name": "peers", "cidr": "10.1.0.0/16"}))
			a.OK("list_ip_sets", at(level, mcptest.Args{"name": "peers"})).Want("#.cidr", `["10.1.0.9"]`).Want("0.nomatch", 1)
			a.Fails("delete_ip_set", at(level, mcptest.Args{"name": "peers", "require_confirm": "YES"}), "not empty")
			a.asksFirst("delete_ip_set", at(level, mcptest.Args{"name": "peers", "force": true}))
			a.OK("list_ip_sets", level).Omits("peers")
		}
		a.do("create_ip_set", mcptest.Args{"level": "cluster", "name": "blacklist"})
		a.asksFirst("add_ip_set_entry", mcptest.Args{"level": "cluster", "name": "blacklist", "cidr": "198.51.100.7"})
	})
}
