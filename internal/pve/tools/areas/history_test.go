package areas_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestASpikeOfOneMinuteSurvivesInADayOfPeaks(t *testing.T) {
	t.Parallel()
	for minutes := range 8 {
		cluster := sim.Demo()
		cluster.Frozen = true
		cluster.Guests[100].History = func(age time.Duration, row map[string]float64) bool {
			if row["cpu"] = 0.01; int(age.Minutes()) == 600+minutes {
				row["cpu"] = 0.987654321
			}
			return true
		}
		result := mcptest.Start(t, cluster).OK("get_vm_rrd_data", mcptest.Args{"vmid": 100, "cf": "MAX"}).Says("thinned_to_every")
		result.Want("#(cpu>0.5)#.cpu", "[0.9877]")
	}
}

func TestHistoryTakesAPeriodAndFields(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	for _, test := range []struct {
		args      mcptest.Args
		timeframe string
		from, to  time.Duration
	}{
		{mcptest.Args{"since": "30m"}, "hour", 30 * time.Minute, 0},
		{mcptest.Args{"since": "1h", "timeframe": "year"}, "hour", time.Hour, 0},
		{mcptest.Args{"since": "5h", "until": "3h"}, "day", 5 * time.Hour, 3 * time.Hour},
		{mcptest.Args{"until": "3h", "timeframe": "hour"}, "day", 4 * time.Hour, 3 * time.Hour},
	} {
		for tool, target := range map[string]mcptest.Args{"get_node_rrd_data": {"node": "pve1"}, "get_vm_rrd_data": {"vmid": 100}, "get_container_rrd_data": {"vmid": 200}} {
			target["fields"] = "cpu,netin"
			for name, value := range test.args {
				target[name] = value
			}
			result := client.OK(tool, target).Want("0.@keys", `["time","cpu","netin"]`)
			age := func(path string) time.Duration { return time.Since(time.Unix(result.Get(path).Int(), 0)) }
			if from, to := age("0.time"), age("@reverse.0.time"); (from-test.from).Abs() > 90*time.Second || (to-test.to).Abs() > 90*time.Second {
				t.Errorf("%s %v goes from %s to %s ago", tool, target, from, to)
			}
			if sent := client.Sent(); !strings.HasSuffix(sent[len(sent)-1], "timeframe="+test.timeframe) {
				t.Errorf("%s %v sent %q", tool, target, sent)
			}
		}
	}
	// Ten minutes lie within one or two samples of half an hour.
	if rows := client.OK("get_node_rrd_data", mcptest.Args{"node": "pve1", "since": "2890m", "until": "2880m"}).Get("#").Int(); rows < 1 || rows > 2 {
		t.Errorf("ten minutes have %d samples", rows)
	}
	client.OK("get_node_rrd_data", mcptest.Args{"node": "pve1", "since": "100w"}).Says("only a year")
	client.Fails("get_vm_rrd_data", mcptest.Args{"vmid": 100, "fields": "iowait"}, `no field "iowait"`, "diskread")
	client.Fails("get_vm_rrd_data", mcptest.Args{"vmid": 100, "since": "last night"}, "2h, 7d")
}

func TestNodeTasksTakeProxmoxsFilters(t *testing.T) {
	t.Parallel()
	cluster := sim.Empty(1)
	cluster.AddGuest(sim.VM(100, "web", "pve1"))
	for i, task := range []sim.Task{
		{Type: "qmstart", ID: "100", User: "anna@pve", Exit: "OK"}, {Type: "qmstop", ID: "101", Exit: "got timeout"},
		{Type: "vzdump", Exit: "WARNINGS: 1"}, {Type: "qmigrate", ID: "100"},
	} {
		task.Started = time.Now().Add(time.Duration(i-4) * time.Hour)
		cluster.AddTask(task)
	}
	client := mcptest.Start(t, cluster)
	for want, args := range map[string]mcptest.Args{
		"vzdump qmstop qmstart": {}, "qmstop": {"since": "210m", "until": "150m"}, "qmigrate qmstart": {"vmid": "web", "source": "all"},
		"vzdump": {"type": "vzdump"}, "qmstart": {"user": "ANNA"}, "vzdump qmstop": {"status": "warning,error"}, "qmigrate": {"source": "active"},
	} {
		args["node"] = "pve1"
		var got []string
		for _, kind := range client.OK("get_node_tasks", args).Get("#.type").Array() {
			got = append(got, kind.Str)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%v lists %q, want %s", args, got, want)
		}
	}
	client.Fails("get_node_tasks", mcptest.Args{"node": "pve1", "errors_only": true, "status": "ok"}, "not both")
	client.Fails("get_node_tasks", mcptest.Args{"node": "pve1", "until": "soon"}, "until is not a time")
}
