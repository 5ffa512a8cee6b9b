package insight_test

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestCheckCapacityFindsTheDemosFaults(t *testing.T) {
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		result := mcptest.Start(t, cluster, mcptest.AsAuditor()).OK("check_capacity", nil).Omits("unchecked").
			Want("storage.rows.0.[0,3,4]", `["backups",40,12]`).Want("storage.rows.#", 8).Says("linear fit of").
			Want("nodes.rows.1.[0,2,4]", `["pve2",0.3,28]`).
			Want("failover.each_node.rows", `[["pve1","partly",0,1,1],["pve2","by_hand",1,2,0],["pve3","partly",0,0,1]]`)
		wantFindings(t, result, "critical storage_filling backups", "warning starved_cpu 103 ci-runner", "info oversized_memory 102 db-1")
	})
}

func TestCheckCapacityRules(t *testing.T) {
	t.Parallel()
	growing := func(gibPerDay float64, lasting time.Duration) sim.History {
		return func(age time.Duration, row map[string]float64) bool {
			row["used"] -= gibPerDay * float64(sim.GiB) * min(age, lasting).Hours() / 24
			return true
		}
	}
	for name, test := range map[string]struct {
		plant      func(*sim.Options)
		path, want string
		findings   []string
	}{
		"overcommitted": {func(c *sim.Options) {
			c.Node("pve3").Memory, c.Node("pve3").CPUs = 15*sim.GiB, 8
			for id := 300; id < 304; id++ { // No single VM can have more cores than its node.
				c.AddGuest(sim.VM(id, "worker", "pve3").With(sim.Settings{"cores": "8", "memory": "64"}))
			}
		}, "nodes.rows.2.4", "108", []string{"warning memory_overcommitted pve3", "warning cpu_overcommitted pve3"}},
		"stopped guests and templates hold nothing": {func(c *sim.Options) {
			c.Guests[104].Config["memory"], c.Guests[9000].Config["memory"] = "999999", "999999"
		},
			"nodes.rows.0.4", "3", nil},
		"growth that began last week": {func(c *sim.Options) { c.Storage("shared").History = growing(200, 8*oneDay) },
			"storage.rows.0.[0,4,5]", `["shared",19,"linear fit of 7 days"]`, []string{"warning storage_filling shared"}},
		"shrinking": {func(c *sim.Options) { c.Storage("shared").History = growing(-20, 99*oneDay) }, "storage.rows.0.[0,3,4]", `["shared",-20,null]`, nil},
		"too little history": {func(c *sim.Options) {
			young := func(age time.Duration, _ map[string]float64) bool { return age < 10*time.Hour }
			c.Storage("shared").History, c.Guests[102].History, c.Guests[102].MemoryUse = young, young, 0.01
		}, "unchecked", `["sizing of 102 db-1: less than a day of history","growth of shared: less than 3 days of history"]`, nil},
		"idle, but for a weekly peak of memory": {func(c *sim.Options) {
			c.Guests[102].CPU, c.Guests[102].MemoryUse = 0.02, 0.1
			c.Guests[102].History = func(age time.Duration, row map[string]float64) bool {
				if age > 3*oneDay && age < 3*oneDay+4*time.Hour {
					row["mem"] = row["maxmem"] * 0.8
				}
				return true
			}
		}, "status", "ok", []string{"info oversized_cpu 102 db-1"}},
		"containers without a core limit": {func(c *sim.Options) {
			for id := 300; id < 306; id++ {
				c.AddGuest(sim.Container(id, "app", "pve3").With(sim.Settings{"cores": ""})).CPU = 0.01
			}
		}, "nodes.rows.2.2", "0.3", nil},
		"a VM that reports no memory of its own": {func(c *sim.Options) {
			c.Version, c.Guests[100].With(sim.Settings{"balloon": "0"}).MemoryUse = 9, 1
		}, "status", "ok", nil},
		"a VM that reports that it is full": {func(c *sim.Options) { c.Version, c.Guests[100].MemoryUse = 9, 1 },
			"status", "warning", []string{"warning starved_memory 100 web-1"}},
		"busy only in its peaks": {func(c *sim.Options) { c.Guests[103].CPU = 0.68 }, "status", "ok", nil},
		"short of memory":        {func(c *sim.Options) { c.Guests[200].MemoryUse = 1 }, "status", "warning", []string{"warning starved_memory 200 dns"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			cluster.Version = 8
			test.plant(&cluster)
			wantFindings(t, mcptest.Start(t, cluster).OK("check_capacity", nil).Want(test.path, test.want), test.findings...)
		})
	}
}
