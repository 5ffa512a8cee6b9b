package gate_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

func TestWhatNeedsAConfirmation(t *testing.T) {
	for _, c := range []struct {
		name              string
		confirm           gate.Confirm
		operation, params string
		// loses is empty where the request needs no confirmation.
		loses, sent string
	}{
		{"a harmless write", gate.ConfirmDestructive, stop, "id=7", "", "POST /things/7/stop"},
		{"a harmless write of tier all", gate.ConfirmDestructive, edit, "id=7&owner=bob", "", "PUT /things/7?owner=bob"},
		{"a deletion", gate.ConfirmDestructive, remove, "id=7", "the thing is gone", "DELETE /things/7"},
		{"a destructive parameter", gate.ConfirmDestructive, halt, "id=7&force=1", "unsaved work is lost (force)", "POST /things/7/halt?force=1&timeout=60"},
		{"a parameter that is not listed", gate.ConfirmDestructive, edit, "id=7&unlisted=1", "unlisted is not among", "PUT /things/7?unlisted=1"},
		{"privileged: tier all", gate.ConfirmPrivileged, edit, "id=7&owner=bob", "highest risk level (owner)", "PUT /things/7?owner=bob"},
		{"privileged: a read of tier all", gate.ConfirmPrivileged, readFile, "id=7", "highest risk level", "GET /things/7/file"},
		{"privileged: tier lifecycle", gate.ConfirmPrivileged, stop, "id=7", "", "POST /things/7/stop"},
		{"exempt: a deletion", gate.ConfirmExempt, remove, "id=7", "", "DELETE /things/7"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, op := newRig(t), request(c.operation, c.params)
			err := r.do(gate.Terms{Confirm: c.confirm}, op)
			if c.loses != "" {
				wantEnd(t, err, unconfirmed, c.loses)
				r.wantSent()
				err = r.do(gate.Terms{Confirm: c.confirm, Confirmed: true}, op)
			}
			wantEnd(t, err, passes)
			r.wantSent(c.sent)
			r.wantAudit("request", "result done")
		})
	}
}

func TestDestructiveAsksOnlyThePolicy(t *testing.T) {
	r := newRig(t, refusing)
	for params, want := range map[string]bool{"id=7": false, "id=7&force=1": true, "force=1": false} {
		if got := r.open(generic).Destructive(request(halt, params)); got != want {
			t.Errorf("%s: got %v", params, got)
		}
	}
	r.wantSent()
}

func TestAnApprovalHoldsOnlyForTheRequestThatWasShown(t *testing.T) {
	r := newRig(t)
	question, asked := errors.AsType[*gate.Unconfirmed](r.do(generic, request(remove, "id=7&purge=1")))
	if !asked {
		t.Fatal("no question")
	}
	approved := gate.Terms{Approved: []string{question.Steps[0].Key()}}
	for _, other := range []gate.Request{request(remove, "id=8&purge=1"), request(remove, "id=7"), request(remove, "id=7&purge=0"), request(halt, "id=7&force=1")} {
		wantEnd(t, r.do(approved, other), unconfirmed)
	}
	wantEnd(t, r.do(approved, request(remove, "id=7&purge=1")), passes)
	r.wantSent("DELETE /things/7?purge=1")
}

func TestDoubtHoldsBackOnlyDestructiveWrites(t *testing.T) {
	for name, c := range map[string]struct {
		terms gate.Terms
		sent  string
	}{
		"confirmed": {gate.Terms{Confirmed: true}, "POST /things/7/stop"},
		"exempt":    {gate.Terms{Confirm: gate.ConfirmExempt}, "POST /things/7/stop"},
		"a dry run": {gate.Terms{DryRun: true}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			call := r.open(c.terms)
			call.Doubtf("another may be named %s", "web")
			wantEnd(t, errorOf(call.Do(t.Context(), request(remove, "id=7"))), gate.LimitArguments, "another may be named web")
			wantEnd(t, errorOf(call.Do(t.Context(), request(stop, "id=7"))), passes)
			r.wantSent(c.sent)
		})
	}
}

