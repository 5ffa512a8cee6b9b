package insight_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestCheckHealthSumsUpTheDemo(t *testing.T) {
	t.Parallel()
	began := time.Now().Truncate(time.Second)
	result := mcptest.Start(t, sim.Troubled()).OK("check_health", nil).
		Want("ha", `{"status":"ok","guests":{"started":1}}`).Want("ceph.status", "ok").
		Want("backup_jobs.[status,guests_covered,guests_uncovered]", `["warning",7,1]`).
		Want("nodes.#.[node,worst_finding]", `[["pve1"],["pve2","warning"],["pve3","critical"]]`).
		Want("guest_names.102", "db-1").Want("guest_names.@keys.#", 9)
	if at := result.Get("checked_at").Time(); at.Before(began) || at.After(time.Now()) {
		t.Errorf("checked at %v, in a call that began at %v", at, began)
	}
	if age := time.Since(result.Get("backup_jobs.last_run").Time()); age < 4*time.Hour || age > 6*time.Hour {
		t.Errorf("last night's backup ran %v ago", age)
	}
}

func TestCheckHealthCallsNoPartFineThatItDidNotSee(t *testing.T) {
	t.Parallel()
	refuse := func(path string) []sim.Fault { return []sim.Fault{{Kind: sim.Refuse, Path: path, Reason: "broken"}} }
	noCephHere := sim.Fault{Kind: sim.Refuse, Path: "/cluster/ceph/status", Reason: "binary not installed: /usr/bin/ceph-mon"}
	for name, test := range map[string]struct {
		plant  func(*sim.Options)
		faults []sim.Fault
		// want has the status of HA, Ceph and the backup jobs.
		want string
	}{
		"all is well":            {want: `["ok","ok","ok"]`},
		"HA is refused":          {faults: refuse("/cluster/ha/status/current"), want: `["unknown","ok","ok"]`},
		"HA's reply is empty":    {faults: []sim.Fault{{Kind: sim.MissingFields, Path: "/cluster/ha/status/current", Fields: []string{"type"}}}, want: `["unknown","ok","ok"]`},
		"Ceph is refused":        {faults: refuse("/cluster/ceph/status"), want: `["ok","unknown","ok"]`},
		"Ceph on other nodes":    {faults: []sim.Fault{noCephHere}, want: `["ok","ok","ok"]`},
		"which do not answer":    {faults: append(refuse("/nodes/*/ceph/status"), noCephHere), want: `["ok","unknown","ok"]`},
		"the jobs are refused":   {faults: refuse("/cluster/backup"), want: `["ok","ok","unknown"]`},
		"a node hides its tasks": {faults: refuse("/nodes/pve3/tasks"), want: `["ok","ok","unknown"]`},
		"the logs are refused":   {faults: refuse("/nodes/*/tasks/*/log"), want: `["ok","ok","unknown"]`},
		"a node is offline":      {plant: func(c *sim.Options) { c.Node("pve3").Offline = true }, want: `["unknown","ok","unknown"]`},
		"no quorum":              {plant: func(c *sim.Options) { c.NoQuorum = true }, want: `["critical","ok","ok"]`},
		"HA has given up":        {plant: func(c *sim.Options) { c.HA.States = map[string]string{"vm:102": "error"} }, want: `["critical","ok","ok"]`},
		"Ceph is damaged": {plant: func(c *sim.Options) {
			c.Ceph.Checks = []sim.CephCheck{{Name: "PG_DAMAGED", Severity: "HEALTH_ERR", Message: "1 pg inconsistent"}}
		}, want: `["ok","critical","ok"]`},
		"no job": {plant: func(c *sim.Options) { c.BackupJobs = nil }, want: `["ok","ok","warning"]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			if cluster.Ceph = (&sim.Ceph{OSDs: 6}); test.plant != nil {
				test.plant(&cluster)
			}
			client := mcptest.Start(t, cluster)
			for _, fault := range test.faults {
				client.Sim.Inject(fault)
			}
			result := client.OK("check_health", nil).Want("[ha.status,ceph.status,backup_jobs.status]", test.want)
			if fine := test.want == `["ok","ok","ok"]`; fine != (result.Get("status").Str == "ok") {
				t.Errorf("the whole and its parts disagree: %s", result.Text)
			} else if fine {
				result.Want("ceph", `{"status":"ok","health":"HEALTH_OK","osds":6,"osds_up":6}`)
			}
		})
	}
	t.Run("one pool is all that the token sees", func(t *testing.T) {
		t.Parallel()
		cluster := sim.Demo()
		limited := asLimited(&cluster, "/pool/prod", "PVEAuditor")
		mcptest.Start(t, cluster, limited).OK("check_health", nil).Want("[ha,ceph,backup_jobs]", `[{"status":"unknown"},{"status":"unknown"},{"status":"unknown"}]`)
	})
	t.Run("a host that uses none of them", func(t *testing.T) {
		t.Parallel()
		mcptest.Start(t, sim.Empty(1)).OK("check_health", nil).Want("[ha.status,ceph.status,backup_jobs.status]", `["unused","unused","unused"]`)
	})
}

func TestCheckHealthMarksTheNodeOfAFinding(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		plant         func(*sim.Options)
		ignored, want string
	}{
		"offline":           {plant: func(c *sim.Options) { c.Node("pve3").Offline = true }, want: `[[],[],["critical"]]`},
		"its own storage":   {plant: func(c *sim.Options) { c.Storage("local-lvm").On("pve2").Used = 1650 * sim.GiB }, want: `[[],["critical"],[]]`},
		"a storage is gone": {plant: func(c *sim.Options) { c.Storage("backups").Inactive = true }, want: `[["warning"],["warning"],["warning"]]`},
		"not for its guest": {plant: func(c *sim.Options) { c.Guests[100].Status = "io-error" }, want: `[[],[],[]]`},
		"not once accepted": {plant: func(c *sim.Options) { c.Node("pve1").Disks[0].Health = "FAILED" }, ignored: "disk_smart:pve1", want: `[[],[],[]]`},
		"not for a namesake": {plant: func(c *sim.Options) {
			c.AddStorage(sim.Storage{ID: "pve1", Type: "nfs", Shared: true, Content: []string{"iso"}, Space: sim.Space{Total: sim.TiB, Used: sim.TiB}})
		}, want: `[[],[],[]]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			test.plant(&cluster)
			mcptest.Start(t, cluster, mcptest.Env("PROXMOX_IGNORE_FINDINGS", test.ignored)).OK("check_health", nil).Want("nodes.#.[worst_finding]", test.want)
		})
	}
	t.Run("folded, or on another page", func(t *testing.T) {
		t.Parallel()
		cluster := backedUpCluster(11, 11)
		for _, node := range cluster.Nodes[1:] { // pve10 and pve11 begin like pve1.
			node.Disks[0].Health = "FAILED"
		}
		mcptest.Start(t, cluster).OK("check_health", mcptest.Args{"offset": 50}).Want("findings.#", 0).
			Want("nodes.#.worst_finding|#", 10).Want("nodes.0.[worst_finding]", "[]")
	})
}

