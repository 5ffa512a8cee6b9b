package workflow

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// plan reads the cluster as it is now, notes the guests that cannot move, and returns the moves of the others.
func (j *drainJob) plan(ctx context.Context) (_ []placement.Move, err error) {
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		return nil, err
	}
	survey := jobSurvey(j.call, j.cluster)
	j.cluster.Guests = survey.Refresh(ctx, j.cluster.Guests, j.cluster.NodeNames()...)
	ha := readDrainHA(ctx, j.call)
	if len(ha.resources) > 0 {
		j.report.HACommand = placement.MaintenanceCommand(j.node)
	}
	drain := placement.Drain{From: j.node, Located: map[int]string{}, Veto: func(id int, node string) string {
		guest, _ := j.cluster.Guest(id)
		return whyFailed(j.call, tool.Receipt{}, j.call.Check(ctx, j.migration(guest, node)))
	}}
	var usable []string
	if drain.Nodes, usable, err = j.targets(ctx, survey, ha); err != nil {
		return nil, err
	}
	var guests []inventory.Guest
	for _, guest := range j.cluster.Guests {
		if drain.Located[guest.ID] = guest.Node; guest.Node != j.node || j.mayStay(guest) {
			j.drop(guest.ID)
		} else if slices.Contains(j.left, guest.ID) {
			guests = append(guests, guest)
		}
	}
	fenced, replicas := j.call.Fenced(ctx, j.left...), j.replicas(ctx, survey)
	drain.Guests = make([]placement.Guest, len(guests))
	failures := j.call.Each(len(guests), func(i int) error {
		guest, plan := guests[i], &drain.Guests[i]
		plan.ID = guest.ID
		err := cmp.Or(fenced[guest.ID], j.assess(ctx, plan, guest, replicas[guest.ID]))
		ha.constrain(plan, guest, usable)
		return err
	})
	for i, err := range failures {
		drain.Guests[i].Blocker = cmp.Or(whyFailed(j.call, tool.Receipt{}, err), drain.Guests[i].Blocker)
	}
	moves, blocked := drain.Plan()
	maps.Copy(j.stays, blocked)
	j.report.Unchecked = survey.Unchecked()
	return moves, nil
}

// targets returns the nodes that may take guests, with their memory of this moment, and the names of all that HA may choose.
func (j *drainJob) targets(ctx context.Context, survey *inventory.Survey, ha drainHA) (nodes []placement.Node, usable []string, err error) {
	wanted := tool.SplitList(j.args.Targets)
	for i, given := range wanted {
		if wanted[i], err = onlineNode(j.cluster, given); err != nil {
			return nil, nil, err
		}
	}
	for _, node := range placementNodes(j.cluster) {
		if slices.Contains(ha.status.inMaintenance(), node.Name) {
			continue
		}
		if usable = append(usable, node.Name); node.Name != j.node && (len(wanted) == 0 || slices.Contains(wanted, node.Name)) {
			nodes = append(nodes, node)
		}
	}
	j.call.Each(len(nodes), func(i int) error {
		status, _ := inventory.Ask[jsontext.Value](ctx, survey, "memory", nodes[i].Name, ops.GetNodeStatus{Node: nodes[i].Name})
		nodes[i].Memory, nodes[i].Used = gjson.GetBytes(status, "memory.total").Int(), gjson.GetBytes(status, "memory.used").Int()
		return nil
	})
	return slices.DeleteFunc(nodes, func(node placement.Node) bool { return node.Memory == 0 }), usable, nil
}

// replicas lists, by guest, the nodes that hold a copy of its disks. A paused job counts: a migration brings its copy up to date.
func (j *drainJob) replicas(ctx context.Context, survey *inventory.Survey) map[int][]string {
	jobs, _ := inventory.Ask[[]struct {
		Guest  pve.Int  `json:"guest"`
		Target pve.Text `json:"target"`
	}](ctx, survey, "replication", "", ops.GetClusterReplication{})
	replicas := map[int][]string{}
	for _, job := range jobs {
		replicas[int(job.Guest)] = append(replicas[int(job.Guest)], string(job.Target))
	}
	return replicas
}

// migration is the request for a move that the plan has allowed. It goes by the state that the plan
// saw, so Proxmox refuses a container that was started since, instead of restarting it.
func (j *drainJob) migration(guest inventory.Guest, target string) gate.Operation {
	var running *bool
	if guest.Active() {
		running = new(true)
	}
	if guest.Type == gate.Container {
		return ops.PostLxcMigrate{Node: guest.Node, VMID: guest.ID, Target: target, Restart: running}
	}
	return ops.PostQemuMigrate{Node: guest.Node, VMID: guest.ID, Target: target, Online: running, WithLocalDisks: running}
}
