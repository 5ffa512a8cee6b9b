package insight_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// wantSettingsReadOnce looks at the requests since the log was last cleared.
func wantSettingsReadOnce(t *testing.T, client *mcptest.Client) {
	t.Helper()
	read := map[string]bool{}
	for _, request := range client.Sim.Requests() {
		if guest := regexp.MustCompile(`/(\d+)/(config|pending)$`).FindStringSubmatch(request.Path); guest != nil {
			if read[guest[1]] {
				t.Errorf("read the settings of %s again", guest[1])
			}
			read[guest[1]] = true
		}
	}
}

func TestCheckSettingsFindsTheDemosFaults(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		admin := mcptest.Start(t, cluster)
		for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
			wantFindings(t, client.OK("check_settings", nil).Says("scsi1 (200 GiB)", "VLAN 30", "s ahead of that of"),
				"warning disk_not_backed_up 101 web-2", "warning duplicate_mac 200 dns and 201 proxy", "warning vlan_not_carried 103 ci-runner",
				"warning node_clock pve3", "warning cpu_host 100 web-1", "info pending_changes 101 web-2")
		}
		if writes := admin.Sim.Writes(); len(writes) > 0 {
			t.Errorf("wrote %v", writes)
		}
	})
}

func TestCheckSettingsLeavesSoundHostsAlone(t *testing.T) {
	t.Parallel()
	homeLab := func() sim.Options {
		host := sim.Large(1, 8)
		host.BackupJobs.Find("backup-all").Settings["prune-backups"] = "keep-last=3"
		guestWith(100, "cpu", "host", "ide2", sim.InstallerISO+",media=cdrom", "hostpci0", "0000:01:00.0", "agent", "")(&host)
		nicOn(101, "bridge=vmbr0,tag=20")(&host)
		return host
	}
	withoutJob := func() sim.Options {
		host := homeLab()
		host.BackupJobs = nil
		guestWith(103, "mp0", "local-lvm:vm-103-disk-1,mp=/srv,size=9G")(&host)
		return host
	}
	for name, build := range map[string]func() sim.Options{"cluster": sim.Demo, "home lab": homeLab, "without a job": withoutJob} {
		t.Run(name, func(t *testing.T) {
			mcptest.EachVersion(t, build, func(t *testing.T, cluster sim.Options) {
				wantFindings(t, mcptest.Start(t, cluster).OK("check_settings", nil).Want("status", "ok").Want("guests_read", len(cluster.Guests)))
			})
		})
	}
}

func TestCheckSettingsNamesCallsThatMendTheFault(t *testing.T) {
	t.Parallel()
	for check, plant := range map[string]settingsPlant{
		"disk_not_backed_up": guestWith(202, "mp0", "local-lvm:vm-202-disk-0,mp=/srv,size=8G"),
		"disk_cache_unsafe":  guestWith(104, "scsi0", "local-lvm:vm-104-disk-0,cache=unsafe,size=32G"),
		"nic_mtu":            nicOn(104, "bridge=vmbr0,mtu=9000"),
		"vlan_not_carried":   nicOn(104, "bridge=vmbr0,trunks=20"),
		"duplicate_mac":      func(c *sim.Options) { c.Guests[104].Config["net0"] = c.Guests[100].Config["net0"] },
		"duplicate_address":  guestWith(202, "net0", "name=eth0,hwaddr=BC:24:11:BB:BB:BB,ip=10.20.0.110/24,bridge=vmbr0"),
		"cpu_host": func(c *sim.Options) {
			c.Guests[101].Config["cpu"], c.Node("pve3").CPUModel, c.Node("pve3").CPUFlags = "host", "Older", "fpu"
		},
		"no_retention": nightlyWith("prune-backups", "", "storage", "local"),
		"ha_local_iso": guestWith(102, "ide2", sim.InstallerISO+",media=cdrom"),
		"agent_silent": func(c *sim.Options) { c.Guests[101].Agent.Down = true },
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			plant(&cluster)
			client := mcptest.Start(t, cluster)
			next := client.OK("check_settings", mcptest.Args{"check": check}).Get("findings.0.next").Str
			next = strings.NewReplacer("=MAC", "=BC:24:11:CC:CC:CC", "ADDRESS/PREFIX", "10.20.0.9/24").Replace(next)
			calls := regexp.MustCompile(`update_\w+( \w+=\S*[\w}])+`).FindAllString(next, -1)
			words, args := strings.Fields(calls[len(calls)-1]), mcptest.Args{"require_confirm": "YES"}
			for _, word := range words[1:] {
				name, value, _ := strings.Cut(word, "=")
				if args[name] = value; name == "params" {
					args[name] = gjson.Parse(value).Value()
				}
			}
			client.OK(words[0], args)
			client.OK("reboot_vm", mcptest.Args{"vmid": 101, "wait": true})
			wantFindings(t, client.OK("check_settings", nil))
		})
	}
}

