package mobility

import (
	"reflect"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

func TestWhatAGuestNeedsOfAnotherNode(t *testing.T) {
	shared, replica, list := Sharing{"ceph": true, "zfs": false}, []string{"pve2"}, strings.Fields
	for _, test := range []struct {
		kind     pve.GuestType
		config   guestconf.Config
		replicas []string
		want     Needs
	}{
		{pve.VM, guestconf.Config{"cores": "4", "sockets": "2", "vcpus": "2", "scsi0": "ceph:vm-100-disk-0"}, nil, Needs{Threads: 8, Storages: list("ceph")}},
		{pve.VM, guestconf.Config{"scsi0": "zfs:vm-100-disk-0"}, nil, Needs{Threads: 1, Disks: list("scsi0")}},
		{pve.VM, guestconf.Config{"scsi0": "zfs:vm-100-disk-0"}, replica, Needs{Threads: 1, Replicas: replica}},
		{pve.VM, guestconf.Config{"scsi0": "zfs:vm-100-disk-0,replicate=0"}, replica, Needs{Threads: 1, Replicas: replica, Disks: list("scsi0")}},
		{pve.VM, guestconf.Config{"unused0": "zfs:vm-100-disk-1", "ide0": "zfs:vm-100-cloudinit,media=cdrom", "scsi0": "hidden:vm-100-disk-0"}, nil, Needs{Threads: 1}},
		{
			pve.VM, guestconf.Config{"ide0": "cdrom,media=cdrom", "ide1": "ceph:iso/a.iso,media=cdrom", "ide2": "zfs:iso/a.iso,media=cdrom", "ide3": "none,media=cdrom"},
			nil, Needs{Threads: 1, Media: list("ide0 ide2")},
		},
		{pve.VM, guestconf.Config{"hostpci0": "0000:01:00.0", "serial0": "/dev/ttyS0", "usb0": "host=1-2"}, nil, Needs{Threads: 1, Devices: list("hostpci0 serial0 usb0")}},
		{pve.VM, guestconf.Config{"usb0": "spice", "usb1": "host=SPICE,usb3=1", "serial0": "socket"}, nil, Needs{Threads: 1}},
		{
			pve.VM, guestconf.Config{"hostpci0": "mapping=gpu", "usb0": "mapping=key", "virtiofs0": "media,cache=never"}, nil,
			Needs{Threads: 1, Mapped: []Mapped{{"hostpci0", Mapping{"pci", "gpu"}}, {"usb0", Mapping{"usb", "key"}}, {"virtiofs0", Mapping{"dir", "media"}}}},
		},
		{pve.Container, guestconf.Config{"cores": "64", "mp0": "/srv,mp=/srv"}, nil, Needs{Disks: list("mp0")}},
		{pve.Container, guestconf.Config{"mp0": "/srv,mp=/srv,shared=1"}, nil, Needs{}},
		{pve.Container, guestconf.Config{"dev0": "/dev/net/tun", "dev1": "path=/dev/ttyUSB0,mode=0660"}, nil, Needs{Devices: list("dev1")}},
	} {
		if got := NeedsOf(test.kind, test.config, shared, test.replicas); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%v: %+v, want %+v", test.config, got, test.want)
		}
	}
}

func TestWhichNodesHAWouldChoose(t *testing.T) {
	guest, list := inventory.Guest{Guest: pve.Guest{ID: 100, Node: "pve1"}}, strings.Fields
	for name, test := range map[string]struct {
		rule  placement.NodeRule
		apart []int
		want  string
	}{
		"any":                             {want: "pve2 pve3"},
		"a preferred one":                 {rule: placement.NodeRule{Nodes: list("pve1 pve3")}, want: "pve3"},
		"the higher priority":             {rule: placement.NodeRule{Nodes: list("pve1:3 pve2:2 pve3:1"), Strict: true}, want: "pve2"},
		"any, once the preferred is gone": {rule: placement.NodeRule{Nodes: list("pve1")}, want: "pve2 pve3"},
		"none, if it is pinned":           {rule: placement.NodeRule{Nodes: list("pve1"), Strict: true}},
		"not an avoided one":              {rule: placement.NodeRule{Nodes: list("pve2"), Avoid: true}, want: "pve3"},
		"not that of its rival":           {apart: []int{101}, want: "pve3"},
	} {
		ha := HA{Rules: map[int][]placement.NodeRule{100: {test.rule}}, Apart: map[int][]int{100: test.apart}}
		if got := strings.Join(ha.Choices(guest, list("pve2 pve3"), func(int) string { return "pve2" }), " "); got != test.want {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}