func TestCheckHealthNamesGuestsInTheRoomThatFindingsLeave(t *testing.T) {
	t.Parallel()
	mcptest.Start(t, backedUpCluster(3, 50)).OK("check_health", nil).Want("guest_names.@keys.#", 50)
	mcptest.Start(t, backedUpCluster(3, 101)).OK("check_health", nil).Omits("guest_names")

	cluster := backedUpCluster(3, 50)
	for id, guest := range cluster.Guests {
		guest.Status = sim.Running
		guest.Config[map[bool]string{true: "name", false: "hostname"}[guest.Type == sim.QEMU]] = fmt.Sprintf("a-guest-with-a-name-that-goes-on-and-on-%d.lab.example", id)
	}
	cluster.Guests[149].Status = sim.Stopped
	cluster.Node("pve1").Disks[0].Health = "FAILED"
	result := mcptest.Start(t, cluster).OK("check_health", nil).Want("findings.#", 1).Says(`"149":"a-guest`, `"100":"a-guest`).Omits(`"148":`)
	if len(result.Text) >= 4000 {
		t.Errorf("the answer takes %d bytes", len(result.Text))
	}

	client, _ := twoClusters(t, "")
	client.OK("check_health", forAll(mcptest.Args{})).Want("[guest_names.lab.100,guest_names.office.100,ha.office.status]", `["web-1","mail","unused"]`)
}

func TestAnAcceptedFaultIsMarkedInItsPart(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Troubled())
	cluster.Connect(t).OK("check_health", nil).Omits("fault_accepted")
	cluster.Connect(t, mcptest.Env("PROXMOX_IGNORE_FINDINGS", "backup_failed,no_backup_job")).OK("check_health", nil).
		Want("[backup_jobs.status,backup_jobs.fault_accepted,ha.fault_accepted]", `["ok",true]`)
}
