package fence_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func TestNamed(t *testing.T) {
	for _, test := range []struct {
		request         string
		targets, others []int
	}{
		{start + web, []int{100}, nil},
		{stopAll + "vms=100,201", []int{100, 201}, nil},
		{stopAll + "node=pve1", nil, nil},
		{stopAll + "vms=web", nil, nil},
		{"POST /nodes/{node}/qemu/{vmid}/move_disk target-vmid=200 " + web, []int{100}, []int{200}},
		{create + "vmid=150 archive=pbs:backup/vm/200/new", []int{150}, []int{200}},
		{create + "vmid=100 archive=pbs:backup/vm/100/new", []int{100}, nil},
		{configure + web + "description=vm-900-disk-0 scsi0=lvm:vm-200-disk-0 scsi1=lvm:vm-200-disk-1 scsi2=lvm:0,import-from=lvm:vm-110-disk-0", []int{100}, []int{200, 110}},
		{clone + web + "newid=150", []int{100}, nil},
		{backup + "vmid=100,101", []int{100, 101}, nil},
		{prune + "vmid=101", []int{101}, nil},
		{"PUT /pools poolid=lab vms=200", []int{200}, nil},
		{stopTask + upid("pve1", "vzstart", "101"), []int{101}, nil},
		{stopTask + upid("pve1", "cephdestroyosd", "101"), nil, nil},
		{"POST /nodes/{node}/status node=pve1", nil, nil},
	} {
		targets, others := pve.Named(parseRequest(t, test.request))
		if !slices.Equal(targets, test.targets) || !slices.Equal(others, test.others) {
			t.Errorf("%s: %v and %v, want %v and %v", test.request, targets, others, test.targets, test.others)
		}
	}
}

func TestAVolumesNameTellsItsOwners(t *testing.T) {
	for volume, want := range map[string][]int{
		"lvm:vm-100-disk-0":                                          {100},
		"vm-100-state-before":                                        {100},
		"zfs:subvol-101-disk-0":                                      {101},
		"zfs:basevol-900-disk-0/subvol-101-disk-0":                   {101},
		"lvm:base-900-disk-0":                                        {900},
		"local:100/any.qcow2":                                        {100},
		"local:100/vm-200-disk-0.raw":                                {100, 200},
		"local:900/base-900-disk-0.qcow2/100/vm-100-disk-0.qcow2":    {100},
		"local:backup/vzdump-qemu-100-2026_03_01-02_00_00.vma.zst":   {100},
		"local:backup/vzdump-openvz-101-2014_03_01-02_00_00.tar.lzo": {101},
		"pbs:backup/ct/101/2026-03-01T02:00:00Z":                     {101},
		"backup/vm/100/2026-03-01T02:00:00Z":                         {100},
		"local:iso/vm-100-disk-0.iso":                                nil,
		"local:vztmpl/100/debian.tar.zst":                            nil,
		"local:backup/100/vm-100-disk-0":                             nil,
		"local:32":                                                   nil,
	} {
		if got, _ := pve.Named(parseRequest(t, remove+"volume="+volume)); !slices.Equal(slices.Compact(got), want) {
			t.Errorf("%s: %v, want %v", volume, got, want)
		}
	}
}
