package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// start begins a task, whose work is done when its time is up. work returns the exit status.
func (c *call) start(kind, id string, work func(*Task) string) *Task {
	task := c.AddTask(Task{Type: kind, ID: id, User: c.token, Started: time.Now()})
	c.sim.pending[task] = func() { task.Exit, task.Ended = work(task), time.Now() }
	return task
}

// settle ends the tasks that are due. It needs the lock.
func (s *Sim) settle() {
	for task, finish := range s.pending {
		if time.Since(task.Started) >= s.options.TaskTime {
			finish()
			delete(s.pending, task)
		}
	}
}

func (t *Task) logf(format string, args ...any) { t.Log = append(t.Log, fmt.Sprintf(format, args...)) }

func startGC(c *call) (any, error) {
	d, err := c.open(c.Get("store"), true)
	if err != nil {
		return nil, err
	}
	if d.GC.Last != nil && d.GC.Last.Exit == "" {
		return nil, errors.New("garbage collection already running")
	}
	d.GC.Last = c.start("garbage_collection", d.Name, func(t *Task) string {
		freed, _ := d.GC.Counters["pending-bytes"].(int)
		t.logf("starting garbage collection on store %s", d.Name)
		t.logf("Removed garbage: %d GiB", freed/GiB)
		d.GC.Counters = d.GC.status().With("upid", nil, "removed-bytes", freed, "pending-bytes", 0)
		d.GC.Succeeded, d.Used, d.Free = t, d.Used-int64(freed), d.Free+int64(freed)
		return "OK"
	})
	return d.GC.Last.UPID, nil
}

// startVerification ends OK over whatever it does not find.
func startVerification(c *call) (any, error) {
	d, groups, err := c.groups(verify, false)
	if err != nil {
		return nil, err
	}
	kind, id := "verify", d.Name
	switch named := c.Get("backup-type") + "/" + c.Get("backup-id"); {
	case c.Has("backup-type") != c.Has("backup-id"), c.Has("backup-time") && !c.Has("backup-id"):
		return nil, errors.New("parameters do not specify a backup group or snapshot")
	case c.Has("backup-time"):
		kind, id = "verify_snapshot", id+":"+c.namespacePath()+"/"+named
	case c.Has("backup-id"):
		kind, id = "verify_group", id+":"+c.namespacePath()+"/"+named
	default:
		groups = slices.DeleteFunc(slices.Clone(d.Groups), func(g *Group) bool {
			return c.Get("ns") != "" && !strings.HasPrefix(g.Namespace+"/", c.Get("ns")+"/")
		})
	}
	return c.start(kind, id, func(t *Task) string {
		switch {
		case kind == "verify_snapshot" && c.snapshot(groups) == nil:
			t.logf("SKIPPED: verify %s:%s - snapshot does not exist (anymore).", d.Name, c.snapshotName())
		case kind == "verify_group" && len(groups) == 0:
			t.logf("verify %s, group %s/%s - unable to list backups: %v", d.Name, c.Get("backup-type"), c.Get("backup-id"), errNoSuchFile)
		case !d.has(c.Get("ns")):
			t.logf("unable to list backups: %v", errNoSuchFile)
		}
		return c.verifyGroups(t, d, groups)
	}).UPID, nil
}

func (c *call) namespacePath() string {
	return strings.TrimSuffix("ns/"+strings.ReplaceAll(c.Get("ns"), "/", "/ns/"), "ns/")
}

func (c *call) verifyGroups(t *Task, d *Datastore, groups []*Group) (exit string) {
	var failed []string
	for _, g := range groups {
		for _, s := range g.Snapshots {
			name := g.name() + "/" + s.Taken.UTC().Format(time.RFC3339)
			switch {
			case c.Has("backup-time") && s != c.snapshot(groups):
			case s.Verification != nil && c.Get("ignore-verified") != "0":
				t.logf("SKIPPED: verify %s:%s (recently verified)", d.Name, name)
			case s.Damaged:
				t.logf("verify %s:%s", d.Name, name)
				t.logf("verify %s:%s/%s failed: chunks could not be verified", d.Name, name, s.Files[1].Name)
				s.Verification, failed = &Verification{t.UPID, "failed"}, append(failed, "\t"+name)
			default:
				t.logf("verify %s:%s", d.Name, name)
				t.logf("  verified 12.50/32.00 MiB in 0.21 seconds, speed 59.52/152.38 MiB/s (0 errors)")
				s.Verification = &Verification{t.UPID, "ok"}
			}
		}
	}
	if failed == nil {
		return "OK"
	}
	t.Log = slices.Concat(t.Log, []string{"Failed to verify the following snapshots/groups:"}, failed)
	return "verification failed - please check the log for details"
}

