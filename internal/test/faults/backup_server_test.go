package faults

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/demo"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// wireFault answers in a backup server's place. healthy carries the request out, and returns the true reply.
type wireFault struct {
	fault
	answer func(w http.ResponseWriter, r *http.Request, healthy func() string)
}

func backupServerFaults() map[string]wireFault {
	text := func(status int, body string) func(http.ResponseWriter, *http.Request, func() string) {
		return func(w http.ResponseWriter, _ *http.Request, _ func() string) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}
	}
	altered := func(alter func(string) string) func(http.ResponseWriter, *http.Request, func() string) {
		return func(w http.ResponseWriter, _ *http.Request, healthy func() string) {
			_, _ = w.Write([]byte(alter(healthy())))
		}
	}
	half := func(body string) string { return body[:len(body)/2] }
	broke, blank, forbidden := []string{"connection broke", "connection closed"}, []string{"cannot use the reply"}, []string{"permission", "403"}
	return map[string]wireFault{
		"stall": {fault{Fault: sim.Fault{Kind: sim.Stall}, causes: timeOuts(), unsure: true, oneIn: 12}, func(_ http.ResponseWriter, r *http.Request, _ func() string) { pbssim.Hang(r) }},
		"reset": {fault{causes: broke, unsure: true, oneIn: 3}, func(_ http.ResponseWriter, _ *http.Request, healthy func() string) {
			healthy()
			panic(http.ErrAbortHandler)
		}},
		"reset in the body": {fault{causes: broke, unsure: true, oneIn: 3}, func(w http.ResponseWriter, _ *http.Request, healthy func() string) {
			_, _ = w.Write([]byte(half(healthy())))
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}},
		"bad gateway":   {fault{causes: []string{"502"}, unsure: true, oneIn: 3}, text(http.StatusBadGateway, "<html>")},
		"cut JSON":      {fault{causes: []string{"cut off"}, unsure: true, oneIn: 3}, altered(half)},
		"huge":          {fault{causes: []string{"too large"}, unsure: true, oneIn: 40}, altered(func(body string) string { return body + strings.Repeat(" ", client.MaxReplyBytes) })},
		"401":           {fault{causes: []string{"401"}, oneIn: 2}, text(http.StatusUnauthorized, "authentication failed")},
		"403":           {fault{causes: forbidden, oneIn: 2}, text(http.StatusForbidden, "permission check failed")},
		"403 in detail": {fault{causes: forbidden, oneIn: 2}, text(http.StatusForbidden, "permission check failed - missing Datastore.Audit on /datastore/main")},
		"403 as 400":    {fault{causes: forbidden, oneIn: 2}, text(http.StatusBadRequest, "missing permissions 'Sys.Audit' on '/system'")},
		"offline":       {fault{causes: []string{"offline"}, oneIn: 1}, text(http.StatusBadRequest, "datastore 'main' is unavailable: offline maintenance mode: ")},
		"no data":       {fault{only: reads, causes: blank, oneIn: 1}, text(http.StatusOK, `{"data":null}`)},
		"null fields":   {fault{only: reads, causes: blank, oneIn: 1}, altered(nullFields)},
	}
}

// nullFields keeps the keys of a reply, or of its rows, and none of their values.
func nullFields(body string) string {
	var reply struct {
		Data any `json:"data"`
	}
	_ = json.Unmarshal([]byte(body), &reply) // The simulator wrote it.
	rows, isList := reply.Data.([]any)
	if !isList {
		rows = []any{reply.Data}
	}
	for _, row := range rows {
		fields, _ := row.(map[string]any)
		for name := range fields {
			fields[name] = nil
		}
	}
	blanked, _ := json.Marshal(reply)
	return string(blanked)
}

// requestKind is a request's method and path, without a task's id.
func requestKind(method, path string) string {
	path, _, _ = strings.Cut(strings.TrimPrefix(path, "/api2/json"), "?")
	if before, rest, isTask := strings.Cut(path, "/UPID:"); isTask {
		path = before + rest[strings.LastIndex(rest, "/"):]
	}
	return method + " " + path
}

