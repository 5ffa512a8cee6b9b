package sim

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// haIdleAfter is how long a local manager without work keeps its lock and its watchdog.
const haIdleAfter = 10 * time.Minute

func (ha *HA) hasManager() bool { return len(ha.Resources) > 0 && !ha.NoManager }

// haStateOfNode is the manager's view of a node. It is empty where there is no manager.
func (s *State) haStateOfNode(n *Node) string {
	switch {
	case !s.HA.hasManager():
		return ""
	case n.Offline:
		return "unknown"
	case slices.Contains(s.HA.Maintenance, n.Name):
		return "maintenance"
	default:
		return "online"
	}
}

// localManagerState words what a node's local manager does, and gives the time of its last report.
func (s *Sim) localManagerState(n *Node) (string, time.Time) {
	ha := &s.state.HA
	busy := slices.ContainsFunc(ha.Resources, func(resource *Section) bool {
		g := s.state.guestOfSID(resource.ID)
		return g != nil && g.Node == n.Name && !oneOf(ha.stateOf(resource), "stopped disabled ignored freeze error request_start")
	})
	state, watchdog, at := "active", "active", s.now
	switch {
	case n.Offline:
		state, watchdog, at = "old timestamp - dead?", "standby", cmp.Or(n.Died, s.now.Add(-10*time.Minute))
	case slices.Contains(ha.Maintenance, n.Name):
		state = "maintenance mode"
	case !busy && s.now.Sub(ha.lastWork[n.Name]) > haIdleAfter:
		state, watchdog = "idle", "standby"
	}
	return since9(s, state+", watchdog "+watchdog, state), at
}

func readHAStatus(c *call) (any, error) {
	ha, local := &c.state.HA, c.node.Name
	quorum := object{"id": "quorum", "type": "quorum", "node": local, "quorate": 1, "status": "OK"}
	if !c.state.Quorate() {
		quorum["quorate"], quorum["status"] = 0, "No quorum on node '"+local+"'!"
	}
	rows := []object{quorum}
	managed, master := ha.hasManager(), cmp.Or(ha.Master, local)
	stamped := func(id, kind, node, state string, at time.Time) object {
		return object{"id": id, "type": kind, "node": node, "timestamp": at.Unix(), "status": node + " (" + state + ", " + at.UTC().Format(time.ANSIC) + ")"}
	}
	if managed {
		rows = append(rows, stamped("master", "master", master, "active", c.now))
	}
	if c.version >= 9 {
		fencing := object{"id": "fencing", "type": "fencing", "node": master, "armed-state": "standby", "status": "standby (CRM watchdog standby)"}
		if managed {
			fencing["armed-state"], fencing["status"] = "armed", "armed (CRM watchdog active)"
		}
		rows = append(rows, fencing)
	}
	for _, n := range c.state.Nodes {
		if managed {
			state, at := c.localManagerState(n)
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
