package insight_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// settingsPlant changes the demo cluster.
type settingsPlant func(*sim.Options)

func guestWith(id int, pairs ...string) settingsPlant {
	return func(c *sim.Options) { setPairs(c.Guests[id].Config, pairs) }
}

func setPairs(settings sim.Settings, pairs []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if settings[pair[0]] = pair[1]; pair[1] == "" {
			delete(settings, pair[0])
		}
	}
}

func nightlyWith(pairs ...string) settingsPlant {
	return func(c *sim.Options) { setPairs(c.BackupJobs.Find("backup-nightly").Settings, pairs) }
}

// bridgeWith changes a node's bridge, or adds one without ports.
func bridgeWith(node, name string, pairs ...string) settingsPlant {
	return func(c *sim.Options) {
		interfaces := &c.Node(node).Interfaces
		if interfaces.Find(name) == nil {
			interfaces.Add(name, sim.Settings{"type": "bridge"})
		}
		setPairs(interfaces.Find(name).Settings, pairs)
	}
}

// nicOn gives a VM's net0 a network, and keeps its MAC apart from others'.
func nicOn(id int, network string) settingsPlant {
	return func(c *sim.Options) {
		c.Guests[id].Config["net0"] = c.Guests[id].Config["net0"][:len("virtio=BC:24:11:00:00:00,")] + network
	}
}

// haKeptTo gives db-1 a rule on 9, and a group on 8.
func haKeptTo(nodes, strict string) settingsPlant {
	return func(c *sim.Options) {
		if c.Version == 8 {
			c.HA.Groups.Add("kept", sim.Settings{"nodes": nodes, "restricted": strict})
			c.HA.Resources.Find("vm:102").Settings["group"] = "kept"
		} else {
			c.HA.Rules.Add("kept", sim.Settings{"type": "node-affinity", "resources": "vm:102", "nodes": nodes, "strict": strict})
		}
	}
}

func replicatedTo(targets ...string) settingsPlant {
	return func(c *sim.Options) {
		for i, target := range targets {
			c.Replications = append(c.Replications, &sim.Replication{Guest: 102, Number: i, Target: target})
		}
	}
}

type settingsCase struct {
	plants []settingsPlant
	want   []string
}

func planted(plants ...settingsPlant) settingsCase { return settingsCase{plants: plants} }

func (c settingsCase) finds(want ...string) settingsCase { return settingsCase{c.plants, want} }

// run checks on 8 and 9, as an administrator and as an auditor, and once more with a further node that is down.
func (c settingsCase) run(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		for _, plant := range c.plants {
			plant(&cluster)
		}
		admin := mcptest.Start(t, cluster)
		wantFindings(t, admin.OK("check_settings", nil).Omits("unchecked"), c.want...)
		audited := admin.Connect(t, mcptest.AsAuditor()).OK("check_settings", nil)
		if wantFindings(t, audited, c.want...); cluster.Version == 8 {
			audited.Want("unchecked.#", 1).Says("agents of", "VM.Monitor")
		} else {
			audited.Omits("unchecked")
		}
		admin.Sim.Update(func(s *sim.State) {
			s.AddNode("pve4").Offline = true
			s.AddGuest(sim.VM(105, "lost", "pve4"))
		})
		result := admin.OK("check_settings", nil).Says("of pve4: the node is offline", "settings of 105")
		if got := result.Get("findings.#").Int(); result.Get("status").Str == "ok" || got < int64(len(c.want)) {
			t.Errorf("with a node down: %s", result.Text)
		}
	})
}

func runSettingsCases(t *testing.T, cases map[string]settingsCase) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, test.run)
	}
}

