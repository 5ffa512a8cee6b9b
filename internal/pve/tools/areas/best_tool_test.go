package areas_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/areas"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func asInstalled() mcptest.Option {
	return mcptest.Env("PROXMOX_TOOLSETS", "", "PROXMOX_RISK_LEVEL", "read")
}

func hintFor(client *mcptest.Client, query string) string {
	return gjson.Get(client.OK("search_api", mcptest.Args{"query": query}).Note, "hint").Str
}

func TestSearchNamesTheBestToolWhetherItIsOnOrOff(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Empty(1))
	for _, client := range []*mcptest.Client{cluster.Connect(t), cluster.Connect(t, asInstalled())} {
		for query, want := range map[string]string{
			"change VM memory":                      "update_guest",
			"grow a VM disk":                        "resize_disk",
			"add a disk to a VM":                    "add_disk",
			"add a tag to a container":              "update_guest_tags",
			"set the ssh key of a VM":               "set_cloud_init",
			"delete an unused disk":                 "delete_unused_disk",
			"put a VM on a VLAN":                    "update_guest_device",
			"rename a VM":                           "update_guest",
			"enable nesting for Docker in a CT":     "update_guest",
			"delete a VM":                           "delete_guest",
			"create a VM":                           "create_vm",
			"clone a container":                     "clone_guest",
			"reboot a node":                         "reboot_node",
			"give a user access to a pool":          "grant_role",
			"revoke a user's permission":            "revoke_role",
			"remove a VM from a pool":               "remove_from_pool",
			"take a screenshot of the VM console":   "get_vm_screenshot",
			"restore a VM from last night's backup": "restore_guest",
			"empty a node for maintenance":          "drain_node",
			"reboot all nodes one after another":    "reboot_nodes",
			"import a VM from VMware":               "import_vm",
			"why is my VM slow":                     "explain_guest",
			"why did the backup fail":               "explain_task",
			"find orphaned disks":                   "find_waste",
			"how old is the last backup":            "check_backups",
			"vm will not start":                     "explain_guest",
			"force off a frozen VM":                 "stop_vm",
			"remove a VM from a backup job":         "update_backup_job",
			"mount iso in a VM":                     "update_guest",
			"change the time zone of a node":        "",
		} {
			if named, _, _ := strings.Cut(strings.TrimPrefix(hintFor(client, query), "the likeliest tool is "), ","); named != want {
				t.Errorf("%q leads to %q, want %q", query, named, want)
			}
		}
	}
	for query, harmful := range map[string]string{
		"attach an unused disk": "delete_unused_disk", "unused disks": "delete_unused_disk", "remove a user from a group": "delete_user_group", "shut down a node": "reboot_node",
		"remove the thingy": "delete_", "delete an iso": "delete_backup",
	} {
		if hint := hintFor(cluster.Connect(t), query); strings.Contains(hint, harmful) {
			t.Errorf("%q: %s", query, hint)
		}
	}
	cluster.Connect(t).OK("search_api", mcptest.Args{"query": "change VM memory"}).
		Want("0.tool", "update_guest").Want("0.with", `["update_guest","write_api"]`).Want("0.matching_parameters", `["memory"]`).Omits("delete_unused_disk")
	cluster.Connect(t, mcptest.Env("PROXMOX_TOOLSETS", "default")).OK("search_api", mcptest.Args{"query": "VM snapshot"}).
		Want(`#(method=="DELETE").[tool,callable,with]`, `[true,["delete_vm_snapshot"]]`)
	basic := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLSETS", "basic,api"))
	basic.OK("search_api", mcptest.Args{"query": "start a VM"}).Want("0.tool", "vm_start")
	basic.OK("search_api", mcptest.Args{"query": "create a VM"}).Want("0.with", `["vm_create_qemu"]`)
	basic.Fails("start_vm", mcptest.Args{"vmid": 100}, "vm_start is on")
}

