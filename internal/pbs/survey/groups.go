package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/pbs/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

const (
	// mostInOneList keeps a reply to a few megabytes. A namespace with more snapshots is read group by group.
	mostInOneList = 6000
	recentKept    = 8
)

// errOwnGroupsOnly is for a token that the server would answer with a part of the truth.
var errOwnGroupsOnly = errors.New("the token lacks " + pbs.DatastoreAudit + " there, and would see only the groups that it owns")

// Verified is what is known of a snapshot's soundness.
type Verified string

// The states. A synced copy brings the verification of its source along, which says nothing of the copy's own chunks.
const (
	Sound         Verified = "ok"
	Corrupt       Verified = "failed"
	NeverVerified Verified = "never"
	SoundAtSource Verified = "at_source"
)

// Snapshot is a finished backup.
type Snapshot struct {
	Taken time.Time
	// Notes is their first line.
	Notes    string
	Verified Verified
}

// Tally counts snapshots of one kind.
type Tally struct {
	Count          int
	Oldest, Newest time.Time
}

// Add counts another tally in.
func (t *Tally) Add(more Tally) {
	if more.Count > 0 && (t.Count == 0 || more.Oldest.Before(t.Oldest)) {
		t.Oldest = more.Oldest
	}
	if more.Newest.After(t.Newest) {
		t.Newest = more.Newest
	}
	t.Count += more.Count
}

// Group is all that is kept of one group's snapshots, however many they are.
type Group struct {
	GroupID
	Owner string
	// Recent holds the newest finished snapshots, newest first.
	Recent                                  []Snapshot
	Finished, Corrupt, Unverified, AtSource Tally
	// Unfinished are those without a manifest: one that is being written, or one that cannot be read.
	Unfinished Tally
	// CorruptUPID is the task that found the newest corrupt one.
	CorruptUPID string
}

type snapshotRow struct {
	Type         client.Text `json:"backup-type"`
	ID           client.Text `json:"backup-id"`
	Time         client.Int  `json:"backup-time"`
	Size         *client.Int `json:"size"`
	Owner        client.Text `json:"owner"`
	Notes        client.Text `json:"comment"`
	Verification struct {
		State client.Text `json:"state"`
		UPID  client.Text `json:"upid"`
	} `json:"verification"`
}

// Groups reads a namespace once in a call, or only one group of it where only is set. A failure is noted.
// With an error, it returns the groups that it has read.
func (s *Server) Groups(ctx context.Context, place Place, only GroupID) ([]Group, error) {
	groups, err := s.readGroups(ctx, place, only)
	s.missSnapshots(ctx, place, err)
	return groups, err
}

// groupsIfAny is Groups for a namespace that a sync creates with its first copy.
func (s *Server) groupsIfAny(ctx context.Context, place Place, only GroupID) ([]Group, error) {
	groups, err := s.readGroups(ctx, place, only)
	if client.IsKind(err, client.KindNotFound) {
		return nil, nil
	}
	s.missSnapshots(ctx, place, err)
	return groups, err
}

// missSnapshots adds nothing for a server that does not answer at all, which is noted already.
func (s *Server) missSnapshots(ctx context.Context, place Place, err error) {
	if _, down := s.Open(ctx); err != nil && down == nil {
		s.Miss("snapshots", place.String(), Reason(err))
	}
}

func (s *Server) readGroups(ctx context.Context, place Place, only GroupID) ([]Group, error) {
	return s.groups.Get(place.String()+" "+only.String(), func() (groups []Group, err error) {
		opening, err := s.Open(ctx)
		switch {
		case err != nil:
			return nil, err
		case opening.Grants == nil:
			err = errors.New("the token's rights are not known, so a list may be only a part")
		case !opening.Grants.Holds(place.ACLPath(), pbs.DatastoreAudit):
			err = errOwnGroupsOnly
		case only != GroupID{}:
			groups, err = s.listOne(ctx, place, only, opening.Host)
		default:
			groups, err = s.listAll(ctx, place, opening.Host)
		}
		if opening.Host == "" && len(groups) > 0 && !opening.Grants.Everywhere(pbs.SysAudit) {
			s.Miss("verifications", "", "one that a copy has brought from another server may pass for this one's without "+pbs.SysAudit+" on /system/tasks")
		}
		return groups, err
	})
}

