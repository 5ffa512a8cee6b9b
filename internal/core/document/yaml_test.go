package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// show writes a node as key@line=value.
func show(node Node) string {
	var children []string
	for _, child := range node.Children {
		children = append(children, fmt.Sprintf("%s@%d=%s", child.Key, child.Line, show(child)))
	}
	if node.IsList || node.IsMapping {
		return "(" + strings.Join(children, " ") + ")"
	}
	return node.Text
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text, want string
		unresolved []int
	}{
		{"# nothing", "", nil},
		{"%YAML 1.2\n---\na: 0123\nb: !!str 1\nc:\n...\n", "(a@3=0123 b@4=1 c@5=)", nil},
		{"a: &x {k: 1}\nb:\n  - *x", "(a@1=(k@1=1) b@2=(@3=(k@1=1)))", nil},
		{"a: &a {k: 1, l: 1}\nb: &b {l: 2, m: 2}\nc: {k: 3, <<: [*a, *b]}", "(a@1=(k@1=1 l@1=1) b@2=(l@2=2 m@2=2) c@3=(k@3=3 l@1=1 m@2=2))", nil},
		{"a: &a [*a]\nb: !secret x", "(a@1=(@1=) b@2=)", []int{1, 2}},
	} {
		tree, fault := Parse(c.text)
		if got := show(tree.Root); fault != nil || got != c.want || !slices.Equal(tree.Unresolved, c.unresolved) {
			t.Errorf("%q: got %s, unresolved %v, fault %v", c.text, got, tree.Unresolved, fault)
		}
	}
}

func TestAFaultHasItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: c: d": "mapping value", "a:\n\tb: 1": "tab", "a: 1\nb: \xfc": "not UTF-8", "a: 1\nb:\u00a01": "no-break", "a: 1\n--- b": "second",
	} {
		if _, fault := Parse(text); fault == nil || fault.Line != 2 || !strings.Contains(fault.Problem, want) {
			t.Errorf("%q: got %v", text, fault)
		}
	}
}

func TestText(t *testing.T) {
	for _, saved := range []string{"ü\n", "ü\r", "\ufeffü\r\n", "\xff\xfe\xfc\x00\r\x00\n\x00", "\xfe\xff\x00\xfc\x00\n", "\xff\xfe\xfc\x00\n\x00\n"} {
		if got := Text([]byte(saved)); got != "ü\n" {
			t.Errorf("%q reads as %q", saved, got)
		}
	}
	if got := Text([]byte("\xfc")); got != "\xfc" {
		t.Errorf("a secret's byte became %q", got)
	}
}
