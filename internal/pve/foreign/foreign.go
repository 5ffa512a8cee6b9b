// Package foreign turns what Proxmox reads from an OVA or from ESXi into the settings of a new VM. It makes no request.
package foreign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// VM is the reply of import-metadata.
type VM struct {
	Settings guestconf.Config `json:"create-args"`
	// Disks holds a volume and perhaps its size, or 1 for an EFI disk that is to be made.
	Disks    map[string]jsontext.Value   `json:"disks"`
	NICs     map[string]guestconf.Config `json:"net"`
	Warnings []Warning                   `json:"warnings"`
}

// Warning is one of Proxmox's about the import.
type Warning struct {
	Type  client.Text `json:"type"`
	Key   client.Text `json:"key"`
	Value client.Text `json:"value"`
}

func (vm VM) warns(kind client.Text) bool {
	return slices.ContainsFunc(vm.Warnings, func(w Warning) bool { return w.Type == kind })
}

// Intact says that the reply has all its parts. One without its warnings would hide that the source runs.
func (vm VM) Intact() bool {
	return vm.Settings != nil && vm.NICs != nil && vm.Warnings != nil && !vm.warns("")
}

// Running says that ESXi has the VM running or suspended.
func (vm VM) Running() bool { return vm.warns("guest-is-running") }

// Packed says that its disks must be unpacked first, on a storage with files.
func (vm VM) Packed() bool { return vm.warns("ova-needs-extracting") }

// Size is that of all its disks, as far as it is known.
func (vm VM) Size() (bytes int64) {
	for _, disk := range vm.Disks {
		bytes += gjson.GetBytes(disk, "size").Int()
	}
	return bytes
}

// HasMACs says that its NICs come with addresses, as those of ESXi do.
func (vm VM) HasMACs() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(vm.NICs)), func(nic guestconf.Config) bool { return nic["macaddr"] != "" })
}

func (vm VM) windows() bool { return strings.HasPrefix(vm.Settings["ostype"], "w") }

// Name makes a host name of the VM's own, or else of another text. Proxmox leaves one from an OVA that it would itself refuse.
func (vm VM) Name(otherwise string) string {
	const longest = 63
	clean := func(text string) string {
		name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !gate.OnlyOf(string(r), "") }), "-")
		return strings.TrimRight(name[:min(len(name), longest)], "-")
	}
	own := vm.Settings["name"]
	if labels := strings.Split(own, "."); !slices.ContainsFunc(labels, func(label string) bool { return label == "" || clean(label) != label }) {
		return own
	}
	return cmp.Or(clean(own), clean(otherwise), "imported")
}

// Mapping says where the VM's parts go.
type Mapping struct {
	Storage, Bridge string
	VLAN            int
	// NewMACs leaves out the addresses that ESXi gave the NICs.
	NewMACs bool
	// SATA moves the SCSI disks to that bus, for which every system has a driver.
	SATA bool
}

// Map gives the settings of the new VM, without its name, and what its owner should know of them.
func (vm VM) Map(to Mapping) (settings guestconf.Config, notes []string, err error) {
	settings = maps.Clone(vm.Settings)
	maps.DeleteFunc(settings, func(key, value string) bool { return value == "" || key == "name" })
	disks := 0
	for key, disk := range vm.Disks {
		switch volume := gjson.GetBytes(disk, "volid").Str; {
		case key == "efidisk0":
			settings[key] = to.Storage + ":1,efitype=4m"
		case volume == "" || strings.Contains(volume, ","):
			return nil, nil, gate.Refusef("Proxmox cannot import the disk %s, whose file has no name or one with a comma; rename it at the source", key)
		default:
			settings[key], disks = to.Storage+":0,import-from="+volume, disks+1
		}
	}
	if disks == 0 {
		return nil, nil, gate.Refusef("Proxmox finds no disk in the source, so an import would make an empty VM")
	}
	for key, nic := range vm.NICs {
		value := "model=" + cmp.Or(nic["model"], "e1000") + ",bridge=" + to.Bridge
		if !to.NewMACs {
			value = guestconf.WithProperty(value, "macaddr", nic["macaddr"])
		}
		if settings[key] = value; to.VLAN != 0 {
			settings[key] += ",tag=" + strconv.Itoa(to.VLAN)
		}
	}
	if to.SATA {
		err = toSATA(settings)
	}
	return settings, append(vm.Notes(), vm.chooseController(settings)...), err
}

func toSATA(settings guestconf.Config) error {
	const ports = 6
	order := strings.Split(guestconf.Property(settings["boot"], "order"), ";")
	for _, key := range settings.Keys("scsi") {
		port := 0
		for settings[fmt.Sprint("sata", port)] != "" {
			port++
		}
		if port >= ports {
			return gate.Refusef("SATA has only %d ports, and the source has more drives; leave sata out", ports)
		}
		moved := fmt.Sprint("sata", port)
		settings[moved] = settings[key]
		if delete(settings, key); slices.Contains(order, key) {
			order[slices.Index(order, key)] = moved
			settings["boot"] = "order=" + strings.Join(order, ";")
		}
	}
	return nil
}

// chooseController does for an OVA, which names none, what Proxmox does for ESXi: its default is one that UEFI cannot boot from.
func (vm VM) chooseController(settings guestconf.Config) (notes []string) {
	switch uefi := settings["bios"] == "ovmf"; {
	case len(settings.Keys("scsi")) == 0:
		return nil
	case settings["scsihw"] != "":
	case uefi && vm.windows():
		settings["scsihw"] = "pvscsi"
	case uefi, settings["ostype"] == "l26":
		settings["scsihw"] = "virtio-scsi-single"
	}
	return []string{fmt.Sprintf("its SCSI disks are on the controller %s; a system without that driver, as Windows often is, finds no boot disk, and sata=true avoids that",
		cmp.Or(settings["scsihw"], "lsi"))}
}

// Notes puts Proxmox's warnings into plain words.
func (vm VM) Notes() (notes []string) {
	for _, w := range vm.Warnings {
		switch w.Type {
		case "guest-is-running", "ova-needs-extracting": // The import sees to these.
		case "efi-state-lost":
			notes = append(notes, "its UEFI boot entries and keys do not come along; if it does not boot, choose its boot loader in the firmware's menu")
		case "cdrom-image-ignored":
			notes = append(notes, fmt.Sprintf("the CD drive %s is empty, as its image is not copied", w.Key))
		case "nvme-unsupported":
			notes = append(notes, fmt.Sprintf("Proxmox has no virtual NVMe, so %s is on another bus, and has another name inside the VM", w.Key))
		case "ovmf-with-lsi-unsupported":
			notes = append(notes, fmt.Sprintf("UEFI cannot boot from its LSI controller, so it has %s in its place", w.Value))
		case "serial-port-socket-only":
			notes = append(notes, fmt.Sprintf("the serial port %s is a socket on the node, whatever it was connected to", w.Key))
		default:
			notes = append(notes, "Proxmox warns: "+strings.Join(strings.Fields(string(w.Type+" "+w.Key+" "+w.Value)), " "))
		}
	}
	return notes
}
