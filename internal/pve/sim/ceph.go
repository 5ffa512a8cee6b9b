package sim

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

const cephID = "6f1c2a9e-3b0d-4c57-8e21-5a7d90c4b3f6"

// Ceph is the cluster's own Ceph.
type Ceph struct {
	// Checks are the health checks that fail. None is HEALTH_OK.
	Checks         []CephCheck
	OSDs, OSDsDown int
	Total, Used    int64
	// OSDsOut lists the numbers of those that are marked out.
	OSDsOut []int
	// Flags lists those that are set, such as noout.
	Flags []string
	Pools Sections
	// Version is that of every daemon, and 19.2.3 where it is empty. OSDVersion takes its place for the OSDs.
	Version, OSDVersion string
	// Global holds what differs from the usual keys of that section of ceph.conf, such as ms-bind-ipv6. An empty value takes a key away.
	Global Settings
	// Degraded counts the placement groups that lack a copy. NeverRecovers keeps all so after a node's reboot.
	Degraded      int
	NeverRecovers bool

	recoversAt time.Time
}

// CephCheck is a failing health check, such as OSD_DOWN.
type CephCheck struct {
	// Severity is HEALTH_WARN or HEALTH_ERR.
	Name, Severity, Message string
}

// onCeph makes a handler that fails where Ceph is not installed.
var onCeph = on(func(c *call) (*Ceph, error) {
	return orElse(c.state.Ceph, fail("binary not installed: /usr/bin/ceph-mon"))
})

// daemon adds a version to the metadata of one.
func (ceph *Ceph) daemon(row object, own string) object {
	version := cmp.Or(own, ceph.Version, "19.2.3")
	name := map[string]string{"17": "quincy", "18": "reef", "19": "squid", "20": "tentacle"}[version[:2]]
	row["ceph_version"], row["ceph_version_short"], row["ceph_release"] = "ceph version "+version+" ("+digestOf(version)+") "+name+" (stable)", version, name
	return row
}

// readCephValues knows only the section global, and leaves out a key that is not set.
func readCephValues(c *call, ceph *Ceph) (any, error) {
	global := Settings{"fsid": cephID, "mon-host": strings.Join(each(c.state.Nodes, func(n *Node) string { return n.IP }), " ")}
	maps.Copy(global, ceph.Global)
	found := object{}
	for _, wanted := range c.list("config-keys") {
		if key, isGlobal := strings.CutPrefix(strings.ReplaceAll(wanted, "_", "-"), "global:"); isGlobal {
			setIf(found, key, global[key])
		}
	}
	return either(len(found) > 0, object{"global": found}, object{}), nil
}

func readCephStatus(c *call, ceph *Ceph) (any, error) {
	health, checks := "HEALTH_OK", object{}
	for _, check := range ceph.Checks {
		checks[check.Name] = object{"severity": check.Severity, "muted": false, "summary": object{"message": check.Message, "count": 1}, "detail": []object{{"message": check.Message}}}
		if health != "HEALTH_ERR" {
			health = check.Severity
		}
	}
	var monitors []object
	var quorum []string
	for rank, n := range page(c.state.Nodes, 0, 3) {
		monitors = append(monitors, object{"name": n.Name, "rank": rank, "addr": n.IP + ":6789/0"})
		if !n.Offline {
			quorum = append(quorum, n.Name)
		}
	}
	const placementGroups = 129
	down, degraded := ceph.OSDsDown, ceph.Degraded
	for id := range ceph.OSDs - ceph.OSDsDown {
		down += bit(c.state.Nodes[id%len(c.state.Nodes)].Offline)
	}
	if down > 0 || c.now.Before(ceph.recoversAt) || ceph.NeverRecovers && !ceph.recoversAt.IsZero() {
		degraded = placementGroups
	}
	states := where([]object{{"state_name": "active+clean", "count": placementGroups - degraded}, {"state_name": "active+undersized+degraded", "count": degraded}},
		func(state object) bool { return state["count"] != 0 })
	return object{
		"fsid": cephID, "health": object{"status": health, "checks": checks, "mutes": []any{}},
		"quorum_names": quorum, "monmap": object{"epoch": 3, "mons": monitors}, "mgrmap": object{"available": true, "active_name": c.state.Nodes[0].Name},
		"osdmap": object{"epoch": 212, "num_osds": ceph.OSDs, "num_up_osds": ceph.OSDs - down, "num_in_osds": ceph.OSDs - len(ceph.OSDsOut), "num_remapped_pgs": 0},
		"pgmap": object{
			"num_pgs": placementGroups, "pgs_by_state": states,
			"bytes_total": ceph.Total, "bytes_used": ceph.Used, "bytes_avail": ceph.Total - ceph.Used, "data_bytes": ceph.Used / 3,
		},
	}, nil
}
