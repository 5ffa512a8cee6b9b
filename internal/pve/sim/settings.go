package sim

import (
	"crypto/sha1" //nolint:gosec // Proxmox's digests are SHA-1.
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Settings are the keys of a configuration file or section, with values in wire form.
type Settings map[string]string

// Section is a named part of a configuration file, such as a backup job or an HA rule.
type Section struct {
	ID       string
	Settings Settings
}

// Sections is a configuration file.
type Sections []*Section

// Find returns the section with that id, or nil.
func (s Sections) Find(id string) *Section {
	return find(s, func(section *Section) bool { return section.ID == id })
}

// Add appends a section.
func (s *Sections) Add(id string, settings Settings) {
	*s = append(*s, &Section{ID: id, Settings: settings})
}

// Remove drops the section with that id, if there is one.
func (s *Sections) Remove(id string) { *s = without(*s, s.Find(id)) }

func (s Sections) digest() string {
	return digestOf(each(s, func(section *Section) any { return *section })...)
}

// digestOf changes whenever its arguments do. They must hold no pointers.
func digestOf(parts ...any) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, parts...))) //nolint:gosec // See the import.
}

func (s Settings) list(key string) []string { return apispec.SplitList(s[key]) }

func (s Settings) number(key string, fallback int) int { return numberOr(s[key], fallback) }

func numberOr(text string, fallback int) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return fallback
	}
	return n
}

// arraySeparator joins the items of an array parameter in Settings.
const arraySeparator = "\x00"

// settings collects a request's parameters, but for path values, delete, digest and those named.
func (c *call) settings(except ...string) Settings {
	except = slices.Concat(except, c.op.PathParams(), []string{"delete", "digest"})
	settings := Settings{}
	for name, values := range c.params {
		if !slices.Contains(except, name) {
			settings[name] = strings.Join(values, arraySeparator)
		}
	}
	return settings
}

// updated returns settings as a PUT leaves them.
func (c *call) updated(settings Settings, except ...string) Settings {
	next := c.settings(except...)
	deleted := apispec.SplitList(strings.Join(c.params["delete"], ","))
	for key, value := range settings {
		if _, set := next[key]; !set && !slices.Contains(deleted, key) {
			next[key] = value
		}
	}
	return next
}

// checkDigest refuses a write that was prepared against another state of a file.
func (c *call) checkDigest(current string) error {
	return failIf(!c.admits("digest", current), "detected modified configuration - file changed by other user? Try again.")
}

// typed renders settings as Proxmox reads them back, by the parameters of the operation that
// writes them: integers and booleans become numbers, and all else, fractions too, stays text.
func (c *call) typed(writer string, settings Settings) object {
	op := c.operation(writer)
	rendered := object{}
	for key, value := range settings {
		rendered[key] = value
		switch schema := op.Param(key); {
		case schema == nil:
		case schema.Type == "array":
			rendered[key] = strings.Split(value, arraySeparator)
		case schema.Type == "integer" || schema.Type == "boolean":
			if n, err := strconv.ParseInt(value, 10, 64); err == nil {
				rendered[key] = n
			}
		}
	}
	return rendered
}

// properties splits a property string. A bare value has the key "".
func properties(value string) Settings {
	parsed := Settings{}
	for part := range strings.SplitSeq(value, ",") {
		if key, value, ok := strings.Cut(part, "="); ok {
			parsed[key] = value
		} else if part != "" {
			parsed[""] = part
		}
	}
	return parsed
}

// property reads the first of the keys that a property string has.
func property(value string, keys ...string) string {
	for part := range strings.SplitSeq(value, ",") {
		key, value, ok := strings.Cut(part, "=")
		if !ok {
			key, value = "", part
		}
		if slices.Contains(keys, key) {
			return value
		}
	}
	return ""
}

// propertyString joins properties as Proxmox does: the leading key, then the rest in order.
func (s Settings) propertyString(leading string) string {
	var parts []string
	for _, key := range sortedKeys(s) {
		part := strings.TrimPrefix(key+"="+s[key], "=")
		if key == leading {
			parts = slices.Insert(parts, 0, part)
		} else {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ",")
}

// truthy reads a boolean inside a property string.
func truthy(value string) bool {
	return value == "1" || value == "on" || value == "yes" || value == "true"
}

// inFamily reports whether a key is one of the families followed by a number, as net0 is of net.
func inFamily(key string, families ...string) bool {
	family := strings.TrimRight(key, "0123456789")
	return family != key && slices.Contains(families, family)
}

// keysOf returns the keys of the numbered families, sorted.
func (s Settings) keysOf(families ...string) []string {
	return where(sortedKeys(s), func(key string) bool { return inFamily(key, families...) })
}

// commandLine writes settings as a task's log repeats them, each after a blank.
func (s Settings) commandLine(dashes string) string {
	var line strings.Builder
	for _, key := range sortedKeys(s) {
		line.WriteString(" " + dashes + key + " " + s[key])
	}
	return line.String()
}
