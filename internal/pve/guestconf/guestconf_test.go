package guestconf_test

import (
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
