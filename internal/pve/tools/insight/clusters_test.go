package insight_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// twoClusters serves the troubled demo as lab, and as office one host whose guest 100 is in no backup job. officeSettings are further keys of its entry.
func twoClusters(t *testing.T, officeSettings string, options ...mcptest.Option) (client *mcptest.Client, office *mcptest.Cluster) {
	t.Helper()
	small := sim.Empty(1)
	small.AddGuest(sim.VM(100, "mail", "pve1").With(sim.Settings{"memory": "20480"}))
	small.AddTask(sim.Task{Type: "qmstart", ID: "100", Started: daysAgo(0.01), Exit: "OK"})
	lab, office := mcptest.Serve(t, sim.Troubled()), mcptest.Serve(t, small)
	entry := func(c *mcptest.Cluster) string {
		return fmt.Sprintf(`pve_url: %q, pve_fingerprint: %q, pve_token: "%s=%s"`, c.Server.URL, c.Server.Fingerprint, sim.AdminTokenID, sim.AdminTokenSecret)
	}
	file := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, "default_server: \"*\"\nservers:\n  lab: {%s}\n  office: {%s, %s}", entry(lab), entry(office), officeSettings), 0o600); err != nil {
		t.Fatal(err)
	}
	return lab.Connect(t, append(options, mcptest.Env("PROXMOX_MCP_CONFIG", file,
		"PROXMOX_HOST", "", "PROXMOX_FINGERPRINT", "", "PROXMOX_USER", "", "PROXMOX_TOKEN_NAME", "", "PROXMOX_TOKEN_VALUE", ""))...), office
}

func forAll(args mcptest.Args) mcptest.Args {
	args["cluster"] = "*"
	return args
}

func TestAnAnswerSaysWhichOfSeveralClustersWasSearched(t *testing.T) {
	t.Parallel()
	client, _ := twoClusters(t, "")
	const hint = "only cluster lab was searched; for office"
	client.OK("find_guests", mcptest.Args{"query": "mail"}).Want("total", 0).Want("cluster", "lab").Says(hint, "takes * for all")
	client.OK("find_guests", mcptest.Args{"query": "mail", "cluster": "office"}).Want("total", 1).Want("cluster", "office")
	client.OK("list_vms", nil).Says(hint).Omits("* for all")
	for _, tool := range insightChecks {
		client.OK(tool, nil).Says(hint)
	}
	client.Fails("get_vm_status", mcptest.Args{"vmid": "mail"}, "in cluster lab, no VM is named mail")
	client.Cluster.Connect(t).OK("find_guests", mcptest.Args{"query": "mail"}).Omits("cluster")
}

func TestOneAnswerIsAboutAllClusters(t *testing.T) {
	t.Parallel()
	client, _ := twoClusters(t, "")
	client.OK("find_guests", forAll(mcptest.Args{"query": "100", "fields": "name"})).
		Want("[columns,rows,total]", `[["cluster","vmid","name"],[["lab",100,"web-1"],["office",100,"mail"]],2]`).Omits("only cluster", "unchecked")
	client.OK("find_guests", forAll(mcptest.Args{"sort": "-maxmem", "fields": "name,macs", "offset": 1, "limit": 2})).
		Want("rows.#.[0,2,3.#]", `[["office","mail",1],["lab","ci-runner",1]]`).Says(`"next_offset":3`, `"total":10`)
	client.OK("find_guests", forAll(mcptest.Args{"group_by": "type"})).Want("rows.#.[0,1,2]", `[["lab","lxc",3],["lab","qemu",6],["office","qemu",1]]`)
	client.OK("get_inventory", forAll(mcptest.Args{"where": "mem_gib>=16", "sort": "-mem_gib", "fields": "name", "format": "csv"})).
		Says("cluster,vmid,name\nlab,102,db-1\noffice,100,mail\nlab,103,ci-runner")
	client.OK("list_changes", forAll(mcptest.Args{})).Want("rows.0.[0,5]", `["office","start VM 100 mail"]`).Want("rows.@reverse.0.0", "lab").Want("reaches_back.tasks.@keys", `["lab","office"]`)
	client.OK("check_backups", forAll(mcptest.Args{})).Want("status", "critical").Want("rows.#(3==none)#.[0,1]", `[["office",100],["lab",202]]`).Want("counts.office", `{"none":1}`)
	client.OK("check_health", forAll(mcptest.Args{})).Want("findings.#(check==no_backup_job)#.[cluster,subject]", `[["lab","202 sandbox"],["office","100 mail"]]`).
		Want("nodes.#.[cluster,node]", `[["lab","pve1"],["lab","pve2"],["lab","pve3"],["office","pve1"]]`).Want("quorate", `{"lab":true}`)
	client.OK("check_capacity", forAll(mcptest.Args{})).Want("nodes.columns.0", "cluster").Want("nodes.rows.#.0", `["lab","lab","lab","office"]`)
	client.OK("check_updates", forAll(mcptest.Args{})).Want("nodes.rows.#.[0,1]", `[["lab","pve1"],["lab","pve2"],["lab","pve3"],["office","pve1"]]`)
	client.OK("check_security", forAll(mcptest.Args{})).Want(`administrators.rows.#(1=="root@pam")#.0`, `["lab","office"]`)
	client.OK("check_settings", forAll(mcptest.Args{})).Want("guests_read", `{"lab":9,"office":1}`)
	client.OK("find_waste", forAll(mcptest.Args{})).Want(`findings.#(check=="iso_unused")#.cluster`, `["lab","lab","office"]`).Says("delete_volume volid=shared:vm-150-disk-0 cluster=lab")

	client.Fails("list_vms", forAll(mcptest.Args{}), "one of lab, office")
	client.Fails("stop_vm", forAll(mcptest.Args{"vmid": 100}), "one of lab, office")
	client.Fails("list_changes", forAll(mcptest.Args{"node": "pve9"}), "has no node pve9")
	client.Cluster.Connect(t).OK("find_guests", forAll(mcptest.Args{"query": "100"})).Want("rows.0.0", "default")
}

