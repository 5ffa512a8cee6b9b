package gate_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

const (
	// modern exists only in version 3. tune takes turbo in 3, and choke in 2.
	modern = "POST /modern"
	tune   = "POST /tune"
)

func running(t *testing.T, version string) *rig {
	r := newRig(t)
	r.answer("GET /version", data(`{"version":"`+version+`"}`))
	return r
}

func TestMajorIsTheNearestVendoredOneAndIsReadOnce(t *testing.T) {
	for version, want := range map[string]int{"1.9": 2, "2.4.1": 2, "3.0": 3, "10.1": 3, "next": 3} {
		r := running(t, version)
		for range 2 {
			if got, err := r.open(generic).Major(t.Context()); got != want || err != nil {
				t.Errorf("%s is taken for %d (%v), want %d", version, got, err, want)
			}
		}
		r.wantSent("GET /version")
	}
}

func TestOnlyAGenericCallIsHeldToTheClustersVersion(t *testing.T) {
	for _, c := range []struct {
		name, version     string
		terms             gate.Terms
		operation, params string
		want              gate.Limit
		says              string
		sent              []string
	}{
		{"an operation that it has", "3.0", generic, modern, "", passes, "", []string{"GET /version", modern}},
		{"an operation that it lacks", "2.0", generic, modern, "", gate.LimitArguments, "exists only in Thingamy 3", []string{"GET /version"}},
		{"a parameter that it has", "2.0", generic, tune, "choke=1", passes, "", []string{"GET /version", tune + "?choke=1"}},
		{"a parameter that it lacks", "2.0", generic, tune, "turbo=1", gate.LimitArguments, "that of Thingamy 2: turbo", []string{"GET /version"}},
		{"what no one version takes", "2.0", generic, tune, "choke=1&turbo=1", gate.LimitArguments, "", nil},
		{"the faults against the nearest version", "3.0", generic, tune, "choke=1&level=high", gate.LimitArguments, "not sent: level", nil},
		{"what all versions share", "2.0", generic, stop, "id=7", passes, "", []string{"POST /things/7/stop"}},
		{"a tool's own request", "3.0", gate.Terms{}, tune, "choke=1", passes, "", []string{tune + "?choke=1"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := running(t, c.version)
			wantEnd(t, r.do(c.terms, request(c.operation, c.params)), c.want, c.says)
			r.wantSent(c.sent...)
		})
	}
}

func TestAVersionThatCannotBeReadStopsTheRequestAndIsAskedAgain(t *testing.T) {
	r := newRig(t)
	r.answer("GET /version", failure(http.StatusForbidden, "no"))
	wantEnd(t, r.do(generic, request(modern, "")), client.KindForbidden)
	r.answer("GET /version", data(`{"version":"3.0"}`))
	wantEnd(t, r.do(generic, request(modern, "")), passes)
	r.wantSent("GET /version", "GET /version", modern)
}

func TestAFailureNamesTheVersionThatWouldHaveWorked(t *testing.T) {
	notImplemented := failure(http.StatusNotImplemented, "no such method")
	rejects := func(name string) http.HandlerFunc {
		return body(http.StatusBadRequest, `{"data":null,"errors":{"`+name+`":"is not welcome"}}`)
	}
	for _, c := range []struct {
		operation, params string
		answer            http.HandlerFunc
		want              client.Kind
		says              string
	}{
		{modern, "", notImplemented, client.KindNotImplemented, "exists only in Thingamy 3"},
		{tune, "", notImplemented, client.KindNotImplemented, ""},
		{tune, "turbo=1", rejects("turbo"), client.KindBadParams, "only Thingamy 3 takes turbo"},
		{tune, "turbo=1&level=1", rejects("level"), client.KindBadParams, ""},
		{modern, "", failure(http.StatusInternalServerError, "it is stuck"), client.KindFailed, ""},
	} {
		r := newRig(t)
		r.answer(c.operation, c.answer)
		err := r.do(gate.Terms{}, request(c.operation, c.params))
		if wantEnd(t, err, c.want, c.says); c.says == "" && strings.Contains(err.Error(), "Thingamy") {
			t.Errorf("a version is blamed: %v", err)
		}
	}
}

func TestTheHostsExplanationsAreFetchedOnce(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, answer := range map[string]http.HandlerFunc{
		"Lists things.": body(http.StatusOK, `const api = [{"path":"/things","info":{"GET":{"description":"Lists things."}}}];`),
		"":              body(http.StatusOK, "nothing of the kind"),
	} {
		r := newRig(t)
		r.answer("GET /docs.js", answer)
		// All calls share the result, so the first one's end may not spoil it.
		for _, ctx := range []context.Context{ended, t.Context()} {
			if texts, err := r.Explanations(ctx); texts[list][""] != want || (err != nil) != (want == "") {
				t.Errorf("got %v, %v, want %q", texts, err, want)
			}
		}
		r.wantSent("GET /docs.js")
	}
}
