package overrides

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
)

// Source is the YAML from which a value was read. It knows lines and the order of keys.
type Source struct {
	file string
	line int
	node ast.Node
	// aliases maps each *alias of the file to the value of its anchor.
	aliases map[ast.Node]ast.Node
}

// member is one key of a map, and its value at the key's line.
type member struct {
	key string
	Source
}

// At returns the position of a nested key or list value, or of as much of the path as is written.
func (s Source) At(path ...string) Position {
	found, _ := s.find(path)
	return Position{found.file, found.line}
}

// Item returns the position of an item of the list under a key.
func (s Source) Item(key string, index int) Position {
	list, _ := s.find([]string{key})
	if items := list.items(); index < len(items) {
		return items[index].At()
	}
	return list.At()
}

// Keys lists the keys of a nested map in the order in which they are written.
func (s Source) Keys(path ...string) []string {
	found, ok := s.find(path)
	if !ok {
		return nil
	}
	var keys []string
	for _, m := range found.members() {
		if !slices.Contains(keys, m.key) {
			keys = append(keys, m.key)
		}
	}
	return keys
}

func (s Source) find(path []string) (Source, bool) {
	for _, key := range path {
		children := s.members()
		for _, item := range s.items() {
			children = append(children, member{scalarText(item.node), item})
		}
		i := slices.IndexFunc(children, func(m member) bool { return m.key == key })
		if i < 0 {
			return s, false
		}
		s = children[i].Source
	}
	return s, true
}

func (s Source) child(at, node ast.Node) Source {
	if at != nil && at.GetToken() != nil {
		s.line = at.GetToken().Position.Line
	}
	if target, ok := s.aliases[node]; ok {
		node = target
	}
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	s.node = node
	return s
}

func (s Source) members() []member {
	mapping, ok := s.node.(*ast.MappingNode)
	if !ok {
		return nil
	}
	var members []member
	for _, pair := range mapping.Values {
		value := s.child(pair.Key, pair.Value)
		if pair.Key.IsMergeKey() {
			members = append(members, value.members()...)
		} else {
			members = append(members, member{scalarText(pair.Key), value})
		}
	}
	return members
}

func (s Source) items() []Source {
	sequence, ok := s.node.(*ast.SequenceNode)
	if !ok {
		return nil
	}
	items := make([]Source, len(sequence.Values))
	for i, value := range sequence.Values {
		items[i] = s.child(value, value)
	}
	return items
}

func (s Source) empty() bool { return s.node == nil || s.node.Type() == ast.NullType }

func scalarText(node ast.Node) string {
	if node == nil || node.GetToken() == nil {
		return ""
	}
	return node.GetToken().Value
}

// aliasLinker points each alias at the latest anchor of its name. An anchor counts
// only once it is complete, so that no value can contain itself.
type aliasLinker struct {
	anchors map[string]ast.Node
	aliases map[ast.Node]ast.Node
}

func (l aliasLinker) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.AnchorNode:
		ast.Walk(l, node.Value)
		l.anchors[scalarText(node.Name)] = node.Value
		return nil
	case *ast.AliasNode:
		if target, ok := l.anchors[scalarText(node.Value)]; ok {
			l.aliases[node] = target
		}
	}
	return l
}
