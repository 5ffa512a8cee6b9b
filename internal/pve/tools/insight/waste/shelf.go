package waste

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// shelf is a shared storage, or one node's own, with what it holds.
type shelf struct {
	inventory.Backing
	// disksSeen says that the disks were listed, and that the credentials are shown all.
	disksSeen bool
	disks     []inventory.Located
	byName    map[string]inventory.Located
	// media are ISO images and container templates. archives are only those whose id no guest has.
	media, archives []inventory.Located
}

// shelvesInScope leaves out iSCSI targets, whose LUNs belong to no guest and cannot be deleted from here.
func (f *Facts) shelvesInScope() []*shelf {
	reached := inventory.Cluster{}
	for _, storage := range f.Storages {
		if _, err := f.Scope.Nodes.Find(storage.Node); err == nil && storage.Type != "iscsi" && storage.Type != "iscsidirect" {
			reached.Storages = append(reached.Storages, storage)
		}
	}
	var shelves []*shelf
	for _, storage := range reached.DistinctStorages() {
		shelves = append(shelves, &shelf{Backing: f.definitions.Backing(storage), byName: map[string]inventory.Located{}})
	}
	return shelves
}

func (s *shelf) takesDisks() bool   { return s.Holds("images") || s.Holds("rootdir") }
func (s *shelf) takesMedia() bool   { return s.Holds("iso") || s.Holds("vztmpl") }
func (s *shelf) onlyArchives() bool { return s.Holds("backup") && !s.takesDisks() && !s.takesMedia() }

func (f *Facts) listShelves(ctx context.Context, survey *inventory.Survey, chosen func(*shelf) bool) {
	shelves, turns := slices.DeleteFunc(slices.Clone(f.shelves), func(s *shelf) bool { return !chosen(s) }), backups.NewTurns()
	survey.Each("content", len(shelves), func(i int) string { return shelves[i].Label() }, func(i int) error {
		defer turns.Take(shelves[i].Shared && shelves[i].Holds("backup"))()
		err := f.list(ctx, survey, shelves[i])
		if client.IsKind(err, client.KindTooLarge) {
			return fmt.Errorf("its list is too large, above %d MiB", client.MaxReplyBytes>>20)
		}
		return err
	})
}

// list knows that a storage's content silently lacks the disks and the archives which the credentials could not change.
func (f *Facts) list(ctx context.Context, survey *inventory.Survey, s *shelf) error {
	if len(s.Content) == 0 || s.Type == "" {
		return errors.New("cannot use the reply: it does not say what the storage holds")
	}
	aclPath := "/storage/" + s.ID
	seesAll := survey.Holds(ctx, aclPath, "Datastore.Allocate")
	disks := s.takesDisks() && (seesAll || survey.Holds(ctx, "/vms/*", "VM.Config.Disk"))
	archives := s.Holds("backup") && (seesAll || survey.Holds(ctx, aclPath, "Datastore.AllocateSpace") && survey.Holds(ctx, "/vms/*", "VM.Backup"))
	switch {
	case s.takesDisks() && !disks:
		survey.Miss("orphaned disks", s.ID, "hidden without VM.Config.Disk on /vms, or Datastore.Allocate on the storage")
	case disks && !slices.ContainsFunc(f.shelves, func(other *shelf) bool { return other.Holds("images") && other.Same(s.Backing) }):
		survey.Miss("deleted guests' disks", s.ID, "Proxmox lists them only on a storage that takes VM images")
	}
	return survey.ThroughAnyNode(f.Cluster, s.Storage, func(node string) error {
		if disks || archives || s.takesMedia() {
			rows, err := inventory.TrySlow[[]inventory.StoredVolume](ctx, survey, node, ops.GetNodeStorageContent{Node: node, Storage: s.ID})
			if err == nil && slices.ContainsFunc(rows, func(row inventory.StoredVolume) bool { return row.ID == "" || row.Content == "" }) {
				err = errors.New("cannot use the reply: a volume lacks its id or kind")
			}
			if err != nil {
				return err
			}
			s.disksSeen = disks
			for _, row := range rows {
				if row.Content != "backup" || archives {
					f.shelve(s, row)
				}
			}
		}
		if s.Holds("backup") && !archives {
			return f.previewArchives(ctx, survey, s, node)
		}
		return nil
	})
}

// previewArchives takes names and times from the preview of a prune that keeps all. On a backup server that needs the right to prune.
func (f *Facts) previewArchives(ctx context.Context, survey *inventory.Survey, s *shelf, node string) error {
	if s.Type == "pbs" {
		return errors.New("hidden on a backup server without Datastore.AllocateSpace and VM.Backup")
	}
	rows, err := inventory.TrySlow[[]struct {
		ID   client.Text `json:"volid"`
		Time client.Int  `json:"ctime"`
		Mark client.Text `json:"mark"`
	}](ctx, survey, node, ops.GetNodeStoragePrunebackups{Node: node, Storage: s.ID, PruneBackups: "keep-all=1"})
	for _, row := range rows {
		if row.ID == "" || row.Mark == "" {
			return errors.New("cannot use the reply: an archive lacks its id or mark")
		}
		f.shelve(s, inventory.StoredVolume{ID: row.ID, Content: "backup", Time: row.Time, Protected: row.Mark == "protected"})
	}
	return err
}

func (f *Facts) shelve(s *shelf, row inventory.StoredVolume) {
	volume := inventory.Located{StoredVolume: row, At: s.Backing}
	switch row.Content {
	case "images", "rootdir":
		s.byName[nameOf(volume)] = volume
		if s.disksSeen {
			s.disks = append(s.disks, volume)
		}
	case "iso", "vztmpl":
		s.media = append(s.media, volume)
	case "backup":
		if _, exists := f.Guest(int(row.VMID)); exists {
			return
		}
		if _, id := seriesOf(volume); id != 0 {
			if _, exists := f.Guest(id); !exists {
				s.archives = append(s.archives, volume)
			}
		}
	}
}

func nameOf(volume inventory.Located) string { return guestconf.FileName(string(volume.ID)) }

// lookUp finds the volume that a guest on a node means. One that is not listed has only its id and place;
// missing says that it would have been listed if it were there.
func (f *Facts) lookUp(reference guestconf.Reference, node string) (volume inventory.Located, listed, missing bool) {
	volume.ID = client.Text(reference.ID)
	for _, s := range f.shelves {
		if s.ID == reference.Storage && (s.Shared || s.Node == node) {
			if found, listed := s.byName[reference.Name()]; listed {
				return found, true, false
			}
			volume.At = s.Backing
			return volume, false, s.disksSeen
		}
	}
	volume.At = f.definitions.Backing(inventory.Storage{ID: reference.Storage, Node: node})
	return volume, false, false
}

// sameFile says that two files of one name, which nothing writes to, are one that is listed twice.
func sameFile(a, b inventory.Located) bool {
	return a.At.Same(b.At) || a.At.ID == b.At.ID && !a.At.OnRootDisk() && a.Time == b.Time && a.Size == b.Size
}
