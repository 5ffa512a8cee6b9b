package insight_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const oneDay = 24 * time.Hour

func daysAgo(days float64) time.Time { return time.Now().Add(-time.Duration(days * float64(oneDay))) }

// insightChecks are the tools that give a status.
var insightChecks = []string{"check_health", "check_backups", "check_capacity"}

// wantFindings compares all findings, in order, each as "severity check subject".
func wantFindings(t *testing.T, result mcptest.Result, want ...string) {
	t.Helper()
	var got []string
	for _, found := range result.Get("findings").Array() {
		got = append(got, fmt.Sprint(found.Get("severity"), " ", found.Get("check"), " ", found.Get("subject")))
		if found.Get("evidence").Str == "" || found.Get("next").Str == "" {
			t.Errorf("a finding lacks its evidence or next step: %s", found.Raw)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("findings are %q, want %q, in %s", got, want, result.Text)
	}
}

// asLimited adds a token that holds one role on each of the paths, given in pairs, and logs in with it.
func asLimited(cluster *sim.Options, pathsAndRoles ...string) mcptest.Option {
	cluster.Access.AddToken(sim.AdminUser+"!limited", mcptest.NewTokenSecret).Separated = true
	for pair := range slices.Chunk(pathsAndRoles, 2) {
		cluster.Access.Grant(pair[0], sim.AdminUser+"!limited", pair[1])
	}
	return mcptest.Env("PROXMOX_TOKEN_NAME", "limited", "PROXMOX_TOKEN_VALUE", mcptest.NewTokenSecret)
}

// backedUpCluster is sim.Large with last night's backup of every guest, on a shared storage.
func backedUpCluster(nodes, guests int) sim.Options {
	cluster := sim.Large(nodes, guests)
	storage := cluster.AddStorage(sim.Storage{ID: "pbs", Type: "pbs", Shared: true, Content: []string{"backup"}, Space: sim.Space{Total: 900 * sim.TiB}})
	cluster.BackupJobs.Find("backup-all").Settings["storage"] = storage.ID
	logs := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(cluster.Guests)) {
		guest := cluster.Guests[id]
		storage.AddBackup(guest, daysAgo(0.25))
		logs[guest.Node] = append(logs[guest.Node], backupLog(id, "")...)
	}
	for node, log := range logs {
		cluster.AddTask(sim.Task{Node: node, Type: "vzdump", Started: daysAgo(0.26), Exit: "OK", Log: log})
	}
	return cluster
}

// backupLog is one guest's part of a backup's log; without a cause, that of a success.
func backupLog(id int, cause string) []string {
	end := fmt.Sprintf("INFO: Finished Backup of VM %d (00:01:00)", id)
	if cause != "" {
		end = fmt.Sprintf("ERROR: Backup of VM %d failed - %s", id, cause)
	}
	return []string{fmt.Sprintf("INFO: Starting Backup of VM %d (qemu)", id), end}
}

func TestInsightRaisesNothingOnACleanCluster(t *testing.T) {
	t.Parallel()
	for name, build := range map[string]func() sim.Options{"cluster": sim.Demo, "standalone": func() sim.Options { return backedUpCluster(1, 6) }} {
		t.Run(name, func(t *testing.T) {
			mcptest.EachVersion(t, build, func(t *testing.T, cluster sim.Options) {
				client := mcptest.Start(t, cluster)
				for _, tool := range insightChecks {
					wantFindings(t, client.OK(tool, nil).Want("status", "ok").Omits("unchecked"))
				}
				wantFindings(t, client.OK("check_health", mcptest.Args{"deep": true}).Want("status", "ok"))
				client.OK("explain_task", nil).Want("state", "no_failure")
				client.OK("explain_access", nil).Omits("missing")

				auditor := client.Connect(t, mcptest.AsAuditor())
				// On 8 an auditor may not ask agents.
				wantFindings(t, auditor.OK("check_health", mcptest.Args{"deep": true}).Want("status", map[int]string{8: "unknown", 9: "ok"}[cluster.Version]))
				wantFindings(t, auditor.OK("check_capacity", nil).Want("status", "ok"))
				// A backup server shows an auditor no archives.
				auditor.OK("check_backups", nil).Want("status", map[string]string{"cluster": "ok", "standalone": "unknown"}[name]).Want("counts.@keys", `["ok"]`)
				if writes := client.Sim.Writes(); len(writes) > 0 {
					t.Errorf("wrote %v", writes)
				}
			})
		})
	}
}

