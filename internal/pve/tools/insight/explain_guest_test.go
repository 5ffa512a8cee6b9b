package insight_test

import (
	"maps"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

type guestCase struct {
	plant func(*sim.Options)
	want  []string
	says  string
}

func runGuestCases(t *testing.T, args mcptest.Args, cases map[string]guestCase) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			test.plant(&cluster)
			admin := mcptest.Start(t, cluster)
			wantFindings(t, admin.OK("explain_guest", args).Says(test.says), test.want...)
			// An auditor is not shown whether a disk exists.
			if auditor := admin.Connect(t, mcptest.AsAuditor()).OK("explain_guest", args); name != "a disk is gone" {
				wantFindings(t, auditor, test.want...)
			} else {
				auditor.Want("status", "unknown").Says("scsi0: hidden without VM.Config.Disk")
			}
		})
	}
}

func TestExplainGuestSaysWhyItWouldNotStart(t *testing.T) {
	t.Parallel()
	set := func(settings sim.Settings) func(*sim.Options) {
		return func(c *sim.Options) { c.Guests[104].With(settings) }
	}
	start := func(c *sim.Options, kind string, days float64, exit string) {
		c.AddTask(sim.Task{Type: kind, ID: "104", Started: daysAgo(days), Exit: exit})
	}
	its := func(severity, check string) []string { return []string{severity + " " + check + " 104 win-test"} }
	runGuestCases(t, mcptest.Args{"vmid": "win-test"}, map[string]guestCase{
		"nothing":                {set(sim.Settings{"ide2": sim.InstallerISO + ",media=cdrom", "ide0": "none,media=cdrom", "unused0": "gone:vm-104-disk-9"}), nil, "looked_at"},
		"no quorum":              {func(c *sim.Options) { c.NoQuorum = true }, []string{"critical quorum cluster demo"}, ""},
		"a stale lock":           {set(sim.Settings{"lock": "migrate"}), its("critical", "lock"), "qm unlock 104 on pve1"},
		"a lock in use":          {func(c *sim.Options) { set(sim.Settings{"lock": "snapshot"})(c); start(c, "qmsnapshot", 0.001, "") }, its("critical", "lock"), "wait_for_task"},
		"hibernated":             {set(sim.Settings{"lock": "suspended"}), nil, ""},
		"a disk is gone":         {set(sim.Settings{"scsi0": "local-lvm:vm-104-disk-7,size=32G"}), its("critical", "volume_missing"), "vm-104-disk-7"},
		"an ISO is gone":         {set(sim.Settings{"ide2": "local:iso/gone.iso,media=cdrom"}), its("critical", "iso_missing"), "ide2=none,media=cdrom"},
		"a pending ISO is gone":  {func(c *sim.Options) { c.Guests[104].Pending = sim.Settings{"ide2": "local:iso/gone.iso,media=cdrom"} }, its("critical", "iso_missing"), ""},
		"a disabled storage":     {func(c *sim.Options) { c.Storage("local-lvm").Disabled = true }, its("critical", "storage"), "disabled"},
		"an inactive storage":    {func(c *sim.Options) { c.Storage("local-lvm").On("pve1").Inactive = true }, its("critical", "storage"), "not active"},
		"a storage for no disks": {func(c *sim.Options) { c.Storage("local-lvm").Content = []string{"rootdir"} }, its("critical", "storage"), "not set to hold images"},
		"no such bridge":         {set(sim.Settings{"net0": "virtio=BC:24:11:00:00:01,bridge=vmbr7"}), its("critical", "bridge"), "vmbr7"},
		"more CPUs than threads": {set(sim.Settings{"cores": "17", "sockets": "2"}), its("critical", "cpus"), "34 vCPUs"},
		"as many as threads":     {set(sim.Settings{"cores": "16", "sockets": "2"}), nil, ""},
		"more than all memory":   {set(sim.Settings{"memory": "262144"}), its("critical", "memory"), "128 GiB in all"},
		"more than is free":      {func(c *sim.Options) { c.Node("pve1").OwnMemory = 120 * sim.GiB }, its("warning", "memory"), "free"},
		"ZFS would give it back": {func(c *sim.Options) { c.Node("pve1").ZFSCache = 120 * sim.GiB }, nil, ""},
		"HA has given up": {func(c *sim.Options) {
			c.HA.Resources.Add("vm:104", sim.Settings{"state": "started"})
			c.HA.States = map[string]string{"vm:104": "error"}
		}, its("critical", "ha_state"), "disabled"},
		"its last start failed": {func(c *sim.Options) { start(c, "qmstart", 0.1, "no PCI device found for '0000:01:00.0'") }, its("warning", "start_failed"), "correct the address"},
		"an earlier one did":    {func(c *sim.Options) { start(c, "qmstart", 0.2, "got timeout"); start(c, "qmstart", 0.1, "OK") }, nil, ""},
		"another guest's did":   {func(c *sim.Options) { start(c, "qmstart", 0.2, "got timeout"); start(c, "qmcreate", 0.1, "OK") }, nil, ""},
		"a device of the host":  {set(sim.Settings{"hostpci0": "0000:01:00"}), nil, "hostpci0: only a start shows"},
		"the host's own CD-ROM": {set(sim.Settings{"ide2": "cdrom,media=cdrom"}), nil, "ide2: only a start shows"},
		"its node is down": {func(c *sim.Options) {
			c.Guests[104].Node, c.Node("pve3").Offline, c.Node("pve3").Died = "pve3", true, time.Now()
		}, []string{"critical node_offline pve3"}, "the node is offline"},
	})
}

