package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// snapshotted has on each of three guests the snapshots old, older and fresh.
func snapshotted() sim.Options {
	cluster := sim.Large(2, 3)
	for _, guest := range cluster.Guests {
		guest.Snapshots = nil
		guest.AddSnapshot("older", time.Now().AddDate(0, 0, -90))
		guest.AddSnapshot("old", time.Now().AddDate(0, 0, -40))
		guest.AddSnapshot("fresh", time.Now().AddDate(0, 0, -29))
	}
	return cluster
}

func wantSnapshots(t *testing.T, simulated *sim.Sim, want string) {
	t.Helper()
	var got []string
	for id := 100; id <= 102; id++ {
		for _, snapshot := range simulated.Guest(id).Snapshots {
			got = append(got, fmt.Sprint(id, snapshot.Name))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the snapshots are %v, want %s", got, want)
	}
}

func deletion(more args) args {
	return with(args{"action": "delete_snapshots", "query": "*", "require_confirm": "YES"}, more)
}

func TestSnapshotsAreDeletedByNameOrAge(t *testing.T) {
	mcptest.EachVersion(t, snapshotted, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster)
		client.OK("bulk_guest_action", deletion(args{"snapname": "fresh", "older_than": "30d"})).Want("counts", `{"unchanged":3}`)
		client.OK("bulk_guest_action", deletion(args{"snapname": "old", "query": "100"})).Says("deleted old of ")
		client.OK("bulk_guest_action", deletion(args{"older_than": "30d", "dry_run": true})).Want("requests.#", 5)
		wantSnapshots(t, client.Sim, "100older 100fresh 101older 101old 101fresh 102older 102old 102fresh")
		client.OK("bulk_guest_action", deletion(args{"older_than": "30d"})).Want("counts", `{"succeeded":3}`)
		wantSnapshots(t, client.Sim, "100fresh 101fresh 102fresh")
	})
}

func TestDeletingSnapshotsNeverMeansAll(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, snapshotted())
	for says, more := range map[string]args{
		"never means all": {}, "is not a time": {"older_than": "30"}, "minutes or months": {"older_than": "6M"}, "in the past": {"older_than": "2999-01-01"},
		"not for the action": {"action": "start", "older_than": "30d"}, "require_confirm": {"snapname": "old", "require_confirm": "no"},
	} {
		client.Fails("bulk_guest_action", deletion(more), says)
	}
	client.Fails("bulk_guest_action", deletion(args{"older_than": " "}))
	client.Connect(t, lifecycle()).Fails("bulk_guest_action", deletion(args{"snapname": "old"}), "risk level all")
	wantWrites(t, client.Sim, 0)
}

func TestTheQuestionListsEachSnapshot(t *testing.T) {
	t.Parallel()
	var questions []string
	client := mcptest.Start(t, snapshotted(), mcptest.Env("PROXMOX_CONFIRM", "human", "PROXMOX_PROTECT", "vmid:102"), mcptest.Answering(func(question string) bool {
		questions = append(questions, question)
		return true
	}))
	client.Fails("bulk_guest_action", deletion(args{"older_than": "30d"}), "guest 102 is protected").Want("counts", `{"failed":1,"succeeded":2}`)
	if len(questions) != 1 || strings.Count(questions[0], "/snapshot/old]") != 2 || strings.Count(questions[0], "/snapshot/older]") != 2 || strings.Contains(questions[0], "fresh") {
		t.Errorf("asked %q", questions)
	}
	wantSnapshots(t, client.Sim, "100fresh 101fresh 102older 102old 102fresh")
}

func TestALongDeletionTakesNoSnapshotThatHasAgedMeanwhile(t *testing.T) {
	t.Parallel()
	inTime(t, snapshotted, func(t *testing.T, cluster *mcptest.Cluster) {
		client := cluster.Connect(t, impatient())
		next := continuation(t, client.OK("bulk_guest_action", deletion(args{"older_than": "30d"})))
		time.Sleep(48 * time.Hour)
		toItsEnd(t, cluster.Connect(t), "bulk_guest_action", next).Want("state", "succeeded")
		wantSnapshots(t, cluster.Sim, "100fresh 101fresh 102fresh")
	})
}

func TestAGuestIsGivenUpAtItsFirstFailedDeletion(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, slow(snapshotted()))
	cluster.Sim.Inject(sim.Fault{Kind: sim.FailTask, Method: "DELETE", Path: "/nodes/*/*/100/snapshot/older", Reason: "dataset is busy"})
	carryOn(t, cluster, "bulk_guest_action", deletion(args{"older_than": "30d", "query": "100"})).Want("state", "failed").Says("dataset is busy")
	wantWrites(t, cluster.Sim, 1)
}

func TestDeletingSnapshotsSurvivesKills(t *testing.T) {
	t.Parallel()
	survivesCuts(t, snapshotted, "bulk_guest_action", deletion(args{"older_than": "30d", "parallel": 1}))
}

func TestOneAnswerHoldsForALongDeletion(t *testing.T) {
	t.Parallel()
	inTime(t, snapshotted, func(t *testing.T, cluster *mcptest.Cluster) {
		questions := 0
		person := []mcptest.Option{mcptest.Env("PROXMOX_CONFIRM", "human"), mcptest.Answering(func(string) bool { questions++; return true }), mcptest.WaitLimit(5 * time.Second)}
		client := cluster.Connect(t, person...)
		next := continuation(t, client.OK("bulk_guest_action", deletion(args{"older_than": "1d", "query": "100,101"})))
		next = continuation(t, client.OK("bulk_guest_action", next))
		// Another server has another key, and asks about the rest while a deletion is running.
		toItsEnd(t, cluster.Connect(t, person...), "bulk_guest_action", next).Want("state", "succeeded")
		if wantSnapshots(t, cluster.Sim, "102older 102old 102fresh"); questions != 2 {
			t.Errorf("%d questions", questions)
		}
	})
}

func TestALateContinuationSparesANewSnapshotOfThatName(t *testing.T) {
	t.Parallel()
	inTime(t, snapshotted, func(t *testing.T, cluster *mcptest.Cluster) {
		next := continuation(t, cluster.Connect(t, impatient()).OK("bulk_guest_action", deletion(args{"snapname": "old", "query": "100"})))
		toItsEnd(t, cluster.Connect(t), "bulk_guest_action", next).Want("state", "succeeded")
		time.Sleep(time.Hour)
		cluster.Sim.Update(func(s *sim.State) { s.Guests[100].AddSnapshot("old", time.Now()) })
		cluster.Connect(t).OK("bulk_guest_action", next)
		wantWrites(t, cluster.Sim, 1)
	})
}
