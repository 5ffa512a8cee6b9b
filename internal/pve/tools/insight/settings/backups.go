package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// run is a backup job on a node where it has guests. Each node fills in what the job leaves open from its own /etc/vzdump.conf.
type run struct {
	job  backups.Job
	node string
	// plan has the node's defaults in it, if complete.
	plan     backups.Plan
	complete bool
	// lacksStorage says that the node is known to have no such storage for backups.
	lacksStorage bool
}

func (f *Facts) readRuns(ctx context.Context, survey *inventory.Survey) {
	const topic = "retention"
	for _, job := range f.schedule.Jobs {
		if job.ID == "" {
			survey.Miss("backup jobs", "", reasonNotInReply)
			continue
		}
		for _, node := range f.scope.Nodes {
			if slices.ContainsFunc(f.scope.Guests, func(g inventory.Guest) bool { return g.Node == node.Name && job.Takes(g) }) {
				f.runs = append(f.runs, run{job: job, node: node.Name, plan: job.Plan})
			}
		}
	}
	lacksStorage := func(r *run) bool {
		storage, has := f.StorageOn(r.node, r.plan.Storage)
		if has {
			return len(storage.Content) > 0 && !storage.Holds("backup")
		}
		return r.plan.Storage != "" && survey.Holds(ctx, "/storage/"+r.plan.Storage, "Datastore.Audit")
	}
	var defaults abreast.Once[guestconf.Config]
	survey.Each(topic, len(f.runs), func(i int) string { return f.runs[i].node }, func(i int) error {
		r := &f.runs[i]
		if r.lacksStorage = lacksStorage(r); r.lacksStorage {
			return nil
		}
		if r.plan.Directory() != "" {
			if r.complete = !r.plan.Inherits(); !r.complete {
				return fmt.Errorf("job %s writes to a directory, whose retention Proxmox does not show", r.job.ID)
			}
			return nil
		}
		own, err := defaults.Get(r.node+"/"+r.plan.Storage, func() (guestconf.Config, error) {
			return inventory.Try[guestconf.Config](ctx, survey, r.node, ops.GetNodeVzdumpDefaults{Node: r.node, Storage: r.plan.Storage})
		})
		if own["prune-backups"] == "" {
			return cmp.Or(err, errors.New(reasonNotInReply))
		}
		r.plan, r.complete = r.plan.Under(own), true
		r.lacksStorage = lacksStorage(r)
		return nil
	})
}

// backupJobs gives a job one finding for each fault, on however many nodes it has it.
func (j *judge) backupJobs() {
	for _, job := range j.schedule.Jobs {
		subject := "job " + job.ID
		if nodes, r := j.runsOf(job, func(r run) bool { return r.lacksStorage }); nodes != "" {
			j.Add(finding.Warning, "backup_storage_missing", subject,
				fmt.Sprintf("it fails on %s, where %s is missing, disabled or takes no backups", nodes, r.plan.Storage),
				fmt.Sprintf("Call update_backup_job id=%s with another storage, or update_storage storage=%s.", job.ID, r.plan.Storage))
		}
		if nodes, r := j.runsOf(job, run.neverPrunes); nodes != "" {
			severity, evidence, next := j.retention(r)
			j.Add(severity, "no_retention", subject, "on "+nodes+" "+evidence, next)
		}
	}
}

func (r run) neverPrunes() bool {
	return r.complete && !r.lacksStorage && (!r.plan.Prunes() || r.plan.Protects())
}

// runsOf names the nodes on which a job has a fault, and gives its run on the first.
func (j *judge) runsOf(job backups.Job, faulty func(run) bool) (nodes string, first run) {
	var names []string
	for _, r := range j.runs {
		if r.job.ID == job.ID && faulty(r) {
			if names = append(names, r.node); len(names) == 1 {
				first = r
			}
		}
	}
	return shape.Some(names), first
}

func (j *judge) retention(r run) (_ finding.Severity, evidence, next string) {
	storage, _ := j.StorageOn(r.node, r.plan.Storage)
	target, update := cmp.Or(r.plan.Storage, "its directory"), "update_backup_job id="+r.job.ID
	const keep = " keep=keep-daily=7,keep-weekly=4"
	switch {
	case r.plan.Protects():
		return finding.Info, "it protects every backup, so nothing on " + target + " is pruned", "Unless that is meant, call " + update + ` params={"protected":0}.`
	case !r.plan.Retention.KeepsAll():
		return finding.Warning, fmt.Sprintf("it has remove=0, so it never prunes, and fails once a guest has %d backups on %s", r.plan.Retention.Most(), target),
			"Call " + update + ` params={"remove":1}.`
	case storage.Type == "pbs":
		return finding.Info, "it prunes nothing on " + target + "; whether the backup server does cannot be seen from here",
			"See that the server has a prune job; if not, call " + update + keep + "."
	case !r.job.Plan.Inherits():
		return finding.Info, "it is set to keep every backup on " + target, "Unless something else removes them, call " + update + keep + "."
	}
	return finding.Warning, fmt.Sprintf("it keeps every backup until %s is full: neither the job, the storage nor vzdump.conf limits them", target),
		"Call " + update + keep + "; its next run deletes the rest."
}

// disksLeftOut is about guests that a job takes, whose owner has reason to think them safe. check_backups reports the others.
func (j *judge) disksLeftOut(g guest) {
	if len(j.schedule.JobsOf(g.Guest)) == 0 {
		return
	}
	var volumes, ofHost []string
	var first string
	for _, volume := range g.Current.Volumes() {
		switch {
		case !holdsData(volume), guestconf.InFamily(volume.Key, "efidisk") && g.Current["bios"] != "ovmf":
		// No backup holds a path of the host that a container mounts, whatever the setting says.
		case volume.Storage == "" && (g.Type == pve.Container || !volume.InBackup):
			if !guestconf.IsOn(guestconf.Property(g.Current[volume.Key], "ro")) {
				ofHost = append(ofHost, volume.Key+" ("+volume.ID+")")
			}
		case !volume.InBackup:
			first, volumes = cmp.Or(first, volume.Key), append(volumes, describe(volume, g.Current))
		}
	}
	if len(volumes) > 0 {
		j.Add(finding.Warning, "disk_not_backed_up", g.Label(), "its backups leave out "+shape.Some(volumes), "Unless that data may be lost, call "+editDevice(g, first, "set=backup=1")+".")
	}
	if len(ofHost) > 0 {
		j.Add(finding.Info, "host_path_not_backed_up", g.Label(), "its backups leave out what the host lends it: "+shape.Some(ofHost),
			"Back that up by other means, such as proxmox-backup-client.")
	}
}

func describe(volume guestconf.Volume, config guestconf.Config) string {
	text := volume.Key
	if path := guestconf.Property(config[volume.Key], "mp"); path != "" {
		text += " at " + path
	}
	if volume.Size > 0 {
		text += " (" + finding.Size(volume.Size) + ")"
	}
	return text
}
