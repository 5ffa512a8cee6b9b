package sim

import (
	"fmt"
	"slices"
)

func (ceph *Ceph) markOSD(id int, out bool) error {
	if id < 0 || id >= ceph.OSDs {
		return fail("no such OSD '%d'", id)
	}
	ceph.OSDsOut = withIf(ceph.OSDsOut, id, out)
	return nil
}

// readOSDTree deals the OSDs to the nodes in turn. The last ones are those that are down.
func readOSDTree(c *call, ceph *Ceph) (any, error) {
	var hosts []object
	for i, n := range c.state.Nodes {
		var osds []object
		for id := i; id < ceph.OSDs; id += len(c.state.Nodes) {
			in, size, used := bit(!slices.Contains(ceph.OSDsOut, id)), ceph.Total/int64(ceph.OSDs), ceph.Used/int64(ceph.OSDs)
			osds = append(osds, object{
				"id": fmt.Sprint(id), "name": fmt.Sprint("osd.", id), "type": "osd", "leaf": 1, "host": n.Name, "device_class": "ssd", "osdtype": "bluestore",
				"status": either(id < ceph.OSDs-ceph.OSDsDown, "up", "down"), "in": in, "reweight": in, "crush_weight": float64(size) / float64(TiB), "pgs": 43 * in,
				"total_space": size, "bytes_used": used, "percent_used": 100 * float64(used) / float64(max(size, 1)), "commit_latency_ms": 2, "apply_latency_ms": 2,
			})
		}
		hosts = append(hosts, object{"id": fmt.Sprint(-3 - 2*i), "name": n.Name, "type": "host", "leaf": 0, "children": osds})
	}
	return object{"root": object{"leaf": 0, "children": []object{{"id": "-1", "name": "default", "type": "root", "leaf": 0, "children": hosts}}}}, nil
}

func listCephFlags(c *call, ceph *Ceph) (any, error) {
	return each(c.operation("GET /cluster/ceph/flags/{flag}").Params["flag"].Enum, func(flag string) object {
		return object{"name": flag, "description": "The flag " + flag + ".", "value": bit(slices.Contains(ceph.Flags, flag))}
	}), nil
}

func setCephFlag(c *call, ceph *Ceph) (any, error) {
	ceph.Flags = withIf(ceph.Flags, c.text("flag"), c.flag("value"))
	return nil, nil
}

func setCephFlags(c *call, ceph *Ceph) (any, error) {
	return c.startTask(job{kind: "cephsetflags", finish: func(*Task) error {
		for flag := range c.params {
			ceph.Flags = withIf(ceph.Flags, flag, c.flag(flag))
		}
		return nil
	}})
}

// readCephMetadata has a monitor on each node, and the OSDs as readOSDTree deals them.
func readCephMetadata(c *call, ceph *Ceph) (any, error) {
	monitors, osds := object{}, []object{}
	for _, n := range c.state.Nodes {
		monitors[n.Name+"@"+n.Name] = ceph.daemon(object{"name": n.Name, "hostname": n.Name}, "")
	}
	for id := range ceph.OSDs {
		osds = append(osds, ceph.daemon(object{"id": id, "hostname": c.state.Nodes[id%len(c.state.Nodes)].Name}, ceph.OSDVersion))
	}
	return object{"mon": monitors, "osd": osds, "mgr": object{}, "mds": object{}, "node": object{}}, nil
}

// checkCephSafety takes each host for a failure domain: a daemon is needed while another host, or an OSD of one, is down.
func checkCephSafety(c *call, ceph *Ceph) (any, error) {
	safe := !slices.ContainsFunc(c.state.Nodes, func(n *Node) bool { return n.Offline })
	for down := ceph.OSDs - ceph.OSDsDown; down < ceph.OSDs && c.text("service") == "osd"; down++ {
		safe = safe && down%len(c.state.Nodes) == c.number("id", 0)%len(c.state.Nodes)
	}
	return object{"safe": safe}, nil
}
