package sim

import (
	"fmt"
	"strings"
)

func inErrorState(sid string) error {
	return fail("service '%s' in error state, must be disabled and fixed first", sid)
}

// scheduleHA has the manager act on a guest after Delays.HA. From now on the resource shows the passing state, if any.
func (s *Sim) scheduleHA(g *Guest, passing string, act func()) {
	if s.state.HA.NoManager {
		return
	}
	if passing != "" {
		s.setHAState(g, passing)
	}
	s.after(s.delays.HA, func() {
		if s.state.haResourceOf(g) != nil && s.state.HA.States[g.sid()] != "error" {
			s.noteHAWork(g)
			act()
		} else if s.state.HA.States[g.sid()] == passing {
			s.setHAState(g, "")
		}
	})
}

// noteHAWork keeps the local manager of a guest's node active, unless the guest is off and stays so.
func (s *Sim) noteHAWork(g *Guest) {
	if g.running() || requestedState(s.state.haResourceOf(g)) == haStarted {
		put(&s.state.HA.lastWork, g.Node, s.now)
	}
}

// setHAState with "" lets the resource show its requested state again.
func (s *Sim) setHAState(g *Guest, state string) {
	if put(&s.state.HA.States, g.sid(), state); state == "" {
		delete(s.state.HA.States, g.sid())
	}
}

// enforceHAState takes a paused VM for a started one. A start that fails ends in the error state, without the attempts between.
func (s *Sim) enforceHAState(g *Guest) {
	if state := s.state.HA.States[g.sid()]; state == "request_start" || state == "request_stop" {
		s.setHAState(g, "")
	}
	switch start := requestedState(s.state.haResourceOf(g)) == haStarted; {
	case start && !g.running():
		s.startAsRoot(g, func(error) {
			if !g.running() {
				s.scheduleHA(g, "", func() { s.setHAState(g, "error") })
			}
		})
	case !start && g.running():
		if s.shutDownByHA(g) != nil && g.Type == LXC {
			s.setHAState(g, "error")
		}
	}
}

// shutDownByHA forces a VM off once its time is over, and never a container.
func (s *Sim) shutDownByHA(g *Guest) error { return s.shutDownInSubtask(g, g.Type == QEMU) }

// fileHAState has the manager bring a guest into a state. With atOnce it stops the guest without a shutdown.
func (s *Sim) fileHAState(g *Guest, state string, atOnce bool) {
	resource, passing := s.state.haResourceOf(g), ""
	if requestedState(resource) != state {
		passing = map[string]string{haStarted: "request_start", haStopped: "request_stop"}[state]
	}
	resource.Settings["state"] = state
	s.scheduleHA(g, passing, func() {
		if atOnce && g.running() && requestedState(s.state.haResourceOf(g)) != haStarted {
			_ = s.subtask(g, g.taskKind("stop"), func(*Task) error { g.cutPower(); return nil })
		}
		s.enforceHAState(g)
	})
}

// haTask starts a task that only files a request with the manager.
func (c *call) haTask(g *Guest, kind, request, command string, file func(*Task) error) (any, error) {
	return c.startTask(job{kind: kind, id: g.id(), finish: func(t *Task) error {
		t.logf("Requesting HA %s", request)
		if c.state.haResourceOf(g) == nil || c.state.HA.States[g.sid()] == "error" {
			t.logf("%s", firstLine(inErrorState(g.sid()).Error()))
		} else if err := file(t); err == nil {
			return nil
		}
		return fail("command 'ha-manager %s' failed: exit code 255", command)
	}})
}

func (c *call) requestHAState(g *Guest, kind, state string) (any, error) {
	verb, command, timeout := "start", "set "+g.sid()+" --state started", c.number("timeout", 60)
	if state == haStopped {
		if strings.HasSuffix(c.op.Path, "/stop") {
			timeout = 0
		}
		verb, command = "stop", fmt.Sprint("crm-command stop ", g.sid(), " ", timeout)
	}
	return c.haTask(g, kind, verb+" for "+g.label(), command, func(*Task) error {
		c.fileHAState(g, state, state == haStopped && timeout == 0)
		return nil
	})
}

func (c *call) requestHAMigrationInTask(g *Guest, target string) (any, error) {
	return c.haTask(g, "hamigrate", "migration for "+g.label()+" to node "+target, "migrate "+g.sid()+" "+target, func(t *Task) error {
		blockers := c.requestHAMigration(g, target, false)
		if blockers == nil {
			return nil
		}
		t.logf("cannot migrate resource '%s' to node '%s':", g.sid(), target)
		for _, blocker := range blockers {
			t.logf("- resource '%s' blocks it (%s)", blocker["sid"], blocker["cause"])
		}
		return fail("blocked")
	})
}

// requestHAMigration moves a guest and those that must stay with it, unless it returns blockers.
func (s *Sim) requestHAMigration(g *Guest, target string, relocate bool) []object {
	if blockers := s.state.haBlockers(g, target); blockers != nil {
		return blockers
	}
	for _, sid := range append(s.state.haCompanions(g, haTogether), g.sid()) {
		moved := s.state.guestOfSID(sid)
		// The manager drops, without a word, a request for a node that is away or a guest that it is still moving.
		if n := s.state.Node(target); moved == nil || moved.Node == target || n == nil || n.Offline || s.state.HA.States[sid] == "migrate" {
			continue
		}
		s.scheduleHA(moved, "migrate", func() { s.moveByHA(moved, target, relocate) })
	}
	return nil
}

// moveByHA shuts a container down for its move, and a VM to relocate it. The resource stays in the state migrate until the manager's next round,
// which also starts what should run, wherever it then is.
func (s *Sim) moveByHA(g *Guest, target string, relocate bool) {
	settle := func(error) {
		s.scheduleHA(g, "", func() {
			s.setHAState(g, "")
			s.enforceHAState(g)
		})
	}
	if !s.state.haGroupAllows(s.state.haResourceOf(g), target) {
		settle(nil)
		return
	}
	if (g.Type == LXC || relocate) && g.running() {
		_ = s.shutDownByHA(g)
	}
	m := migration{target: target, withLocalDisks: true, liveContainer: g.Type == LXC}
	s.rootTask(g, g.migrationKind(), func(t *Task) error {
		t.logf("task started by HA resource agent")
		return s.migrate(t, g, m)
	}, settle)
}

func migrateHAResource(c *call, resource *Section) (any, error) {
	g, target := c.state.guestOfSID(resource.ID), c.text("node")
	switch {
	case g == nil:
		return nil, fail("no such resource '%s'", resource.ID)
	case c.state.HA.States[resource.ID] == "error":
		return nil, inErrorState(resource.ID)
	}
	result := object{"sid": resource.ID, "requested-node": target}
	if blockers := c.requestHAMigration(g, target, strings.HasSuffix(c.op.Path, "/relocate")); blockers != nil {
		result["blocking-resources"] = blockers
	}
	if companions := c.state.haCompanions(g, haTogether); companions != nil {
		result["comigrated-resources"] = companions
	}
	return since9[any](c.Sim, result, nil), nil
}
