package backups

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func hoursAgo(hours int) time.Time { return noon.Add(-time.Duration(hours) * time.Hour) }

func vm(id int, name string) inventory.Guest {
	return inventory.Guest{Guest: pve.Guest{ID: id, Type: pve.VM, Node: "pve1", Name: name}, Status: inventory.Running}
}

// fact is something about VM 100, named web. Archives and attempts are given newest first.
type fact func(*Facts)

func factsOf(given ...fact) Facts {
	f := Facts{
		Now: noon, Guests: []inventory.Guest{vm(100, "web")}, schedule: Schedule{Whole: true}, history: tasks.History{Seen: map[string]bool{"pve1": true}},
		attempts: tasks.Backups{Attempts: map[int][]tasks.Attempt{}}, archives: map[int][]archive{}, born: map[int]time.Time{},
	}
	for _, add := range given {
		add(&f)
	}
	return f
}

// jobTo takes every guest, and is named after its storage.
func jobTo(storage string, days int) fact {
	return func(f *Facts) {
		f.schedule.Jobs = append(f.schedule.Jobs, Job{ID: "to-" + storage, Storage: storage, Interval: time.Duration(days) * finding.Day, all: true, notes: notesPattern("{{guestname}}")})
	}
}

func held(storage string, hours int, changes ...func(*archive)) fact {
	a := archive{Time: client.Int(hoursAgo(hours).Unix()), Subtype: "qemu", Notes: "web", storage: &inventory.Storage{ID: storage, Shared: true}}
	for _, change := range changes {
		change(&a)
	}
	return func(f *Facts) { f.archives[100] = append(f.archives[100], a) }
}

func attempt(guest int, storage string, hours int, cause string) tasks.Attempt {
	return tasks.Attempt{Guest: guest, Storage: storage, Error: cause, Task: pve.Task{UPID: fmt.Sprint("UPID:", hours), Node: "pve1", Start: hoursAgo(hours)}}
}

func tried(storage string, hours int, cause string) fact {
	return func(f *Facts) {
		f.attempts.Attempts[100] = append(f.attempts.Attempts[100], attempt(100, storage, hours, cause))
	}
}

func brokeOff(storage string, hours int) fact {
	return func(f *Facts) {
		f.broken = append(f.broken, tasks.BackupFailure{Attempt: attempt(0, storage, hours, "storage is not online")})
	}
}

func unlisted(storage, node string) fact {
	return func(f *Facts) { f.blind = append(f.blind, blindSpot{storage: storage, node: node}) }
}

func bornAt(hours int) fact { return func(f *Facts) { f.born[100] = hoursAgo(hours) } }

func noted(notes client.Text) func(*archive) { return func(a *archive) { a.Notes = notes } }

func failedVerification(a *archive) { a.Verification.State = "failed" }

var daily = jobTo("pbs", 1)

