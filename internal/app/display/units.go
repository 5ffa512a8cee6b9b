package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// units says what a tool's figures mean. Each field lists names, parted by blanks, which hold at any depth of the result.
// Proxmox gives one name several meanings: size counts bytes or replicas, and netin bytes or bytes a second.
// So a name has a unit only where it is listed for the tool, and the zero value gives none at all.
type units struct {
	bytes, bytesPerSecond, mebibytes string
	// fractions are parts of 1.
	fractions, percents string
	seconds             string
	// times are seconds since 1970, and expiries the same with 0 for never.
	times, expiries string
	// named says that a name which ends in a unit, such as free_gib, is one that this server chose.
	named bool
}

func unitsOf(definition *tool.Definition) *units {
	if definition.Generic {
		return &units{}
	}
	known := declaredUnits(definition.Name)
	known.named = true
	return known
}

func declaredUnits(tool string) *units {
	const (
		sizes   = "mem maxmem memhost disk maxdisk swap maxswap "
		traffic = "netin netout diskread diskwrite "
	)
	switch tool {
	case "list_nodes", "list_vms", "list_containers", "list_pool_members", "get_cluster_resources", "cluster_status":
		return &units{bytes: sizes + traffic, fractions: "cpu", seconds: "uptime"}
	case "get_vm_status", "get_container_status", "vm_status":
		return &units{bytes: sizes + traffic + "balloon balloon_min freemem actual free_mem max_mem total_mem rd_bytes wr_bytes", fractions: "cpu", seconds: "uptime"}
	case "node_stats":
		return &units{bytes: sizes, bytesPerSecond: traffic, fractions: "cpu", seconds: "uptime"}
	case "get_vm_rrd_data", "get_container_rrd_data", "get_node_rrd_data":
		return &units{
			bytes:          sizes + "arcsize memavailable memtotal memused roottotal rootused swaptotal swapused",
			bytesPerSecond: traffic, fractions: "cpu iowait", times: "time",
		}
	case "get_node_status":
		return &units{bytes: "total used free avail available shared", fractions: "cpu wait", seconds: "uptime"}
	case "get_vm_config", "get_container_config", "vm_config":
		return &units{mebibytes: "memory swap balloon", times: "snaptime"}
	case "list_storage", "get_storage_status":
		return &units{bytes: "total used avail"}
	case "get_storage_content", "list_backups", "preview_prune":
		return &units{bytes: "size used", times: "ctime"}
	case "get_node_disks":
		return &units{bytes: "size"}
	case "list_zfs_pools":
		return &units{bytes: "size alloc free", percents: "frag"}
	case "get_ceph_status", "list_ceph_osds", "list_ceph_pools":
		return &units{bytes: "bytes_avail bytes_total bytes_used data_bytes total_space", bytesPerSecond: "read_bytes_sec write_bytes_sec"}
	case "get_vm_filesystems", "get_vm_network_interfaces":
		return &units{bytes: "total-bytes used-bytes rx-bytes tx-bytes"}
	case "get_node_tasks", "get_task_status", "list_pbs_tasks":
		return &units{times: "starttime endtime"}
	case "list_snapshots", "list_vm_snapshots", "list_container_snapshots":
		return &units{times: "snaptime"}
	case "get_cluster_log", "get_ha_status", "get_cluster_backups":
		return &units{times: "time timestamp next-run"}
	case "get_replication_status":
		return &units{times: "last_sync last_try next_sync", seconds: "duration"}
	case "list_node_certificates":
		return &units{times: "notbefore notafter"}
	case "list_users", "create_api_token", "update_api_token":
		return &units{expiries: "expire"}
	case "list_pbs_snapshots": // Its backup-time stays a number, by which other tools take the snapshot.
		return &units{bytes: "size"}
	}
	return &units{}
}

// within gives the units under a member. What was sent to Proxmox is shown as it was sent.
func (u *units) within(name string) *units {
	if name == "requests" || name == "params" {
		return &units{}
	}
	return u
}

func (u *units) isTime(name string) bool { return among(name, u.times) || among(name, u.expiries) }

// word gives a plain value with its unit, if it has one. Proxmox sends some numbers as text.
func (u *units) word(name string, value gjson.Result) string {
	text := value.String()
	number, err := strconv.ParseFloat(text, 64)
	// Proxmox uses -1 for a figure that it lacks.
	if err != nil || !(number >= 0 && number < math.MaxInt64) {
		return text
	}
	switch {
	case among(name, u.bytes):
		return size(number)
	case among(name, u.bytesPerSecond):
		return size(number) + "/s"
	case among(name, u.mebibytes):
		return text + " MiB"
	case among(name, u.fractions):
		return fmt.Sprintf("%.1f%%", math.Round(number*1000)/10)
	case among(name, u.percents):
		return text + "%"
	case among(name, u.seconds):
		return span(number)
	case among(name, u.expiries) && number == 0:
		return "never"
	// Proxmox uses 0 and 1 for never and at once, which are no dates.
	case u.isTime(name) && number > 1:
		return time.Unix(int64(number), 0).Format("2006-01-02 15:04:05 MST")
	case u.named && value.Type == gjson.Number:
		return text + unitInName(name)
	}
	return text
}

func unitInName(name string) string {
	switch name[strings.LastIndex(name, "_")+1:] {
	case "pct", "percent":
		return "%"
	case "gib":
		return " GiB"
	case "mib":
		return " MiB"
	case "ms":
		return " ms"
	case "seconds":
		return " s"
	case "hours":
		return " h"
	case "days":
		return " d"
	}
	return ""
}

func size(bytes float64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%.0f B", bytes)
	}
	const prefixes = "KMGTPE"
	power := 0
	for bytes /= 1024; bytes >= 1023.95; bytes /= 1024 {
		power++
	}
	return fmt.Sprintf("%.1f %ciB", bytes, prefixes[power])
}

// span gives a length of time in its two largest units.
func span(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch whole := int64(seconds); {
	case whole >= day:
		return fmt.Sprintf("%dd %dh", whole/day, whole%day/hour)
	case whole >= hour:
		return fmt.Sprintf("%dh %dm", whole/hour, whole%hour/minute)
	case whole >= minute:
		return fmt.Sprintf("%dm %ds", whole/minute, whole%minute)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", seconds), ".0") + "s"
}
