package pvesim

import "slices"

func zfsRoutes() routes {
	return routes{
		"GET " + nodePath + "/disks/zfs/{name}": readZFSPool,
	}
}

func readZFSPool(c *call) (any, error) {
	at := slices.IndexFunc(c.node.ZFSPools, func(p ZFSPool) bool { return p.Name == c.text("name") })
	if at < 0 {
		return nil, fail("command '/sbin/zpool status -P %s' failed: exit code 1", c.text("name"))
	}
	p := c.node.ZFSPools[at]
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
		if slices.Contains(p.Faulted, device) {
			row["state"], row["read"], row["msg"] = "FAULTED", 17, "too many errors"
		}
		devices = append(devices, row)
	}
	return object{
		"name": p.Name, "state": p.Health, "leaf": 0, "errors": "No known data errors", "scan": "scrub repaired 0B in 00:41:07 with 0 errors",
		"children": []object{vdev(p.Name, p.Health, vdev("mirror-0", p.Health, devices...))},
	}, nil
}
