package importer

import (
	"math"
	"slices"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
)

// object reads one JSON object of the description. It converts Perl's loosely typed
// scalars, takes null for absent, and remembers what was read, so that finish can report the rest.
type object struct {
	place   string
	members map[string]any
	read    map[string]bool
	*converter
}

func (c *converter) object(place string, value any) *object {
	members, ok := value.(map[string]any)
	if !ok && value != nil {
		c.unknown.add(place, "a value that is not an object")
	}
	return &object{place: place, members: members, read: map[string]bool{}, converter: c}
}

func (o *object) has(key string) bool { return o.members[key] != nil }

func (o *object) take(key string) any {
	o.read[key] = true
	return o.members[key]
}

func (o *object) misshapen(key string) { o.unknown.add(o.place, "an unknown form of %q", key) }

func (o *object) child(key string) *object {
	return o.object(o.place+" > "+key, o.take(key))
}

func (o *object) entries(key string) map[string]any { return takeAs(o, key, as[map[string]any]) }

func (o *object) list(key string) []any { return takeAs(o, key, as[[]any]) }

func (o *object) text(key string) string { return takeAs(o, key, scalarText) }

func (o *object) texts(key string) []string { return takeAs(o, key, scalarTexts) }

func takeAs[T any](o *object, key string, convert func(any) (T, bool)) T {
	value, ok := convert(o.take(key))
	if !ok && o.has(key) {
		o.misshapen(key)
	}
	return value
}

func as[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok
}

// flag follows Perl's idea of truth.
func (o *object) flag(key string) bool {
	text := o.text(key)
	return text != "" && text != "0"
}

func (o *object) number(key string) *float64 {
	if !o.has(key) {
		return nil
	}
	number, err := strconv.ParseFloat(o.text(key), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		o.misshapen(key)
		return nil
	}
	return &number
}

func (o *object) length(key string) *int {
	number := o.number(key)
	if number == nil {
		return nil
	}
	return new(int(*number))
}

// finish reports every member that was neither read nor is among those known to hold no fact.
func (o *object) finish(ignored ...string) {
	for key := range o.members {
		if o.has(key) && !o.read[key] && !slices.Contains(ignored, key) {
			o.unknown.add(o.place, "the keyword %q", key)
		}
	}
}

// scalarText gives a scalar's wire form.
func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, float64, bool:
		return model.Wire(value), true
	}
	return "", false
}

func scalarTexts(value any) ([]string, bool) {
	list, ok := value.([]any)
	var texts []string
	for _, item := range list {
		text, isScalar := scalarText(item)
		if !isScalar {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, ok
}
