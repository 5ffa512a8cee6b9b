package pvesim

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

func readHAStatus(c *call) (any, error) {
	ha, local := &c.state.HA, c.node.Name
	quorum := object{"id": "quorum", "type": "quorum", "node": local, "quorate": 1, "status": "OK"}
	if !c.state.Quorate() {
		quorum["quorate"], quorum["status"] = 0, "No quorum on node '"+local+"'!"
	}
	rows := []object{quorum}
	managed := len(ha.Resources) > 0 && !ha.NoManager
	stamped := func(id, kind, node, state string, at time.Time) object {
		return object{"id": id, "type": kind, "node": node, "timestamp": at.Unix(), "status": node + " (" + state + ", " + at.UTC().Format(time.ANSIC) + ")"}
	}
	if managed {
		rows = append(rows, stamped("master", "master", local, "active", c.now))
	}
	if c.version >= 9 {
		fencing := object{"id": "fencing", "type": "fencing", "node": local, "armed-state": "standby", "status": "standby (CRM watchdog standby)"}
		if managed {
			fencing["armed-state"], fencing["status"] = "armed", "armed (CRM watchdog active)"
		}
		rows = append(rows, fencing)
	}
	for _, n := range c.state.Nodes {
		state, at := since9(c.Sim, "active, watchdog active", "active"), c.now
		if n.Offline {
			state, at = "old timestamp - dead?", c.now.Add(-10*time.Minute)
		} else if slices.Contains(ha.Maintenance, n.Name) {
			state = "maintenance mode"
		}
		if managed {
			rows = append(rows, stamped("lrm:"+n.Name, "lrm", n.Name, state, at))
		}
	}
	for _, resource := range ha.Resources {
		if g := c.state.guestOfSID(resource.ID); g != nil {
			rows = append(rows, c.haServiceRow(resource, g))
		}
	}
	return rows, nil
}

func (c *call) haServiceRow(resource *Section, g *Guest) object {
	row := object{"id": "service:" + resource.ID, "type": "service", "sid": resource.ID, "node": g.Node, "max_restart": 1, "max_relocate": 1}
	if c.version >= 9 {
		row["failback"] = 1
	}
	maps.Copy(row, c.typed("POST /cluster/ha/resources", resource.Settings))
	state := c.state.HA.stateOf(resource)
	if c.state.HA.NoManager {
		state = "queued"
	} else {
		row["crm_state"] = state
	}
	if state == haStarted && !g.running() {
		state = "starting"
	} else if state == haStopped && g.running() {
		state = "stopping"
	}
	row["state"], row["request_state"], row["status"] = state, requestedState(resource), resource.ID+" ("+g.Node+", "+state+")"
	return row
}
