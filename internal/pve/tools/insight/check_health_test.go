package insight_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestCheckHealthFindsTheDemosFaults(t *testing.T) {
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		admin := mcptest.Start(t, cluster)
		want := []string{
			"critical storage_full backups", "critical disk_smart pve3 /dev/sda", "warning backup_failed 102 db-1",
			"warning lock 202 sandbox", "warning certificate pve2 pveproxy-ssl.pem", "warning no_backup_job 202 sandbox",
		}
		for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
			result := client.OK("check_health", nil).Want("status", "critical").Says("No space left on device", "pct unlock 202", "1 of 8 guests").Omits("unchecked")
			wantFindings(t, result, want...)
			result.Want("quorate", true).Want("guests.running", 6).Want("nodes.2.vmids.stopped", "[202]").Want("storage.0.used_pct", 96)
			deep := append(slices.Clone(want), "warning snapshot_old 101 web-2")
			if client == admin || cluster.Version != 8 { // On 8 an auditor may not ask agents.
				deep = slices.Insert(deep, 2, "warning guest_disk 103 ci-runner")
			}
			wantFindings(t, client.OK("check_health", mcptest.Args{"deep": true}), deep...)
		}
	})
}

func TestCheckHealthRules(t *testing.T) {
	t.Parallel()
	task := func(c *sim.Options, node, kind, id string, days float64, exit string, log ...string) {
		c.AddTask(sim.Task{Node: node, Type: kind, ID: id, Started: daysAgo(days), Exit: exit, Log: log})
	}
	zfs := func(damage sim.ZFSDamage) func(*sim.Options) {
		return func(c *sim.Options) {
			c.Node("pve1").ZFSPools = []sim.ZFSPool{{Name: "tank", Health: "ONLINE", Devices: []string{"/dev/sdb", "/dev/sdc"}}}
			c.Node("pve1").ZFSDamage = map[string]sim.ZFSDamage{"tank": damage}
		}
	}
	for name, test := range map[string]struct {
		plant  func(*sim.Options)
		status string
		want   []string
	}{
		"no quorum":     {func(c *sim.Options) { c.NoQuorum = true }, "critical", []string{"critical quorum cluster demo"}},
		"offline node":  {func(c *sim.Options) { c.Node("pve3").Offline = true }, "critical", []string{"critical node_offline pve3"}},
		"no statistics": {func(c *sim.Options) { c.Node("pve3").NoStatistics = true }, "warning", []string{"warning node_statistics pve3"}},
		"a new guest":   {func(c *sim.Options) { c.Guests[104].NoStatistics = true }, "unknown", nil},
		"memory and root disk": {func(c *sim.Options) {
			c.Node("pve1").OwnMemory, c.Node("pve2").RootUsed = 116*sim.GiB, 92*sim.GiB
		}, "critical", []string{"critical root_disk pve2", "warning node_memory pve1"}},
		"a shared storage counts once": {func(c *sim.Options) { c.Storage("shared").Used = 5500 * sim.GiB }, "warning", []string{"warning storage_full shared"}},
		"a local one for each node": {func(c *sim.Options) { c.Storage("local-lvm").On("pve2").Used = 1650 * sim.GiB },
			"critical", []string{"critical storage_full pve2/local-lvm"}},
		"inactive storage": {func(c *sim.Options) { c.Storage("backups").Inactive = true }, "warning", []string{"warning storage_inactive backups"}},
		"disabled storage": {func(c *sim.Options) { c.Storage("local").Disabled = true }, "ok", nil},
		"healthy Ceph":     {func(c *sim.Options) { c.Ceph = &sim.Ceph{OSDs: 6} }, "ok", nil},
		"sick Ceph": {func(c *sim.Options) {
			c.Ceph = &sim.Ceph{OSDs: 6, Checks: []sim.CephCheck{{Name: "OSD_DOWN", Severity: "HEALTH_WARN", Message: "1 osds down"}}}
		}, "warning", []string{"warning ceph Ceph"}},
		"disks": {func(c *sim.Options) {
			node := c.Node("pve1")
			node.Disks[0].Wearout, node.Disks[1].Health = new(12), "UNKNOWN"
			node.ZFSPools = []sim.ZFSPool{{Name: "rpool", Health: "ONLINE"}, {Name: "tank", Health: "DEGRADED"}}
		}, "critical", []string{"critical zfs_pool pve1 tank", "warning disk_wear pve1 /dev/nvme0n1"}},
		"a connected QDevice":       {func(c *sim.Options) { c.QDevice = &sim.QDevice{State: "Connected"} }, "ok", nil},
		"a lost QDevice":            {func(c *sim.Options) { c.QDevice = &sim.QDevice{State: "Connect failed"} }, "warning", []string{"warning qdevice QDevice 192.0.2.50:5403"}},
		"a sound pool with a spare": {zfs(sim.ZFSDamage{Spares: map[string]string{"/dev/sdd": "AVAIL"}}), "ok", nil},
		"data errors in a pool":     {zfs(sim.ZFSDamage{DataErrors: 2}), "critical", []string{"critical zfs_errors pve1 tank"}},
		"checksum errors in a pool": {zfs(sim.ZFSDamage{ChecksumErrors: map[string]int{"/dev/sdc": 41}}), "warning", []string{"warning zfs_errors pve1 tank"}},
		"a spare that is gone":      {zfs(sim.ZFSDamage{Spares: map[string]string{"/dev/sdd": "UNAVAIL"}}), "warning", []string{"warning zfs_errors pve1 tank"}},
		"a thin pool's metadata":    {func(c *sim.Options) { c.Node("pve2").ThinMetadataUse = 0.96 }, "critical", []string{"critical thin_metadata pve2 pve/data"}},
		"memory that ZFS gives back": {func(c *sim.Options) {
			c.Node("pve1").OwnMemory, c.Node("pve1").ZFSCache = 27*sim.GiB, 96*sim.GiB
		}, "ok", nil},
		"memory that is short despite a cache": {func(c *sim.Options) {
			c.Node("pve1").OwnMemory, c.Node("pve1").ZFSCache = 120*sim.GiB, 3*sim.GiB
		}, "critical", []string{"critical node_memory pve1"}},
		"a cache whose size version 8 does not tell": {func(c *sim.Options) {
			zfs(sim.ZFSDamage{})(c)
			c.Version, c.Node("pve1").OwnMemory, c.Node("pve1").ZFSCache = 8, 27*sim.GiB, 96*sim.GiB
		}, "warning", []string{"warning node_memory pve1"}},
		"VMs that neither run nor are stopped": {func(c *sim.Options) {
			c.Guests[100].Status, c.Guests[101].Status, c.Guests[103].Status = "shutdown", "prelaunch", "suspended"
		}, "warning", []string{"warning guest_state 100 web-1", "warning guest_state 101 web-2", "info guest_state 103 ci-runner"}},
		"a stopped VM under backup": {func(c *sim.Options) {
			c.Guests[104].With(sim.Settings{"lock": "backup"}).Status = "prelaunch"
			task(c, "pve1", "vzdump", "104", 0.01, "")
		}, "ok", []string{"info lock 104 win-test"}},
		"no daemon to finish reboots": {func(c *sim.Options) { c.Node("pve1").Services = []sim.Service{{Name: "qmeventd", Stopped: true}} },
			"warning", []string{"warning service pve1"}},
		"HA error":       {func(c *sim.Options) { c.HA.States = map[string]string{"vm:102": "error"} }, "critical", []string{"critical ha_resource 102 db-1"}},
		"HA maintenance": {func(c *sim.Options) { c.HA.Maintenance = []string{"pve3"} }, "ok", []string{"info ha_maintenance pve3"}},
		"replication": {func(c *sim.Options) {
			c.Replications = []*sim.Replication{
				{Guest: 103, Target: "pve1", LastSync: daysAgo(2), FailCount: 9, Error: "out of space"},
				{Guest: 104, Target: "pve2", FailCount: 9, Settings: sim.Settings{"disable": "1"}},
				{Guest: 200, Target: "pve2", LastSync: daysAgo(0.001)},
			}
		}, "warning", []string{"warning replication replication 103-0 to pve1"}},
		"expired certificate": {func(c *sim.Options) { c.Node("pve1").Certificates[1].Expires = daysAgo(1) }, "critical", []string{"critical certificate pve1 pve-ssl.pem"}},
		"stopped scheduler": {func(c *sim.Options) {
			c.Node("pve1").Services = []sim.Service{{Name: "pvescheduler", Stopped: true}, {Name: "postfix", Stopped: true}}
		}, "warning", []string{"warning service pve1"}},
		"a failure behind 200 newer tasks": {func(c *sim.Options) {
			task(c, "pve1", "qmstart", "104", 0.5, "start failed: QEMU exited with code 1")
			for range 200 {
				task(c, "pve1", "qmconfig", "100", 0.1, "OK")
			}
		}, "warning", []string{"warning task_failed 104 win-test"}},
		"more tasks than a node remembers": {func(c *sim.Options) {
			for range 1100 {
				task(c, "pve1", "qmconfig", "100", 0.1, "OK")
			}
		}, "unknown", nil},
		"failures that are mended, old or of a console": {func(c *sim.Options) {
			task(c, "pve3", "qmstart", "101", 0.5, "got timeout")
			task(c, "pve2", "qmstart", "101", 0.4, "OK")
			task(c, "pve1", "qmclone", "9000", 3, "got timeout")
			task(c, "pve1", "vncproxy", "100", 0.1, "Failed to run vncproxy.")
			task(c, "pve1", "vzdump", "", 0.6, "job errors", backupLog(100, "got timeout")...)
		}, "ok", nil},
		"another job's success mends nothing": {func(c *sim.Options) {
			task(c, "pve1", "vzdump", "", 0.1, "job errors", slices.Concat(backupLog(100, "got timeout"), backupLog(104, ""))...)
			task(c, "pve1", "vzdump", "", 0.05, "OK", slices.Concat(backupLog(104, ""), backupLog(200, ""))...)
		}, "warning", []string{"warning backup_failed 100 web-1"}},
		"a job that never began": {func(c *sim.Options) { task(c, "pve2", "vzdump", "", 0.1, "could not activate storage 'backups'") },
			"warning", []string{"warning backup_failed backup job on pve2"}},
		"warnings are no failure": {func(c *sim.Options) { task(c, "pve1", "qmstart", "100", 0.1, "WARNINGS: 1") }, "ok", []string{"info task_warnings 100 web-1"}},
		"a stuck task":            {func(c *sim.Options) { task(c, "pve1", "vzdump", "", 2, "") }, "warning", []string{"warning task_stuck pve1"}},
		"locks in use": {func(c *sim.Options) {
			c.Guests[100].Config["lock"], c.Guests[104].Config["lock"], c.Guests[101].Config["lock"] = "backup", "suspended", "backup"
			task(c, "pve1", "vzdump", "", 0.01, "")
		}, "warning", []string{"warning lock 101 web-2", "info lock 100 web-1"}},
		"a disabled job covers nothing": {func(c *sim.Options) {
			c.BackupJobs.Find("backup-nightly").Settings["enabled"] = "0"
			c.BackupJobs.Add("prod", sim.Settings{"pool": "prod", "schedule": "daily", "storage": "backups"})
			c.BackupJobs.Add("third", sim.Settings{"all": "1", "node": "pve3", "schedule": "daily", "storage": "backups"})
		}, "warning", []string{"warning no_backup_job 104 win-test"}},
		"stopped despite onboot": {func(c *sim.Options) { c.Guests[200].Status = sim.Stopped }, "warning", []string{"warning onboot_stopped 200 dns"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			test.plant(&cluster)
			wantFindings(t, mcptest.Start(t, cluster).OK("check_health", mcptest.Args{"deep": true}).Want("status", test.status), test.want...)
		})
	}
}

