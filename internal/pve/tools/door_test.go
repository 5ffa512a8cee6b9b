package tools_test

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// A handler that could open a call of its own would choose its own terms, and so pass a confirmation.
func TestAHandlerHasOneDoor(t *testing.T) {
	closed := []reflect.Type{
		reflect.TypeFor[gate.Gate](), reflect.TypeFor[gate.Terms](), reflect.TypeFor[tool.Runtime](), reflect.TypeFor[client.Client](),
	}
	seen := map[reflect.Type]bool{}
	var visit func(kind reflect.Type, way string)
	visit = func(kind reflect.Type, way string) {
		if seen[kind] {
			return
		}
		if seen[kind] = true; slices.Contains(closed, kind) {
			t.Errorf("%s leads to %s", way, kind)
		}
		for method := range kind.Methods() {
			if method.IsExported() {
				visit(method.Type, way+"."+method.Name)
			}
		}
		switch kind.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map, reflect.Chan:
			visit(kind.Elem(), way)
		case reflect.Func:
			for result := range kind.Outs() {
				visit(result, way+"()")
			}
		case reflect.Struct:
			for field := range kind.Fields() {
				if field.IsExported() || field.Anonymous {
					visit(field.Type, way+"."+field.Name)
				}
			}
		default:
		}
	}
	// A type assertion gets at what stands behind an interface, so those types count too.
	var call *pve.Call
	keep := func(_ context.Context, handed *pve.Call, _ struct{}) (tool.Result, error) {
		call = handed
		return tool.Value("seen"), nil
	}
	look := tool.Definition{Name: "look", Toolsets: []string{"core"}, Tier: catalog.TierRead, Schema: `{"type":"object"}`, Handler: tool.Handle(pve.CallOf, keep)}
	mcptest.Start(t, sim.Demo(), mcptest.Tools(look)).OK("look", nil)
	for way, value := range map[string]any{"call": call, "call.Session": call.Session, "call.Runtime": call.Runtime, "call.Gate()": call.Gate()} {
		visit(reflect.TypeOf(value), way)
	}
}