func TestAClusterThatIsDownIsUnchecked(t *testing.T) {
	t.Parallel()
	client, office := twoClusters(t, "")
	office.Server.Close()
	var tools []string
	for _, definition := range mcptest.EveryTool() {
		if !definition.AllClusters {
			continue
		}
		tools = append(tools, definition.Name)
		result := client.OK(definition.Name, forAll(mcptest.Args{}))
		if result.Get("status").Str == "ok" || !strings.HasPrefix(result.Get("unchecked.0").Str, "cluster office: cannot reach Proxmox") {
			t.Errorf("%s: %s", definition.Name, result.Text)
		}
		if named := result.Get("[findings.#.cluster,rows.#.0].@flatten").Array(); len(named) == 0 || named[0].Str != "lab" {
			t.Errorf("%s has no row of lab: %s", definition.Name, result.Text)
		}
	}
	for _, name := range append([]string{"find_guests", "list_changes", "get_inventory", "find_waste", "check_security", "check_settings", "check_updates"}, insightChecks...) {
		if !slices.Contains(tools, name) {
			t.Errorf("%s does not take *", name)
		}
	}
	client.Server.Close()
	client.Fails("check_health", forAll(mcptest.Args{}), "cannot reach")
}

func TestAcceptedFindingsAreCountedAndNotShown(t *testing.T) {
	t.Parallel()
	client, _ := twoClusters(t, `ignore_findings: ["no_backup_job:100"]`, mcptest.Env("PROXMOX_IGNORE_FINDINGS", "storage_full, disk_smart:pve3 /dev/sda,LOCK:sandbox,certificate:pve1"))
	wantFindings(t, client.OK("check_health", nil).Want("status", "warning").Want("ignored", 3),
		"warning backup_failed 102 db-1", "warning certificate pve2 pveproxy-ssl.pem", "warning no_backup_job 202 sandbox")
	wantFindings(t, client.OK("check_health", mcptest.Args{"cluster": "office"}).Want("status", "ok").Want("ignored", 1))
	client.OK("check_health", forAll(mcptest.Args{})).Want("ignored", 4)
	client.OK("check_backups", mcptest.Args{"cluster": "office"}).Want("[status,ignored,rows]", `["ok",1,[]]`)
	client.OK("check_backups", mcptest.Args{"cluster": "office", "vmid": "mail"}).Want("status", "critical")
	client.OK("check_backups", nil).Want("status", "critical").Omits(`"ignored"`)
	// It may be the very cause that is asked for.
	wantFindings(t, client.OK("explain_guest", mcptest.Args{"vmid": 202}), "critical lock 202 sandbox")
}

func TestAnAcceptedFindingLeavesTheRestOfItsKindUnfolded(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(1, 5)
	cluster.BackupJobs = nil
	for id := range cluster.Guests {
		cluster.Guests[id].Config["lock"] = "migrate"
	}
	client := mcptest.Start(t, cluster, mcptest.Env("PROXMOX_IGNORE_FINDINGS", "no_backup_job,lock:100,lock:104,lock:10"))
	wantFindings(t, client.OK("check_health", nil), "warning lock 101 guest-101", "warning lock 102 guest-102", "warning lock 103 guest-103")
}
