package insight_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestAContainerWhoseSettingsAreRefusedIsStillStoppedByName(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Guests[200].Config["env"] = "MODE=cache"
	login := asLimited(&cluster, "/", "PVEAuditor", "/vms", "PVEVMUser")
	client := mcptest.Start(t, cluster, login)
	client.Fails("get_container_config", mcptest.Args{"vmid": "dns"}, "VM.Config.Options")
	client.OK("find_guests", mcptest.Args{"query": "dns"}).Want("rows.#.0", "[200]")
	client.OK("stop_container", mcptest.Args{"vmid": "dns", "wait": true})
	if status := client.Sim.Guest(200).Status; status != sim.Stopped {
		t.Errorf("it is %s", status)
	}
	client.OK("explain_access", mcptest.Args{"tool": "get_container_config", "vmid": "dns"}).
		Want("status", "limited").Want("missing.0.[privilege,path]", `["VM.Config.Options","/vms/200"]`).Says("env")
}

func TestAnAnswerSaysWhichOfSeveralClustersWasSearched(t *testing.T) {
	t.Parallel()
	small := sim.Empty(1)
	small.AddGuest(sim.VM(300, "mail", "pve1"))
	lab, office := mcptest.Serve(t, sim.Demo()), mcptest.Serve(t, small)
	entry := func(c *mcptest.Cluster) string {
		return fmt.Sprintf(`{pve_url: %q, pve_fingerprint: %q, pve_token: "%s=%s"}`, c.Server.URL, c.Server.Fingerprint, sim.AdminTokenID, sim.AdminTokenSecret)
	}
	file := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(file, []byte("default_server: \"*\"\nservers:\n  lab: "+entry(lab)+"\n  office: "+entry(office)), 0o600); err != nil {
		t.Fatal(err)
	}
	client := lab.Connect(t, mcptest.Env("PROXMOX_MCP_CONFIG", file,
		"PROXMOX_HOST", "", "PROXMOX_FINGERPRINT", "", "PROXMOX_USER", "", "PROXMOX_TOKEN_NAME", "", "PROXMOX_TOKEN_VALUE", ""))

	const hint = "only cluster lab was searched; for office"
	client.OK("find_guests", mcptest.Args{"query": "mail"}).Want("total", 0).Want("cluster", "lab").Says(hint)
	client.OK("find_guests", mcptest.Args{"query": "mail", "cluster": "office"}).Want("total", 1).Want("cluster", "office")
	for _, tool := range append([]string{"list_vms"}, insightChecks...) {
		client.OK(tool, nil).Says(hint)
	}
	client.Fails("get_vm_status", mcptest.Args{"vmid": "mail"}, "in cluster lab, no VM is named mail")
	lab.Connect(t).OK("find_guests", mcptest.Args{"query": "mail"}).Omits("cluster")
}
