package tools

import (
	"go/ast"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module     = "github.com/proxmox-mcp/proxmox-mcp/"
	toolsPath  = module + "internal/pve/tools"
	opsPath    = module + "generated/ops"
	productDir = module + "internal/pve/"
)

// source is the checked syntax of the product's packages and of the generated operations.
type source struct {
	packages []*packages.Package
	// uses maps each function and package variable to the like, and the operations' types, that it mentions.
	uses map[types.Object][]types.Object
	// operations maps the type of an operation to its id, which may have {guest} or {scope}.
	operations map[types.Object]string
}

// loadSource reads the checkout. edit, unless it is nil, rewrites the file.
func loadSource(t *testing.T, file string, edit func(text string) string) source {
	t.Helper()
	config := &packages.Config{Mode: packages.LoadSyntax}
	if edit != nil {
		name, _ := filepath.Abs(file)
		own, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		config.Overlay = map[string][]byte{name: []byte(edit(string(own)))}
	}
	loaded, err := packages.Load(config, module+"internal/pve/...", module+"internal/pbs/...", opsPath)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the source cannot be loaded: %v", err)
	}
	s := source{packages: loaded, uses: map[types.Object][]types.Object{}, operations: map[types.Object]string{}}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, declaration := range file.Decls {
				s.add(pkg, declaration)
			}
		}
	}
	return s
}

func (s source) add(pkg *packages.Package, declaration ast.Decl) {
	switch declared := declaration.(type) {
	case *ast.FuncDecl:
		s.noteUses(pkg, declared.Name, declared)
	case *ast.GenDecl:
		for _, spec := range declared.Specs {
			if named, ok := spec.(*ast.TypeSpec); ok && pkg.PkgPath == opsPath {
				_, id, _ := strings.Cut(declared.Doc.Text(), " is ")
				s.operations[pkg.TypesInfo.Defs[named.Name]] = strings.TrimSuffix(id, ".\n")
			} else if value, ok := spec.(*ast.ValueSpec); ok {
				for _, name := range value.Names {
					s.noteUses(pkg, name, value)
				}
			}
		}
	}
}

func (s source) noteUses(pkg *packages.Package, name *ast.Ident, body ast.Node) {
	user := pkg.TypesInfo.Defs[name]
	ast.Inspect(body, func(node ast.Node) bool {
		// The gate lets these make only plain reads, which need no declaration.
		if call, ok := node.(*ast.CallExpr); ok && slices.Contains([]string{".Lookup", ".Recall"}, path.Ext(types.ExprString(call.Fun))) {
			return false
		}
		ident, _ := node.(*ast.Ident)
		switch used := pkg.TypesInfo.Uses[ident].(type) {
		case nil:
		case *types.Func:
			s.uses[user] = append(s.uses[user], used.Origin())
		default:
			s.uses[user] = append(s.uses[user], used)
		}
		return true
	})
}

// reach returns all that a handler can come to mention, each with the function that mentions it.
// It goes by names alone, so it also holds what the handler's arguments never lead to.
func (s source) reach(handler types.Object, notInto string) map[types.Object]types.Object {
	reached := map[types.Object]types.Object{handler: nil}
	for queue := []types.Object{handler}; len(queue) > 0; queue = queue[1:] {
		if queue[0].Name() == notInto {
			continue
		}
		for _, used := range s.uses[queue[0]] {
			if _, seen := reached[used]; !seen {
				reached[used], queue = queue[0], append(queue, used)
			}
		}
	}
	return reached
}

// handlers returns the methods of Set by their names in lower case, which are those of the tools without the underscores.
func (s source) handlers() map[string]types.Object {
	handlers := map[string]types.Object{}
	for _, pkg := range s.packages {
		if pkg.PkgPath == toolsPath {
			for method := range types.NewMethodSet(pkg.Types.Scope().Lookup("Set").Type()).Methods() {
				handlers[strings.ToLower(method.Obj().Name())] = method.Obj()
			}
		}
	}
	return handlers
}
