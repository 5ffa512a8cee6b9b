package preflight_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

type args = mcptest.Args

// onEachVersion runs a test on Proxmox VE 8 and 9, with only the named toolsets on.
func onEachVersion(t *testing.T, toolsets string, test func(t *testing.T, c *mcptest.Client), options ...mcptest.Option) {
	t.Helper()
	t.Parallel()
	mcptest.EachVersion(t, sim.Stocked, func(t *testing.T, cluster sim.Options) {
		test(t, mcptest.Start(t, cluster, slices.Concat([]mcptest.Option{mcptest.Env("PROXMOX_TOOLSETS", toolsets)}, options)...))
	})
}

func with(given args, name string, value any) args {
	given = maps.Clone(given)
	given[name] = value
	return given
}

func confirmed(given args) args { return with(given, "require_confirm", "YES") }

// finishes calls a tool and follows its task to success.
func finishes(c *mcptest.Client, tool string, given args) mcptest.Result {
	return c.OK(tool, with(given, "wait", true)).Want("state", "succeeded")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func change(c *mcptest.Client, id int, edit func(*sim.Guest)) {
	c.Sim.Update(func(s *sim.State) { edit(s.Guests[id]) })
}

// refused checks that a call fails with the phrases, and writes nothing.
func refused(t *testing.T, c *mcptest.Client, tool string, given args, phrases ...string) mcptest.Result {
	t.Helper()
	before := len(c.Sim.Writes())
	result := c.Fails(tool, given, phrases...)
	equal(t, tool+"'s writes", len(c.Sim.Writes())-before, 0)
	return result
}

func api(method, path string, params args) args {
	return confirmed(args{"method": method, "path": path, "params": params})
}

// hasSettings checks that each setting holds its phrase.
func hasSettings(t *testing.T, guest *sim.Guest, phrases sim.Settings) {
	t.Helper()
	for name, phrase := range phrases {
		if got := guest.Config[name]; !strings.Contains(got, phrase) {
			t.Errorf("%s of guest %d is %q, want %q", name, guest.ID, got, phrase)
		}
	}
}

// volumesLike lists the volumes whose id holds a phrase.
func volumesLike(c *mcptest.Client, storage, phrase string) []sim.Volume {
	return slices.DeleteFunc(c.Sim.Volumes(storage), func(v sim.Volume) bool { return !strings.Contains(v.ID, phrase) })
}
