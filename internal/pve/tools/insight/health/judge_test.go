package health

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/thin"
)

const day = 24 * time.Hour

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// sound is a cluster with nothing to find. Every size is 100, so that a use is a percentage.
func sound() Facts {
	node := func(name string) pve.Node {
		return pve.Node{Name: name, Status: "online", Mem: 50, MaxMem: 100, Disk: 50, MaxDisk: 100}
	}
	return Facts{
		Now: now,
		Cluster: inventory.Cluster{
			Nodes: []pve.Node{node("pve1"), node("pve2")},
			Guests: []inventory.Guest{
				{Guest: pve.Guest{ID: 100, Type: pve.VM, Node: "pve1", Name: "web"}, Status: inventory.Running, MaxDisk: 100},
				{Guest: pve.Guest{ID: 101, Type: pve.Container, Node: "pve1", Name: "dns"}, Status: inventory.Running, Disk: 50, MaxDisk: 100},
			},
			Storages: []inventory.Storage{
				{ID: "lvm", Node: "pve1", Content: []string{"images"}, Available: true, Used: 50, Total: 100},
				{ID: "nas", Node: "pve1", Content: []string{"backup"}, Shared: true, Available: true, Used: 50, Total: 100},
				{ID: "nas", Node: "pve2", Content: []string{"backup"}, Shared: true, Available: true, Used: 50, Total: 100},
			},
		},
		members: inventory.Members{{Type: "cluster", Name: "lab", Quorate: true}, {Type: "node", Online: true}, {Type: "node", Online: true}},
		history: tasks.History{Seen: map[string]bool{"pve1": true, "pve2": true}},
		backups: tasks.Backups{Attempts: map[int][]tasks.Attempt{}},
		hosts:   make([]host, 2),
		details: make([]guestDetail, 2),
	}
}

type change func(*Facts)

func all(changes ...change) change {
	return func(f *Facts) {
		for _, apply := range changes {
			apply(f)
		}
	}
}

// reply reads what Proxmox sends.
func reply[T any](format string, values ...any) T {
	value, err := client.Decode[T](jsontext.Value(fmt.Sprintf(format, values...)))
	if err != nil {
		panic(err)
	}
	return value
}

func ago(age time.Duration) int64 { return now.Add(-age).Unix() }

// task runs on pve1 for a minute, or still if it has no exit.
func task(kind, id string, age time.Duration, exit string) pve.Task {
	t := pve.Task{UPID: fmt.Sprint("UPID:", kind, id, age), Node: "pve1", Type: kind, ID: id, Start: now.Add(-age), Exit: exit}
	if exit != "" {
		t.End = t.Start.Add(time.Minute)
	}
	return t
}

// ran adds a task that is older than those before it.
func ran(kind, id string, age time.Duration, exit string) change {
	return func(f *Facts) { f.history.Tasks = append(f.history.Tasks, task(kind, id, age, exit)) }
}

// fault is a planted fault, its twin without one, and the one finding that it gives, as "severity check subject".
type fault struct {
	planted, twin  change
	want, mentions string
}

func check(t *testing.T, faults []fault) {
	t.Helper()
	judged := func(apply change) (heads, words string) {
		facts := sound()
		if apply != nil {
			apply(&facts)
		}
		for _, found := range Judge(facts) {
			heads += fmt.Sprintf("%s %s %s;", found.Severity, found.Check, found.Subject)
			words += found.Evidence + " " + found.Next
			if found.Evidence == "" || found.Next == "" {
				t.Errorf("%+v lacks its evidence or its next step", found)
			}
		}
		return strings.TrimSuffix(heads, ";"), words
	}
	for i, fault := range faults {
		if got, words := judged(fault.planted); got != fault.want || !strings.Contains(words, fault.mentions) {
			t.Errorf("row %d: %q (%s), want %q that mentions %q", i, got, words, fault.want, fault.mentions)
		}
		if got, _ := judged(fault.twin); got != "" {
			t.Errorf("row %d, the twin of %q: %q", i, fault.want, got)
		}
	}
}

func standalone(f *Facts) { f.members = inventory.Members{{Type: "node", Online: true}} }

