package sim

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	markKeep   = "keep"
	markRemove = "remove"
)

// markedBackup is a backup and what pruning would do with it.
type markedBackup struct {
	*Volume
	mark string
}

func (v *Volume) savedType() GuestType { return cmp.Or(v.Saved, &Guest{Type: "unknown"}).Type }

// retention is the request's, or else the storage's. Empty keeps all.
func (c *call) retention(st *Storage) string {
	return cmp.Or(c.text("prune-backups"), st.Settings["prune-backups"])
}

// markForPruning judges the chosen backups that a node sees, each guest's on their own. A VM and a container with one id are two.
func (st *Storage) markForPruning(node, retention string, chosen func(*Volume) bool) []markedBackup {
	var marked []markedBackup
	for _, v := range st.Volumes {
		if v.Content == "backup" && v.isOn(node) && chosen(v) {
			marked = append(marked, markedBackup{Volume: v})
		}
	}
	slices.SortFunc(marked, func(a, b markedBackup) int {
		return cmp.Or(a.VMID-b.VMID, cmp.Compare(a.savedType(), b.savedType()), b.Created.Compare(a.Created))
	})
	for rest := marked; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].VMID == rest[0].VMID && rest[end].savedType() == rest[0].savedType() {
			end++
		}
		markOneGuest(rest[:end], properties(retention))
		rest = rest[end:]
	}
	return marked
}

// markOneGuest takes backups newest first. Each rule keeps the newest backup of so many
// periods, and passes over the periods that an earlier rule has covered.
func markOneGuest(backups []markedBackup, keep Settings) {
	for i, b := range backups {
		if b.Protected {
			backups[i].mark = "protected"
		}
	}
	rest := markKeep
	for _, rule := range []string{"last", "hourly", "daily", "weekly", "monthly", "yearly"} {
		count := keep.number("keep-"+rule, 0)
		if count == 0 {
			continue
		}
		rest = markRemove
		covered, kept := map[string]bool{}, map[string]bool{}
		for _, b := range backups {
			if b.mark == markKeep {
				covered[periodOf(b.Created, rule)] = true
			}
		}
		for i, b := range backups {
			switch period := periodOf(b.Created, rule); {
			case b.mark != "" || covered[period]:
			case kept[period]:
				backups[i].mark = markRemove
			case len(kept) < count:
				backups[i].mark, kept[period] = markKeep, true
			}
		}
	}
	for i, b := range backups {
		backups[i].mark = cmp.Or(b.mark, rest)
	}
}

func periodOf(t time.Time, rule string) string {
	t = t.UTC()
	if rule == "weekly" {
		return fmt.Sprint(t.ISOWeek())
	}
	layouts := map[string]string{"last": time.RFC3339Nano, "hourly": "2006-01-02 15", "daily": time.DateOnly, "monthly": "2006-01", "yearly": "2006"}
	return t.Format(layouts[rule])
}

// prune removes the oldest first, and logs each after the level that the task puts before its lines.
func (st *Storage) prune(t *Task, level string, marked []markedBackup) {
	for _, b := range slices.Backward(marked) {
		if b.mark == markRemove {
			t.logf("%sremoving backup '%s'", level, b.ID)
			st.removeVolume(b.Volume)
		}
	}
}

// keepsAll is true of a retention without a positive count, too.
func keepsAll(keep Settings) bool {
	for key := range keep {
		if key != "keep-all" && keep.number(key, 0) > 0 {
			return false
		}
	}
	return true
}

func (c *call) checkRetention(st *Storage) error {
	return firstError(
		failIf(!slices.Contains(st.Content, "backup"), "storage '%s' does not support backups", st.ID),
		failIf(c.retention(st) == "", "no prune-backups options configured for storage '%s'", st.ID))
}

func (c *call) markRequested(st *Storage) []markedBackup {
	return st.markForPruning(c.node.Name, c.retention(st), func(v *Volume) bool {
		return v.VMID == c.number("vmid", v.VMID) && (!c.has("type") || v.Saved != nil && string(v.Saved.Type) == c.text("type"))
	})
}

func previewPruning(c *call, st *Storage) (any, error) {
	return each(c.markRequested(st), func(b markedBackup) object {
		return object{"volid": b.ID, "ctime": b.Created.Unix(), "mark": b.mark, "vmid": b.VMID, "type": b.savedType()}
	}), c.checkRetention(st)
}

func startPruning(c *call, st *Storage) (any, error) {
	id, err := st.ID, c.require(st.aclPath(), "Datastore.Allocate")
	if c.has("vmid") {
		id = c.text("vmid") + "@" + st.ID
		err = firstError(c.require(st.aclPath(), "Datastore.AllocateSpace"), c.require("/vms/"+c.text("vmid"), "VM.Backup"))
	}
	if err != nil {
		return nil, err
	}
	return c.startTask(job{kind: "prunebackups", id: id, finish: func(t *Task) error {
		if err := c.checkRetention(st); err != nil {
			return err
		}
		st.prune(t, "", c.markRequested(st))
		return nil
	}})
}
