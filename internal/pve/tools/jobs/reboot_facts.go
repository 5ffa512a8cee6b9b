package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/ceph"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/updates"
)

// nodeFacts is one look at a node and the cluster around it.
type nodeFacts struct {
	node string
	// cluster has the node's own word on its guests.
	cluster inventory.Cluster
	members inventory.Members
	votes   inventory.Votes
	ha      inventory.HAStatus
	// tasks are the running ones of all nodes.
	tasks []pve.Task
	// ceph is nil where the node has none.
	ceph  *ceph.Status
	noout bool
	// needed are the node's daemons that Ceph cannot spare, and unfinished its half-installed packages. They are read only before a reboot.
	needed     []string
	unfinished []string
	unseen     []string
}

// readNodeFacts notes whatever it cannot read as unseen, which is an obstacle like any other.
func readNodeFacts(ctx context.Context, call *pve.Call, node string, beforeReboot bool) (f nodeFacts) {
	var err error
	f.node = node
	if f.cluster, err = inventory.Read(ctx, call); err != nil {
		f.unseen = []string{"the cluster: " + tool.Reason(err)}
		return f
	}
	if _, err := f.cluster.Nodes.Find(node); err != nil {
		f.unseen = []string{"the cluster: it does not list " + node}
		return f
	}
	survey, listed := jobSurvey(call, f.cluster), f.cluster
	steps := []func(){
		func() {
			f.members, _ = inventory.AskChecked(ctx, survey, "quorum", "", ops.GetClusterStatus{}, func(members inventory.Members) bool {
				return slices.ContainsFunc(members, func(member inventory.Member) bool { return string(member.Name) == node })
			})
		},
		func() { f.cluster.Guests = survey.Refresh(ctx, listed.Guests, node) },
		func() { f.readTasks(ctx, survey, listed.Nodes) },
		func() { f.readCeph(ctx, survey, beforeReboot) },
		func() {
			survey.SeesAllGuests(ctx)
			survey.Sees(ctx, "other users' tasks", "/nodes/*", "Sys.Audit")
		},
	}
	if slices.ContainsFunc(listed.Guests, func(guest inventory.Guest) bool { return guest.HAState != "" }) {
		steps = append(steps, func() {
			f.ha, _ = inventory.Ask[inventory.HAStatus](ctx, survey, "HA", "", ops.GetClusterHAStatusCurrent{})
		})
	}
	if beforeReboot {
		steps = append(steps, func() { f.unfinished = updates.ReadStanding(ctx, survey, node, inventory.NodeStatus{}).Unfinished })
		if len(listed.Nodes) > 1 {
			steps = append(steps, func() { f.votes = survey.ReadVotes(ctx, listed) })
		}
	}
	survey.Together("the node", steps...)
	survey.MissGuests("the state", slices.DeleteFunc(slices.Clone(f.cluster.Guests), func(guest inventory.Guest) bool {
		return guest.Node != node || guest.Status != inventory.Unknown
	}), "its node does not tell it")
	f.unseen = survey.Unchecked()
	return f
}

// readTasks takes no row that it cannot read for no task.
func (f *nodeFacts) readTasks(ctx context.Context, survey *inventory.Survey, nodes pve.Nodes) {
	const nodeKeeps = 2000
	lists := make([][]pve.TaskRow, len(nodes))
	survey.EachNode("tasks", nodes, func(i int) (err error) {
		lists[i], err = inventory.TryChecked(ctx, survey, nodes[i].Name, ops.GetNodeTasks{Node: nodes[i].Name, Source: "active", Limit: new(nodeKeeps)},
			inventory.EveryRow(func(row pve.TaskRow) bool { _, readable := row.Task(); return readable }))
		return err
	})
	for _, row := range slices.Concat(lists...) {
		task, _ := row.Task()
		f.tasks = append(f.tasks, task)
	}
}

