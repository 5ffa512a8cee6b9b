package changes

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// note is what a line of the cluster log says. A line of no known form has only its detail.
type note struct {
	// task is set where the line tells of its start or end, and login to the user who has logged in.
	task  pve.Task
	login string
	// kind is the type of task that does the same to the guest.
	kind   string
	guest  int
	detail string
}

func noteIn(message string) note {
	if rest, found := strings.CutPrefix(message, "starting task "); found {
		if task, err := pve.ParseUPID(rest); err == nil {
			return note{task: task}
		}
	}
	if rest, found := strings.CutPrefix(message, "end task "); found {
		upid, exit, _ := strings.Cut(rest, " ")
		if task, err := pve.ParseUPID(upid); err == nil {
			return note{task: task.Ended(client.Text(exit))}
		}
	}
	if catalog.Pattern("successful auth for user '*'|successful openid auth for user '*'").Matches(message) {
		return note{login: strings.Split(message, "'")[1]}
	}
	head, detail, _ := strings.Cut(message, ": ")
	at := strings.LastIndexByte(head, ' ') + 1
	guest, err := strconv.Atoi(head[at:])
	// Proxmox says VM of a container's deleted snapshot too, which does no harm where the task is known.
	kind := map[string]string{
		"update VM ": "qmconfig", "update CT ": "resize", "move disk VM ": "qmmove", "move volume CT ": "move_volume",
		"snapshot VM ": "qmsnapshot", "rollback snapshot VM ": "qmrollback", "delete snapshot VM ": "qmdelsnapshot",
		"snapshot container ": "vzsnapshot", "rollback snapshot LXC ": "vzrollback",
	}[head[:at]]
	if err != nil || kind == "" {
		return note{detail: message}
	}
	for _, verb := range []string{"resize ", "move "} {
		detail = strings.TrimPrefix(detail, verb)
	}
	return note{kind: kind, guest: guest, detail: detail}
}

func (n note) words(name func(id int) string) string {
	if n.kind == "" {
		return n.detail
	}
	return wordsFor(pve.Task{Type: n.kind, ID: strconv.Itoa(n.guest)}, n.detail, name)
}

// wordsFor says what a task does. One of an unknown type keeps Proxmox's name for it.
func wordsFor(task pve.Task, detail string, name func(id int) string) string {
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
	words := strings.TrimSpace(action + " " + object)
	if detail != "" {
		words += ": " + detail
	}
	return words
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
