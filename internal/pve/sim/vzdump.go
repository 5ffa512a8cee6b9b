package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func readBackupDefaults(c *call) (any, error) {
	st, err := c.state.existingStorage(cmp.Or(c.text("storage"), "local"))
	if err != nil {
		return nil, err
	}
	defaults := object{"storage": st.ID, "mode": "snapshot", "compress": "0", "remove": 1, "prune-backups": cmp.Or(c.retention(st), "keep-all=1")}
	return defaults, c.require(st.aclPath(), "Datastore.Audit", "Datastore.AllocateSpace")
}

func startBackup(c *call) (any, error) {
	options := c.settings()
	if err := c.checkBackupOptions(options); err != nil {
		return nil, err
	}
	options["node"] = c.node.Name
	guests := c.state.chosenGuests(options)
	ids := each(guests, func(g *Guest) int { return g.ID })
	var external []string
	for _, listed := range c.list("vmid") {
		if g := c.state.guestOfSID(listed); g == nil { // fails in its turn
			id, _ := strconv.Atoi(listed)
			ids = append(ids, id)
		} else if g.Node != c.node.Name {
			external = append(external, listed)
		}
	}
	if len(ids) == 0 && !c.flag("all") {
		return exitOK, nil
	}
	storage := cmp.Or(c.text("storage"), "local")
	if err := c.checkBackupRights(storage); err != nil {
		return nil, err
	}

	j := job{kind: "vzdump"}
	if slices.Sort(ids); len(ids) == 1 {
		j.id = strconv.Itoa(ids[0])
	}
	t := c.newTask(j)
	st, err := c.backupStorage(storage)
	if err != nil {
		c.endTask(t, err)
		return t.UPID, nil
	}
	var locked []*Guest
	j.begin = func(t *Task) error {
		t.logf("INFO: starting new backup job: %s", backupCommand(options))
		if len(external) > 0 {
			t.logf("INFO: skip external VMs: %s", strings.Join(external, ", "))
		}
		for _, g := range guests {
			if err := c.require(g.aclPath(), "VM.Backup"); err != nil && !c.flag("all") {
				return err
			} else if err != nil { // a wildcard takes only what the caller may back up
				ids = without(ids, g.ID)
			}
		}
		for _, g := range guests {
			if slices.Contains(ids, g.ID) && g.checkUnlocked() == nil && c.state.Quorate() {
				g.Config["lock"], g.UnderBackup, locked = "backup", true, append(locked, g)
			}
		}
		return nil
	}
	j.cleanup = func(bool) {
		for _, g := range locked {
			delete(g.Config, "lock")
			g.UnderBackup = false
		}
		locked = nil
	}
	j.finish = func(t *Task) error {
		j.cleanup(false)
		return c.runBackup(t, ids, st)
	}
	c.runBackupInTurn(t, j, false)
	return t.UPID, nil
}

// runBackupInTurn lets a node run one backup task at a time.
func (c *call) runBackupInTurn(t *Task, j job, waited bool) {
	switch holder := c.node.backup; {
	case !t.running():
	case holder != nil && holder.running():
		if !waited {
			t.logf("INFO: trying to get global lock - waiting...")
		}
		holder.waiting = append(holder.waiting, func() { c.runBackupInTurn(t, j, true) })
	default:
		if waited {
			t.logf("INFO: got global lock")
		}
		c.node.backup = t
		c.runTask(t, j)
	}
}

func (c *call) backupStorage(id string) (*Storage, error) {
	st, err := c.state.storageOn(id, c.node.Name)
	if err != nil {
		return nil, fail("could not activate storage '%s': %s", id, firstLine(err.Error()))
	}
	if !slices.Contains(st.Content, "backup") {
		return nil, fail("could not get storage information for '%s': can't use storage '%[1]s' for backups - wrong content type", id)
	}
	return st, nil
}

// backupCommand is the shell command that a backup's log gives for its options.
func backupCommand(options Settings) string {
	words := append([]string{"vzdump"}, options.list("vmid")...)
	for _, key := range sortedKeys(options) {
		for value := range strings.SplitSeq(options[key], arraySeparator) {
			if value != "" && !oneOf(key, "vmid job-id") {
				words = append(words, "--"+key, shellQuote(value))
			}
		}
	}
	return strings.Join(words, " ")
}

func shellQuote(word string) string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) || strings.ContainsRune("_!%+,-./:@^", r)
	}
	if strings.TrimFunc(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (c *call) checkBackupRights(storage string) error {
	return firstError(
		c.require("/storage/"+storage, "Datastore.AllocateSpace"),
		c.requireIf(c.has("prune-backups") || c.has("maxfiles"), "/storage/"+storage, "Datastore.Allocate"),
		c.requireIf(c.has("bwlimit") || c.has("ionice") || c.has("performance"), "/", "Sys.Modify"),
		c.requireIf(c.flag("stop"), c.node.aclPath(), "Sys.Modify"))
}

// runBackup goes on past a guest that fails, and leaves the cause in the log alone.
func (c *call) runBackup(t *Task, ids []int, st *Storage) error {
	failed := false
	for _, id := range ids {
		err := error(fail("unable to find VM '%d'", id))
		if g := c.state.Guests[id]; g != nil {
			err = c.backUp(t, g, st)
		}
		if err != nil {
			t.logf("ERROR: Backup of VM %d failed - %s", id, firstLine(err.Error()))
			t.logf("INFO: Failed at %s", logTime(c.now))
			failed = true
		}
	}
	t.logBackupOutcome(failed)
	return failIf(failed, "job errors")
}

func (t *Task) logBackupOutcome(failed bool) {
	t.logf("INFO: Backup job finished %s", either(failed, "with errors", "successfully"))
}
