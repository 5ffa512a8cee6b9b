package areas_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// area is a client of a server that has one toolset beside the default ones.
type area struct {
	*mcptest.Client
	t       *testing.T
	version int
}

// inArea runs a test on the demo cluster of each version.
func inArea(t *testing.T, toolset string, test func(t *testing.T, a area)) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		test(t, area{mcptest.Start(t, cluster, mcptest.Env("PROXMOX_TOOLSETS", "default,"+toolset)), t, cluster.Version})
	})
}

// agreed adds the confirmation to a call's arguments, if the tool takes one.
func (a area) agreed(tool string, args mcptest.Args) mcptest.Args {
	for _, definition := range mcptest.WritingTools() {
		if definition.Name == tool && mcptest.Takes(definition, "require_confirm") {
			args["require_confirm"] = "YES"
		}
	}
	return args
}

// do makes a confirmed call that must succeed.
func (a area) do(tool string, args mcptest.Args) mcptest.Result {
	a.t.Helper()
	return a.OK(tool, a.agreed(tool, args))
}

// refuses makes a confirmed call that must fail with the phrases, and must not reach Proxmox as a write.
func (a area) refuses(tool string, args mcptest.Args, phrases ...string) {
	a.t.Helper()
	a.wantNoWrite(func() { a.Fails(tool, a.agreed(tool, args), phrases...) })
}

// asksFirst makes a call without a confirmation, which must not write, and then with one.
func (a area) asksFirst(tool string, args mcptest.Args) mcptest.Result {
	a.t.Helper()
	a.wantNoWrite(func() { a.Fails(tool, args, "require_confirm") })
	return a.do(tool, args)
}

func (a area) wantNoWrite(call func()) {
	a.t.Helper()
	a.Sim.ClearRequests()
	if call(); len(a.Sim.Writes()) > 0 {
		a.t.Errorf("it wrote: %q", a.Sent())
	}
}

// changesAndUndoes makes a settings change, lets check look at its effect, and replays its undo.
// The reading tool must then answer exactly as it did before.
func (a area) changesAndUndoes(tool string, args mcptest.Args, reader string, readArgs mcptest.Args, check func(changed mcptest.Result)) {
	a.t.Helper()
	before := a.OK(reader, readArgs).Text
	result := a.do(tool, args).Omits("cannot_undo")
	check(a.OK(reader, readArgs))
	undo, ok := result.Get("undo").Value().(map[string]any)
	if !ok {
		a.t.Fatalf("%s gave no undo: %s", tool, result.Text)
	}
	a.do(tool, undo)
	if diff := cmp.Diff(before, a.OK(reader, readArgs).Text); diff != "" {
		a.t.Errorf("%s: the undo %v left a difference:\n%s", tool, undo, diff)
	}
}
