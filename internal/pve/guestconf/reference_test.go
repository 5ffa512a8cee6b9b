package guestconf

import (
	"slices"
	"testing"
)

func TestReferencesIncludeTheSavedMemory(t *testing.T) {
	config := Config{"scsi0": "nas:9000/base-9000-disk-0.qcow2/100/vm-100-disk-0.qcow2,size=8G", "scsi1": "/dev/sdb", "vmstate": "lvm:vm-100-state-x", "vmstatestorage": "lvm"}
	var names []string
	for _, reference := range config.References() {
		names = append(names, reference.Storage+" "+reference.Name())
	}
	if want := []string{"nas vm-100-disk-0.qcow2", "lvm vm-100-state-x"}; !slices.Equal(names, want) {
		t.Errorf("references are %q, want %q", names, want)
	}
}

func TestPathsLeadToAVolume(t *testing.T) {
	for _, test := range []struct {
		key, value, name string
		want             bool
	}{
		{"scsi0", "/dev/zvol/tank/vm-100-disk-1-part1", "vm-100-disk-1", true},
		{"scsi0", "/dev/zvol/tank/vm-100-disk-10", "vm-100-disk-1", false},
		{"args", "-hda /dev/pve/vm-100-disk-10 -hdb /dev/pve/vm-100-disk-1", "vm-100-disk-1", true},
		{"scsi0", "/mnt/btrfs/images/100/vm-100-disk-1/disk.raw", "vm-100-disk-1.raw", true},
		{"scsi0", "rbd:guests/vm-100-disk-1:conf=/etc/ceph/ceph.conf", "vm-100-disk-1", true},
		{"dev0", "/dev/mapper/pve-vm--100--disk--1", "vm-100-disk-1", true},
		{"scsi0", "nas:9000/base-9000-disk-0.qcow2/100/vm-100-disk-0.qcow2", "base-9000-disk-0.qcow2", true},
		{"scsi0", "nas:100/vm-100-disk-0.qcow2", "vm-100-disk-0.qcow2", false},
		{"description", "was on /dev/pve/vm-100-disk-1", "vm-100-disk-1", false},
	} {
		if got := (Config{test.key: test.value}).Paths().LeadTo(test.name); got != test.want {
			t.Errorf("%s: %s leads to %s: %v", test.key, test.value, test.name, got)
		}
	}
}
