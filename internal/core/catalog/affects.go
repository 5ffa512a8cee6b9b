package catalog

import (
	"cmp"
	"strings"
)

// Reach is a way in which a write touches guests.
type Reach string

// The words of `affects`. docs/policy.md explains each.
const (
	ReachNone      Reach = "none"      // something that is not a guest
	ReachGuest     Reach = "guest"     // the guests that a parameter names
	ReachListed    Reach = "listed"    // the same, or every guest of the node or cluster where it names none
	ReachNode      Reach = "node"      // every guest of a node
	ReachCluster   Reach = "cluster"   // every guest
	ReachStorage   Reach = "storage"   // every guest with a volume on a storage
	ReachFolders   Reach = "folders"   // the guests whose files a storage's folders would expose or hide
	ReachVolume    Reach = "volume"    // the guest that owns a volume or backup
	ReachDisks     Reach = "disks"     // the owners of the volumes that disk settings name
	ReachSettings  Reach = "settings"  // the guest as it will be with its new name and tags
	ReachCreated   Reach = "created"   // the guest that is made or restored, and one that it replaces
	ReachClone     Reach = "clone"     // the source of a clone, and the copy
	ReachMoved     Reach = "moved"     // the guests named so far, as they will be on another node
	ReachSnapshot  Reach = "snapshot"  // the guest as a snapshot has it
	ReachBackup    Reach = "backup"    // the guests that vmid, pool, all and exclude select
	ReachBackupJob Reach = "job"       // the guests that a backup job selects, before and after
	ReachPool      Reach = "pool"      // the guests that join or leave a pool
	ReachTask      Reach = "task"      // the guest of a task
	ReachHAGroup   Reach = "ha-group"  // the guests of an HA group
	ReachHARule    Reach = "ha-rule"   // the guests of an HA rule
	ReachHAPlaces  Reach = "ha-places" // the guests named so far, on each node that HA may then choose
	ReachFirewall  Reach = "firewall"  // the guests whose firewall uses a security group, IP set or alias
)

// defaultParam returns the parameter that a reach reads unless the term names another; "" where it takes none.
func (r Reach) defaultParam() (param string, known bool) {
	switch r {
	case ReachNone, ReachCluster, ReachDisks, ReachSettings, ReachBackup, ReachHAPlaces, ReachFolders:
		return "", true
	case ReachGuest, ReachCreated:
		return "vmid", true
	case ReachListed:
		return "vms", true
	case ReachNode, ReachStorage, ReachVolume:
		return string(r), true
	case ReachClone:
		return "newid", true
	case ReachMoved:
		return "target", true
	case ReachSnapshot:
		return "snapname", true
	case ReachBackupJob:
		return "id", true
	case ReachPool:
		return "poolid", true
	case ReachTask:
		return "upid", true
	case ReachHAGroup:
		return "group", true
	case ReachHARule:
		return "rule", true
	case ReachFirewall:
		return "name", true
	}
	return "", false
}

// Effect is one term of `affects`, written as REACH or REACH:PARAMETER.
type Effect struct {
	Reach Reach
	Param string
}

// Effects returns the terms of Affects, in order, with their parameters filled in.
func (p *Policy) Effects() []Effect {
	effects := make([]Effect, len(p.Affects))
	for i, term := range p.Affects {
		word, param, _ := strings.Cut(term, ":")
		usual, _ := Reach(word).defaultParam()
		effects[i] = Effect{Reach: Reach(word), Param: cmp.Or(param, usual)}
	}
	return effects
}
