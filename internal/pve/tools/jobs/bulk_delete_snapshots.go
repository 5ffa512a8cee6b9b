package jobs

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const actionDeleteSnapshots = "delete_snapshots"

func snapshotDeletion(guest pve.Guest, name string) gate.Operation {
	return ops.DeleteGuestSnapshotBySnapname{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Snapname: name}
}

// prepareDeletion reads which snapshots are meant, and refuses at once what would fail for every guest.
func (j *bulkJob) prepareDeletion() (err error) {
	switch {
	case j.call.Level() < catalog.TierAll:
		return gate.LimitTier.Refusef("%s needs the risk level all, and this call has %s", actionDeleteSnapshots, j.call.Level())
	case j.args.Snapname == "" && j.args.OlderThan == "":
		return gate.Refusef("%s needs snapname, older_than or both, and never means all snapshots", actionDeleteSnapshots)
	case j.args.OlderThan == "":
		return nil
	// Whoever writes 6M for six months would lose nearly every snapshot.
	case strings.HasSuffix(strings.ToLower(strings.TrimSpace(j.args.OlderThan)), "m"):
		return gate.Refusef("older_than takes no unit m, which could be minutes or months; give hours, days or weeks, as in 180d")
	}
	if j.cutoff, err = period.Moment("older_than", j.args.OlderThan, j.began); err != nil {
		return err
	}
	if j.cutoff.IsZero() || j.cutoff.After(j.began) && j.args.Since == nil {
		return gate.Refusef("older_than must be an age, such as 30d, or a time in the past; it is now %s", period.Format(j.began))
	}
	j.call.Warnf("only snapshots from before %s are deleted", period.Format(j.cutoff))
	return nil
}

// doomed lists the guest's snapshots that are to go, the oldest first.
func (j bulkJob) doomed(ctx context.Context, guest pve.Guest) ([]pve.Snapshot, error) {
	snapshots, err := tool.Fetch[[]pve.Snapshot](ctx, j.call, ops.GetGuestSnapshot{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
	if err == nil && !slices.ContainsFunc(snapshots, func(snapshot pve.Snapshot) bool { return snapshot.Name == "current" }) {
		err = inventory.ErrFieldsLost
	}
	snapshots = slices.DeleteFunc(snapshots, func(snapshot pve.Snapshot) bool {
		return snapshot.Name == "current" || j.args.Snapname != "" && string(snapshot.Name) != j.args.Snapname ||
			!j.cutoff.IsZero() && (snapshot.Time == 0 || int64(snapshot.Time) >= j.cutoff.Unix())
	})
	slices.SortStableFunc(snapshots, func(a, b pve.Snapshot) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Name, b.Name)) })
	return snapshots, err
}

// deleteSnapshots deletes one at a time, since each locks the guest, and gives up on the guest at the first that fails.
func (j bulkJob) deleteSnapshots(ctx context.Context, guest pve.Guest) (outcome, detail, upid string) {
	last, err := j.begun(ctx, guest)
	// A question must list the rest, also while a deletion holds the guest's lock.
	listsRest := j.call.DryRun() && last.State == tool.StateRunning
	if err != nil || last.UPID != "" && last.State != tool.StateSucceeded && !listsRest {
		return outcomeOf(ctx, last, err)
	}
	snapshots, err := j.doomed(ctx, guest)
	switch {
	case err == nil && len(snapshots) == 0 && last.UPID == "":
		return bulkUnchanged, "it has no such snapshot", ""
	case err == nil && len(snapshots) > 0 && !listsRest:
		var live pve.GuestStatus
		if live, err = j.call.StatusOf(ctx, guest); err == nil {
			err = bulkPassOver(j.args.Action, live)
		}
	}
	var gone []string
	for i := 0; i < len(snapshots) && err == nil; i++ {
		if i > 0 && !j.call.DryRun() && time.Now().After(j.call.Until) {
			err = &bulkPass{bulkWaiting, "more snapshots are to be deleted"}
			break
		}
		name := string(snapshots[i].Name)
		if last, err = sendAndFollow(ctx, j.call, snapshotDeletion(guest, name)); err != nil || last.State != tool.StateSucceeded && last.State != tool.StateDryRun {
			break
		}
		gone = append(gone, name+" of "+time.Unix(int64(snapshots[i].Time), 0).UTC().Format(time.DateOnly))
	}
	if unconfirmed(err) {
		err = &bulkPass{bulkWaiting, "the next call asks about the rest"}
	}
	outcome, detail, upid = outcomeOf(ctx, last, err)
	if len(gone) > 0 && outcome != bulkPlanned {
		gone[0] = "deleted " + gone[0]
	}
	return outcome, strings.Trim(shape.Some(gone)+"; "+detail, "; "), upid
}
