package overrides

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/document"
)

// Source is the YAML from which a value was read. It knows lines and the order of keys.
type Source struct {
	file string
	node document.Node
}

// parse reads one YAML document. Its Source is empty where the syntax is broken.
func parse(file, text string, problems *Problems) Source {
	// YAML takes it for part of a name, so a rule or a secret's field would silently match nothing.
	if before, _, found := strings.Cut(text, "\u00a0"); found {
		problems.Add(Position{file, 1 + strings.Count(before, "\n")}, "the line holds a no-break space (U+00A0), as text from a web page does; replace it with a plain one")
		return Source{file: file}
	}
	tree, fault := document.Parse(text)
	if fault != nil && fault.OfSyntax {
		problems.Add(Position{file, fault.Line}, "%s; mend the YAML (text that holds a colon, a comma or braces needs quotes)", fault.Problem)
	} else if fault != nil {
		problems.Add(Position{file, fault.Line}, "%s", fault.Problem)
	}
	return Source{file, tree.Root}
}

// At returns the position of a nested key or list value, or of as much of the path as is written.
func (s Source) At(path ...string) Position {
	found, _ := s.find(path)
	return Position{found.file, found.node.Line}
}

// Item returns the position of an item of the list under a key.
func (s Source) Item(key string, index int) Position {
	found, _ := s.find([]string{key})
	if found.node.IsList && index < len(found.node.Children) {
		return found.children()[index].At()
	}
	return found.At()
}

// Keys lists the keys of a nested map in the order in which they are written.
func (s Source) Keys(path ...string) (keys []string) {
	if found, ok := s.find(path); ok && found.node.IsMapping {
		return list.Each(found.node.Children, func(member document.Node) string { return member.Key })
	}
	return nil
}

func (s Source) find(path []string) (Source, bool) {
	for _, key := range path {
		i := slices.IndexFunc(s.node.Children, func(child document.Node) bool {
			return s.node.IsMapping && child.Key == key || s.node.IsList && child.Text == key
		})
		if i < 0 {
			return s, false
		}
		s.node = s.node.Children[i]
	}
	return s, true
}

// children returns the items of a list, or the members of a map.
func (s Source) children() []Source {
	return list.Each(s.node.Children, func(child document.Node) Source { return Source{s.file, child} })
}

func (s Source) empty() bool { return s.node.Syntax == nil }