// during sets figures of the samples that are from older to newer minutes old.
func during(older, newer float64, figures map[string]float64) sim.History {
	return func(age time.Duration, row map[string]float64) bool {
		if age.Minutes() >= newer && age.Minutes() < older {
			maps.Copy(row, figures)
		}
		return true
	}
}

func TestExplainGuestSaysWhyItIsSlow(t *testing.T) {
	t.Parallel()
	own := func(figures map[string]float64) func(*sim.Options) {
		return func(c *sim.Options) { c.Guests[100].History = during(30, 10, figures) }
	}
	ofNode := func(figures map[string]float64) func(*sim.Options) {
		return func(c *sim.Options) { c.Node("pve1").History = during(30, 10, figures) }
	}
	backup := func(c *sim.Options, node string, older, newer float64) {
		const minutesInADay = 24 * 60
		c.AddTask(sim.Task{Node: node, Type: "vzdump", Started: daysAgo(older / minutesInADay), Ended: daysAgo(newer / minutesInADay), Exit: "OK"})
	}
	its := func(check string) []string { return []string{"warning " + check + " 100 web-1"} }
	const fourGiB, nodeMemory = 4 << 30, 128 << 30
	runGuestCases(t, mcptest.Args{"vmid": 100}, map[string]guestCase{
		"nothing":         {func(c *sim.Options) { backup(c, "pve1", 30, 10) }, nil, `"status":"ok"`},
		"busy":            {own(map[string]float64{"cpu": 0.9}), its("cpu_busy"), "for 20 min of 60 min"},
		"not quite":       {own(map[string]float64{"cpu": 0.84}), nil, ""},
		"for two minutes": {func(c *sim.Options) { c.Guests[100].History = during(12, 10, map[string]float64{"cpu": 1}) }, nil, ""},
		"full":            {own(map[string]float64{"mem": fourGiB}), its("memory_full"), ""},
		"no figure of its own": {func(c *sim.Options) {
			c.Guests[100].History = during(99, 0, map[string]float64{"mem": fourGiB, "memhost": fourGiB})
		}, nil, ""},
		"waits for a CPU":      {own(map[string]float64{"pressurecpusome": 40}), its("cpu_wait"), ""},
		"waits for memory":     {own(map[string]float64{"pressurememorysome": 12}), its("memory_wait"), ""},
		"a busy node":          {ofNode(map[string]float64{"cpu": 0.95}), []string{"warning node_cpu pve1"}, ""},
		"a full node":          {ofNode(map[string]float64{"memused": nodeMemory}), []string{"warning node_memory pve1"}, ""},
		"a node full of cache": {ofNode(map[string]float64{"memused": nodeMemory, "arcsize": nodeMemory / 2}), nil, ""},
		"a backup at that time": {func(c *sim.Options) { own(map[string]float64{"pressureiosome": 70})(c); backup(c, "pve1", 31, 9) },
			append(its("io_wait"), "warning task_at_peak pve1"), "back up several guests (on pve1"},
		"backups at other times and places": {func(c *sim.Options) {
			ofNode(map[string]float64{"iowait": 0.3})(c)
			backup(c, "pve1", 50, 40)
			backup(c, "pve2", 31, 9)
		},
			[]string{"warning node_io pve1"}, ""},
		"its CPU limit": {func(c *sim.Options) { own(map[string]float64{"cpu": 0.5})(c); c.Guests[100].Config["cpulimit"] = "1" }, its("limit_reached"), "cpulimit allows 1"},
		"a disk's limit": {func(c *sim.Options) {
			own(map[string]float64{"diskwrite": 50 << 20})(c)
			c.Guests[100].Config["scsi0"] += ",mbps_wr=50,mbps_rd=50"
		}, its("limit_reached"), "mbps_wr of scsi0"},
		"emulated": {func(c *sim.Options) { c.Guests[100].Config["kvm"] = "0" }, its("emulated"), ""},
		"paused":   {func(c *sim.Options) { c.Guests[100].Status = "io-error" }, its("guest_state"), "io-error"},
		"no history": {func(c *sim.Options) {
			c.Guests[100].History = func(time.Duration, map[string]float64) bool { return false }
		}, nil, `"status":"unknown"`},
	})
}

