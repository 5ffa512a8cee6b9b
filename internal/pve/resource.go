package pve

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Unknown is the status of a guest, node or storage of which the cluster has no current statistics.
const Unknown = "unknown"

// Resource is a row of /cluster/resources, of any type. /nodes and a node's lists of guests have the same fields.
type Resource struct {
	VMID     client.Int  `json:"vmid,omitzero"`
	Name     client.Text `json:"name,omitzero"`
	Type     client.Text `json:"type,omitzero"`
	Node     client.Text `json:"node"`
	Status   client.Text `json:"status"`
	Template client.Bool `json:"template,omitzero"`
	Lock     client.Text `json:"lock,omitzero"`
	Uptime   client.Int  `json:"uptime,omitzero"`
	Pool     client.Text `json:"pool,omitzero"`
	Tags     client.Text `json:"tags,omitzero"`
	// HAState is there for every resource of HA. It is null for one that was added without a state, until the manager has taken it up.
	HAState    jsontext.Value `json:"hastate,omitzero"`
	CPU        client.Float   `json:"cpu,omitzero"`
	MaxCPU     client.Float   `json:"maxcpu,omitzero"`
	Mem        client.Int     `json:"mem,omitzero"`
	MaxMem     client.Int     `json:"maxmem,omitzero"`
	Disk       client.Int     `json:"disk,omitzero"`
	MaxDisk    client.Int     `json:"maxdisk,omitzero"`
	Storage    client.Text    `json:"storage,omitzero"`
	PluginType client.Text    `json:"plugintype,omitzero"`
	Content    client.Text    `json:"content,omitzero"`
	Shared     client.Bool    `json:"shared,omitzero"`

	nodeOffline bool
}

// ResourceIn reads one row. What it returns does not point into the text, and so keeps no reply in memory.
func ResourceIn(row string) (Resource, error) { return client.Decode[Resource]([]byte(row)) }

// EachResource reads a list row by row, as one may take megabytes. Stale rows come as WithoutStale leaves them.
// A list that lacks the nodes' rows needs the nodes for that.
func EachResource(list jsontext.Value, nodes Nodes, visit func(Resource)) error {
	offline := nodes.Offline()
	if nodes == nil {
		offline = offlineIn(list)
	}
	rows := jsontext.NewDecoder(bytes.NewBuffer(list), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	opening, err := rows.ReadToken()
	if opening.Kind() != '[' {
		_, err := client.Decode[[]Resource](list) // It words what came in place of a list, and takes null for an empty one.
		return err
	}
	var row Resource
	for err == nil {
		if rows.PeekKind() == ']' {
			return nil
		}
		start := rows.InputOffset()
		row = Resource{}
		if err = json.UnmarshalDecode(rows, &row); err == nil && offline[string(row.Node)] {
			row, err = ResourceIn(unlessStale(offline, gjson.ParseBytes(bytes.TrimLeft(list[start:rows.InputOffset()], ", \t\r\n"))))
			row.nodeOffline = true
		}
		if err == nil {
			visit(row)
		}
	}
	_, worded := client.Decode[[]Resource](list)
	return cmp.Or(worded, err)
}

// GuestsIn counts the guests of a list without reading it, so that a slice of them need not grow.
func GuestsIn(list jsontext.Value) int { return bytes.Count(list, []byte(`"vmid"`)) }

// AsGuest says false for the row of anything else, and for one that lacks the guest's id or node.
func (r Resource) AsGuest() (Guest, bool) {
	guest := Guest{ID: int(r.VMID), Type: GuestType(r.Type), Node: string(r.Node), Name: string(r.Name), NodeOffline: r.nodeOffline}
	return guest, guest.ID != 0 && guest.Node != "" && (guest.Type == VM || guest.Type == Container)
}

// AsNode reads a node's row.
func (r Resource) AsNode() Node {
	return Node{
		Name: string(r.Node), Status: cmp.Or(string(r.Status), Unknown), CPU: float64(r.CPU), CPUs: float64(r.MaxCPU),
		Mem: int64(r.Mem), MaxMem: int64(r.MaxMem), Disk: int64(r.Disk), MaxDisk: int64(r.MaxDisk),
	}
}
