package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// restoreArchive is a backup, and where it was seen.
type restoreArchive inventory.StoredVolume

func (a restoreArchive) kind() pve.GuestType {
	if strings.Contains(string(a.ID), "backup/vzdump-qemu-") || strings.Contains(string(a.ID), "backup/vm/") {
		return pve.VM
	}
	return pve.Container
}

// unfinished recognises a snapshot that a backup server is still being sent, or never got whole: it has no size, which Proxmox shows as 1.
func (a restoreArchive) unfinished() bool { return a.Size == 1 }

func (a restoreArchive) taken() string { return time.Unix(int64(a.Time), 0).UTC().Format(time.RFC3339) }

// findArchive chooses the backup, and reads the settings that it holds.
func (j *restoreJob) findArchive(ctx context.Context) error {
	args := j.args
	before, err := parseRestoreTime(args.Before)
	switch {
	case err != nil:
		return err
	case args.VMID == "" && args.Backup == "":
		return gate.Refusef("nothing says what to restore; give vmid for a guest's latest backup, or backup for a particular one")
	case args.Backup != "" && args.Before != "":
		return gate.Refusef("backup and before both choose the backup; give one of them")
	}
	id, err := j.call.GuestID(ctx, args.VMID)
	if err != nil {
		return fmt.Errorf("%w; give the id that a deleted guest had, or leave vmid out and give backup", err)
	}
	survey := jobSurvey(j.call, j.cluster)
	archives := j.listArchives(ctx, survey, id)
	j.report.Unchecked = survey.Unchecked()
	if err := j.chooseArchive(archives, id, before); err != nil {
		return err
	}
	if args.Backup == "" && tool.OrZero(args.Overwrite) && len(j.report.Unchecked) > 0 {
		return gate.Refusef("a newer backup than %s may exist (%s), so nothing is overwritten; if that one is meant, give it as backup", j.archive.ID, strings.Join(j.report.Unchecked, "; "))
	}
	return j.readSaved(ctx)
}

// readSaved reads the settings in the archive. They may hold secrets: only the name, the notes and the addresses go any further.
func (j *restoreJob) readSaved(ctx context.Context) error {
	reply, err := j.call.Recall(ctx, ops.GetNodeVzdumpExtractconfig{Node: j.archive.Node, Volume: string(j.archive.ID)})
	if err != nil {
		return fmt.Errorf("the settings in %s cannot be read, so it is not restored: %w", j.archive.ID, err)
	}
	text, err := client.Decode[client.Text](reply.Data)
	j.saved = guestconf.Parse(string(text))
	for _, volume := range j.saved.Volumes() {
		if volume.Copied() && !volume.CloudInit && !volume.InBackup {
			j.call.Warnf("the backup does not hold the data of %s", volume.Key)
		}
	}
	return err
}

func parseRestoreTime(text string) (time.Time, error) {
	// A model does not always know the date.
	if daysAgo := slices.Index([]string{"today", "yesterday"}, strings.ToLower(text)); daysAgo >= 0 {
		text = time.Now().UTC().AddDate(0, 0, -daysAgo).Format(time.DateOnly)
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, text); err == nil || text == "" {
			return parsed, nil
		}
	}
	return time.Time{}, gate.Refusef("before is not a time; write it as today, yesterday, 2026-03-01 or 2026-03-01T14:00:00+01:00")
}

// listArchives returns the backups of a guest, or where id is zero those among which the named one is, the newest first.
func (j *restoreJob) listArchives(ctx context.Context, survey *inventory.Survey, id int) []restoreArchive {
	storages := slices.DeleteFunc(j.cluster.DistinctStorages(), func(storage inventory.Storage) bool {
		return !storage.Holds("backup") || j.args.Backup != "" && !strings.HasPrefix(j.args.Backup, storage.ID+":")
	})
	lists := make([][]restoreArchive, len(storages))
	survey.Each("backups", len(storages), func(i int) string { return storages[i].Label() }, func(i int) (err error) {
		query := ops.GetNodeStorageContent{Node: storages[i].Node, Storage: storages[i].ID, Content: "backup"}
		if id != 0 {
			query.VMID = &id
		} else {
			query.VMID = inventory.ListingOf(query.Node, j.args.Backup).VMID
		}
		lists[i], err = inventory.Try[[]restoreArchive](ctx, survey, storages[i].Node, query)
		for k := range lists[i] {
			lists[i][k].Node, lists[i][k].Shared = storages[i].Node, storages[i].Shared
		}
		return err
	})
	archives := slices.Concat(lists...)
	slices.SortStableFunc(archives, func(a, b restoreArchive) int { return cmp.Compare(b.Time, a.Time) })
	return archives
}

func (j *restoreJob) chooseArchive(archives []restoreArchive, id int, before time.Time) error {
	guest, exists := j.cluster.Guest(id)
	var passed, warnings []string
	for _, archive := range archives {
		corrupt := archive.Verification.State == "failed"
		switch {
		case j.args.Backup != "" && string(archive.ID) != j.args.Backup, !before.IsZero() && int64(archive.Time) >= before.Unix():
			passed = append(passed, string(archive.ID))
		case j.args.Backup == "" && exists && archive.kind() != guest.Type:
			// An earlier guest had the id.
		case archive.unfinished():
			warnings = append(warnings, string(archive.ID)+" was passed over, as it is unfinished")
		case j.args.Backup == "" && corrupt:
			warnings = append(warnings, string(archive.ID)+" was passed over, as it failed its verification")
		default:
			if j.archive = archive; corrupt {
				warnings = append(warnings, "this backup failed its verification")
			}
			for _, warning := range warnings {
				j.call.Warnf("%s", warning)
			}
			return nil
		}
	}
	seen := "Proxmox shows backups only to those with VM.Backup on the guest and Datastore.AllocateSpace on the storage"
	if len(passed) > 0 {
		seen = "choose among " + shape.Some(passed)
	}
	return gate.Refusef("no such backup can be seen; %s", strings.Join(slices.Concat([]string{seen}, warnings, j.report.Unchecked), "; "))
}
