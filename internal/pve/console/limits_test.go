package console_test

import (
	"context"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/console"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestTheOwnersLimitsHoldForAScreen(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Demo())
	for setting, value := range map[string]string{
		"PROXMOX_TOOLSETS": "default", "PROXMOX_RISK_LEVEL": "read", "PROXMOX_TOOLS_DENY": screenshot,
		"PROXMOX_PROTECT": "tag:prod", "PROXMOX_WRITE_SCOPE": "pool:lab",
	} {
		log, lines := audited(t)
		cluster.Connect(t, log, mcptest.Env(setting, value)).Fails(screenshot, vm(100), setting)
		if got := lines().Get("#.decision").Raw; got != `["deny"]` {
			t.Errorf("%s: the audit log has %s", setting, got)
		}
	}
	c := cluster.Connect(t, mcptest.Env("PROXMOX_WRITE_SCOPE", "pool:lab"))
	if dry := c.OK(screenshot, mcptest.Args{"vmid": 103, "dry_run": true}).Want("requests.#.path", `["/nodes/pve3/qemu/103/vncproxy"]`); len(dry.Images) > 0 {
		t.Error("a dry run has a picture")
	}
	wantNoConsole(t, cluster)
	c.OK(screenshot, vm(103)).Picture()
}

func TestTheWebsocketIsFencedOnItsOwn(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_PROTECT", "tag:secret"))
	c.Sim.Inject(sim.Fault{Path: openPath, Change: func(s *sim.State) { s.Guests[100].Config["tags"] = "secret" }})
	c.Fails(screenshot, vm(100), "vncwebsocket is refused", "PROXMOX_PROTECT")
	if viewers := c.Sim.Viewers(); len(viewers) > 0 {
		t.Errorf("it looked all the same: %+v", viewers)
	}
}

func TestBothRequestsAreAudited(t *testing.T) {
	t.Parallel()
	log, lines := audited(t)
	c := mcptest.Start(t, sim.Demo(), log)
	c.OK(screenshot, vm(100))
	c.Sim.Update(func(s *sim.State) { s.Guests[100].Screen.CutAfter = 1000 })
	c.Fails(screenshot, vm(100))
	const open, socket = `"/nodes/pve1/qemu/100/vncproxy"`, `"/nodes/pve1/qemu/100/vncwebsocket"`
	for path, want := range map[string]string{
		`#(event=="request")#.request.path`: "[" + open + "," + socket + "," + open + "," + socket + "]",
		"#.outcome":                         `["done","done","done","failed"]`,
		"7.tool":                            `"get_vm_screenshot"`,
	} {
		if got := lines().Get(path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTheGenericToolsNeverReachAConsole(t *testing.T) {
	t.Parallel()
	const reserved = "denied at every level: it is reserved for get_vm_screenshot"
	c := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_REDACT_SECRETS", "false"))
	socket := mcptest.Args{"path": "/nodes/pve1/qemu/100/vncwebsocket?port=5900&vncticket=x"}
	c.Fails("read_api", socket, reserved)
	socket["method"] = "GET"
	c.Fails("write_api", socket, reserved)
	c.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/qemu/100/vncproxy", "require_confirm": "YES"}, reserved)
	c.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/lxc/200/vncproxy", "require_confirm": "YES"}, "denied at every level")
	c.OK("search_api", mcptest.Args{"query": "vm screenshot console"}).Want(`#(path%"*qemu*vncproxy").callable`, false).Says(reserved)
	wantNoConsole(t, c.Cluster)
}

func TestAMissingPrivilegeIsNamed(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, sim.Demo(), mcptest.AsAuditor())
	c.Fails(screenshot, vm(100), "lacks VM.Console on /vms/100")
	c.OK("explain_access", mcptest.Args{"tool": screenshot, "vmid": 100}).Want("status", "missing").Says("VM.Console")
}

// job is a tool of the toolset ops. It attaches a frame where it may, and with insist asks for one regardless.
func job(operations ...string) tool.Definition {
	type arguments struct {
		Insist bool `json:"insist"`
	}
	return tool.Definition{
		Name: "job", Toolsets: []string{"ops"}, Tier: catalog.TierLifecycle, Workflow: true, Operations: operations,
		Schema: `{"type":"object","properties":{"insist":{"type":"boolean"}}}`,
		Handler: tool.Handle(pve.CallOf, func(ctx context.Context, call *pve.Call, args arguments) (tool.Result, error) {
			if !console.Available(call) && !args.Insist {
				return tool.Value(map[string]bool{"booted": false}), nil
			}
			frame, err := console.Capture(ctx, call, pve.Guest{ID: 100, Type: pve.VM, Node: "pve1"})
			result := tool.Value(map[string]console.Frame{"screenshot": frame})
			result.Images, result.Failed = []tool.Image{frame.Image}, true
			return result, err
		}),
	}
}

func declaringJob() tool.Definition {
	return job(ops.PostQemuVncproxy{}.OperationID(), ops.GetQemuVncwebsocket{}.OperationID())
}

func TestAJobAttachesAFrameOnlyWhileTheScreenshotIsOn(t *testing.T) {
	t.Parallel()
	cluster, insist := mcptest.Serve(t, sim.Demo()), mcptest.Args{"insist": true}
	for why, settings := range map[string][]string{
		"needs the toolset console":       {"PROXMOX_TOOLSETS", "ops"},
		"is denied by PROXMOX_TOOLS_DENY": {"PROXMOX_TOOLS_DENY", screenshot},
		"is not in PROXMOX_TOOLS_ALLOW":   {"PROXMOX_TOOLS_ALLOW", "job"},
	} {
		c := cluster.Connect(t, mcptest.Tools(declaringJob()), mcptest.Env(settings...))
		c.OK("job", nil).Want("booted", false)
		c.Fails("job", insist, "the work of get_vm_screenshot, which "+why)
	}
	cluster.Connect(t, mcptest.Tools(job())).Fails("job", insist, "job does not declare")
	wantNoConsole(t, cluster)

	both := mcptest.Env("PROXMOX_TOOLSETS", "ops,console")
	cluster.Connect(t, mcptest.Tools(declaringJob()), both).Fails("job", nil).Want("screenshot.screen", "720x400").Picture()
	cluster.Connect(t, mcptest.Tools(declaringJob()), both, mcptest.Env("PROXMOX_TOOLS_DENY", "job")).OK(screenshot, vm(100)).Picture()
}

// VM.Console also lets its holder type, so a job that may never get to look must not bring it into a role.
func TestOnlyTheScreenshotBringsItsPrivilegeIntoARole(t *testing.T) {
	t.Parallel()
	own := mcptest.EveryTool()[slices.IndexFunc(mcptest.EveryTool(), func(d *tool.Definition) bool { return d.Name == screenshot })]
	if role := rights.LeastRole(generated.Catalog(), 9, []*tool.Definition{own}); !slices.Equal(role, []string{"VM.Audit", "VM.Console"}) {
		t.Errorf("the screenshot's role is %v", role)
	}
	if role := rights.LeastRole(generated.Catalog(), 9, []*tool.Definition{new(declaringJob())}); len(role) > 0 {
		t.Errorf("the job's role is %v", role)
	}
}
