package insight_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func forUpgrade() mcptest.Args { return mcptest.Args{"upgrade": true} }

// readyCluster runs 8, and is ready for the day of the upgrade.
func readyCluster() sim.Options {
	c := currentCluster()
	c.Version, c.Ceph.Flags = 8, []string{"noout"}
	for _, guest := range c.Guests {
		guest.Status = sim.Stopped
	}
	return c
}

func TestCheckUpdatesUpgradeRules(t *testing.T) {
	t.Parallel()
	node := func(change func(*sim.Node)) func(*sim.Options) {
		return func(c *sim.Options) { change(c.Node("pve1")) }
	}
	stopped := func(name string) func(*sim.Options) {
		return node(func(n *sim.Node) {
			n.Services[slices.IndexFunc(n.Services, func(s sim.Service) bool { return s.Name == name })].Stopped = true
		})
	}
	totem := func(settings sim.Settings) func(*sim.Options) {
		return func(c *sim.Options) { c.Datacenter.Totem = settings }
	}
	cephWith := func(global sim.Settings) func(*sim.Options) { return func(c *sim.Options) { c.Ceph.Global = global } }
	cephCheck := func(name string) func(*sim.Options) {
		return func(c *sim.Options) { c.Ceph.Checks = []sim.CephCheck{{Name: name, Severity: "HEALTH_WARN"}} }
	}
	vm := func(settings sim.Settings) func(*sim.Options) {
		return func(c *sim.Options) { c.Guests[101].With(settings) }
	}
	snapshot := func(withRAM bool, key string) func(*sim.Options) {
		return func(c *sim.Options) {
			taken := c.Guests[101].AddSnapshot("old", daysAgo(900))
			taken.VMState, taken.Config[key] = withRAM, "pc-i440fx-5.2+pve0"
		}
	}
	jumbo := func(nic string) func(*sim.Options) {
		return func(c *sim.Options) {
			c.Node("pve2").Interfaces.Add("vmbr1", sim.Settings{"type": "bridge", "mtu": "9000"})
			c.Guests[101].Config["net1"] = nic
		}
	}
	repository := func(r sim.Repository) func(*sim.Options) {
		return node(func(n *sim.Node) { n.Software.Repositories = append(sim.UsualRepositories(), r) })
	}
	for name, test := range map[string]plantedCase{
		"nothing":       {func(*sim.Options) {}, nil},
		"8.3":           {node(func(n *sim.Node) { n.Version = "8.3.5" }), []string{"critical upgrade_release pve1"}},
		"8.4.0":         {node(func(n *sim.Node) { n.Version = "8.4.0" }), nil},
		"one node on 9": {node(func(n *sim.Node) { n.Version, n.Kernel = "9.0.3", "6.14.8-2-pve" }), []string{"warning upgrade_unfinished cluster"}},
		"a kernel of 7": {node(func(n *sim.Node) { n.Kernel = "5.15.158-2-pve" }), []string{"warning upgrade_kernel pve1"}},
		"an opt-in one": {node(func(n *sim.Node) { n.Kernel = "6.14.11-4-bpo12-pve" }), nil},
		"an update": {node(func(n *sim.Node) {
			n.Updates = []sim.Update{{Package: "corosync", Origin: "Proxmox", From: "3.1.7", To: "3.1.9"}}
		}), []string{"warning updates_pending pve1"}},
		"4 GiB free":   {node(func(n *sim.Node) { n.RootUsed = n.RootSize - 4*sim.GiB }), []string{"warning upgrade_root_space pve1"}},
		"8 GiB free":   {node(func(n *sim.Node) { n.RootUsed = n.RootSize - 8*sim.GiB }), []string{"info upgrade_root_space pve1"}},
		"cgroup v1":    {node(func(n *sim.Node) { n.CgroupMode = 1 }), []string{"critical upgrade_cgroup pve1"}},
		"no scheduler": {stopped("pvescheduler"), []string{"critical upgrade_service pve1"}},
		"no mail":      {stopped("postfix"), nil},
		"no chrony":    {stopped("chrony"), []string{"info upgrade_time_sync pve1"}},
		"a guest runs": {func(c *sim.Options) { c.Guests[100].Status = sim.Running }, []string{"info upgrade_running_guests guests"}},
		"no microcode": {node(func(n *sim.Node) { n.CPUModel = "AMD EPYC 7313P" }), []string{"info upgrade_microcode amd64-microcode"}},
		"with microcode": {node(func(n *sim.Node) {
			n.CPUModel, n.Software.States = "Intel(R) N100", map[string]string{"intel-microcode": "Installed"}
		}), nil},

		"pvetest": {repository(sim.Repository{Name: "test", URI: "http://download.proxmox.com/debian/pve", Suite: "*", Component: "pvetest"}),
			[]string{"warning upgrade_repository pve1", "info repository_test pve1"}},
		"another maker": {repository(sim.Repository{Name: "tools", URI: "https://apt.example.com/", Suite: "*", Component: "main"}), []string{"info upgrade_third_party pve1"}},
		"every suite switched": {node(func(n *sim.Node) {
			for _, r := range sim.UsualRepositories() {
				r.Suite = strings.ReplaceAll(r.Suite, "*", "trixie")
				n.Software.Repositories = append(n.Software.Repositories, r)
			}
		}), []string{"info repository_suite pve1"}},

		"no quorum":        {func(c *sim.Options) { c.NoQuorum = true }, []string{"critical upgrade_quorum cluster"}},
		"a lost QDevice":   {func(c *sim.Options) { c.QDevice = &sim.QDevice{State: "Connect failed"}; c.Node("pve1").Votes = 2 }, []string{"warning upgrade_quorum cluster", "warning upgrade_corosync pve1"}},
		"a link by name":   {node(func(n *sim.Node) { n.IP = "pve1.example.com" }), []string{"warning upgrade_corosync pve1"}},
		"an old transport": {totem(sim.Settings{"transport": "udpu"}), []string{"critical upgrade_corosync totem"}},
		"no encryption":    {totem(sim.Settings{"secauth": ""}), []string{"critical upgrade_corosync totem"}},
		"a cipher":         {totem(sim.Settings{"secauth": "", "crypto_cipher": "aes256"}), nil},

		"no Ceph":             {func(c *sim.Options) { c.Ceph = nil }, nil},
		"Reef":                {func(c *sim.Options) { c.Ceph.OSDVersion = "18.2.7" }, []string{"critical upgrade_ceph_release Ceph"}},
		"daemons that differ": {func(c *sim.Options) { c.Ceph.OSDVersion = "19.2.1" }, []string{"warning upgrade_ceph_release Ceph"}},
		"an OSD down":         {cephCheck("OSD_DOWN"), []string{"warning upgrade_ceph_health Ceph"}},
		"only noout":          {cephCheck("OSDMAP_FLAGS"), nil},
		"noout not set":       {func(c *sim.Options) { c.Ceph.Flags = nil }, []string{"info upgrade_ceph_noout Ceph"}},
		"no mon_host":         {cephWith(sim.Settings{"mon-host": ""}), []string{"warning upgrade_ceph_settings Ceph"}},
		"IPv6 alone":          {cephWith(sim.Settings{"ms-bind-ipv6": "true", "ms-bind-ipv4": "false"}), nil},

		"GlusterFS":        {func(c *sim.Options) { c.Storage("backups").Type = "glusterfs" }, []string{"critical upgrade_storage backups"}},
		"maxfiles":         {func(c *sim.Options) { c.Storage("local").Settings["maxfiles"] = "0" }, []string{"critical upgrade_storage local"}},
		"inactive storage": {func(c *sim.Options) { c.Storage("backups").Inactive = true }, []string{"warning upgrade_storage backups"}},
		"an old job": {func(c *sim.Options) { c.BackupJobs.Find("backup-nightly").Settings["notification-policy"] = "failure" },
			[]string{"critical upgrade_backup_job backup-nightly"}},
		"VM.Monitor": {func(c *sim.Options) { c.Access.DefineRole("Terraform", "VM.Audit", "VM.Monitor") }, []string{"warning upgrade_role Terraform"}},

		"an old machine":      {vm(sim.Settings{"machine": "pc-q35-5.2"}), []string{"warning upgrade_machine 101 web-2"}},
		"a two-digit machine": {vm(sim.Settings{"machine": "pc-q35-10.0"}), nil},
		"an old snapshot":     {snapshot(false, "machine"), []string{"info upgrade_snapshot 101 web-2"}},
		"one with its RAM":    {snapshot(true, "runningmachine"), []string{"warning upgrade_snapshot 101 web-2"}},
		"a jumbo bridge":      {jumbo("virtio=BC:24:11:00:00:01,bridge=vmbr1"), []string{"info upgrade_mtu 101 web-2 net1"}},
		"an MTU of its own":   {jumbo("virtio=BC:24:11:00:00:01,bridge=vmbr1,mtu=1500"), nil},
		"a misplaced disk":    {vm(sim.Settings{"scsi1": "local:101/vm-101-disk-1.qcow2,size=1G"}), []string{"warning upgrade_volume 101 web-2"}},
		"a storage gone":      {vm(sim.Settings{"unused0": "old:vm-101-disk-1"}), []string{"warning upgrade_volume 101 web-2"}},
		"an ISO":              {vm(sim.Settings{"ide2": sim.InstallerISO + ",media=cdrom"}), nil},
		"long notes":          {vm(sim.Settings{"description": strings.Repeat("x", 9000)}), []string{"info upgrade_notes 101 web-2"}},
		"old cgroup keys": {func(c *sim.Options) { c.Guests[200].RawLXC = [][2]string{{"lxc.cgroup.devices.allow", "c 10:200 rwm"}} },
			[]string{"warning upgrade_cgroup_keys 200 dns"}},
		"new cgroup keys": {func(c *sim.Options) {
			c.Guests[200].RawLXC = [][2]string{{"lxc.cgroup2.devices.allow", "c 10:200 rwm"}}
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := readyCluster()
			test.plant(&cluster)
			// The end of 8 leads the warnings, and a node that is down follows what blocks on the others.
			blocking := len(slices.DeleteFunc(slices.Clone(test.want), func(found string) bool { return !strings.HasPrefix(found, "critical") }))
			want := slices.Insert(slices.Clone(test.want), blocking, "warning release_unsupported Proxmox VE 8")
			if blocking > 0 && !slices.Contains([]string{"8.3", "cgroup v1", "no scheduler"}, name) {
				blocking = 0
			}
			wantForEveryone(t, cluster, forUpgrade(), want, slices.Insert(slices.Clone(want), blocking, "critical upgrade_node_offline pve3"))
		})
	}
}

