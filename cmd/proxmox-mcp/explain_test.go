package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/mattn/go-runewidth"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/display"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func exampleIn(t *testing.T, help string) []string {
	t.Helper()
	_, example, _ := strings.Cut(help, "\nExample\n")
	example, _, _ = strings.Cut(example, "\n")
	words, err := shlex.Split(example)
	if err != nil || len(words) < 3 {
		t.Fatalf("no example (%v) in\n%s", err, help)
	}
	return words[1:]
}

// TestEveryToolsExampleRunsAndItsAnswerIsShownWhole allows a call to fail where the demo lacks what the example names.
func TestEveryToolsExampleRunsAndItsAnswerIsShownWhole(t *testing.T) {
	forgetSettings(t)
	badArgument := regexp.MustCompile(`has no argument|the argument \w+ of|needs a value for|key=value|given twice`)
	for _, word := range []string{"vmid=", "colour=red", "wait=soon"} {
		if refusal := inPipes(t, "--demo", "--risk-level=all", "call", "start_vm", word).stderr; !badArgument.MatchString(refusal) {
			t.Fatalf("this test would not notice %s", refusal)
		}
	}
	tools, answered := everyTool().Enabled(catalog.TierAll), 0
	for _, definition := range tools {
		help := inPipes(t, "--demo", "--toolsets", "everything", "--risk-level", "all", "tools", definition.Name).want(t, 0, definition.Description, "On.").stdout
		for name := range gjson.Get(definition.Schema, "properties").Map() {
			if !strings.Contains(help, "\n  "+name+"=") {
				t.Errorf("the help on %s lacks %s", definition.Name, name)
			}
		}
		words := exampleIn(t, help)
		got := inPipes(t, words...)
		if badArgument.MatchString(got.stderr) {
			t.Errorf("%v: %s", words, got.stderr)
		}
		if got.stdout != "" {
			answered++
			checkShownWhole(t, &display.Result{Tool: definition, Data: gjson.Parse(got.stdout)})
		}
		if state := gjson.Get(got.stdout, "state").Str; !definition.Hints.ReadOnly && got.status == 0 && state != string(tool.StateDryRun) {
			t.Errorf("%v is no dry run: %s", words, got.stdout)
		}
	}
	if answered < len(tools)*9/10 {
		t.Errorf("only %d of %d examples were answered", answered, len(tools))
	}
}

func checkShownWhole(t *testing.T, result *display.Result) {
	t.Helper()
	name, wide, narrow, aside := result.Tool.Name, terminal.Screen{}.NewPage(), terminal.Screen{Width: 80}.NewPage(), terminal.Screen{}.NewPage()
	result.Show(wide)
	result.Show(narrow)
	for line := range strings.SplitSeq(narrow.String(), "\n") {
		if runewidth.StringWidth(line) > 80 {
			t.Errorf("%s is too wide: %s", name, line)
		}
	}
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(result.CSV(aside), "\ufeff"))).ReadAll()
	if err != nil {
		t.Errorf("the CSV of %s: %v", name, err)
	}
	sheet := aside.String()
	for _, row := range rows {
		sheet += " " + strings.Join(row, " ")
	}
	// These names give way to the layout.
	structure := regexp.MustCompile(`^(|columns|rows|result|children|n|t|findings|severity|check|subject|evidence|upid|before|after|undo|put_back.*|tool|arguments|continue)$`)
	shown := strings.ToLower(wide.String())
	var walk func(key, value gjson.Result) bool
	walk = func(key, value gjson.Result) bool {
		if !structure.MatchString(key.Str) && !strings.Contains(shown, strings.ToLower(key.Str)) {
			t.Errorf("the table of %s lacks the field %s", name, key.Str)
		}
		for _, word := range regexp.MustCompile(`[A-Za-z][A-Za-z0-9]+`).FindAllString(value.Str, -1) {
			if !strings.Contains(shown, strings.ToLower(word)) || !strings.Contains(sheet, word) {
				t.Errorf("the table or the CSV of %s lacks %s", name, word)
			}
		}
		if value.Type == gjson.JSON {
			value.ForEach(walk)
		}
		return true
	}
	walk(gjson.Result{}, result.Data)
}

func TestHelpSaysHowToTurnAToolOn(t *testing.T) {
	forgetSettings(t)
	_, registry, err := loadOffline(newRootCommand())
	if err != nil {
		t.Fatal(err)
	}
	help := inPipes(t, "tools", "resize_disk").want(t, 0, "Tier     lifecycle", "Toolset  guests", "size=TEXT", "Required.",
		"Off: it "+registry.WhyOff(registry.Find("resize_disk"), catalog.TierRead))
	if same := inPipes(t, "call", "resize_disk", "vmid=100", "--help"); same != help {
		t.Errorf("call --help differs:\n%s", same.stdout)
	}
	inPipes(t, exampleIn(t, inPipes(t, "--demo", "tools", "resize_disk").stdout)...).want(t, 0, `"state":"dry_run"`)
	inPipes(t, "call", "--help").want(t, 0, "--fail-on")
	inPipes(t, "tools", "resize_disk", "--json").want(t, 0, `"name":"resize_disk"`)
	inPipes(t, "call", "resize_dsk", "--help").want(t, 1, "the nearest name is resize_disk")
	inPipes(t, "tools", "resize_dsk").want(t, 1, "the nearest name is resize_disk")
}

// twoClusters writes a settings file in which both are the one at the address.
func twoClusters(t *testing.T, address, credentials string) string {
	file := filepath.Join(t.TempDir(), "settings.yaml")
	entry := "{pve_url: '" + address + "', " + credentials + "}"
	if err := os.WriteFile(file, []byte("default_server: '*'\ntoolsets: everything\nrisk_level: all\nservers: {lab: "+entry+", office: "+entry+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAnExampleNamesOneOfSeveralClusters(t *testing.T) {
	forgetSettings(t)
	file := twoClusters(t, mcptest.Serve(t, sim.Demo()).Server.Address, "pve_user: admin@pve, pve_password: '"+sim.AdminPassword+"'")
	help := inPipes(t, "--config", file, "tools", "start_vm").want(t, 0, "One of: lab, office", "cluster=lab").stdout
	inPipes(t, exampleIn(t, help)...).want(t, 0, `"state":"dry_run"`)
}
