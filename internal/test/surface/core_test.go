package surface

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

var coreOnly = mcptest.Env("PROXMOX_TOOLSETS", "core")

// coreRead is a call, the requests that it must make, and values that its result must hold.
type coreRead struct {
	args     mcptest.Args
	requests string
	want     map[string]any
}

func coreReads(upid string) map[string]coreRead {
	type want = map[string]any
	node := mcptest.Args{"node": "pve1"}
	vm := mcptest.Args{"node": "pve1", "vmid": 100}
	container := mcptest.Args{"node": "pve1", "vmid": 200}
	task := mcptest.Args{"node": "pve1", "upid": upid}
	return map[string]coreRead{
		"list_nodes":                {nil, "/nodes", want{"#.node": `["pve1","pve2","pve3"]`, "0.mem_usage_pct": 4.3}},
		"get_node_status":           {node, "/nodes/pve1/status", want{"cpuinfo.cpus": 32}},
		"get_node_networks":         {node, "/nodes/pve1/network", want{"#(iface==vmbr0).type": "bridge"}},
		"get_node_disks":            {node, "/nodes/pve1/disks/list", want{"0.health": "PASSED"}},
		"get_node_services":         {node, "/nodes/pve1/services", want{"#(name==pveproxy).state": "running"}},
		"get_node_updates":          {node, "/nodes/pve1/apt/update", want{"#.Package": `["openssl","pve-firmware"]`}},
		"get_node_rrd_data":         {node, "/nodes/pve1/rrddata?cf=AVERAGE&timeframe=day", want{"0.maxcpu": 32}},
		"get_node_tasks":            {node, "/nodes/pve1/tasks?limit=20", want{"0.type": "vzdump"}},
		"get_task_status":           {task, "/nodes/pve1/tasks/" + upid + "/status", want{"exitstatus": "OK"}},
		"get_task_log":              {task, "/nodes/pve1/tasks/" + upid + "/log?limit=50&start=0", want{"0.n": 1, "@reverse.0.t": "TASK OK"}},
		"list_vms":                  {nil, "/cluster/resources", want{"#.vmid": "[100,101,102,103,104,9000]", "2.hastate": "started"}},
		"get_vm_status":             {vm, "/nodes/pve1/qemu/100/status/current", want{"qmpstatus": "running"}},
		"get_vm_config":             {vm, "/nodes/pve1/qemu/100/config", want{"name": "web-1", "cipassword": "***redacted***", "sshkeys": "***redacted***"}},
		"get_vm_network_interfaces": {vm, "/nodes/pve1/qemu/100/agent/network-get-interfaces", want{"result.1.ip-addresses.0.ip-address": "10.20.0.110"}},
		"get_vm_rrd_data":           {vm, "/nodes/pve1/qemu/100/rrddata?cf=AVERAGE&timeframe=day", want{"0.maxmem": 4 * sim.GiB}},
		"list_vm_snapshots":         {vm, "/nodes/pve1/qemu/100/snapshot", want{"#.name": `["before-upgrade","current"]`}},
		"list_containers":           {node, "/nodes/pve1/lxc", want{"#.vmid": "[200]", "0.node": "pve1", "0.type": "lxc"}},
		"get_container_status":      {container, "/nodes/pve1/lxc/200/status/current", want{"status": "running"}},
		"get_container_config":      {container, "/nodes/pve1/lxc/200/config", want{"hostname": "dns"}},
		"get_container_interfaces":  {container, "/nodes/pve1/lxc/200/interfaces", want{"#.name": `["eth0","lo"]`}},
		"get_container_rrd_data":    {container, "/nodes/pve1/lxc/200/rrddata?cf=AVERAGE&timeframe=day", want{"0.maxmem": 512 * sim.MiB}},
		"list_container_snapshots":  {container, "/nodes/pve1/lxc/200/snapshot", want{"0.name": "before-upgrade"}},
		"list_storage":              {nil, "/cluster/resources GET /storage", want{"#(storage==shared).total": 6 * sim.TiB, "#(storage==local).total": 3 * 94 * sim.GiB}},
		"get_storage_content":       {mcptest.Args{"node": "pve1", "storage": "local", "content": "iso"}, "/nodes/pve1/storage/local/content?content=iso", want{"0.volid": sim.InstallerISO}},
		"get_cluster_status":        {nil, "/cluster/status", want{"#(type==cluster).quorate": 1}},
		"get_cluster_resources":     {mcptest.Args{"type": "node"}, "/cluster/resources?type=node", want{"#.id": `["node/pve1","node/pve2","node/pve3"]`}},
		"get_cluster_backups":       {nil, "/cluster/backup", want{"0.id": "backup-nightly"}},
		"get_ha_status":             {nil, "/cluster/ha/status/current", want{"#(type==service).sid": "vm:102"}},
		"list_pools":                {nil, "/pools", want{"#.poolid": `["lab","prod"]`}},
		"get_cluster_log":           {mcptest.Args{"limit": 2}, "/cluster/log?max=2", want{"#": 2}},
		"get_next_vmid":             {nil, "/cluster/nextid", want{"next_vmid": 105}},
		"get_server_info":           {nil, "/version", want{"risk_level": "read", "tools_registered": 32, "tools_available_at_all_levels": 50, "proxmox_auth": "token"}},
	}
}