func TestCheckHealthOutlivesFailedParts(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Ceph = &sim.Ceph{Checks: []sim.CephCheck{{Name: "PG_DAMAGED", Severity: "HEALTH_ERR", Message: "1 pg inconsistent"}}}
	client := mcptest.Start(t, cluster)
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/cluster/ceph/status", Reason: "binary not installed: /usr/bin/ceph-mon"})
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/cluster/backup", Reason: "cannot parse jobs.cfg"})
	client.Sim.Inject(sim.Fault{Kind: sim.Unreachable, Path: "/nodes/pve3/tasks"})
	result := client.OK("check_health", nil).Says("1 pg inconsistent", "backup jobs: cannot parse jobs.cfg", "of pve3: the node does not answer")
	wantFindings(t, result, "critical ceph Ceph", "warning node_silent pve3")
}

func TestCheckHealthCanLetDisksSleep(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.OK("check_health", mcptest.Args{"skip_smart": true}).Want("status", "ok").Want("skipped", "SMART")
	if sent := client.Sent(); slices.ContainsFunc(sent, func(request string) bool { return strings.Contains(request, "/disks/list") }) {
		t.Errorf("asked the disks: %q", sent)
	}
	client.OK("check_health", nil).Omits("skipped")
}

func TestCheckHealthSeesTheSnapshotsOfAContainerWhoseSettingsAreRefused(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Guests[202].With(sim.Settings{"env": "MODE=test"}).AddSnapshot("old", daysAgo(90))
	result := mcptest.Start(t, cluster, mcptest.AsAuditor()).OK("check_health", mcptest.Args{"deep": true}).Says("VM.Config.Options")
	wantFindings(t, result, "warning snapshot_old 202 sandbox")
}

