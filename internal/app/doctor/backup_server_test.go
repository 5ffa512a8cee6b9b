package doctor_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/shlex"

	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const seesAll = "ok    the token sees every datastore, job and task"

// examineBackups is examine at tier read, with a backup server and its auditor's token.
func examineBackups(t *testing.T, server *pbssim.Sim, changes env, works bool, phrases ...string) string {
	t.Helper()
	variables := env{"PROXMOX_RISK_LEVEL": "read", "PROXMOX_PBS_HOST": server.Address, "PROXMOX_PBS_FINGERPRINT": server.Fingerprint, "PROXMOX_PBS_TOKEN": pbssim.AuditorToken}
	maps.Copy(variables, changes)
	// Whatever ails the backup server, the cluster is examined.
	report := examine(t, mcptest.Serve(t, sim.Empty(1)), variables, works, append(phrases, "logged in as admin@pve!mcp")...)
	if _, secret, _ := strings.Cut(variables["PROXMOX_PBS_TOKEN"], ":"); secret != "" && strings.Contains(report, secret) {
		t.Errorf("it shows the secret:\n%s", report)
	}
	return report
}

func TestASoundBackupServer(t *testing.T) {
	for major, version := range map[int]string{3: "3.4", 4: "4.2"} {
		options := pbssim.Sound()
		options.Version = major
		server := mcptest.ServeBackups(t, options)
		examineBackups(t, server, nil, true, "from PROXMOX_PBS_TOKEN", "Backup server pbs", "trusted, with fingerprint "+server.Fingerprint,
			"logged in as audit@pbs!mcp", "ok    Proxmox Backup Server "+version, seesAll, "The server works.")
		if writes := mcptest.WritesIn(server.Sent()); len(writes) > 0 {
			t.Errorf("it sent %v", writes)
		}
	}
}

func TestABackupServersProblemsComeWithTheirFix(t *testing.T) {
	server, dead := mcptest.ServeBackups(t, pbssim.Sound()), mcptest.ServeBackups(t, pbssim.Sound())
	dead.Close()
	pin := "PROXMOX_PBS_FINGERPRINT=" + server.Fingerprint

	examineBackups(t, server, env{"PROXMOX_PBS_FINGERPRINT": dead.Fingerprint}, false, "not a pinned one", "proxmox-backup-manager cert info", pin)
	if sent := server.Sent(); len(sent) > 0 {
		t.Errorf("an untrusted host got %v", sent)
	}
	examineBackups(t, server, env{"PROXMOX_PBS_FINGERPRINT": ""}, true, "is not verified", pin)
	examineBackups(t, dead, nil, false, "FAIL  cannot reach", dead.Address)
	examineBackups(t, server, env{"PROXMOX_PBS_TOKEN": "audit@pbs!mcp:not-the-secret"}, false, "refused the credentials of audit@pbs!mcp", "one of the backup server and not of Proxmox VE")
	examineBackups(t, server, env{"PROXMOX_PBS_TOKEN": pbssim.AdminToken}, true, "warn  the token could delete backups")
	examineBackups(t, server, env{"PROXMOX_RISK_LEVEL": "lifecycle"}, true, "verify_pbs_snapshots needs Datastore.Verify")
}

// Behind a tunnel or a proxy no port gives it away, so the answer must.
func TestOneProductInTheOthersPlaceIsNamed(t *testing.T) {
	cluster, server := mcptest.Serve(t, sim.Empty(1)), mcptest.ServeBackups(t, pbssim.Sound())
	examineBackups(t, server, env{"PROXMOX_PBS_HOST": cluster.Server.Address, "PROXMOX_PBS_FINGERPRINT": cluster.Server.Fingerprint}, false, "PROXMOX_PBS_HOST names a node")
	examine(t, cluster, env{"PROXMOX_HOST": server.Address, "PROXMOX_FINGERPRINT": server.Fingerprint}, false, "PROXMOX_HOST names a backup server")
	examine(t, cluster, env{"PROXMOX_USER": "audit@pbs", "PROXMOX_TOKEN_VALUE": "not-the-secret"}, false, "belongs in PROXMOX_PBS_TOKEN")
}

func TestItsFixesLetABackupTokenSeeEverything(t *testing.T) {
	for name, test := range map[string]struct {
		grants []string
		works  bool
		says   string
	}{
		"no rights":  {nil, false, "FAIL  bare@pbs!mcp lacks Datastore.Audit or Sys.Audit"},
		"no remotes": {[]string{"/", "Audit"}, true, "warn  bare@pbs!mcp lacks Remote.Audit"},
		// A role on a path replaces those from above, so no grant on / reaches these.
		"made for backing up":     {[]string{"/datastore/main", "DatastoreBackup"}, true, "lacks Datastore.Audit on /datastore/main"},
		"backs up to every store": {[]string{"/datastore", "DatastoreBackup"}, true, "lacks Datastore.Audit on /datastore"},
		"one namespace is hidden": {[]string{"/", "Audit", "/remote", "RemoteAudit", "/datastore/main/demo", "DatastoreBackup"}, true, "lacks Datastore.Audit on /datastore/main/demo"},
	} {
		t.Run(name, func(t *testing.T) {
			options := pbssim.Sound()
			options.AddToken("bare@pbs!mcp", mcptest.NewTokenSecret, test.grants...)
			server, bare := mcptest.ServeBackups(t, options), env{"PROXMOX_PBS_TOKEN": "bare@pbs!mcp:" + mcptest.NewTokenSecret}
			report := examineBackups(t, server, bare, test.works, test.says)
			if strings.Contains(report, seesAll) {
				t.Errorf("it says that nothing is hidden:\n%s", report)
			}
			for line := range strings.Lines(fixesIn(report)) {
				words, err := shlex.Split(line)
				if err != nil || len(words) != 7 || !strings.HasPrefix(line, "proxmox-backup-manager acl update ") {
					t.Fatalf("a backup server would refuse: %s", line)
				}
				server.Update(func(o *pbssim.Options) {
					o.ACL = append(o.ACL, pbssim.Grant{Path: words[3], Role: words[4], To: words[6]})
				})
			}
			examineBackups(t, server, bare, true, seesAll, "The server works.")
			mcptest.Start(t, sim.Empty(1), mcptest.WithBackupServer(server, bare["PROXMOX_PBS_TOKEN"])).OK("check_backup_server", nil).Want("status", "ok").Omits("unchecked")
		})
	}
}

// Each server knows only its own secret, so a login shows whose token it got.
func TestEachOfSeveralBackupServersHasItsOwnTokenAndPin(t *testing.T) {
	text, phrases := "backup_servers:\n", []string{"logged in as admin@pve!mcp"}
	for _, name := range []string{"near", "far"} {
		options := pbssim.Empty(name)
		options.AddToken(name+"@pbs!mcp", "secret-of-"+name, "/", "Audit", "/remote", "RemoteAudit")
		server := mcptest.ServeBackups(t, options)
		text += fmt.Sprintf("  %s: {pbs_url: '%s', pbs_token: '%[1]s@pbs!mcp:secret-of-%[1]s'}\n", name, server.Address)
		phrases = append(phrases, name+".pbs_token", "Backup server "+name, "pbs_fingerprint: "+server.Fingerprint, "logged in as "+name+"@pbs!mcp")
	}
	file := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if report := examine(t, mcptest.Serve(t, sim.Empty(1)), env{"PROXMOX_MCP_CONFIG": file}, true, phrases...); strings.Contains(report, "secret-of") {
		t.Errorf("it shows a secret:\n%s", report)
	}
}
