package areas_test

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const vmConfig = "/nodes/pve1/qemu/104/config"

func TestSearchSaysWhatIsCallableNow(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	search := func(query string, settings ...string) mcptest.Result {
		return cluster.Connect(t, mcptest.Env("PROXMOX_TOOLSETS", "default"), mcptest.Env(settings...)).OK("search_api", mcptest.Args{"query": query})
	}
	search("SMART values of a disk").Want("0.path", "/nodes/{node}/disks/smart").Want("0.callable", true).Want("0.with", `["read_api"]`)
	search("start a VM").Want("0.with", `["start_vm"]`)
	search("prune backups", "PROXMOX_TOOLSETS", "api,backup").Want(`#(path%"*/prunebackups")#|#(method=="GET").with`, `["preview_prune","read_api"]`)
	// preview_prune reads this to find a node, and is no way to call it.
	search("cluster resources", "PROXMOX_TOOLSETS", "api,backup").Want(`#(path=="/cluster/resources").with`, `["read_api"]`)
	search("start a VM", "PROXMOX_RISK_LEVEL", "read").Want("0.callable", false).Says("needs risk level lifecycle")
	search("grow a VM's disk").Want("0.callable", false).Says("PROXMOX_TOOLSETS=default,guests")
	search("change the DNS server of a node").Want("0.why_not", "write_api needs the toolset api_write, which is off (set PROXMOX_TOOLSETS=default,api_write)")
	search("run a command inside a VM", "PROXMOX_TOOLSETS", "api,api_write").Want("0.callable", false).Says("needs the toolset agent")
	search("scan glusterfs").Want("0.callable", false).Says("Proxmox VE 9 does not have it")
	search("xyzzy").Want("#", 0).Says("no operation matches")
	cluster.Server.Close()
	search("SMART values of a disk").Want("0.callable", true)
}

func TestDescribeFollowsTheClustersVersion(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster)
		exec := client.OK("describe_api", mcptest.Args{"method": "post", "path": "/nodes/pve1/qemu/100/agent/exec"}).
			Want("tier", "all").Want("versions", "[8,9]").Want("parameters.#(name==command).required", true).
			Says(sim.Explanation("POST /nodes/{node}/qemu/{vmid}/agent/exec command"))
		exec.Says(map[int]string{8: "VM.Monitor", 9: "VM.GuestAgent.Unrestricted"}[cluster.Version])

		client.Sent()
		client.OK("describe_api", mcptest.Args{"method": "PUT", "path": "/nodes/{node}/qemu/{vmid}/config", "parameter": "net3"}).
			Want("parameters.#", 1).Says("n from 0 to 31", `"tag":"integer, min 1, max 4094: The simulated`)
		client.OK("describe_api", mcptest.Args{"method": "PUT", "path": vmConfig}).Says(`"refused":`, "hookscript")
		if sent := client.Sent(); len(sent) > 0 {
			t.Errorf("the version or the description was fetched again: %q", sent)
		}
	})
}

func TestDescribeWorksWithoutTheNodesExplanations(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.BadGateway})
	client.OK("describe_api", mcptest.Args{"method": "GET", "path": "/nodes/pve1/disks/smart"}).Want("parameters.#(name==disk).required", true).Says("unchecked")
}

func TestReadAPI(t *testing.T) {
	client := mcptest.Start(t, sim.Large(2, 600))
	page := client.OK("read_api", mcptest.Args{"path": "/api2/json/cluster/resources?type=vm", "fields": "vmid", "offset": 2, "limit": 2})
	if page.Text != `[{"vmid":102},{"vmid":103}]` || gjson.Get(page.Note, "next_offset").Int() != 4 {
		t.Errorf("got %s %s", page.Text, page.Note)
	}
	client.OK("read_api", mcptest.Args{"path": "/cluster/resources"}).Says("next_offset")
	client.OK("read_api", mcptest.Args{"path": "nodes/{node}/qemu/100/config/", "params": `{"node":"pve1","current":true}`, "fields": "name"}).Want("@this", `{"name":"guest-100"}`)

	client.Sent()
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/rrddata", "params": mcptest.Args{"timeframe": "ever"}}, "timeframe", "hour, month")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/tasks", "params": `{"limt":1}`}, "limt", "limit")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/disk/smart"}, "GET /nodes/{node}/disks/smart")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/qemu/100/status/stop"}, "takes POST")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/qemu/100/agent/file-read?file=/etc/shadow"}, "only write_api")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/report"}, "while redaction is on")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/status", "params": "limit=1"}, "JSON object")
	if sent := client.Sent(); len(sent) > 0 {
		t.Errorf("refused calls sent %q", sent)
	}
}

func TestWriteAPIRefusesPathsThatMeanSomethingElse(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	for _, path := range []string{
		"/nodes/pve1/qemu/104/", "/nodes/pve1/qemu//104", "/nodes/pve1/qemu/104/snapshot/..", "/nodes/pve1/qemu/104/snapshot/%2e%2e",
		"/nodes/pve1/qemu/100%2Fsnapshot%2Fbefore-upgrade", "/nodes/pve1/qemu/104/snapshot/{snapname}", "/nodes/pve1/qemu/104?vmid=100",
		"/nodes/pve1/qemu/104#", "/nodes/pve1/qemu/104%00", "/nodes/pve1/storage/local/content/../../../qemu/104", "https://pve.example/nodes/pve1/qemu/104",
	} {
		client.Fails("write_api", mcptest.Args{"method": "DELETE", "path": path, "require_confirm": "YES"})
	}
	client.Fails("write_api", mcptest.Args{"method": "DELETE", "path": "/nodes/pve1/qemu/104", "params": `{"vmid":100}`, "require_confirm": "YES"}, "give it once")
	client.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/qemu", "params": `{"vmid":300,"restore":1}`}, "restore")
	client.Fails("write_api", mcptest.Args{"method": "GET", "path": "/nodes"}, "read_api")
	if writes := client.Sim.Writes(); len(writes) > 0 {
		t.Errorf("sent %v", writes)
	}
}

