package model

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Type is a JSON Schema type.
type Type string

// The types that an argument or a field can have. An array holds strings.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Array   Type = "array"
)

var types = []Type{String, Integer, Number, Boolean, Array}

// Domain is the set of values that an argument takes. An array's limits apply to each item.
type Domain struct {
	Type      Type
	Enum      []string
	Minimum   *float64
	Maximum   *float64
	MaxLength *int
	Pattern   string
}

// widest returns a domain that holds every value of the schemas. It leaves Proxmox's
// patterns out: they cost a model more than they tell it, and the gate checks them.
func widest(schemas []*apispec.Schema) Domain {
	var union Domain
	for i, schema := range schemas {
		if next := domainOf(schema); i == 0 {
			union = next
		} else {
			union = union.join(next)
		}
	}
	return union
}

func domainOf(schema *apispec.Schema) Domain {
	switch kind := Type(schema.Type); {
	case len(schema.Variants) > 0:
		return widest(schema.Variants)
	case kind == Integer, kind == Number:
		return Domain{Type: kind, Minimum: schema.Minimum, Maximum: schema.Maximum}
	case kind == Array && schema.Items != nil:
		return Domain{Type: kind, Enum: schema.Items.Enum}
	case kind == Array, kind == Boolean:
		return Domain{Type: kind}
	}
	return Domain{Type: String, Enum: schema.Enum, MaxLength: schema.MaxLength}
}

func (d Domain) numeric() bool { return d.Type == Integer || d.Type == Number }

func (d Domain) join(other Domain) Domain {
	if d.Type != other.Type {
		if !d.numeric() || !other.numeric() {
			return Domain{Type: String}
		}
		d.Type = Number
	}
	union := Domain{Type: d.Type}
	if d.Enum != nil && other.Enum != nil {
		union.Enum = list.AppendNew(slices.Clone(d.Enum), other.Enum...)
	}
	if d.Minimum != nil && other.Minimum != nil {
		union.Minimum = new(min(*d.Minimum, *other.Minimum))
	}
	if d.Maximum != nil && other.Maximum != nil {
		union.Maximum = new(max(*d.Maximum, *other.Maximum))
	}
	if d.MaxLength != nil && other.MaxLength != nil {
		union.MaxLength = new(max(*d.MaxLength, *other.MaxLength))
	}
	return union
}

// ListedEnum is the enum that a schema shows. It is nil for one that is too long to be worth reading.
func (d Domain) ListedEnum() []string {
	if len(d.Enum) > apispec.LongEnum {
		return nil
	}
	return d.Enum
}

// Limits words the bounds for a description, since some clients strip them from the schema.
func (d Domain) Limits() []string {
	var limits []string
	switch {
	case d.Minimum != nil && d.Maximum != nil && *d.Minimum < 0:
		limits = append(limits, Wire(*d.Minimum)+" to "+Wire(*d.Maximum))
	case d.Minimum != nil && d.Maximum != nil:
		limits = append(limits, Wire(*d.Minimum)+"-"+Wire(*d.Maximum))
	case d.Minimum != nil:
		limits = append(limits, "min "+Wire(*d.Minimum))
	case d.Maximum != nil:
		limits = append(limits, "max "+Wire(*d.Maximum))
	}
	if d.MaxLength != nil {
		limits = append(limits, fmt.Sprintf("max %d chars", *d.MaxLength))
	}
	return limits
}

// Wire writes a scalar as Proxmox takes it.
func Wire(value any) string {
	switch value := value.(type) {
	case bool:
		return gate.Text(value)
	case float64:
		return gate.Text(value)
	}
	return fmt.Sprint(value)
}

// accept turns a YAML value into the string, int, float64, bool or []string that the domain holds.
// Its error completes a sentence about the value.
func (d Domain) accept(value any) (any, error) {
	switch value := value.(type) {
	case bool:
		if d.Type == Boolean {
			return value, nil
		}
	case string:
		if d.Type == String {
			return value, d.checkText(value)
		}
	case []any:
		if d.Type == Array {
			return d.acceptItems(value)
		}
	case uint64:
		return d.acceptNumber(float64(value))
	case int64:
		return d.acceptNumber(float64(value))
	case float64:
		return d.acceptNumber(value)
	}
	return nil, d.wrongType()
}

func (d Domain) wrongType() error { return fmt.Errorf("must be of type %s", d.Type) }

func (d Domain) acceptItems(values []any) ([]string, error) {
	d.Type = String
	items := make([]string, len(values))
	for i, value := range values {
		item, err := d.accept(value)
		if err != nil {
			return nil, fmt.Errorf("has an item that %w", err)
		}
		items[i] = item.(string)
	}
	return items, nil
}

func (d Domain) acceptNumber(value float64) (any, error) {
	switch {
	case d.Type == String:
		return d.accept(Wire(value))
	case !d.numeric(), math.IsNaN(value), math.IsInf(value, 0), d.Type == Integer && value != math.Trunc(value):
		return nil, d.wrongType()
	case d.Minimum != nil && value < *d.Minimum, d.Maximum != nil && value > *d.Maximum:
		return nil, fmt.Errorf("must keep to its limits (%s)", d.Limits()[0])
	case d.Type == Integer:
		return int(value), nil
	}
	return value, nil
}

func (d Domain) checkText(text string) error {
	if d.Enum != nil && !slices.Contains(d.Enum, text) {
		return errors.New("must be one of " + strings.Join(apispec.Choices(d.Enum), ", "))
	}
	if d.MaxLength != nil && utf8.RuneCountInString(text) > *d.MaxLength {
		return fmt.Errorf("must have at most %d characters", *d.MaxLength)
	}
	if matches, err := regexp.MatchString(d.Pattern, text); err == nil && !matches {
		return errors.New("must match " + d.Pattern)
	}
	return nil
}
