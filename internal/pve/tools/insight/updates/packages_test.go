package updates

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func TestNewerKernel(t *testing.T) {
	for _, test := range []struct {
		running   string
		installed []string
		want      string
		known     bool
	}{
		{"6.8.12-9-pve", []string{"proxmox-kernel-6.8.12-9-pve-signed", "proxmox-kernel-6.8.12-10-pve-signed"}, "6.8.12-10-pve", true},
		{"6.14.8-2-pve", []string{"proxmox-kernel-6.14.8-2-pve", "proxmox-kernel-6.8.12-15-pve", "pve-kernel-5.15.158-2-pve"}, "", true},
		{"6.14.11-4-bpo12-pve", []string{"proxmox-kernel-6.14.11-4-pve-signed"}, "6.14.11-4-pve", true},
		{"6.14.11-4-pve", []string{"proxmox-kernel-6.14.11-4-bpo12-pve-signed"}, "", true},
		{"6.8.12-9-pve", []string{"proxmox-kernel-6.8.12-9-pve", "proxmox-kernel-6.14", "proxmox-kernel-helper", "proxmox-kernel-6.14.8-2-pve-signed-template"}, "", true},
		{"6.8.12-9-pve", []string{"proxmox-kernel-helper"}, "", false},
		{"6.1.0-37-amd64", []string{"proxmox-kernel-6.8.12-9-pve"}, "", false},
	} {
		h := host{status: inventory.NodeStatus{System: client.Text("Linux " + test.running + " #1 SMP")}}
		for _, name := range test.installed {
			h.core = append(h.core, debianPackage{Name: client.Text(name), State: "Installed"})
		}
		if got, known := h.newerKernel(); got != test.want || known != test.known {
			t.Errorf("%s with %q: %q, known %t", test.running, test.installed, got, known)
		}
	}
}

func TestWhatCountsAsAFixOfDebian(t *testing.T) {
	pending := packages{
		{Name: "openssl", Origin: "Debian", Installed: "3.0.16-1~deb12u1", Newest: "3.0.17-1~deb12u2"},
		{Name: "sudo", Origin: "Debian", Installed: "1.9.13p3-1+deb12u9", Newest: "1.9.13p3-1+deb12u10"},
		{Name: "sudo", Origin: "Debian", Installed: "1.9.13p3-1+deb12u9", Newest: "1.9.13p3-1+deb12u10"},
		{Name: "rebuilt", Origin: "Debian", Installed: "5.2.15-2+b7", Newest: "5.2.15-2+b8"},
		{Name: "patched", Origin: "Proxmox", Installed: "2.06-13+deb12u1+pmx1", Newest: "2.06-13+deb12u1+pmx2"},
		{Name: "dependency", Origin: "Debian", Newest: "1.0-1+deb12u1"},
		{Name: "pinned-back", Origin: "Debian", Installed: "1:1.0-1", Newest: "2.0-1+deb12u1"},
	}
	if got := pending.names(debianPackage.debianFix); !slices.Equal(got, []string{"openssl", "sudo"}) {
		t.Errorf("fixes are %q", got)
	}
}

func TestMachineVersion(t *testing.T) {
	for settings, want := range map[string]string{
		"ostype: l26":                                            "",
		"machine: q35":                                           "",
		"machine: type=pc-q35-5.2,viommu=intel":                  "5.2",
		"machine: pc-2.11":                                       "2.11",
		"machine: pc-i440fx-9.2+pve1\nostype: win11":             "9.2",
		"machine: pc-q35-8.1\nrunningmachine: pc-q35-5.0+pve0":   "5.0",
		"ostype: w2k8":                                           "5.1",
		"ostype: win10\nmachine: q35\nmeta: creation-qemu=9.0.2": "5.1",
		"ostype: win10\nmeta: creation-qemu=10.0.2,ctime=1":      "",
	} {
		if got := machineVersion(guestconf.Parse(settings)); got != want {
			t.Errorf("%q: %q, want %q", settings, got, want)
		}
	}
}
