package importer

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// direction says whether Proxmox enforces a schema. It never does for what it returns, so
// there the bounds and defaults are left out.
type direction bool

const (
	sent     direction = true
	returned direction = false
)

func (c *converter) schema(o *object, dir direction) *apispec.Schema {
	s := &apispec.Schema{
		Type: o.text("type"),
		// Old releases mark keys of which one is enough as a group.
		Optional: o.flag("optional") || o.has("group"),
		// Perl lists many enums in the order of a hash, which changes from one release to the next.
		Enum:       slices.Compact(slices.Sorted(slices.Values(o.texts("enum")))),
		DefaultKey: o.flag("default_key"),
		Alias:      o.text("alias"),
		KeyAlias:   o.text("keyAlias"),
	}
	switch s.Type {
	case "", "string", "integer", "number", "boolean", "array", "object", "null":
	case "any":
		s.Type = ""
	default:
		c.unknown.add(o.place, "the type %q", s.Type)
		s.Type = ""
	}
	if o.has("items") {
		s.Items = c.schema(o.child("items"), dir)
	}
	if _, described := o.take("additionalProperties").(map[string]any); described {
		s.Items = c.schema(o.child("additionalProperties"), dir)
	}
	s.Fields = c.members(o, dir)
	c.dialect.composition(s, o, dir)
	slices.SortStableFunc(s.Variants, func(a, b *apispec.Schema) int { return slices.Compare(a.ForTypes, b.ForTypes) })
	if dir == sent {
		c.constrain(s, o)
	}
	o.finish(
		"description", "verbose_description", "format_description", "typetext", "title", "renderer", "links", // for people
		"min", "max", "group", // never enforced, or read above
		"minimum", "maximum", "minLength", "maxLength", "pattern", "requires", "default", // left out of what is returned
	)
	return s
}

func (c *converter) schemas(place string, described map[string]any, dir direction) map[string]*apispec.Schema {
	schemas := make(map[string]*apispec.Schema, len(described))
	for name, value := range described {
		schema := c.schema(c.object(place+" > "+name, value), dir)
		if family, ok := strings.CutSuffix(name, apispec.FamilySuffix); ok {
			if schema.MaxIndex = highestIndex(family); schema.MaxIndex == nil && dir == sent {
				c.unchecked.add(place, "the highest index of %s", name)
			}
		}
		schemas[name] = schema
	}
	return schemas
}

func (c *converter) constrain(s *apispec.Schema, o *object) {
	s.Minimum, s.Maximum = o.number("minimum"), o.number("maximum")
	s.MinLength, s.MaxLength = o.length("minLength"), o.length("maxLength")
	s.Requires = o.text("requires")
	if written := o.text("pattern"); written != "" {
		var ok bool
		if s.Pattern, ok = c.dialect.pattern(written); !ok {
			c.unchecked.add(o.place, "the pattern %s, which Go cannot express,", written)
		}
	}
	s.Default = literalDefault(s, o.take("default"))
}

// literalDefault keeps a default only if it is a value. To Proxmox a default is
// documentation, and many are sentences.
func literalDefault(s *apispec.Schema, value any) string {
	text, _ := scalarText(value)
	if s.Type == "boolean" {
		text = apispec.NormalizeBoolean(text)
	}
	standsForAValue := text == "nodename" || text == "None"
	if kind, _ := s.CheckValue(text); kind != "" || standsForAValue || strings.ContainsAny(text, " \n") {
		return ""
	}
	return text
}

// highestIndex holds the bounds of numbered families, which are in Proxmox's code but not in its description.
func highestIndex(family string) *int {
	highest, known := map[string]int{
		"unused": 255, "mp": 255, "dev": 255, "net": 31, "ipconfig": 31, "scsi": 30, "virtio": 15, "hostpci": 15, "usb": 13,
		"virtiofs": 9, "numa": 7, "link": 7, "sata": 5, "acmedomain": 5, "ide": 3, "serial": 3, "parallel": 2,
	}[family]
	if !known {
		return nil
	}
	return &highest
}