func TestCheckUpdatesUpgradeOnTwoNodes(t *testing.T) {
	t.Parallel()
	for device, want := range map[*sim.QDevice][]string{nil: {"warning upgrade_quorum cluster"}, {State: "Connected"}: nil} {
		cluster := sim.Empty(2)
		cluster.Version, cluster.QDevice = 8, device
		client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_IGNORE_FINDINGS", "release_unsupported"))
		wantFindings(t, client.OK("check_updates", forUpgrade()).Says("Judged for 8 to 9", "DKMS"), want...)
	}
}

func TestCheckUpdatesUpgradeFindsAShortKey(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, readyCluster(), mcptest.Env("PROXMOX_IGNORE_FINDINGS", "release_unsupported"))
	client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/nodes/pve1/certificates/info", Body: `{"data":[
		{"filename":"pve-ssl.pem","public-key-type":"rsaEncryption","public-key-bits":1024},
		{"filename":"pveproxy-ssl.pem","public-key-type":"id-ecPublicKey","public-key-bits":256}]}`})
	wantFindings(t, client.OK("check_updates", forUpgrade()).Omits("unchecked"), "critical upgrade_certificate pve1 pve-ssl.pem")
}

func TestCheckUpdatesAfterTheUpgrade(t *testing.T) {
	t.Parallel()
	cluster := currentCluster()
	cluster.Ceph.Flags, cluster.Ceph.Version, cluster.Datacenter.Totem = []string{"noout"}, "20.2.0", sim.Settings{"secauth": "off"}
	cluster.Node("pve1").Kernel, cluster.Node("pve2").RootUsed = "6.14.11-4-bpo12-pve", 90*sim.GiB
	result := mcptest.Start(t, cluster).OK("check_updates", forUpgrade()).Says("Done already on pve1, pve2, pve3").Omits("unchecked")
	wantFindings(t, result, "warning upgrade_corosync totem", "warning upgrade_ceph_noout Ceph", "warning upgrade_kernel pve1")
}

func TestCheckUpdatesUpgradeCallsNoHiddenStorageGone(t *testing.T) {
	t.Parallel()
	cluster := currentCluster()
	login := asLimited(&cluster, "/", "PVEAuditor", "/storage", "NoAccess", "/sdn", "NoAccess")
	wantFindings(t, mcptest.Start(t, cluster, login).OK("check_updates", forUpgrade()).Says("Datastore.Audit", "SDN.Audit"))
}

func TestCheckUpdatesUpgradeIsQuickWithASnapshotOfEveryGuest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		cluster := sim.Large(3, 150)
		for _, guest := range cluster.Guests {
			guest.AddSnapshot("nightly", daysAgo(1))
		}
		wantWithinBudget(t, cluster, "check_updates", forUpgrade())
	})
}

func TestCheckUpdatesIsShortOnABadDay(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(3, 50)
	cluster.Version, cluster.Node("pve3").Offline = 8, true
	cluster.AddRefreshes(daysAgo(40))
	for _, node := range cluster.Nodes {
		node.Version, node.Software = "8.2.4", sim.Software{KernelUpdated: true, Repositories: []sim.Repository{sim.EnterpriseRepository()}}
		for i := range 200 {
			node.Updates = append(node.Updates, sim.Update{Package: fmt.Sprint("libsomething-common", i), Origin: "Debian", From: "1.0-1", To: "1.0-1+deb12u1"})
		}
	}
	for _, guest := range cluster.Guests {
		guest.With(sim.Settings{"machine": "pc-q35-5.1", "unused0": "old:vm-100-disk-1"}).AddSnapshot("before-the-upgrade", daysAgo(90))
	}
	admin := mcptest.Start(t, cluster)
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		wantShort(t, client.OK("check_updates", nil))
		wantShort(t, client.OK("check_updates", forUpgrade()).Want("status", "critical").Says("next_offset"))
	}
}