func TestExplainGuestFindsTheNightsPeakAndTheNeighbourBehindIt(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Node("pve2").History = during(630, 570, map[string]float64{"iowait": 0.4})
		cluster.Guests[102].History = during(630, 570, map[string]float64{"cpu": 0.5, "diskread": 0, "diskwrite": 300 << 20})
		client := mcptest.Start(t, cluster)
		wantFindings(t, client.OK("explain_guest", mcptest.Args{"vmid": "web-2"}))
		result := client.OK("explain_guest", mcptest.Args{"vmid": "web-2", "since": "1d"}).Want("neighbours.rows.0.[0,1,3]", `["102 db-1",4,300]`).Want(`node.rows.#(0=="io_wait_pct").3`, 40)
		wantFindings(t, result, "info node_io pve2")
		if worst, err := time.Parse(time.RFC3339, result.Get("worst_at").Str); err != nil || time.Since(worst) < 570*time.Minute || time.Since(worst) > 631*time.Minute {
			t.Errorf("the worst time is %s: %v", worst, err)
		}
		// Only version 9 records pressure.
		result.Want("usage.rows.#", map[int]int{8: 4, 9: 7}[cluster.Version])
	})
}

func TestExplainGuestGivesMeanPercentileAndPeak(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Frozen = true
	cluster.Guests[100].History = func(age time.Duration, row map[string]float64) bool {
		row["cpu"] = float64(age/time.Minute+1) / 100
		return true
	}
	result := mcptest.Start(t, cluster).OK("explain_guest", mcptest.Args{"vmid": 100, "since": "2h"}).Want("sample", "1 min")
	// The samples run from 1% to 120%, give or take the one at the period's start.
	if row := result.Get("usage.rows.0").Array(); row[1].Num < 60 || row[1].Num > 61 || row[2].Num < 114 || row[2].Num > 115 || row[3].Num < 120 || row[3].Num > 121 {
		t.Errorf("the CPU's row is %v", row)
	}
}