func TestCheckHealthTakesNoSilenceOfCephForHealth(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.MissingFields, Path: "/cluster/ceph/status", Fields: []string{"health"}})
	client.OK("check_health", nil).Want("status", "unknown").Says("Ceph: the reply does not say")
}

func TestCheckHealthLooksInsideVMs(t *testing.T) {
	t.Parallel()
	type row = map[string]any
	mounted := func(device, path, kind string, percent int64) row {
		return row{"name": device, "mountpoint": path, "type": kind, "total-bytes": 100 * sim.GiB, "used-bytes": percent * sim.GiB}
	}
	root := mounted("sda1", "/", "ext4", 89)
	for name, test := range map[string]struct {
		result                any
		status, says, omitted string
	}{
		"room everywhere": {[]row{root}, "ok", "", "guest_disk"},
		"nearly full":     {[]row{root, mounted("sdb", "/srv", "xfs", 90)}, "warning", `"/srv 90% used, 10 GiB free"`, "89%"},
		"the fullest first": {
			[]row{mounted("sdb", "/srv", "xfs", 91), mounted("sdc", "/var/log", "xfs", 98)}, "critical", "/var/log 98% used, 2.0 GiB free; /srv 91%", "unchecked",
		},
		"only root can still write": {
			[]row{{"name": "sda1", "mountpoint": "/", "type": "ext4", "total-bytes": 95 * sim.GiB, "used-bytes": 95 * sim.GiB, "total-bytes-privileged": 100 * sim.GiB}},
			"critical", "/ 100% used", "unchecked",
		},
		"a device that is mounted twice": {[]row{mounted("sdb", "/var/lib/kubelet/pods/1", "ext4", 95), mounted("sdb", "/srv", "ext4", 95)}, "warning", "/srv 95%", "kubelet"},
		"images and media": {
			[]row{root, mounted("loop0", "/snap/core22/1", "squashfs", 100), mounted("sr0", "/mnt", "iso9660", 100), mounted("sda3", "/usr", "erofs", 100)}, "ok", "", "guest_disk",
		},
		"Windows": {
			[]row{mounted("a", `C:\`, "NTFS", 92), mounted("b", `D:\`, "CDFS", 100), mounted("c", `E:\`, "UDF", 100), mounted("d", "System Reserved", "NTFS", 99)},
			"warning", `"C:\\ 92% used, 8.0 GiB free"`, "Reserved",
		},
		"an old agent":   {[]row{{"name": "sda1", "mountpoint": "/", "type": "ext4"}}, "unknown", "file systems of 101 web-2: the guest agent gives no sizes", "guest_disk"},
		"an empty list":  {[]row{}, "unknown", "gives no sizes", "guest_disk"},
		"a blocked call": {row{"error": row{"class": "CommandNotFound", "desc": "Command guest-get-fsinfo has been disabled"}}, "unknown", "has been disabled", "guest_disk"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			cluster.Guests[101].Agent.Results = map[string]any{"get-fsinfo": test.result}
			admin := mcptest.Start(t, cluster)
			for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
				client.OK("check_health", mcptest.Args{"deep": true}).Want("status", test.status).Says(test.says).Omits(test.omitted)
			}
			admin.OK("check_health", nil).Want("status", "ok")
		})
	}
}

func TestCheckHealthTellsAVMWithoutAnAgentFromOneThatIsSilent(t *testing.T) {
	t.Parallel()
	const unseen = "file_systems_unseen_without_agent"
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Guests[100].With(sim.Settings{"agent": ""})
		cluster.Guests[101].With(sim.Settings{"agent": "0"})
		admin, deep := mcptest.Start(t, cluster), mcptest.Args{"deep": true}
		admin.OK("check_health", deep).Want("status", "ok").Want(unseen, "100 web-1, 101 web-2")
		wantSettingsReadOnce(t, admin)
		admin.OK("check_health", nil).Omits(unseen)

		audited := admin.Connect(t, mcptest.AsAuditor()).OK("check_health", deep).Want(unseen, "100 web-1, 101 web-2")
		if cluster.Version == 8 {
			audited.Want("status", "unknown").Says("file systems of 102 db-1, 103 ci-runner: 403, needs VM.Monitor")
		} else {
			audited.Want("status", "ok")
		}

		admin.Sim.Update(func(s *sim.State) { s.Guests[102].Agent.Down = true })
		admin.OK("check_health", deep).Want("status", "unknown").Says("file systems of 102 db-1: the guest agent does not answer")
	})
}
