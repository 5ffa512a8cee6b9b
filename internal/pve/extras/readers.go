package extras

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/mcp"
)

func by(fixed mcp.Arguments, tools ...string) mcp.Reader {
	return mcp.Reader{Tools: tools, Fixed: fixed}
}

func resources() (cluster mcp.Resource, families []mcp.Resource) {
	cluster.Description = "The cluster's nodes and guests, with their state."
	cluster.Readers = []mcp.Reader{by(nil, "get_cluster_resources"), by(nil, "cluster_status")}
	return cluster, []mcp.Resource{
		{
			Name: "node", Title: "Node", Path: "nodes/{node}",
			Description: "A node's load, memory and disk use.",
			Readers:     []mcp.Reader{by(nil, "get_node_status"), by(nil, "node_stats")},
		},
		{
			Name: "guest_config", Title: "Guest settings", Path: "guests/{vmid}/config",
			Description: "A VM's or container's settings, by its id or name.",
			Readers:     []mcp.Reader{by(nil, "vm_config"), by(nil, "get_vm_config", "get_container_config")},
			Ambiguous:   "a VM and a container have this name; give the id",
		},
		{
			// Without the plus, the colons of a UPID would match only if escaped.
			Name: "task_log", Title: "Task log", Path: "tasks/{+upid}/log",
			Description: "The last 200 lines of a task's log.",
			Readers:     []mcp.Reader{by(mcp.Arguments{"tail": 200}, "get_task_log")},
		},
	}
}

func complete(argument, typed string) ([]mcp.Reader, func(gjson.Result) []string) {
	if argument == pve.ArgVMID {
		return completeGuest(typed)
	}
	// These arguments are named like their column, and like their type among the cluster's resources.
	lister, known := map[string]string{tool.ArgNode: "list_nodes", argStorage: "list_storage"}[argument]
	if !known {
		return nil, nil
	}
	readers := []mcp.Reader{by(nil, lister), by(mcp.Arguments{"type": argument}, "get_cluster_resources")}
	return readers, func(row gjson.Result) []string { return []string{row.Get(argument).Str} }
}

// completeGuest gives names, and ids once a digit is typed or for a guest that has no name.
func completeGuest(typed string) ([]mcp.Reader, func(gjson.Result) []string) {
	search := mcp.Arguments{tool.ArgFields: "name", tool.ArgLimit: 1000}
	if strings.ContainsFunc(typed, unicode.IsLetter) && !strings.ContainsAny(typed, ",:/") { // Addresses cost a request for each guest.
		search["query"] = typed + "*"
	}
	readers := []mcp.Reader{by(search, "find_guests"), by(mcp.Arguments{tool.ArgFields: "vmid,name"}, "list_vms", "list_containers")}
	return readers, func(row gjson.Result) []string {
		id, name := row.Get("vmid").String(), row.Get("name").String()
		if row.IsArray() {
			id, name = row.Get("0").String(), row.Get("1").String()
		}
		if typed == "" && name != "" {
			return []string{name}
		}
		return []string{name, id}
	}
}