func TestCoreReads(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, coreOnly, mcptest.Env("PROXMOX_RISK_LEVEL", ""))
		reads := coreReads(client.Sim.Tasks()[0].UPID)
		if tested := slices.Sorted(maps.Keys(reads)); len(tested) != 32 || !slices.Equal(client.Tools(), tested) {
			t.Fatalf("the tools are %v, the tests %v", client.Tools(), tested)
		}
		for name, read := range reads {
			result := client.OK(name, read.args)
			// Independent reads arrive in any order.
			if sent := strings.Join(slices.Sorted(slices.Values(client.Sent())), " "); sent != "GET "+read.requests {
				t.Errorf("%s sent %s, want GET %s", name, sent, read.requests)
			}
			for path, value := range read.want {
				result.Want(path, value)
			}
		}
	})
}

// coreWrite is a call on a guest of pve1, the one request that it must make, and its effect.
type coreWrite struct {
	tool    string
	args    mcptest.Args
	request string
	effect  func(*sim.Sim) bool
}

func hasStatus(id int, status sim.Status) func(*sim.Sim) bool {
	return func(simulated *sim.Sim) bool { return simulated.Guest(id).Status == status }
}

func hasSnapshot(id int, name string, want bool) func(*sim.Sim) bool {
	return func(simulated *sim.Sim) bool { return (simulated.Guest(id).Snapshot(name) != nil) == want }
}

func wasRebooted(id int) func(*sim.Sim) bool {
	return func(simulated *sim.Sim) bool {
		return simulated.Guest(id).Status == sim.Running && simulated.Now().Sub(simulated.Guest(id).Started).Seconds() < 60
	}
}

func wasRolledBack(id int) func(*sim.Sim) bool {
	return func(simulated *sim.Sim) bool { return simulated.Guest(id).Config["parent"] == "before-upgrade" }
}

