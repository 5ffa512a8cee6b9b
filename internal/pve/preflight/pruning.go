package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// pruningSettings are those of a job that decide which backups its runs, or another job's, delete.
var pruningSettings = []string{
	"schedule", "starttime", "enabled", "remove", retentionParam, "maxfiles", "protected", "exclude-path", "storage", "node", "vmid", "pool", "all", "exclude",
}

func pruning(confirm gate.HazardConfirm, format string, args ...any) gate.Hazard {
	return gate.Hazard{
		AmountsTo: []string{"DELETE /nodes/{node}/storage/{storage}/prunebackups", "DELETE /nodes/{node}/storage/{storage}/content/{volume}"},
		Confirm:   confirm, Why: fmt.Sprintf(format, args...),
	}
}

// judgePruning finds the changes after which a scheduled backup deletes what it would have kept.
// Where the jobs or their retention cannot be read, it takes that for possible.
func judgePruning(ctx context.Context, l *look) {
	unsure := gate.ByPerson
	switch _, path, _ := strings.Cut(l.Operation, " "); {
	case strings.HasPrefix(path, "/storage"):
		judgeStorageRetention(ctx, l)
	case strings.HasPrefix(path, "/pools"):
		judgePoolMembers(ctx, l)
	default:
		if judgeJob(ctx, l); strings.HasPrefix(l.Operation, "PUT ") {
			unsure = gate.ByAnyone
		}
	}
	if hazard := pruning(unsure, "a backup job may then delete backups that would have stayed"); len(l.failures) > 0 && l.Binds(hazard) {
		l.Raise(hazard)
	}
}

func judgeJob(ctx context.Context, l *look) {
	deleted := pve.Items(l.Params, "delete")
	touched := slices.ContainsFunc(pruningSettings, func(name string) bool { return l.Params.Has(name) || slices.Contains(deleted, name) })
	if !touched || !l.heeds(pruning(gate.ByAnyone, "")) {
		return
	}
	var before backups.Plan
	others := readJobs(ctx, l)
	if at := slices.IndexFunc(others, func(job backups.Plan) bool { return job.ID() == l.Params.Get("id") }); at >= 0 {
		before = others[at]
		others = slices.Delete(others, at, at+1)
	} else if strings.HasPrefix(l.Operation, "PUT ") {
		return // Proxmox refuses it, or the jobs were not read.
	}
	after := before.With(l.Params)
	if !after.Runs() {
		return
	}
	others = slices.DeleteFunc(others, func(job backups.Plan) bool {
		return !job.MayPrune() || !job.MayShareGuests(after) || job.Storage != after.Storage && job.Storage != "" && after.Storage != ""
	})
	jobs := withDefaults(ctx, l, append([]backups.Plan{before, after}, others...))
	switch bite, by := backups.BiteOf(jobs[0], jobs[1], jobs[2:]); bite {
	case backups.Deepened:
		l.Raise(pruning(gate.ByAnyone, "%s, so backups go that would have stayed, up to a guest's whole history", eachRun(by)))
	case backups.Retimed:
		if hazard := pruning(gate.ByPerson, "%s, and a new schedule can bring runs forward", eachRun(by)); l.Binds(hazard) {
			l.Raise(hazard)
		}
	case backups.Shared:
		l.Warnf("%s, and counts and deletes this job's backups too", eachRun(by))
	case backups.Harmless:
	}
}

func judgeStorageRetention(ctx context.Context, l *look) {
	storage, retention := l.Params.Get("storage"), backups.RetentionIn(guestconf.FromParams(l.Params))
	if retention.KeepsAll() || !l.heeds(pruning(gate.ByAnyone, "")) {
		return
	}
	jobs := slices.DeleteFunc(readJobs(ctx, l), func(job backups.Plan) bool {
		return !job.MayPrune() || !job.Inherits() || job.Storage != "" && job.Storage != storage
	})
	if strings.HasPrefix(l.Operation, "PUT ") { // A job whose storage does not exist yet prunes nothing so far.
		jobs = withDefaults(ctx, l, jobs)
	}
	for _, job := range jobs {
		if job.Storage == storage && retention.KeepsLessThan(job.Retention) {
			job.Retention = retention
			l.Raise(pruning(gate.ByAnyone, "%s, so backups go that would have stayed", eachRun(job)))
			return
		}
	}
}

func judgePoolMembers(ctx context.Context, l *look) {
	if !l.Params.Has("vms") || guestconf.IsOn(l.Params.Get("delete")) || !l.heeds(pruning(gate.ByPerson, "")) {
		return
	}
	jobs := slices.DeleteFunc(readJobs(ctx, l), func(job backups.Plan) bool { return !job.MayPrune() || job.Pool() != l.Params.Get("poolid") })
	jobs = withDefaults(ctx, l, jobs)
	if at := slices.IndexFunc(jobs, backups.Plan.Prunes); at >= 0 {
		l.Raise(pruning(gate.ByPerson, "%s, and it takes the guests of this pool, with the backups that they have there already", eachRun(jobs[at])))
	}
}

func eachRun(job backups.Plan) string {
	return fmt.Sprintf("each run of the job %s prunes %s to %s", cmp.Or(job.ID(), "that is made"), job.Storage, job.Retention)
}

func readJobs(ctx context.Context, l *look) []backups.Plan {
	var jobs []backups.Plan
	for _, row := range l.read(ctx, ops.GetClusterBackup{}).Array() {
		jobs = append(jobs, backups.PlanOf(guestconf.FromJSON(row)))
	}
	return jobs
}

// withDefaults gives jobs the storage and the retention that apply where they name none.
func withDefaults(ctx context.Context, l *look, jobs []backups.Plan) []backups.Plan {
	var reads []func()
	for i := range jobs {
		job := &jobs[i]
		if inherits := job.MayPrune() && job.Inherits(); inherits || job.Runs() && job.Storage == "" {
			reads = append(reads, func() {
				defaults := l.recall(ctx, backupDefaults(cmp.Or(job.Node(), "localhost"), job.Storage))
				if job.Storage = cmp.Or(job.Storage, defaults.Get("storage").Str); inherits {
					job.Retention = inheritedRetention(ctx, l, *job, defaults)
				}
			})
		}
	}
	abreast.Run(reads...)
	return jobs
}

// inheritedRetention goes on to the other nodes where the one that answered has none: without the storage's, each follows its own vzdump.conf.
func inheritedRetention(ctx context.Context, l *look, job backups.Plan, defaults gjson.Result) backups.Retention {
	if retention := retentionOf(defaults); !retention.KeepsAll() || job.Node() != "" || !defaults.Exists() {
		return retention
	}
	nodes := l.recall(ctx, ops.GetNodes{}).Get(`#(status=="online")#.node`).Array()
	found := make([]backups.Retention, len(nodes))
	abreast.Each(len(nodes), func(i int) { found[i] = retentionOf(l.recall(ctx, backupDefaults(nodes[i].Str, job.Storage))) })
	return cmp.Or(found...)
}