func (c *call) sees(user string) bool {
	return user == c.token || c.holds("/system/tasks", "Sys.Audit")
}

func (c *call) number(name string, otherwise int) int {
	if number, err := strconv.Atoi(c.Get(name)); err == nil {
		return number
	}
	return otherwise
}

func listTasks(c *call) (any, error) {
	rows, start, limit := []Row{}, c.number("start", 0), cmp.Or(c.number("limit", 50), len(c.Tasks)+1)
	for _, t := range slices.Backward(c.Tasks) {
		store, _, _ := strings.Cut(t.ID, ":")
		if !c.sees(t.User) || !strings.Contains(t.Type, c.Get("typefilter")) || cmp.Or(c.Get("store"), store) != store ||
			c.Get("errors") == "1" && t.Exit == "OK" || c.Get("running") == "1" && t.Exit != "" {
			continue
		}
		row := Row{"upid": t.UPID, "node": "localhost", "pid": proxyPID, "pstart": proxyStart, "starttime": t.Started.Unix(), "worker_type": t.Type, "worker_id": t.ID, "user": t.User}
		if t.ID == "" {
			row["worker_id"] = nil
		}
		if t.Exit != "" {
			row.With("status", t.Exit, "endtime", t.Ended.Unix())
		}
		rows = append(rows, row)
	}
	rows = rows[min(start, len(rows)):min(start+limit, len(rows))]
	// It is no count: a full page is said to have one more behind it.
	c.beside["total"] = start + len(rows) + len(rows)/limit
	return rows, nil
}

// task is nil for one that the server does not know.
func (c *call) task() (*Task, error) {
	fields := strings.Split(c.Get("upid"), ":")
	if !c.sees(fields[len(fields)-2]) {
		return nil, errors.New("task access not allowed")
	}
	return first(c.Tasks, func(t *Task) bool { return t.UPID == c.Get("upid") }), nil
}

// getTaskStatus gives one for any id.
func getTaskStatus(c *call) (any, error) {
	t, err := c.task()
	t = cmp.Or(t, &Task{Exit: "unknown"})
	user, token, _ := strings.Cut(t.User, "!")
	row := Row{
		"upid": c.Get("upid"), "node": c.Host, "pid": proxyPID, "pstart": proxyStart, "starttime": t.Started.Unix(),
		"type": t.Type, "id": t.ID, "user": user, "tokenid": token, "status": "running",
	}.filled()
	if t.ID == "" {
		row["id"] = nil
	}
	if t.Exit != "" {
		row.With("status", "stopped", "exitstatus", t.Exit)
	}
	if c.Version >= 4 && !t.Ended.IsZero() {
		row["endtime"] = t.Ended.Unix()
	}
	return row, err
}

func getTaskLog(c *call) (any, error) {
	t, err := c.task()
	if t == nil {
		return nil, cmp.Or(err, errors.New("No such file or directory (os error 2)")) //nolint:staticcheck // The server's words.
	}
	lines := slices.Clone(t.Log)
	switch {
	case t.Exit == "OK", strings.HasPrefix(t.Exit, "WARNINGS"):
		lines = append(lines, "TASK "+t.Exit)
	case t.Exit != "" && t.Exit != "unknown":
		lines = append(lines, "TASK ERROR: "+t.Exit)
	}
	rows, limit := []Row{}, cmp.Or(c.number("limit", 50), len(lines))
	for n := max(c.number("start", 0), 1); n <= len(lines) && len(rows) < limit; n++ {
		rows = append(rows, Row{"n": n, "t": t.Started.Format("2006-01-02T15:04:05-07:00") + ": " + lines[n-1]})
	}
	c.beside.With("total", len(lines), "success", 1)
	return rows, nil
}