func TestTheCluster(t *testing.T) {
	qdevice := func(state string) change {
		return func(f *Facts) { f.qdevice = reply[inventory.QDevice](`{"QNetd host":"pi:5403","State":%q}`, state) }
	}
	ceph := func(status string) change {
		return func(f *Facts) {
			f.ceph = reply[cephStatus](`{"health":{"status":%q,"checks":{
				"A":{"severity":"HEALTH_WARN","summary":{"message":"1 osds down"}},
				"B":{"severity":"HEALTH_WARN","muted":true,"summary":{"message":"muted"}},
				"C":{"severity":%[1]q,"summary":{"message":"1 full osd"}}}}}`, status)
		}
	}
	status := func(status string) change {
		return func(f *Facts) {
			f.Nodes[0].Status, f.Nodes[0].Mem, f.Storages[0].Available = status, 99, false
		}
	}
	check(t, []fault{
		{func(f *Facts) { f.members[0].Quorate, f.members[2].Online = false, false }, standalone, "critical quorum cluster lab", "1 of 2 nodes"},
		{qdevice("Connect failed"), qdevice("Connected"), "warning qdevice QDevice pi:5403", "Connect failed"},
		// The node's figures and storages are no findings of their own.
		{status("offline"), nil, "critical node_offline pve1", "2 guests"},
		{status("unknown"), nil, "warning node_statistics pve1", "pvestatd"},
		{func(f *Facts) { f.hosts[1].silent = true }, nil, "warning node_silent pve2", "does not answer"},
		{ceph("HEALTH_WARN"), ceph("HEALTH_OK"), "warning ceph Ceph", "1 osds down; 1 full osd"},
		{ceph("HEALTH_ERR"), nil, "critical ceph Ceph", "1 full osd; 1 osds down "},
		{func(f *Facts) { f.Storages[0].Available = false }, nil, "critical storage_inactive lvm", "pve1"},
		{func(f *Facts) { f.Storages[2].Available = false }, nil, "warning storage_inactive nas", "pve2"},
	})
}

func TestThresholds(t *testing.T) {
	for _, test := range []struct {
		finding           string
		warning, critical int64
		use               func(*Facts, int64)
	}{
		{"node_memory pve1", 90, 97, func(f *Facts, n int64) { f.Nodes[0].Mem = n }},
		{"root_disk pve2", 85, 95, func(f *Facts, n int64) { f.Nodes[1].Disk = n }},
		{"storage_full pve1/lvm", 85, 95, func(f *Facts, n int64) { f.Storages[0].Used = n }},
		{"storage_full nas", 85, 95, func(f *Facts, n int64) { f.Storages[1].Used, f.Storages[2].Used = n, n }},
		{"guest_disk 101 dns", 90, 98, func(f *Facts, n int64) { f.Guests[0].Disk, f.Guests[1].Disk = n, n }},
		{"thin_metadata pve1 pve/data", 85, 95, func(f *Facts, n int64) {
			f.hosts[0].thinPools = reply[[]thin.Pool](`[{"vg":"pve","lv":"data","metadata_size":100,"metadata_used":%d}]`, n)
		}},
		{"disk_wear pve1 /dev/sda", 80, 95, func(f *Facts, n int64) {
			f.hosts[0].disks = reply[[]disk](`[{"devpath":"/dev/sda","health":"PASSED","wearout":%d}]`, 100-n)
		}},
	} {
		at := func(percent int64) change { return func(f *Facts) { test.use(f, percent) } }
		check(t, []fault{
			{at(test.warning), at(test.warning - 1), "warning " + test.finding, ""},
			{at(test.critical - 1), nil, "warning " + test.finding, ""},
			{at(test.critical), nil, "critical " + test.finding, ""},
		})
	}
}