func TestCheckSettingsAsksAgents(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		change       func(*sim.Guest)
		status, says string
	}{
		"silent":       {func(*sim.Guest) {}, "warning", "agent_silent"},
		"not set":      {func(g *sim.Guest) { g.Config["agent"] = "0,fstrim_cloned_disks=1" }, "ok", ""},
		"stopped":      {func(g *sim.Guest) { g.Status = sim.Stopped }, "ok", ""},
		"just started": {func(g *sim.Guest) { g.Started = time.Now().Add(-time.Minute) }, "unknown", "agents of 101 web-2: silent, but the VM has only just started"},
		"under backup": {func(g *sim.Guest) { g.Config["lock"] = "backup" }, "unknown", "the VM is locked"},
		"answering with a refusal": {func(g *sim.Guest) {
			g.Agent = sim.Agent{Results: map[string]any{"get-time": map[string]any{"error": map[string]any{"desc": "Command guest-get-time has been disabled"}}}}
		}, "ok", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			cluster.Guests[101].Agent.Down = true
			test.change(cluster.Guests[101])
			admin := mcptest.Start(t, cluster)
			for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
				client.OK("check_settings", nil).Want("status", test.status).Says(test.says)
			}
			admin.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
			admin.OK("check_settings", nil).Says(test.says, "settings of 103", "the node is offline")
		})
	}
}

func TestCheckSettingsNarrowsToANode(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Troubled())
	result := client.OK("check_settings", mcptest.Args{"node": "pve3"}).Want("guests_read", 2).Says("the guests of other nodes")
	wantFindings(t, result, "warning vlan_not_carried 103 ci-runner", "warning node_clock pve3")
	wantFindings(t, client.OK("check_settings", mcptest.Args{"node": "pve1"}), "warning cpu_host 100 web-1")
	client.Fails("check_settings", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")
}

func TestCheckSettingsBlamesNothingOnWhatIsHidden(t *testing.T) {
	t.Parallel()
	for path, says := range map[string][]string{
		"/vms":       {"SDN.Audit is not held", "Datastore.Audit is not held", "Sys.Audit"},
		"/pool/prod": {"other guests"},
	} {
		cluster := sim.Demo()
		limited := asLimited(&cluster, path, "PVEAuditor")
		wantFindings(t, mcptest.Start(t, cluster, limited).OK("check_settings", nil).Want("status", "unknown").Says(says...))
	}
}

func TestCheckSettingsIsShortOnFiftyBadGuests(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(3, 50)
	odd := cluster.Node("pve3")
	odd.CPUModel, odd.CPUFlags, odd.ClockAhead, odd.Version, odd.ThinMetadataUse = "Intel(R) Xeon(R) CPU E5-2630 v3 @ 2.40GHz", "fpu", time.Minute, "8.4.1", 0.9
	cluster.AddNode("pve4").Offline = true
	for id, guest := range cluster.Guests {
		guest.Pending = sim.Settings{"memory": "1024"}
		if guest.Agent.Down = true; guest.Type == sim.QEMU {
			guestWith(id, "cpu", "host", "scsi1", "local-lvm:vm-100-disk-1,backup=0,size=200G", "net0", fmt.Sprintf("virtio=BC:24:11:AA:AA:%02d,bridge=vmbr%d", id%5, id%2))(&cluster)
			cluster.HA.Resources.Add(fmt.Sprint("vm:", id), sim.Settings{"state": "started"})
		}
	}
	admin := mcptest.Start(t, cluster)
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		result := client.OK("check_settings", nil).Says("next_offset")
		if size := len(result.Text) + len(result.Note); size > 4100 {
			t.Errorf("answers with %d bytes: %s", size, result.Text)
		}
	}
}

func TestCheckSettingsKeepsItsPace(t *testing.T) {
	t.Parallel()
	for name, silent := range map[string]bool{"agents answer": false, "all agents are silent": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				t.Cleanup(func() { time.Sleep(time.Hour) }) // The simulator's last requests must end before the test may.
				cluster := backedUpCluster(3, 150)
				cluster.Delays.Request = 200 * time.Millisecond
				for _, guest := range cluster.Guests {
					guest.Agent.Down = silent
				}
				client := mcptest.ServeOnPipes(t, cluster).Connect(t)
				if silent {
					client.Sim.Inject(sim.Fault{Path: "/nodes/*/qemu/*/agent/*", Delay: 3 * time.Second})
				}
				began := time.Now()
				result := client.OK("check_settings", nil).Want("guests_read", 150).Omits("node_clock")
				if t.Log(time.Since(began)); time.Since(began) > 15*time.Second {
					t.Errorf("took %s", time.Since(began))
				}
				if wantSettingsReadOnce(t, client); silent {
					result.Says("check=agent_silent asks all")
					client.OK("check_settings", mcptest.Args{"check": "agent_silent", "node": "pve1"}).Want("findings.0.check", "agent_silent").Omits("unchecked")
					return
				}
				began = time.Now()
				result.Omits("unchecked")
				client.OK("check_health", mcptest.Args{"deep": true}).Omits("unchecked")
				if t.Log(time.Since(began)); time.Since(began) > 15*time.Second {
					t.Errorf("check_health took %s", time.Since(began))
				}
			})
		})
	}
}
