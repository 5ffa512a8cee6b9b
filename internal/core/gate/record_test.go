package gate_test

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

func TestAWriteIsSentOnceBetweenItsTwoLines(t *testing.T) {
	for _, c := range []struct {
		name                  string
		answer                http.HandlerFunc
		want                  client.Kind
		outcome, task, reason string
	}{
		{"done", data("null"), passes, "done", "", ""},
		{"a text that is no task", data(`"fine"`), passes, "done", "", ""},
		{"a task", data(`"TASK:1"`), passes, "accepted", "TASK:1", ""},
		{"a failure", failure(http.StatusInternalServerError, "it is stuck"), client.KindFailed, "failed", "", "it is stuck"},
		{"a lost reply", hangUp, client.KindUnreachable, "unknown", "", "may have happened"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.answer("POST /things/7/halt", func(w http.ResponseWriter, request *http.Request) {
				r.wantAudit("request")
				c.answer(w, request)
			})
			call := r.open(gate.Terms{Arguments: []byte(`{"thing":"web"}`)})
			wantEnd(t, errorOf(call.Do(t.Context(), request(halt, "id=7"))), c.want, c.reason)
			r.wantSent("POST /things/7/halt?timeout=60")
			r.wantAudit("request", "result "+c.outcome)
			if !call.Wrote() {
				t.Error("the call could be run again")
			}
			lines := r.audited()
			for _, line := range lines {
				const want = `["allow","ann","lab","some_tool",{"thing":"web"},{"method":"POST","path":"/things/7/halt","params":{"timeout":["60"]}}]`
				if id := line.Get("id").Str; line.Get("[decision,caller,cluster,tool,arguments,request]").Raw != want || id == "" || id != lines[0].Get("id").Str {
					t.Errorf("a line is %s", line.Raw)
				}
			}
			if result := lines[1]; result.Get("upid").Str != c.task || !strings.Contains(result.Get("reason").Str, c.reason) {
				t.Errorf("the result is %s", result.Raw)
			}
		})
	}
}

func TestOnlyAReadAboveTierReadIsRecorded(t *testing.T) {
	r := newRig(t)
	call := r.open(generic)
	wantEnd(t, errorOf(call.Do(t.Context(), request(read, "id=7"))), passes)
	r.wantAudit()
	wantEnd(t, errorOf(call.Do(t.Context(), request(readFile, "id=7"))), passes)
	r.wantAudit("request", "result done")
	if call.Wrote() {
		t.Error("a read counts as a write")
	}
}

func TestWhichRefusalsAreRecorded(t *testing.T) {
	for _, c := range []struct {
		name     string
		readOnly bool
		err      error
		want     string
	}{
		{"a slip in a write", false, gate.Refusef("no"), "refusal arguments"},
		{"a slip in a read", true, gate.Refusef("no"), ""},
		{"a limit on a read", true, gate.LimitPolicy.Refusef("no"), "refusal policy"},
		{"another error", false, errors.New("no"), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			call := r.open(gate.Terms{ReadOnly: c.readOnly})
			call.RecordRefusal(c.err)
			call.RecordRefusal(c.err)
			r.wantAudit(c.want)
		})
	}
}

func TestWhatIsReadBackIsRecordedWithTheResult(t *testing.T) {
	r := newRig(t)
	r.answer("PUT /things/7", failure(http.StatusInternalServerError, "half done"))
	_, err := r.open(generic).DoAndReadBack(t.Context(), request(edit, "id=7&size=2"), func(_ client.Reply, err error) *audit.Change {
		wantEnd(t, err, client.KindFailed)
		return &audit.Change{Outcome: audit.OutcomePartial, Before: url.Values{"size": {"1"}}, After: url.Values{"size": {"2"}}}
	})
	wantEnd(t, err, client.KindFailed)
	r.wantAudit("request", "result partial")
	if got := r.audited()[1].Get("change").Raw; got != `{"before":{"size":["1"]},"after":{"size":["2"]}}` {
		t.Errorf("the change is %s", got)
	}
}