func TestCheckSettingsOfBackups(t *testing.T) {
	t.Parallel()
	const (
		leftOut     = "shared:vm-101-disk-1,backup=0,size=9G"
		mount       = "shared:vm-201-disk-1,mp=/srv,size=9G"
		noRetention = "no_retention job backup-nightly"
		noStorage   = "warning backup_storage_missing job backup-nightly"
	)
	inherits, toLocal := nightlyWith("prune-backups", ""), nightlyWith("storage", "local")
	toServer := func(c *sim.Options) {
		c.AddStorage(sim.Storage{ID: "pbs", Type: "pbs", Shared: true, Content: []string{"backup"}, Space: sim.Space{Total: sim.TiB}})
		nightlyWith("storage", "pbs")(c)
	}
	onlyOn := func(nodes ...string) settingsPlant {
		return func(c *sim.Options) { c.Storage("backups").Nodes = nodes }
	}
	runSettingsCases(t, map[string]settingsCase{
		"a disk that is left out":       planted(guestWith(101, "scsi1", leftOut)).finds("warning disk_not_backed_up 101 web-2"),
		"a disk by default":             planted(guestWith(101, "scsi1", "shared:vm-101-disk-1,size=9G")),
		"of a guest in no job":          planted(guestWith(101, "scsi1", leftOut), nightlyWith("exclude", "101")),
		"drives without data":           planted(guestWith(101, "unused0", "shared:vm-101-disk-1", "ide2", sim.InstallerISO+",media=cdrom", "efidisk0", leftOut)),
		"a mount point by default":      planted(guestWith(201, "mp0", mount)).finds("warning disk_not_backed_up 201 proxy"),
		"a mount point that is taken":   planted(guestWith(201, "mp0", mount+",backup=1")),
		"a bind mount, whatever is set": planted(guestWith(201, "mp0", "/tank,mp=/srv,backup=1")).finds("info host_path_not_backed_up 201 proxy"),
		"a read-only bind mount":        planted(guestWith(201, "mp0", "/tank,mp=/srv,ro=1")),
		"a host's disk that is skipped": planted(guestWith(101, "scsi1", "/dev/sdb,backup=0")).finds("info host_path_not_backed_up 101 web-2"),
		"a host's disk that is taken":   planted(guestWith(101, "scsi1", "/dev/sdb")),

		"no retention anywhere":        planted(inherits, toLocal).finds("warning " + noRetention),
		"on the default storage":       planted(inherits, nightlyWith("storage", "")).finds("warning " + noRetention),
		"the job's own retention":      planted(toLocal),
		"the storage's retention":      planted(inherits),
		"a disabled job":               planted(inherits, toLocal, nightlyWith("enabled", "0")),
		"a job that is told to keep":   planted(nightlyWith("prune-backups", "keep-all=1")).finds("info " + noRetention),
		"a job that protects":          planted(nightlyWith("protected", "1")).finds("info " + noRetention),
		"a job that may not prune":     planted(nightlyWith("remove", "0")).finds("warning " + noRetention),
		"a backup server may prune":    planted(inherits, toServer).finds("info " + noRetention),
		"a storage that a node lacks":  planted(onlyOn("pve1", "pve2")).finds(noStorage),
		"where the job has no guest":   planted(onlyOn("pve1", "pve2"), nightlyWith("exclude", "103,202")),
		"a storage that is disabled":   planted(func(c *sim.Options) { c.Storage("backups").Disabled = true }).finds(noStorage),
		"a storage for something else": planted(nightlyWith("storage", "files")).finds(noStorage),
	})
}

