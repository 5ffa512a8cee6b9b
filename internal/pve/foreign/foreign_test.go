package foreign_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/foreign"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

func TestNameIsAHostName(t *testing.T) {
	for own, want := range map[string]string{
		"mail.example": "mail.example", "-vm1.0-": "vm1-0", "a..b": "a-b", "": "My-Appliance-2", "...": "My-Appliance-2", strings.Repeat("a", 70): strings.Repeat("a", 63),
	} {
		if got := (foreign.VM{Settings: guestconf.Config{"name": own}}).Name("My Appliance (2) ü"); got != want {
			t.Errorf("%q becomes %q, want %q", own, got, want)
		}
	}
}

func TestAnOVAGetsAControllerThatItsFirmwareBootsFrom(t *testing.T) {
	for _, test := range []struct{ bios, system, want string }{{"ovmf", "win11", "pvscsi"}, {"ovmf", "other", "virtio-scsi-single"}, {"", "l26", "virtio-scsi-single"}, {"", "win7", ""}} {
		vm := foreign.VM{Settings: guestconf.Config{"bios": test.bios, "ostype": test.system}, Disks: map[string]jsontext.Value{"scsi0": jsontext.Value(`{"volid":"a:import/b.ova/c.vmdk"}`)}}
		if settings, _, err := vm.Map(foreign.Mapping{}); err != nil || settings["scsihw"] != test.want {
			t.Errorf("%v: %v, %v", test, settings, err)
		}
	}
}

func TestAFileNameCannotAddKeysToADisk(t *testing.T) {
	vm := foreign.VM{Settings: guestconf.Config{}, Disks: map[string]jsontext.Value{"scsi0": jsontext.Value(`{"volid":"esxi:a/b/c,cache=unsafe,serial=.vmdk"}`)}}
	if _, _, err := vm.Map(foreign.Mapping{}); err == nil {
		t.Error("it is taken")
	}
}
