package safety

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const auditLog = "PROXMOX_AUDIT_LOG"

// auditFile is the path of an audit log.
type auditFile string

func newAuditFile(t *testing.T) auditFile {
	return auditFile(filepath.Join(t.TempDir(), "audit.jsonl"))
}

func (f auditFile) option() mcptest.Option { return mcptest.Env(auditLog, string(f)) }

func (f auditFile) text(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(string(f))
	if err != nil {
		t.Error(err)
	}
	return string(text)
}

func TestAuditLog(t *testing.T) {
	t.Parallel()
	file := newAuditFile(t)
	client := mcptest.Start(t, sim.Demo(), withSteps(), file.option(), mcptest.Env(level, "lifecycle", protect, "vmid:100"))
	var onArrival string
	client.Sim.Inject(sim.Fault{Method: "POST", Count: 1, Change: func(*sim.State) { onArrival = file.text(t) }})

	upid := client.OK("create_vm_snapshot", mcptest.Args{"vmid": "win-test", "snapname": "s1", "description": "a\n{\"event\":\"result\"}"}).Get("upid").Str
	client.OK("list_vms", nil)
	client.Fails("get_vm_status", mcptest.Args{"nonsense": 1})
	client.OK("start_vm", mcptest.Args{"vmid": 104, "dry_run": true})
	client.OK("steps", steps("PUT /nodes/pve1/qemu/104/config cores=2"))
	client.Fails("reboot_vm", mcptest.Args{"vmid": 104})
	client.Sim.Inject(sim.Fault{Kind: sim.ResetAfterEffect, Method: "POST", Count: 1})
	client.Fails("start_vm", mcptest.Args{"vmid": 104})
	client.Fails("stop_vm", mcptest.Args{"vmid": 100})
	client.Fails("delete_vm_snapshot", mcptest.Args{"vmid": 104, "snapname": "s1"})
	client.Fails("stop_vm", mcptest.Args{"nonsense": 1})
	client.Fails("steps", mcptest.Args{"steps": []string{"POST /nodes/pve1/qemu/104/status/stop"}})

	var got []string
	var lines []gjson.Result
	for text := range strings.Lines(file.text(t)) {
		line := gjson.Parse(text)
		lines = append(lines, line)
		got = append(got, line.Get("tool").Str+" "+line.Get("event").Str+" "+line.Get("outcome").Str+line.Get("limit").Str)
	}
	want := []string{
		"create_vm_snapshot request ", "create_vm_snapshot result accepted",
		"steps request ", "steps result done",
		"reboot_vm request ", "reboot_vm result failed",
		"start_vm request ", "start_vm result unknown",
		"stop_vm refusal fence", "delete_vm_snapshot refusal tier", "stop_vm refusal arguments", "steps refusal confirmation",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	if onArrival != lines[0].Raw {
		t.Errorf("when the write arrived, the log held %q", onArrival)
	}
	for path, value := range map[string]string{
		"version": "1", "id": lines[0].Get("id").Str, "caller": "local", "cluster": "default", "decision": "allow", "upid": upid,
		"arguments.vmid": "win-test", "request.path": "/nodes/pve1/qemu/104/snapshot", "request.params.snapname.0": "s1",
	} {
		if got := lines[1].Get(path).String(); got != value || got == "" {
			t.Errorf("%s is %q, want %q", path, got, value)
		}
	}
}

func TestNoWriteIsSentThatCannotBeAudited(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "later")
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(auditLog, filepath.Join(folder, "audit.jsonl")))
	client.Fails("start_vm", mcptest.Args{"vmid": 104}, auditLog)
	client.OK("list_vms", nil)
	wantWrites(t, client.Cluster, 0)
	if !strings.Contains(client.Log.String(), folder) {
		t.Errorf("the server's log does not say why: %s", client.Log)
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	client.OK("start_vm", mcptest.Args{"vmid": 104})
}

func TestASecretInAPathsQueryIsNotAudited(t *testing.T) {
	t.Parallel()
	file := newAuditFile(t)
	client := mcptest.Start(t, sim.Demo(), file.option())
	for _, path := range []string{
		"/nodes/pve1/subscription?key=pve1c-0123456789",
		"/nodes/pve1/lxc/200/config?cores=2&env=DB=planted",
		"/nodes/pve1/qemu/104/config?cipassword=two planted words",
		"/cluster/options?http_proxy=http%3A%2F%2Fme%3Aplanted%40proxy.example",
	} {
		client.Fails("write_api", mcptest.Args{"method": "PUT", "path": path}, "require_confirm")
	}
	if text := file.text(t); strings.Contains(text, "planted") || strings.Contains(text, "0123456789") || !strings.Contains(text, "config?cores=2") {
		t.Errorf("the audit log holds %s", text)
	}
}

func TestAWriteThatTheAuditLogRefusesDoesNotUseUpTheRate(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "later")
	client := mcptest.Start(t, sim.Demo(), mcptest.Env(auditLog, filepath.Join(folder, "audit.jsonl"), "PROXMOX_MAX_WRITES_PER_MINUTE", "1"))
	for range 2 {
		client.Fails("start_vm", mcptest.Args{"vmid": 104}, auditLog)
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	client.OK("start_vm", mcptest.Args{"vmid": 104})
	client.Fails("reboot_vm", mcptest.Args{"vmid": 104}, "PROXMOX_MAX_WRITES_PER_MINUTE")
}