type groupRow struct {
	Type  client.Text `json:"backup-type"`
	ID    client.Text `json:"backup-id"`
	Count client.Int  `json:"backup-count"`
}

func (s *Server) groupRows(ctx context.Context, place Place) ([]groupRow, error) {
	return Try[[]groupRow](ctx, s, ops.GetAdminDatastoreGroups{Store: place.Store, NS: place.Namespace})
}

// listOne tells a group that has no snapshot from a namespace that does not exist, for both of which the server lists none.
func (s *Server) listOne(ctx context.Context, place Place, group GroupID, host string) ([]Group, error) {
	groups, err := s.list(ctx, place, group, host)
	if err == nil && len(groups) == 0 {
		_, err = s.groupRows(ctx, place)
	}
	return groups, err
}

func (s *Server) listAll(ctx context.Context, place Place, host string) ([]Group, error) {
	rows, err := s.groupRows(ctx, place)
	total := 0
	for _, row := range rows {
		total += int(row.Count)
	}
	if err != nil || total == 0 {
		return nil, err
	}
	if total <= mostInOneList {
		if groups, err := s.list(ctx, place, GroupID{}, host); !client.IsKind(err, client.KindTooLarge, client.KindTimeout) {
			return groups, err
		}
	}
	// A request that has timed out still holds one of the server's threads, so no more follow it.
	var stalled atomic.Bool
	parts := make([][]Group, len(rows))
	err = abreast.Try(len(rows), func(i int) (err error) {
		if !stalled.Load() {
			parts[i], err = s.list(ctx, place, GroupID{string(rows[i].Type), string(rows[i].ID)}, host)
			stalled.CompareAndSwap(false, client.IsKind(err, client.KindTimeout, client.KindCanceled, client.KindUnreachable))
		}
		return err
	})
	return slices.Concat(parts...), err
}

func (s *Server) list(ctx context.Context, place Place, only GroupID, host string) ([]Group, error) {
	s.lanes <- struct{}{}
	defer func() { <-s.lanes }()
	rows, err := Try[[]snapshotRow](ctx, s, ops.GetAdminDatastoreSnapshots{Store: place.Store, NS: place.Namespace, BackupType: only.Type, BackupID: only.ID})
	return summarize(rows, place.Store, host), err
}

// summarize takes the rows in any order. host is the server's own name, if that is known.
func summarize(rows []snapshotRow, store, host string) (groups []Group) {
	slices.SortFunc(rows, func(a, b snapshotRow) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.ID, b.ID), cmp.Compare(b.Time, a.Time))
	})
	for _, row := range rows {
		if id := (GroupID{string(row.Type), string(row.ID)}); len(groups) == 0 || groups[len(groups)-1].GroupID != id {
			groups = append(groups, Group{GroupID: id, Owner: string(row.Owner)})
		}
		groups[len(groups)-1].add(row, row.verified(store, host))
	}
	return groups
}

func (row snapshotRow) verified(store, host string) Verified {
	switch Verified(row.Verification.State) {
	case Corrupt:
		return Corrupt
	case Sound:
		if task, known := pbs.ParseUPID(string(row.Verification.UPID)); known && (task.Store() != store || host != "" && task.Node != host) {
			return SoundAtSource
		}
		return Sound
	}
	return NeverVerified
}

// add takes a snapshot that is older than those before it.
func (g *Group) add(row snapshotRow, verified Verified) {
	taken := time.Unix(int64(row.Time), 0)
	one := Tally{1, taken, taken}
	if row.Size == nil {
		g.Unfinished.Add(one)
		return
	}
	if g.Finished.Add(one); len(g.Recent) < recentKept {
		g.Recent = append(g.Recent, Snapshot{taken, string(row.Notes), verified})
	}
	switch verified {
	case Corrupt:
		g.Corrupt.Add(one)
		g.CorruptUPID = cmp.Or(g.CorruptUPID, string(row.Verification.UPID))
	case NeverVerified:
		g.Unverified.Add(one)
	case SoundAtSource:
		g.AtSource.Add(one)
	}
}
