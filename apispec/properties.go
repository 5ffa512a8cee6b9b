package apispec

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// ParseProperties reads a property string, k=v,k=v, as Proxmox does: a bare value goes to
// the default key, aliases are resolved, and booleans become 1 or 0. Values are not checked.
// Without Keys (or on a nil schema) every key passes, and a bare value gets the key "".
//
// The error names the first part that Proxmox would refuse, without quoting it. The map
// still holds all that could be read, unknown keys included, for callers that only look.
func (s *Schema) ParseProperties(value string) (map[string]string, error) {
	reader := propertyReader{found: map[string]string{}}
	if s != nil {
		reader.keys = s.Keys
	}
	var first error
	for part := range strings.SplitSeq(value, ",") {
		if strings.Trim(part, whiteSpace) != "" {
			first = cmp.Or(first, reader.read(part))
		}
	}
	return reader.found, first
}

type propertyReader struct {
	keys  map[string]*Schema
	found map[string]string
}

func (r propertyReader) read(part string) error {
	key, value, hasKey := strings.Cut(part, "=")
	if !hasKey {
		return r.readBare(part)
	}
	value = strings.TrimSuffix(value, "\n")
	if len(r.keys) == 0 {
		return r.set(key, value)
	}
	if key == "" || value == "" || strings.Contains(value, "\n") {
		return errors.New("has a part that is not of the form key=value")
	}
	schema := r.keys[key]
	switch {
	case schema == nil:
		r.found[key] = value
		return errors.New("has an unknown key; " + validNames(r.keys))
	case schema.Alias == "":
		return r.set(key, value)
	case schema.KeyAlias == "":
		return r.set(schema.Alias, value)
	}
	return cmp.Or(r.set(schema.KeyAlias, key), r.set(schema.Alias, value))
}

func (r propertyReader) readBare(value string) error {
	if len(r.keys) == 0 {
		return r.set("", value)
	}
	for key, schema := range r.keys {
		if schema.DefaultKey {
			return r.set(key, value)
		}
	}
	return errors.New("has a value without a key; " + validNames(r.keys))
}

// set keeps the later of two values, as do the releases that let an alias repeat its key.
func (r propertyReader) set(key, value string) error {
	schema := r.keys[key]
	if schema != nil && schema.Type == "boolean" {
		value = NormalizeBoolean(value)
	}
	_, repeated := r.found[key]
	r.found[key] = value
	switch {
	case !repeated:
		return nil
	case schema == nil:
		return errors.New("sets a key twice")
	}
	return errors.New("sets " + key + " twice")
}

// NormalizeBoolean turns the spellings that a property string allows into 1 or 0, and leaves other text alone.
func NormalizeBoolean(value string) string {
	switch strings.ToLower(strings.TrimSuffix(value, "\n")) {
	case "1", "on", "yes", "true":
		return "1"
	case "0", "off", "no", "false":
		return "0"
	}
	return value
}

func (s *Schema) checkProperties(value string) string {
	properties, err := s.ParseProperties(value)
	if err != nil {
		return err.Error()
	}
	given := make(url.Values, len(properties))
	for key, text := range properties {
		given.Set(key, text)
	}
	var messages []string
	for _, problem := range checkObject(s.Keys, given, false) {
		messages = append(messages, "key "+problem.String())
	}
	return strings.Join(messages, "; ")
}