func TestCheckSettingsOfStorage(t *testing.T) {
	t.Parallel()
	used := func(gib int64) settingsPlant {
		return func(c *sim.Options) { c.Storage("local-lvm").On("pve3").Used = gib * sim.GiB }
	}
	metadata := func(use float64) settingsPlant { return func(c *sim.Options) { c.Node("pve3").ThinMetadataUse = use } }
	promise := func(storage, size string) settingsPlant {
		return guestWith(103, "scsi1", storage+":vm-103-disk-1,size="+size)
	}
	second := func(kind string, settings sim.Settings) settingsPlant {
		return func(c *sim.Options) {
			c.AddStorage(sim.Storage{ID: "second", Type: kind, Content: []string{"images"}, Settings: settings, Space: sim.Space{Total: 1700 * sim.GiB, Used: 1400 * sim.GiB}})
		}
	}
	runSettingsCases(t, map[string]settingsCase{
		"overpromised, with room":        planted(promise("local-lvm", "2T")).finds("info thin_overpromised pve3/local-lvm"),
		"overpromised and filling":       planted(promise("local-lvm", "2T"), used(1400)).finds("warning thin_overpromised pve3/local-lvm"),
		"filling, within its promises":   planted(promise("local-lvm", "1600G"), used(1400)),
		"each node has a pool":           planted(promise("local-lvm", "1T"), guestWith(101, "scsi1", "local-lvm:vm-101-disk-1,size=1T")),
		"a shared pool serves all":       planted(promise("shared", "3T"), guestWith(101, "scsi1", "shared:vm-101-disk-1,size=3T")).finds("info thin_overpromised shared"),
		"two storages on one pool":       planted(second("lvmthin", sim.Settings{"vgname": "pve", "thinpool": "data"}), promise("second", "1690G")).finds("info thin_overpromised pve3/local-lvm"),
		"sparse ZFS":                     planted(second("zfspool", sim.Settings{"pool": "tank", "sparse": "1"}), promise("second", "2T")).finds("warning thin_overpromised pve3/second"),
		"ZFS that reserves":              planted(second("zfspool", sim.Settings{"pool": "tank"}), promise("second", "2T")),
		"metadata nearly full":           planted(metadata(0.96)).finds("critical thin_metadata pve3 pve/data"),
		"metadata that runs out first":   planted(metadata(0.6)).finds("warning thin_metadata pve3 pve/data"),
		"metadata that outlasts":         planted(metadata(0.6), used(1200)),
		"a cache that ignores flushes":   planted(promise("local-lvm", "9G,cache=unsafe")).finds("warning disk_cache_unsafe 103 ci-runner"),
		"a cache that heeds them":        planted(promise("local-lvm", "9G,cache=writeback")),
		"the same for a disk to be lost": planted(promise("local-lvm", "9G,cache=unsafe,backup=0"), nightlyWith("exclude", "103")),
	})
}

func TestCheckSettingsOfHA(t *testing.T) {
	t.Parallel()
	const disk, device = "warning ha_local_disk 102 db-1", "warning ha_local_device 102 db-1"
	local := guestWith(102, "scsi0", "local-lvm:vm-102-disk-0,size=50G")
	state := func(state string) settingsPlant {
		return func(c *sim.Options) { c.HA.Resources.Find("vm:102").Settings["state"] = state }
	}
	ownBridge := []settingsPlant{nicOn(102, "bridge=vmbr1"), bridgeWith("pve2", "vmbr1"), bridgeWith("pve1", "vmbr1")}
	runSettingsCases(t, map[string]settingsCase{
		"a local disk":                  planted(local).finds(disk),
		"that HA ignores":               planted(local, state("ignored")),
		"that a rule pins":              planted(local, haKeptTo("pve2", "1")),
		"that a rule only prefers":      planted(local, haKeptTo("pve2", "0")).finds(disk),
		"replicas everywhere":           planted(local, replicatedTo("pve1", "pve3")),
		"a replica on one of two":       planted(local, replicatedTo("pve1")).finds(disk),
		"on the one that HA prefers":    planted(local, replicatedTo("pve1"), haKeptTo("pve2:2,pve1:1", "0")),
		"a disk that is not replicated": planted(guestWith(102, "scsi1", "local-lvm:vm-102-disk-1,replicate=0,size=5G"), replicatedTo("pve1", "pve3")).finds(disk),
		"a storage that a node lacks":   planted(func(c *sim.Options) { c.Storage("shared").Nodes = []string{"pve1", "pve2"} }).finds(disk),
		"a device":                      planted(guestWith(102, "hostpci0", "0000:01:00.0")).finds(device),
		"a device outside HA":           planted(guestWith(101, "hostpci0", "0000:01:00.0")),
		"devices that are no hardware":  planted(guestWith(102, "usb0", "spice", "serial0", "socket")),
		"a local ISO":                   planted(guestWith(102, "ide2", sim.InstallerISO+",media=cdrom")).finds("warning ha_local_iso 102 db-1"),
		"an empty drive":                planted(guestWith(102, "ide2", "none,media=cdrom")),
		"a bridge that a node lacks":    planted(ownBridge...).finds("warning ha_network 102 db-1"),
		"a bridge that all have":        planted(append(ownBridge, bridgeWith("pve3", "vmbr1"))...),
	})
}

