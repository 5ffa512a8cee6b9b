package safety

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/seeded"
)

// TestMain keeps the property test short. -rapid.checks on the command line searches further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.checks": "20", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// awkward draws what could change where a request goes, alone or around a value that works.
func awkward(valid any) *rapid.Generator[any] {
	piece := rapid.OneOf(rapid.Just(fmt.Sprint(valid)), rapid.SampledFrom([]string{
		"/", "..", ".", "%2F", "%2e%2e", "%252F", "%00", "\x00", "?", "#", "&", ";", "=", ",", " ", "\n", "\\", "／", "{node}", "{vmid}", "-", "+", "0", ":",
		"/../", "/status/stop", "/snapshot/x", "../101", "?vmid=101", "&skiplock=1", ";force=1", "101", "pve2", "web-2",
	}), rapid.StringN(0, 4, -1))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) any { return strings.Join(pieces, "") })
	other := rapid.SampledFrom([]any{
		nil, true, 0, -1, 101, 100.5, 1e21, []any{valid, "101"},
		map[string]any{"vmid": 101}, map[string]any{"node": "pve2", "cores": 1}, `{"vmid":"101","description":"x"}`,
	})
	return rapid.OneOf(text, text, other)
}

// ownLookup matches the reads that the server makes for itself: to find a guest, follow a task or explain a failure.
const ownLookup catalog.Pattern = "GET /version|GET /nodes|GET /cluster/resources|GET /access/permissions|GET /cluster/ha/status/current|" +
	"GET /nodes/{node}/tasks|GET /nodes/{node}/tasks/{upid}/*|GET /nodes/{node}/services/{service}/state|" +
	"GET /nodes/{node}/@/{vmid}/config|GET /nodes/{node}/@/{vmid}/pending|GET /nodes/{node}/@/{vmid}/status/current"

// preflightLookup matches what the gate reads before a write that has a preflight.
const preflightLookup catalog.Pattern = "GET /cluster/status|GET /cluster/config/*|GET /cluster/ceph/metadata|GET */firewall/options|GET */firewall/ipset/{name}|" +
	"GET /nodes/{node}/@|GET /nodes/{node}/vzdump/*|GET /nodes/{node}/capabilities/qemu/migration|GET /nodes/{node}/ceph/cmd-safety|" +
	"GET /nodes/{node}/storage/{storage}/content|GET /nodes/{node}/@/{vmid}/snapshot|GET /cluster/backup*|GET /cluster/ha/rules"

func TestNoArgumentSteersAToolElsewhere(t *testing.T) {
	t.Parallel()
	for _, definition := range mcptest.EveryTool() {
		names := slices.Sorted(maps.Keys(gjson.Get(definition.Schema, "properties").Map()))
		if len(names) == 0 || definition.Generic {
			continue
		}
		t.Run(definition.Name, func(t *testing.T) {
			t.Parallel()
			client := mcptest.Start(t, sim.Stocked(), mcptest.WaitLimit(20*time.Millisecond))
			seeded.Check(t, func(r *rapid.T) {
				args := mcptest.Sample(definition)
				for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 2).Draw(r, "names") {
					args[name] = awkward(args[name]).Draw(r, name)
				}
				targets := guestsNamed(client.Sim, args[pve.ArgVMID])
				client.Sim.ClearRequests()
				client.Call(definition.Name, args)
				for _, request := range client.Sim.Requests() {
					if problem := strayed(definition, targets, request); problem != "" {
						r.Fatalf("%v led to %s %s, which %s", args, request.Method, request.Target, problem)
					}
				}
			})
		})
	}
}

// guestsNamed lists the ids that a vmid argument can rightly mean.
func guestsNamed(simulated *sim.Sim, given any) (ids []string) {
	ref := strings.TrimSpace(fmt.Sprint(given))
	if id, err := strconv.Atoi(ref); err == nil {
		return []string{strconv.Itoa(id)}
	}
	simulated.View(func(state *sim.State) {
		for id, guest := range state.Guests {
			if strings.EqualFold(guest.Name(), ref) {
				ids = append(ids, strconv.Itoa(id))
			}
		}
	})
	return ids
}

func strayed(definition *tool.Definition, targets []string, request sim.Request) string {
	_, template, _ := strings.Cut(request.Operation, " ")
	if !slices.Contains(definition.Operations, request.Operation) {
		// A settings change first reads what it replaces.
		readsOwnPath := request.Method == http.MethodGet && slices.ContainsFunc(definition.Operations, func(id string) bool { return strings.HasSuffix(id, " "+template) })
		hasPreflight := slices.ContainsFunc(definition.Operations, func(id string) bool { return generated.Catalog().Find(id).Policy.Preflight != nil })
		if readsOwnPath || ownLookup.Matches(request.Operation) || hasPreflight && preflightLookup.Matches(request.Operation) {
			return ""
		}
		return "is not among its operations"
	}
	inPath, _ := apispec.MatchPath(template, request.Path)
	for name := range inPath {
		if request.Params.Has(name) {
			return "has a second " + name
		}
	}
	namesGuest := definition.Target != 0 && definition.Target != pve.TargetTask
	// A hand-written tool may read other guests, and go on to write to one that it has made.
	exempt := definition.Workflow && (request.Method == http.MethodGet || slices.ContainsFunc(definition.Operations, makesGuest.Matches))
	if id := inPath.Get("vmid"); namesGuest && !exempt && id != "" && !slices.Contains(targets, id) {
		return "is not the guest that was named"
	}
	return ""
}

const makesGuest catalog.Pattern = "POST */clone|POST /nodes/{node}/qemu|POST /nodes/{node}/lxc"
