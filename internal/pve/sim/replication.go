package sim

import (
	"fmt"
	"time"
)

const replicationInterval = 15 * time.Minute

// Replication is a job that copies a guest's disks to another node. It lives on the guest's node.
type Replication struct {
	Guest, Number int
	Target        string
	// Settings holds schedule, comment, rate and disable.
	Settings Settings
	// LastSync is the last run that worked.
	LastSync  time.Time
	FailCount int
	Error     string
}

func (r *Replication) id() string { return fmt.Sprint(r.Guest, "-", r.Number) }

var onReplication = on(func(c *call) (*Replication, error) {
	r := find(c.state.Replications, func(r *Replication) bool { return r.id() == c.text("id") })
	if r == nil || c.state.Guests[r.Guest] == nil {
		return nil, fail("no such replication job '%s'", c.text("id"))
	}
	return r, c.require(c.state.Guests[r.Guest].aclPath(), "VM.Audit")
})

func (c *call) replicationConfig(r *Replication) object {
	row := c.typed("POST /cluster/replication", r.Settings)
	row["id"], row["type"], row["guest"], row["jobnum"] = r.id(), "local", r.Guest, r.Number
	row["source"], row["target"] = c.state.Guests[r.Guest].Node, r.Target
	return row
}

func (c *call) replicationStatus(r *Replication) object {
	row := c.replicationConfig(r)
	row["vmtype"], row["fail_count"], row["duration"] = c.state.Guests[r.Guest].Type, r.FailCount, 3.418202
	row["last_sync"], row["last_try"] = max(0, r.LastSync.Unix()), max(0, r.LastSync.Unix())
	row["next_sync"] = c.now.Truncate(replicationInterval).Add(replicationInterval).Unix()
	if r.FailCount > 0 {
		row["last_try"] = c.now.Truncate(replicationInterval).Unix()
	}
	setIf(row, "error", r.Error)
	return row
}

// replicationRows renders the jobs of the chosen guests that the caller may audit.
func (c *call) replicationRows(render func(*Replication) object, chosen func(*Guest) bool) []object {
	var rows []object
	for _, r := range c.state.Replications {
		if g := c.state.Guests[r.Guest]; g != nil && chosen(g) && c.may(g.aclPath(), "VM.Audit") {
			rows = append(rows, render(r))
		}
	}
	return rows
}

func listReplications(c *call) (any, error) {
	return c.replicationRows(c.replicationConfig, func(*Guest) bool { return true }), nil
}

func listReplicationStatus(c *call) (any, error) {
	return c.replicationRows(c.replicationStatus, func(g *Guest) bool { return g.Node == c.node.Name && g.ID == c.number("guest", g.ID) }), nil
}
