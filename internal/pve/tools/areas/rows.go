package areas

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// extendRows adds fields to each of Proxmox's rows, and leaves the values that a row has as they are.
func extendRows(list jsontext.Value, fields func(row gjson.Result) map[string]any) (jsontext.Value, error) {
	rows, err := client.Decode[[]jsontext.Value](list)
	if err != nil {
		return nil, err
	}
	extended := make([][]byte, len(rows))
	for i, text := range rows {
		if extended[i] = text; text.Kind() != '{' {
			continue
		}
		row := shape.InPlace(text)
		added := maps.Clone(fields(row))
		maps.DeleteFunc(added, func(name string, _ any) bool { return row.Get(name).Exists() })
		object, err := json.Marshal(added)
		if err != nil {
			return nil, err
		}
		extended[i] = joinObjects(text, object)
	}
	return slices.Concat([]byte("["), bytes.Join(extended, []byte(",")), []byte("]")), nil
}

// joinObjects works on the text, since decoding every row of a list costs more than all else in its call.
func joinObjects(a, b []byte) []byte {
	first, second := bytes.TrimSpace(a[1:len(a)-1]), bytes.TrimSpace(b[1:len(b)-1])
	switch {
	case len(first) == 0:
		return b
	case len(second) == 0:
		return a
	}
	return slices.Concat([]byte("{"), first, []byte(","), second, []byte("}"))
}
