package insight_test

import (
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// quietCluster is the demo without a past, but for one login that lets the log reach back.
func quietCluster() sim.Options {
	c := sim.Demo()
	c.Tasks, c.ClusterLog = nil, []sim.LogEntry{{Time: daysAgo(30), Node: "pve1", User: "root@pam", Message: "successful auth for user 'root@pam'"}}
	return c
}

func wantChanges(t *testing.T, result mcptest.Result, want ...string) {
	t.Helper()
	var got []string
	for _, row := range result.Get("rows").Array() {
		got = append(got, row.Get("4").Str+" | "+row.Get("5").String())
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("the changes are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestListChangesTellsWhatWasDoneThroughTheTools(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, quietCluster, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, mcptest.WithPassword())
		client.Sim.Advance(-time.Hour)
		for _, call := range []struct {
			tool string
			args mcptest.Args
		}{
			{"update_guest", mcptest.Args{"vmid": 104, "cores": 6}},
			{"create_vm_snapshot", mcptest.Args{"vmid": 104, "snapname": "before", "wait": true}},
			{"stop_container", mcptest.Args{"vmid": 200, "wait": true}},
			{"migrate_vm", mcptest.Args{"vmid": 101, "target": "pve3", "online": true, "wait": true}},
		} {
			client.OK(call.tool, call.args)
			client.Sim.Advance(time.Minute)
		}
		done := []string{"migrate VM 101 web-2 to pve3 | ok", "stop container 200 dns | ok", "snapshot VM 104 win-test: before | ok", "change VM 104 win-test: -cores 6 | "}
		wantChanges(t, client.OK("list_changes", nil).Want("rows.#.2|@reverse.0", sim.AdminUser).Omits("unchecked"), done...)
		wantChanges(t, client.OK("list_changes", mcptest.Args{"vmid": "win-test"}), done[2:]...)

		done[2] = "snapshot VM 104 win-test | ok"
		wantChanges(t, client.Connect(t, mcptest.AsAuditor()).OK("list_changes", nil).Says("changes of VM settings: hidden where Sys.Syslog is not held"), done[:3]...)
	})
}

func TestListChangesChoosesAndWordsTasks(t *testing.T) {
	t.Parallel()
	cluster := quietCluster()
	for i, task := range []sim.Task{
		{Type: "qmstart", ID: "104", Exit: "OK", User: "anna@pve"},
		{Type: "qmdestroy", ID: "104", Exit: "OK", User: "anna@pve!ci"},
		{Type: "qmcreate", ID: "104", Exit: "WARNINGS: 1", User: "hanna@pve"},
		{Type: "vncproxy", ID: "100", Exit: "OK"}, {Type: "aptupdate", Exit: "OK"},
		{Type: "hastop", ID: "102", Node: "pve2", Exit: "OK"},
		{Type: "imgdel", ID: "100@backups", Exit: "OK"},
		{Type: "srvreload", ID: "networking", Node: "pve2", Exit: "command failed"},
		{Type: "newkind", ID: "thing", Exit: "OK"},
		{Type: "vzdump"},
	} {
		task.Started = time.Now().Add(time.Duration(i-10) * time.Hour)
		cluster.AddTask(task)
	}
	all := []string{
		"back up several guests | running", "newkind thing | ok", "apply the network's settings | failed: command failed", "delete a volume of 100 web-1 on backups | ok",
		// The id was another guest's before.
		"ask HA to stop 102 db-1 | ok", "create VM 104 win-test | warnings", "delete VM 104 | ok", "start VM 104 | ok",
	}
	client := mcptest.Start(t, cluster)
	result := client.OK("list_changes", nil).Want("logins_and_polling", 2).Want("rows.#(6%\"UPID*\")#|#", 3).Says("container's settings")
	wantChanges(t, result.Want("reaches_back.tasks.pve1", period.Format(cluster.Tasks[0].Started)), all...)
	wantChanges(t, client.OK("list_changes", mcptest.Args{"user": "Anna"}), all[6:]...)
	wantChanges(t, client.OK("list_changes", mcptest.Args{"user": "anna@pve!ci"}), all[6])
	wantChanges(t, client.OK("list_changes", mcptest.Args{"node": "PVE2"}), all[2], all[4])
	wantChanges(t, client.OK("list_changes", mcptest.Args{"since": "270m", "until": period.Format(time.Now().Add(-150 * time.Minute))}), all[2:4]...)
	client.OK("list_changes", mcptest.Args{"since": "60d"}).Says("changes of VM settings before " + period.Format(cluster.ClusterLog[0].Time))
	client.Fails("list_changes", mcptest.Args{"since": "yesterday"}, "2h, 7d", "a date", "an ISO time")
	client.Fails("list_changes", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")
}

func TestListChangesHasADeadNodesTasksFromTheLog(t *testing.T) {
	t.Parallel()
	cluster := quietCluster()
	stop := cluster.AddTask(sim.Task{Node: "pve3", Type: "qmstop", ID: "103", Started: daysAgo(0.2), Exit: "got timeout"})
	backup := cluster.AddTask(sim.Task{Node: "pve3", Type: "vzdump", ID: "202", Started: daysAgo(0.1)})
	for _, message := range []string{"starting task " + stop.UPID, "end task " + stop.UPID + " got timeout", "starting task " + backup.UPID} {
		cluster.ClusterLog = append(cluster.ClusterLog, sim.LogEntry{Time: daysAgo(0.1), Node: "pve3", User: "root@pam", Message: message})
	}
	cluster.Node("pve3").Offline = true
	wantChanges(t, mcptest.Start(t, cluster).OK("list_changes", nil).Says("tasks of pve3: the node is offline"), "back up 202 | ", "stop VM 103 | failed: got timeout")
}

func TestListChangesHidesSecretsInTheLog(t *testing.T) {
	t.Parallel()
	cluster := quietCluster()
	for padding := range 40 {
		message := "update VM 100: -description " + strings.Repeat("x", 90+padding) + " " + sim.AdminTokenSecret
		cluster.ClusterLog = append(cluster.ClusterLog, sim.LogEntry{Time: daysAgo(0.1), Node: "pve1", User: "root@pam", Message: message})
	}
	client := mcptest.Start(t, cluster)
	for _, offset := range []int{0, 15, 30} {
		client.OK("list_changes", mcptest.Args{"offset": offset}).Says("change VM 100 web-1").Omits(sim.AdminTokenSecret[:8])
	}
}

func TestListChangesReadsTheLogUpToAnEntryThatProxmoxCannot(t *testing.T) {
	t.Parallel()
	for newer, least := range map[int]int{0: 0, 60: 30} {
		cluster := quietCluster()
		for i := range 1 + newer {
			message := "update VM 104: -cores 2"
			if i == 0 {
				message = `update VM 104: -description in C:\Data`
			}
			cluster.ClusterLog = append(cluster.ClusterLog, sim.LogEntry{Time: daysAgo(0.1), Node: "pve1", User: "root@pam", Message: message})
		}
		if result := mcptest.Start(t, cluster).OK("list_changes", nil).Says("beyond an entry that holds a backslash"); int(result.Get("total").Int()) < least {
			t.Errorf("of %d newer entries: %s", newer, result.Text)
		}
	}
}
