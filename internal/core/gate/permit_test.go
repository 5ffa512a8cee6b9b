package gate_test

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

var (
	atRead      = gate.Terms{Tier: catalog.TierRead}
	atLifecycle = gate.Terms{Tier: catalog.TierLifecycle}
	generic     = gate.Terms{Generic: true}
)

func cappedAtLifecycle(o *gate.Options) { o.Tier = catalog.TierLifecycle }
func withAgent(o *gate.Options)         { o.Toolsets = []string{"agent"} }
func withoutRedaction(o *gate.Options)  { o.Redactor = redactor(false) }

func TestWhatTheLimitsRefuse(t *testing.T) {
	for _, c := range []struct {
		name              string
		option            option
		terms             gate.Terms
		operation, params string
		limit             gate.Limit
		says              string
	}{
		{"an unreviewed operation", nil, generic, "POST /unreviewed", "", gate.LimitPolicy, "not been reviewed"},
		{"a denied operation", nil, generic, "POST /shell", "", gate.LimitPolicy, "opens a shell"},
		{"an unreviewed parameter", nil, generic, edit, "id=7&novel=1", gate.LimitPolicy, "novel"},
		{"a refused parameter", nil, generic, edit, "id=7&script=a", gate.LimitPolicy, "refused at every level: script"},
		{"an undeclared write", nil, gate.Terms{Operations: []string{halt}}, stop, "id=7", gate.LimitPolicy, "does not declare"},
		{"an undeclared read", nil, gate.Terms{Operations: []string{halt}}, read, "id=7", gate.LimitPolicy, "does not declare"},

		{"a write at read", nil, atRead, stop, "id=7", gate.LimitTier, "needs risk level lifecycle, but this call has read"},
		{"a deletion at lifecycle", nil, atLifecycle, remove, "id=7", gate.LimitTier, "needs risk level all"},
		{"a read above the tier", nil, atLifecycle, readFile, "id=7", gate.LimitTier, "needs risk level all"},
		{"a parameter that raises the tier", nil, atLifecycle, edit, "id=7&owner=bob", gate.LimitTier, "because of owner"},
		{"a parameter that is not listed", nil, atLifecycle, edit, "id=7&unlisted=1", gate.LimitTier, "because of unlisted"},
		{"above the cluster's tier", cappedAtLifecycle, generic, remove, "id=7", gate.LimitTier, "this call has lifecycle"},
		{"a write of a tool that reads", nil, gate.Terms{ReadOnly: true}, stop, "id=7", gate.LimitTier, "only reads"},
		{"a dry run above the tier", nil, gate.Terms{Tier: catalog.TierRead, DryRun: true}, stop, "id=7", gate.LimitTier, ""},

		{"a toolset that is off", nil, generic, run, "id=7", gate.LimitPolicy, "toolset agent"},
		{"a toolset that a parameter needs", nil, generic, read, "id=7&inside=1", gate.LimitPolicy, "toolset agent"},
		{"what cannot be redacted", nil, generic, read, "id=7&raw=1", gate.LimitPolicy, "while redaction is on"},

		{"a denied tool's operation", denying(stop, "stop_thing"), generic, stop, "id=7", gate.LimitPolicy, "denied stop_thing"},
		{"what amounts to it", denying(stop, "stop_thing"), generic, halt, "id=7&force=1", gate.LimitPolicy, "what stop_thing does"},
		{"a denied tool's work", denying("drop_part", "drop_part"), generic, edit, "id=7&delete=a", gate.LimitPolicy, "what drop_part does"},
		{"the same by a tool that declares it", denying("drop_part", "drop_part"), gate.Terms{}, edit, "id=7&delete=a", gate.LimitPolicy, "what drop_part does"},
		{"the work that is left over", denying("edit_thing", "edit_thing"), generic, edit, "id=7&delete=a&size=2", gate.LimitPolicy, "what edit_thing does"},
		{"a denied tool's read", denying("read_file", "read_file"), generic, readFile, "id=7", gate.LimitPolicy, "what read_file does"},

		{"a protected thing", nil, generic, stop, "id=prod", gate.LimitFence, "POST /things/prod/stop is refused: it is protected"},
		{"a read inside it", nil, generic, readFile, "id=prod", gate.LimitFence, "it is protected"},
		{"a dry run on it", nil, gate.Terms{DryRun: true}, stop, "id=prod", gate.LimitFence, "it is protected"},
		{"the tier before the fence", nil, atRead, stop, "id=prod", gate.LimitTier, ""},
		{"the fence before the question", nil, generic, remove, "id=prod", gate.LimitFence, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, op := newRig(t, c.option), request(c.operation, c.params)
			wantEnd(t, r.open(c.terms).Check(t.Context(), op), c.limit, c.says)
			wantEnd(t, r.open(c.terms).Foresee(t.Context(), op), c.limit, c.says)
			wantEnd(t, r.do(c.terms, op), c.limit, c.says)
			r.wantSent()
			r.wantAudit("refusal " + string(c.limit))
		})
	}
}

