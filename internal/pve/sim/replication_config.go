package sim

import (
	"fmt"
	"slices"
)

func (s *State) replicationDigest() string {
	var parts []any
	for _, r := range s.Replications {
		parts = append(parts, r.id(), r.Target, r.Settings)
	}
	return digestOf(parts...)
}

func readReplication(c *call, r *Replication) (any, error) {
	row := c.replicationConfig(r)
	row["digest"] = c.state.replicationDigest()
	return row, nil
}

// mayReplicate holds the check that version 9 moved from the storages to the guest.
func (c *call) mayReplicate(guest int) error {
	return c.requireIf(c.version >= 9, fmt.Sprint("/vms/", guest), "VM.Replicate")
}

func createReplication(c *call) (any, error) {
	r := &Replication{Target: c.text("target"), Settings: c.settings("id", "type", "target", "source")}
	_, _ = fmt.Sscanf(c.text("id"), "%d-%d", &r.Guest, &r.Number) // A malformed id names no guest.
	g := c.state.Guests[r.Guest]
	switch err := c.mayReplicate(r.Guest); {
	case err != nil:
		return nil, err
	case g == nil:
		return nil, fail("Guest '%d' does not exist.", r.Guest)
	case c.state.Node(r.Target) == nil:
		return nil, fail("Target '%s' does not exist.", r.Target)
	case r.Target == g.Node:
		return nil, fail("Source and target must not be identical")
	}
	switch found, err := c.state.hasVolumesToReplicate(g); {
	case err != nil:
		return nil, err
	case !found:
		return nil, fail("No replicatable volumes found")
	case slices.ContainsFunc(c.state.Replications, func(other *Replication) bool { return other.id() == r.id() }):
		return nil, fail("replication job '%s' already exists", r.id())
	}
	c.state.Replications = append(c.state.Replications, r)
	return nil, nil
}

// hasVolumesToReplicate fails on a local disk that is not on ZFS, unless it opts out.
func (s *State) hasVolumesToReplicate(g *Guest) (found bool, err error) {
	for _, d := range s.localDrives(g) {
		if d.isCDROM() || !d.isReplicated() {
			continue
		}
		if s.Storage(d.storage()).Type != "zfspool" {
			return false, fail("missing replicate feature on volume '%s'", d.volume)
		}
		found = true
	}
	return found, nil
}

func updateReplication(c *call, r *Replication) (any, error) {
	if err := firstError(c.mayReplicate(r.Guest), c.checkDigest(c.state.replicationDigest())); err != nil {
		return nil, err
	}
	r.Settings = c.updated(r.Settings)
	return nil, nil
}

// removeReplication only marks the job, unless forced: the scheduler removes it with its next run.
func removeReplication(c *call, r *Replication) (any, error) {
	if err := c.mayReplicate(r.Guest); err != nil {
		return nil, err
	}
	remove := func() { c.state.Replications = without(c.state.Replications, r) }
	if c.flag("force") {
		remove()
		return nil, nil
	}
	r.Settings = c.updated(r.Settings, "keep", "force")
	r.Settings["remove_job"] = either(c.flag("keep"), "local", "full")
	c.after(replicationInterval, remove)
	return nil, nil
}

func runReplication(c *call, r *Replication) (any, error) {
	if err := c.mayReplicate(r.Guest); err != nil {
		return nil, err
	}
	if _, err := c.state.hasVolumesToReplicate(c.state.Guests[r.Guest]); err != nil {
		r.FailCount, r.Error = r.FailCount+1, firstLine(err.Error())
	} else {
		r.LastSync, r.FailCount, r.Error = c.now, 0, ""
	}
	return nil, nil
}
