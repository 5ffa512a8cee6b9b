package document

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// Node is a YAML value with its aliases and merges resolved: a list, a mapping, or else a scalar.
type Node struct {
	// Key is set in a member of a mapping, and Line is then the key's.
	Key  string
	Line int
	// Text is a scalar as it is written, so that the password 0123 is not the number 83.
	Text              string
	IsList, IsMapping bool
	// Children are items or members. Merged members follow a mapping's own, which win.
	Children []Node
	// Syntax is for decoding a value by type. It is nil where there is no value.
	Syntax ast.Node
}

// Fault says why a text cannot be read.
type Fault struct {
	Line    int
	Problem string
	// OfSyntax marks the parser's own words, which may quote the text.
	OfSyntax bool
}

// Tree is the one document of a text.
type Tree struct {
	Root Node
	// Unresolved has the line of each alias without an anchor, tag other than !!str, and explicit key. Their nodes have no Text.
	Unresolved []int

	anchors map[string]Node
}

// Parse reads YAML. The tree is empty where there is a fault.
func Parse(text string) (Tree, *Fault) {
	for number, line := range strings.Split(text, "\n") {
		if problem := invisibleProblem(line); problem != "" {
			return Tree{}, &Fault{Line: number + 1, Problem: problem}
		}
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return Tree{}, &Fault{syntax.GetToken().Position.Line, syntax.GetMessage(), true}
	} else if err != nil {
		return Tree{}, &Fault{1, "the structure is broken", true}
	}
	tree := Tree{Root: Node{Line: 1}, anchors: map[string]Node{}}
	for _, document := range file.Docs {
		if _, isDirective := document.Body.(*ast.DirectiveNode); isDirective {
			continue
		}
		switch body := tree.walk(document.Body); {
		case !body.IsMapping && !body.IsList && strings.TrimSpace(body.Text) == "":
		case tree.Root.Syntax != nil:
			return Tree{}, &Fault{Line: body.Line, Problem: "a second YAML document; remove the `---` before it"}
		default:
			tree.Root = body
		}
	}
	return tree, nil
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

func (t *Tree) walk(syntax ast.Node) Node {
	if syntax == nil {
		return Node{}
	}
	node := Node{Syntax: syntax}
	resolved := true
	switch syntax := syntax.(type) {
	case *ast.NullNode:
		node.Syntax = nil
	case *ast.LiteralNode:
		node.Text = strings.TrimRight(syntax.Value.Value, "\n")
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode, *ast.MergeKeyNode:
		node.Text = syntax.GetToken().Value
	case *ast.AnchorNode:
		// An anchor counts only once it is complete, so that no value can contain itself.
		node = t.walk(syntax.Value)
		t.anchors[syntax.Name.GetToken().Value] = node
	case *ast.AliasNode:
		if node, resolved = t.anchors[syntax.Value.GetToken().Value]; !resolved {
			node.Syntax = syntax
		}
	case *ast.TagNode:
		if resolved = syntax.Start.Value == "!!str"; resolved {
			node = t.walk(syntax.Value)
			node.Syntax = syntax
		}
	case *ast.SequenceNode:
		node.IsList = true
		for _, item := range syntax.Values {
			node.Children = append(node.Children, t.walk(item))
		}
	case *ast.MappingNode:
		node.IsMapping, node.Children = true, t.members(syntax)
	default:
		resolved = false
	}
	if node.Line = syntax.GetToken().Position.Line; !resolved {
		t.Unresolved = append(t.Unresolved, node.Line)
	}
	return node
}

func (t *Tree) members(mapping *ast.MappingNode) (members []Node) {
	var merged []Node
	for _, pair := range mapping.Values {
		key, value := t.walk(pair.Key), t.walk(pair.Value)
		switch value.Key, value.Line = key.Text, key.Line; {
		case !pair.Key.IsMergeKey():
			members = append(members, value)
		case value.IsList:
			merged = append(merged, value.Children...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		for _, inherited := range source.Children {
			if source.IsMapping && !slices.ContainsFunc(members, func(own Node) bool { return own.Key == inherited.Key }) {
				members = append(members, inherited)
			}
		}
	}
	return members
}