func TestCheckSettingsOfNetworks(t *testing.T) {
	t.Parallel()
	const (
		mac        = "virtio=BC:24:11:AA:AA:AA,bridge="
		sameAsWeb  = "name=eth0,hwaddr=BC:24:11:BB:BB:BB,ip=10.20.0.110/16,bridge=vmbr0"
		notCarried = "warning vlan_not_carried 101 web-2"
	)
	macs := func(first int, firstOn string, second int, secondOn string) settingsPlant {
		return func(c *sim.Options) {
			c.Guests[first].Config["net0"], c.Guests[second].Config["net0"] = mac+firstOn, mac+secondOn
		}
	}
	aware := bridgeWith("pve2", "vmbr0", "bridge_vlan_aware", "1", "bridge_vids", "10 20-29")
	unapplied := func(c *sim.Options) {
		node := c.Node("pve2")
		node.PendingInterfaces = slices.Clone(node.Interfaces)
		node.PendingInterfaces.Add("vmbr1", sim.Settings{"type": "bridge"})
	}
	awareVnet := func(c *sim.Options) { c.SDN.Running.Vnets.Find("labnet").Settings["vlanaware"] = "1" }
	runSettingsCases(t, map[string]settingsCase{
		"one MAC twice":              planted(macs(100, "vmbr0", 101, "vmbr0")).finds("warning duplicate_mac 100 web-1 and 101 web-2"),
		"in two VLANs":               planted(macs(100, "vmbr0,tag=10", 101, "vmbr0,tag=20")),
		"untagged and in VLAN 1":     planted(aware, macs(100, "vmbr0", 101, "vmbr0,tag=1")).finds("warning duplicate_mac 100 web-1 and 101 web-2"),
		"on bridges within nodes":    planted(bridgeWith("pve1", "vmbr1"), bridgeWith("pve2", "vmbr1"), macs(100, "vmbr1", 101, "vmbr1")),
		"with a stopped guest":       planted(macs(104, "vmbr0", 101, "vmbr0")).finds("info duplicate_mac 101 web-2 and 104 win-test"),
		"that starts at boot":        planted(macs(104, "vmbr0", 101, "vmbr0"), guestWith(104, "onboot", "1")).finds("warning duplicate_mac 101 web-2 and 104 win-test"),
		"with a link that is down":   planted(macs(100, "vmbr0,link_down=1", 101, "vmbr0")).finds("info duplicate_mac 101 web-2 and 100 web-1"),
		"with a template":            planted(macs(9000, "vmbr0", 101, "vmbr0")),
		"one address twice":          planted(guestWith(201, "net0", sameAsWeb)).finds("warning duplicate_address 100 web-1 and 201 proxy"),
		"an address in another VLAN": planted(guestWith(201, "net0", sameAsWeb+",tag=20")),
		"an address that is pending": planted(func(c *sim.Options) { c.Guests[201].Pending = sim.Settings{"net0": sameAsWeb} }).
			finds("warning duplicate_address 100 web-1 and 201 proxy", "info pending_changes 201 proxy"),
		"without a cloud-init drive": planted(guestWith(101, "ipconfig0", "ip=10.20.0.110/24")),
		"a template's address":       planted(guestWith(9000, "ipconfig0", "ip=10.20.0.110/24")).finds("info duplicate_address 100 web-1 and 9000 debian-13-template"),

		"a tag on a plain bridge":   planted(nicOn(101, "bridge=vmbr0,tag=20")),
		"on one without an uplink":  planted(bridgeWith("pve2", "vmbr1"), nicOn(101, "bridge=vmbr1,tag=20")).finds(notCarried),
		"trunks on a plain bridge":  planted(nicOn(101, "bridge=vmbr0,trunks=10;20")).finds(notCarried),
		"a VLAN that is passed":     planted(aware, nicOn(101, "bridge=vmbr0,tag=25")),
		"a VLAN that is not":        planted(aware, nicOn(101, "bridge=vmbr0,tag=30")).finds(notCarried),
		"Open vSwitch":              planted(bridgeWith("pve2", "vmbr1", "type", "OVSBridge"), nicOn(101, "bridge=vmbr1,tag=20,trunks=30")),
		"a vnet":                    planted(nicOn(101, "bridge=labnet")),
		"a tag on a vnet":           planted(nicOn(101, "bridge=labnet,tag=20")).finds(notCarried),
		"on a VLAN-aware vnet":      planted(awareVnet, nicOn(101, "bridge=labnet,tag=20")),
		"another node's bridge":     planted(bridgeWith("pve1", "vmbr1"), nicOn(101, "bridge=vmbr1")).finds("warning bridge_missing 101 web-2"),
		"a bridge not yet applied":  planted(unapplied, nicOn(101, "bridge=vmbr1")).finds("warning bridge_missing 101 web-2"),
		"a template's bridge":       planted(nicOn(9000, "bridge=vmbr1")).finds("info bridge_missing 9000 debian-13-template"),
		"an MTU above the bridge's": planted(nicOn(101, "bridge=vmbr0,mtu=9000")).finds("warning nic_mtu 101 web-2"),
		"an MTU below the bridge's": planted(nicOn(101, "bridge=vmbr0,mtu=1400")),
	})
}

