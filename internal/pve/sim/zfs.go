package sim

import (
	"fmt"
	"slices"
)

// ZFSPool is a pool of a node's disks.
type ZFSPool struct {
	// Health is ONLINE, DEGRADED, FAULTED and so on.
	Name, Health string
	Size, Used   int64
	// Devices form one mirror. Faulted names those that have failed.
	Devices, Faulted []string
}

// ZFSDamage is what only the detail of a pool shows. The pool stays ONLINE with any of it.
type ZFSDamage struct {
	DataErrors int
	// ChecksumErrors is by device.
	ChecksumErrors map[string]int
	// Spares holds the state of each spare device, such as AVAIL or UNAVAIL.
	Spares map[string]string
}

func listZFSPools(c *call) (any, error) {
	return each(c.node.ZFSPools, func(p ZFSPool) object {
		return object{"name": p.Name, "health": p.Health, "size": p.Size, "alloc": p.Used, "free": p.Size - p.Used, "frag": 4, "dedup": 1}
	}), nil
}

func readZFSPool(c *call) (any, error) {
	at := slices.IndexFunc(c.node.ZFSPools, func(p ZFSPool) bool { return p.Name == c.text("name") })
	if at < 0 {
		return nil, fail("command '/sbin/zpool status -P %s' failed: exit code 1", c.text("name"))
	}
	p := c.node.ZFSPools[at]
	damage := c.node.ZFSDamage[p.Name]
	vdev := func(name, state string, children ...object) object {
		row := object{"name": name, "state": state, "read": 0, "write": 0, "cksum": 0, "msg": "", "leaf": bit(children == nil)}
		if children != nil {
			row["children"] = children
		}
		return row
	}
	var devices []object
	for _, device := range p.Devices {
		row := vdev(device, "ONLINE")
		row["cksum"] = damage.ChecksumErrors[device]
		if slices.Contains(p.Faulted, device) {
			row["state"], row["read"], row["msg"] = "FAULTED", 17, "too many errors"
		}
		devices = append(devices, row)
	}
	children := []object{vdev(p.Name, p.Health, vdev("mirror-0", p.Health, devices...))}
	var spares []object
	for device, state := range damage.Spares {
		spares = append(spares, object{"name": device, "state": state, "msg": "", "leaf": 1})
	}
	if spares != nil {
		children = append(children, object{"name": "spares", "msg": "", "leaf": 0, "children": spares})
	}
	dataErrors := "No known data errors"
	if damage.DataErrors > 0 {
		dataErrors = fmt.Sprintf("%d data errors, use '-v' for a list", damage.DataErrors)
	}
	return object{
		"name": p.Name, "state": p.Health, "leaf": 0, "errors": dataErrors, "children": children,
		"scan": fmt.Sprintf("scrub repaired 0B in 00:41:07 with %d errors", damage.DataErrors),
	}, nil
}
