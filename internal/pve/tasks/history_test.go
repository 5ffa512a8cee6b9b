package tasks

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func at(hour int) time.Time { return time.Date(2026, 3, 1, hour, 0, 0, 0, time.UTC) }

func upids(tasks []pve.Task) (joined string) {
	for _, task := range tasks {
		joined += task.UPID
	}
	return joined
}

var history = History{Tasks: []pve.Task{
	{UPID: "a", Node: "pve2", Type: "qmstart", ID: "100", Start: at(9)},
	{UPID: "b", Node: "pve2", Type: "vncproxy", ID: "100", Start: at(8), Exit: "connection timed out"},
	{UPID: "c", Node: "pve2", Type: "qmstart", ID: "100", Start: at(7), Exit: "WARNINGS: 1"},
	{UPID: "d", Node: "pve2", Type: "aptupdate", Start: at(6), Exit: "OK"},
	{UPID: "e", Node: "pve1", Type: "aptupdate", Start: at(5), Exit: "exit code 100"},
	{UPID: "f", Node: "pve1", Type: "qmstart", ID: "100", Start: at(4), Exit: "timeout"},
	{UPID: "g", Node: "pve1", Type: "vzmigrate", ID: "101", Start: at(3), Exit: "migration aborted"},
	{UPID: "h", Node: "pve1", Type: "vzdump", ID: "101", Start: at(2), Exit: "job errors"},
	{UPID: "i", Node: "pve1", Type: "vzstart", ID: "102", Start: at(1), Exit: "WARNINGS: 1"},
	{UPID: "j", Node: "pve1", Type: "download", Start: at(0)},
}}

func TestSinceKeepsWhatStillRuns(t *testing.T) {
	if got := upids(history.Since(at(6))); got != "abcdj" {
		t.Errorf("got %s", got)
	}
}

func TestLatestFollowsOnlyAGuestFromNodeToNode(t *testing.T) {
	if got := upids(Latest(history.Tasks)); got != "bcdeghi" {
		t.Errorf("got %s", got)
	}
}

func TestNewestFailure(t *testing.T) {
	for filter, want := range map[Filter]string{
		{}: "e", {Guest: 100}: "f", {Guest: 102}: "i", {Guest: 103}: "", {Type: "Start"}: "f", {Type: "vzstart"}: "i",
		{Type: "backup"}: "h", {Type: "migration"}: "g", {Type: "vncproxy"}: "b", {Guest: 100, Type: "backup"}: "",
	} {
		// No backup here has several guests, so no log is read.
		if got, found := history.NewestFailure(t.Context(), nil, filter, ""); got.UPID != want || found != (want != "") {
			t.Errorf("%+v: %q, want %q", filter, got.UPID, want)
		}
	}
}

func TestDescribeShowsAMistypedType(t *testing.T) {
	short := History{Tasks: history.Tasks[:3]}
	for kind, want := range map[string]string{"": "2 tasks since 2026-03-01", "boot": "0 tasks since 2026-03-01; the history has the types qmstart, vncproxy"} {
		if got := short.Describe(Filter{Type: kind}); got != want {
			t.Errorf("%q: %q, want %q", kind, got, want)
		}
	}
}

func TestMendedBy(t *testing.T) {
	for failure, want := range map[int]string{5: "c", 4: "", 6: ""} {
		if got, _ := history.MendedBy(t.Context(), nil, history.Tasks[failure], nil, nil); got.UPID != want {
			t.Errorf("%+v: %q, want %q", history.Tasks[failure], got.UPID, want)
		}
	}
	// A backup that never named its storage is known only by its time of day.
	failure := pve.Task{Node: "pve1", Type: Backup, Start: at(2), Exit: "got unexpected control message"}
	for later, want := range map[time.Duration]bool{
		time.Minute: false, 12 * time.Hour: false, 24*time.Hour - time.Minute: true, 48*time.Hour + time.Minute: true, 24*time.Hour + 10*time.Minute: false,
	} {
		next := History{Tasks: []pve.Task{{Node: "pve1", Type: Backup, Start: failure.Start.Add(later), Exit: "OK"}}}
		if _, got := next.MendedBy(t.Context(), nil, failure, nil, nil); got != want {
			t.Errorf("a success %v later: %t", later, got)
		}
	}
}

func TestReaches(t *testing.T) {
	for _, test := range []struct {
		seen        bool
		cut, unread time.Time
		want        bool
	}{
		{true, time.Time{}, time.Time{}, true},
		{true, at(4), at(4), true},
		{false, at(4), at(4), false},
		{true, at(6), at(4), false},
		{true, at(4), at(6), false},
	} {
		h := History{Seen: map[string]bool{"pve1": true, "pve2": test.seen}, CutAt: map[string]time.Time{"pve2": test.cut}}
		if got := h.Reaches(Backups{Unread: test.unread}, at(5)); got != test.want {
			t.Errorf("%+v: %t", test, got)
		}
	}
}
