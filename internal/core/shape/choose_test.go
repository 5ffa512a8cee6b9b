package shape

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestOnlyAndTreeChooseTheRows(t *testing.T) {
	tree := Tree{Root: "root", Children: "children", Key: "id"}
	for name, c := range map[string]struct {
		spec        Spec
		reply, want string
	}{
		"a field counts whatever its value, and one test is enough": {
			Spec{Only: []Test{{Field: "pending"}, {Field: "delete", IsNot: "0"}}},
			`[{"id":1},{"id":2,"pending":0},{"id":3,"pending":""},{"id":4,"delete":0},{"id":5,"delete":"0"},{"id":6,"delete":2},{"id":7,"delete":null}]`,
			`[{"id":2},{"id":3},{"id":6}]`,
		},
		"a row at any depth is listed once": {
			Spec{Tree: tree, Only: []Test{{Field: "type", Is: "osd"}}},
			`{"root":{"id":9,"type":"osd","children":[{"id":1,"type":"host","children":[{"id":2,"type":"osd"},{"id":-2,"children":[{"id":1,"type":"osd"}]}]},{"id":2,"type":"osd"}]}}`,
			`[{"id":1},{"id":2}]`,
		},
		"rows without a key are all listed": {Spec{Tree: tree}, `{"root":{"children":[{"a":1},{"a":2}]}}`, `[{},{}]`},
		"an empty tree is an empty list":    {Spec{Tree: tree}, `{"root":{}}`, `[]`},
	} {
		c.spec.Kind, c.spec.Fields, c.spec.Sort = List, []string{"id"}, []string{"id"}
		got, _ := Render(Source{Data: jsontext.Value(c.reply)}, c.spec, View{}, &catalog.Conventions{}, func(value jsontext.Value) jsontext.Value { return value })
		if string(got) != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
