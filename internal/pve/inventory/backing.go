package inventory

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Settled is how long a volume must have been left alone before its time tells anything.
const Settled = 15 * time.Minute

// Definitions are the rows of GET /storage.
type Definitions []definition

type definition struct {
	ID        client.Text `json:"storage"`
	Type      client.Text `json:"type"`
	Shared    client.Bool `json:"shared"`
	Path      client.Text `json:"path"`
	Group     client.Text `json:"vgname"`
	ThinPool  client.Text `json:"thinpool"`
	Pool      client.Text `json:"pool"`
	Namespace client.Text `json:"namespace"`
	Monitors  client.Text `json:"monhost"`
	Portal    client.Text `json:"portal"`
	Server    client.Text `json:"server"`
	Export    client.Text `json:"export"`
	Share     client.Text `json:"share"`
	Folder    client.Text `json:"subdir"`
	Datastore client.Text `json:"datastore"`
}

// Backing is a storage on a node, with where it keeps its volumes. Two storages may keep them in one place, and so may
// two nodes with a storage that is not marked shared. Often the definitions tell neither that nor the opposite.
type Backing struct {
	Storage
	defined definition
}

// Backing needs only the ID and the Node of a storage that is among the definitions.
func (d Definitions) Backing(storage Storage) Backing {
	backing := Backing{Storage: storage}
	if at := slices.IndexFunc(d, func(one definition) bool { return string(one.ID) == storage.ID }); at >= 0 {
		backing.defined = d[at]
		backing.Type, backing.Shared = cmp.Or(storage.Type, string(d[at].Type)), storage.Shared || bool(d[at].Shared)
	}
	return backing
}

// Confined says that no other node can reach the volumes: a thin pool or a ZFS pool is active on one host only.
func (b Backing) Confined() bool { return !b.Shared && (b.Type == "lvmthin" || b.Type == "zfspool") }

// OnRootDisk says that it is the folder which the installer makes on each node.
func (b Backing) OnRootDisk() bool { return !b.Shared && b.folder() == "/var/lib/vz" }

func (b Backing) folder() string {
	if b.defined.Path == "" {
		return ""
	}
	return path.Clean(string(b.defined.Path))
}

// family groups the types that can reach the same volume. It is empty for a plugin from elsewhere.
func (b Backing) family() string {
	switch b.Type {
	case "lvm", "lvmthin":
		return "lvm"
	case "zfspool", "zfs":
		return "zfs"
	case "rbd":
		return "rbd"
	}
	if b.HasFiles() {
		return "files"
	}
	return ""
}

// HasFiles says that the storage keeps its volumes as files in a folder.
func (s Storage) HasFiles() bool {
	return slices.Contains([]string{"dir", "btrfs", "nfs", "cifs", "glusterfs", "cephfs"}, s.Type)
}

// pool is the volume group or the pool, within which a name is unique. It is empty where there is none, or it is not known.
func (b Backing) pool() string {
	if d := b.defined; b.Type == "rbd" && d.ID != "" {
		return path.Join(cmp.Or(string(d.Pool), "rbd"), string(d.Namespace))
	}
	return string(cmp.Or(b.defined.Group, b.defined.Pool))
}

// Same says that the two are known to be one place.
func (b Backing) Same(other Backing) bool {
	address := func(of Backing) definition {
		d := of.defined
		d.ID, d.Shared, d.Path, d.Pool = "", false, "", client.Text(of.pool())
		return d
	}
	switch {
	case !b.Shared && !other.Shared && b.Node != other.Node:
		return false
	case b.ID == other.ID, b.folder() != "" && b.folder() == other.folder():
		return true
	}
	return (b.pool() != "" || b.defined.Server != "") && address(b) == address(other)
}

// Apart says that the two are known to be different places.
func (b Backing) Apart(other Backing) bool {
	differ := func(one, another string) bool { return one != "" && another != "" && one != another }
	return differ(b.family(), other.family()) ||
		b.family() != "" && b.family() == other.family() && differ(b.pool(), other.pool()) ||
		b.Confined() && other.Confined() && b.Node != other.Node
}

// HoldsReplica says that a guest's jobs, given by their targets, keep a copy of its disks here.
// After a failover a job names the guest's own node until it has next run, and the copy may be on any other.
func (b Backing) HoldsReplica(guestNode string, targets []string) bool {
	return b.Type == "zfspool" && b.Node != guestNode && (slices.Contains(targets, b.Node) || slices.Contains(targets, guestNode))
}

// Located is a volume and the place that lists it.
type Located struct {
	StoredVolume
	At Backing
}

// Differs says that two volumes of one name are known not to be one volume that is seen twice.
func (v Located) Differs(other Located, now time.Time) bool {
	switch {
	case v.At.Same(other.At):
		return false
	// A thin pool on a SAN must not be shared, and sometimes is. A copy is not made in the same second.
	case v.At.Type == "lvmthin" && v.At.pool() == other.At.pool() && v.Time != 0 && v.Time == other.Time && v.Size == other.Size:
		return false
	case v.At.Apart(other.At), v.Size > 0 && other.Size > 0 && v.Size != other.Size:
		return true
	case v.Time == 0 || other.Time == 0 || v.Changed().Sub(other.Changed()).Abs() < Settled:
		return false
	}
	// A file's time is that of its last write, which can fall between two listings. Then the sizes of the file systems must bear it out.
	smaller, larger := min(v.At.Total, other.At.Total), max(v.At.Total, other.At.Total)
	return v.At.Type == other.At.Type && !v.Fresh(now) && !other.Fresh(now) || smaller > 0 && smaller < larger/10*9
}

// Changed is when a file was last written, or a logical volume made. ZFS and Ceph tell no time.
func (v StoredVolume) Changed() time.Time { return time.Unix(int64(v.Time), 0) }

// Fresh says that the volume is known to have been made or written a moment ago.
func (v StoredVolume) Fresh(now time.Time) bool { return now.Sub(v.Changed()) < Settled }
