package gate_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// wipe is marked as a write, and differs in that from readFile, a GET of the same tier.
const wipe = "GET /things/{id}/wipe"

func TestAGETThatWritesMeetsTheLimitsOfAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		change option
		terms  gate.Terms
		params string
		want   gate.Limit
		says   string
	}{
		"the risk level":    {nil, gate.Terms{Tier: catalog.TierLifecycle}, "id=7", gate.LimitTier, "needs risk level all"},
		"a tool that reads": {nil, gate.Terms{ReadOnly: true}, "id=7", gate.LimitTier, "is a write"},
		"the fence":         {nil, gate.Terms{}, "id=prod", gate.LimitFence, "it is protected"},
		"a denied tool":     {denying("wipe_thing", "wipe_thing"), gate.Terms{}, "id=7", gate.LimitPolicy, "does what wipe_thing does"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.change)
			wantEnd(t, r.do(c.terms, request(wipe, c.params)), c.want, c.says)
			r.wantSent()
			r.wantAudit("refusal " + string(c.want))
		})
	}
}

func TestAGETThatWritesIsConfirmedAndCounted(t *testing.T) {
	r := newRig(t, writesPerMinute(1))
	wantEnd(t, r.do(gate.Terms{}, request(wipe, "id=7&all=1")), unconfirmed)
	wantEnd(t, r.do(gate.Terms{Confirmed: true}, request(wipe, "id=7&all=1")), passes)
	wantEnd(t, r.do(gate.Terms{}, request(wipe, "id=8")), gate.LimitRate)
	wantEnd(t, r.do(gate.Terms{}, request(readFile, "id=8")), passes)
	r.wantSent("GET /things/7/wipe?all=1", "GET /things/8/file")
}

func TestADryRunSendsAPlainGETButNotOneThatWrites(t *testing.T) {
	r := newRig(t)
	call := r.open(gate.Terms{DryRun: true})
	wantEnd(t, errorOf(call.Do(t.Context(), request(read, "id=7"))), passes)
	wantEnd(t, errorOf(call.Do(t.Context(), request(wipe, "id=7"))), passes)
	r.wantSent("GET /things/7")
	r.wantAudit()
	if steps := call.Steps(); len(steps) != 1 || steps[0].Method+" "+steps[0].Path != "GET /things/7/wipe" {
		t.Errorf("the plan is %+v", steps)
	}
}

// The generator refuses such a policy, but the gate does not count on that.
func TestAGETThatWritesIsNoLookupWhateverItsTier(t *testing.T) {
	r := newRig(t)
	wantEnd(t, errorOf(r.open(gate.Terms{}).Lookup(t.Context(), request("GET /misfiled", ""))), gate.LimitPolicy, "not a plain read")
	r.wantSent()
}

func TestAGETThatWritesNeedsNoDataInItsReply(t *testing.T) {
	r := newRig(t)
	r.answer("GET /things/7/wipe", data("null"))
	wantEnd(t, r.do(gate.Terms{}, request(wipe, "id=7")), passes)
	r.wantAudit("request", "result done")
}

func TestALostReplyRepeatsAPlainGETButNotOneThatWrites(t *testing.T) {
	r := newRig(t)
	r.answer("GET /things/7/file", hangUp)
	r.answer("GET /things/7/wipe", hangUp)
	call := r.open(gate.Terms{})
	wantEnd(t, errorOf(call.Do(t.Context(), request(readFile, "id=7"))), client.KindUnreachable)
	r.wantSent("GET /things/7/file", "GET /things/7/file")
	if call.Wrote() {
		t.Error("a read keeps the call from being run again")
	}

	// The read leaves a connection open, as most calls do before they write.
	wantEnd(t, errorOf(call.Do(t.Context(), request(read, "id=7"))), passes)
	wantEnd(t, errorOf(call.Do(t.Context(), request(wipe, "id=7"))), client.KindUnreachable, "may have happened")
	r.wantSent("GET /things/7", "GET /things/7/wipe")
	r.wantAudit("request", "result failed", "request", "result unknown")
	if !call.Wrote() {
		t.Error("the call could be run again")
	}
}
