package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	module  = "github.com/proxmox-mcp/proxmox-mcp/"
	opening = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + mcptest.OldProtocol + `","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`
)

func TestOurPackagesDoNoWorkAtInit(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage adds its own work to every package")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self, "-test.run=^$")
	command.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := command.CombinedOutput()
	inits := regexp.MustCompile(`init (`+module+`\S+) .* (\d+) bytes`).FindAllStringSubmatch(string(trace), -1)
	if err != nil || len(inits) == 0 {
		t.Fatalf("no trace (%v): %s", err, trace)
	}
	for _, found := range inits {
		// A few sync.OnceValue and errors.New fit into this; a compiled pattern or a table does not.
		if size, _ := strconv.Atoi(found[2]); size > 2048 {
			t.Errorf("%s allocates %d bytes at init; put the work behind sync.OnceValue", found[1], size)
		}
	}
}

func TestStartUpLeavesUnusedPartsAlone(t *testing.T) {
	forgetSettings(t)
	t.Setenv("PROXMOX_TOOLSETS", "everything")
	t.Setenv("PROXMOX_RISK_LEVEL", "all")
	t.Setenv("PROXMOX_HOST", "127.0.0.1:1")
	t.Setenv("PROXMOX_USER", "admin@pve")
	t.Setenv("PROXMOX_PASSWORD", "opens-nothing")
	const catalog, simulator = module + "internal/core/catalog.decode", module + "internal/pve/sim."
	parts := []string{
		catalog, simulator, module + "internal/pbs/sim.", module + "apispec.", module + "internal/core/anyapi/search.", module + "internal/serve/oauth.", module + "internal/serve/http.",
		module + "internal/app/terminal.", module + "internal/app/telemetry.", "github.com/getsentry/", "github.com/VictoriaMetrics/", "github.com/coreos/", "go.etcd.io/", "github.com/goccy/",
	}
	if busy := partsThatAllocate(t, parts, opening); len(busy) > 0 {
		t.Errorf("start-up does work in %v", busy)
	}

	t.Setenv("PROXMOX_HOST", "")
	call := `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"list_nodes"}}` + "\n"
	if busy := partsThatAllocate(t, parts, opening+call, "--demo"); !slices.Contains(busy, catalog) || !slices.Contains(busy, simulator) {
		t.Errorf("a call on the demo cluster shows work only in %v, so this test cannot see it", busy)
	}
}

// partsThatAllocate serves the input, and returns the prefixes of the functions under which memory was allocated meanwhile.
func partsThatAllocate(t *testing.T, parts []string, input string, args ...string) []string {
	t.Helper()
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before := allocationsUnder(parts)

	var out, log strings.Builder
	command := newRootCommand()
	command.SetArgs(append([]string{}, args...))
	command.SetIn(strings.NewReader(input))
	command.SetOut(&out)
	command.SetErr(&log)
	if err := command.ExecuteContext(t.Context()); err != nil || !strings.Contains(out.String(), `"name":"list_nodes"`) {
		t.Fatalf("no tools were listed (%v): %s%s", err, out.String(), log.String())
	}

	after := allocationsUnder(parts)
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return after[part] == before[part] })
}

func allocationsUnder(parts []string) map[string]int64 {
	runtime.GC() // The profile is as of the last collection.
	var records []runtime.MemProfileRecord
	count, complete := runtime.MemProfile(nil, true)
	for !complete {
		records = make([]runtime.MemProfileRecord, count+100)
		count, complete = runtime.MemProfile(records, true)
	}
	allocations := map[string]int64{}
	for _, record := range records[:count] {
		frames := runtime.CallersFrames(record.Stack())
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			for _, part := range parts {
				if strings.HasPrefix(frame.Function, part) {
					allocations[part] += record.AllocObjects
				}
			}
		}
	}
	return allocations
}
