package tasks

import (
	"cmp"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Words says what a task does, in the imperative, with its guests as name calls them. One of an unknown type keeps Proxmox's name for it.
func Words(task pve.Task, name func(id int) string) string {
	object, action := task.ID, cmp.Or(otherPhrases()[task.Type], task.Type)
	if guests := task.Guests(); len(guests) > 0 {
		object = name(guests[0])
		if len(guests) > 1 {
			object += " to " + name(guests[1])
		}
	}
	for prefix, kind := range map[string]pve.GuestType{"qm": pve.VM, "vz": pve.Container} {
		if rest, found := strings.CutPrefix(strings.Replace(task.Type, "qmigrate", "qmmigrate", 1), prefix); found && guestPhrases()[rest] != "" {
			action, object = guestPhrases()[rest], kind.Noun()+" "+object
		}
	}
	switch _, storage, _ := strings.Cut(task.ID, "@"); {
	case task.Type == "vzdump" && task.ID == "":
		object = "several guests"
	case task.Type == "imgdel" && task.Guest() != 0:
		object = "of " + object + " on " + storage
	case task.Type == "imgdel":
		object = "on " + cmp.Or(storage, task.ID)
	case task.Type == "srvreload" && task.ID == "networking":
		return "apply the network's settings"
	}
	return strings.TrimSpace(action + " " + object)
}

// guestPhrases go by the type of a task without its qm or vz.
var guestPhrases = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"start": "start", "stop": "stop", "reboot": "reboot", "reset": "reset", "pause": "pause", "suspend": "suspend", "resume": "resume",
		"create": "create", "restore": "restore", "clone": "clone", "migrate": "migrate", "snapshot": "snapshot", "mount": "mount",
		"shutdown": "shut down", "destroy": "delete", "config": "change", "template": "make a template of", "move": "move a disk of",
		"rollback": "roll back", "delsnapshot": "delete a snapshot of", "umount": "unmount",
	}
})

var otherPhrases = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"vzdump": "back up", "prunebackups": "prune backups", "resize": "enlarge a disk of", "move_volume": "move a disk of container",
		"push_file": "copy a file into container", "pull_file": "copy a file out of container",
		"hastart": "ask HA to start", "hastop": "ask HA to stop", "hashutdown": "ask HA to shut down", "hamigrate": "ask HA to migrate",
		"startall": "start the node's guests", "stopall": "stop the node's guests", "suspendall": "suspend the node's VMs", "migrateall": "migrate the node's guests",
		"bulk-start": "start several guests", "bulk-shutdown": "shut down several guests", "bulk-suspend": "suspend several VMs", "bulk-migrate": "migrate several guests",
		"imgdel": "delete a volume", "unknownimgdel": "delete a volume", "imgcopy": "upload or copy a file", "download": "download", "ociregistrypull": "download the image",
		"srvstart": "start the service", "srvstop": "stop the service", "srvrestart": "restart the service", "srvreload": "reload the service",
		"reloadnetworkall": "apply the SDN's settings", "wipedisk": "wipe the disk", "diskinit": "give a partition table to the disk",
		"dircreate": "create the directory storage", "lvmcreate": "create the volume group", "lvmthincreate": "create the thin pool", "zfscreate": "create the ZFS pool",
		"dirremove": "delete the directory storage", "lvmremove": "delete the volume group", "lvmthinremove": "delete the thin pool", "zfsremove": "delete the ZFS pool",
		"cephcreateosd": "create the Ceph OSD", "cephcreatemon": "create the Ceph monitor", "cephcreatemgr": "create the Ceph manager", "cephcreatemds": "create the Ceph MDS",
		"cephdestroyosd": "delete the Ceph OSD", "cephdestroymon": "delete the Ceph monitor", "cephdestroymgr": "delete the Ceph manager", "cephdestroymds": "delete the Ceph MDS",
		"cephcreatepool": "create the Ceph pool", "cephsetpool": "change the Ceph pool", "cephdestroypool": "delete the Ceph pool", "cephsetflags": "change Ceph's flags",
		"cephfscreate": "create the CephFS", "cephdestroyfs": "delete the CephFS",
		"acmenewcert": "order a certificate", "acmerenew": "renew the certificate", "acmerevoke": "revoke the certificate",
		"clustercreate": "create the cluster", "clusterjoin": "join a cluster", "auth-realm-sync": "sync the users of the realm",
	}
})
