package backups

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// Plan is a backup job's settings, enabled or not, as they are or as a request would leave them. The zero value is no job.
type Plan struct {
	settings guestconf.Config
	// Storage and Retention are the job's own. Where it has none, the caller fills in those that apply.
	Storage   string
	Retention Retention
}

// PlanOf reads a row of GET /cluster/backup.
func PlanOf(settings guestconf.Config) Plan {
	return Plan{settings: settings, Storage: settings["storage"], Retention: RetentionIn(settings)}
}

// RetentionIn reads the retention of a job's or a storage's settings, of which version 8 still has the older form.
func RetentionIn(settings guestconf.Config) Retention {
	if given, ok := settings["prune-backups"]; ok {
		return ParseRetention(given)
	}
	most, _ := strconv.Atoi(settings["maxfiles"])
	return Retention{keepLast: most}
}

// DisplacedChoice names the settings that Proxmox drops unasked when a request gives a job a new way to choose guests.
func DisplacedChoice(params url.Values) []string {
	switch {
	case params.Has("vmid") || params.Has("pool"):
		return []string{"vmid", "pool", "all", "exclude"}
	case guestconf.IsOn(params.Get("all")) || params.Has("exclude"):
		return []string{"vmid", "pool"}
	}
	return nil
}

// With returns the job as Proxmox would store it after a request.
func (p Plan) With(params url.Values) Plan {
	settings := guestconf.Config{}
	maps.Copy(settings, p.settings)
	dropped := append(pve.Items(params, "delete"), DisplacedChoice(params)...)
	if params.Has("schedule") || params.Has("starttime") {
		dropped = append(dropped, "schedule", "starttime", "dow")
	}
	if params.Has("maxfiles") {
		dropped = append(dropped, "prune-backups")
	}
	for _, name := range dropped {
		delete(settings, name)
	}
	for name, values := range params {
		settings[name] = strings.Join(values, ",")
	}
	return PlanOf(settings)
}

func (p Plan) list(name string) []string { return apispec.SplitList(p.settings[name]) }
func (p Plan) isOff(name string) bool {
	return p.settings[name] != "" && !guestconf.IsOn(p.settings[name])
}

// ID names the job.
func (p Plan) ID() string { return p.settings["id"] }

// Node is empty for a job that runs on every node.
func (p Plan) Node() string { return p.settings["node"] }

// Pool is the pool whose guests the job takes, if it chooses them so.
func (p Plan) Pool() string { return p.settings["pool"] }

// Runs says that the job exists and is enabled.
func (p Plan) Runs() bool { return len(p.settings) > 0 && !p.isOff("enabled") }

// MayPrune says that the job runs, and applies whatever retention there is.
func (p Plan) MayPrune() bool { return p.Runs() && !p.Spares() }

// Spares says that the job is told not to prune.
func (p Plan) Spares() bool { return p.isOff("remove") }

// Protects says that the job marks each backup as protected, which no prune removes.
func (p Plan) Protects() bool { return guestconf.IsOn(p.settings["protected"]) }

// Directory is set for a job that writes to a path of the node, and to no storage.
func (p Plan) Directory() string { return p.settings["dumpdir"] }

// Under returns the job as a node runs it, given the reply of its GET /nodes/{node}/vzdump/defaults for the job's storage.
func (p Plan) Under(defaults guestconf.Config) Plan {
	settings := guestconf.Config{}
	maps.Copy(settings, defaults)
	if !p.Inherits() {
		delete(settings, "prune-backups")
	}
	maps.Copy(settings, p.settings)
	return PlanOf(settings)
}

// Prunes says that each run deletes the backups beyond Retention.
func (p Plan) Prunes() bool { return p.MayPrune() && !p.Retention.KeepsAll() }

// Inherits says that the job has no retention of its own, and so takes the storage's, or else the node's.
func (p Plan) Inherits() bool {
	_, own := p.settings["prune-backups"]
	return !own && p.settings["maxfiles"] == ""
}

func (p Plan) schedule() string {
	if event := p.settings["schedule"]; event != "" {
		return event
	}
	return strings.Join(p.list("dow"), ",") + " " + p.settings["starttime"]
}

// feeds says that the job makes backups that count against a retention.
func (p Plan) feeds() bool { return p.Runs() && !p.Protects() }

// MayShareGuests is false only where the settings alone show that no guest is in both jobs.
func (p Plan) MayShareGuests(other Plan) bool {
	ours, theirs := p.list("vmid"), other.list("vmid")
	switch {
	case p.Node() != "" && other.Node() != "" && p.Node() != other.Node():
		return false
	case p.Pool() != "" && other.Pool() != "":
		return p.Pool() == other.Pool()
	case len(ours) > 0 && len(theirs) > 0:
		return slices.ContainsFunc(ours, func(id string) bool { return slices.Contains(theirs, id) })
	}
	return true
}

// reachesBeyond says that the job may write backups of a guest, or to a storage, that it did not before.
func (p Plan) reachesBeyond(before Plan) bool {
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(id string) bool { return !slices.Contains(all, id) })
	}
	tookAll := before.Pool() == "" && before.settings["vmid"] == ""
	switch {
	case !before.Runs() || p.Storage != before.Storage || before.Node() != "" && p.Node() != before.Node():
		return true
	case tookAll:
		return !within(before.list("exclude"), p.list("exclude"))
	case p.settings["vmid"] != "":
		return !within(p.list("vmid"), before.list("vmid"))
	}
	return p.Pool() == "" || p.Pool() != before.Pool()
}

// Bite is how a change of a job bears on the backups that exist.
type Bite int

const (
	// Harmless deletes nothing that would have stayed.
	Harmless Bite = iota
	// Shared puts the job's backups under another job's retention, at no more than that job's own pace.
	Shared
	// Retimed moves the runs of a job that prunes. Done over and over, that brings on as many as a denser schedule would.
	Retimed
	// Deepened deletes backups that would have stayed, or deletes them sooner.
	Deepened
)

// BiteOf judges a change of a job, beside the other jobs. It also returns the job that would do the deleting.
// A prune counts every backup of a guest on the storage, whichever job made it.
func BiteOf(before, after Plan, others []Plan) (Bite, Plan) {
	// A backup that leaves everything out pushes a whole one out like any other.
	feedsAnew := after.feeds() && (!before.feeds() || after.reachesBeyond(before) || after.settings["exclude-path"] != before.settings["exclude-path"])
	retimed := after.feeds() && after.schedule() != before.schedule()
	hastens := func(retention Retention) bool {
		return retimed && retention.Hastened(before.schedule(), after.schedule())
	}
	if after.Prunes() && (feedsAnew || !before.Prunes() || after.reachesBeyond(before) || after.Retention.KeepsLessThan(before.Retention) || hastens(after.Retention)) {
		return Deepened, after
	}
	bite, by := Harmless, Plan{}
	for _, other := range others {
		switch {
		case !other.Prunes() || other.Storage != after.Storage || !other.MayShareGuests(after):
		case (feedsAnew || hastens(other.Retention)) && other.Retention.Hastened(other.schedule(), after.schedule()):
			return Deepened, other
		case feedsAnew:
			bite, by = Shared, other
		}
	}
	if after.Prunes() && retimed {
		return Retimed, after
	}
	return bite, by
}
