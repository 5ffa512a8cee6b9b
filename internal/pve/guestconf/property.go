package guestconf

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Properties reads a property string without its schema, and so knows no aliases. The key "" stands for the bare value.
func Properties(text string) map[string]string {
	properties, _ := (*apispec.Schema)(nil).ParseProperties(text)
	return properties
}

// Property returns the value of a key in a property string, or else that of its alias.
func Property(text string, keyAndAliases ...string) (value string) {
	properties := Properties(text)
	for _, key := range keyAndAliases {
		value = cmp.Or(value, properties[key])
	}
	return value
}

// IsOn reads a boolean of a setting or a request.
func IsOn(value string) bool { return apispec.NormalizeBoolean(value) == "1" }

// WithProperty sets a key of a property string, or removes it where value is empty. The rest, such as a MAC address, stays.
func WithProperty(text, key, value string) string {
	if Property(text, key) == value {
		return text
	}
	items := slices.DeleteFunc(strings.Split(text, ","), func(item string) bool { return item == "" || strings.HasPrefix(item, key+"=") })
	if value != "" {
		items = append(items, key+"="+value)
	}
	return strings.Join(items, ",")
}

// PropertyParts writes keys as Proxmox does: the default key's bare value first, then the others in order.
func PropertyParts(schema *apispec.Schema, keys map[string]string) []string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if declared := schema.Keys[key]; key == "" || declared != nil && declared.DefaultKey && !strings.Contains(keys[key], "=") {
			parts = slices.Insert(parts, 0, keys[key])
		} else {
			parts = append(parts, key+"="+keys[key])
		}
	}
	return parts
}
