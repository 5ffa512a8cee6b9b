package setup_test

import (
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/setup"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// playOnBackupServer runs a script as root would there, and connects with the token that the script's variable names.
func playOnBackupServer(t *testing.T, options pbssim.Options, script string) *mcptest.Client {
	t.Helper()
	known := map[string]bool{}
	for line := range strings.Lines(script) {
		words, err := shlex.Split(line)
		is := func(command string, length int) bool {
			return len(words) == length && strings.HasPrefix(line, "proxmox-backup-manager "+command+" ")
		}
		switch {
		case err == nil && len(words) == 0:
		case is("user create", 6):
			known[words[3]] = true
		case is("user generate-token", 5) && known[words[3]]:
			id := words[3] + "!" + words[4]
			known[id], options.Tokens[id] = true, mcptest.NewTokenSecret
		case is("acl update", 7) && words[5] == "--auth-id" && known[words[6]]:
			options.ACL = append(options.ACL, pbssim.Grant{Path: words[3], Role: words[4], To: words[6]})
		default:
			t.Fatalf("a backup server would refuse: %s", line)
		}
	}
	_, variable, _ := strings.Cut(script, "PROXMOX_PBS_TOKEN=")
	token, err := shlex.Split(strings.Replace(variable, "PASTE-THE-SECRET-HERE", mcptest.NewTokenSecret, 1))
	if len(token) != 1 {
		t.Fatalf("the script ends with no token: %v\n%s", err, script)
	}
	return mcptest.Start(t, sim.Empty(1), mcptest.WithBackupServer(mcptest.ServeBackups(t, options), token[0]))
}

func renderBackupServer(t *testing.T, plan setup.Plan) string {
	t.Helper()
	script, err := plan.RenderBackupServer()
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func TestTheBackupServersTokenSeesEverythingAndChangesNothing(t *testing.T) {
	for version, plan := range map[int]setup.Plan{3: {User: "o'brien@pbs", Token: "reader"}, 4: {Token: "mcp"}} {
		options := pbssim.Troubled()
		options.Version = version
		options.Sync = append(options.Sync, pbssim.Row{"id": "pull-far", "store": "spare", "remote": "far", "remote-store": "main"})
		client := playOnBackupServer(t, options, renderBackupServer(t, plan))
		client.OK("check_backup_server", nil).Says("snapshot_corrupt", "sync_failed", "datastore_filling").Omits("unchecked")
		client.OK("list_pbs_sync_jobs", nil).Says("pull-far")
		client.OK("list_pbs_tasks", nil).Want("#", len(options.Tasks))
		client.Fails("start_pbs_gc", mcptest.Args{"store": "main"}, "permission denied", "Datastore.Modify")
		client.Fails("verify_pbs_snapshots", mcptest.Args{"store": "main"}, "Datastore.Verify")
		client.Fails("protect_pbs_snapshot", oldSnapshot, "Datastore.Modify")
	}
}

var oldSnapshot = mcptest.Args{"store": "main", "backup_type": "host", "backup_id": "old-nas", "backup_time": 1735689600}

func TestTheRolesInTheCommentOpenTheWritesThatItNames(t *testing.T) {
	script := strings.ReplaceAll(renderBackupServer(t, setup.Plan{Token: "mcp"}), "#   proxmox-backup-manager", "proxmox-backup-manager")
	reader := playOnBackupServer(t, pbssim.Sound(), script)
	reader.OK("verify_pbs_snapshots", mcptest.Args{"store": "main", "wait": true}).Want("state", "succeeded")
	reader.Fails("start_pbs_gc", mcptest.Args{"store": "main"}, "Datastore.Modify")
	reader.OK("check_backup_server", nil).Omits("unchecked")

	admin := playOnBackupServer(t, pbssim.Sound(), strings.ReplaceAll(script, "DatastoreReader", "DatastoreAdmin"))
	admin.OK("start_pbs_gc", mcptest.Args{"store": "main", "wait": true}).Want("state", "succeeded")
	admin.OK("protect_pbs_snapshot", oldSnapshot)
}

func TestNamesThatABackupServerWouldRefuse(t *testing.T) {
	for _, plan := range []setup.Plan{{User: "mcp", Token: "mcp"}, {User: "mcp@pve", Token: "mcp"}, {User: "mcp@pbs!a:b", Token: "mcp"}, {Token: "a b"}, {Token: "a:b"}, {Token: "a=b"}, {}} {
		if script, err := plan.RenderBackupServer(); err == nil || !strings.Contains(err.Error(), "--user or --token-name") {
			t.Errorf("%q and %q gave %v:\n%s", plan.User, plan.Token, err, script)
		}
	}
}

func TestANodesScriptRunsNoCommandOfTheBackupServer(t *testing.T) {
	script := render(t, planFor(t, 9, map[string]string{"PROXMOX_PBS_HOST": "pbs.example", "PROXMOX_PBS_TOKEN": "old@pbs!mcp:HIDDEN"}))
	mcptest.Serve(t, demo(9)).Pveum(t, script)
	if !strings.Contains(script, "#   proxmox-backup-manager user create") || !strings.Contains(script, "PROXMOX_PBS_TOKEN='mcp@pbs!mcp:") || strings.Contains(script, "HIDDEN") {
		t.Errorf("want the backup server's commands as a comment, and its variable without the secret:\n%s", script)
	}
}
