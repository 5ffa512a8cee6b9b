// Package ceph reads what Proxmox tells of its own Ceph. It makes no request.
package ceph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// Absent recognises how a node says that it has no Ceph.
func Absent(err error) bool {
	return err != nil && tasklog.Says(err.Error(), "binary not installed", "not initialized", "configuration not enabled")
}

// Status is the reply of ceph/status.
type Status struct {
	Health struct {
		Status client.Text `json:"status"`
	} `json:"health"`
	Quorum   []client.Text `json:"quorum_names"`
	Monitors struct {
		All []struct{} `json:"mons"`
	} `json:"monmap"`
	OSDs struct {
		Up *client.Int `json:"num_up_osds"`
		In *client.Int `json:"num_in_osds"`
	} `json:"osdmap"`
	Groups struct {
		Count  *client.Int `json:"num_pgs"`
		States []struct {
			Name  client.Text `json:"state_name"`
			Count client.Int  `json:"count"`
		} `json:"pgs_by_state"`
	} `json:"pgmap"`
}

// Unclean says why Ceph lacks some of its redundancy, or nothing. A warning of another kind, such as that of a flag, does not count.
func (s Status) Unclean() string {
	if s.Health.Status == "" || len(s.Quorum) == 0 || s.OSDs.Up == nil || s.OSDs.In == nil || s.Groups.Count == nil {
		return "its status lacks figures"
	}
	var faults []string
	if s.Health.Status != "HEALTH_OK" && s.Health.Status != "HEALTH_WARN" {
		faults = append(faults, string(s.Health.Status))
	}
	if missing := len(s.Monitors.All) - len(s.Quorum); missing > 0 {
		faults = append(faults, fmt.Sprintf("%d monitor(s) out of quorum", missing))
	}
	if down := *s.OSDs.In - *s.OSDs.Up; down > 0 {
		faults = append(faults, fmt.Sprintf("%d OSD(s) down", down))
	}
	unclean := *s.Groups.Count
	for _, state := range s.Groups.States {
		if words := strings.Split(string(state.Name), "+"); slices.Contains(words, "active") && slices.Contains(words, "clean") && !slices.Contains(words, "stale") {
			unclean -= state.Count
		}
	}
	if unclean > 0 {
		faults = append(faults, fmt.Sprintf("%d placement group(s) not active and clean", unclean))
	}
	return strings.Join(faults, ", ")
}

// Daemon is one of which Ceph can say whether it may stop.
type Daemon struct{ Service, ID string }

func (d Daemon) String() string { return d.Service + "." + d.ID }

// DaemonsOn lists a node's from the reply of GET /cluster/ceph/metadata.
func DaemonsOn(metadata gjson.Result, node string) (daemons []Daemon) {
	for service, key := range map[string]string{"mon": "name", "mds": "name", "osd": "id"} {
		for _, daemon := range metadata.Get(service).ForEach {
			if pve.SameNode(daemon.Get("hostname").Str, node) {
				daemons = append(daemons, Daemon{service, daemon.Get(key).String()})
			}
		}
	}
	slices.SortFunc(daemons, func(a, b Daemon) int { return strings.Compare(a.String(), b.String()) })
	return daemons
}
