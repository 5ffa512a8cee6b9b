package areas

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// extendRows adds fields to each of Proxmox's rows, and leaves the values that a row has as they are.
func extendRows(list jsontext.Value, fields func(row gjson.Result) map[string]any) (jsontext.Value, error) {
	rows, err := client.Decode[[]jsontext.Value](list)
	if err != nil {
		return nil, err
	}
	extended := make([]string, len(rows))
	for i, text := range rows {
		row := shape.InPlace(text)
		if extended[i] = row.Raw; row.IsObject() {
			extended[i] = extendRow(row, fields(row))
		}
	}
	return jsontext.Value(shape.ListOf(extended...)), nil
}

// extendRow does not decode the row, since that costs more than all else in the call of a long list.
func extendRow(row gjson.Result, fields map[string]any) string {
	members := shape.AppendMembers(make([]shape.Member, 0, 32), row.Raw)
	for name, value := range shape.InPlace(tool.Value(fields).Data).ForEach {
		if !slices.ContainsFunc(members, func(member shape.Member) bool { return member.Name == name.Str }) {
			members = append(members, shape.Member{Name: name.Str, Value: value.Raw})
		}
	}
	return shape.ObjectOf(members...)
}
