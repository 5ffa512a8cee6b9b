package doctor_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/doctor"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

type env = map[string]string

var asAuditor = env{"PROXMOX_USER": sim.AuditorUser, "PROXMOX_TOKEN_VALUE": sim.AuditorTokenSecret}

// examine runs doctor for the toolset core at tier all, and checks its verdict and its words.
func examine(t *testing.T, cluster *mcptest.Cluster, changes env, works bool, phrases ...string) string {
	t.Helper()
	variables := cluster.Env()
	variables["PROXMOX_TOOLSETS"] = "core"
	maps.Copy(variables, changes)
	var out strings.Builder
	if doctor.Run(t.Context(), &out, config.Sources{Env: variables}) != works {
		t.Errorf("want works=%v:\n%s", works, &out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(out.String(), phrase) {
			t.Errorf("it does not say %q:\n%s", phrase, &out)
		}
	}
	for _, name := range []string{"PROXMOX_TOKEN_VALUE", "PROXMOX_PASSWORD"} {
		if secret := variables[name]; secret != "" && strings.Contains(out.String(), secret) {
			t.Errorf("it shows %s:\n%s", name, &out)
		}
	}
	for _, write := range cluster.Sim.Writes() {
		if write.Path != "/access/ticket" {
			t.Errorf("it sent %s", write.Operation)
		}
	}
	return out.String()
}

func fixesIn(report string) (script string) {
	for line := range strings.Lines(report) {
		if command, found := strings.CutPrefix(strings.TrimSpace(line), "$ "); found {
			script += command + "\n"
		}
	}
	return script
}

func TestASoundSetUp(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		cluster := mcptest.Serve(t, options)
		examine(t, cluster, nil, true, "from PROXMOX_TOKEN_VALUE", "trusted, with fingerprint "+cluster.Server.Fingerprint,
			"logged in as admin@pve!mcp", "ok    Proxmox VE", "50 allowed, 0 limited, 0 missing", "The server works.")
		examine(t, cluster, env{"PROXMOX_TOKEN_NAME": "", "PROXMOX_TOKEN_VALUE": "", "PROXMOX_PASSWORD": sim.AdminPassword}, true, "logged in as admin@pve\n")
	})
}

func TestOnlyAToolThatSendsAnyOperationIsUnknown(t *testing.T) {
	examine(t, mcptest.Serve(t, sim.Demo()), env{"PROXMOX_TOOLSETS": "api"}, true, "2 allowed, 0 limited, 0 missing a privilege, 1 unknown", "read_api: it depends")
}

