package docs

import (
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const jobsPage = "docs/what-a-job-needs.md"

// job is what a row of the page says of one tool.
type job struct {
	tool *tool.Definition
	// args are those that the row gives, or else the tool's example.
	args      mcptest.Args
	level     catalog.Tier
	toolsets  []string
	confirmed bool
}

func registryOf(t *testing.T, toolsets ...string) *tool.Registry {
	t.Helper()
	registry, err := app.NewRegistry(&config.Config{Toolsets: toolsets, BackupServers: []config.Cluster{{Name: "pbs"}}})
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

func readJobs(t *testing.T) (jobs []job) {
	t.Helper()
	registry := registryOf(t)
	for _, row := range readPage(t, jobsPage).rows {
		level, err := catalog.ParseTier(row["Level"])
		if err != nil {
			t.Fatalf("%s: %v", row["To"], err)
		}
		for call := range strings.SplitSeq(row["Tool"], ", ") {
			words := strings.Split(call, " ")
			j := job{registry.Find(words[0]), mcptest.Args{}, level, strings.Split(row["Toolsets"], ","), row["Confirmed"] == "yes"}
			if j.tool == nil {
				t.Fatalf("%s: there is no tool %q", row["To"], words[0])
			}
			for _, word := range words[1:] {
				name, value, _ := strings.Cut(word, "=")
				j.args[name] = value
			}
			if len(j.args) == 0 {
				j.args = mcptest.Sample(j.tool)
			}
			delete(j.args, "require_confirm")
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func TestEachJobNeedsWhatItsRowSaysAndNoLess(t *testing.T) {
	t.Parallel()
	for _, j := range readJobs(t) {
		t.Run(j.tool.Name, func(t *testing.T) {
			t.Parallel()
			cluster, backups := mcptest.Serve(t, sim.Stocked()), mcptest.ServeBackups(t, pbssim.Troubled())
			connect := func(level catalog.Tier, toolsets []string) *mcptest.Client {
				return cluster.Connect(t, mcptest.WithBackupServer(backups, pbssim.AdminToken),
					mcptest.Env("PROXMOX_RISK_LEVEL", level.String(), "PROXMOX_TOOLSETS", strings.Join(toolsets, ",")))
			}
			if j.level > catalog.TierRead {
				connect(j.level-1, j.toolsets).Fails(j.tool.Name, j.args, "level "+j.level.String())
			}
			for i, toolset := range j.toolsets {
				if toolset != "default" {
					connect(j.level, slices.Delete(slices.Clone(j.toolsets), i, i+1)).Fails(j.tool.Name, j.args, toolset, "PROXMOX_TOOLSETS")
				}
			}
			c := connect(j.level, j.toolsets)
			if !slices.Contains(c.Tools(), j.tool.Name) {
				t.Fatal("the tool is not listed")
			}
			if j.confirmed {
				c.Fails(j.tool.Name, j.args, "require_confirm")
				j.args["require_confirm"] = "YES"
			}
			if writes := cluster.Sim.Writes(); len(writes) > 0 {
				t.Errorf("a refused call has sent %v", writes)
			}
			c.OK(j.tool.Name, j.args)
		})
	}
}

func TestEveryToolsetHasAJob(t *testing.T) {
	t.Parallel()
	var shown []string
	for _, j := range readJobs(t) {
		shown = slices.Concat(shown, j.toolsets, j.tool.Toolsets[:1])
	}
	for _, toolset := range registryOf(t, "everything").ToolsetsOn() {
		if !slices.Contains(shown, toolset) {
			t.Errorf("%s has no row for the toolset %s", jobsPage, toolset)
		}
	}
}

// The README warns of these tools, and names the remedy.
func TestOnlyAPersonsConfirmationHoldsBackAStopOrARollback(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, sim.Stocked(), mcptest.Env("PROXMOX_CONFIRM", "human"))
	for _, name := range []string{"stop_vm", "stop_container", "rollback_vm_snapshot", "rollback_container_snapshot", "delete_vm_snapshot", "delete_container_snapshot"} {
		c.Fails(name, mcptest.Sample(registryOf(t).Find(name)), "PROXMOX_CONFIRM=human")
	}
	if writes := c.Sim.Writes(); len(writes) > 0 {
		t.Errorf("they have sent %v", writes)
	}
}
