// Package symptoms says why one guest is slow, or would not start. Gather reads the facts, and Judge is a pure function of them.
package symptoms

import (
	"context"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// Facts are all that was seen. What could not be read is empty, and noted in the survey.
type Facts struct {
	inventory.Cluster
	Guest inventory.Guest
	// State is the node's word for it now, or else the inventory's.
	State  string
	now    time.Time
	period period.Period
	node   pve.Node
	// config has the settings that are in force, or for a stopped guest those that a start would apply.
	config  guestconf.Config
	history tasks.History

	start startFacts
	load  loadFacts
}

// Gather looks at what a start needs if the guest is stopped, and at the period's load if it is not, or if withLoad.
func Gather(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, guest inventory.Guest, p period.Period, withLoad bool) Facts {
	f := Facts{Cluster: cluster, Guest: guest, State: guest.Status, now: time.Now(), period: p}
	f.node, _ = cluster.Nodes.Find(guest.Node)
	var settings guestconf.Pending
	survey.Together("the guest",
		func() { f.readState(ctx, survey) },
		func() { settings = survey.ReadPending(ctx, []inventory.Guest{guest})[guest.ID] },
		func() { f.history = tasks.Read(ctx, survey, cluster.Nodes) },
	)
	if f.config = settings.Current; f.stopped() {
		f.config = settings.Next
	}
	survey.Together("the guest",
		func() {
			if f.stopped() {
				f.start = f.readStart(ctx, survey)
			}
		},
		func() {
			if !f.stopped() && f.State != inventory.Template || withLoad {
				f.history.MissBefore(survey, p.Since)
				f.load = f.readLoad(ctx, survey)
			}
		},
	)
	return f
}

func (f *Facts) stopped() bool { return f.State == inventory.Stopped }

// readState asks the node, since people ask right after a start has failed, and the inventory lags.
func (f *Facts) readState(ctx context.Context, survey *inventory.Survey) {
	var status pve.GuestStatus
	err := survey.Do(ctx, f.Guest.Node, func(ctx context.Context, call *pve.Call) (err error) {
		status, err = call.StatusOf(ctx, f.Guest.Guest)
		return err
	})
	switch {
	case err != nil:
		survey.Miss("state", f.Guest.Label(), err.Error())
	case bool(status.Template):
		f.State = inventory.Template
	default:
		f.State, f.Guest.Lock = status.Power(), string(status.Lock)
	}
}

type judge struct {
	Facts
	finding.List
}

// add is for a finding about the guest itself.
func (j *judge) add(severity finding.Severity, check, evidence, next string) {
	j.Add(severity, check, j.Guest.Label(), evidence, next)
}

// Judge returns what stands in the guest's way, and the figures of its load.
func Judge(f Facts) (finding.List, Figures) {
	j := &judge{Facts: f}
	switch {
	case f.node.Offline():
		j.Add(finding.Critical, "node_offline", f.node.Name, "the guest's node is offline", "Check its power, console and cluster network; unless HA moves the guest, it stays down until then.")
	case f.State == inventory.Template:
		j.add(finding.Critical, "template", "it is a template, which cannot run", "Clone it, and start the clone.")
	case f.stopped():
		j.obstacles()
	case f.State != inventory.Running && f.State != inventory.Unknown:
		j.add(finding.Warning, "guest_state", "it does not run: its state is "+f.State, "After an I/O error, free or reconnect its storage. Then resume it, or stop and start it.")
	}
	j.highAvailability()
	j.strains()
	return j.List, f.figures()
}
