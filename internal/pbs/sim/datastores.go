package sim

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

var errNoSuchFile = errors.New("ENOENT: No such file or directory")

// open looks a datastore up for reading or for writing.
func (c *call) open(name string, writing bool) (*Datastore, error) {
	d := c.Datastore(name)
	if d == nil {
		return nil, fmt.Errorf("no such datastore '%s'", name)
	}
	switch mode, message, _ := strings.Cut(d.Maintenance, ",message="); {
	case mode == "offline", mode == "read-only" && writing:
		return nil, fmt.Errorf("datastore '%s' is unavailable: %s maintenance mode: %s", name, mode, message)
	case d.Unmounted:
		return nil, fmt.Errorf("datastore '%s' is not mounted", name)
	case d.Broken != "":
		return nil, errors.New(d.Broken)
	}
	return d, nil
}

func (c *call) head(d *Datastore) Row {
	row := Row{"store": d.Name, "mount-status": "nonremovable"}
	if d.Unmounted {
		row["mount-status"] = "notmounted"
	}
	if c.Version >= 4 {
		row["backend-type"] = map[bool]string{false: "filesystem", true: "s3"}[d.S3]
	}
	return row
}

// filled drops the keys whose text is empty, as the server does with what is not set.
func (r Row) filled() Row {
	maps.DeleteFunc(r, func(_ string, value any) bool { return value == "" })
	return r
}

