package sim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	haStarted = "started"
	haStopped = "stopped"
	haIgnored = "ignored"

	haNodeRule     = "node-affinity"
	haResourceRule = "resource-affinity"
	haTogether     = "positive"
	haApart        = "negative"
)

// HA is the high-availability configuration. Sections hold the parameters that create them.
type HA struct {
	// Resources are named vm:100 or ct:200.
	Resources Sections
	// Groups are for version 8, Rules for version 9.
	Groups, Rules Sections
	// States overrides the manager's view of a resource, with error, fence or the like.
	States map[string]string
	// Maintenance lists the nodes that are in maintenance mode.
	Maintenance []string
	// NoManager means that no manager has run yet, so requests stay queued.
	NoManager bool
	// Master is the node whose manager is in charge. Empty means the one that answers.
	Master string

	// lastWork is when each node's local manager last acted on a resource.
	lastWork map[string]time.Time
}

func (g *Guest) sid() string { return pick(g.Type, "vm:", "ct:") + g.id() }

// guestOfSID reads vm:100, ct:200 or a bare id. It returns nil where there is no such guest.
func (s *State) guestOfSID(sid string) *Guest {
	id, _ := strconv.Atoi(sid[strings.Index(sid, ":")+1:])
	if g := s.Guests[id]; g != nil && (sid == g.sid() || sid == g.id()) {
		return g
	}
	return nil
}

// haResourceOf returns nil unless the HA manager is in charge of the guest.
func (s *State) haResourceOf(g *Guest) *Section {
	if resource := s.HA.Resources.Find(g.sid()); resource != nil && requestedState(resource) != haIgnored {
		return resource
	}
	return nil
}

func requestedState(resource *Section) string {
	if state := resource.Settings["state"]; state != "" && state != "enabled" {
		return state
	}
	return haStarted
}

func (ha *HA) stateOf(resource *Section) string {
	return cmp.Or(ha.States[resource.ID], requestedState(resource))
}

func (c *call) haStatusOf(g *Guest) object {
	resource := c.state.haResourceOf(g)
	if resource == nil {
		return object{"managed": 0}
	}
	status := object{"managed": 1, "state": c.state.HA.stateOf(resource)}
	setIf(status, "group", resource.Settings["group"])
	return status
}

func haRoutes() routes {
	resources := sectionFile{
		path: "/cluster/ha/resources", key: "sid", noun: "resource",
		sections: func(s *State) *Sections { return &s.HA.Resources },
		prepare:  prepareHAResource,
		decorate: func(c *call, resource *Section, row object) bool {
			row["type"], _, _ = strings.Cut(resource.ID, ":")
			return !c.has("type") || row["type"] == c.text("type")
		},
	}
	all := resources.routes(routes{
		"DELETE /cluster/ha/resources/{sid}":        resources.on(deleteHAResource),
		"POST /cluster/ha/resources/{sid}/migrate":  resources.on(migrateHAResource),
		"POST /cluster/ha/resources/{sid}/relocate": resources.on(migrateHAResource),
	})
	for id, handle := range all {
		all[id] = func(c *call) (any, error) {
			if g := c.state.guestOfSID(c.text("sid")); g != nil {
				c.params.Set("sid", g.sid())
			}
			return handle(c)
		}
	}
	all["GET /cluster/ha/status/current"] = readHAStatus
	maps.Copy(all, haGroupRoutes())
	maps.Copy(all, haRuleRoutes())
	return all
}

func prepareHAResource(c *call, resource *Section) error {
	g := c.state.guestOfSID(resource.ID)
	switch group := resource.Settings["group"]; {
	case g == nil:
		return fail("unable to find configuration file for resource '%s'", resource.ID)
	case c.has("group") && c.version >= 9:
		return fail("invalid parameter 'group': ha groups have been migrated to rules")
	case group != "" && c.state.HA.Groups.Find(group) == nil:
		return fail("group '%s' does not exist", group)
	case c.state.HA.States[resource.ID] == "error" && c.has("state") && c.text("state") != "disabled":
		return inErrorState(resource.ID)
	}
	if requestedState(resource) == "disabled" {
		delete(c.state.HA.States, resource.ID)
	}
	c.scheduleHA(g, "", func() { c.enforceHAState(g) })
	return nil
}

func deleteHAResource(c *call, resource *Section) (any, error) {
	c.state.HA.forget(resource.ID, c.flagOr("purge", true))
	return nil, nil
}

// forget drops a resource and, with purge, its place in rules.
func (ha *HA) forget(sid string, purge bool) {
	ha.Resources.Remove(sid)
	delete(ha.States, sid)
	for _, rule := range slices.Clone(ha.Rules) {
		if purge {
			rule.Settings["resources"] = strings.Join(without(rule.Settings.list("resources"), sid), ",")
		}
		if rule.Settings["resources"] == "" {
			ha.Rules.Remove(rule.ID)
		}
	}
}