func TestSecretsReachTheHostAndNothingElse(t *testing.T) {
	const quoted = "cannot use SECRET-1 with SECRET-2"
	for name, answer := range map[string]http.HandlerFunc{
		"a failure":           failure(http.StatusInternalServerError, quoted),
		"a success's message": failure(http.StatusOK, quoted),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.answer("PUT /things/7", answer)
			call := r.open(gate.Terms{Arguments: []byte(`{"renamed":"SECRET-1","pin":"SECRET-2"}`)})
			_, err := call.DoAndReadBack(t.Context(), request(edit, "id=7&licence=SECRET-1&pin=SECRET-2"), func(client.Reply, error) *audit.Change {
				return &audit.Change{Outcome: audit.OutcomeDone, Before: url.Values{"licence": {"SECRET-0"}}, After: url.Values{"licence": {"SECRET-1"}}}
			})
			r.wantSent("PUT /things/7?licence=SECRET-1&pin=SECRET-2")
			call.RecordRefusal(gate.Refusef("password=SECRET-3 is too short"))

			told, _ := call.Warnings()
			if err != nil {
				told = append(told, err.Error())
			}
			lines := r.audited()
			for _, text := range []string{strings.Join(told, " "), lines[1].Get("reason").Str} {
				if !strings.Contains(text, "cannot use "+redact.Mask+" with "+redact.Mask) {
					t.Errorf("it says %q", text)
				}
			}
			if text := lines[0].Raw + lines[1].Raw + lines[2].Get("reason").Str; strings.Contains(text, "SECRET") {
				t.Errorf("the audit log holds %s", text)
			}
		})
	}
}

func TestNothingIsSentThatTheAuditLogCannotRecord(t *testing.T) {
	r := newRig(t, writesPerMinute(1))
	if err := os.Mkdir(r.auditPath, 0o700); err != nil {
		t.Fatal(err)
	}
	call := r.open(generic)
	for _, operation := range []string{stop, stop, readFile} {
		wantEnd(t, errorOf(call.Do(t.Context(), request(operation, "id=7"))), gate.LimitAudit)
	}
	wantEnd(t, errorOf(call.Do(t.Context(), request(read, "id=7"))), passes)
	r.wantSent("GET /things/7")
	if log := r.log.String(); call.Wrote() || !strings.Contains(log, r.auditPath) {
		t.Errorf("Wrote is %v, and the server's log holds %q", call.Wrote(), log)
	}

	// Those writes have not used up the rate.
	if err := os.Remove(r.auditPath); err != nil {
		t.Fatal(err)
	}
	wantEnd(t, r.do(generic, request(stop, "id=7")), passes)
	r.wantSent("POST /things/7/stop")
}

func TestAResultThatCannotBeRecordedStillReachesTheCaller(t *testing.T) {
	r := newRig(t)
	r.answer("POST /things/7/stop", func(w http.ResponseWriter, request *http.Request) {
		if err := errors.Join(os.Remove(r.auditPath), os.Mkdir(r.auditPath, 0o700)); err != nil {
			t.Error(err)
		}
		data(`"TASK:1"`)(w, request)
	})
	if reply, err := r.open(generic).Do(t.Context(), request(stop, "id=7")); err != nil || string(reply.Data) != `"TASK:1"` || r.log.Len() == 0 {
		t.Errorf("got %s, %v, and the server's log holds %q", reply.Data, err, r.log.String())
	}
}

func TestAWriteNeedsNoAuditLog(t *testing.T) {
	r := newRig(t, writesPerMinute(0), func(o *gate.Options) { o.Audit, o.Logger = nil, nil })
	wantEnd(t, r.do(generic, request(stop, "id=7")), passes)
	r.wantSent("POST /things/7/stop")
}

func TestTheWriteRateCountsWhatIsSentToAnyCluster(t *testing.T) {
	shared := writesPerMinute(2)
	r, other := newRig(t, shared), newRig(t, shared)
	wantEnd(t, r.do(gate.Terms{DryRun: true}, request(stop, "id=7")), passes)
	wantEnd(t, r.do(generic, request(stop, "id=prod")), gate.LimitFence)
	wantEnd(t, r.do(generic, request(remove, "id=7")), unconfirmed)
	wantEnd(t, r.do(generic, request(readFile, "id=7")), passes)

	r.answer("POST /things/7/stop", failure(http.StatusInternalServerError, "it is stuck"))
	wantEnd(t, r.do(generic, request(stop, "id=7")), client.KindFailed)
	wantEnd(t, other.do(generic, request(stop, "id=8")), passes)
	wantEnd(t, other.do(generic, request(stop, "id=9")), gate.LimitRate)
	wantEnd(t, other.do(generic, request(read, "id=9")), passes)
	other.wantSent("POST /things/8/stop", "GET /things/9")
	other.wantAudit("request", "result done", "refusal rate")
}
