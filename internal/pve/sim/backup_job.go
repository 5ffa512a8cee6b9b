package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

func backupJobRoutes() routes {
	jobs := sectionFile{
		path: "/cluster/backup", key: "id", noun: "vzdump job",
		sections: func(s *State) *Sections { return &s.BackupJobs },
		prepare:  prepareBackupJob, decorate: decorateBackupJob,
	}
	return jobs.routes(routes{
		"GET /cluster/backup/{id}/included_volumes": jobs.on(listIncludedVolumes),
		"GET /cluster/backup-info/not-backed-up":    listGuestsWithoutJob,
	})
}

// checkBackupOptions is shared by jobs and single runs.
func (c *call) checkBackupOptions(options Settings) error {
	switch chosen := bit(options["vmid"] != "") + bit(options["all"] == "1" || options["exclude"] != "") + bit(options["pool"] != ""); {
	case chosen > 1:
		return badParam("vmid", "option conflicts with option 'all', 'exclude' or 'pool'")
	case chosen == 0 && options["stop"] != "1":
		return badParam("vmid", "property is missing")
	}
	return firstError(c.rootOnly("script", "tmpdir", "dumpdir", "job-id"), c.checkPool(options["pool"]))
}

func prepareBackupJob(c *call, job *Section) error {
	if c.has("exclude") && !c.has("pool") {
		c.params.Set("all", "1")
		job.Settings["all"] = "1"
	}
	for _, way := range []string{"vmid", "all", "pool"} {
		if c.op.Method == http.MethodPut && c.has(way) && c.text(way) != "0" { // a new way to choose guests replaces the old
			for _, other := range []string{"vmid", "all", "pool", "exclude"} {
				if !c.has(other) && (way != "all" || other != "exclude") {
					delete(job.Settings, other)
				}
			}
		}
	}
	if job.Settings["schedule"] == "" && job.Settings["starttime"] == "" {
		return badParam("schedule", "neither 'starttime' nor 'schedule' is set")
	}
	if job.ID == "" {
		job.ID = "backup-" + digestOf(c.state.nextSerial())[:8] + "-0001"
	}
	storage := c.text("storage")
	return firstError(c.requireIf(storage != "", "/storage/"+storage, "Datastore.Allocate"), c.checkBackupOptions(job.Settings))
}

func decorateBackupJob(c *call, job *Section, row object) bool {
	delete(row, "digest")
	row["type"], row["enabled"] = "vzdump", job.Settings.number("enabled", 1)
	for _, key := range []string{"prune-backups", "performance", "fleecing"} {
		if value := job.Settings[key]; value != "" {
			parsed := object{}
			for name, value := range properties(value) {
				if parsed[name] = value; name == "" || name == "enabled" {
					delete(parsed, name)
					parsed["enabled"] = bit(truthy(value))
				}
			}
			if key == "prune-backups" && keepsAll(properties(value)) {
				parsed = object{"keep-all": 1}
			}
			row[key] = parsed
		}
	}
	if !c.has("id") { // only the list has it
		setIf(row, "next-run", nextRun(job.Settings["schedule"], c.now))
	}
	return true
}

// nextRun understands schedules of the form "[weekday] HH:MM" and "daily", and gives zero for others.
func nextRun(schedule string, now time.Time) int64 {
	if schedule == "daily" {
		schedule = "00:00"
	}
	day, clock, hasDay := strings.Cut(schedule, " ")
	if !hasDay {
		day, clock = "", schedule
	}
	var hour, minute int
	if _, err := fmt.Sscanf(clock, "%d:%d", &hour, &minute); err != nil {
		return 0
	}
	now = now.UTC()
	for ahead := range 8 {
		at := time.Date(now.Year(), now.Month(), now.Day()+ahead, hour, minute, 0, 0, time.UTC)
		if at.After(now) && (day == "" || strings.Contains(day, strings.ToLower(at.Weekday().String()[:3]))) {
			return at.Unix()
		}
	}
	return 0
}

// chosenGuests returns the guests that a job's or a run's options select.
func (s *State) chosenGuests(options Settings) []*Guest {
	listed, excluded := options.list("vmid"), options.list("exclude")
	all := options["all"] == "1" || len(excluded) > 0
	return slices.DeleteFunc(s.guestsByID(), func(g *Guest) bool {
		chosen := all && !slices.Contains(excluded, g.id()) || slices.Contains(listed, g.id()) || g.Pool != "" && g.Pool == options["pool"]
		return !chosen || options["node"] != "" && options["node"] != g.Node
	})
}

func listIncludedVolumes(c *call, job *Section) (any, error) {
	var guests []object
	for _, g := range c.state.chosenGuests(job.Settings) {
		var volumes []object
		for _, d := range g.ownDrives() {
			if !d.isUnused() && !d.isCDROM() {
				reason := either(d.isBackedUp(), "backup=yes", "backup=no")
				volumes = append(volumes, object{"id": g.id() + ":" + d.key, "name": d.volume, "included": bit(d.isBackedUp()), "reason": reason})
			}
		}
		guests = append(guests, object{"id": g.ID, "name": g.Name(), "type": g.Type, "children": volumes})
	}
	return object{"children": guests}, nil
}

// isBackedUp is true unless a disk opts out. A mount point must opt in.
func (d drive) isBackedUp() bool {
	if option, set := d.options["backup"]; set {
		return truthy(option)
	}
	return !inFamily(d.key, "mp", "unused")
}

// listGuestsWithoutJob counts a disabled job as cover, as Proxmox does.
func listGuestsWithoutJob(c *call) (any, error) {
	covered := map[int]bool{}
	for _, job := range c.state.BackupJobs {
		for _, g := range c.state.chosenGuests(job.Settings) {
			covered[g.ID] = true
		}
	}
	var rows []object
	for _, g := range c.state.guestsByID() {
		if !covered[g.ID] && c.may(g.aclPath(), "VM.Audit") {
			rows = append(rows, object{"vmid": g.ID, "type": g.Type, "name": g.Name()})
		}
	}
	return rows, nil
}
