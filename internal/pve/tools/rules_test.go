package tools

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// neverCalled names, for a tool, a function that its code mentions and its arguments cannot lead to.
var neverCalled = map[string]string{
	"check_backups": "ReadNetworks",        // It selects by id and tag, never by address.
	"get_inventory": "instanceOf",          // It reads no backup server.
	"delete_backup": "checkDiskIsOrphaned", // A backup is no disk.
}

// caches are the package variables that change. What they hold depends on no call.
var caches = []string{"tasklog.compiled"}

// undeclared lists the operations that a handler's code can request and that its tool does not declare.
func (s source) undeclared() (faults []string) {
	handlers := s.handlers()
	for _, definition := range generated.Tools(Set{}) {
		if !definition.Workflow || definition.Generic {
			continue
		}
		reached := s.reach(handlers[strings.ReplaceAll(definition.Name, "_", "")], neverCalled[definition.Name])
		waived := false
		for object, user := range reached {
			waived = waived || object.Name() == neverCalled[definition.Name]
			id, isOperation := s.operations[object]
			if isOperation && !declares(definition, id) {
				faults = append(faults, fmt.Sprintf("%s can request %s in %s: add it to the tool's operations", definition.Name, id, user.Name()))
			}
		}
		if neverCalled[definition.Name] != "" && !waived {
			faults = append(faults, definition.Name+" no longer needs its entry in neverCalled")
		}
	}
	return faults
}

// declares wants an operation with {guest} for one type of guest, and one with {scope} at each level that the tool serves.
func declares(definition tool.Definition, id string) bool {
	has := func(id string) bool {
		return slices.ContainsFunc(model.Expand(id), func(one string) bool { return slices.Contains(definition.Operations, one) })
	}
	if definition.Target != pve.TargetFirewall {
		return has(id)
	}
	lacks := func(level gjson.Result) bool { return !has(model.AtLevel(id, pve.FirewallLevel(level.Str))) }
	return !slices.ContainsFunc(gjson.Get(definition.Schema, "properties.level.enum").Array(), lacks)
}

// lasting lists what could outlive one run of a handler: a change to a package variable, and a goroutine that nothing waits for.
func (s source) lasting() (faults []string) {
	for _, pkg := range s.packages {
		if path.Base(pkg.PkgPath) == "sim" {
			continue
		}
		changes := func(target ast.Expr) {
			variable := packageVariableIn(pkg.TypesInfo, target)
			if variable != nil && !slices.Contains(caches, variable.Pkg().Name()+"."+variable.Name()) {
				faults = append(faults, fmt.Sprintf("%s: %s changes, and would be seen by a handler's next run", pkg.Fset.Position(target.Pos()), variable.Name()))
			}
		}
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				for _, target := range targetsOf(pkg.TypesInfo, node) {
					changes(target)
				}
				if _, starts := node.(*ast.GoStmt); starts {
					faults = append(faults, fmt.Sprintf("%s: a goroutine can outlive its run: use call.Each or abreast", pkg.Fset.Position(node.Pos())))
				}
			}
		}
	}
	return faults
}

// targetsOf lists what a statement or an expression changes, or takes the address of.
func targetsOf(info *types.Info, node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return []ast.Expr{node.X}
		}
	case *ast.SelectorExpr:
		if selected := info.Selections[node]; selected != nil && selected.Kind() == types.MethodVal {
			_, wantsPointer := selected.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
			if _, isPointer := selected.Recv().(*types.Pointer); wantsPointer && !isPointer {
				return []ast.Expr{node.X}
			}
		}
	}
	return nil
}

// packageVariableIn returns the package variable that an expression is, or is a part of, or nil.
func packageVariableIn(info *types.Info, target ast.Expr) *types.Var {
	switch target := ast.Unparen(target).(type) {
	case *ast.Ident:
		if variable, _ := info.Uses[target].(*types.Var); variable != nil && variable.Kind() == types.PackageVar {
			return variable
		}
	case *ast.SelectorExpr:
		if info.Selections[target] == nil {
			return packageVariableIn(info, target.Sel)
		}
		return packageVariableIn(info, target.X)
	case *ast.IndexExpr:
		return packageVariableIn(info, target.X)
	case *ast.StarExpr:
		return packageVariableIn(info, target.X)
	}
	return nil
}

func TestHandlersFollowTheirRules(t *testing.T) {
	s := loadSource(t, "", nil)
	for _, fault := range slices.Concat(s.undeclared(), s.lasting()) {
		t.Error(fault)
	}
	if size := reflect.TypeFor[Set]().Size(); size != 0 {
		t.Errorf("Set has fields of %d bytes, in which a handler could keep something", size)
	}
}

func TestABrokenRuleIsFound(t *testing.T) {
	s := loadSource(t, "areas/accounts.go", func(text string) string {
		return strings.Replace(text, "return call.Write(ctx, ops.PutAccessACL{", "plant(ctx, call)\nreturn call.Write(ctx, ops.PutAccessACL{", 1) + `
var runs map[string]int

func plant(ctx context.Context, call *pve.Call) {
	runs["all"]++
	go call.Do(ctx, ops.PostGuestStatusStop{})
	call.Lookup(ctx, ops.GetVersion{})
}`
	})
	faults := slices.Concat(s.undeclared(), s.lasting())
	want := []string{"revoke_role can request POST /nodes/{node}/{guest}/{vmid}/status/stop in plant", "runs changes", "a goroutine can outlive"}
	if !slices.EqualFunc(faults, want, strings.Contains) {
		t.Errorf("got %q", faults)
	}
}

func TestAnUndeclaredRequestToAFirewallIsFound(t *testing.T) {
	s := loadSource(t, "areas/firewall_addresses.go", func(text string) string {
		return strings.Replace(text, "ops.GetScopeFirewallIpset{", "ops.GetScopeFirewallRules{", 1)
	})
	want := []string{"list_ip_sets can request GET /{scope}/firewall/rules in ListIPSets"}
	if faults := s.undeclared(); !slices.EqualFunc(faults, want, strings.Contains) {
		t.Errorf("got %q", faults)
	}
}
