package jobs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/updates"
)

const (
	// timeToPlan bounds the first look at the guests. Each node's are looked at again in its turn.
	timeToPlan = 3 * time.Second
	// leastUptime keeps a boot that the plan has seen apart from a later one.
	leastUptime = 2 * time.Minute
	// recentBoot is how long after its boot a node is taken to have had its reboot, perhaps by a job whose continuation was lost.
	recentBoot  = 12 * time.Hour
	foreignFlag = "Ceph's noout was set before, and stays set; unless someone needs it, set_ceph_flag flag=noout value=false"
)

// rebootPlan is what a node's turn would do as things stand.
type rebootPlan struct {
	Node string `json:"node"`
	// Running counts its guests. Those that were looked at are under Move or ShutDown.
	Running  int   `json:"running"`
	Move     []int `json:"move,omitempty"`
	ShutDown []int `json:"shut_down,omitempty"`
}

// plan refuses what it can foresee, asks its one question, and changes nothing. Unless there is nothing to do, it ends in a pause.
func (j *rebootJob) plan(ctx context.Context) error {
	if err := j.call.ConfirmFirst(ctx); err != nil {
		return err
	}
	if err := j.chooseNodes(ctx); err != nil || len(j.turns) == 0 {
		return err
	}
	f := readNodeFacts(ctx, j.call, j.node(), true)
	if why := f.againstReboot(); why != "" {
		return cmp.Or(context.Cause(ctx), gate.Refusef("%s cannot be rebooted now, so nothing was changed: %s", j.node(), why))
	}
	var err error
	abreast.Run(func() { err = j.planGuests(ctx, f) }, func() { j.warnOfEarlierDrains(ctx, f.cluster) })
	if err != nil {
		return err
	}
	if err := j.foresee(ctx, f); err != nil || j.call.DryRun() {
		return err
	}
	j.report.Packages = noPackages
	return j.begin(f)
}

func (j *rebootJob) chooseNodes(ctx context.Context) error {
	cluster, err := inventory.Read(ctx, j.call)
	if err != nil {
		return err
	}
	named := apispec.SplitList(j.args.Nodes)
	if len(named) == 0 && j.args.Nodes != "" {
		return gate.Refusef("nodes names no node; leave it out for those that are due")
	}
	var nodes []string
	for _, given := range named {
		node, err := cluster.Nodes.Find(given)
		if err != nil {
			return err
		}
		if !slices.Contains(nodes, node.Name) {
			nodes = append(nodes, node.Name)
		}
	}
	if len(named) == 0 {
		nodes = cluster.Nodes.Names()
	}
	survey := jobSurvey(j.call, cluster)
	statuses, standings := make([]inventory.NodeStatus, len(nodes)), make([]updates.Standing, len(nodes))
	survey.Each("the node", len(nodes), func(i int) string { return nodes[i] }, func(i int) error {
		statuses[i] = survey.ReadNodeStatus(ctx, nodes[i])
		if len(named) == 0 || time.Duration(statuses[i].Uptime)*time.Second < recentBoot {
			standings[i] = updates.ReadStanding(ctx, survey, nodes[i], statuses[i])
		}
		return nil
	})
	if unseen := survey.Unchecked(); len(unseen) > 0 {
		return cmp.Or(context.Cause(ctx), gate.Refusef("every node must be up, so nothing was changed: %s", strings.Join(unseen, "; ")))
	}
	for i, node := range nodes {
		switch uptime := time.Duration(statuses[i].Uptime) * time.Second; {
		case len(named) == 0 && !standings[i].Known:
			return gate.Refusef("whether %s is due cannot be told, as it runs a kernel that is not Proxmox's, or has none of those installed; name the nodes", node)
		case len(named) == 0 && !standings[i].Due:
		case uptime < recentBoot && !standings[i].Due && !tool.OrZero(j.args.Again):
			return gate.Refusef("%s has booted only %s ago, and has no newer kernel, so nothing was changed; leave it out, or give again=true if it is to reboot once more",
				node, finding.Span(uptime))
		// Its guests would be down by the time that Proxmox refuses.
		case !survey.Holds(ctx, "/nodes/"+node, "Sys.PowerMgmt"):
			return gate.Refusef("nothing was changed: a reboot needs Sys.PowerMgmt on /nodes/%s; %s", node, cmp.Or(strings.Join(survey.Unchecked(), "; "), "grant it"))
		case uptime < leastUptime:
			return gate.Refusef("%s has booted only %s ago, so nothing was changed; if it is to reboot again, wait until it has been up for %s", node, uptime, leastUptime)
		default:
			j.turns = append(j.turns, turnOf(node, uptime, time.Now()))
		}
	}
	if len(j.turns) == 0 {
		j.report.Detail = "no node has a newer kernel installed than it runs, so none was rebooted; name nodes to reboot them all the same"
	}
	return nil
}

