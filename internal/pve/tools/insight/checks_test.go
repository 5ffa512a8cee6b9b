package insight_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// checksAddedIn lists the ids under which the code in some folders adds findings.
func checksAddedIn(t *testing.T, folders ...string) (checks []string) {
	t.Helper()
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.go"))
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				call, isCall := node.(*ast.CallExpr)
				if !isCall || len(call.Args) < 5 {
					continue
				}
				if method, isMethod := call.Fun.(*ast.SelectorExpr); !isMethod || !strings.HasPrefix(method.Sel.Name, "Add") {
					continue
				}
				id, isLiteral := call.Args[1].(*ast.BasicLit)
				if !isLiteral {
					t.Fatalf("%s adds a finding whose check is no literal", path)
				}
				check, _ := strconv.Unquote(id.Value)
				checks = append(checks, check)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(checks)))
}

func TestTheListOfChecksIsWhatTheToolsFind(t *testing.T) {
	t.Parallel()
	for tool, folders := range map[string][]string{
		"check_health": {"health", "thin"}, "check_capacity": {"capacity"}, "check_security": {"security"},
		"check_settings": {"settings", "thin"}, "check_updates": {"updates"}, "find_waste": {"waste"},
	} {
		if diff := cmp.Diff(checksAddedIn(t, folders...), pve.Checks()[tool]); diff != "" {
			t.Errorf("%s (-in the code +in pve.Checks):\n%s", tool, diff)
		}
	}
}

func TestTheManualNamesEveryCheck(t *testing.T) {
	t.Parallel()
	var manual string
	for _, page := range []string{"insight.md", "checks.md"} {
		text, err := os.ReadFile(filepath.Join("../../../../docs", page))
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
	}
	for tool, checks := range pve.Checks() {
		for _, check := range checks {
			if !strings.Contains(manual, "`"+check+"`") {
				t.Errorf("the manual lacks %s of %s", check, tool)
			}
		}
	}
}
