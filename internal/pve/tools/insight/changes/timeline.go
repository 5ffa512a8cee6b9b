package changes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// Change is something that was done, or tried.
type Change struct {
	Time       time.Time
	Node, User string
	// What is in the imperative, since it does not say that it worked.
	What string
	// Task is nil where only the log tells of it, which it does before the change is made, and so without a result.
	Task *pve.Task
	// ResultKnown is false for that, and for a task on a node that could not be asked, whose end the log lacks.
	ResultKnown bool

	guests []int
}

// Filter chooses among changes. Its zero value admits all.
type Filter struct {
	period.Period
	// User is an id, or a name without its realm. A user's tokens count as the user.
	User  string
	Guest int
	Node  string
}

func (f Filter) admits(c Change) bool {
	owner, _, _ := strings.Cut(c.User, "!")
	name := owner[:max(strings.LastIndex(owner, "@"), 0)]
	return f.Holds(c.Time) && (f.Guest == 0 || slices.Contains(c.guests, f.Guest)) && (f.Node == "" || f.Node == c.Node) &&
		(f.User == "" || slices.ContainsFunc([]string{c.User, owner, name}, func(id string) bool { return strings.EqualFold(id, f.User) }))
}

// Timeline is what the filter admits.
type Timeline struct {
	// Changes are newest first.
	Changes []Change
	// LeftOut counts logins, console sessions and what Proxmox polls by itself.
	LeftOut int
}

// worker names a task's process.
type worker struct {
	node string
	pid  int64
}

// Tell makes one change of each task, with the detail that the log has of it, and one of each other line of the log.
func Tell(f Facts, filter Filter) (timeline Timeline) {
	all := f.tasks()
	names, byWorker := namesIn(f.Cluster, all), map[worker][]*pve.Task{}
	for i := range all {
		own := worker{all[i].Node, all[i].PID}
		byWorker[own] = append(byWorker[own], &all[i])
	}
	add := func(change Change, noise bool) {
		switch {
		case !filter.admits(change):
		case noise:
			timeline.LeftOut++
		default:
			timeline.Changes = append(timeline.Changes, change)
		}
	}
	details := map[string]note{}
	for _, e := range f.log {
		n := noteIn(string(e.Message))
		workers := byWorker[worker{string(e.Node), int64(e.PID)}]
		switch at := slices.IndexFunc(workers, func(task *pve.Task) bool { return n.guest != 0 && task.Guest() == n.guest && runsAt(*task, e.at()) }); {
		case n.task.UPID != "":
		case at >= 0:
			details[workers[at].UPID] = n
		case n.login != "":
			add(Change{Time: e.at(), Node: string(e.Node), User: n.login}, true)
		default:
			add(Change{Time: e.at(), Node: string(e.Node), User: string(e.User), What: n.words(names.at(e.at())), guests: []int{n.guest}}, false)
		}
	}
	arrivals := arrivalsIn(all)
	for i, task := range all {
		if arrivals.starts[task.UPID] {
			continue
		}
		what := wordsFor(task, details[task.UPID].detail, names.at(task.Start))
		if target := arrivals.targets[task.UPID]; target != "" {
			what += " to " + target
		}
		const polling catalog.Pattern = "aptupdate|acmerefresh|auth-realm-sync-test|qmtunnel|vzmtunnel"
		known := !task.Running() || f.history.Seen[task.Node]
		add(Change{task.Start, task.Node, task.User, what, &all[i], known, task.Guests()}, task.Console() || polling.Matches(task.Type))
	}
	slices.SortStableFunc(timeline.Changes, func(a, b Change) int { return b.Time.Compare(a.Time) })
	return timeline
}

func runsAt(task pve.Task, moment time.Time) bool {
	return !moment.Before(task.Start) && (task.End.IsZero() || !moment.After(task.End))
}

// tasks adds those that only the log knows, as of a node that is down. The newest come first.
func (f Facts) tasks() []pve.Task {
	all, known := slices.Clone(f.history.Tasks), map[string]bool{}
	for _, task := range all {
		known[task.UPID] = true
	}
	for _, ended := range []bool{true, false} {
		for _, e := range f.log {
			if task := noteIn(string(e.Message)).task; task.UPID != "" && !known[task.UPID] && task.Running() != ended {
				if known[task.UPID] = true; ended {
					task.End = e.at()
				}
				all = append(all, task)
			}
		}
	}
	pve.SortTasks(all)
	return all
}

// arrivals are the starts that a migration makes on its target, which nobody asked for.
type arrivals struct {
	// starts holds their ids, and targets the node by the migration's id.
	starts  map[string]bool
	targets map[string]string
}

func arrivalsIn(all []pve.Task) arrivals {
	a, moves := arrivals{map[string]bool{}, map[string]string{}}, map[int][]pve.Task{}
	for _, task := range all {
		if task.MovesGuest() && (task.Running() || !task.End.IsZero()) {
			moves[task.Guest()] = append(moves[task.Guest()], task)
		}
	}
	for _, task := range all {
		for _, move := range moves[task.Guest()] {
			if task.Starts() && task.Succeeded() && task.Node != move.Node && runsAt(move, task.Start) {
				a.starts[task.UPID], a.targets[move.UPID] = true, task.Node
			}
		}
	}
	return a
}

// names gives guests the names that they have now, unless the id has since passed to another.
type names struct {
	label     func(id int) string
	destroyed map[int]time.Time
}

func namesIn(cluster inventory.Cluster, newestFirst []pve.Task) names {
	n := names{cluster.Label, map[int]time.Time{}}
	for _, task := range newestFirst {
		if strings.HasSuffix(task.Type, "destroy") && task.Succeeded() {
			n.destroyed[task.Guest()] = cmp.Or(n.destroyed[task.Guest()], task.Start)
		}
	}
	return n
}

func (n names) at(moment time.Time) func(id int) string {
	return func(id int) string {
		if moment.After(n.destroyed[id]) {
			return n.label(id)
		}
		return strconv.Itoa(id)
	}
}
