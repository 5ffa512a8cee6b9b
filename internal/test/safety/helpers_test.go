package safety

import (
	"context"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// Names of the settings under test.
const (
	level   = "PROXMOX_RISK_LEVEL"
	scope   = "PROXMOX_WRITE_SCOPE"
	protect = "PROXMOX_PROTECT"
	confirm = "PROXMOX_CONFIRM"
	deny    = "PROXMOX_TOOLS_DENY"
)

// withSteps adds the tool "steps", a hand-written tool that sends the requests it is given, in order.
// It lets a test put any sequence before the gate.
func withSteps() mcptest.Option {
	type arguments struct {
		Steps []string `json:"steps"`
	}
	return mcptest.Tools(tool.Definition{
		Name: "steps", Toolsets: []string{"core"}, Tier: catalog.TierLifecycle, Generic: true, Workflow: true,
		Schema: `{"type":"object","properties":{"steps":{"type":"array","items":{"type":"string"}},"dry_run":{"type":"boolean"},"require_confirm":{"type":"string"}}}`,
		Handler: tool.Handle(pve.CallOf, func(ctx context.Context, call *pve.Call, args arguments) (tool.Result, error) {
			if err := call.ConfirmFirst(ctx); err != nil {
				return tool.Result{}, err
			}
			for _, step := range args.Steps {
				if _, err := call.Do(ctx, parseStep(call.Gate().Catalog(), step)); err != nil {
					return tool.Result{}, err
				}
			}
			return tool.Value(map[string]int{"steps": len(args.Steps)}), nil
		}),
	})
}

// parseStep reads "METHOD /path name=value ...".
func parseStep(operations *catalog.Catalog, step string) gate.Request {
	words := strings.Fields(step)
	id, params, _ := apispec.Route(operations.IDs(), words[0], words[1])
	request, _ := gate.Encode(gate.Request{Operation: id, Params: params})
	for _, word := range words[2:] {
		name, value, _ := strings.Cut(word, "=")
		request.Params.Add(name, value)
	}
	return request
}

func steps(requests ...string) mcptest.Args {
	return mcptest.Args{"steps": requests, tool.ArgConfirm: "YES"}
}

func wantWrites(t testing.TB, cluster *mcptest.Cluster, want int) {
	t.Helper()
	if writes := cluster.Sim.Writes(); len(writes) != want {
		t.Errorf("%d writes reached Proxmox, want %d: %q", len(writes), want, cluster.Sent())
	}
}