func TestAHost(t *testing.T) {
	cpu := func(share float64) change { return func(f *Facts) { f.Nodes[0].CPU = share } }
	pool := func(health, errors, device string) change {
		return func(f *Facts) {
			f.hosts[0].pools = []zfsPool{{Name: "tank", Health: client.Text(health), detail: reply[vdev](
				`{"errors":%q,"children":[{"name":"spares","children":[{"name":"sdc","state":"AVAIL"}]},
				{"name":"mirror-0","state":"ONLINE","children":[{"name":"sdb",%s}]}]}`, errors, device)}}
		}
	}
	const intact, online = "No known data errors", `"state":"ONLINE","read":0,"write":0,"cksum":0`
	zfs := pool("ONLINE", intact, online)
	full := func(cache int64, known bool) change {
		return all(zfs, func(f *Facts) { f.Nodes[0].Mem, f.hosts[0].spareCache, f.hosts[0].cacheKnown = 99, cache, known })
	}
	smart := func(health string) change {
		return func(f *Facts) {
			f.hosts[0].disks = reply[[]disk](`[{"devpath":"/dev/sda","serial":"S1","health":%q,"wearout":"N/A"}]`, health)
		}
	}
	dead := func(name, unit string) change {
		return func(f *Facts) {
			f.hosts[0].services = reply[[]service](`[{"name":%q,"state":"dead","unit-state":%q},{"name":"pveproxy","state":"running","unit-state":"enabled"}]`, name, unit)
		}
	}
	replicates := func(due time.Duration, more string) change {
		return func(f *Facts) {
			f.hosts[0].replications = reply[[]replication](`[{"id":"100-0","target":"pve2","last_sync":%d,"next_sync":%d%s}]`, ago(3*time.Hour), ago(due), more)
		}
	}
	ends := func(file string, left time.Duration) change {
		return func(f *Facts) {
			f.hosts[0].certificates = reply[[]certificate](`[{"filename":%q,"notafter":%d}]`, file, ago(-left))
		}
	}
	const replica, failing = "warning replication replication 100-0 to pve2", `,"fail_count":2,"error":"out of space"`
	check(t, []fault{
		{cpu(0.9), cpu(0.89), "info node_cpu pve1", "90%"},
		{full(1, true), full(10, true), "critical node_memory pve1", "98% used"},
		{full(0, false), nil, "warning node_memory pve1", "ZFS cache"},
		{pool("DEGRADED", "", online), zfs, "critical zfs_pool pve1 tank", "DEGRADED"},
		{pool("ONLINE", "2 data errors, use '-v' for a list", online), zfs, "critical zfs_errors pve1 tank", "2 data errors"},
		{pool("ONLINE", intact, `"state":"ONLINE","cksum":3`), zfs, "warning zfs_errors pve1 tank", "checksum 3"},
		{pool("ONLINE", intact, `"state":"UNAVAIL"`), zfs, "warning zfs_errors pve1 tank", "sdb is UNAVAIL"},
		{smart("FAILED!"), smart("UNKNOWN"), "critical disk_smart pve1 /dev/sda", "S1"},
		{smart("FAILURE PREDICTION THRESHOLD EXCEEDED"), smart("OK"), "critical disk_smart pve1 /dev/sda", "THRESHOLD"},
		{dead("pvescheduler", "enabled"), dead("pvescheduler", "disabled"), "warning service pve1", "pvescheduler"},
		{dead("chrony", "enabled"), dead("postfix", "enabled"), "warning service pve1", "chrony"},
		{dead("corosync", "enabled"), all(dead("corosync", "enabled"), standalone), "warning service pve1", "corosync"},
		{replicates(0, failing), replicates(0, failing+`,"disable":1`), replica, "3 hours ago, 2 failures: out of space"},
		{replicates(61*time.Minute, ""), replicates(59*time.Minute, ""), replica, "overdue"},
		{replicates(2*time.Hour, ""), replicates(2*time.Hour, `,"pid":4711`), replica, "overdue"},
		{ends("pveproxy-ssl.pem", 20*day), ends("pveproxy-ssl.pem", 22*day), "warning certificate pve1 pveproxy-ssl.pem", "acme"},
		{ends("pve-ssl.pem", 11*day), ends("pve-ssl.pem", 13*day), "warning certificate pve1 pve-ssl.pem", "11 days"},
		{ends("pve-root-ca.pem", -3*day), nil, "critical certificate pve1 pve-root-ca.pem", "expired 3 days ago"},
	})
}

