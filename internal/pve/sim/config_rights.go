package sim

import "cmp"

// checkSettings wants the rights to set each key, and to use the storages and bridges that they name.
func (c *call) checkSettings(g *Guest, settings Settings) error {
	for _, key := range sortedKeys(settings) {
		err := c.checkKeyPrivilege(g, key, settings[key])
		switch {
		case err != nil:
		case key == "startup" && g.Type == QEMU:
			err = c.require("/", "Sys.Modify")
		case inFamily(key, "net"):
			err = c.checkBridge(settings[key])
		case isDriveKey(key) || key == "cdrom":
			err = c.checkDriveAccess(g, parseDrive(key, settings[key]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) checkDriveAccess(g *Guest, d drive) error {
	source := d.options["import-from"]
	_, isNew := d.newSize()
	switch {
	case (d.isHostPath() || (drive{volume: source}).isHostPath()) && !c.caller.isRoot():
		return fail("Only root can pass arbitrary filesystem paths.")
	case d.volume == "cdrom":
		return c.require("/", "Sys.Console")
	case d.storage() == "":
		return nil
	case !isNew:
		return c.checkVolumeAccess(d.volume, g)
	case source != "" && d.volume != d.storage()+":0":
		return badParam(d.key, "'import-from' requires special syntax - use <storage ID>:0,import-from=<source>")
	}
	return firstError(c.checkAllocation(d.storage(), g.Node, g), c.checkVolumeAccess(source, g), c.checkUnpacking(d))
}

// checkAllocation wants the right to make a guest's disks on a storage, and then a storage that takes them on that node.
func (c *call) checkAllocation(storage, node string, g *Guest) error {
	_, unusable := c.state.storageFor(storage, node, g.contentType())
	return firstError(c.require("/storage/"+storage, "Datastore.AllocateSpace"), unusable)
}

// checkKeyPrivilege accepts the privilege on the guest or, while it is being created, on its pool.
func (c *call) checkKeyPrivilege(g *Guest, key, value string) error {
	// A new VM's drives are checked against their storages only.
	isNewDrive := g.Type == QEMU && c.state.Guests[g.ID] == nil && (key == "cdrom" || isDriveKey(key))
	if c.caller.isRoot() || isNewDrive {
		return nil
	}
	privileges, err := pick(g.Type, vmKeyPrivileges, containerKeyPrivileges)(key, value)
	// A right on the pool does not count for tags.
	if err != nil || g.Pool != "" && key != "tags" && c.may("/pool/"+g.Pool, privileges...) {
		return err
	}
	return c.require(g.aclPath(), privileges...)
}

// vmKeyPrivileges returns the privileges of which a key takes one, or the refusal where it takes root.
func vmKeyPrivileges(key, value string) ([]string, error) {
	var privilege string
	switch {
	case key == "cdrom", isDriveKey(key) && parseDrive(key, value).isCDROM():
		privilege = "VM.Config.CDROM"
	case isDriveKey(key), oneOf(key, "boot bootdisk vmstatestorage"):
		privilege = "VM.Config.Disk"
	case isCloudInitKey(key):
		return []string{"VM.Config.Cloudinit", "VM.Config.Network"}, nil
	case inFamily(key, "net"):
		privilege = "VM.Config.Network"
	case inFamily(key, "numa"), oneOf(key, "cores cpu cpulimit cpuunits numa smp sockets vcpus"):
		privilege = "VM.Config.CPU"
	case oneOf(key, "memory balloon shares allow-ksm"):
		privilege = "VM.Config.Memory"
	case oneOf(key, "acpi hotplug kvm machine scsihw smbios1 tablet vga watchdog audio0 rng0"), inFamily(key, "virtiofs"),
		inFamily(key, "serial") && cmp.Or(value, "socket") == "socket",
		inFamily(key, "usb", "hostpci") && (value == "" || property(value, "mapping") != "" || property(value, "", "host") == "spice"):
		privilege = "VM.Config.HWType"
	case oneOf(key, "agent autostart bios description keyboard localtime migrate_downtime migrate_speed name onboot ostype protection reboot startdate startup tags tdf template"):
		privilege = "VM.Config.Options"
	case key == "freeze":
		privilege = "VM.PowerMgmt"
	case inFamily(key, "serial", "usb"):
		return nil, fail("only root can set '%s' config for real devices", key)
	case inFamily(key, "hostpci"):
		return nil, fail("only root can set '%s' config for non-mapped devices", key)
	default:
		return nil, fail("only root can set '%s' config", key)
	}
	return []string{privilege}, nil
}

func containerKeyPrivileges(key, value string) ([]string, error) {
	privilege := "VM.Config.Options"
	switch {
	case isDriveKey(key) && parseDrive(key, value).isHostPath():
		return nil, forbidden("mount point type bind is only allowed for root@pam")
	case isDriveKey(key):
		privilege = "VM.Config.Disk"
	case inFamily(key, "dev"):
		return nil, forbidden("configuring device passthrough is only allowed for root@pam")
	case key == "hookscript":
		return nil, forbidden("changing the hookscript is only allowed for root@pam")
	case key == "features":
		for feature := range properties(value) {
			if feature != "nesting" {
				return nil, forbidden("changing feature flags (except nesting) is only allowed for root@pam")
			}
		}
		privilege = "VM.Allocate"
	case oneOf(key, "cores cpulimit cpuunits"):
		privilege = "VM.Config.CPU"
	case oneOf(key, "memory swap"):
		privilege = "VM.Config.Memory"
	case inFamily(key, "net"), oneOf(key, "hostname nameserver searchdomain"):
		privilege = "VM.Config.Network"
	}
	return []string{privilege}, nil
}
