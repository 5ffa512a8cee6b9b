package outcome

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// concealment is how a type of task ends well though it has failed.
type concealment struct {
	// fails matches a line that shows the work undone, and warns one that shows a blemish. Either may be empty.
	fails, warns string
	// undone says what such a failure means.
	undone string
	// children says that the task runs a task for each guest, and does not heed how that ends.
	children bool
}

// concealmentOf is zero for a task whose exit status can be believed.
func concealmentOf(taskType string) concealment {
	switch taskType {
	case "srvreload":
		return concealment{fails: `^\S+ : error: `, warns: `^\S+ : warning: `, undone: "not every interface took its settings"}
	case "aptupdate":
		return concealment{fails: `^[WE]: (Failed to fetch|Some index files failed)`, undone: "the package index is not current"}
	case "resize":
		return concealment{fails: `^Failed to update the container's filesystem`, undone: "the volume has grown, but its file system has not"}
	case "startall", "stopall", "suspendall", "migrateall":
		return concealment{fails: `precondition check failed|^Starting \S+ \d+ failed|is locked \(`, undone: "some guests were left out", children: true}
	case "vzdump":
		return concealment{warns: `^ERROR: `}
	case "vzdestroy", "qmmove", "move_volume", "qmsnapshot", "qmcreate", "qmrestore", "vzcreate", "vzrestore":
		return concealment{warns: `(?i)^(failed to|could not|unable to|can't|lvremove|zfs error|rbd error)|fsfreeze.* problems|^command '.*' failed`}
	}
	return concealment{}
}

func matchingLines(pattern string, lines []tool.LogLine) (found []string) {
	const most, longest = 8, 400
	if pattern == "" {
		return nil
	}
	matcher := regexp.MustCompile(pattern)
	for _, line := range lines {
		if len(found) < most && matcher.MatchString(string(line.Text)) {
			found = append(found, shape.Shorten(string(line.Text), longest))
		}
	}
	return found
}

// mayHideFailure says that a task's OK is worth nothing without its log.
func mayHideFailure(taskType string) bool {
	return concealmentOf(taskType).fails != "" || taskType == "reloadnetworkall"
}

// needsLog says that a task's log is read even if it ends with OK.
func needsLog(taskType string) bool {
	return mayHideFailure(taskType) || concealmentOf(taskType).warns != ""
}

// unmask turns the success of a task that hides failures into what really happened.
func (f follower) unmask(ctx context.Context, receipt tool.Receipt, task pve.Task, lines []tool.LogLine) tool.Receipt {
	hidden := concealmentOf(task.Type)
	if len(receipt.Log) == 0 {
		receipt.Log = matchingLines(hidden.warns, lines)
	}
	failures := matchingLines(hidden.fails, lines)
	switch {
	case hidden.children:
		failures = append(failures, f.failedChildren(ctx, task)...)
	case task.Type == "reloadnetworkall":
		return f.unmaskReloads(ctx, receipt, task, lines)
	case task.Type == "vzdump" && f.request.Params.Has("vmid"):
		failures, hidden.undone = matchingLines(`skip external VMs`, lines), "the guests of other nodes were not backed up"
	case slices.Contains([]string{"srvstart", "srvrestart", "srvstop"}, task.Type) && !f.late:
		failures, hidden.undone = f.wrongServiceState(ctx, task), "the service is not as it was asked to be"
	}
	if len(failures) > 0 {
		receipt.State, receipt.Detail, receipt.Cause, receipt.Log = tool.StateFailed, "the task ended well, but "+hidden.undone, failures[0], failures
	}
	return receipt
}

func (f follower) failedChildren(ctx context.Context, parent pve.Task) (failures []string) {
	tasks, _ := f.TasksAfter(ctx, parent.Node, 0, parent)
	// Only those of the same run count, up to the next of its kind.
	for _, task := range slices.Backward(tasks) {
		if task.Type == parent.Type {
			break
		}
		if task.Failed() && task.User == parent.User && goalOf(gate.Request{}, task) != nil {
			failures = append(failures, fmt.Sprintf("%s of guest %s failed; explain_task tells why: %s", task.Type, task.ID, task.UPID))
		}
	}
	return failures
}

// wrongServiceState looks, since systemctl reports success for a service that it skips, or that dies at once.
func (f follower) wrongServiceState(ctx context.Context, task pve.Task) []string {
	reply, err := f.Lookup(ctx, gate.Request{
		Operation: "GET /nodes/{node}/services/{service}/state", Params: map[string][]string{"node": {task.Node}, "service": {task.ID}},
	})
	if err != nil {
		return nil // The API itself may be restarting.
	}
	service, _ := client.Decode[struct {
		Active client.Text `json:"active-state"`
		State  client.Text `json:"state"`
	}](reply.Data)
	// A service that runs once has its result for a state.
	down := service.State != "success" && (service.Active == "failed" || service.Active == "inactive")
	if stop := task.Type == "srvstop"; stop && service.Active == "active" || !stop && down {
		return []string{task.ID + " is " + string(service.Active)}
	}
	return nil
}

// reloadsIn reads the log of an SDN apply: the nodes in turn, and the first complaint about each that was not reached.
func reloadsIn(lines []tool.LogLine) (nodes []string, complaints map[string]string) {
	complaints = map[string]string{}
	var said []string
	for _, line := range lines {
		text := string(line.Text)
		if node, begins := strings.CutSuffix(text, ": reloading network config"); begins {
			nodes, said = append(nodes, node), nil
			continue
		}
		if said = append(said, text); len(nodes) > 0 && strings.HasPrefix(text, "command 'pvesh ") {
			complaints[nodes[len(nodes)-1]] = said[0]
		}
	}
	return nodes, complaints
}

// unmaskReloads names the nodes that did not take new SDN settings. The task only asks each to reload, and ends well whatever they do.
func (f follower) unmaskReloads(ctx context.Context, receipt tool.Receipt, parent pve.Task, lines []tool.LogLine) tool.Receipt {
	nodes, complaints := reloadsIn(lines)
	outcomes := make([]tool.Receipt, len(nodes))
	f.Each(len(nodes), func(i int) error {
		if outcomes[i] = (tool.Receipt{State: tool.StateFailed, Cause: complaints[nodes[i]]}); outcomes[i].Cause != "" {
			return nil
		}
		outcomes[i].State = tool.StateRunning
		tasks, _ := f.TasksAfter(ctx, nodes[i], 0, parent)
		for _, task := range slices.Backward(tasks) {
			if task.Type == "srvreload" && task.ID == "networking" {
				outcomes[i] = f.followOther(ctx, tool.Receipt{Node: task.Node, UPID: task.UPID})
				break
			}
		}
		return nil
	})
	var failed, unseen []string
	for i, outcome := range outcomes {
		switch outcome.State {
		case tool.StateFailed:
			failed, receipt.Log = append(failed, nodes[i]), append(receipt.Log, nodes[i]+": "+outcome.Cause)
		case tool.StateRunning:
			unseen = append(unseen, nodes[i])
		}
	}
	switch {
	case len(failed) > 0:
		receipt.State, receipt.Cause = tool.StateFailed, receipt.Log[0]
		receipt.Detail = "the settings are stored, but these nodes did not reload their network: " + strings.Join(failed, ", ") + "; mend the cause, and apply again"
	case len(unseen) > 0:
		receipt.State, receipt.Detail = tool.StateRunning, "the reload of "+strings.Join(unseen, ", ")+" was not seen to end; it is a task of root@pam there, which takes Sys.Audit on the node to see"
	}
	return receipt
}