func TestVerdicts(t *testing.T) {
	template := func(f *Facts) { f.Guests[0].Status = inventory.Template }
	forgetful := func(f *Facts) { f.history.CutAt = map[string]time.Time{"pve1": hoursAgo(10)} }
	jobsUnread := func(f *Facts) { f.schedule.Whole = false }
	renamed := func(f *Facts) { f.attempts.Attempts[100][0].Name = "www" }
	byHand := func(f *Facts) {
		f.attempts.Attempts[100][0].Command = "vzdump 100 --notes-template 'keep' --storage pbs"
	}
	otherJob := func(f *Facts) {
		f.schedule.Jobs = append(f.schedule.Jobs, Job{Storage: "pbs", ids: map[int]bool{101: true}})
	}
	weekly, blind := jobTo("nas", 7), unlisted("pbs", "")
	for _, test := range []struct {
		why    string
		facts  []fact
		maxAge int
		want   Verdict
	}{
		{"no archive", []fact{daily}, 0, None},
		{"nor a job", nil, 0, None},
		{"a node that is down may have one", []fact{daily, unlisted("local", "pve2"), forgetful}, 0, Unknown},
		{"it is of the guest that had the id", []fact{daily, held("pbs", 5), bornAt(4)}, 0, None},
		{"it is of this guest", []fact{daily, held("pbs", 5), bornAt(6)}, 0, OK},
		{"it is of a container", []fact{daily, held("pbs", 5, func(a *archive) { a.Subtype = "lxc" })}, 0, None},
		{"its type is not known", []fact{daily, held("pbs", 5, func(a *archive) { a.Subtype = "unknown" })}, 0, OK},

		{"the newest is corrupt", []fact{daily, held("pbs", 5, failedVerification), held("pbs", 29)}, 0, Corrupt},
		{"an older one is", []fact{daily, held("pbs", 5), held("pbs", 29, failedVerification)}, 0, OK},
		{"a job's newest is", []fact{daily, held("nas", 1), held("pbs", 5, failedVerification)}, 0, Corrupt},

		{"the last try failed", []fact{daily, held("pbs", 29), tried("pbs", 5, "timeout")}, 0, Failed},
		{"an archive has followed", []fact{daily, held("pbs", 1), tried("pbs", 5, "timeout")}, 0, OK},
		{"but on another storage", []fact{daily, held("nas", 1), held("pbs", 29), tried("pbs", 5, "timeout")}, 0, Failed},
		{"it failed for the guest that had the id", []fact{daily, blind, tried("pbs", 5, "timeout"), bornAt(4), forgetful}, 0, Unknown},
		{"its job broke off", []fact{daily, held("pbs", 29), brokeOff("pbs", 5)}, 0, Failed},
		{"or perhaps another job", []fact{daily, otherJob, held("pbs", 29), brokeOff("pbs", 5)}, 0, OK},

		{"a day and 12 hours", []fact{daily, held("pbs", 36)}, 0, OK},
		{"and one more", []fact{daily, held("pbs", 37)}, 0, Stale},
		{"a weekly job", []fact{weekly, held("nas", 180)}, 0, OK},
		{"one of two jobs is late", []fact{daily, weekly, held("pbs", 5), held("nas", 181)}, 0, Stale},
		{"or has yet to try", []fact{daily, weekly, held("pbs", 5)}, 0, OK},
		{"or what it wrote is gone", []fact{daily, weekly, held("pbs", 5), tried("nas", 50, "")}, 0, Stale},
		{"older than asked", []fact{daily, held("pbs", 5)}, 4, Stale},
		{"any storage meets what is asked", []fact{daily, held("nas", 50), held("pbs", 99)}, 60, OK},

		{"another guest's name", []fact{daily, held("pbs", 5, noted("www")), held("pbs", 29)}, 0, Doubtful},
		{"and no other archive", []fact{daily, held("pbs", 5, noted("www"))}, 0, Doubtful},
		{"its own name in capitals", []fact{daily, held("pbs", 5, noted("WEB"))}, 0, OK},
		{"its name at the time", []fact{daily, held("pbs", 5, noted("www")), tried("pbs", 5, ""), renamed}, 0, OK},
		{"notes that are no name", []fact{daily, held("pbs", 5, noted("before the upgrade"))}, 0, OK},
		{"notes given by hand", []fact{daily, held("pbs", 5, noted("keep")), tried("pbs", 5, ""), byHand}, 0, OK},

		{"no job", []fact{held("pbs", 180)}, 0, NoJob},
		{"no job, and over 7.5 days", []fact{held("pbs", 181)}, 0, Stale},
		{"no job that can be seen", []fact{held("pbs", 5), jobsUnread}, 0, OK},

		{"a log stands in", []fact{daily, blind, tried("pbs", 5, "")}, 0, OK},
		{"not where archives are listed", []fact{daily, tried("pbs", 5, "")}, 0, None},
		{"the history has no backup", []fact{daily, blind}, 0, Stale},
		{"the history is too short to tell", []fact{daily, blind, forgetful}, 0, Unknown},

		{"a bare template", []fact{template}, 0, Template},
		{"a template does not age", []fact{template, held("pbs", 9000)}, 0, OK},
		{"a template with a job", []fact{template, daily}, 0, None},
	} {
		if got := Judge(factsOf(test.facts...), time.Duration(test.maxAge)*time.Hour)[0].Verdict; got != test.want {
			t.Errorf("%s: %s, want %s", test.why, got, test.want)
		}
	}
}

