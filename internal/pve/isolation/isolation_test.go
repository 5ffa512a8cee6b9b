package isolation_test

import (
	"fmt"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/isolation"
)

func TestUnplugged(t *testing.T) {
	for nic, want := range map[string]string{
		"virtio=BC:24:11:00:00:01,bridge=vmbr0,tag=20":      "virtio,bridge=vmbr0,tag=20,link_down=1",
		"model=e1000,macaddr=BC:24:11:00:00:01,link_down=0": "model=e1000,link_down=1",
	} {
		if got := isolation.Unplugged(pve.VM, nic); got != want {
			t.Errorf("%s becomes %s", nic, got)
		}
	}
	if got := isolation.Unplugged(pve.Container, "name=eth0,hwaddr=BC:24:11:00:00:01,gw6=fd:00:00:00:00:00:00:01"); got != "name=eth0,gw6=fd:00:00:00:00:00:00:01,link_down=1" {
		t.Error(got)
	}
}

func TestOfCopy(t *testing.T) {
	for _, test := range []struct {
		kind   pve.GuestType
		config guestconf.Config
		want   string
	}{
		{pve.VM, guestconf.Config{
			"net0": "virtio,bridge=vmbr0,link_down=1", "tags": " ", "protection": "0", "usb0": "spice", "serial0": "socket",
			"scsi0": "a:vm-105-disk-0", "ide2": "a:iso/x.iso,media=cdrom", "efidisk0": "a:vm-100-disk-1", "unused0": "a:vm-105-disk-7",
		}, "[]"},
		{pve.VM, guestconf.Config{"net0": "virtio", "onboot": "1", "usb1": "mapping=stick"}, "[{net0 0 virtio,link_down=1} {onboot 0 0} {usb1 0 spice}]"},
		{pve.VM, guestconf.Config{"hostpci0": "mapping=gpu", "hostpci1": "01:00", "ide2": "cdrom,media=cdrom", "args": "-x"}, "[{args 2 } {hostpci0 1 } {hostpci1 2 } {ide2 1 }]"},
		{pve.VM, guestconf.Config{"bios": "ovmf", "efidisk0": "a:vm-100-disk-1", "scsi1": "san:0.0.1.scsi-36"}, "[{efidisk0 3 } {scsi1 3 }]"},
		{pve.Container, guestconf.Config{"dev0": "/dev/net/tun", "lxc": `[["lxc.idmap","u 0 1 1"]]`}, "[]"},
		{pve.Container, guestconf.Config{"mp0": "/srv,mp=/srv", "lxc": `[["lxc.net.1.type","phys"]]`}, "[{lxc.net.1.type 3 } {mp0 2 }]"},
	} {
		if got := fmt.Sprint(isolation.OfCopy(pve.Guest{ID: 105, Type: test.kind}, test.config)); got != test.want {
			t.Errorf("%v: %s, want %s", test.config, got, test.want)
		}
	}
}
