package jobs

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/preflight"
)

// timeToAssess leaves most of a call's wait for the moves. A dry run makes none, and takes all of it.
const timeToAssess = 12 * time.Second

// plan reads the cluster as it is now, notes the guests that cannot move, and returns the moves of the others.
// It counts the guests that it has had no time to look at.
func (j *drainJob) plan(ctx context.Context) (_ []placement.Move, unassessed int, err error) {
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		return nil, 0, err
	}
	survey := jobSurvey(j.call, j.cluster)
	var fresh []inventory.Guest
	var ha drainHA
	var fenced map[int]error
	var replicas map[int][]string
	abreast.Run(
		func() { fresh = survey.Refresh(ctx, j.cluster.Guests, j.cluster.Nodes.Names()...) },
		func() { ha = readDrainHA(ctx, j.call) },
		func() { fenced = j.call.Fenced(ctx, j.left...) },
		// A paused job counts: a migration brings its copy up to date.
		func() { replicas, _ = survey.ReadReplicas(ctx, true) },
	)
	if j.cluster.Guests = fresh; len(ha.resources) > 0 && j.home == "" {
		j.report.HACommand = placement.MaintenanceCommand(j.node)
	}
	drain := placement.Drain{From: j.node, Located: map[int]string{}, Veto: func(id int, node string) string {
		guest, _ := j.cluster.Guest(id)
		return whyFailed(tool.Receipt{}, j.call.Check(ctx, j.migration(guest, node)))
	}}
	var usable []string
	if drain.Nodes, usable, err = j.targets(ctx, survey, ha); err != nil {
		return nil, 0, err
	}
	var guests []inventory.Guest
	for _, guest := range j.cluster.Guests {
		if drain.Located[guest.ID] = guest.Node; guest.Node != j.node || j.mayStay(guest) {
			j.drop(guest.ID)
		} else if slices.Contains(j.left, guest.ID) {
			guests = append(guests, guest)
		}
	}
	plans, skipped := j.assessInTime(guests, ha, func(plan *placement.Guest, guest inventory.Guest) (err error) {
		if err = fenced[guest.ID]; err == nil {
			err = j.assess(ctx, plan, guest, drain.Nodes, replicas[guest.ID])
		}
		if ha.constrain(plan, guest, usable); guest.HAState != "" && ha.status.InMaintenance(j.home) {
			plan.Bar(j.home, "it is in HA maintenance mode")
		}
		return err
	})
	drain.Guests = plans
	moves, blocked := drain.Plan()
	// A plan that was cut short would take what it has not read for obstacles.
	if err := context.Cause(ctx); err != nil {
		return nil, 0, err
	}
	for id, why := range blocked {
		if strings.Contains(why, bridgesUnread) {
			j.doubts = append(j.doubts, why)
		}
		// Otherwise the next plan would spend its time on the same guests.
		if j.stays[id] = why; len(skipped) > 0 {
			j.drop(id)
		}
	}
	if j.call.DryRun() {
		survey.MissGuests("the move", skipped, tool.ReasonNoTime+"; name them in guests")
	}
	j.report.Unchecked = survey.Unchecked()
	if j.doubts = append(j.doubts, j.report.Unchecked...); ha.unread != nil {
		j.doubts = append(j.doubts, "HA: "+tool.Reason(ha.unread))
	}
	return moves, len(skipped), nil
}

// assessInTime takes the guests in the order in which they would move, and skips those that it has no time for.
// It never skips the first few, nor one that HA keeps with another.
func (j *drainJob) assessInTime(guests []inventory.Guest, ha drainHA, assess func(*placement.Guest, inventory.Guest) error) (plans []placement.Guest, skipped []inventory.Guest) {
	until := time.Now().Add(j.assessFor)
	active := func(guest inventory.Guest) int64 {
		if guest.Active() {
			return guest.MaxMem
		}
		return 0
	}
	slices.SortStableFunc(guests, func(a, b inventory.Guest) int {
		return cmp.Or(cmp.Compare(active(b), active(a)), cmp.Compare(b.MaxMem, a.MaxMem))
	})
	all := make([]placement.Guest, len(guests))
	for i, err := range j.call.Each(len(guests), func(i int) error {
		if i >= abreast.Lanes && time.Now().After(until) && !ha.keepsWithAnother(guests[i].ID) {
			return nil
		}
		all[i].ID = guests[i].ID
		return assess(&all[i], guests[i])
	}) {
		if err != nil {
			j.doubts = append(j.doubts, guests[i].Label()+": "+whyFailed(tool.Receipt{}, err))
		}
		if all[i].Blocker = cmp.Or(whyFailed(tool.Receipt{}, err), all[i].Blocker); all[i].ID == 0 {
			skipped = append(skipped, guests[i])
		} else {
			plans = append(plans, all[i])
		}
	}
	slices.SortFunc(plans, func(a, b placement.Guest) int { return a.ID - b.ID })
	return plans, skipped
}

// targets returns the nodes that may take guests, with their memory of this moment, and the names of all that HA may choose.
func (j *drainJob) targets(ctx context.Context, survey *inventory.Survey, ha drainHA) (nodes []placement.Node, usable []string, err error) {
	wanted := apispec.SplitList(j.args.Targets)
	for i, given := range wanted {
		if wanted[i], err = onlineNode(j.cluster, given); err != nil {
			return nil, nil, err
		}
	}
	for _, node := range placementNodes(j.cluster) {
		inService := !ha.status.InMaintenance(node.Name)
		if inService {
			usable = append(usable, node.Name)
		}
		if (inService || node.Name == j.home) && node.Name != j.node && (len(wanted) == 0 || slices.Contains(wanted, node.Name)) {
			nodes = append(nodes, node)
		}
	}
	j.call.Each(len(nodes), func(i int) error {
		var status jsontext.Value
		abreast.Run(func() {
			status, _ = inventory.Ask[jsontext.Value](ctx, survey, "memory", nodes[i].Name, ops.GetNodeStatus{Node: nodes[i].Name})
		}, func() {
			// The call keeps the bridges, so that the first guests do not ask for them node by node.
			_, _ = preflight.Bridges(ctx, j.call, nodes[i].Name)
		})
		nodes[i].Memory, nodes[i].Used = gjson.GetBytes(status, "memory.total").Int(), gjson.GetBytes(status, "memory.used").Int()
		return nil
	})
	return slices.DeleteFunc(nodes, func(node placement.Node) bool { return node.Memory == 0 }), usable, nil
}

// migration is the request for a move that the plan has allowed. It goes by the state that the plan
// saw, so Proxmox refuses a container that was started since, instead of restarting it.
func (j *drainJob) migration(guest inventory.Guest, target string) gate.Operation {
	var running *bool
	if guest.Active() {
		running = new(true)
	}
	if guest.Type == pve.Container {
		return ops.PostLxcMigrate{Node: guest.Node, VMID: guest.ID, Target: target, Restart: running}
	}
	return ops.PostQemuMigrate{Node: guest.Node, VMID: guest.ID, Target: target, Online: running, WithLocalDisks: running}
}
