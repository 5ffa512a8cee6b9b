package sim

import (
	"cmp"
	"maps"
	"slices"
)

const securityGroupsPath = clusterFirewallPath + "/groups"

func securityGroupRoutes() routes {
	const one = securityGroupsPath + "/{group}"
	rulesOf := func(c *call) (*[]Settings, error) {
		group := findFirewallList(c.state.Firewalls.Groups, c.text("group"))
		if group == nil {
			return nil, fail("no such security group '%s'", c.text("group"))
		}
		return &group.Entries, nil
	}
	all := firewallRuleRoutes(one, rulesOf)
	all["GET "+securityGroupsPath] = func(c *call) (any, error) { return firewallListRows(c.state.Firewalls.Groups, "group"), nil }
	all["POST "+securityGroupsPath] = func(c *call) (any, error) {
		return c.addFirewallList(&c.state.Firewalls.Groups, "group", "Security group")
	}
	all["DELETE "+one] = on(rulesOf)(func(c *call, rules *[]Settings) (any, error) {
		if len(*rules) > 0 {
			return nil, fail("Security group '%s' is not empty", c.text("group"))
		}
		groups := &c.state.Firewalls.Groups
		*groups = without(*groups, findFirewallList(*groups, c.text("group")))
		return nil, nil
	})
	return all
}

// firewallRuleRoutes serves the rules that rulesOf finds, under path and path/{pos}.
func firewallRuleRoutes(path string, rulesOf func(*call) (*[]Settings, error)) routes {
	onRules := on(rulesOf)
	onOne := func(handle func(*call, *[]Settings, int) (any, error)) handler {
		return onRules(func(c *call, rules *[]Settings) (any, error) {
			if err := c.checkDigest(digestOf(*rules)); err != nil {
				return nil, err
			}
			pos := c.number("pos", 0)
			if pos >= len(*rules) {
				return nil, fail("no rule at position %d", pos)
			}
			return handle(c, rules, pos)
		})
	}
	return routes{
		"GET " + path:            onRules(func(c *call, rules *[]Settings) (any, error) { return c.firewallRuleRows(*rules), nil }),
		"POST " + path:           onRules(createFirewallRule),
		"GET " + path + "/{pos}": onOne(func(c *call, rules *[]Settings, pos int) (any, error) { return c.firewallRuleRows(*rules)[pos], nil }),
		"PUT " + path + "/{pos}": onOne(updateFirewallRule),
		"DELETE " + path + "/{pos}": onOne(func(_ *call, rules *[]Settings, pos int) (any, error) {
			*rules = slices.Delete(*rules, pos, pos+1)
			return nil, nil
		}),
	}
}

func (c *call) firewallRuleRows(rules []Settings) []object {
	rows := c.withDigest("POST "+clusterFirewallPath+"/rules", rules)
	for pos, row := range rows {
		row["pos"] = pos
	}
	return rows
}

// createFirewallRule takes pos and digest and heeds neither: the rule goes first, and is off unless enable is sent.
func createFirewallRule(c *call, rules *[]Settings) (any, error) {
	rule := c.settings("pos")
	rule["enable"] = cmp.Or(rule["enable"], "0")
	if err := c.checkFirewallRule(rule); err != nil {
		return nil, err
	}
	*rules = slices.Insert(*rules, 0, rule)
	return nil, nil
}

// updateFirewallRule either moves or changes. A rule moves to just before the one that is now at moveto.
func updateFirewallRule(c *call, rules *[]Settings, pos int) (any, error) {
	if to := min(c.number("moveto", pos), len(*rules)); to != pos {
		rule := (*rules)[pos]
		*rules = slices.Insert(slices.Delete(*rules, pos, pos+1), to-bit(to > pos), rule)
		return nil, nil
	}
	rule := c.updated((*rules)[pos], "moveto")
	if err := c.checkFirewallRule(rule); err != nil {
		return nil, err
	}
	(*rules)[pos] = rule
	return nil, nil
}

func (c *call) checkFirewallRule(rule Settings) error {
	maps.DeleteFunc(rule, func(_, value string) bool { return value == "" || value == "-" })
	switch action := rule["action"]; {
	case rule["type"] == "group" && c.has("group"):
		return badParam("type", "security groups not allowed")
	case rule["type"] != "group" && !slices.Contains([]string{"ACCEPT", "DROP", "REJECT"}, action):
		return badParam("action", "unknown action '%s'", action)
	case rule["dport"] != "" && rule["proto"] == "":
		return badParam("proto", "missing property - 'dport' requires this property")
	}
	return nil
}
