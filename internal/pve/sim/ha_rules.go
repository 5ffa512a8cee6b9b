package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

func haGroupRoutes() routes {
	groups := sectionFile{
		path: "/cluster/ha/groups", key: "group", noun: "ha group",
		sections: func(s *State) *Sections { return &s.HA.Groups },
		decorate: func(_ *call, _ *Section, row object) bool {
			row["type"] = "group"
			return true
		},
	}
	all := groups.routes(routes{"DELETE /cluster/ha/groups/{group}": groups.on(func(c *call, group *Section) (any, error) {
		if user := sectionWith(c.state.HA.Resources, "group", group.ID); user != nil {
			return nil, fail("ha group is used by service '%s'", user.ID)
		}
		return groups.remove(c, group)
	})})
	one := groups.path + "/{group}"
	actions := map[string]string{
		"GET " + groups.path: "index groups", "POST " + groups.path: "create group",
		"GET " + one: "read group", "PUT " + one: "update group", "DELETE " + one: "delete group",
	}
	for id, handle := range all {
		all[id] = func(c *call) (any, error) {
			if c.version >= 9 {
				return nil, fail("cannot %s: ha groups have been migrated to rules", actions[id])
			}
			return handle(c)
		}
	}
	return all
}

func haRuleRoutes() routes {
	return sectionFile{
		path: "/cluster/ha/rules", key: "rule", noun: "ha rule",
		sections: func(s *State) *Sections { return &s.HA.Rules },
		prepare:  prepareHARule,
		decorate: func(c *call, rule *Section, row object) bool {
			row["order"] = slices.Index(c.state.HA.Rules, rule) + 1
			return c.admits("type", rule.Settings["type"]) &&
				(!c.has("resource") || slices.Contains(rule.Settings.list("resources"), c.text("resource")))
		},
	}.routes(nil)
}

func prepareHARule(c *call, rule *Section) error {
	for name := range c.params { // the vendored schema lets a key of the other type through, and later 9.2 releases do not
		if types := c.op.Param(name).ForTypes; len(types) > 0 && !slices.Contains(types, c.text("type")) {
			return badParam(name, unknownProperty)
		}
	}
	if err := c.checkHARuleFormats(); err != nil {
		return err
	}
	// A disable of 0 is dropped from the request, so it leaves a disabled rule as it is.
	if old := c.state.HA.Rules.Find(rule.ID); c.text("disable") == "0" {
		if delete(rule.Settings, "disable"); old != nil && old.Settings["disable"] == "1" {
			rule.Settings["disable"] = "1"
		}
	}
	resources := rule.Settings.list("resources")
	for _, sid := range resources {
		if c.state.HA.Resources.Find(sid) == nil {
			return fail("cannot use unmanaged resource(s) %s.", sid)
		}
	}
	for _, node := range nodesOf(rule) {
		if c.state.Node(node) == nil {
			return fail("cannot use non-existent node(s) %s.", node)
		}
	}
	if rule.Settings["type"] == haResourceRule && len(resources) < 2 {
		return badParam("resources", "rule is ineffective as there are less than two resources")
	}
	return nil
}

// checkHARuleFormats covers two formats that apispec does not know. Proxmox names such a parameter after the rule's type.
func (c *call) checkHARuleFormats() error {
	problems := map[string]string{}
	for _, format := range []struct{ param, noun, pattern string }{
		{"resources", "resource id", `^[a-z]+:\S+$`},
		{"nodes", "node", `^(?i)[a-z\d]([a-z\d-]*[a-z\d])?(:\d+)?$`},
	} {
		valid := regexp.MustCompile(format.pattern)
		if slices.ContainsFunc(c.list(format.param), func(item string) bool { return !valid.MatchString(item) }) {
			problems["oneOf["+c.text("type")+"]."+format.param] = "invalid format - value does not look like a valid ha " + format.noun + "\n"
		}
	}
	if len(problems) > 0 {
		return badParams(problems)
	}
	return nil
}

// nodesOf lists a group's or rule's nodes without their priorities.
func nodesOf(section *Section) []string {
	nodes := section.Settings.list("nodes")
	for i, node := range nodes {
		nodes[i], _, _ = strings.Cut(node, ":")
	}
	return nodes
}

// haRulesOf returns the enabled rules of a type that name a guest.
func (s *State) haRulesOf(g *Guest, kind string) Sections {
	return where(s.HA.Rules, func(rule *Section) bool {
		return rule.Settings["type"] == kind && rule.Settings["disable"] != "1" && slices.Contains(rule.Settings.list("resources"), g.sid())
	})
}

// haCompanions lists the resources that rules keep together with a guest, or apart from it.
func (s *State) haCompanions(g *Guest, affinity string) []string {
	var sids []string
	for _, rule := range s.haRulesOf(g, haResourceRule) {
		if rule.Settings["affinity"] == affinity {
			sids = append(sids, without(rule.Settings.list("resources"), g.sid())...)
		}
	}
	return sids
}

// haBlockers lists the resources whose rules keep a guest off a node.
func (s *State) haBlockers(g *Guest, node string) []object {
	var blockers []object
	for _, rule := range s.haRulesOf(g, haNodeRule) {
		if rule.Settings["strict"] == "1" && !slices.Contains(nodesOf(rule), node) {
			blockers = append(blockers, object{"sid": g.sid(), "cause": haNodeRule})
		}
	}
	for _, sid := range s.haCompanions(g, haApart) {
		if other := s.guestOfSID(sid); other != nil && other.Node == node {
			blockers = append(blockers, object{"sid": sid, "cause": haResourceRule})
		}
	}
	return blockers
}

// haGroupAllows is false where a restricted group lacks the node. Version 8 takes such a request, and does not keep to it.
func (s *State) haGroupAllows(resource *Section, node string) bool {
	group := cmp.Or(s.HA.Groups.Find(resource.Settings["group"]), &Section{})
	return group.Settings["restricted"] != "1" || slices.Contains(nodesOf(group), node)
}