func TestGuests(t *testing.T) {
	state := func(status string) change { return func(f *Facts) { f.Guests[0].Status = status } }
	lock := func(guest int, lock string) change { return func(f *Facts) { f.Guests[guest].Lock = lock } }
	snapshots := func(format string, values ...any) change {
		return func(f *Facts) {
			f.details[0].snapshots = reply[[]pve.Snapshot](`[{"name":"current"},`+format+`]`, values...)
		}
	}
	unfinished := snapshots(`{"name":"s1","snaptime":%d,"snapstate":"prepare"}`, ago(time.Hour))
	onBoot := all(state("stopped"), func(f *Facts) { f.details[0].OnBoot = true })
	jobsSeen := func(f *Facts) { f.schedule.Whole = true }
	check(t, []fault{
		{state("io-error"), state("stopped"), "critical guest_state 100 web", "I/O error"},
		{state("guest-panicked"), state("unknown"), "critical guest_state 100 web", "crashed"},
		{state("paused"), state("template"), "warning guest_state 100 web", "paused"},
		{state("suspended"), nil, "info guest_state 100 web", "sleep"},
		{all(state("paused"), lock(0, "migrate"), ran("qmigrate", "100", time.Minute, "")), nil, "info lock 100 web", "qmigrate"},
		{lock(0, "backup"), lock(0, "suspended"), "warning lock 100 web", "qm unlock 100 on pve1"},
		{all(lock(1, "snapshot"), ran("vzdump", "", time.Hour, "")), nil, "warning lock 101 dns", "pct unlock 101"},
		{all(lock(1, "backup"), ran("vzdump", "", time.Hour, "")), nil, "info lock 101 dns", "vzdump"},
		{all(lock(0, "clone"), ran("qmclone", "900", time.Hour, "")), nil, "info lock 100 web", "qmclone"},
		{all(lock(0, "backup"), ran("vzdump", "100", 65*time.Second, "OK")), nil, "info lock 100 web", "vzdump"},
		{all(lock(0, "backup"), ran("vzdump", "100", time.Hour, "OK"), ran("vncproxy", "100", time.Hour, "")), nil, "warning lock 100 web", "no task runs"},
		{all(lock(0, "backup"), func(f *Facts) { f.history.Seen["pve1"] = false }), nil, "warning lock 100 web", "cannot be seen"},
		{
			snapshots(`{"name":"s1","snaptime":%d},{"name":"s0","snaptime":%d}`, ago(31*day), ago(40*day)),
			snapshots(`{"name":"s1","snaptime":%d}`, ago(29*day)), "warning snapshot_old 100 web", "2 old snapshot(s); s0 is 40 days",
		},
		{unfinished, nil, "warning snapshot_unfinished 100 web", "s1"},
		{all(unfinished, lock(0, "snapshot"), ran("qmsnapshot", "100", time.Hour, "")), nil, "info lock 100 web", ""},
		{onBoot, all(onBoot, func(f *Facts) { f.Guests[0].HAState = "stopped" }), "warning onboot_stopped 100 web", "boot"},
		{all(jobsSeen, state("template")), state("template"), "warning no_backup_job 101 dns", "1 of 1"},
	})
}

func TestTasks(t *testing.T) {
	const failure = "start failed: QEMU exited with code 1"
	failed := ran("qmstart", "100", 23*time.Hour, failure)
	check(t, []fault{
		{failed, ran("qmstart", "100", 25*time.Hour, failure), "warning task_failed 100 web", failure},
		{all(ran("qmstart", "102", time.Hour, "OK"), failed), all(ran("qmstart", "100", time.Hour, "OK"), failed), "warning task_failed 100 web", "23 hours"},
		{ran("aptupdate", "", time.Hour, "exit code 100"), ran("vncshell", "", time.Hour, "exit code 1"), "warning task_failed pve1", "explain_task"},
		{ran("vzstart", "101", time.Hour, "WARNINGS: 1"), ran("vzstart", "101", time.Hour, "OK"), "info task_warnings 101 dns", "WARNINGS"},
		{ran("qmmove", "100", 25*time.Hour, ""), ran("qmmove", "100", 23*time.Hour, ""), "warning task_stuck 100 web", "25 hours"},
		{ran("download", "a.iso", 3*day, ""), ran("vncproxy", "100", 3*day, ""), "warning task_stuck pve1 a.iso", "3 days"},
	})
}