func TestCheckSettingsOfNodesAndRestarts(t *testing.T) {
	t.Parallel()
	third := func(change func(*sim.Node)) settingsPlant { return func(c *sim.Options) { change(c.Node("pve3")) } }
	ahead := func(lead time.Duration) settingsPlant {
		return func(c *sim.Options) {
			for _, node := range c.Nodes {
				node.ClockAhead += lead
			}
		}
	}
	patch := func(c *sim.Options) { c.Node("pve3").Version = map[int]string{8: "8.4.1", 9: "9.2.1"}[c.Version] }
	older := third(func(n *sim.Node) { n.CPUModel, n.CPUFlags = "Older", "fpu sse2" })
	pending := func(settings sim.Settings, deleted ...string) settingsPlant {
		return func(c *sim.Options) { c.Guests[101].Pending, c.Guests[101].PendingDelete = settings, deleted }
	}
	runSettingsCases(t, map[string]settingsCase{
		"another release":               planted(third(func(n *sim.Node) { n.Version = "8.1.4" })).finds("warning node_release nodes"),
		"another patch level":           planted(patch).finds("info node_release nodes"),
		"another MTU":                   planted(bridgeWith("pve3", "vmbr0", "mtu", "9000")).finds("warning node_mtu vmbr0"),
		"the usual MTU, spelt out":      planted(bridgeWith("pve3", "vmbr0", "mtu", "1500")),
		"MTUs of bridges within nodes":  planted(bridgeWith("pve3", "vmbr1", "mtu", "9000"), bridgeWith("pve2", "vmbr1")),
		"a clock that is behind":        planted(third(func(n *sim.Node) { n.ClockAhead = -time.Minute })).finds("warning node_clock pve3"),
		"our own clock is wrong":        planted(ahead(time.Hour)),
		"another time zone":             planted(third(func(n *sim.Node) { n.TimeZone = "Europe/Vienna" })).finds("info node_time_zone nodes"),
		"another name for UTC":          planted(third(func(n *sim.Node) { n.TimeZone = "Etc/UTC" })),
		"the host's CPU, nodes alike":   planted(guestWith(101, "cpu", "host")),
		"nodes differ, a common CPU":    planted(older, guestWith(101, "cpu", "x86-64-v2-AES")),
		"nodes differ, the host's CPU":  planted(older, guestWith(101, "cpu", "cputype=host,flags=+aes")).finds("warning cpu_host 101 web-2"),
		"another model, the same flags": planted(third(func(n *sim.Node) { n.CPUModel = "Faster" }), guestWith(101, "cpu", "host")),
		"on the older node":             planted(older, guestWith(103, "cpu", "host")),
		"with a local disk":             planted(older, guestWith(101, "cpu", "host", "scsi0", "local-lvm:vm-101-disk-0,size=9G")).finds("info cpu_host 101 web-2"),
		"with a device":                 planted(older, guestWith(101, "cpu", "host", "hostpci0", "0000:01:00.0")),
		"kept off that node by HA":      planted(older, guestWith(102, "cpu", "host"), haKeptTo("pve1,pve2", "1")),
		"a change that waits":           planted(pending(sim.Settings{"memory": "8192"})).finds("info pending_changes 101 web-2"),
		"that will keep it off":         planted(pending(sim.Settings{"cores": "64"})).finds("warning pending_changes 101 web-2"),
		"that takes a disk away":        planted(pending(nil, "scsi0")).finds("warning pending_changes 101 web-2"),
	})
}

