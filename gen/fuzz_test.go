package main

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

// FuzzOverrides replaces one file of the small checkout. Whatever it holds must either
// be refused with a place for each problem, or render as Go that parses.
func FuzzOverrides(f *testing.F) {
	p := smallCheckout(f)
	specs, small := must(apispec.LoadDir(p.path("apispec"))), p.files(f)
	for _, name := range append(must(filepath.Glob("testdata/errors/*.txtar")), "testdata/checkout.txtar") {
		for _, file := range must(txtar.ParseFile(name)).Files {
			if strings.HasPrefix(file.Name, "overrides/") && small[file.Name] != "" {
				f.Add(file.Name, file.Data)
			}
		}
	}
	f.Fuzz(func(t *testing.T, replaced string, content []byte) {
		if !strings.HasPrefix(replaced, "overrides/") || small[replaced] == "" {
			t.Skip("not a file of the overrides")
		}
		checkout := fstest.MapFS{}
		for name, text := range small {
			checkout[name] = &fstest.MapFile{Data: []byte(text)}
			if name == replaced {
				checkout[name].Data = content
			}
		}
		source, problems := overrides.Load(checkout)
		if source != nil {
			m, more := model.Resolve(specs, source)
			if problems = append(problems, more...); len(problems) == 0 {
				if _, err := render(m); err != nil {
					t.Fatalf("accepted overrides do not render: %v", err)
				}
			}
		} else if len(problems) == 0 {
			t.Fatal("the overrides were refused without a reason")
		}
		for _, problem := range problems {
			if problem.At.File == "" || problem.At.Line < 1 {
				t.Errorf("a problem has no place: %+v", problem)
			}
		}
	})
}
