package overrides

import (
	"encoding"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

func plainMessage(err error) string {
	if located, ok := errors.AsType[yaml.Error](err); ok {
		return located.GetMessage()
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return first
}

// decode fills target, a pointer, by its json tags. The library's strict mode stops at the first
// fault, so maps and lists are walked here, and only their leaves are left to it.
func decode(source Source, target any, problems *Problems) {
	decodeValue("the file", source, reflect.ValueOf(target).Elem(), problems)
}

func decodeValue(name string, source Source, into reflect.Value, problems *Problems) {
	if source.empty() {
		return
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	syntax, isMap := source.node.Syntax, source.node.IsMapping
	result, isResult := into.Addr().Interface().(*Result)
	switch kind := into.Kind(); {
	case syntax.Type() == ast.AliasType:
		problems.Add(source.At(), "%s has no anchor above it; quote text that begins with *", syntax)
	case isResult && !isMap:
		decodeValue(name, source, reflect.ValueOf(&result.Kind).Elem(), problems)
	case decodesItself(into):
		if err := yaml.NodeToValue(syntax, into.Addr().Interface(), yaml.Strict()); err != nil {
			problems.Add(source.At(), "%s: %s", name, plainMessage(err))
		}
	case kind == reflect.Struct && isMap:
		decodeStruct(source, into, problems)
	case kind == reflect.Map && isMap:
		into.Set(reflect.MakeMap(into.Type()))
		for _, m := range source.children() {
			value := reflect.New(into.Type().Elem()).Elem()
			decodeValue(m.node.Key, m, value, problems)
			into.SetMapIndex(reflect.ValueOf(m.node.Key).Convert(into.Type().Key()), value)
		}
	case kind == reflect.Slice && source.node.IsList:
		items := source.children()
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			decodeValue("each item of "+name, item, into.Index(i), problems)
		}
	case kind == reflect.Struct, kind == reflect.Map, kind == reflect.Slice, yaml.NodeToValue(syntax, into.Addr().Interface()) != nil:
		problems.Add(source.At(), "%s has the wrong form; write %s", name, form(kind))
	}
}

func decodeStruct(source Source, into reflect.Value, problems *Problems) {
	fields := map[string]reflect.Value{}
	for field, value := range into.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			fields[key] = value
		} else if field.Type == reflect.TypeFor[Source]() {
			value.Set(reflect.ValueOf(source))
		}
	}
	mapping, _ := source.node.Syntax.(*ast.MappingNode)
	for _, m := range source.children() {
		field, known := fields[m.node.Key]
		switch {
		case known:
			decodeValue(m.node.Key, m, field, problems)
		case m.empty() && mapping != nil && mapping.IsFlowStyle:
			problems.Add(m.At(), "unknown key %q; inside braces, quote text that holds a comma", m.node.Key)
		default:
			problems.Add(m.At(), "unknown key %q; %s", m.node.Key, Suggest(m.node.Key, slices.Collect(maps.Keys(fields))))
		}
	}
}

func decodesItself(value reflect.Value) bool {
	switch value.Addr().Interface().(type) {
	case yaml.InterfaceUnmarshaler, yaml.BytesUnmarshaler, yaml.NodeUnmarshaler, encoding.TextUnmarshaler:
		return true
	}
	return false
}

func form(kind reflect.Kind) string {
	switch kind {
	case reflect.Struct, reflect.Map:
		return "a map, as {key: value}"
	case reflect.Slice:
		return "a list, as [a, b]"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Float64:
		return "a number"
	default:
		return "one value"
	}
}
