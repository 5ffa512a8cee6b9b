package overrides

import (
	"bytes"
	"encoding"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// parse reads one YAML document. Its Source is empty where the syntax is broken.
func parse(file string, text []byte, problems *Problems) Source {
	source := Source{file: file, line: 1, aliases: map[ast.Node]ast.Node{}}
	// YAML takes it for part of a name, so a rule or a secret's field would silently match nothing.
	if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
		at := source.At()
		at.Line += bytes.Count(before, []byte("\n"))
		problems.Add(at, "the line holds a no-break space (U+00A0), as text from a web page does; replace it with a plain one")
		return source
	}
	parsed, err := parser.ParseBytes(text, 0)
	if err != nil {
		at := source.At()
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			at.Line = located.GetToken().Position.Line
		}
		problems.Add(at, "%s; mend the YAML (text that holds a colon, a comma or braces needs quotes)", plainMessage(err))
		return source
	}
	if len(parsed.Docs) > 1 {
		problems.Add(source.At(), "the file holds several documents; remove the --- between them")
	}
	if len(parsed.Docs) == 0 || parsed.Docs[0].Body == nil {
		return source
	}
	body := parsed.Docs[0].Body
	ast.Walk(aliasLinker{map[string]ast.Node{}, source.aliases}, body)
	return source.child(body, body)
}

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
	_, isMap := source.node.(*ast.MappingNode)
	_, isList := source.node.(*ast.SequenceNode)
	result, isResult := into.Addr().Interface().(*Result)
	switch kind := into.Kind(); {
	case source.node.Type() == ast.AliasType:
		problems.Add(source.At(), "%s has no anchor above it; quote text that begins with *", source.node)
	case isResult && !isMap:
		decodeValue(name, source, reflect.ValueOf(&result.Kind).Elem(), problems)
	case decodesItself(into):
		if err := yaml.NodeToValue(source.node, into.Addr().Interface(), yaml.Strict()); err != nil {
			problems.Add(source.At(), "%s: %s", name, plainMessage(err))
		}
	case kind == reflect.Struct && isMap:
		decodeStruct(source, into, problems)
	case kind == reflect.Map && isMap:
		into.Set(reflect.MakeMap(into.Type()))
		for _, m := range source.members() {
			value := reflect.New(into.Type().Elem()).Elem()
			decodeValue(m.key, m.Source, value, problems)
			into.SetMapIndex(reflect.ValueOf(m.key).Convert(into.Type().Key()), value)
		}
	case kind == reflect.Slice && isList:
		items := source.items()
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			decodeValue("each item of "+name, item, into.Index(i), problems)
		}
	case kind == reflect.Struct, kind == reflect.Map, kind == reflect.Slice, yaml.NodeToValue(source.node, into.Addr().Interface()) != nil:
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
	for _, m := range source.members() {
		field, known := fields[m.key]
		switch {
		case known:
			decodeValue(m.key, m.Source, field, problems)
		case m.empty() && source.node.(*ast.MappingNode).IsFlowStyle:
			problems.Add(m.At(), "unknown key %q; inside braces, quote text that holds a comma", m.key)
		default:
			problems.Add(m.At(), "unknown key %q; %s", m.key, Suggest(m.key, slices.Collect(maps.Keys(fields))))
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
