package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// maxNesting counts brackets, since the parser's time grows steeply with their depth.
const maxNesting = 1000

// parseYAML returns the file's top mapping. Scalars stay text, so that the password 0123 is not the number 83.
// Errors give a line but never show it.
func parseYAML(source string, at *place) (*value, error) {
	for number, line := range strings.Split(source, "\n") {
		if problem := invisibleProblem(line); problem != "" {
			return nil, fmt.Errorf("%s:%d: %s", at.file, number+1, problem)
		}
	}
	if strings.Count(source, "[")+strings.Count(source, "{") > maxNesting {
		return nil, fmt.Errorf("%s: more than %d brackets and braces", at.file, maxNesting)
	}
	file, err := parser.ParseBytes([]byte(source), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("%s:%d: not valid YAML: %s", at.file, syntax.GetToken().Position.Line, syntaxProblem(syntax.GetMessage()))
	} else if err != nil {
		return nil, fmt.Errorf("%s: not valid YAML", at.file)
	}
	converter := converter{place: at, anchors: map[string]*value{}}
	root := &value{}
	for _, document := range file.Docs {
		if _, isDirective := document.Body.(*ast.DirectiveNode); isDirective {
			continue
		}
		body, err := converter.convert(document.Body)
		switch {
		case err != nil:
			return nil, err
		case body.isUnset():
		case body.kind != kindMapping:
			return nil, fmt.Errorf("%s:%d: expected lines of `key: value`, with a blank after the colon", at.file, body.line)
		case !root.isUnset():
			return nil, fmt.Errorf("%s:%d: a second YAML document; remove the `---` before it", at.file, body.line)
		default:
			root = body
		}
	}
	return root, nil
}

// invisibleProblem names what an editor does not show, and what the parser would misread or explain badly.
func invisibleProblem(line string) string {
	const noBreakSpace = "\u00a0"
	content := strings.TrimLeft(line, " \t")
	switch {
	case content == "" || content[0] == '#':
		return ""
	case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
		return "the text is not UTF-8; save the file as UTF-8"
	case line[0] == '\t':
		return "the line is indented with a tab; YAML needs spaces"
	case strings.HasPrefix(content, noBreakSpace), strings.Contains(line, ":"+noBreakSpace), strings.Contains(line, noBreakSpace+"#"):
		return "the line holds a no-break space, as text copied from a web page may; type a plain space in its place"
	}
	return ""
}

// syntaxProblem drops a message of the parser that quotes more than a name.
func syntaxProblem(message string) string {
	if _, rest, quotes := strings.Cut(message, `"`); quotes {
		if quoted, _, _ := strings.Cut(rest, `"`); !isWord(quoted) {
			return "check the quotes and the indentation"
		}
	}
	return message
}

type converter struct {
	place   *place
	anchors map[string]*value
}

func (c *converter) convert(node ast.Node) (*value, error) {
	v := &value{place: c.place}
	if node == nil {
		return v, nil
	}
	v.line = node.GetToken().Position.Line
	switch node := node.(type) {
	case *ast.NullNode:
		return v, nil
	case *ast.LiteralNode:
		v.text = strings.TrimRight(node.Value.Value, "\n")
		return v, nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode, *ast.MergeKeyNode:
		v.text = node.GetToken().Value
		return v, nil
	case *ast.AnchorNode:
		anchored, err := c.convert(node.Value)
		c.anchors[node.Name.GetToken().Value] = anchored
		return anchored, err
	case *ast.AliasNode:
		if anchored := c.anchors[node.Value.GetToken().Value]; anchored != nil {
			*v = *anchored
			return v, nil
		}
	case *ast.TagNode:
		if node.Start.Value == "!!str" {
			return c.convert(node.Value)
		}
	case *ast.SequenceNode:
		v.kind = kindList
		for _, child := range node.Values {
			item, err := c.convert(child)
			if err != nil {
				return nil, err
			}
			v.items = append(v.items, item)
		}
		return v, nil
	case *ast.MappingNode:
		return v, c.fill(v, node.Values)
	}
	return nil, fmt.Errorf("%s:%d: quote a value that starts with *, ! or ?", c.place.file, v.line)
}

func (c *converter) fill(mapping *value, pairs []*ast.MappingValueNode) error {
	mapping.kind = kindMapping
	var merged []entry
	for _, pair := range pairs {
		key, err := c.convert(pair.Key)
		if err != nil {
			return err
		}
		v, err := c.convert(pair.Value)
		if err != nil {
			return err
		}
		if pair.Key.IsMergeKey() {
			for _, source := range append([]*value{v}, v.items...) {
				merged = append(merged, source.entries...)
			}
			continue
		}
		v.line = key.line
		mapping.entries = append(mapping.entries, entry{key.text, v})
	}
	for _, inherited := range merged {
		if !slices.ContainsFunc(mapping.entries, func(own entry) bool { return own.key == inherited.key }) {
			mapping.entries = append(mapping.entries, inherited)
		}
	}
	return nil
}