func TestAHostOnDefaultSettingsEarnsNoWarningFromTheDefaultTools(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, backedUpCluster(1, 6), mcptest.AsAuditor(), mcptest.Env("PROXMOX_TOOLSETS", "default", "PROXMOX_RISK_LEVEL", "read"))
	for tool := range pve.Checks() {
		if result := client.OK(tool, nil); result.Get(`findings.#(severity!="info")`).Exists() || !slices.Contains([]string{"ok", "unknown"}, result.Get("status").Str) {
			t.Errorf("%s: %s", tool, result.Text)
		}
	}
}

func TestInsightNeverVouchesForWhatItCannotSee(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		plant func(*sim.Options) mcptest.Option
		says  string
	}{
		"a node is offline": {func(c *sim.Options) mcptest.Option { c.Node("pve3").Offline = true; return mcptest.Env() }, "pve3"},
		"a node hangs": {func(c *sim.Options) mcptest.Option {
			c.Node("pve3").Hangs = true
			return mcptest.WaitLimit(8 * time.Second)
		}, "pve3"},
		"no rights": {func(c *sim.Options) mcptest.Option { return asLimited(c) }, "has no privileges"},
		"one pool":  {func(c *sim.Options) mcptest.Option { return asLimited(c, "/pool/prod", "PVEAuditor") }, "Audit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			option := test.plant(&cluster)
			client := mcptest.Start(t, cluster, option)
			for tool, args := range map[string]mcptest.Args{
				"check_health": nil, "check_backups": nil, "check_capacity": nil, "explain_task": nil, "find_guests": {"query": "10.20.0.113"},
				"check_security": nil, "check_settings": nil, "check_updates": nil, "find_waste": nil, "list_changes": nil, "get_inventory": {"table": "nics"},
			} {
				t.Run(tool, func(t *testing.T) {
					t.Parallel()
					result := client.In(t).OK(tool, args)
					if result.Get("status").Str == "ok" || result.Get("state").Str == "no_failure" || result.Get("counts.none").Exists() {
						t.Errorf("vouches for it: %s", result.Text)
					}
					if unchecked := result.Get("unchecked").Raw; !strings.Contains(unchecked, test.says) && !strings.Contains(unchecked, "103") && !strings.Contains(unchecked, "Sys.Audit") {
						t.Errorf("unchecked does not name %q: %s", test.says, result.Text)
					}
				})
			}
		})
	}
}

func TestInsightAnswersAreShortOnFiftyGuests(t *testing.T) {
	t.Parallel()
	cluster := backedUpCluster(3, 50)
	job := cluster.BackupJobs.Find("backup-all")
	job.ID, job.Settings["exclude"] = "backup-6f1c2a9e-3b0d", "100,101,102,103,104,105,106,107"
	cluster.Node("pve3").Offline = true
	for id, guest := range cluster.Guests {
		guest.CPU, guest.MemoryUse = []float64{0.99, 0.01}[id%2], []float64{1, 1, 0.1}[id%3]
		guest.Config["memory"], guest.Config["cores"], guest.Config["lock"] = "16384", "8", []string{"", "", "", "migrate"}[id%4]
		guest.AddSnapshot("before-the-upgrade", daysAgo(90))
		cause := fmt.Sprintf("job failed with err -5 - Input/output error on the disk of guest %d", id)
		cluster.AddTask(sim.Task{Node: guest.Node, Type: "vzdump", ID: fmt.Sprint(id), Started: daysAgo(0.1), Exit: "job errors", Log: backupLog(id, cause)})
		cluster.AddTask(sim.Task{Node: guest.Node, Type: "qmstart", ID: fmt.Sprint(id), Started: daysAgo(0.2), Exit: cause})
	}
	for _, node := range cluster.Nodes {
		node.Disks[0].Health = "FAILED"
		cluster.Storage("local-lvm").On(node.Name).Used = 1690 * sim.GiB
	}
	admin := mcptest.Start(t, cluster)
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		for tool, args := range map[string]mcptest.Args{
			"check_health": {"deep": true}, "check_backups": nil, "check_capacity": nil, "explain_task": nil, "explain_access": nil, "find_guests": nil,
			"check_security": nil, "check_settings": nil, "check_updates": {"upgrade": true}, "find_waste": nil,
			"list_changes": nil, "explain_guest": {"vmid": 100, "since": "1d"}, "get_inventory": nil,
		} {
			result := client.OK(tool, args)
			size := len(result.Text) + len(result.Note)
			if t.Logf("%s: %d bytes", tool, size); size >= 4000 {
				t.Errorf("%s answers with %d bytes: %s", tool, size, result.Text)
			}
		}
	}
	if size := len(admin.OK("find_guests", nil).Want("rows.#", 50).Text); size > 50*80 {
		t.Errorf("find_guests takes %d bytes a guest", size/50)
	}
	first := admin.OK("check_health", mcptest.Args{"deep": true}).Says("next_offset")
	admin.OK("check_health", mcptest.Args{"deep": true, "offset": first.Get("findings.#").Int()}).Want("status", "critical").Omits("node_offline")
}

