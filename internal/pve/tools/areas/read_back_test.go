package areas_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// lastResult is the audit log's last line on a request's result.
func lastResult(t *testing.T, path string) gjson.Result {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	results := gjson.GetBytes(text, `..#(event=="result")#`).Array()
	return results[len(results)-1]
}

func TestARefusedChangeTellsWhatWasStored(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		log := filepath.Join(t.TempDir(), "audit.jsonl")
		c = c.Connect(t, mcptest.Env("PROXMOX_AUDIT_LOG", log))
		c.Sim.Update(func(s *sim.State) {
			g := s.Guests[100]
			g.KeepsDevices, g.Config["boot"] = true, "order=scsi0;net0"
		})
		before := settingsOf(c, 100)()
		for tool, given := range map[string]args{
			"update_guest": {"vmid": 100, "name": "renamed", "delete": "net0"},
			"write_api":    confirmed(args{"method": "PUT", "path": "/nodes/pve1/qemu/100/config", "params": args{"name": "renamed", "delete": "net0"}}),
		} {
			result := c.Fails(tool, given, "still busy in guest").Want("state", "failed").Want("after", `{"boot":"order=scsi0","name":"renamed"}`).
				Want("pending", `["boot","net0"]`).Want("changed_by_proxmox", `["boot"]`)
			line := lastResult(t, log)
			equal(t, "the audit line", line.Get("[outcome,change.after.name,change.pending]").Raw, `["partial",["renamed"],["boot","net0"]]`)
			c.OK(tool, confirmed(result.Get("undo").Value().(map[string]any)))
			equal(t, "the settings after the undo", settingsOf(c, 100)(), before)
		}

		c.Sim.Inject(sim.Fault{Kind: sim.Refuse, Method: "PUT", Reason: "balloon value too large", Count: 1})
		c.Fails("update_guest", args{"vmid": 100, "memory": 64}, "balloon value too large").Omits("after")
		equal(t, "the outcome of a plain refusal", lastResult(t, log).Get("[outcome,change]").Raw, `["failed"]`)
	})
}

func TestAnotherUsersChangeIsNeitherOverwrittenNorClaimed(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Inject(sim.Fault{Method: "PUT", Count: 1, Change: func(s *sim.State) { s.Guests[100].Config["cores"] = "4" }})
		c.Fails("write_api", args{"method": "PUT", "path": "/nodes/pve1/qemu/100/config", "params": args{"cores": 4, "name": "x"}}, "by other user").Omits("undo")
		c.Sim.Inject(sim.Fault{Method: "PUT", Count: 1, Change: func(s *sim.State) { s.HA.Resources.Find("vm:102").Settings["comment"] = "theirs" }})
		c.Fails("update_ha_resource", args{"vmid": 102, "comment": "ours"}, "by other user")
	})
}

func TestASettingThatProxmoxDropsIsNamed(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Inject(sim.Fault{Kind: sim.Canned, Method: "PUT", Body: `{"data":null}`})
		c.Fails("update_guest", args{"vmid": 100, "cores": 7}).Want("state", "failed").Want("ignored", `["cores"]`).Want("after.cores", 2).Omits("undo")
		c.Fails("update_guest_tags", args{"vmid": 100, "add": "new"}).Want("ignored", `["tags"]`).Omits("undo")
		c.Fails("update_ha_resource", args{"vmid": 102, "comment": "new"}).Want("ignored", `["comment"]`)
		c.Fails("update_storage", confirmed(args{"storage": "backups", "params": args{"prune-backups": "keep-last=9"}})).Want("ignored", `["prune-backups"]`)
		c.Fails("set_ceph_flag", confirmed(args{"flag": "noout", "value": true})).Want("ignored", `["value"]`)
		c.Fails("delete_unused_disk", confirmed(args{"vmid": 104, "disk": "unused0"})).Want("ignored", `["unused0"]`)
	})
}

func TestAReadBackCostsOneRequestAndShowsWhatIsStored(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		c.OK("update_guest", args{"vmid": 100, "cores": 4, "params": args{"tags": "Web,A"}}).Want("after", `{"cores":"4","tags":"a;web"}`).
			Want("pending", `["cores"]`).Omits("ignored", "changed_by_proxmox")
		sent := c.Sent()
		equal(t, "the requests after the write", fmt.Sprint(sent[slices.IndexFunc(sent, func(line string) bool { return strings.HasPrefix(line, "PUT") })+1:]), "[GET /nodes/pve1/qemu/100/pending]")

		undone(t, c, "update_guest", args{"vmid": 104, "delete": "scsi0"}, settingsOf(c, 104)).Want("changed_by_proxmox", `["boot","unused1"]`)
	})
}

