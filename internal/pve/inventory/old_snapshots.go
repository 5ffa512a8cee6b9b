package inventory

import (
	"cmp"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// OldSnapshots keeps the finished snapshots that are over 30 days old, the oldest first.
func OldSnapshots(snapshots []pve.Snapshot, now time.Time) []pve.Snapshot {
	const old = 30 * 24 * time.Hour
	kept := slices.DeleteFunc(slices.Clone(snapshots), func(s pve.Snapshot) bool {
		return s.State != "" || s.Time == 0 || now.Sub(time.Unix(int64(s.Time), 0)) <= old
	})
	slices.SortStableFunc(kept, func(a, b pve.Snapshot) int { return cmp.Compare(a.Time, b.Time) })
	return kept
}
