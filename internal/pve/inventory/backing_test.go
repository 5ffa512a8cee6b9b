package inventory

import (
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

func backingAt(place string) Backing {
	id, node, _ := strings.Cut(place, "@")
	return Definitions{
		{ID: "thin", Type: "lvmthin", Group: "pve", ThinPool: "data"},
		{ID: "thick", Type: "lvm", Group: "pve"},
		{ID: "san", Type: "lvm", Group: "san"},
		{ID: "ceph", Type: "rbd", Shared: true},
		{ID: "ceph-ct", Type: "rbd", Shared: true, Pool: "rbd"},
		{ID: "ceph-far", Type: "rbd", Shared: true, Monitors: "192.0.2.1"},
		{ID: "ceph-lab", Type: "rbd", Shared: true, Namespace: "lab"},
		{ID: "nas", Type: "nfs", Shared: true, Server: "nas", Export: "/vms", Path: "/mnt/pve/nas"},
		{ID: "nas-2", Type: "nfs", Shared: true, Server: "nas", Export: "/vms", Path: "/mnt/pve/nas-2"},
		{ID: "on-nas", Type: "dir", Path: "/mnt/pve/nas/"},
		{ID: "usb", Type: "dir", Path: "/mnt/usb"},
		{ID: "pbs", Type: "pbs", Shared: true, Server: "pbs", Datastore: "main"},
		{ID: "pbs-lab", Type: "pbs", Shared: true, Server: "pbs", Datastore: "main", Namespace: "lab"},
		{ID: "plugin", Type: "drbd"},
	}.Backing(Storage{ID: id, Node: node})
}

func TestWhetherTwoStoragesAreOnePlace(t *testing.T) {
	for pair, want := range map[string]string{
		"thin@a thin@a": "same", "thin@a thin@b": "apart", "thin@a thick@a": "", "thick@a san@a": "apart", "san@a san@b": "", "thin@a ceph@a": "apart",
		"ceph@a ceph-ct@b": "same", "ceph@a ceph-far@a": "", "ceph@a ceph-lab@a": "apart",
		"nas@a nas-2@b": "same", "nas@a on-nas@b": "same", "nas@a usb@a": "", "usb@a usb@b": "", "pbs@a pbs-lab@a": "",
		"plugin@a plugin@b": "", "plugin@a thin@a": "", "undefined@a other@a": "",
	} {
		first, second, _ := strings.Cut(pair, " ")
		for _, places := range [][2]Backing{{backingAt(first), backingAt(second)}, {backingAt(second), backingAt(first)}} {
			if same, apart := places[0].Same(places[1]), places[0].Apart(places[1]); same != (want == "same") || apart != (want == "apart") {
				t.Errorf("%s: same is %v and apart %v, want %q", pair, same, apart, want)
			}
		}
	}
}

func TestWhetherTwoFilesOfOneNameDiffer(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	file := func(place string, capacity int64, size client.Int, age time.Duration) Located {
		at := backingAt(place)
		at.Total = capacity
		return Located{StoredVolume{Size: size, Time: client.Int(now.Add(-age).Unix())}, at}
	}
	old := file("usb@a", 1000, 10, 48*time.Hour)
	for name, test := range map[string]struct {
		other Located
		want  bool
	}{
		"alike":                               {file("usb@b", 1000, 10, 48*time.Hour), false},
		"another size":                        {file("usb@b", 1000, 11, 48*time.Hour), true},
		"last written on another day":         {file("usb@b", 1000, 10, 24*time.Hour), true},
		"the same by another protocol":        {file("nas@a", 1000, 10, 24*time.Hour), false},
		"being written":                       {file("usb@b", 990, 10, time.Second), false},
		"being written on a larger disk":      {file("nas@a", 5000, 10, time.Second), true},
		"behind a link to another filesystem": {file("nas@a", 5000, 10, 48*time.Hour), false},
	} {
		if got := old.Differs(test.other, now); got != test.want {
			t.Errorf("%s: differs is %v", name, got)
		}
	}
}
