package main

import (
	"context"
	"encoding/csv"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/mattn/go-runewidth"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// withoutOwnCodes takes out the colours, and gives each state of the progress line a line of its own.
func withoutOwnCodes(shown string) string {
	return regexp.MustCompile("\x1b\\[(0|1|2|32|33|36|1;31)m").ReplaceAllString(strings.ReplaceAll(shown, "\r\x1b[K", "\n"), "")
}

func TestAPipeGetsWhatAClientGets(t *testing.T) {
	options := sim.Demo()
	options.Frozen = true
	cluster := serveCluster(t, options)
	cluster.Sim.Update(func(state *sim.State) { state.Guests[100].Config["description"] = "größer \u202e <b>" })
	t.Setenv("COLUMNS", "40")
	client := cluster.Connect(t)
	if got, want := inPipes(t, "call", "get_vm_config", "vmid=100"), client.OK("get_vm_config", mcptest.Args{"vmid": 100}); got != (ran{stdout: want.Text + "\n"}) {
		t.Errorf("got %#v, want %s", got, want.Text)
	}
	want := ran{stdout: `[{"vmid":100}]` + "\n", stderr: `{"shown":1,"total":6,"next_offset":1}` + "\n"}
	if got := inPipes(t, "call", "list_vms", "fields=vmid", "limit=1"); got != want {
		t.Errorf("got %#v", got)
	}
	inPipes(t, "call", "start_vm", "vmid=104").want(t, 0, `"state":"accepted"`, "level=INFO msg=ALLOW")
}

func TestATerminalGetsATableOfItsWidth(t *testing.T) {
	serveCluster(t, sim.Troubled())
	for columns, tables := range map[uint16]int{80: 2, 160: 1} {
		shown := withoutOwnCodes(onTerminal(t, columns, nil, "call", "list_vms").want(t, 0, "32.0 GiB").stdout)
		if strings.Count(shown, "vmid  name") != tables {
			t.Errorf("want %d tables at %d columns:\n%s", tables, columns, shown)
		}
		for line := range strings.SplitSeq(shown+withoutOwnCodes(onTerminal(t, columns, nil, "tools").want(t, 0, "Toolset core, tier read").stdout), "\n") {
			if runewidth.StringWidth(line) > int(columns) {
				t.Errorf("too wide for %d columns: %s", columns, line)
			}
		}
	}
	onTerminal(t, 80, nil, "call", "list_vms", "--output", "json").want(t, 0, `[{"vmid":100,`)
	onTerminal(t, 80, nil, "call", "get_inventory", "format=csv", "limit=1").want(t, 0, "\n100,web-1,", "offset=1 gives the next")
}

func TestFindingsAreColouredUnlessThatIsUnwanted(t *testing.T) {
	serveCluster(t, sim.Troubled())
	onTerminal(t, 80, nil, "call", "check_health").want(t, 0, "\x1b[1;31mCRITICAL\x1b[0m", "\x1b[33mWARNING\x1b[0m")
	plain := inPipes(t, "call", "check_health", "-o", "table").want(t, 0, "CRITICAL  storage_full").stdout
	t.Setenv("NO_COLOR", "1")
	plain += onTerminal(t, 80, nil, "call", "check_health").want(t, 0, "CRITICAL  storage_full").stdout
	if regexp.MustCompile("\x1b\\[[0-9;]*m").MatchString(plain) {
		t.Errorf("there is colour in %q", plain)
	}
}

func TestTheClusterCannotSteerTheTerminal(t *testing.T) {
	const hostile = "x\x1b]0;owned\a\x1b[2J\u009b2J\u202e\b"
	cluster := serveCluster(t, sim.Demo())
	cluster.Sim.Update(func(state *sim.State) {
		state.Guests[104].Config["description"], state.Guests[104].StartError = hostile, hostile
	})
	cluster.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/{node}/disks/list", Reason: hostile})
	for _, call := range []string{
		"get_vm_config vmid=104", "start_vm vmid=104 wait=true", "get_node_disks node=pve1", "check_health",
		"update_guest vmid=104 description=new dry_run=true", "get_inventory format=csv fields=notes",
	} {
		for _, output := range []string{outputTable, outputJSON, outputCSV} {
			words := append([]string{"call", "--output", output}, strings.Fields(call)...)
			shown := withoutOwnCodes(onTerminal(t, 500, nil, words...).stdout)
			if !strings.Contains(shown, "owned") || strings.ContainsAny(shown, "\x1b\a\u009b\u202e\b") {
				t.Errorf("%s as %s: %q", call, output, shown)
			}
		}
	}
	shown := onTerminal(t, 80, nil, "call", "get_vm_config", "vmid=104", "-o", "json").stdout
	if data := shown[strings.Index(shown, "{"):]; gjson.Get(data, "description").Str != hostile {
		t.Errorf("the JSON has lost its meaning: %s", data)
	}
}

func TestALongCallShowsItsProgress(t *testing.T) {
	cluster := serveCluster(t, sim.Demo())
	seen, hasSeen := context.WithCancel(t.Context())
	defer hasSeen()
	cluster.Sim.Inject(sim.Fault{Path: "/nodes/{node}/tasks/{upid}/status", Hold: func(ctx context.Context) {
		select {
		case <-seen.Done():
		case <-ctx.Done():
		}
	}})
	const step = "start_vm: waiting for UPID:pve1:"
	watch := func(shown string) {
		if strings.Contains(shown, step) {
			hasSeen()
		}
	}
	t.Setenv("NO_COLOR", "1")
	onTerminal(t, 80, watch, "call", "start_vm", "vmid=104", "wait=true").want(t, 0, step, "\r\x1b[Kstate       succeeded\n")
}

func TestTheCommandThatIsShownUndoesAChange(t *testing.T) {
	cluster := serveCluster(t, sim.Demo())
	const notes = `it's "old"; $HOME`
	cluster.Sim.Update(func(state *sim.State) { state.Guests[104].Config["description"] = notes })
	t.Setenv("PROXMOX_RISK_LEVEL", "")
	shown := inPipes(t, "--risk-level", "lifecycle", "call", "update_guest", "vmid=104", "description=new", "-o", "table").want(t, 0).stdout
	_, command, _ := strings.Cut(shown, "To undo it:\n")
	words, err := shlex.Split(command)
	if err != nil || len(words) == 0 || cluster.Sim.Guest(104).Config["description"] != "new" {
		t.Fatalf("no change, or no command (%v):\n%s", err, shown)
	}
	if inPipes(t, words[1:]...).want(t, 0); cluster.Sim.Guest(104).Config["description"] != notes {
		t.Errorf("%s has left %q", command, cluster.Sim.Guest(104).Config["description"])
	}
}

func TestNoWriteIsFollowedByAComplaintAboutAFlag(t *testing.T) {
	cluster := serveCluster(t, sim.Demo())
	inPipes(t, "call", "start_vm", "vmid=104", "--output", "yaml").want(t, 1, "expected one of table, json, csv")
	inPipes(t, "call", "start_vm", "vmid=104", "--fail-on", "warning").want(t, 1, "start_vm was not run", "check_backup_server, check_backups")
	inPipes(t, "call", "check_health", "--fail-on", "").want(t, 1, "expected one of warning, critical")
	if sent := cluster.Sent(); len(sent) > 0 {
		t.Errorf("it sent %v", sent)
	}
	sheet := inPipes(t, "call", "start_vm", "vmid=104", "wait=true", "--output", "csv").want(t, 0).stdout
	if rows, err := csv.NewReader(strings.NewReader(sheet)).ReadAll(); err != nil || strings.Join(rows[1], "=") != "state=succeeded" {
		t.Errorf("got %s (%v)", sheet, err)
	}
}

func TestWarningsAreSentencesUnlessALogIsAskedFor(t *testing.T) {
	serveCluster(t, sim.Demo())
	t.Setenv("PROXMOX_FINGERPRINT", "")
	call := []string{"call", "start_vm", "vmid=104", "--risk-level", "read", "-o", "table"}
	if got := inPipes(t, call...).want(t, 1, "Warning: ", "PROXMOX_VERIFY_SSL", "lifecycle"); strings.Contains(got.stderr, "DENY") {
		t.Errorf("got %s", got.stderr)
	}
	inPipes(t, append(call, "--log-level", "info")...).want(t, 1, "level=WARN msg=DENY")
	inPipes(t, append(call, "--log-format", "json")...).want(t, 1, `"msg":"DENY"`)
}

func TestTheCommandsThatAreShownReachTheSameClusterAndTask(t *testing.T) {
	forgetSettings(t)
	file := twoClusters(t, mcptest.Serve(t, sim.Demo()).Server.Address, "pve_token: '"+sim.AdminTokenID+"="+sim.AdminTokenSecret+"'")
	t.Setenv("PROXMOX_MCP_CONFIG", file)
	t.Setenv("PROXMOX_SERVER", "office")
	shown := inPipes(t, "call", "start_vm", "vmid=104", "-o", "table").want(t, 0, "--server=office", "upid='UPID:").stdout
	_, command, _ := strings.Cut(shown, "To follow its task:\n")
	words, err := shlex.Split(command)
	if err != nil || len(words) == 0 {
		t.Fatalf("no command (%v):\n%s", err, shown)
	}
	forgetSettings(t)
	inPipes(t, words[1:]...).want(t, 0, `"type":"qmstart"`)
}
