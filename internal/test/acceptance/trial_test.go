package acceptance

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const scenarioPatience = 30 * time.Minute

type scenario struct {
	name string
	play func(*trial)
}

// trial is one scenario under way. It does not report to a testing.T, so that the suite's own tests can watch one fail.
type trial struct {
	*suite
	// server is the program, with a write scope of the suite's ids.
	*server
	ctx      context.Context
	log      func(...any)
	result   outcome
	stepName string
	cleanups []func() error
}

// A scenario leaves a step by panicking with one of these.
type (
	skipping struct{ reason string }
	givingUp struct{}
)

// run plays a scenario, and then removes what it has made, however it ended.
func (s *suite) run(ctx context.Context, next scenario, log func(...any)) (result outcome) {
	ctx, cancel := context.WithTimeout(ctx, scenarioPatience)
	defer cancel()
	t := &trial{suite: s, ctx: ctx, log: log, result: outcome{name: next.name}, stepName: "set-up"}
	began := time.Now()
	defer func() {
		switch reason := recover().(type) {
		case nil, givingUp:
		case skipping:
			t.noteSkip(reason)
		default:
			t.failf("the suite itself broke: %v", reason)
		}
		t.stepName = "cleaning up"
		for _, cleanup := range slices.Backward(t.cleanups) {
			if err := cleanup(); err != nil {
				t.failf("remove this by hand: %v", err)
			}
		}
		result, result.took = t.result, time.Since(began)
	}()
	t.must(s.api.logIn())
	t.server = t.serve(map[string]string{"PROXMOX_WRITE_SCOPE": s.ownIDs()})
	next.play(t)
	return
}

// step runs one claim. A skip ends only the step, and a fatal failure the scenario.
func (t *trial) step(name string, body func()) {
	t.stepName = name
	began, failures := time.Now(), len(t.result.failures)
	defer func() {
		switch reason := recover().(type) {
		case nil:
			if len(t.result.failures) == failures {
				t.result.passedSteps++
				t.log(fmt.Sprintf("ok: %s (%s)", name, time.Since(began).Round(time.Second/10)))
			}
		case skipping:
			t.noteSkip(reason)
		default:
			panic(reason)
		}
		t.stepName = "after " + name
	}()
	body()
}

func (t *trial) noteSkip(skip skipping) {
	line := t.withoutSecrets(t.stepName + ": " + skip.reason)
	t.result.skips = append(t.result.skips, line)
	t.log("skipped: " + line)
}

// needs skips the step, or outside of one the rest of the scenario, unless the cluster has what it takes.
func (t *trial) needs(has bool, reason string) {
	if !has {
		panic(skipping{reason})
	}
}

func (t *trial) needsClusterChanges() {
	t.needs(t.changeCluster, "it changes the cluster's own settings, which ACCEPTANCE_CHANGE_CLUSTER=yes allows")
}

func (t *trial) needsSecondNode() string {
	t.needs(len(t.nodes) > 1, "no second node has the storage and the bridge")
	return t.nodes[1]
}

func (t *trial) needsBackupStorage() string {
	name := t.backupStorage()
	t.needs(name != "", "ACCEPTANCE_STORAGE names no storage for backups")
	return name
}

// later adds to what is undone at the end, last first.
func (t *trial) later(cleanup func() error) { t.cleanups = append(t.cleanups, cleanup) }

func (t *trial) failf(format string, values ...any) {
	line := fmt.Sprintf("%s: %.1200s", t.stepName, t.withoutSecrets(fmt.Sprintf(format, values...)))
	t.result.failures = append(t.result.failures, line)
	t.log("FAILED: " + line)
}

func (t *trial) fatalf(format string, values ...any) {
	t.failf(format, values...)
	panic(givingUp{})
}

func (t *trial) must(err error) {
	if err != nil {
		t.fatalf("%v", err)
	}
}

// same compares two values as they print.
func (t *trial) same(what string, got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.failf("%s is %q, and should be %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (t *trial) contains(what string, got any, part string) {
	if !strings.Contains(fmt.Sprint(got), part) {
		t.failf("%s lacks %q: %v", what, part, got)
	}
}

func (t *trial) lacks(what string, got any, part string) {
	if strings.Contains(fmt.Sprint(got), part) {
		t.failf("%s holds %q: %v", what, part, got)
	}
}

// eventually is for what Proxmox does in its own time. The effect of a tool that has answered is checked at once.
func (t *trial) eventually(what string, condition func() bool) {
	if !await(t.ctx, condition) {
		t.fatalf("gave up waiting until %s", what)
	}
}

// get asks Proxmox directly.
func (t *trial) get(path string) gjson.Result {
	t.must(t.ctx.Err())
	data, err := t.api.get(path)
	t.must(err)
	return data
}

// prepare changes something directly, to set the scene.
func (t *trial) prepare(method, path string, params form) {
	t.must(t.ctx.Err())
	t.must(t.api.change(method, path, params))
}

// willMake arranges for an object of the cluster to be removed at the end. It must not exist yet.
func (t *trial) willMake(path string) {
	if t.exists(path) {
		t.fatalf("%s exists already", path)
	}
	t.later(func() error {
		if !t.exists(path) {
			return nil
		}
		return t.api.change(http.MethodDelete, path, nil)
	})
}

// with returns the arguments and more.
func (a args) with(more args) args {
	all := args{}
	maps.Copy(all, a)
	maps.Copy(all, more)
	return all
}
