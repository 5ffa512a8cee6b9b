package main

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

const tagFence = "PROXMOX_PROTECT=tag:keep"

// job is a call that writes, and the cluster that it is made on.
type job struct {
	name    string
	cluster func() sim.Options
	call    call
}

func crowded(guests int) func() sim.Options {
	return func() sim.Options { return sim.Crowded(guests) }
}

var (
	bulkSnapshot = job{"Bulk snapshot of 150 guests", crowded(150),
		call{"bulk_guest_action", `{"action":"snapshot","tag":"work","snapname":"before","parallel":8,"expect_count":150}`}}
	drain     = job{"Drain of 125 guests", crowded(125), call{"drain_node", `{"node":"pve1"}`}}
	groupRule = job{"A rule in an unused security group, 400 guests", crowded(400),
		call{"add_firewall_rule", `{"level":"group","group":"unused","type":"in","action":"ACCEPT","require_confirm":"YES"}`}}
	provision = job{"A VM from a template", sim.Demo, call{"provision_guest", `{"name":"new","source":"9000","memory":1024,"disk_size":50,"start":false}`}}
	restore   = job{"A restore to a new id", sim.Demo, call{"restore_guest", `{"vmid":"100"}`}}
)

// jobRun is a job from its first call to its end.
type jobRun struct {
	took, toFirstWrite time.Duration
	// writes has the number of each call's.
	writes []int
}

func (r jobRun) String() string {
	return fmt.Sprintf("the first write after %.1f s, writes by call %v, %.1f s in all", r.toFirstWrite.Seconds(), r.writes, r.took.Seconds())
}

// busyWorkers is how many requests a busy node serves at a time.
const busyWorkers = 3

// onSlowLink gives work a simulator and a server of its own. Both wait most of the time, so that many can run at once.
func (b *bench) onSlowLink(options sim.Options, workers int, env []string, work func(*sim.Sim, *session) error) error {
	options.Delays.Request, options.Workers = b.delay, workers
	simulated := sim.New(options)
	listening, err := simulated.Start()
	if err != nil {
		return err
	}
	defer listening.Close()
	server, err := openSession(b.server, (&cluster{URL: listening.URL, Fingerprint: listening.Fingerprint}).env(append(env, everyToolset...)...))
	if err != nil {
		return err
	}
	defer server.stop()
	return work(simulated, server)
}

func (b *bench) runJob(j job, workers int, env ...string) (run jobRun, err error) {
	err = b.onSlowLink(j.cluster(), workers, env, func(simulated *sim.Sim, server *session) (err error) {
		run, err = j.follow(simulated, server)
		return err
	})
	return run, err
}

func (j job) follow(simulated *sim.Sim, server *session) (run jobRun, err error) {
	began := time.Now()
	for next := j.call; next.arguments != ""; {
		before := len(simulated.Writes())
		result, _, err := server.ask("tools/call", next.params())
		if err != nil {
			return run, fmt.Errorf("%s: %w", j.name, err)
		}
		answer, writes := result.Get("content.0.text").Str, simulated.Writes()
		if len(writes) == before {
			return run, fmt.Errorf("%s: a call made no progress: %.400s", j.name, answer)
		}
		run.took, run.toFirstWrite, run.writes = time.Since(began), writes[0].Arrived.Sub(began), append(run.writes, len(writes)-before)
		next.arguments = gjson.Get(answer, "continue").Raw
	}
	return run, nil
}

func (b *bench) jobs() error {
	jobs := []job{bulkSnapshot, drain, groupRule, provision, restore}
	runs := make([]struct{ fenced, free, busy jobRun }, len(jobs))
	var group errgroup.Group
	for i, j := range jobs {
		group.Go(func() (err error) { runs[i].fenced, err = b.runJob(j, 0, tagFence); return err })
		group.Go(func() (err error) { runs[i].free, err = b.runJob(j, 0); return err })
		group.Go(func() (err error) { runs[i].busy, err = b.runJob(j, busyWorkers, tagFence); return err })
		// The processes would otherwise slow each other as they start.
		time.Sleep(time.Second)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	at := fmt.Sprintf(", at %s a request", b.delay)
	firstWrite := func(j job, run jobRun, limit float64) {
		b.report.goal(j.name+at, run.String(), run.toFirstWrite.Seconds(), limit, " s to the first write")
	}
	snapshots, moves := runs[0].fenced, runs[1].fenced
	firstWrite(bulkSnapshot, snapshots, 15)
	b.report.goal("Calls for that", fmt.Sprint(len(snapshots.writes)), float64(len(snapshots.writes)), 1, "")
	firstWrite(drain, moves, 20)
	b.report.row("Moves in its first call", fmt.Sprint(moves.writes[0]), "at least 35", moves.writes[0] >= 35)
	firstWrite(groupRule, runs[2].fenced, 30)
	for i, j := range jobs {
		// A rule is one request, and no job: any look by the fence doubles it.
		if j.name != groupRule.name {
			b.report.ratio(j.name+", against the same without the fence", runs[i].fenced.took, runs[i].free.took, 2)
		}
	}
	for i, j := range jobs {
		b.report.context(j.name+", three requests at a time", runs[i].busy.String())
	}
	return nil
}