func TestAChangeThatCannotBeReadBackSaysSo(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.Sim.SetDelays(sim.Delays{Task: time.Hour})
		c.OK("write_api", args{"method": "POST", "path": "/nodes/pve1/qemu/104/config", "params": args{"cores": 6}}).
			Want("state", "accepted").Says("not read back")
	})
}

func TestOffTurnsAFlagOffThatProxmoxTestsByPresence(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		aware := func(iface string) string {
			return view(c, func(s *sim.State) string {
				return s.Node("pve1").PendingInterfaces.Find(iface).Settings["bridge_vlan_aware"]
			})
		}
		c.OK("create_network_interface", confirmed(args{"node": "pve1", "iface": "vmbr7", "type": "bridge", "bridge_vlan_aware": false}))
		equal(t, "a new bridge's flag", aware("vmbr7"), "")
		bridge := confirmed(args{"node": "pve1", "iface": "vmbr0"})
		for tool, off := range map[string]args{
			"update_network_interface": with(bridge, "bridge_vlan_aware", false),
			"write_api":                confirmed(args{"method": "PUT", "path": "/nodes/pve1/network/vmbr0", "params": args{"type": "bridge", "cidr": "192.0.2.11/24", "bridge_vlan_aware": 0}}),
		} {
			c.OK("update_network_interface", with(bridge, "bridge_vlan_aware", true)).Want("after.bridge_vlan_aware", 1).Want("pending", `["bridge_vlan_aware"]`)
			for range 2 {
				c.OK(tool, off).Omits("ignored")
				equal(t, "the flag", aware("vmbr0"), "")
			}
		}
	})
}

func TestAnHARuleCanBeEnabled(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, sim.Demo())
	undone(t, c, "update_ha_rule", args{"rule": "any-node", "type": "node-affinity", "disable": false}, func() any {
		return view(c, func(s *sim.State) string { return s.HA.Rules.Find("any-node").Settings["disable"] })
	}).Want("before.disable", 1)
}

func TestWhatProxmoxChangesByItselfIsNamedAndUndone(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.OK("create_backup_job", args{"id": "two", "schedule": "02:00", "storage": "backups", "guests": "100,101"})
		exclude := args{"id": "two", "exclude": "101"}
		refused(t, c, "update_backup_job", exclude, "all guests but 101")
		undone(t, c, "update_backup_job", exclude, func() any {
			return view(c, func(s *sim.State) string { return fmt.Sprint(s.BackupJobs.Find("two").Settings) })
		}).Want("changed_by_proxmox", `["all"]`).Want("after.all", 1).Says("all guests but 101")

		undone(t, c, "update_ceph_pool", args{"node": "pve1", "name": "scratch", "size": 2, "wait": true}, func() any {
			return view(c, func(s *sim.State) string { return fmt.Sprint(s.Ceph.Pools.Find("scratch").Settings) })
		}).Want("changed_by_proxmox", `["min_size"]`).Want("after.min_size", 1)
	})
}

func TestAMessageBesideASuccessIsShown(t *testing.T) {
	onEachVersion(t, "guests", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Inject(sim.Fault{Kind: sim.Canned, Method: "PUT", Body: `{"data":null,"message":"no cloud-init drive is configured\n"}`})
		c.OK("regenerate_cloud_init", args{"vmid": 101}).Says("no cloud-init drive is configured")
	})
}

func TestAValueInAnotherSpellingIsNotTakenForIgnored(t *testing.T) {
	onEachVersion(t, "everything", func(t *testing.T, c *mcptest.Client) {
		c.Sim.Update(func(s *sim.State) { s.Firewalls.Cluster.Aliases[0]["cidr"] = "203.0.113.7" })
		c.Sim.Inject(sim.Fault{Kind: sim.Canned, Method: "PUT", Body: `{"data":null}`})
		c.OK("set_firewall_alias", confirmed(args{"level": "cluster", "name": "office", "cidr": "203.0.113.7/32"})).Says("it was so already")
		c.OK("write_api", confirmed(args{"method": "PUT", "path": "/access/roles/Operator", "params": args{"privs": "VM.Audit", "append": 1}})).Says("it was so already")
	})
}
