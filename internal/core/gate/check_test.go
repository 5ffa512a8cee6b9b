package gate_test

import (
	"net/url"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

func TestARequestIsSentInWireForm(t *testing.T) {
	for _, c := range []struct{ name, operation, params, sent string }{
		{"a path value leaves the parameters", edit, "id=7&size=2", "PUT /things/7?size=2"},
		{"the whole alphabet", read, "id=aZ9-_.:@", "GET /things/aZ9-_.:@"},
		{"a default", halt, "id=7", "POST /things/7/halt?timeout=60"},
		{"a value in place of the default", halt, "id=7&timeout=5", "POST /things/7/halt?timeout=5"},
		{"an inner encoding", edit, "id=7&keys=a+b/c", "PUT /things/7?keys=a%2520b%252Fc"},
		{"an inner encoding that is there already", edit, "id=7&keys=a%2520b", "PUT /things/7?keys=a%2520b"},
		{"free text beyond ASCII", edit, "id=7&note=ü+x", "PUT /things/7?note=%C3%BC+x"},
		{"the mask in a read", read, "id=7&note=" + redact.Mask, "GET /things/7?note=" + url.QueryEscape(redact.Mask)},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, given := newRig(t), request(c.operation, c.params)
			wantEnd(t, r.do(gate.Terms{}, given), passes)
			r.wantSent(c.sent)
			if got, want := given.Params.Encode(), request(c.operation, c.params).Params.Encode(); got != want {
				t.Errorf("the caller's parameters became %s", got)
			}
		})
	}
}

func TestBadArgumentsAreNotSent(t *testing.T) {
	for _, c := range []struct{ name, operation, params, says string }{
		{"an unknown operation", "GET /nothing", "", "no operation GET /nothing"},
		{"an unknown parameter", edit, "id=7&colour=red", "colour"},
		{"a wrong type", edit, "id=7&size=big", "size"},
		{"below the minimum", edit, "id=7&size=0", "size"},
		{"NUL", edit, "id=7&note=a%00b", "note holds a NUL"},
		{"NUL in a read", read, "id=7&note=a%00b", "note holds a NUL"},
		{"beyond ASCII", edit, "id=7&name=ü", "name is not plain ASCII"},
		{"the mask", edit, "id=7&note=was+" + redact.Mask, "note holds a redacted value"},
		{"no path value", remove, "", "one value for id"},
		{"an empty path value", remove, "id=", "one value for id"},
		{"two path values", remove, "id=7&id=8", "one value for id"},
		{"what the product words better", remove, "id=odd/7", "did you mean even?"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			wantEnd(t, r.do(gate.Terms{Generic: true, Confirmed: true}, request(c.operation, c.params)), gate.LimitArguments, c.says)
			r.wantSent()
			r.wantAudit("refusal arguments")
		})
	}
}

func TestAPathValueCannotAddressAnotherOperation(t *testing.T) {
	r := newRig(t)
	for _, id := range []string{".", "..", "...", "7/stop", "7%2Fstop", "7?x=", "7#", "7;x", `7\x`, "7 ", "7\n", "7!", "ü", "{id}"} {
		t.Run(id, func(t *testing.T) {
			wantEnd(t, r.do(gate.Terms{}, request(edit, "id="+url.QueryEscape(id))), gate.LimitArguments, "id is not a valid name")
		})
	}
	r.wantSent()
}

func TestAProbeKeepsTheFirstBadArgumentAndLeavesNoTrace(t *testing.T) {
	r := newRig(t)
	probe := r.Probe(filled(gate.Terms{}))
	for _, op := range []gate.Request{request(stop, "id=7"), request(read, "id=7"), request("POST /shell", "")} {
		if errorOf(probe.Do(t.Context(), op)) == nil {
			t.Errorf("%s passed", op.Operation)
		}
	}
	wantEnd(t, probe.BadArguments(), passes)
	if errorOf(probe.Lookup(t.Context(), request(read, "id=7"))) == nil {
		t.Error("a look-up passed")
	}
	_, _ = probe.Do(t.Context(), request(edit, "id=7&size=big"))
	_, _ = probe.Do(t.Context(), request(edit, "id=7&colour=red"))
	wantEnd(t, probe.BadArguments(), gate.LimitArguments, "size")
	r.wantSent()
	r.wantAudit()
}
