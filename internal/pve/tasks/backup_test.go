package tasks

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func logOf(text string) (lines []tool.LogLine) {
	for line := range strings.Lines(text) {
		lines = append(lines, tool.LogLine{Number: client.Int(len(lines) + 1), Text: client.Text(strings.TrimSpace(line))})
	}
	return lines
}

const (
	jobBegins = "INFO: starting new backup job: vzdump --all 1 --storage nas\n"
	webIsDone = "INFO: Starting Backup of VM 100 (qemu)\nINFO: VM Name: web\nINFO: Finished Backup of VM 100 (00:01:00)\n"
	dnsBegins = "INFO: Starting Backup of VM 101 (lxc)\nINFO: CT Name: dns\n"
	dnsFails  = "ERROR: Backup of VM 101 failed - CT is locked (snapshot)\n"
	oneIsGone = "ERROR: Backup of VM 102 failed - unable to find VM '102'\n"
)

func TestAttempts(t *testing.T) {
	for _, test := range []struct {
		id, exit, log string
		// want has each attempt's guest, name, storage, error and number of lines.
		want []string
	}{
		{"", "job errors", jobBegins + webIsDone + dnsBegins + dnsFails + oneIsGone, []string{
			"100|web|nas||0", "101|dns|nas|CT is locked (snapshot)|3", "102||nas|unable to find VM '102'|1",
		}},
		{"", "unexpected status", jobBegins + webIsDone + dnsBegins, []string{"100|web|nas||0", "101|dns|nas|unexpected status|2"}},
		{"", "could not activate storage 'nas'", "", nil},
		{"101", "could not activate storage 'nas'", "", []string{"101||nas|could not activate storage 'nas'|0"}},
		{"101", "OK", jobBegins + dnsBegins, []string{"101|dns|nas||0"}}, // Only the first lines were read.
	} {
		var got []string
		for _, a := range Attempts(pve.Task{Type: Backup, ID: test.id, Exit: test.exit}, logOf(test.log)) {
			got = append(got, fmt.Sprintf("%d|%s|%s|%s|%d", a.Guest, a.Name, a.Storage, a.Error, len(a.Lines)))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s%s: %q, want %q", test.log, test.exit, got, test.want)
		}
	}
}

func TestExplain(t *testing.T) {
	job := pve.Task{Type: Backup, Exit: "job errors"}
	log := jobBegins + webIsDone + dnsBegins + dnsFails + oneIsGone + "ERROR: Backup of VM 103 failed - VM is locked (snapshot)\nTASK ERROR: job errors"
	for _, test := range []struct {
		task           pve.Task
		log            string
		guest          int
		cause          string
		remedy         bool
		guests, others []int
	}{
		{job, log, 0, "CT is locked (snapshot)", true, []int{101, 102, 103}, []int{102}},
		{job, log, 102, "unable to find VM '102'", true, []int{102}, nil},
		{job, "ERROR: Backup of VM 100 failed - odd\nERROR: Backup of VM 101 failed - odder", 0, "odd", false, []int{100, 101}, []int{101}},
		{pve.Task{Type: "qmstart", ID: "100", Exit: "VM is locked (backup)"}, "TASK ERROR: VM is locked (backup)", 0, "VM is locked (backup)", true, []int{100}, nil},
		{pve.Task{Type: "aptupdate", Exit: "odd"}, "TASK ERROR: odd", 0, "odd", false, nil, nil},
	} {
		got := Explain(test.task, logOf(test.log), test.guest)
		if !strings.HasSuffix(got.Cause, test.cause) || (got.Remedy != "") != test.remedy ||
			!slices.Equal(got.Guests, test.guests) || !slices.Equal(slices.Sorted(maps.Keys(got.OtherCauses)), test.others) {
			t.Errorf("got %+v\nwant %+v", got, test)
		}
	}
}

// attemptsOf takes those of guest 100, newest first and an hour apart, as "storage:error".
func attemptsOf(text string) Backups {
	var attempts []Attempt
	for i, word := range strings.Fields(text) {
		storage, cause, _ := strings.Cut(word, ":")
		attempts = append(attempts, Attempt{Guest: 100, Task: pve.Task{UPID: fmt.Sprint(i), Start: at(9 - i)}, Storage: storage, Error: cause})
	}
	return Backups{Attempts: map[int][]Attempt{100: attempts}}
}

func TestOnlyASuccessOnTheSameStorageEndsAFailure(t *testing.T) {
	for attempts, want := range map[string]string{
		"nas: nas:full":         "",
		"nas:full nas:":         "full ",
		"nas:full nas:locked":   "full ",
		"nas:full pbs:offline":  "full offline ",
		"pbs: nas:full":         "full(works elsewhere) ",
		":killed nas:":          "killed ",
		"nas: :killed":          "",
		"pbs: :killed":          "",
		"nas:full :killed pbs:": "full ",
		": nas:full":            "",
	} {
		got := ""
		for _, failure := range attemptsOf(attempts).Failures() {
			if got += failure.Error; failure.WorksElsewhere {
				got += "(works elsewhere)"
			}
			got += " "
		}
		if got != want {
			t.Errorf("%s: %q, want %q", attempts, got, want)
		}
	}
}

func TestMeets(t *testing.T) {
	backups, guests := attemptsOf("pbs:offline nas:"), []int{99, 100}
	for _, test := range []struct{ met, unmet Want }{
		{Want{Guests: guests}, Want{Guests: guests[:1]}},
		{Want{Guests: guests, Storage: "nas"}, Want{Guests: guests, Storage: "pbs"}},
		{Want{Guests: guests, Since: at(8)}, Want{Guests: guests, Since: at(9)}},
	} {
		if !backups.Meets(test.met) || backups.Meets(test.unmet) {
			t.Errorf("want %+v met, and not %+v", test.met, test.unmet)
		}
	}
}

func TestWhichRunsBrokeAsAWhole(t *testing.T) {
	type run struct{ exit, log string }
	offline := run{"could not activate storage 'nas': storage 'nas' is not online", ""}
	for _, test := range []struct {
		why         string
		newestFirst []run
		want        int
	}{
		{"it never began", []run{offline}, 1},
		{"twice", []run{offline, offline}, 1},
		{"a job has since run to that storage", []run{{"OK", jobBegins + webIsDone}, offline}, 0},
		{"to another", []run{{"OK", strings.Replace(jobBegins, "nas", "pbs", 1) + webIsDone}, offline}, 1},
		{"a guest is to blame", []run{{"job errors", jobBegins + dnsBegins + dnsFails}}, 0},
		{"it died before the other guests", []run{{"unexpected status", jobBegins + dnsBegins}}, 1},
	} {
		node := nodeBackups{jobsTo: map[string]bool{}}
		for _, r := range test.newestFirst {
			node.record(pve.Task{Type: Backup, Exit: r.exit}, logOf(r.log))
		}
		if len(node.broken) != test.want {
			t.Errorf("%s: %+v, want %d", test.why, node.broken, test.want)
		}
	}
}

func TestAFailureOnAnUnknownStorageCountsOnlyWhileItIsTheNewest(t *testing.T) {
	for attempts, want := range map[string]string{":killed nas:": "killed", "pbs: :killed nas:": ""} {
		if last, found := attemptsOf(attempts).Last(100, "nas"); !found || last.Error != want {
			t.Errorf("%s: %+v, want the error %q", attempts, last, want)
		}
	}
}