func cannedData(path, data string) sim.Fault {
	return sim.Fault{Kind: sim.Canned, Path: path, Status: http.StatusOK, Body: `{"data":` + data + `}`}
}

func TestCheckSettingsFollowsMappings(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	guestWith(102, "hostpci0", "mapping=gpu")(&cluster)
	limited := asLimited(&cluster, "/vms", "PVEAuditor")
	cluster.Access.DefineRole("Look", "Sys.Audit", "Datastore.Audit", "SDN.Audit")
	cluster.Access.Grant("/", sim.AdminUser+"!limited", "Look")
	admin := mcptest.Start(t, cluster)
	wantFindings(t, admin.Connect(t, limited).OK("check_settings", nil).Want("status", "unknown").Says("Mapping.Audit is not held on /mapping/pci/gpu"))
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		for reply, lacking := range map[string]string{
			`[{"id":"gpu","map":["id=1:2,node=pve1,path=0000:01:00.0","node=pve2,path=0000:02:00.0","node=pve3,path=0000:03:00.0"]}]`: "",
			`[{"id":"gpu","map":["id=1:2,node=pve1,path=0000:01:00.0","node=pve2,path=0000:02:00.0"]}]`:                               "pve3",
			`[]`: "pve1, pve3",
		} {
			client.Sim.Inject(cannedData("/cluster/mapping/pci", reply))
			if result := client.OK("check_settings", nil); lacking == "" {
				wantFindings(t, result.Want("status", "ok"))
			} else {
				wantFindings(t, result.Says("take it to "+lacking+", where the mapping gpu"), "warning ha_local_device 102 db-1")
			}
			client.Sim.ClearFaults()
		}
	}
}

func TestCheckSettingsTakesRetentionFromEachNode(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	nightlyWith("prune-backups", "", "storage", "")(&cluster)
	client := mcptest.Start(t, cluster)
	client.Sim.Inject(cannedData("/nodes/pve1/vzdump/defaults", `{"storage":"local","remove":1,"prune-backups":"keep-last=2"}`))
	client.Sim.Inject(cannedData("/nodes/pve3/vzdump/defaults", `{"storage":"gone","remove":1,"prune-backups":"keep-last=2"}`))
	wantFindings(t, client.OK("check_settings", nil).Says("on pve2 it keeps every backup until local", "it fails on pve3, where gone"),
		"warning backup_storage_missing job backup-nightly", "warning no_retention job backup-nightly")
}
