package inventory

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// WithoutStale corrects the reply of GET /cluster/resources, which must hold the nodes' rows.
// For five minutes after a node has died, Proxmox lists its guests and storages as they last were.
// Such rows get the status unknown and lose their usage; names and sizes stay. offline holds the nodes that are.
func WithoutStale(resources jsontext.Value) (corrected jsontext.Value, offline map[string]bool) {
	if !bytes.Contains(resources, []byte(`"offline"`)) {
		return resources, nil
	}
	rows, offline := shape.InPlace(resources), map[string]bool{}
	for _, row := range rows.ForEach {
		if row.Get("status").Str == "offline" && row.Get("type").Str == "node" {
			offline[row.Get("node").Str] = true
		}
	}
	if len(offline) == 0 || !rows.IsArray() {
		return resources, nil
	}
	return UnknownOn(offline, rows), offline
}

// UnknownOn corrects a list of resources, such as a pool's members, for the nodes that are offline.
func UnknownOn(offline map[string]bool, rows gjson.Result) jsontext.Value {
	corrected := append(make(jsontext.Value, 0, len(rows.Raw)), '[')
	for _, row := range rows.ForEach {
		if len(corrected) > 1 {
			corrected = append(corrected, ',')
		}
		if offline[row.Get("node").Str] && row.Get("type").Str != "node" {
			corrected = append(corrected, unknownRow(row)...)
		} else {
			corrected = append(corrected, row.Raw...)
		}
	}
	return append(corrected, ']')
}

func unknownRow(row gjson.Result) string {
	usage := []string{"status", "uptime", "cpu", "mem", "memhost", "disk", "netin", "netout", "diskread", "diskwrite"}
	members := []string{`"status":"` + Unknown + `"`}
	for name, value := range row.ForEach {
		if !slices.Contains(usage, name.Str) {
			members = append(members, name.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}