func TestWhatTheLimitsLetPass(t *testing.T) {
	dropPartDenied := func(o *gate.Options) { o.Denied = map[string]string{edit: "drop_part", "drop_part": "drop_part"} }
	for _, c := range []struct {
		name                    string
		option                  option
		terms                   gate.Terms
		operation, params, sent string
	}{
		{"a read at read", nil, atRead, read, "id=7", "GET /things/7"},
		{"a write at its own tier", nil, atLifecycle, edit, "id=7&size=2", "PUT /things/7?size=2"},
		{"a raised write at all", nil, generic, edit, "id=7&owner=bob", "PUT /things/7?owner=bob"},
		{"a declared operation", nil, gate.Terms{Operations: []string{stop}}, stop, "id=7", "POST /things/7/stop"},
		{"a high read of a tool that reads", nil, gate.Terms{ReadOnly: true}, readFile, "id=7", "GET /things/7/file"},
		{"a toolset of the server", withAgent, generic, run, "id=7", "POST /things/7/run"},
		{"a toolset of the tool", nil, gate.Terms{Toolsets: []string{"agent"}}, run, "id=7", "POST /things/7/run"},
		{"raw text without redaction", withoutRedaction, generic, read, "id=7&raw=1", "GET /things/7?raw=1"},
		{"what does not amount to a denied tool", denying(stop, "stop_thing"), generic, halt, "id=7", "POST /things/7/halt?timeout=60"},
		{"other work on a denied tool's operation", dropPartDenied, generic, edit, "id=7&size=2", "PUT /things/7?size=2"},
		{"work that another tool claims", denying("edit_thing", "edit_thing"), generic, edit, "id=7&delete=a", "PUT /things/7?delete=a"},
		{"a denied tool's read by one that declares it", denying("read_file", "read_file"), gate.Terms{}, readFile, "id=7", "GET /things/7/file"},
		{"a plain read of a protected thing", nil, generic, read, "id=prod", "GET /things/prod"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, op := newRig(t, c.option), request(c.operation, c.params)
			wantEnd(t, r.open(c.terms).Check(t.Context(), op), passes)
			r.wantSent()
			wantEnd(t, r.do(c.terms, op), passes)
			r.wantSent(c.sent)
		})
	}
}

func TestCallable(t *testing.T) {
	for _, c := range []struct {
		name      string
		option    option
		operation string
		tier      catalog.Tier
		toolsets  []string
		want      gate.Limit
	}{
		{"at its tier", nil, edit, catalog.TierLifecycle, nil, passes},
		{"below its tier", nil, edit, catalog.TierRead, nil, gate.LimitTier},
		{"above the cluster's tier", cappedAtLifecycle, remove, catalog.TierAll, nil, gate.LimitTier},
		{"unreviewed", nil, "POST /unreviewed", catalog.TierAll, nil, gate.LimitPolicy},
		{"denied", nil, "POST /shell", catalog.TierAll, nil, gate.LimitPolicy},
		{"without its toolset", nil, run, catalog.TierAll, nil, gate.LimitPolicy},
		{"with its toolset", nil, run, catalog.TierAll, []string{"agent"}, passes},
		{"never redactable", nil, "GET /report", catalog.TierAll, nil, gate.LimitPolicy},
		{"held back only for some parameters", nil, read, catalog.TierRead, nil, passes},
		{"wholly a denied tool's work", denying("read_file", "read_file"), readFile, catalog.TierAll, nil, gate.LimitPolicy},
		{"partly a denied tool's work", denying("drop_part", "drop_part"), edit, catalog.TierAll, nil, passes},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantEnd(t, newRig(t, c.option).Callable(c.operation, things().Find(c.operation).Policy, c.tier, c.toolsets), c.want)
		})
	}
}

func TestLookupMakesOnlyPlainReads(t *testing.T) {
	for _, c := range []struct {
		name, operation, params string
		want                    gate.Limit
		sent                    string
	}{
		{"a read that is undeclared, and whose tool is denied", read, "id=7", passes, "GET /things/7"},
		{"a write", stop, "id=7", gate.LimitPolicy, ""},
		{"a write whose policy says read", "POST /misfiled", "", gate.LimitPolicy, ""},
		{"a read above tier read", readFile, "id=7", gate.LimitPolicy, ""},
		{"a read that a parameter raises", read, "id=7&deep=1", gate.LimitPolicy, ""},
		{"a refused parameter", read, "id=7&console=1", gate.LimitPolicy, ""},
		{"a read that needs a toolset, though that is on", read, "id=7&inside=1", gate.LimitPolicy, ""},
		{"a bad path value", read, "id=7/file", gate.LimitArguments, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, withAgent, denying(read, "get_thing"))
			call := r.open(gate.Terms{Operations: []string{stop}, Confirmed: true})
			wantEnd(t, errorOf(call.Lookup(t.Context(), request(c.operation, c.params))), c.want)
			r.wantSent(c.sent)
			wantEnd(t, errorOf(call.Recall(t.Context(), request(c.operation, c.params))), c.want)
			r.wantSent(c.sent)
		})
	}
}

func TestRecallReadsOnceInACall(t *testing.T) {
	r := newRig(t)
	for range 2 {
		call := r.open(gate.Terms{})
		for _, id := range []string{"7", "8", "7"} {
			if reply, err := call.Recall(t.Context(), request(read, "id="+id)); err != nil || string(reply.Data) != `{"name":"web"}` {
				t.Errorf("got %s, %v", reply.Data, err)
			}
		}
		r.wantSent("GET /things/7", "GET /things/8")
	}
}

func TestACallKnowsItsClusterAndCannotBeginAnother(t *testing.T) {
	cluster := newRig(t, cappedAtLifecycle).open(atRead).Gate()
	if who := cluster.Identity(); cluster.Name() != "lab" || cluster.Tier() != catalog.TierLifecycle || who.User != "bot@realm" || who.TokenID != "bot@realm!mcp" {
		t.Errorf("it is %s at %s, as %+v", cluster.Name(), cluster.Tier(), who)
	}
	if _, opens := cluster.(interface {
		Open(gate.Terms) *gate.Passage
	}); opens {
		t.Error("a handler can choose the terms of a new call")
	}
}
