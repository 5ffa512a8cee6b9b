package sim

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// ForeignVM is a VM of another hypervisor, as Proxmox reads it.
type ForeignVM struct {
	// Settings are those for a new VM, such as name, memory and bios.
	Settings Settings
	// Disks maps settings such as scsi0 to sizes. The file of each is named after its setting.
	Disks map[string]int64
	// NICs have a model, and on ESXi a macaddr.
	NICs    map[string]Settings
	Running bool
	// Warnings are further ones, each with a type and perhaps a key and a value.
	Warnings []Settings
}

// Appliance is a Linux VM with one disk and one NIC.
func Appliance(name string) *ForeignVM {
	return &ForeignVM{
		Settings: Settings{"name": name, "cores": "2", "memory": "2048", "ostype": "l26", "boot": "order=scsi0"},
		Disks:    map[string]int64{"scsi0": 16 * GiB}, NICs: map[string]Settings{"net0": {"model": "vmxnet3"}},
	}
}

// AddForeign adds an OVA such as import/a.ova, or to a storage of ESXi a VM such as ha-datacenter/datastore1/a/a.vmx.
func (st *Storage) AddForeign(name, node string, vm *ForeignVM) *Volume {
	format := strings.TrimPrefix(path.Ext(name), ".")
	return st.AddVolume(Volume{ID: st.ID + ":" + name, Node: node, Content: "import", Format: format, Size: either(format == "vmx", int64(0), GiB), Foreign: vm})
}

// foreignDisk is the id of a disk: inside an OVA, or beside a .vmx.
func (v *Volume) foreignDisk(key string) string {
	return either(v.Format == "ova", v.ID, path.Dir(v.ID)) + "/" + key + ".vmdk"
}

// findForeignDisk gives the source that holds a disk, and the disk's size.
func (s *State) findForeignDisk(id, node string) (*Storage, *Volume, int64) {
	for _, st := range s.Storages {
		for _, v := range where(st.Volumes, func(v *Volume) bool { return v.Foreign != nil && v.isOn(node) }) {
			for key, size := range v.Foreign.Disks {
				if v.foreignDisk(key) == id {
					return st, v, size
				}
			}
		}
	}
	return nil, nil, 0
}

// checkUnpacking wants a storage with files and VM disks for a disk inside an OVA: the one that is named, or else the OVA's own.
func (c *call) checkUnpacking(d drive) error {
	st, v, _ := c.state.findForeignDisk(d.options["import-from"], c.node.Name)
	if v == nil || v.Format != "ova" {
		return nil
	}
	param := d.key
	if named := c.text("import-working-storage"); named != "" {
		if param, st = "import-working-storage", c.state.Storage(named); st == nil {
			return fail("storage '%s' does not exist", named)
		}
	}
	if !st.holdsFiles() || !slices.Contains(st.Content, "images") {
		return badParam(param, "import working storage '%s' does not support 'images' content type or is not file based.", st.ID)
	}
	return c.require(st.aclPath(), "Datastore.AllocateSpace")
}

func readImportMetadata(c *call, st *Storage) (any, error) {
	v := st.volume(st.ID+":"+c.text("volume"), c.node.Name)
	if v == nil || v.Foreign == nil {
		return nil, fail("invalid format")
	}
	if err := c.checkAccessTo(st, v); err != nil {
		return nil, err
	}
	vm, disks, warnings := v.Foreign, object{}, []Settings{}
	for key, size := range vm.Disks {
		disks[key] = object{"volid": v.foreignDisk(key), "size": size}
	}
	if v.Format == "ova" {
		warnings = append(warnings, Settings{"type": "ova-needs-extracting"})
	}
	if vm.Settings["bios"] == "ovmf" {
		disks["efidisk0"], warnings = 1, append(warnings, Settings{"type": "efi-state-lost", "key": "bios", "value": "ovmf"})
	}
	if warnings = append(warnings, vm.Warnings...); vm.Running {
		warnings = append(warnings, Settings{"type": "guest-is-running"})
	}
	return object{
		"type": "vm", "source": either(st.Type == "esxi", "esxi", c.text("volume")), "create-args": maps.Clone(vm.Settings), "disks": disks, "net": vm.NICs, "warnings": warnings,
	}, nil
}
