package inventory

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

func TestAVolumeIsLookedForAmongFew(t *testing.T) {
	for name, want := range map[string]string{
		"backup/vm/100/2026-01-01T00:00:00Z":                  "backup 100",
		"backup/vzdump-lxc-200-2026_01_01-00_00_00.tar.zst":   "backup 200",
		"backup/vzdump-qemu-7-2026_01_01-00_00_00.vma.zst":    "backup ",
		"backup/renamed.vma.zst":                              "backup ",
		"iso/vm-100-installer.iso":                            "iso ",
		"import/appliance.ova/100/disk.vmdk":                  "import ",
		"vm-104-disk-1":                                       " 104",
		"base-9000-disk-0/vm-104-disk-0":                      " 104",
		"104/vm-105-disk-0.qcow2":                             " 104",
		"9000/base-9000-disk-0.qcow2/104/vm-104-disk-0.qcow2": " 104",
		"0.0.1.scsi-36001405":                                 " ",
	} {
		if listing := ListingOf("pve1", "store:"+name); listing.Content+" "+gate.Text(listing.VMID) != want {
			t.Errorf("%s is looked for in %+v, want %q", name, listing, want)
		}
	}
}
