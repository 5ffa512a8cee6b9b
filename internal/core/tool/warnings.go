package tool

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// withWarnings adds what the call has been warned of to its data, as the last member.
func (r *Runtime) withWarnings(result Result, warnings []string) Result {
	const most = 12
	data := shape.InPlace(result.Data)
	if len(warnings) == 0 || !data.IsObject() {
		return result
	}
	shown := make([]string, min(len(warnings), most))
	for i := range shown {
		shown[i] = r.sentence(warnings[i], maxHint)
	}
	if len(warnings) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(warnings)-most))
	}
	// The members come from valid JSON, and the buffer takes any write.
	var object bytes.Buffer
	encoder := jsontext.NewEncoder(&object, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	_ = encoder.WriteToken(jsontext.BeginObject)
	for name, value := range data.ForEach {
		_ = encoder.WriteToken(jsontext.String(name.Str))
		_ = encoder.WriteValue(jsontext.Value(value.Raw))
	}
	_ = encoder.WriteToken(jsontext.String("warnings"))
	_ = encoder.WriteValue(encode(shown))
	_ = encoder.WriteToken(jsontext.EndObject)
	result.Data = bytes.TrimSpace(object.Bytes())
	return result
}
