package provision_test

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/jobs/provision"
)

type spec = provision.Spec

func TestCheck(t *testing.T) {
	for _, test := range []struct {
		sound, faulty spec
		want          string
	}{
		{spec{IP: "192.0.2.5/24"}, spec{IP: "192.0.2.5"}, "with its prefix"},
		{spec{IP: "dhcp"}, spec{IP: "dhcp", Gateway: "192.0.2.1"}, "gateway must be"},
		{spec{IP: "192.0.2.5/24", Gateway: "192.0.2.1"}, spec{IP: "192.0.2.5/24", Gateway: "2001:db8::1"}, "same family"},
		{spec{IP: "2001:db8::5/64", Gateway: "fe80::1"}, spec{IP: "2001:db8::5/64", Gateway: "router"}, "gateway must be"},
		{spec{User: "ops"}, spec{User: "ops", Container: true}, "no cloud-init"},
	} {
		if sound, faulty := test.sound.Check(), test.faulty.Check(); sound != nil || !strings.Contains(fmt.Sprint(faulty), test.want) {
			t.Errorf("%+v: %v, and %v", test, sound, faulty)
		}
	}
}

func TestCheckTemplate(t *testing.T) {
	const drive = "lvm:vm-900-cloudinit,media=cdrom"
	for _, test := range []struct {
		template      guestconf.Config
		sound, faulty spec
		want          string
	}{
		{nil, spec{Container: true, IP: "dhcp"}, spec{Container: true, Keys: "ssh-ed25519 AAAA"}, "SSH keys"},
		{nil, spec{Cores: 2}, spec{Nameserver: "192.0.2.1"}, "no cloud-init drive"},
		{guestconf.Config{"ide2": drive, "cicustom": "user=local:snippets/u.yaml"}, spec{IP: "dhcp"}, spec{User: "ops"}, "user data"},
		{guestconf.Config{"ide2": drive, "cicustom": "network=local:snippets/n.yaml"}, spec{User: "ops"}, spec{IP: "dhcp"}, "network data"},
		{guestconf.Config{"ide2": drive, "ipconfig0": "ip=192.0.2.5/24"}, spec{IP: "dhcp"}, spec{}, "192.0.2.5"},
		{guestconf.Config{"net0": "name=eth0,ip=192.0.2.6/24"}, spec{Container: true, IP: "dhcp"}, spec{Container: true}, "192.0.2.6"},
		{guestconf.Config{"ide2": drive}, spec{}, spec{Disk: 8}, "no disk to grow"},
		{guestconf.Config{"scsi0": "lvm:base-900-disk-0,size=3584M"}, spec{Disk: 4}, spec{Disk: 3}, "template's 4 GiB"},
		{guestconf.Config{"scsi0": "lvm:base-900-disk-0,size=8G"}, spec{Disk: 8}, spec{Disk: 7}, "cannot shrink"},
	} {
		if sound, faulty := test.sound.CheckTemplate(test.template), test.faulty.CheckTemplate(test.template); sound != nil || !strings.Contains(fmt.Sprint(faulty), test.want) {
			t.Errorf("%+v: %v, and %v", test, sound, faulty)
		}
	}
}

func TestTheSettingsOfAGuestWithoutATemplate(t *testing.T) {
	for _, test := range []struct {
		spec spec
		want url.Values
	}{
		{spec{}, url.Values{"cores": {"2"}, "memory": {"2048"}, "net0": {"virtio,bridge=vmbr0"}, "ipconfig0": {"ip=dhcp"}}},
		{spec{Container: true, Keys: "ssh-ed25519 AAAA"}, url.Values{"cores": {"1"}, "memory": {"512"}, "net0": {"name=eth0,bridge=vmbr0,ip=dhcp"}}},
		{
			spec{Cores: 4, Memory: 256, Bridge: "vmbr1", IP: "2001:db8::5/64", Gateway: "fe80::1", Keys: "ssh-ed25519 AAAA\n", Tags: []string{"web"}, Onboot: new(true)},
			url.Values{
				"cores": {"4"}, "memory": {"256"}, "net0": {"virtio,bridge=vmbr1"}, "ipconfig0": {"ip6=2001:db8::5/64,gw6=fe80::1"},
				"sshkeys": {"ssh-ed25519 AAAA"}, "tags": {"web"}, "onboot": {"1"},
			},
		},
	} {
		if got := test.spec.WithDefaults().Changes(nil); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%+v: got %v, want %v", test.spec, got, test.want)
		}
	}
}
