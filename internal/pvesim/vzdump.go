package pvesim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

func vzdumpRoutes() routes {
	return routes{
		"POST " + nodePath + "/vzdump":              startBackup,
		"GET " + nodePath + "/vzdump/extractconfig": extractConfig,
		"GET " + nodePath + "/vzdump/defaults":      readBackupDefaults,
	}
}

func readBackupDefaults(c *call) (any, error) {
	st, err := c.state.existingStorage(cmp.Or(c.text("storage"), "local"))
	if err != nil {
		return nil, err
	}
	defaults := object{"storage": st.ID, "mode": "snapshot", "compress": "0", "remove": 1, "prune-backups": cmp.Or(c.retention(st), "keep-all=1")}
	return defaults, c.require(st.aclPath(), "Datastore.Audit", "Datastore.AllocateSpace")
}

// checkBackupLimit takes a retention that may not prune for a limit on the unprotected backups.
func (c *call) checkBackupLimit(g *Guest, st *Storage) error {
	counts, limit := properties(c.retention(st)), 0
	for key := range counts {
		limit += counts.number(key, 0)
	}
	held := slices.DeleteFunc(slices.Clone(st.Volumes), func(v *Volume) bool { return v.Content != "backup" || v.VMID != g.ID || v.Protected || !v.isOn(g.Node) })
	if limit == 0 || truthy(counts["keep-all"]) || c.flagOr("remove", true) || c.flag("protected") || len(held) < limit {
		return nil
	}
	return fail("There is a max backup limit of %d enforced by the target storage or the vzdump parameters.", limit)
}

func startBackup(c *call) (any, error) {
	options := c.settings()
	if err := c.checkBackupOptions(options); err != nil {
		return nil, err
	}
	options["node"] = c.node.Name
	guests := c.state.chosenGuests(options)
	if c.flag("all") { // a wildcard takes only what the caller may back up
		guests = slices.DeleteFunc(guests, func(g *Guest) bool { return !c.may(g.aclPath(), "VM.Backup") })
	}
	unknown := slices.DeleteFunc(c.list("vmid"), func(id string) bool { return c.state.guestOfSID(id) != nil })
	if len(guests)+len(unknown) == 0 && !c.flag("all") {
		return exitOK, nil
	}
	storage := cmp.Or(c.text("storage"), "local")
	if err := c.checkBackupRights(storage); err != nil {
		return nil, err
	}

	j := job{kind: "vzdump"}
	if len(guests) == 1 && c.has("vmid") {
		j.id = guests[0].id()
	}
	var locked []*Guest
	j.begin = func(t *Task) error {
		t.logf("INFO: starting new backup job: vzdump%s", options.commandLine("--"))
		external := slices.DeleteFunc(c.list("vmid"), func(id string) bool {
			return slices.Contains(unknown, id) || c.state.guestOfSID(id).Node == c.node.Name
		})
		if len(external) > 0 {
			t.logf("INFO: skip external VMs: %s", strings.Join(external, ", "))
		}
		for _, g := range guests {
			if err := c.require(g.aclPath(), "VM.Backup"); err != nil {
				return err
			}
		}
		for _, g := range guests {
			if g.checkUnlocked() == nil {
				g.Config["lock"], locked = "backup", append(locked, g)
			}
		}
		return nil
	}
	j.cleanup = func(bool) {
		for _, g := range locked {
			delete(g.Config, "lock")
		}
		locked = nil
	}
	j.finish = func(t *Task) error {
		j.cleanup(false)
		return c.runBackup(t, guests, unknown, storage)
	}
	return c.startTask(j)
}

func (c *call) checkBackupRights(storage string) error {
	checks := []error{c.require("/storage/"+storage, "Datastore.AllocateSpace")}
	if c.has("prune-backups") || c.has("maxfiles") {
		checks = append(checks, c.require("/storage/"+storage, "Datastore.Allocate"))
	}
	if c.has("bwlimit") || c.has("ionice") || c.has("performance") {
		checks = append(checks, c.require("/", "Sys.Modify"))
	}
	if c.flag("stop") {
		checks = append(checks, c.require(c.node.aclPath(), "Sys.Modify"))
	}
	return firstError(checks...)
}

// runBackup goes on past a guest that fails, and leaves the cause in the log alone.
func (c *call) runBackup(t *Task, guests []*Guest, unknown []string, storage string) error {
	st, err := c.state.storageFor(storage, c.node.Name, "backup")
	if err != nil {
		return fail("could not activate storage '%s': %s", storage, firstLine(err.Error()))
	}
	failures := len(unknown)
	for _, id := range unknown {
		t.logf("ERROR: Backup of VM %s failed - unable to find VM '%[1]s'", id)
	}
	for _, g := range guests {
		t.logBackupStart(g, c.now)
		if err := c.backUp(t, g, st); err != nil {
			t.logf("ERROR: Backup of VM %d failed - %s", g.ID, firstLine(err.Error()))
			failures++
		}
	}
	if failures > 0 {
		t.logf("INFO: Backup job finished with errors")
		return fail("job errors")
	}
	t.logf("INFO: Backup job finished successfully")
	return nil
}

func (c *call) backUp(t *Task, g *Guest, st *Storage) error {
	if err := firstError(g.checkUnlocked(), c.checkBackupLimit(g, st), st.checkRoom(g.Node, g.backupSize())); err != nil {
		return err
	}
	t.logf("INFO: backup mode: %s", cmp.Or(c.text("mode"), "snapshot"))
	if c.text("mode") == "stop" && g.running() {
		g.Started = c.now
	}
	v := st.AddBackup(g, c.now)
	v.Protected = c.flag("protected")
	v.Notes = strings.NewReplacer("{{guestname}}", g.Name(), "{{vmid}}", g.id(), "{{node}}", g.Node, "{{cluster}}", c.state.ClusterName).Replace(c.text("notes-template"))
	if retention := c.retention(st); c.flagOr("remove", true) && retention != "" {
		t.logf("INFO: prune older backups with retention: %s", retention)
		st.prune(t, st.markForPruning(g.Node, retention, func(v *Volume) bool { return v.VMID == g.ID }))
	}
	t.logBackupEnd(v, c.now)
	return nil
}

// extractConfig gives the file as it is, with the hash of cipassword.
func extractConfig(c *call) (any, error) {
	st, v := c.state.findVolume(c.text("volume"), c.node.Name)
	if v == nil || v.Saved == nil {
		return nil, fail("volume '%s' does not exist", c.text("volume"))
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(v.Saved.Config)) {
		text.WriteString(key + ": " + v.Saved.Config[key] + "\n")
	}
	for _, raw := range v.Saved.RawLXC {
		text.WriteString(raw[0] + ": " + raw[1] + "\n")
	}
	return text.String(), c.checkAccessTo(st, v)
}