func coreWrites() []coreWrite {
	vm, container := mcptest.Args{"vmid": 100}, mcptest.Args{"vmid": 200}
	snapshot := func(id int, name string) mcptest.Args { return mcptest.Args{"vmid": id, "snapname": name} }
	return []coreWrite{
		{"reboot_vm", vm, "POST qemu/100/status/reboot", wasRebooted(100)},
		{"suspend_vm", vm, "POST qemu/100/status/suspend", hasStatus(100, sim.Paused)},
		{"resume_vm", vm, "POST qemu/100/status/resume", hasStatus(100, sim.Running)},
		{"shutdown_vm", vm, "POST qemu/100/status/shutdown?timeout=60", hasStatus(100, sim.Stopped)},
		{"start_vm", vm, "POST qemu/100/status/start", hasStatus(100, sim.Running)},
		{"stop_vm", vm, "POST qemu/100/status/stop", hasStatus(100, sim.Stopped)},
		{"create_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "now", "description": "a=b; ü"}, "POST qemu/100/snapshot?description=a%3Db%3B+%C3%BC&snapname=now", hasSnapshot(100, "now", true)},
		{"rollback_vm_snapshot", snapshot(100, "before-upgrade"), "POST qemu/100/snapshot/before-upgrade/rollback", wasRolledBack(100)},
		{"delete_vm_snapshot", snapshot(100, "now"), "DELETE qemu/100/snapshot/now", hasSnapshot(100, "now", false)},
		{"clone_vm", mcptest.Args{"vmid": 100, "newid": 300, "name": "copy"}, "POST qemu/100/clone?full=1&name=copy&newid=300", func(simulated *sim.Sim) bool { return simulated.Guest(300).Name() == "copy" }},
		{"migrate_vm", mcptest.Args{"vmid": 104, "target": "pve3", "with_local_disks": true}, "POST qemu/104/migrate?online=1&target=pve3&with-local-disks=1", func(simulated *sim.Sim) bool { return simulated.Guest(104).Node == "pve3" }},
		{"reboot_container", container, "POST lxc/200/status/reboot", wasRebooted(200)},
		{"shutdown_container", mcptest.Args{"vmid": 200, "timeout": 5}, "POST lxc/200/status/shutdown?timeout=5", hasStatus(200, sim.Stopped)},
		{"start_container", container, "POST lxc/200/status/start", hasStatus(200, sim.Running)},
		{"stop_container", container, "POST lxc/200/status/stop", hasStatus(200, sim.Stopped)},
		{"create_container_snapshot", snapshot(200, "now"), "POST lxc/200/snapshot?snapname=now", hasSnapshot(200, "now", true)},
		{"rollback_container_snapshot", snapshot(200, "before-upgrade"), "POST lxc/200/snapshot/before-upgrade/rollback", wasRolledBack(200)},
		{"delete_container_snapshot", snapshot(200, "now"), "DELETE lxc/200/snapshot/now", hasSnapshot(200, "now", false)},
	}
}

func TestCoreWrites(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, coreOnly)
		untested := slices.DeleteFunc(client.Tools(), func(name string) bool { return coreReads("")[name].requests != "" })
		for _, write := range coreWrites() {
			untested = slices.DeleteFunc(untested, func(name string) bool { return name == write.tool })
			args := mcptest.Args{"node": "pve1"}
			maps.Copy(args, write.args)
			receipt := client.OK(write.tool, args).Want("state", "accepted").Want("operation", write.tool).
				Want("node", "pve1").Want("vmid", args["vmid"]).Want("poll_with", "get_task_status")
			sent := client.Sent()
			// These three are looked into first.
			if strings.HasPrefix(write.tool, "rollback") || write.tool == "migrate_vm" || write.tool == "resume_vm" {
				sent = []string{strings.Replace(sent[len(sent)-1], "&with-conntrack-state=1", "", 1)}
			}
			if want := strings.Replace(write.request, " ", " /nodes/pve1/", 1); !slices.Equal(sent, []string{want}) {
				t.Errorf("%s sent %v, want %s", write.tool, sent, want)
			}
			client.OK("get_task_status", mcptest.Args{"upid": receipt.Get("upid").Str}).Want("exitstatus", "OK")
			client.Sent()
			if !write.effect(client.Sim) {
				t.Errorf("%s had no effect", write.tool)
			}
		}
		if len(untested) > 0 {
			t.Errorf("not tested: %v", untested)
		}
	})
}