func TestInsightRequestsGrowWithNodesNotGuests(t *testing.T) {
	t.Parallel()
	const nodes = 32
	requests := func(guests int) map[string]int {
		client, counts := mcptest.Start(t, sim.Large(nodes, guests)), map[string]int{}
		for tool, args := range map[string]mcptest.Args{"check_health": nil, "check_backups": nil, "explain_task": nil, "find_guests": {"query": "guest-131"}} {
			client.OK(tool, args).Omits("unchecked")
			counts[tool] = len(client.Sent())
		}
		return counts
	}
	few, many := requests(100), requests(10_000)
	if t.Log(many); !maps.Equal(few, many) || many["find_guests"] != 1 || many["check_health"] > 7*nodes+7 {
		t.Errorf("requests on 100 guests: %v, on 10,000: %v", few, many)
	}
}

func TestInsightSaysWhereItsFanOutStops(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(4, 1010)
	cluster.Version = 8
	client := mcptest.Start(t, cluster)
	client.OK("find_guests", mcptest.Args{"query": "203.0.113.9"}).Want("total", 0).Says("1100 guest-1100", "at most 1000 guests")
	client.OK("check_capacity", nil).Says("only the 200 guests")
}

func TestInsightSaysWhenTimeRunsOut(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, backedUpCluster(1, 200), mcptest.WaitLimit(5*time.Second))
	client.Sim.Inject(sim.Fault{Path: "/nodes/*/*/*/snapshot", Delay: 200 * time.Millisecond})
	client.OK("check_health", mcptest.Args{"deep": true}).Want("status", "unknown").Says("more: the call ran out of time")
}

func TestInsightTakesNoEmptyReplyForGoodNews(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	for _, path := range []string{"/cluster/status", "/nodes/*/tasks"} {
		client.Sim.Inject(sim.Fault{Kind: sim.MissingFields, Path: path})
		client.OK("check_health", nil).Want("status", "unknown")
		client.Sim.ClearFaults()
	}
	client.Sim.Inject(sim.Fault{Kind: sim.NullFields, Path: "/cluster/resources"})
	for _, tool := range insightChecks {
		client.Fails(tool, nil, "cannot use the reply")
	}
}

func TestInsightReadsQuotedNumbers(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Troubled())
	for _, tool := range insightChecks {
		const verdicts = "[status,findings.#.subject,rows]"
		plain := client.OK(tool, nil).Get(verdicts).Raw
		client.Sim.Inject(sim.Fault{Kind: sim.QuotedNumbers})
		client.OK(tool, nil).Want(verdicts, plain)
		client.Sim.ClearFaults()
	}
}

func TestInsightToolListIsSmall(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_TOOLSETS", "insight", "PROXMOX_RISK_LEVEL", "read"))
	list, err := client.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(list.Tools)
	if t.Logf("%d bytes", len(text)); err != nil || len(list.Tools) != 14 || len(text) > 11_000 {
		t.Errorf("%d tools take %d bytes: %v", len(list.Tools), len(text), err)
	}
}
