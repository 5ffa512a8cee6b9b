package pve_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

const (
	start     = "POST /nodes/{node}/qemu/{vmid}/status/start "
	configure = "PUT /nodes/{node}/qemu/{vmid}/config "
	create    = "POST /nodes/{node}/qemu "
	clone     = "POST /nodes/{node}/qemu/{vmid}/clone "
	stopAll   = "POST /nodes/{node}/stopall "
	backup    = "POST /nodes/{node}/vzdump "
	prune     = "DELETE /nodes/{node}/storage/{storage}/prunebackups "
	remove    = "DELETE /nodes/{node}/storage/{storage}/content/{volume} node=pve1 storage=local "
	stopTask  = "DELETE /nodes/{node}/tasks/{upid} "

	web = "node=pve1 vmid=100 "
)

func upid(node, kind, id string) string {
	return "node=" + node + " upid=UPID:" + node + ":00001000:00002000:69000000:" + kind + ":" + id + ":root@pam:"
}

func parseRequest(t *testing.T, request string) (*catalog.Operation, url.Values) {
	t.Helper()
	words, params := strings.Fields(request), url.Values{}
	operation := generated.Catalog().Find(words[0] + " " + words[1])
	if operation == nil {
		t.Fatalf("%s: no such operation", request)
	}
	for _, pair := range words[2:] {
		name, value, _ := strings.Cut(pair, "=")
		params.Add(name, value)
	}
	return operation, params
}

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
		"local:100/vm-100-disk-0.qcow2":                              {100},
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
		if got, _ := pve.Named(parseRequest(t, remove+"volume="+volume)); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", volume, got, want)
		}
	}
}