func TestBackups(t *testing.T) {
	// tried adds an attempt that is older than those before it.
	tried := func(guest int, storage string, age time.Duration, cause string) change {
		return func(f *Facts) {
			run := task("vzdump", "", age, "job errors")
			f.history.Tasks = append(f.history.Tasks, run)
			f.backups.Attempts[guest] = append(f.backups.Attempts[guest], tasks.Attempt{Guest: guest, Task: run, Storage: storage, Error: cause})
		}
	}
	every := func(interval time.Duration) change {
		return func(f *Facts) {
			job := backups.Job{ID: "j", Storage: "nas", Interval: interval}
			f.duties = []duty{{job, tasks.Want{Node: "pve1", Guests: []int{100, 101}, Storage: "nas", Since: now.Add(-job.Limit())}}}
		}
	}
	broken := func(f *Facts) {
		f.backups.Broken = []tasks.BackupFailure{{Attempt: tasks.Attempt{Task: task("vzdump", "", time.Hour, "is not online"), Storage: "nas", Error: "is not online"}}}
	}
	daily, failed := every(day), tried(100, "nas", 5*time.Hour, "No space left on device")
	const overdue = "warning backup_overdue backup job j on pve1"
	check(t, []fault{
		{failed, all(tried(100, "nas", time.Hour, ""), failed), "warning backup_failed 100 web", "to nas: No space left"},
		{all(tried(100, "pbs", time.Hour, ""), failed), nil, "warning backup_failed 100 web", "to nas"},
		{tried(150, "nas", time.Hour, "unable to find VM '150'"), tried(150, "nas", time.Hour, "timeout"), "warning backup_failed 150", "unable to find"},
		// A job that fails is not overdue as well.
		{all(daily, broken), nil, "warning backup_failed backup job on pve1", "is not online"},
		{all(daily, failed), nil, "warning backup_failed 100 web", ""},
		{all(daily, tried(101, "nas", 37*time.Hour, "")), all(daily, tried(101, "nas", 35*time.Hour, "")), overdue, "36 hours"},
		{all(daily, tried(101, "pbs", time.Hour, "")), all(daily, ran("vzdump", "", time.Hour, "")), overdue, "to nas"},
		{daily, all(daily, func(f *Facts) { f.history.CutAt = map[string]time.Time{"pve1": now.Add(-day)} }), overdue, "2 guest"},
		{every(35 * day), all(every(35*day), ran("vzdump", "", 30*day, "OK")), overdue, "35 days"},
	})
}

func TestCausesRankBeforeEffects(t *testing.T) {
	f := sound()
	f.Nodes[0].CPU, f.Guests[0].Status, f.Storages[0].Used, f.hosts[1].silent, f.members[0].Quorate = 1, "io-error", 100, true, false
	var checks []string
	for _, found := range Judge(f).Ranked() {
		checks = append(checks, found.Check)
	}
	if got, want := strings.Join(checks, " "), "quorum storage_full guest_state node_silent node_cpu"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOverview(t *testing.T) {
	f := sound()
	f.Scope.SkipSMART, f.Nodes[0].CPU, f.Nodes[1].Status, f.Guests[1].Status, f.Storages[1].Used = true, 0.126, "offline", "stopped", 70
	want := Overview{
		Skipped: "SMART", Cluster: "lab", Quorate: new(true), Guests: map[string]int{"running": 1, "stopped": 1},
		Nodes: []NodeSummary{
			{Node: "pve1", Status: "online", CPU: new(13), Mem: new(50), Guests: 2, IDs: map[string][]int{"running": {100}, "stopped": {101}}},
			{Node: "pve2", Status: "offline", IDs: map[string][]int{}},
		},
		Storage: []StorageSummary{{Storage: "nas", Used: 70}, {Storage: "pve1/lvm", Used: 50}},
		HA:      HASummary{Status: "unknown"}, Ceph: CephSummary{Status: "unknown"}, BackupJobs: BackupSummary{Status: "unknown"},
		listed: f.Guests,
	}
	if got := f.Overview(nil, nil); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	standalone(&f)
	for i := range 8 {
		f.Storages = append(f.Storages, inventory.Storage{ID: fmt.Sprint("usb", i), Available: true, Total: 100})
	}
	if got := f.Overview(nil, nil); got.Quorate != nil || len(got.Storage) != 8 || got.MoreStorages != 2 {
		t.Errorf("a standalone host with ten storages: %+v", got)
	}
}
