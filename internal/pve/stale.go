package pve

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// WithoutStale corrects the reply of GET /cluster/resources, which must hold the nodes' rows.
// For five minutes after a node has died, Proxmox lists its guests and storages as they last were.
// Such rows get the status unknown and lose their usage; names and sizes stay. offline holds the nodes that are.
func WithoutStale(resources jsontext.Value) (corrected jsontext.Value, offline map[string]bool) {
	rows, offline := shape.InPlace(resources), offlineIn(resources)
	if len(offline) == 0 || !rows.IsArray() {
		return resources, nil
	}
	return UnknownOn(offline, rows), offline
}

func offlineIn(resources jsontext.Value) map[string]bool {
	if !bytes.Contains(resources, []byte(`"offline"`)) {
		return nil
	}
	offline := map[string]bool{}
	for _, row := range shape.InPlace(resources).ForEach {
		if row.Get("status").Str == "offline" && row.Get("type").Str == "node" {
			offline[row.Get("node").Str] = true
		}
	}
	return offline
}

// UnknownOn corrects a list of resources, such as a pool's members, for the nodes that are offline.
func UnknownOn(offline map[string]bool, rows gjson.Result) jsontext.Value {
	var corrected []string
	for _, row := range rows.ForEach {
		corrected = append(corrected, unlessStale(offline, row))
	}
	return jsontext.Value(shape.ListOf(corrected...))
}

func unlessStale(offline map[string]bool, row gjson.Result) string {
	if len(offline) == 0 || !offline[row.Get("node").Str] || row.Get("type").Str == "node" {
		return row.Raw
	}
	usage := []string{"status", "uptime", "cpu", "mem", "memhost", "disk", "netin", "netout", "diskread", "diskwrite"}
	members := slices.DeleteFunc(shape.AppendMembers(nil, row.Raw), func(member shape.Member) bool { return slices.Contains(usage, member.Name) })
	return shape.ObjectOf(append(members, shape.Member{Name: "status", Value: strconv.Quote(Unknown)})...)
}