func TestEveryToolOfABackupServerUnderEveryFault(t *testing.T) {
	var group errgroup.Group
	var cases atomic.Int64
	group.SetLimit(toolsAtOnce)
	for _, definition := range mcptest.BackupServerTools() {
		group.Go(func() error {
			t.Run(definition.Name, func(t *testing.T) { cases.Add(int64(walkBackupServerFaults(t, definition))) })
			return nil
		})
	}
	_ = group.Wait() // Failures are the subtests'.
	t.Logf("%d cases on %d tools", cases.Load(), len(mcptest.BackupServerTools()))
}

func walkBackupServerFaults(t *testing.T, definition *tool.Definition) (cases int) {
	server, cluster := mcptest.ServeBackups(t, pbssim.Sound()), sim.Demo()
	demo.AddStorage(&cluster, "pbs", server, "main", "demo")
	served, with := mcptest.Serve(t, cluster), mcptest.WithBackupServer(server, pbssim.AdminToken)
	args := mcptest.Sample(definition)
	if mcptest.Takes(definition, tool.ArgWait) {
		args[tool.ArgWait] = true
	}
	call := func(f wireFault) (mcptest.Result, []string) {
		options := []mcptest.Option{with, mcptest.Env("PROXMOX_LOG_LEVEL", "debug")}
		if f.stalls() {
			options = append(options, mcptest.Env("PROXMOX_TIMEOUT", "1"))
		}
		// A call goes on asking after its task until its wait is over.
		if f.answer != nil && definition.Extends != tool.ExtendsJoins && definition.Name != "check_backup_server" {
			options = append(options, mcptest.WaitLimit(300*time.Millisecond))
		}
		caller := served.Connect(t, options...)
		result := caller.Call(definition.Name, args)
		if _, secret, _ := strings.Cut(pbssim.AdminToken, ":"); strings.Contains(result.Text+result.Note+caller.Log.String(), secret) || strings.Contains(caller.Log.String(), "panicked") {
			t.Fatalf("a secret or a panic is in %s %s", result.Text, caller.Log)
		}
		return result, server.Sent()
	}
	healthy, requests := call(wireFault{})
	if healthy.Failed {
		t.Fatalf("the example fails without any fault: %s", healthy.Text)
	}
	targets := map[string]bool{}
	for _, request := range requests {
		method, path, _ := strings.Cut(request, " ")
		targets[requestKind(method, path)] = true
	}
	for _, target := range slices.Sorted(maps.Keys(targets)) {
		method, _, _ := strings.Cut(target, " ")
		for kind, f := range backupServerFaults() {
			name := fmt.Sprintf("%s at %s", kind, target)
			if !f.meets(sim.Request{Method: method}) || !chosen(definition.Name+name, f.oneIn) {
				continue
			}
			server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				hit := requestKind(r.Method, r.URL.Path) == target
				if hit {
					f.answer(w, r, func() string {
						recorder := httptest.NewRecorder()
						server.Answer(recorder, r)
						return recorder.Body.String()
					})
				}
				return hit
			})
			got, sent := call(f)
			if cases++; len(mcptest.WritesIn(sent)) > len(mcptest.WritesIn(requests)) {
				t.Errorf("%s: sent %q", name, mcptest.WritesIn(sent))
			}
			if problem := judgeBackupServerFault(definition, f.fault, method, got, healthy); problem != "" {
				t.Errorf("%s: %s: %.600s %s\nhealthy: %.400s", name, problem, got.Text, got.Note, healthy.Text)
			}
		}
	}
	return cases
}

// judgeBackupServerFault accepts an answer that names the fault, or one that the fault has not changed.
func judgeBackupServerFault(definition *tool.Definition, f fault, method string, got, healthy mcptest.Result) (problem string) {
	said := got.Text + got.Note
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch {
	case definition.Extends == tool.ExtendsJoins && got.Failed:
		return "fails a tool of Proxmox VE"
	case method != http.MethodGet && f.unsure && !says("may have happened"):
		return "does not say that the write may have happened"
	case got.Failed == healthy.Failed && outline(said) == outline(healthy.Text+healthy.Note):
	case got.Get("status").Str == "ok":
		return "says that all is well"
	case !says(f.causes...) && !says(timeOuts()...) && !says("is not an API description"):
		return "answers differently, and does not say why"
	}
	return ""
}
