package guestconf_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

func TestABackupsSettingsAreRead(t *testing.T) {
	config := guestconf.Parse(`#Owner%3A accounts
boot: order=ide2;virtio1;net0
ide0: fast:vm-7-cloudinit,media=cdrom
ide2: local:iso/cloudinit.iso,media=cdrom
ide3: none,media=cdrom
memory: current=3072
scsi0: file=fast:vm-7-disk-0,backup=0,size=1.5T
scsi1: /dev/disk/by-path/pci-0000:00:17.0
virtio1: fast:vm-7-disk-1,size=2252M
#qmdump#map:virtio1:drive-virtio1:fast:raw:

[older]
memory: 16
`)
	if config["description"] != "Owner: accounts\n" || config.Memory() != 3*guestconf.GiB || config.BootDisk().Key != "virtio1" {
		t.Errorf("got %q, boot disk %v", config, config.BootDisk())
	}
	want := []guestconf.Volume{
		{Key: "ide0", Storage: "fast", CloudInit: true},
		{Key: "ide2", Storage: "local", ISO: true},
		{Key: "scsi0", Storage: "fast", Size: 1536 * guestconf.GiB},
		{Key: "scsi1", InBackup: true},
		{Key: "virtio1", Storage: "fast", Size: 2252 * guestconf.MiB, InBackup: true},
	}
	got := config.Volumes()
	if got[2].ID != "fast:vm-7-disk-0" || !got[2].Replicable || got[1].Replicable {
		t.Errorf("got %+v", got)
	}
	for i := range got {
		got[i].ID, got[i].Replicable = "", false
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestConfiguredNetwork(t *testing.T) {
	for want, config := range map[string]guestconf.Config{
		"[10.0.0.5] [BC:24:11:00:00:0A BC:24:11:00:00:01]": {
			"net2": "virtio=bc:24:11:00:00:0a,bridge=vmbr0", "net10": "e1000=BC:24:11:00:00:01",
			"ipconfig2": "ip=10.0.0.5/24,gw=10.0.0.1,ip6=auto", "description": "ip=10.9.9.9",
		},
		"[2001:db8::6] [BC:24:11:00:00:02]": {"net0": "name=eth0,hwaddr=BC:24:11:00:00:02,ip=dhcp,ip6=2001:db8::6/64,gw6=2001:db8::1"},
	} {
		if got := fmt.Sprint(config.StaticAddresses(), config.MACs()); got != want {
			t.Errorf("%v: %+v, want %s", config, got, want)
		}
	}
}

func TestACloudInitDriveIsKnownByItsName(t *testing.T) {
	for setting, want := range map[string]bool{
		"ide2: fast:vm-7-cloudinit,media=cdrom": true, "sata0: local:7/vm-7-cloudinit.qcow2": true, "ide0: fast:cloudinit": true,
		"ide2: local:iso/vm-7-cloudinit.iso,media=cdrom": false, "scsi0: cloudinit:vm-7-disk-0": false, "mp0: /srv/cloudinit,mp=/a": false,
	} {
		if got := guestconf.Parse(setting).HasCloudInit(); got != want {
			t.Errorf("%s: %t", setting, got)
		}
	}
}

// The fences judge a restore by the tags that Proxmox will read.
func TestTheLastLineThatIsNotIndentedCounts(t *testing.T) {
	if got := guestconf.Parse("tags: dev\n [older]\ntags: prod\n tags: dev\n")["tags"]; got != "prod" {
		t.Errorf("got %q", got)
	}
}
