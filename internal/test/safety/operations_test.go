package safety

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestEveryCallableOperationPassesTheSimulatorsCheck(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, mcptest.AsRoot(), unredacted())
		operations := mcptest.CallableOperations(cluster.Version)
		for _, operation := range operations {
			for _, optional := range []bool{false, true} {
				client.Sim.ClearRequests()
				name, args := mcptest.SampleRequest(operation, cluster.Version, optional)
				result := client.Call(name, args)
				if !slices.ContainsFunc(client.Sim.Requests(), func(r sim.Request) bool { return r.Operation == operation.ID && r.Valid }) {
					t.Errorf("%s with %.300v: %s", operation.ID, args, result.Text)
				}
			}
		}
		t.Logf("%d operations", len(operations))
	})
}

// TestNoLimitLetsWriteAPISendAnyOperation uses the requests that the test above shows to arrive without a limit.
func TestNoLimitLetsWriteAPISendAnyOperation(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		cluster := mcptest.Serve(t, options)
		under := func(settings ...string) *mcptest.Client {
			return cluster.Connect(t, mcptest.AsRoot(), unredacted(), mcptest.Env(settings...))
		}
		below := map[catalog.Tier]*mcptest.Client{catalog.TierLifecycle: under(level, "read"), catalog.TierAll: under(level, "lifecycle")}
		free, scoped, protected, plain := under(), under(scope, "vmid:777777"), under(protect, "vmid:100-999999999"), under("PROXMOX_TOOLSETS", "api,api_write")
		for _, operation := range mcptest.CallableOperations(options.Version) {
			name, args := mcptest.SampleRequest(operation, options.Version, false)
			if name == "read_api" {
				continue
			}
			cluster.Sim.ClearRequests()
			policy := operation.Policy
			below[policy.Tier].Fails(name, args, level)
			if operation.Writes() {
				scoped.Fails(name, args, scope)
			} else {
				free.Fails("read_api", mcptest.Args{"path": args["path"], tool.ArgParams: args[tool.ArgParams]}, "only write_api")
			}
			reachesGuests := strings.Contains(operation.ID, "{vmid}") || strings.Contains(operation.ID, "{sid}") ||
				slices.Contains(policy.Affects, "node") || slices.Contains(policy.Affects, "cluster")
			if operation.Writes() && reachesGuests {
				protected.Fails(name, args, protect)
			}
			if policy.Needs != "" {
				plain.Fails(name, args, "toolset "+policy.Needs)
			}
			unconfirmed := maps.Clone(args)
			delete(unconfirmed, tool.ArgConfirm)
			if policy.Tier == catalog.TierAll || policy.Destructive.Always {
				free.Fails(name, unconfirmed, tool.ArgConfirm)
			}
			unconfirmed[tool.ArgDryRun] = true
			free.OK(name, unconfirmed).Want("state", "dry_run").Want("requests.#", 1)

			arrived := slices.ContainsFunc(cluster.Sim.Requests(), func(r sim.Request) bool { return r.Operation == operation.ID })
			if arrived || len(cluster.Sim.Writes()) > 0 {
				t.Errorf("%s got past a limit: %q", operation.ID, cluster.Sent())
			}
		}
	})
}

func TestNoDeniedOperationCanBeCalled(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo(), unredacted())
	denied := 0
	for id, policy := range generated.Catalog().Policies() {
		if policy == nil {
			t.Errorf("%s is unreviewed", id)
		} else if policy.Denied != "" {
			denied++
			name, args := mcptest.SampleRequest(generated.Catalog().Find(id), 9, false)
			client.Fails(name, args, policy.Denied)
		} else if policy.ReservedFor != "" {
			name, args := mcptest.SampleRequest(generated.Catalog().Find(id), 9, false)
			client.Fails(name, args, "reserved for "+policy.ReservedFor)
		}
	}
	if sent := client.Sent(); denied == 0 || len(sent) > 0 {
		t.Errorf("%d denied operations sent %q", denied, sent)
	}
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