// followed makes the settings that a message asks for.
func followed(message string) mcptest.Option {
	settings := []string{"PROXMOX_TOOLSETS", "", "PROXMOX_RISK_LEVEL", "read"}
	if at := strings.LastIndex(message, "PROXMOX_TOOLSETS="); at >= 0 {
		settings[1], _, _ = strings.Cut(message[at+len("PROXMOX_TOOLSETS="):], ")")
	}
	if at := strings.LastIndex(message, "needs risk level "); at >= 0 {
		settings[3] = strings.Trim(strings.Fields(message[at:])[3], ",")
	}
	return mcptest.Env(settings...)
}

func TestOneChangeOfSettingsIsEnoughAfterAnyAdvice(t *testing.T) {
	type call struct {
		tool string
		args mcptest.Args
	}
	write := func(method, path, params string) call {
		return call{"write_api", mcptest.Args{"method": method, "path": path, "params": params}}
	}
	grow := call{"resize_disk", mcptest.Args{"vmid": 100, "disk": "scsi0", "size": "+1G"}}
	cpuType := call{"update_guest", mcptest.Args{"vmid": 100, "params": `{"cpu":"host"}`}}
	dns := write("PUT", "/nodes/pve1/dns", `{"search":"example.org"}`)
	realm := write("DELETE", "/access/domains/old", "")
	cluster := mcptest.Serve(t, sim.Stocked())
	installed := cluster.Connect(t, asInstalled())
	for name, test := range map[string]struct{ first, then call }{
		"a search":                     {call{"search_api", mcptest.Args{"query": "grow a VM disk"}}, grow},
		"a search for a setting":       {call{"search_api", mcptest.Args{"query": "change the CPU type of a VM"}}, cpuType},
		"a tool that is off":           {grow, grow},
		"its free parameters":          {cpuType, cpuType},
		"a generic write":              {write("PUT", "/nodes/pve1/qemu/100/resize", `{"disk":"scsi0","size":"+1G"}`), grow},
		"a parameter of a higher tier": {write("PUT", "/nodes/pve1/qemu/100/config", `{"cpu":"host"}`), cpuType},
		"a write without a tool":       {dns, dns},
		"a write behind a toolset":     {realm, realm},
		"a read of a write":            {call{"read_api", mcptest.Args{"path": "/nodes/pve1/qemu/104/status/start"}}, call{"start_vm", mcptest.Args{"vmid": 104}}},
		"a read inside a guest": {
			call{"read_api", mcptest.Args{"path": "/nodes/pve1/qemu/100/agent/file-read?file=/etc/hostname"}},
			call{"read_vm_file", mcptest.Args{"vmid": 100, "file": "/etc/hostname"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			advice := installed.In(t).Call(test.first.tool, test.first.args).Says(test.then.tool)
			message := gjson.Get(advice.Note, "hint").Str
			if advice.Failed {
				message = advice.Text
			}
			client := cluster.Connect(t, followed(message))
			args := maps.Clone(test.then.args)
			if test.then.tool != "read_vm_file" {
				args["dry_run"] = true
			}
			client.OK(test.then.tool, args)
			if !slices.Contains(client.Tools(), "check_health") {
				t.Errorf("following %q loses the default tools", message)
			}
		})
	}
}

func TestARefusalNamesTheToolToUse(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	client := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLSETS", "default,agent"))
	client.Fails("start_vm", mcptest.Args{"vmid": 200}, "use start_container")
	client.Fails("get_container_config", mcptest.Args{"vmid": 100, "node": "pve1"}, "use get_vm_config")
	client.Fails("get_vm_network_interfaces", mcptest.Args{"vmid": "dns"}, "use get_container_interfaces")
	client.Fails("clone_vm", mcptest.Args{"vmid": 200, "newid": 300}, "use clone_guest", "PROXMOX_TOOLSETS=default,agent,guests")
	client.Fails("run_vm_command", mcptest.Args{"vmid": 200, "command": []string{"ls"}}, "pct exec")
	client.Fails("read_vm_file", mcptest.Args{"vmid": 200, "file": "/etc/hostname"}, "pct pull")
	client.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/lxc/200/exec"}, "pct exec")
	client.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/qemu/100/vncproxy"}, "get_vm_screenshot", "console")
	client.Fails("write_api", mcptest.Args{"method": "PUT", "path": "/access/acl", "params": `{"path":"/","roles":"r","users":"u@pve","delete":1}`}, "revoke_role")
	client.Fails("write_api", mcptest.Args{"method": "PUT", "path": vmConfig, "params": `{"memory":4096}`}, "is update_guest,")
	client.Fails("write_api", mcptest.Args{"method": "PUT", "path": "/access/acl", "params": `{"path":"/","roles":"r","users":"u@pve"}`}, "grant_role")
	client.Fails("write_api", mcptest.Args{"method": "PUT", "path": vmConfig, "params": `{"scsi1":"local-lvm:8"}`}, "is add_disk,")
	client.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/status", "params": `{"command":"shutdown"}`}).Omits("reboot_node")
	client.Fails("write_api", mcptest.Args{"method": "POST", "path": "/nodes/pve1/storage/local/upload", "params": `{"content":"snippets"}`}, "scp")
	client.Fails("read_api", mcptest.Args{"path": "/nodes/pve1/qemu/200/config"}, "its path has /lxc/")

	guarded := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLS_DENY", "delete_guest,stop_container"))
	guarded.Fails("write_api", mcptest.Args{"method": "DELETE", "path": "/nodes/pve1/qemu/104"}, "denied delete_guest").Omits("vm_delete")
	guarded.Fails("delete_guest", mcptest.Args{"vmid": 104}).Omits("vm_delete")
	guarded.Fails("stop_vm", mcptest.Args{"vmid": 200}, "is not a VM").Omits("vm_stop")
	guarded.OK("search_api", mcptest.Args{"query": "delete a VM"}).Want("0.callable", false).Omits("vm_delete")
	denied := cluster.Connect(t, asInstalled(), mcptest.Env("PROXMOX_TOOLS_DENY", "resize_disk"))
	denied.Fails("resize_disk", nil, "PROXMOX_TOOLS_DENY", "PROXMOX_TOOLSETS=default,guests", "needs risk level lifecycle")
	if writes := mcptest.WritesIn(cluster.Sent()); len(writes) > 0 {
		t.Errorf("it sent %q", writes)
	}
}

func TestWhatTheAPICannotDoIsSaidWithItsCommand(t *testing.T) {
	client := mcptest.Start(t, sim.Empty(1))
	for query, command := range map[string]string{
		"run a command in a container":      "pct exec",
		"install nginx with apt in an LXC":  "pct exec",
		"copy a file into a container":      "pct push",
		"upload a cloud-init snippet":       "/var/lib/vz/snippets",
		"install updates on a node":         "apt dist-upgrade",
		"put a node in HA maintenance mode": "ha-manager crm-command node-maintenance enable",
		"open a shell on the host":          "ssh root@NODE",
	} {
		if hint := hintFor(client, query); !strings.HasPrefix(hint, "the API cannot") || !strings.Contains(hint, command) {
			t.Errorf("%q: %s", query, hint)
		}
	}
	for _, query := range []string{
		"run a command in a VM", "start a container", "list snippets", "which updates are available", "update container settings",
		"set noout for Ceph maintenance", "snapshot a container before an upgrade", "apply the network changes", "open the ssh port on a node", "update a proxmox user",
	} {
		if hint := hintFor(client, query); strings.HasPrefix(hint, "the API cannot") {
			t.Errorf("%q: %s", query, hint)
		}
	}
	if hint := hintFor(client, "remove the lock from a VM"); strings.Contains(hint, "never sends") {
		t.Errorf("a parameter that can be unset: %s", hint)
	}
	if hint := hintFor(client, "upload an iso from my laptop"); !strings.Contains(hint, "uploads no file") {
		t.Errorf("an upload: %s", hint)
	}
	hookscript := hintFor(client, "set a hookscript on a VM")
	if !strings.Contains(hookscript, "never sends hookscript") {
		t.Errorf("a parameter that is refused: %s", hookscript)
	}
}

func TestEveryParameterOfTheVocabularyExists(t *testing.T) {
	words := areas.SearchVocabulary().Parameters
	for operation := range generated.Catalog().All() {
		for name, param := range operation.Newest().Params {
			for _, part := range append(search.KeysOf(param), strings.TrimSuffix(name, apispec.FamilySuffix)) {
				delete(words, part)
			}
		}
	}
	if len(words) > 0 {
		t.Errorf("no operation has %v", words)
	}
}
