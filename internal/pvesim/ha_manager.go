package pvesim

func inErrorState(sid string) error {
	return fail("service '%s' in error state, must be disabled and fixed first", sid)
}

// scheduleHA has the manager act on a guest after Delays.HA. Until then the resource shows the passing state, if any.
func (s *Sim) scheduleHA(g *Guest, passing string, act func()) {
	ha := &s.state.HA
	if ha.NoManager {
		return
	}
	if passing != "" {
		if ha.States == nil {
			ha.States = map[string]string{}
		}
		ha.States[g.sid()] = passing
	}
	s.after(s.delays.HA, func() {
		if ha.States[g.sid()] == passing {
			delete(ha.States, g.sid())
		}
		if s.state.haResourceOf(g) != nil && ha.States[g.sid()] != "error" {
			act()
		}
	})
}

func (s *Sim) enforceHAState(g *Guest) {
	switch start := requestedState(s.state.haResourceOf(g)) == haStarted; {
	case start && !g.running():
		_ = s.startInSubtask(g)
	case !start && g.running():
		_ = s.shutDownInSubtask(g, true)
	}
}

// haTask starts a task that only files a request with the manager.
func (c *call) haTask(g *Guest, kind string, file func(*Task, *Section) error) (any, error) {
	return c.startTask(job{kind: kind, id: g.id(), finish: func(t *Task) error {
		t.logf("Requesting HA %s for %s", kind[len("ha"):], g.label())
		resource := c.state.haResourceOf(g)
		if resource == nil || c.state.HA.States[g.sid()] == "error" {
			t.logf("%s", firstLine(inErrorState(g.sid()).Error()))
		} else if err := file(t, resource); err == nil {
			return nil
		}
		return fail("command 'ha-manager %s %s' failed: exit code 255", kind[len("ha"):], g.sid())
	}})
}

func (c *call) requestHAState(g *Guest, kind, state string) (any, error) {
	return c.haTask(g, kind, func(_ *Task, resource *Section) error {
		resource.Settings["state"] = state
		c.scheduleHA(g, "", func() { c.enforceHAState(g) })
		return nil
	})
}

func (c *call) requestHAMigrationInTask(g *Guest, target string) (any, error) {
	return c.haTask(g, "hamigrate", func(t *Task, _ *Section) error {
		blockers := c.requestHAMigration(g, target)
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
func (s *Sim) requestHAMigration(g *Guest, target string) []object {
	if blockers := s.state.haBlockers(g, target); blockers != nil {
		return blockers
	}
	for _, sid := range append(s.state.haCompanions(g, haTogether), g.sid()) {
		moved := s.state.guestOfSID(sid)
		if moved == nil || moved.Node == target {
			continue
		}
		s.scheduleHA(moved, "migrate", func() {
			if s.state.haGroupAllows(s.state.haResourceOf(moved), target) {
				_ = s.migrateInSubtask(moved, migration{target: target, withLocalDisks: true})
			}
		})
	}
	return nil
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
	if blockers := c.requestHAMigration(g, target); blockers != nil {
		result["blocking-resources"] = blockers
	}
	if companions := c.state.haCompanions(g, haTogether); companions != nil {
		result["comigrated-resources"] = companions
	}
	return since9[any](c.Sim, result, nil), nil
}