func TestTheReport(t *testing.T) {
	for _, test := range []struct {
		facts     []fact
		unchecked []string
		status    finding.Severity
		// row is from the verdict on: age_hours, storage, job and last_result.
		row, mentions string
	}{
		{[]fact{daily, held("pbs", 5), tried("pbs", 5, "")}, nil, "ok", "[ok 5 pbs to-pbs ok]", "Basis:archives "},
		{[]fact{daily, held("pbs", 5)}, []string{"tasks"}, "unknown", "[ok 5 pbs to-pbs <nil>]", "ok:1"},
		{[]fact{daily, unlisted("pbs", ""), tried("pbs", 5, "")}, []string{"archives"}, "unknown", "[ok 5 <nil> to-pbs ok]", "task history only"},
		{[]fact{daily, jobTo("nas", 7), held("pbs", 5)}, nil, "unknown", "[ok 5 pbs to-pbs <nil>]", "Job:to-nas Storage:nas Guests:100 web AgeHours:<nil>"},
		{
			[]fact{daily, jobTo("nas", 7), held("pbs", 5), held("nas", 170), tried("pbs", 5, ""), tried("nas", 9, "timeout")}, nil,
			"warning", "[failed 5 pbs to-nas failed]", "Of:100 web Cause:timeout UPID:UPID:9",
		},
		{[]fact{daily, held("pbs", 29), brokeOff("pbs", 5)}, nil, "warning", "[failed 29 pbs to-pbs failed]", "Of:the job on pve1 Cause:storage is not online"},
		{[]fact{daily, held("pbs", 40)}, nil, "warning", "[stale 40 pbs to-pbs <nil>]", "stale:1"},
		{[]fact{daily, held("pbs", 5, noted("www")), held("pbs", 29)}, nil, "warning", "[doubtful 29 pbs to-pbs <nil>]", "100 web (named www)"},
		{[]fact{held("pbs", 5)}, nil, "warning", "[no_job 5 pbs  <nil>]", "no_job:1"},
		{[]fact{daily, held("pbs", 5, failedVerification), held("pbs", 29)}, nil, "critical", "[corrupt 29 pbs to-pbs <nil>]", "corrupt:1"},
		{[]fact{daily, held("pbs", 5), bornAt(4)}, nil, "critical", "[none <nil> <nil> to-pbs <nil>]", "Inherited:100 web"},
	} {
		f := factsOf(test.facts...)
		standings := Judge(f, 0)
		summary, row := f.Summarize(standings, test.unchecked), fmt.Sprint(Columns().Tabulate([]Row{{standings[0], &f}}).Rows[0][2:])
		if words := fmt.Sprintf("%+v", summary); summary.Status != test.status || row != test.row || !strings.Contains(words, test.mentions) {
			t.Errorf("%s and %s\nwant %s, %s and %q", row, words, test.row, test.status, test.mentions)
		}
	}
}

func TestTheWorstAndThenTheOldestComeFirst(t *testing.T) {
	f := factsOf(daily, held("pbs", 5))
	f.Guests = append(f.Guests, vm(101, ""), vm(102, ""), vm(103, ""))
	f.archives[101], f.archives[102] = factsOf(held("pbs", 20)).archives[100], factsOf(held("pbs", 50)).archives[100]
	var ids []int
	for _, standing := range Judge(f, 0) {
		ids = append(ids, standing.Guest.ID)
	}
	if fmt.Sprint(ids) != "[103 102 101 100]" {
		t.Errorf("got %v", ids)
	}
}

func TestWhenAnIDPassedToANewGuest(t *testing.T) {
	for _, test := range []struct {
		// newestFirst are an hour apart, each as type or type:exit.
		newestFirst string
		want        time.Time
	}{
		{"qmstart qmcreate vzdestroy", hoursAgo(1)},
		{"vzdestroy vzcreate", hoursAgo(0)},
		{"qmrestore qmdestroy", time.Time{}},
		{"qmdestroy:failed qmstart", time.Time{}},
	} {
		var history []pve.Task
		for i, word := range strings.Fields(test.newestFirst) {
			kind, exit, _ := strings.Cut(word, ":")
			history = append(history, pve.Task{Type: kind, ID: "100", Start: hoursAgo(i), Exit: cmp.Or(exit, "OK")})
		}
		if got := births(history)[100]; !got.Equal(test.want) {
			t.Errorf("%s: %v, want %v", test.newestFirst, got, test.want)
		}
	}
}

func TestWhichGuestsAJobTakes(t *testing.T) {
	guest := vm(100, "web")
	guest.Pool = "lab"
	own, other := map[int]bool{100: true}, map[int]bool{101: true}
	for _, test := range []struct{ takes, leaves Job }{
		{Job{ids: own}, Job{ids: other}},
		{Job{all: true, ids: other}, Job{all: true, ids: own}},
		{Job{pool: "lab"}, Job{pool: "live"}},
		{Job{all: true, node: "pve1"}, Job{all: true, node: "pve2"}},
		{Job{pool: "lab", node: "pve1"}, Job{pool: "lab", node: "pve2"}},
	} {
		if !test.takes.Takes(guest) || test.leaves.Takes(guest) {
			t.Errorf("want it taken by %+v, and left by %+v", test.takes, test.leaves)
		}
	}
}

func TestASuccessElsewhereMendsOnlyWhatNoJobNeeds(t *testing.T) {
	for _, test := range []struct {
		guest            int
		storage          string
		elsewhere, whole bool
		want             int
	}{
		{100, "usb", true, true, 0},
		{100, "pbs", true, true, 1},
		{100, "usb", false, true, 1},
		{100, "usb", true, false, 1},
		{0, "pbs", true, true, 1},
		{0, "usb", true, true, 0},
	} {
		f := factsOf(daily)
		f.schedule.Whole = test.whole
		failure := tasks.BackupFailure{Attempt: attempt(test.guest, test.storage, 5, "timeout"), WorksElsewhere: test.elsewhere}
		if got := f.schedule.Unmended(inventory.Cluster{Guests: f.Guests}, []tasks.BackupFailure{failure}); len(got) != test.want {
			t.Errorf("%+v: %d are left", test, len(got))
		}
	}
}
