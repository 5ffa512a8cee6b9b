package areas_test

import (
	"fmt"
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

func atLevel(level string) mcptest.Option { return mcptest.Env("PROXMOX_RISK_LEVEL", level) }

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

// refused checks that a call fails with the phrases, and writes nothing.
func refused(t *testing.T, c *mcptest.Client, tool string, given args, phrases ...string) mcptest.Result {
	t.Helper()
	before := len(c.Sim.Writes())
	result := c.Fails(tool, given, phrases...)
	equal(t, tool+"'s writes", len(c.Sim.Writes())-before, 0)
	return result
}

func needsConfirmation(t *testing.T, c *mcptest.Client, tool string, given args) {
	t.Helper()
	refused(t, c, tool, given, `require_confirm="YES"`)
}

// undone makes a change, replays its undo arguments, and checks that the state differed in between and is now as before.
func undone(t *testing.T, c *mcptest.Client, tool string, given args, state func() any) mcptest.Result {
	t.Helper()
	before := fmt.Sprint(state())
	result := c.OK(tool, confirmed(given)).Omits("cannot_undo")
	if fmt.Sprint(state()) == before {
		t.Errorf("%s %v changed nothing: %s", tool, given, result.Text)
	}
	undo, ok := result.Get("undo").Value().(map[string]any)
	if !ok {
		t.Fatalf("%s %v gave no undo: %s", tool, given, result.Text)
	}
	c.OK(tool, confirmed(undo))
	equal(t, fmt.Sprintf("after %s %v and its undo %v, the state", tool, given, undo), fmt.Sprint(state()), before)
	return result
}

// settingsOf is a guest's whole configuration, the keys of each value in one order.
func settingsOf(c *mcptest.Client, id int) func() any {
	return func() any {
		guest := c.Sim.Guest(id)
		for name, value := range guest.Config {
			guest.Config[name] = strings.Join(slices.Sorted(strings.SplitSeq(value, ",")), ",")
		}
		return fmt.Sprint(guest.Config, guest.Pending, guest.PendingDelete)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// hasSettings checks that each setting holds its phrase; an empty one wants it unset.
func hasSettings(t *testing.T, guest *sim.Guest, phrases sim.Settings) {
	t.Helper()
	if guest == nil {
		t.Fatal("the guest does not exist")
	}
	for name, phrase := range phrases {
		if got := guest.Config[name]; !strings.Contains(got, phrase) || phrase == "" && got != "" {
			t.Errorf("%s of guest %d is %q, want %q", name, guest.ID, got, phrase)
		}
	}
}

// volumesLike lists the volumes whose id holds a phrase.
func volumesLike(c *mcptest.Client, storage, phrase string) []sim.Volume {
	return slices.DeleteFunc(c.Sim.Volumes(storage), func(v sim.Volume) bool { return !strings.Contains(v.ID, phrase) })
}

func view[T any](c *mcptest.Client, read func(*sim.State) T) (value T) {
	c.Sim.View(func(s *sim.State) { value = read(s) })
	return value
}