func TestCoreToolsByLevel(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	for level, want := range map[string]int{"read": 32, "lifecycle": 46, "all": 50} {
		if got := len(cluster.Connect(t, coreOnly, mcptest.Env("PROXMOX_RISK_LEVEL", level)).Tools()); got != want {
			t.Errorf("%d tools at %s, want %d", got, level, want)
		}
	}
	client := cluster.Connect(t, coreOnly, mcptest.Env("PROXMOX_RISK_LEVEL", "lifecycle"))
	client.Fails("delete_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "before-upgrade"}, "needs risk level all")
	if sent := cluster.Sent(); len(sent) > 0 {
		t.Errorf("start-up, listing and a refused call sent %v", sent)
	}
	client.OK("start_vm", mcptest.Args{"vmid": 104})
	for _, line := range []string{"msg=DENY tool=delete_vm_snapshot tier=all", "msg=ALLOW tool=start_vm tier=lifecycle"} {
		if !strings.Contains(client.Log.String(), line) {
			t.Errorf("the log lacks %q: %s", line, client.Log)
		}
	}
}

func TestAllowListIsTheWholeListWithinTheLevel(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), coreOnly, mcptest.Env("PROXMOX_RISK_LEVEL", "read", "PROXMOX_TOOLS_ALLOW", "stop_vm, list_vms,get_server_info"))
	if got := client.Tools(); !slices.Equal(got, []string{"get_server_info", "list_vms"}) {
		t.Errorf("the tools are %v", got)
	}
	client.Fails("list_nodes", nil, "PROXMOX_TOOLS_ALLOW")
	client.OK("get_server_info", nil).Want("tools_allowlist", `["get_server_info","list_vms","stop_vm"]`).Want("tools_registered", 2)
}

func TestVerboseNodesKeepTheirPercentages(t *testing.T) {
	mcptest.Start(t, sim.Demo(), coreOnly).OK("list_nodes", mcptest.Args{"verbose": true}).
		Want("0.mem_usage_pct", 4.3).Says("cpu_usage_pct", "ssl_fingerprint")
}

func TestServerInfoHoldsProxmoxsWholeVersion(t *testing.T) {
	info := mcptest.Start(t, sim.Demo(), coreOnly).OK("get_server_info", nil)
	if version := info.Get("proxmox_version"); !strings.HasPrefix(version.Get("version").Str, "9.") || version.Get("release").Str == "" {
		t.Errorf("proxmox_version is %s", version.Raw)
	}
}

func TestServerInfoWithProxmoxDown(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), coreOnly)
	client.Server.Close()
	client.OK("get_server_info", nil).Says(`"proxmox_version":null`, `"tools_allowlist":null`, "cannot reach", `"firewall":`, "PROXMOX_TOOLSETS")
}

func TestRedactionCanBeTurnedOff(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_REDACT_SECRETS", "false"))
	client.OK("get_vm_config", mcptest.Args{"vmid": 100}).Says("ssh-ed25519")
}

func TestListingVMsIsOneRequestForEachPage(t *testing.T) {
	client := mcptest.Start(t, sim.Large(8, 1000), coreOnly)
	seen := map[int64]bool{}
	for offset, more := int64(0), true; more; {
		page := client.OK("list_vms", mcptest.Args{"offset": offset})
		if sent := client.Sent(); len(sent) != 1 {
			t.Fatalf("one page took %v", sent)
		}
		for _, id := range page.Get("#.vmid").Array() {
			seen[id.Int()] = true
		}
		offset = gjson.Get(page.Note, "next_offset").Int()
		more = offset > 0
	}
	if len(seen) != 750 {
		t.Errorf("the pages hold %d VMs, want 750", len(seen))
	}
	page := client.OK("list_vms", mcptest.Args{"limit": 2, "offset": 1, "fields": []string{"vmid", "name"}})
	if page.Text != `[{"vmid":101,"name":"guest-101"},{"vmid":102,"name":"guest-102"}]` || page.Note != `{"shown":2,"total":750,"next_offset":3}` {
		t.Errorf("got %s %s", page.Text, page.Note)
	}
	client.OK("list_vms", mcptest.Args{"limit": 1}).Omits("netin")
	client.OK("list_vms", mcptest.Args{"limit": 1, "verbose": true}).Says("netin")
}

func TestTaskListIsPagedByProxmox(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), coreOnly)
	all := client.OK("get_node_tasks", mcptest.Args{"node": "pve1"})
	client.OK("get_node_tasks", mcptest.Args{"node": "pve1", "limit": 1, "offset": 1}).
		Want("0.upid", all.Get("1.upid").Str).Says(`{"shown":1,"total":` + all.Get("#").Raw + `,"next_offset":2}`)
	client.OK("get_node_tasks", mcptest.Args{"node": "pve1", "errors_only": true}).Want("#", 0)
}