func TestADryRunReadsAndRecordsItsWrites(t *testing.T) {
	r := newRig(t)
	call := r.open(gate.Terms{DryRun: true})
	for _, op := range []gate.Request{request(remove, "id=8"), request(edit, "id=7&name=prod&licence=L-123456"), request(remove, "id=6")} {
		if reply, err := call.Do(t.Context(), op); err != nil || string(reply.Data) != "null" {
			t.Fatalf("got %s, %v", reply.Data, err)
		}
	}
	wantEnd(t, errorOf(call.Do(t.Context(), request(read, "id=7"))), passes)
	r.wantAudit()
	// The fence takes the new name as given.
	wantEnd(t, errorOf(call.Do(t.Context(), request(stop, "id=7"))), gate.LimitFence)
	r.wantSent("GET /things/7")
	if call.Wrote() {
		t.Error("it says that it wrote")
	}

	call.SortSteps(func(step gate.Step) int { return map[string]int{"PUT": 1, "DELETE": 2}[step.Method] })
	var shown []string
	for _, step := range call.Steps() {
		shown = append(shown, strings.Join([]string{step.Method, step.Path, step.Params.Get("licence"), step.Summary, step.Loses}, "|"))
	}
	wantList(t, "the steps are", shown,
		"PUT|/things/7|"+redact.Mask+"|Change a thing|", "DELETE|/things/8||Delete a thing|the thing is gone", "DELETE|/things/6||Delete a thing|the thing is gone")
	if whole := call.Steps()[0].Request.Params.Encode(); whole != "id=7&licence=L-123456&name=prod" {
		t.Errorf("the step is about %s", whole)
	}
}

func TestAQuestionHidesSecretsInItsWarnings(t *testing.T) {
	call := newRig(t).open(generic)
	call.Warnf("its notes say password=hunter22")
	wantEnd(t, errorOf(call.Do(t.Context(), request(remove, "id=7"))), unconfirmed, "password="+redact.Mask)
}

func TestTheObjectOfAStep(t *testing.T) {
	for operation, want := range map[string]bool{edit: true, remove: true, "POST /things": false, "DELETE /things/{id}/cache": false} {
		method, _, _ := strings.Cut(operation, " ")
		step := gate.Step{Method: method, Request: request(operation, "id=7&purge=1")}
		witness, exists := step.Object(things())
		if exists != want || exists && (witness.Operation != read || witness.Params.Encode() != "id=7") || !step.Request.Params.Has("purge") {
			t.Errorf("%s has %+v (%v), and is left as %v", operation, witness, exists, step.Request)
		}
	}
}

func TestWitnessesTellWhetherTheTargetIsTheSame(t *testing.T) {
	first, second := data(`{"name":"web","digest":"a"}`), data(`{"name":"web","digest":"b"}`)
	missing, forbidden := failure(http.StatusNotFound, "no such thing"), failure(http.StatusForbidden, "no")
	for _, c := range []struct {
		name, of      string
		before, after http.HandlerFunc
		says          string
	}{
		{"the same", "thing 7", first, first, ""},
		{"other settings", "thing 7", first, second, "thing 7 has other settings"},
		{"other settings of what has no name", "", first, second, "the target has changed"},
		{"gone", "thing 7", first, missing, "the target has changed"},
		{"its id was taken", "thing 7", missing, data(`{"name":"new"}`), "the target has changed"},
		{"hidden both times", "thing 7", forbidden, forbidden, ""},
		{"a lost reply", "thing 7", first, hangUp, "thing 7 cannot be told from another"},
		{"lost replies about what has no name", "", hangUp, hangUp, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.answer("GET /things/7", c.before)
			witnesses, err := r.open(generic).Witnesses(t.Context(), []gate.Witness{witness("8", ""), witness("7", c.of)})
			wantEnd(t, err, passes)
			r.answer("GET /things/7", c.after)
			if err := r.open(generic).Recognise(t.Context(), witnesses); (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %v, want %q", err, c.says)
			}
		})
	}
}

func witness(id, of string) gate.Witness {
	return gate.Witness{Operation: read, Params: request(read, "id="+id).Params, Of: of}
}

func TestAWitnessIsReadOnceAndMayNotBeLost(t *testing.T) {
	r, twice := newRig(t), []gate.Witness{witness("7", "thing 7"), witness("7", "")}
	wantEnd(t, errorOf(r.open(generic).Witnesses(t.Context(), twice)), passes)
	r.wantSent("GET /things/7")
	r.answer("GET /things/7", hangUp)
	wantEnd(t, errorOf(r.open(generic).Witnesses(t.Context(), twice)), client.KindUnreachable, "thing 7 cannot be told")
}
