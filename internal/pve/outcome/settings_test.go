package outcome

import "testing"

func TestWhatFulfilsASettingBeyondItsSchema(t *testing.T) {
	for _, test := range []struct {
		name, asked, held string
		fulfilled, known  bool
	}{
		{"scsi1", "local:8,format=qcow2", "local:100/vm-100-disk-1.qcow2,size=8G", true, true},
		{"scsi1", "local:8", "shared:vm-100-disk-1,size=8G", false, true},
		{"ide2", "local:cloudinit", "local:100/vm-100-cloudinit.qcow2,media=cdrom", true, true},
		{"macro", "ssh", "SSH", true, true},
		{"scsi1", "local:vm-100-disk-1,ssd=1", "local:vm-100-disk-1", false, false},
		// A PCI address only looks like a storage and a size.
		{"hostpci0", "01:00.0", "01:00.1", false, false},
	} {
		if fulfilled, known := (settings{}).Fulfils(test.name, test.asked, test.held); known != test.known || known && fulfilled != test.fulfilled {
			t.Errorf("%s: %s held as %s: fulfilled %v, known %v", test.name, test.asked, test.held, fulfilled, known)
		}
	}
}
