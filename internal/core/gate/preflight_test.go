package gate_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// refusing is a preflight that refuses to work on the things broken and prod.
var refusing = looking(func(ctx context.Context, cluster gate.Reader, draft *gate.Draft) error {
	id := draft.Params.Get("id")
	if id == "broken" || id == "prod" {
		return gate.Refusef("it would not survive")
	}
	return errorOf(cluster.Lookup(ctx, request(read, "id="+id)))
})

func TestAPreflightComesBeforeTheWriteAndAfterTheLimits(t *testing.T) {
	for _, c := range []struct {
		name, id string
		terms    gate.Terms
		want     gate.Limit
		sent     []string
	}{
		{"it passes", "7", generic, passes, []string{"GET /things/7", "POST /things/7/move"}},
		{"a dry run looks too", "7", gate.Terms{DryRun: true}, passes, []string{"GET /things/7"}},
		{"it refuses", "broken", generic, gate.LimitArguments, nil},
		{"the fence's refusal comes first", "prod", generic, gate.LimitFence, nil},
		{"the tier spares the look", "7", atRead, gate.LimitTier, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, refusing)
			wantEnd(t, r.do(c.terms, request(move, "id="+c.id)), c.want)
			r.wantSent(c.sent...)
		})
	}
}

func TestWhatAPreflightCompletesIsJudgedAnew(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        gate.Limit
		sent        string
	}{
		{"target", "b", passes, "POST /things/7/move?target=b"},
		{"owner", "bob", gate.LimitTier, ""},
		{"script", "a", gate.LimitPolicy, ""},
		{"colour", "red", gate.LimitArguments, ""},
		{"id", "prod", gate.LimitFence, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, drafting(func(d *gate.Draft) { d.Params.Set(c.name, c.value) }))
			wantEnd(t, r.do(atLifecycle, request(move, "id=7")), c.want)
			r.wantSent(c.sent)
		})
	}
}

func TestHazards(t *testing.T) {
	const why = "its power is cut"
	person := gate.Terms{PersonConfirms: true}
	for _, c := range []struct {
		name    string
		confirm gate.HazardConfirm
		option  option
		terms   gate.Terms
		want    gate.Limit
		warning string
	}{
		{"for nobody", gate.ByNobody, nil, person, passes, ""},
		{"for a person, where an argument confirms", gate.ByPerson, nil, generic, passes, why},
		{"for a person, where one confirms", gate.ByPerson, nil, person, unconfirmed, ""},
		{"for anyone", gate.ByAnyone, nil, generic, unconfirmed, ""},
		{"confirmed", gate.ByAnyone, nil, gate.Terms{Confirmed: true}, passes, ""},
		{"in an exempt tool", gate.ByAnyone, nil, gate.Terms{Confirm: gate.ConfirmExempt}, passes, ""},
		{"a denied tool's effect", gate.ByNobody, denying(stop, "stop_thing"), gate.Terms{Confirmed: true}, gate.LimitPolicy, ""},
		{"beside another denied tool", gate.ByNobody, denying(remove, "delete_thing"), generic, passes, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			hazard := gate.Hazard{AmountsTo: []string{stop}, Why: why, Confirm: c.confirm}
			r := newRig(t, c.option, drafting(func(d *gate.Draft) {
				if binds := d.Binds(hazard); binds != (c.want != passes) {
					t.Errorf("Binds says %v", binds)
				}
				d.Raise(hazard)
			}))
			call := r.open(c.terms)
			if _, err := call.Do(t.Context(), request(move, "id=7")); c.want == passes {
				wantEnd(t, err, passes)
				r.wantSent("POST /things/7/move")
			} else {
				wantEnd(t, err, c.want, why)
				r.wantSent()
			}
			warnings, _ := call.Warnings()
			wantList(t, "the warnings are", warnings, c.warning)
		})
	}
}

func TestAQuestionAndAResultSayAllThatWasFoundOnce(t *testing.T) {
	r := newRig(t, drafting(func(d *gate.Draft) {
		d.Warnf("dry run is %v", d.DryRun())
		d.Unchecked = append(d.Unchecked, "its neighbours")
		for range 2 {
			d.Raise(gate.Hazard{Why: "its twin goes too", Confirm: gate.ByAnyone})
		}
	}))
	call := r.open(gate.Terms{DryRun: true})
	call.Warnf("the host is %s", "old")
	for range 2 {
		wantEnd(t, errorOf(call.Do(t.Context(), request(halt, "id=7&force=1"))), passes)
	}
	const loses = "unsaved work is lost; its twin goes too (force); the host is old; dry run is true; not checked: its neighbours"
	if got := call.Steps()[1].Loses; got != loses {
		t.Errorf("the question says %q", got)
	}
	warnings, unchecked := call.Warnings()
	wantList(t, "the warnings are", warnings, "the host is old", "dry run is true")
	wantList(t, "unchecked is", unchecked, "its neighbours")
}

func TestOnlyWhatIsSentIsJudgedOnFreshFacts(t *testing.T) {
	do := func(call *gate.Passage, ctx context.Context, op gate.Operation) error {
		return errorOf(call.Do(ctx, op))
	}
	foresee := func(call *gate.Passage, ctx context.Context, op gate.Operation) error { return call.Foresee(ctx, op) }
	for _, c := range []struct {
		name      string
		terms     gate.Terms
		act       func(*gate.Passage, context.Context, gate.Operation) error
		operation string
		told      []string
	}{
		{"a write, with its defaults", generic, do, halt, []string{"fresh id=7&timeout=60", "sending"}},
		{"a write in a dry run", gate.Terms{DryRun: true}, do, stop, []string{"shared id=7"}},
		{"a high read in a dry run", gate.Terms{DryRun: true}, do, readFile, []string{"fresh id=7", "sending"}},
		{"a check", generic, (*gate.Passage).Check, stop, []string{"shared id=7"}},
		{"a plan", generic, foresee, stop, []string{"shared id=7"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			wantEnd(t, c.act(r.open(c.terms), t.Context(), request(c.operation, "id=7")), passes)
			wantList(t, "the fence was told", r.fence.told, c.told...)
		})
	}
}

func TestForeseeJudgesEachStepAfterThoseBeforeIt(t *testing.T) {
	protect, stop7 := request(edit, "id=7&name=prod"), request(stop, "id=7")
	for _, c := range []struct {
		name        string
		first, then gate.Request
		want        gate.Limit
		sent        string
	}{
		{"a sound job", stop7, protect, passes, ""},
		{"a step that an earlier one fences", protect, stop7, gate.LimitFence, ""},
		{"a later step above the tier", stop7, request(remove, "id=7"), gate.LimitTier, ""},
		{"a later step's preflight looks", stop7, request(move, "id=7"), passes, "GET /things/7"},
		{"a later step's preflight refuses", stop7, request(move, "id=broken"), gate.LimitArguments, ""},
		{"the first step's preflight waits", request(move, "id=broken"), stop7, passes, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, refusing)
			call := r.open(atLifecycle)
			wantEnd(t, call.Foresee(t.Context(), c.first, c.then), c.want)
			r.wantSent(c.sent)
			// The plan's assumptions are not the call's.
			wantEnd(t, call.Check(t.Context(), stop7), passes)
		})
	}
}

func TestFencedRefusesInTheNameOfTheFence(t *testing.T) {
	fenced := newRig(t).open(generic).Fenced(t.Context(), 7, 100)
	for id, want := range map[int]gate.Limit{7: passes, 100: gate.LimitFence} {
		t.Run(fmt.Sprint(id), func(t *testing.T) { wantEnd(t, fenced[id], want) })
	}
}