// planGuests finds the guests that cannot move, on as many nodes as there is time for, and refuses unless they may be shut down.
func (j *rebootJob) planGuests(ctx context.Context, f nodeFacts) error {
	until := time.Now().Add(timeToPlan)
	if j.call.AskedDryRun() {
		until = j.call.Until
	}
	var obstacles []string
	for i, node := range j.nodesLeft() {
		f.node = node
		plan, stays := rebootPlan{Node: node, Running: len(f.running())}, map[int]string{}
		switch {
		case len(f.cluster.Nodes) == 1:
			for _, guest := range f.running() {
				stays[guest.ID] = singleHost
			}
		case plan.Running > 0 && (i == 0 || time.Now().Before(until)):
			drain := j.newDrain(f.cluster, node, idsOf(f.running()))
			drain.args.RunningOnly, drain.assessFor = new(true), time.Until(until)
			moves, _, err := drain.plan(ctx)
			if err != nil {
				obstacles = append(obstacles, whyFailed(tool.Receipt{}, err))
			}
			for _, move := range moves {
				plan.Move = append(plan.Move, move.Guests...)
			}
			if stays = drain.stays; len(stays) > 0 {
				obstacles = append(obstacles, drain.doubts...)
			}
			j.blockedBy(drain)
		}
		for _, blocker := range j.unsolved(f.cluster, node, stays) {
			obstacles = append(obstacles, fmt.Sprintf("%s on %s: %s", f.cluster.Label(blocker.VMID), node, blocker.Reason))
		}
		if unseen := plan.Running - len(plan.Move) - len(stays); unseen > 0 {
			j.report.Unchecked = append(j.report.Unchecked, fmt.Sprintf("whether %d guest(s) of %s can move: they are looked at in its turn", unseen, node))
		}
		if slices.Sort(plan.Move); tool.OrZero(j.args.ShutDown) {
			plan.ShutDown = slices.Sorted(maps.Keys(stays))
		}
		j.report.Plan = append(j.report.Plan, plan)
	}
	if len(obstacles) > 0 {
		return cmp.Or(context.Cause(ctx), gate.Refusef("nothing was changed, as not every guest can move: %s", strings.Join(obstacles[:min(len(obstacles), mostReasons)], ". ")))
	}
	return nil
}

// warnOfEarlierDrains names the guests that the job will not put back, since they have left before it began.
func (j *rebootJob) warnOfEarlierDrains(ctx context.Context, cluster inventory.Cluster) {
	nodes := j.nodesLeft()
	j.call.Each(len(nodes), func(i int) error {
		drain := j.newDrain(cluster, nodes[i], nil)
		if away, _ := drain.history(ctx, jobSurvey(j.call, cluster), nil); len(away) > 0 {
			j.call.Warnf("%d guest(s) were moved off %s earlier, and this job leaves them where they are; drain_node put_back=true returns them", len(away), nodes[i])
		}
		return nil
	})
}

// foresee has the gate judge the writes to each node, and a dry run record them. The moves were judged as they were planned.
func (j *rebootJob) foresee(ctx context.Context, f nodeFacts) error {
	caution := "the job does one node at a time, and first moves its running guests away, and afterwards back"
	if tool.OrZero(j.args.RestartContainers) {
		caution += ", which restarts each container twice"
	}
	if tool.OrZero(j.args.CopyLocalDisks) {
		caution += ", with their local disks"
	}
	j.call.Warnf("%s", caution)
	if f.noout && !j.ownsFlag {
		j.call.Warnf("%s", foreignFlag)
	}
	if tool.OrZero(j.args.ShutDown) {
		j.warnOfShutdowns(f.cluster)
	}
	var writes []gate.Operation
	for _, plan := range j.report.Plan {
		turn := []gate.Operation{rebootOf(plan.Node)}
		if len(plan.ShutDown) > 0 {
			turn = []gate.Operation{shutdownOf(plan.Node, plan.ShutDown), turn[0], startupOf(plan.Node, plan.ShutDown)}
		}
		if f.ceph != nil && !f.noout {
			turn = slices.Concat([]gate.Operation{nooutOf(true)}, turn, []gate.Operation{nooutOf(false)})
		}
		writes = append(writes, turn...)
	}
	if !j.call.DryRun() {
		return cmp.Or(j.call.Each(len(writes), func(i int) error { return j.call.Check(ctx, writes[i]) })...)
	}
	for _, op := range writes {
		if _, err := j.call.Send(ctx, op); err != nil {
			return err
		}
	}
	return nil
}

func (j *rebootJob) warnOfShutdowns(cluster inventory.Cluster) {
	var labels []string
	for _, plan := range j.report.Plan {
		for _, id := range plan.ShutDown {
			labels = append(labels, cluster.Label(id))
		}
	}
	j.call.Warnf("guests that cannot move are shut down and started again, at present %s; if this server or its way to Proxmox depends on one, the job cannot go on",
		cmp.Or(shape.Some(labels), "none"))
}
