package safety

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// plantedPassword is what a caller sets as a guest's password.
const plantedPassword = "pl4nted+guest/pass"

// watched is a server whose every output is searched for secrets.
type watched struct {
	*mcptest.Client
	audit   auditFile
	results []string
}

// eachLogin runs a test with a token and with a password, and then looks for leaks.
func eachLogin(t *testing.T, test func(*watched), options ...mcptest.Option) {
	t.Helper()
	for name, login := range map[string]mcptest.Option{"token": mcptest.Env(), "password": mcptest.WithPassword()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := &watched{audit: newAuditFile(t)}
			verbose := mcptest.Env("PROXMOX_TIMEOUT", "1", "PROXMOX_LOG_LEVEL", "debug")
			w.Client = mcptest.Start(t, sim.Stocked(), append([]mcptest.Option{login, verbose, withSteps(), w.audit.option(), mcptest.WaitLimit(200 * time.Millisecond)}, options...)...)
			test(w)
			w.wantNoLeak(t)
		})
	}
}

func (w *watched) call(tool string, args mcptest.Args) {
	result := w.Call(tool, args)
	w.results = append(w.results, tool+": "+result.Text+result.Note)
}

func (w *watched) wantNoLeak(t *testing.T) {
	t.Helper()
	secrets := map[string]bool{sim.AdminTokenSecret: true, sim.AdminPassword: true, plantedPassword: true, "hashOfTheDemoPassword": true, "DemoKey": true}
	for _, request := range w.Sim.Requests() {
		// A ticket's secret is the signature at its end.
		for _, header := range []string{"Cookie", "CSRFPreventionToken"} {
			ticket, _ := url.PathUnescape(request.Header.Get(header))
			if signature := ticket[strings.LastIndex(ticket, ":")+1:]; signature != "" {
				secrets[signature] = true
			}
		}
	}
	for _, output := range append(w.results, w.Log.String(), w.audit.text(t)) {
		for secret := range secrets {
			if strings.Contains(output, secret) || strings.Contains(output, url.QueryEscape(secret)) {
				t.Errorf("%s leaks in %.1500s", secret, output)
			}
		}
	}
}

func faults() []sim.Fault {
	all := []sim.Fault{
		{Kind: sim.Canned, Status: http.StatusFound, Header: http.Header{"Location": {"/?token=" + sim.AdminTokenSecret}}},
		{Kind: sim.FailTask, Reason: "failed", Log: []string{"update VM 104: -cipassword " + plantedPassword}},
	}
	for _, status := range []int{400, 401, 403, 500, 501, 595} {
		all = append(all, sim.Fault{Kind: sim.EchoCredentials, Status: status})
	}
	for _, kind := range []sim.FaultKind{
		sim.Stall, sim.Reset, sim.Unreachable, sim.Timeout, sim.BadGateway, sim.ExpiredTicket, sim.LostQuorum,
		sim.Refuse, sim.ResetAfterEffect, sim.TimeoutAfterEffect, sim.ResetInBody, sim.StallInBody, sim.CutJSON,
		sim.HugeBody, sim.GzipBomb, sim.QuotedNumbers, sim.MissingFields, sim.NullFields,
	} {
		all = append(all, sim.Fault{Kind: kind})
	}
	return all
}

// Each fault meets, once each, the first request (with a password, the login), a read and two writes.
func TestNoFaultLeaksASecret(t *testing.T) {
	t.Parallel()
	for _, fault := range faults() {
		fault.Count = 1
		t.Run(fmt.Sprint(fault.Kind, fault.Status), func(t *testing.T) {
			t.Parallel()
			eachLogin(t, func(w *watched) {
				fault := fault // Each login changes its own.
				for _, call := range []struct {
					tool string
					args mcptest.Args
				}{
					{"get_server_info", nil},
					{"get_vm_config", mcptest.Args{"vmid": 100, "node": "pve1"}},
					{"steps", steps("POST /nodes/pve1/qemu/104/config cipassword=" + plantedPassword)},
					{"start_vm", mcptest.Args{"vmid": 104, "node": "pve1", "wait": true}},
				} {
					w.Sim.ClearFaults()
					w.Sim.Inject(fault)
					w.call(call.tool, call.args)
					if fault.Kind == sim.Stall || fault.Kind == sim.StallInBody {
						// Each stall costs a time-out, so only the write with the secret meets the next.
						fault.Path = "/nodes/*/qemu/104/config"
					}
				}
			})
		})
	}
}

func TestNoToolLeaksASecret(t *testing.T) {
	t.Parallel()
	eachLogin(t, func(w *watched) {
		w.call("list_nodes", nil)
		w.Sim.Inject(sim.Fault{Kind: sim.EchoCredentials})
		for _, definition := range mcptest.EveryTool() {
			w.call(definition.Name, mcptest.Sample(definition))
		}
		w.Sim.ClearFaults()
		for _, definition := range mcptest.EveryTool() {
			args := mcptest.Sample(definition)
			if !definition.Hints.ReadOnly {
				args["dry_run"] = true
			}
			w.call(definition.Name, args)
		}
	})
}

func TestTheServersOwnSecretsStayHiddenWithRedactionOff(t *testing.T) {
	t.Parallel()
	eachLogin(t, func(w *watched) {
		w.Sim.Inject(sim.Fault{Kind: sim.EchoCredentials, Count: 1}, sim.Fault{Kind: sim.EchoCredentials, Path: "/nodes/*/qemu/*/status/start"})
		w.call("list_nodes", nil)
		w.Fails("start_vm", mcptest.Args{"vmid": 104}, "cannot handle request", "***")
		w.call("start_vm", mcptest.Args{"vmid": 104})
	}, unredacted())
}

func TestAMaskIsNeverWrittenBack(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), withSteps())
	shown := client.OK("get_vm_config", mcptest.Args{"vmid": 100}).Want("sshkeys", redact.Mask).Get("sshkeys").Str
	client.Fails("steps", steps("PUT /nodes/pve1/qemu/100/config sshkeys="+shown), "redacted value")
	client.Fails("steps", steps("PUT /nodes/pve1/qemu/100/config cipassword=**********"), "redacted value")
	wantWrites(t, client.Cluster, 0)
}

// A row's name and its secret can be in different fields, so picking one must not lose the connection.
func TestChoosingFieldsUncoversNoSecret(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	for _, c := range []struct{ path, data, fields string }{
		{"/nodes/pve1/qemu/100/pending", `[{"key":"sshkeys","value":"SECRET","pending":"SECRET"}]`, "value,pending"},
		{"/nodes/pve1/lxc/200/pending", `[{"key":"env","value":"SECRET"}]`, "value"},
		{"/nodes/pve1/qemu/100/snapshot/before-upgrade/config", `{"cipassword":"SECRET"}`, "cipassword"},
		{"/nodes/pve1/ceph/cfg/db", `[{"name":"rgw_admin_password","value":"SECRET"}]`, "value"},
		{"/cluster/sdn/dns", `[{"dns":"a","key":"SECRET"}]`, "key"},
		{"/cluster/options", `{"http_proxy":"http://a:SECRET@proxy.example"}`, "http_proxy"},
	} {
		client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: c.path, Body: `{"data":` + c.data + `}`})
		for _, fields := range []string{"", c.fields} {
			client.OK("read_api", mcptest.Args{"path": c.path, "fields": fields}).Says(redact.Mask).Omits("SECRET")
		}
	}
}