func TestEachOfSeveralClustersIsPinnedInItsOwnEntry(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	entry := "{pve_url: '" + cluster.Server.Address + "', pve_user: admin@pve, pve_password: '" + sim.AdminPassword + "'}"
	file := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(file, []byte("default_server: '*'\nservers: {lab: "+entry+", office: "+entry+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	works := doctor.Run(t.Context(), &out, config.Sources{Env: env{"PROXMOX_MCP_CONFIG": file}})
	if !works || strings.Count(out.String(), "pve_fingerprint: "+cluster.Server.Fingerprint) != 2 || strings.Contains(out.String(), "PROXMOX_FINGERPRINT=") {
		t.Errorf("want a key for each entry, and no variable:\n%s", &out)
	}
}

func TestItSaysWhyOnlyTheBasicListIsOn(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	file := filepath.Join(t.TempDir(), "settings.yaml")
	withFile := func(more string, phrases ...string) string {
		if err := os.WriteFile(file, []byte("pve_url: '"+cluster.Server.Address+"'\n"+more), 0o600); err != nil {
			t.Fatal(err)
		}
		return examine(t, cluster, env{"PROXMOX_MCP_CONFIG": file, "PROXMOX_HOST": "", "PROXMOX_TOOLSETS": ""}, true, phrases...)
	}
	const advice = "toolsets: [basic,default]"
	withFile("", "small list basic", "the address comes from pve_url ("+file+":1)", "add the line `"+advice+"` to "+file, "PROXMOX_TOOLSETS=basic,default")
	withFile("toolsets: basic", "toolsets ("+file+":2) says so", "change that to basic,default")
	for _, line := range []string{advice, "tools_allow: [list_vms]"} {
		if report := withFile(line); strings.Contains(report, "small list") {
			t.Errorf("with %s it still speaks of the small list:\n%s", line, report)
		}
	}
}

func TestAServerCannotSteerTheTerminal(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	cluster.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/version", Status: 200, Body: "{\"data\":{\"version\":\"9.\u009b2J\u202e\"}}"})
	if report := examine(t, cluster, nil, true, `9.\u009b2J\u202e`); strings.ContainsAny(report, "\u009b\u202e") {
		t.Errorf("got %q", report)
	}
}

func TestProblemsComeWithTheirFix(t *testing.T) {
	cluster, dead := mcptest.Serve(t, sim.Demo()), mcptest.Serve(t, sim.Empty(1)).Server
	dead.Close()
	pin := "PROXMOX_FINGERPRINT=" + cluster.Server.Fingerprint

	examine(t, cluster, env{"PROXMOX_FINGERPRINT": dead.Fingerprint}, false, "not a pinned one", pin)
	examine(t, cluster, env{"PROXMOX_FINGERPRINT": "", "PROXMOX_VERIFY_SSL": "true"}, false, "unknown authority", pin)
	if sent := cluster.Sent(); len(sent) > 0 {
		t.Errorf("an untrusted host got %v", sent)
	}
	examine(t, cluster, env{"PROXMOX_FINGERPRINT": ""}, true, "is not verified", pin)
	examine(t, cluster, env{"PROXMOX_RISK_LEVEL": "high"}, false, "FAIL  PROXMOX_RISK_LEVEL: expected one of")
	examine(t, cluster, env{"PROXMOX_TOOLS_DENY": "stop_wm"}, false, "stop_vm")
	examine(t, cluster, env{"PROXMOX_HOST": dead.Address}, false, "FAIL  cannot reach Proxmox at "+dead.Address)
	examine(t, cluster, env{"PROXMOX_HOST": dead.Address + "," + cluster.Server.Address}, true, "warn  cannot reach Proxmox at "+dead.Address, "logged in")
	examine(t, cluster, env{"PROXMOX_TOKEN_VALUE": "not-the-secret"}, false, "refused the credentials of admin@pve!mcp")
	examine(t, cluster, env{"PROXMOX_AUDIT_LOG": t.TempDir()}, false, "every write would be refused")
	examine(t, cluster, env{"PROXMOX_MCP_TRANSPORT": "streamable-http", "PROXMOX_MCP_HOST": "0.0.0.0"}, false, "needs PROXMOX_MCP_ALLOWED_HOSTS")

	file := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(file, []byte("mcp_auth_token: a-bearer-token\n"), 0o600); err != nil || os.Chmod(file, 0o644) != nil {
		t.Fatal("cannot write", file)
	}
	examine(t, cluster, env{"PROXMOX_MCP_CONFIG": file}, true, "chmod 600 "+file, "from mcp_auth_token ("+file+":1)")

	cluster.Sim.Inject(sim.Fault{Kind: sim.EchoCredentials})
	examine(t, cluster, nil, false, "GET /version failed")
}

func TestATokenWithoutAnACL(t *testing.T) {
	options := sim.Demo()
	options.Access.AddToken("admin@pve!bare", mcptest.NewTokenSecret).Separated = true
	cluster := mcptest.Serve(t, options)
	bare := env{"PROXMOX_TOKEN_NAME": "bare", "PROXMOX_TOKEN_VALUE": mcptest.NewTokenSecret}
	cluster.Pveum(t, fixesIn(examine(t, cluster, bare, false, "admin@pve!bare has no privileges")))
	examine(t, cluster, bare, true, "the token lacks VM.PowerMgmt on /vms/*")
}

func TestItsFixesOpenEveryTool(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		cluster := mcptest.Serve(t, options)
		report := examine(t, cluster, asAuditor, true, "the user lacks Sys.Modify on /nodes/*: get_node_updates", "get_storage_content (to see backups)", "cannot run: ")
		if blocked := strings.Contains(report, "VM.Monitor on /vms/*: get_vm_network_interfaces"); blocked != (options.Version == 8) {
			t.Errorf("on %d:\n%s", options.Version, report)
		}
		cluster.Pveum(t, fixesIn(report))
		examine(t, cluster, asAuditor, true, "50 allowed")
		client := cluster.Connect(t, mcptest.AsAuditor())
		client.OK("get_node_updates", mcptest.Args{"node": "pve1"})
		client.OK("clone_vm", mcptest.Args{"vmid": "web-1", "newid": 300, "wait": true}).Want("state", "succeeded")
	})
}