// readCeph asks the node itself, since the one that answers may have none.
func (f *nodeFacts) readCeph(ctx context.Context, survey *inventory.Survey, beforeReboot bool) {
	const topic = "Ceph"
	status, err := inventory.Try[ceph.Status](ctx, survey, f.node, ops.GetNodeCephStatus{Node: f.node})
	if err != nil {
		if !ceph.Absent(err) {
			survey.Miss(topic, f.node, err.Error())
		}
		return
	}
	f.ceph = &status
	survey.Together(topic, func() {
		flag, _ := inventory.AskChecked(ctx, survey, "Ceph's flags", "", ops.GetClusterCephFlag{Flag: "noout"}, func(set *client.Bool) bool { return set != nil })
		f.noout = flag != nil && bool(*flag)
	}, func() {
		if !beforeReboot {
			return
		}
		metadata, _ := inventory.AskChecked(ctx, survey, "Ceph's daemons", "", ops.GetClusterCephMetadata{}, func(all jsontext.Value) bool {
			return gjson.GetBytes(all, "mon.@values.0.hostname").Str != ""
		})
		daemons := ceph.DaemonsOn(gjson.ParseBytes(metadata), f.node)
		needed := make([]string, len(daemons))
		survey.Each(topic, len(daemons), func(i int) string { return daemons[i].String() }, func(i int) error {
			verdict, err := inventory.Try[struct {
				Safe client.Bool `json:"safe"`
			}](ctx, survey, f.node, ops.GetNodeCephCmdSafety{Node: f.node, Action: "stop", Service: daemons[i].Service, ID: daemons[i].ID})
			if err == nil && !verdict.Safe {
				needed[i] = daemons[i].String()
			}
			return err
		})
		f.needed = slices.DeleteFunc(needed, func(daemon string) bool { return daemon == "" })
	})
}

// running lists the guests that hold memory on the node.
func (f nodeFacts) running() []inventory.Guest {
	return slices.DeleteFunc(slices.Clone(f.cluster.Guests), func(guest inventory.Guest) bool { return guest.Node != f.node || !guest.Active() })
}

// stopped lists those of some guests that are on the node, and do not run.
func (f nodeFacts) stopped(ids []int) []inventory.Guest {
	return slices.DeleteFunc(slices.Clone(f.cluster.Guests), func(guest inventory.Guest) bool {
		return guest.Node != f.node || guest.Active() || !slices.Contains(ids, guest.ID)
	})
}

func (f nodeFacts) inactiveStorages() (ids []string) {
	for _, storage := range f.cluster.Storages {
		if storage.Node == f.node && !storage.Available {
			ids = append(ids, storage.ID)
		}
	}
	return ids
}

// unwell says why the cluster is not whole and at rest, or nothing.
func (f nodeFacts) unwell() string {
	for _, node := range f.cluster.Nodes {
		lost := slices.ContainsFunc(f.members, func(member inventory.Member) bool {
			return member.Type == "node" && string(member.Name) == node.Name && !bool(member.Online)
		})
		if lost || !node.Online() {
			return node.Name + " is offline, or sends no statistics"
		}
	}
	if len(f.unseen) > 0 {
		return "not all could be read (" + strings.Join(f.unseen, "; ") + ")"
	}
	if cluster, clustered := f.members.Cluster(); clustered && !bool(cluster.Quorate) {
		return "the cluster has no quorum"
	}
	if f.ceph != nil && f.ceph.Unclean() != "" {
		return "Ceph is not clean: " + f.ceph.Unclean()
	}
	return f.unsettledHA()
}

func (f nodeFacts) unsettledHA() string {
	for _, row := range f.ha {
		switch state := row.DaemonState(); {
		case row.Type == "lrm" && !slices.Contains([]string{"active", "idle", "maintenance mode", "disarm mode", "wait_for_agent_lock"}, state):
			return fmt.Sprintf("the HA agent of %s is not at work (%s)", row.Node, state)
		case row.Type == "service" && slices.Contains([]client.Text{"migrate", "relocate", "fence", "recovery"}, row.State):
			return fmt.Sprintf("HA has %s in the state %s", row.SID, row.State)
		}
	}
	return ""
}

// busyWith names a task that matters and is running, or nothing.
func (f nodeFacts) busyWith(matters func(pve.Task) bool) string {
	at := slices.IndexFunc(f.tasks, func(task pve.Task) bool { return task.Running() && !task.Console() && matters(task) })
	if at < 0 {
		return ""
	}
	return fmt.Sprintf("the task %s is running on %s (%s)", f.tasks[at].Type, f.tasks[at].Node, f.tasks[at].UPID)
}

// againstReboot says why the node must not go down now, or nothing. A migration's task does not tell its target, so any may be to this node.
func (f nodeFacts) againstReboot() string {
	why := cmp.Or(f.unwell(), f.busyWith(func(task pve.Task) bool { return task.Node == f.node || task.MovesGuest() }))
	switch remaining, quorate := f.votes.Without(f.node); {
	case why != "":
		return why
	case len(f.cluster.Nodes) > 1 && !quorate:
		return fmt.Sprintf("without it the cluster would have no quorum (%d of %d votes)", remaining, f.votes.Expected)
	// Where the only host goes down, Ceph has nobody left to serve.
	case len(f.needed) > 0 && len(f.cluster.Nodes) > 1:
		return "Ceph cannot spare " + shape.Some(f.needed)
	case len(f.unfinished) > 0:
		return "an update is under way on it, or broke off; not fully installed: " + shape.Some(f.unfinished)
	}
	return ""
}