func TestWriteAPIChangesSettingsAndUndoesThem(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster)
		change := mcptest.Args{"method": "PUT", "path": vmConfig, "params": mcptest.Args{"cores": 6, "description": "a=b; ü"}}
		undo := client.OK("write_api", change).Want("state", "done").Want("before.cores", 4).Want("after.cores", 6).Get("undo").Raw
		if config := client.Sim.Guest(104).Config; config["cores"] != "6" || config["description"] != "a=b; ü" {
			t.Errorf("the settings are %v", config)
		}
		var again mcptest.Args
		if err := json.Unmarshal([]byte(undo), &again); err != nil {
			t.Fatal(err)
		}
		client.OK("write_api", again)
		if config := client.Sim.Guest(104).Config; config["cores"] != "4" || config["description"] != "" {
			t.Errorf("after the undo the settings are %v", config)
		}

		const key = "ssh-ed25519 AAAA+/= me:you@pve.example"
		client.OK("write_api", mcptest.Args{"method": "PUT", "path": vmConfig, "params": mcptest.Args{"sshkeys": key}, "require_confirm": "YES"}).Omits("ssh-ed25519")
		if got := client.Sim.Guest(104).Config["sshkeys"]; got != "ssh-ed25519%20AAAA%2B%2F%3D%20me%3Ayou%40pve.example" {
			t.Errorf("sshkeys arrived as %s", got)
		}
		client.Fails("write_api", mcptest.Args{"method": "PUT", "path": vmConfig, "params": mcptest.Args{"cipassword": "***redacted***"}, "require_confirm": "YES"}, "redacted value")

		client.OK("write_api", mcptest.Args{"method": "DELETE", "path": "/nodes/pve1/qemu/104", "params": `{"purge":true}`, "wait": true, "require_confirm": "YES"}).Want("state", "succeeded")
		if client.Sim.Guest(104) != nil {
			t.Error("the VM is still there")
		}
	})
}

func TestWhatOnlyNineKnowsIsNotSentToEight(t *testing.T) {
	cluster := sim.Demo()
	cluster.Version = 8
	client := mcptest.Start(t, cluster)
	client.Fails("read_api", mcptest.Args{"path": "/cluster/ha/rules"}, "only in Proxmox VE 9")
	client.Fails("write_api", mcptest.Args{"method": "PUT", "path": vmConfig, "params": `{"allow-ksm":0}`, "require_confirm": "YES"}, "Proxmox VE 8", "allow-ksm")
	if sent := client.Sent(); !slices.Equal(sent, []string{"GET /version"}) {
		t.Errorf("sent %q", sent)
	}
	client.Fails("update_guest", mcptest.Args{"vmid": 104, "params": `{"allow-ksm":0}`, "require_confirm": "YES"}, "only Proxmox VE 9 takes allow-ksm")
}

func TestReadAPIHidesEverySecretAndNothingElse(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	client.OK("search_api", mcptest.Args{"query": "version"}) // The version is cached before every reply is canned.
	for path, data := range map[string]string{
		"/nodes/pve1/qemu/100/snapshot/s1/config":    `{"cipassword":"SECRET","name":"shown"}`,
		"/nodes/pve1/qemu/100/pending":               `[{"key":"cipassword","value":"SECRET","pending":"SECRET"},{"key":"name","value":"shown"}]`,
		"/nodes/pve1/qemu/100/cloudinit":             `[{"key":"sshkeys","value":"SECRET"},{"key":"shown","value":"x"}]`,
		"/nodes/pve1/lxc/200/config":                 `{"env":"KEY=SECRET","lxc":[["lxc.environment","KEY=SECRET"]],"hostname":"shown"}`,
		"/access/domains/oidc":                       `{"client-key":"SECRET","tfa":"type=yubico,id=shown,key=SECRET"}`,
		"/access/users/a@pve":                        `{"keys":"SECRET","comment":"shown"}`,
		"/access/users?full=1":                       `[{"userid":"shown@pve","keys":"SECRET"}]`,
		"/cluster/options":                           `{"http_proxy":"http://user:SECRET@shown.example:3128"}`,
		"/cluster/metrics/server/otel":               `{"otel-headers":"SECRET","server":"shown"}`,
		"/cluster/sdn/ipams":                         `[{"ipam":"shown","token":"SECRET"}]`,
		"/cluster/sdn/dns":                           `[{"dns":"shown","key":"SECRET"}]`,
		"/nodes/pve1/subscription":                   `{"key":"SECRET","status":"shown"}`,
		"/cluster/acme/plugins":                      `[{"plugin":"shown","data":"SECRET"}]`,
		"/cluster/notifications/endpoints/webhook":   `[{"name":"shown","url":"https://pve.example/SECRET","header":["name=a,value=SECRET"],"body":"SECRET","secret":["SECRET"]}]`,
		"/nodes/pve1/ceph/cfg/db":                    `[{"name":"rgw_keystone_admin_password","value":"SECRET"},{"name":"x","value":"shown"}]`,
		"/nodes/pve1/tasks/" + sim.DemoTask + "/log": `[{"n":1,"t":"update VM 100: -name shown -sshkeys ssh-rsa%20SECRET"}]`,
	} {
		client.Sim.ClearFaults()
		client.Sim.Inject(sim.Fault{Kind: sim.Canned, Body: `{"data":` + data + `}`})
		client.OK("read_api", mcptest.Args{"path": path}).Omits("SECRET").Says("shown")
	}
}
