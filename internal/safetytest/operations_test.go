package safetytest

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/mcptest"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pvesim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

func sampleStep(t *testing.T, schema *apispec.Operation) mcptest.Args {
	t.Helper()
	path, params, err := mcptest.SampleRequest(schema)
	if err != nil {
		t.Fatal(err)
	}
	words := []string{schema.Method, path}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		words = append(words, name+"="+params.Get(name))
	}
	return steps(strings.Join(words, " "))
}

// TestNoLimitLetsAnyOperationWrite is the walk of the tools, for the writes that only a generic tool reaches too.
func TestNoLimitLetsAnyOperationWrite(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, pvesim.Stocked, func(t *testing.T, options pvesim.Options) {
		cluster := mcptest.Serve(t, options)
		// Writes are logged and have no effect, so that one cluster serves for all.
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
			cluster.Sim.Inject(pvesim.Fault{Kind: pvesim.Canned, Method: method, Body: `{"data":null}`})
		}
		with := func(settings ...string) *mcptest.Client {
			return cluster.Connect(t, withSteps(), unredacted(), mcptest.Env(settings...))
		}
		free, atRead, atLifecycle := with(), with(level, "read"), with(level, "lifecycle")
		scoped, protected, withoutToolsets := with(scope, "vmid:777777"), with(protect, "vmid:100-999999999"), with("PROXMOX_TOOLSETS", "core")

		for id, policy := range generated.Catalog().Policies() {
			operation := generated.Catalog().Find(id)
			schema := operation.In(options.Version)
			if schema == nil || policy == nil || !operation.Writes() {
				continue
			}
			t.Run(id, func(t *testing.T) {
				cluster.Sim.ClearRequests()
				args := sampleStep(t, schema)
				if policy.Denied != "" {
					free.In(t).Fails("steps", args, "denied at every level")
					wantWrites(t, cluster, 0)
					return
				}
				atRead.In(t).Fails("steps", args, level)
				scoped.In(t).Fails("steps", args, scope)
				if policy.Tier == catalog.TierAll {
					atLifecycle.In(t).Fails("steps", args, level)
				}
				if policy.Needs != "" {
					withoutToolsets.In(t).Fails("steps", args, "toolset "+policy.Needs)
				}
				if strings.Contains(id, "{vmid}") || strings.Contains(id, "{sid}") || slices.Contains(policy.Affects, "node") || slices.Contains(policy.Affects, "cluster") {
					protected.In(t).Fails("steps", args, protect)
				}
				unconfirmed := mcptest.Args{"steps": args["steps"]}
				if policy.Destructive.Always {
					free.In(t).Fails("steps", unconfirmed, tool.ArgConfirm)
				}
				unconfirmed[tool.ArgDryRun] = true
				free.In(t).OK("steps", unconfirmed)
				wantWrites(t, cluster, 0)

				free.In(t).OK("steps", args)
				if writes := cluster.Sim.Writes(); len(writes) != 1 || writes[0].Operation != id {
					t.Errorf("without a limit it sent %q", cluster.Sent())
				}
			})
		}
	})
}

// TestEveryEntryKeepsTheRulesOfReview catches an entry that is sound in form and careless in substance.
func TestEveryEntryKeepsTheRulesOfReview(t *testing.T) {
	t.Parallel()
	for id, policy := range generated.Catalog().Policies() {
		if policy == nil || policy.Denied != "" || strings.HasPrefix(id, "GET ") {
			continue
		}
		if strings.HasPrefix(id, "DELETE ") && (policy.Tier != catalog.TierAll || policy.Destructive.IsZero()) {
			t.Errorf("%s deletes, but is not of tier all and destructive", id)
		}
		if strings.Contains(id, " /access/") && policy.Needs != "access" {
			t.Errorf("%s changes access, but does not need that toolset", id)
		}
		if !policy.Destructive.IsZero() && policy.Loses == "" {
			t.Errorf("%s does not say what is lost", id)
		}
	}
}
