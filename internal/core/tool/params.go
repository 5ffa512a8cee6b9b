package tool

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Params are free-form Proxmox parameters in wire form. They arrive as a string that holds a JSON object.
type Params url.Values

// UnmarshalText reads the JSON object.
func (p *Params) UnmarshalText(text []byte) (err error) {
	*p, err = parseParams(string(text))
	return err
}

// parseParams drops nulls, which unset nothing in Proxmox, repeats the key of a list, and writes
// an inner object as a property string. Its error completes a sentence about the argument.
func parseParams(text string) (Params, error) {
	object := gjson.Parse(text)
	if !object.IsObject() || !jsontext.Value(text).IsValid() {
		return nil, errors.New(`must be a JSON object, such as {"cores":2}`)
	}
	params := Params{}
	for name, value := range object.ForEach {
		values, ok := wireValues(value)
		if !ok {
			return nil, fmt.Errorf("must hold plain values, lists of them or objects of them without commas, which %q is not", shape.Shorten(name.Str, 64))
		}
		if len(values) > 0 {
			params[name.Str] = values
		}
	}
	return params, nil
}

// wireValues converts a JSON value into what Proxmox reads in a form.
func wireValues(value gjson.Result) (values []string, ok bool) {
	for _, item := range value.Array() {
		switch {
		case item.IsArray():
			return nil, false
		case item.IsObject():
			var pairs []string
			for key, member := range item.ForEach {
				if member.Type == gjson.JSON || strings.Contains(member.Str, ",") || strings.ContainsAny(key.Str, ",=") {
					return nil, false
				}
				if member.Type != gjson.Null {
					pairs = append(pairs, key.Str+"="+WireScalar(member))
				}
			}
			slices.Sort(pairs)
			values = append(values, strings.Join(pairs, ","))
		case item.Type != gjson.Null:
			values = append(values, WireScalar(item))
		}
	}
	return values, true
}

// WireScalar is a plain JSON value as Proxmox reads it in a form.
func WireScalar(value gjson.Result) string {
	switch value.Type {
	case gjson.True:
		return "1"
	case gjson.False:
		return "0"
	default:
		return scalarText(value)
	}
}

// Shown is wire-form parameters as a result shows them: a repeated key is a list, any other a string.
type Shown url.Values

// MarshalJSON writes the object.
func (s Shown) MarshalJSON() ([]byte, error) {
	object := make(map[string]jsontext.Value, len(s))
	for name, values := range s {
		object[name] = encodeWire(values)
	}
	return encode(object), nil
}

func encodeWire(values []string) jsontext.Value {
	if len(values) == 1 {
		return encode(values[0])
	}
	return encode(values)
}
