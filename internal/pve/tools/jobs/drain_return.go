package jobs

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// drainReturn is the call that puts a guest back.
type drainReturn struct {
	Tool      string `json:"tool"`
	Arguments struct {
		Cluster        string `json:"cluster,omitempty"`
		VMID           string `json:"vmid"`
		Target         string `json:"target"`
		WithLocalDisks bool   `json:"with_local_disks,omitzero"`
		Restart        bool   `json:"restart,omitzero"`
	} `json:"arguments"`
	// Left is when the guest left the drained node.
	Left string `json:"left"`
}

// departures holds the migrations of the last day that have not failed, by the node that they left, the newest first.
type departures map[string][]pve.Task

func (d departures) read(ctx context.Context, survey *inventory.Survey, nodes ...string) {
	const window = 24 * time.Hour
	lists := tasksOfNodes(ctx, survey, "earlier moves", nodes, time.Now().Add(-window).Unix())
	for i, node := range nodes {
		d[node] = slices.DeleteFunc(lists[i], func(task pve.Task) bool { return !task.MovesGuest() || task.Failed() })
	}
}

func (d departures) of(call *pve.Call, guest inventory.Guest, node string) (tasks []pve.Task) {
	id := strconv.Itoa(guest.ID)
	for _, task := range d[node] {
		// HA moves a guest in a task of its own.
		if task.ID == id && (call.Started(task) || guest.HAState != "") {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// history reads from the tasks what has left the node, so that the moves of earlier and of interrupted calls count too.
// A guest that has left its present node as often only passed through, while that one was drained, and is home, unless it is named.
func (j *drainJob) history(ctx context.Context, survey *inventory.Survey, named []int) (back []drainReturn, passed []inventory.Guest) {
	movedNow := func(guest inventory.Guest) bool {
		return slices.ContainsFunc(j.report.Moves, func(move drainMove) bool { return move.VMID == guest.ID })
	}
	moves := departures{}
	moves.read(ctx, survey, j.node)
	hosts := nodesOf(j.cluster.Guests, func(guest inventory.Guest) bool {
		return guest.Node != j.node && !movedNow(guest) && len(moves.of(j.call, guest, j.node)) > 0
	})
	moves.read(ctx, survey, hosts...)
	for _, guest := range j.cluster.Guests {
		switch left := moves.of(j.call, guest, j.node); {
		case guest.Node == j.node:
		case len(left) > 0 && (movedNow(guest) || slices.Contains(named, guest.ID) || len(left) > len(moves.of(j.call, guest, guest.Node))):
			back = append(back, j.returnOf(guest, left[0].Start))
		case movedNow(guest):
			back = append(back, j.returnOf(guest, time.Now()))
		case len(left) > 0:
			passed = append(passed, guest)
		}
	}
	return back, passed
}

// returns lists the guests that are away, and warns of those for which that cannot be told.
func (j *drainJob) returns(ctx context.Context, survey *inventory.Survey, named []int) []drainReturn {
	back, passed := j.history(ctx, survey, named)
	if len(passed) > 0 {
		j.call.Warnf("%s left %s for where it had come from, and is taken to be home; to return it all the same, name it in guests with put_back", inventory.Labels(passed), j.node)
	}
	return back
}

func (j *drainJob) returnOf(guest inventory.Guest, left time.Time) drainReturn {
	back := drainReturn{Tool: "migrate_vm", Left: left.UTC().Format(time.RFC3339)}
	back.Arguments.VMID, back.Arguments.Target = strconv.Itoa(guest.ID), j.node
	back.Arguments.Cluster = j.call.Given(tool.ArgCluster)
	if guest.Type == pve.Container {
		back.Tool, back.Arguments.Restart = "migrate_container", tool.OrZero(j.args.RestartContainers)
	} else {
		back.Arguments.WithLocalDisks = tool.OrZero(j.args.CopyLocalDisks)
	}
	return back
}

func returningIDs(back []drainReturn) []int {
	ids := make([]int, len(back))
	for i, one := range back {
		ids[i], _ = strconv.Atoi(one.Arguments.VMID)
	}
	return ids
}