func listDatastores(c *call) (any, error) {
	rows := []Row{}
	for _, d := range c.Datastores {
		if c.reaches(d) {
			row := c.head(d).With("maintenance", d.Maintenance).filled()
			row["comment"] = nil
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func listSettings(c *call) (any, error) {
	rows, file := []Row{}, sha256.New()
	for _, d := range c.Datastores {
		row := Row{"name": d.Name, "path": "/mnt/datastore/" + d.Name, "gc-schedule": d.GC.Schedule, "maintenance-mode": d.Maintenance}.filled()
		if d.VerifyNew {
			row["verify-new"] = true
		}
		if c.holds(storePath(d.Name, ""), audit) {
			rows = append(rows, row)
		}
		fmt.Fprintln(file, row)
	}
	c.beside["digest"] = fmt.Sprintf("%x", file.Sum(nil))
	return rows, nil
}

func listUsage(c *call) (any, error) {
	rows := []Row{}
	for _, d := range c.Datastores {
		switch _, err := c.open(d.Name, false); {
		case d.Unmounted, c.reaches(d) && !c.holds(storePath(d.Name, ""), audit, backup):
			rows = append(rows, c.head(d))
		case !c.reaches(d):
		case err != nil:
			rows = append(rows, c.head(d).With("error", err.Error()))
		default:
			rows = append(rows, d.withHistory(c.head(d).With("total", d.Total, "used", d.Used, "avail", d.Free, "gc-status", d.GC.status())))
		}
	}
	return rows, nil
}

// withHistory draws a month in half hours, and the line through it once that has seven points.
func (d *Datastore) withHistory(row Row) Row {
	const step, points, day = 30 * time.Minute, 1440, 24 * time.Hour
	now, history := time.Now(), make([]*float64, points)
	for back := range min(int(d.Age/step), points) {
		history[points-1-back] = new(max(float64(d.Used)-float64(d.Growth)*float64(back)*step.Hours()/day.Hours(), 0) / float64(d.Used+d.Free))
	}
	switch {
	case d.Age < 7*step:
	case d.Growth == 0:
		row["estimated-full-date"] = 0
	default:
		row["estimated-full-date"] = now.Unix() + int64(float64(d.Free)/float64(d.Growth)*day.Seconds())
	}
	return row.With("history", history, "history-delta", int(step.Seconds()), "history-start", now.Add(-points*step).Unix())
}

func listNamespaces(c *call) (any, error) {
	d, err := c.open(c.Get("store"), false)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for _, ns := range append([]string{""}, d.Namespaces...) {
		if c.holds(storePath(d.Name, ns), audit, backup, modify) {
			rows = append(rows, Row{"ns": ns})
		}
	}
	if rows == nil {
		return nil, &failure{http.StatusForbidden, "permission check failed"}
	}
	return rows, nil
}

// groups gives those of the request's namespace that its filters and the token's rights leave.
func (c *call) groups(full string, writing bool) (*Datastore, []*Group, error) {
	ownOnly, err := c.ownOnly(full)
	if err != nil {
		return nil, nil, err
	}
	d, err := c.open(c.Get("store"), writing)
	if err != nil {
		return nil, nil, err
	}
	var groups []*Group
	for _, g := range d.Groups {
		if g.Namespace == c.Get("ns") && cmp.Or(c.Get("backup-type"), g.Type) == g.Type && cmp.Or(c.Get("backup-id"), g.ID) == g.ID && (!ownOnly || g.Owner == c.token) {
			groups = append(groups, g)
		}
	}
	return d, groups, nil
}

// listed is groups for a list, which fails on a namespace that does not exist unless it names one group.
func (c *call) listed() ([]*Group, error) {
	d, groups, err := c.groups(audit, false)
	if err == nil && !d.has(c.Get("ns")) && !c.Has("backup-id") {
		err = errNoSuchFile
	}
	return groups, err
}

func listGroups(c *call) (any, error) {
	groups, err := c.listed()
	rows := []Row{}
	for _, g := range groups {
		newest, files := &Snapshot{Taken: time.Unix(0, 0)}, []string{}
		for _, snapshot := range g.Snapshots {
			if (!snapshot.Unfinished || len(g.Snapshots) == 1) && snapshot.Taken.After(newest.Taken) {
				newest = snapshot
			}
		}
		for _, file := range newest.Files {
			files = append(files, file.Name)
		}
		rows = append(rows, Row{"backup-type": g.Type, "backup-id": g.ID, "owner": g.Owner, "backup-count": len(g.Snapshots), "last-backup": newest.Taken.Unix(), "files": files})
	}
	return rows, err
}

func listSnapshots(c *call) (any, error) {
	type row struct {
		Type         string        `json:"backup-type"`
		ID           string        `json:"backup-id"`
		Time         int64         `json:"backup-time"`
		Notes        string        `json:"comment,omitempty"`
		Verification *Verification `json:"verification,omitempty"`
		Key          string        `json:"fingerprint,omitempty"`
		Files        []File        `json:"files"`
		Size         *int64        `json:"size,omitempty"`
		Owner        string        `json:"owner"`
		Protected    bool          `json:"protected"`
	}
	groups, err := c.listed()
	var rows []row
	for _, g := range groups {
		for _, s := range g.Snapshots {
			listed := row{Type: g.Type, ID: g.ID, Time: s.Taken.Unix(), Owner: g.Owner, Protected: s.Protected}
			if !s.Unfinished {
				listed.Notes, listed.Verification, listed.Key, listed.Files, listed.Size = s.Notes, s.Verification, s.Key, s.Files, new(int64)
				for _, file := range s.Files {
					*listed.Size += file.Size
				}
			}
			rows = append(rows, listed)
		}
	}
	c.work = time.Duration(len(rows)) * c.ManifestTime
	return rows, err
}

// snapshot is the one that the request names among the groups, or nil.
func (c *call) snapshot(groups []*Group) *Snapshot {
	if len(groups) == 0 {
		return nil
	}
	return first(groups[0].Snapshots, func(s *Snapshot) bool { return strconv.FormatInt(s.Taken.Unix(), 10) == c.Get("backup-time") })
}

func (c *call) snapshotName() string {
	seconds, _ := strconv.ParseInt(c.Get("backup-time"), 10, 64)
	return c.Get("backup-type") + "/" + c.Get("backup-id") + "/" + time.Unix(seconds, 0).UTC().Format(time.RFC3339)
}

func getProtection(c *call) (any, error) {
	_, groups, err := c.groups(audit, false)
	snapshot := c.snapshot(groups)
	return snapshot != nil && snapshot.Protected, err
}

func setProtection(c *call) (any, error) {
	_, groups, err := c.groups(modify, true)
	snapshot := c.snapshot(groups)
	if snapshot == nil {
		return nil, cmp.Or(err, fmt.Errorf("snapshot %s does not exist!", c.snapshotName())) //nolint:staticcheck // The server's words.
	}
	snapshot.Protected = c.Get("protected") == "1"
	return nil, nil
}

func (gc GC) status() Row {
	status := Row{"upid": nil}
	for _, counter := range []string{"disk-bytes", "disk-chunks", "index-data-bytes", "index-file-count", "pending-bytes", "pending-chunks", "removed-bad", "removed-bytes", "removed-chunks", "still-bad"} {
		status[counter] = 0
	}
	if maps.Copy(status, gc.Counters); gc.Succeeded != nil {
		status.With("upid", gc.Succeeded.UPID, "cache-stats", Row{"hits": 0, "misses": 0})
	}
	return status
}

// gcRow tells of the last run only once some run has succeeded, and until then counts the next from now.
func gcRow(d *Datastore) Row {
	gc := d.GC
	row := gc.status().With("store", d.Name, "schedule", gc.Schedule).filled()
	if gc.Succeeded == nil && gc.Next.Before(time.Now()) {
		gc.Next = time.Now().Add(time.Hour)
	}
	if gc.Schedule != "" {
		row["next-run"] = gc.Next.Unix()
	}
	if gc.Succeeded != nil && gc.Last.Exit != "" {
		row.With("last-run-state", gc.Last.Exit, "last-run-endtime", gc.Last.Ended.Unix(), "duration", gc.Last.Ended.Unix()-gc.Succeeded.Started.Unix())
	}
	return row
}

func getGC(c *call) (any, error) {
	d, err := c.open(c.Get("store"), false)
	if err != nil {
		return nil, err
	}
	return gcRow(d), nil
}

func listGC(c *call) (any, error) {
	rows := []Row{}
	for _, d := range c.Datastores {
		if _, err := c.open(d.Name, false); err == nil && c.reaches(d) {
			rows = append(rows, gcRow(d))
		}
	}
	return rows, nil
}

func (c *call) jobs(all []Row) []Row {
	return slices.DeleteFunc(slices.Clone(all), func(job Row) bool { return !c.holds(storePath(job.text("store"), job.text("ns")), audit) })
}

func listSyncJobs(c *call) (any, error) {
	return slices.DeleteFunc(c.jobs(c.Sync), func(job Row) bool {
		wanted, seen := cmp.Or(c.Get("sync-direction"), "pull"), c.holds("/remote/"+job.text("remote"), "Remote.Audit")
		if job.text("remote") == "" {
			seen = c.holds(storePath(job.text("remote-store"), ""), audit)
		}
		return !seen || wanted != "all" && wanted != cmp.Or(job.text("sync-direction"), "pull")
	}), nil
}

func listRemotes(c *call) (any, error) {
	return slices.DeleteFunc(slices.Clone(c.Remotes), func(remote Row) bool { return !c.holds("/remote/"+remote.text("name"), "Remote.Audit") }), nil
}
