package areas

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// extendRows adds fields to each of Proxmox's rows, and leaves the values that a row has as they are.
func extendRows(list jsontext.Value, fields func(row gjson.Result) []shape.Member) (jsontext.Value, error) {
	if list.Kind() != '[' {
		_, err := client.Decode[[]struct{}](list) // It words what came in place of a list, and takes null for an empty one.
		return jsontext.Value("[]"), err
	}
	var rows []string
	for _, row := range shape.InPlace(list).ForEach {
		if row.IsObject() {
			row.Raw = extendRow(row.Raw, fields(row)...)
		}
		rows = append(rows, row.Raw)
	}
	return jsontext.Value(shape.ListOf(rows...)), nil
}

// extendRow does not decode the row, since that costs more than all else in the call of a long list.
func extendRow(row string, fields ...shape.Member) string {
	for _, field := range fields {
		if field.Value != "" && !gjson.Get(row, field.Name).Exists() {
			row, _ = sjson.SetRaw(row, field.Name, field.Value) // The names are ours, and plain words.
		}
	}
	return row
}

func membersOf(fields map[string]any) []shape.Member {
	return shape.AppendMembers(nil, string(tool.Value(fields).Data))
}
