package acceptance

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// These tests hold the suite to what it promises the owner of a cluster.

func suiteOn(t *testing.T, cluster sim.Options, changes map[string]string) (*suite, *sim.Sim) {
	t.Parallel()
	simulated, env := simulate(t, cluster)
	maps.Copy(env, changes)
	s, err := newSuite(env)
	if err != nil {
		t.Fatal(err)
	}
	return s, simulated
}

// inventory lists all guests, volumes and HA resources.
func inventory(simulated *sim.Sim) []string {
	simulated.Settle()
	var items []string
	simulated.View(func(state *sim.State) {
		for _, g := range state.Guests {
			items = append(items, fmt.Sprint(g.ID, g.Node, g.Status, g.Config))
		}
		for _, store := range state.Storages {
			for _, v := range store.Volumes {
				items = append(items, v.Node+" "+v.ID)
			}
		}
		items = append(items, fmt.Sprint(len(state.HA.Resources), " HA resources"))
	})
	slices.Sort(items)
	return items
}

func wantInventory(t *testing.T, simulated *sim.Sim, want []string) {
	t.Helper()
	if got := inventory(simulated); !slices.Equal(got, want) {
		t.Errorf("the cluster holds\n%s\nand should hold\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantOneFailure(t *testing.T, result outcome, phrase string) {
	t.Helper()
	if len(result.failures) != 1 || !strings.Contains(result.failures[0], phrase) {
		t.Errorf("the failures are %q; want one with %q", result.failures, phrase)
	}
}

func TestAFailedScenarioLeavesNothingBehind(t *testing.T) {
	s, simulated := suiteOn(t, sim.Demo(), nil)
	before := inventory(simulated)
	result := s.run(t.Context(), scenario{"messy", func(t *trial) {
		managed, backedUp := t.create(vm, args{"start": true}), t.create(container, args{"start": true})
		t.do("update_backup", args{"volid": backedUp.backUp("backups"), "node": backedUp.node(), "protected": true})
		t.do("add_ha_resource", managed.args(nil))
		t.call("migrate_ha_resource", managed.args(args{"target": t.nodes[1]}))
		t.fatalf("planted")
	}}, t.Log)
	wantOneFailure(t, result, "planted")
	wantInventory(t, simulated, before)
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	s, simulated := suiteOn(t, sim.Demo(), nil)
	before := inventory(simulated)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	simulated.Inject(sim.Fault{Method: http.MethodPost, Path: "/nodes/*/qemu/*/clone", Change: func(*sim.State) { interrupt() }})
	wantOneFailure(t, s.run(ctx, scenario{"vm", lifeOfAVM}, t.Log), "canceled")
	wantInventory(t, simulated, before)
}

func TestIDsWithAGuestOrAVolumeAreNotUsed(t *testing.T) {
	cluster := sim.Demo()
	cluster.AddGuest(sim.VM(500, "someones", "pve2"))
	cluster.Storage("backups").AddVolume(sim.Volume{ID: "backups:backup/vzdump-qemu-501-2024_01_01-00_00_00.vma", Content: "backup", VMID: 501})
	cluster.Storage("shared").AddVolume(sim.Volume{ID: "shared:vm-503-disk-0", Content: "images", VMID: 503})
	if s, _ := suiteOn(t, cluster, map[string]string{"ACCEPTANCE_IDS": "500-507"}); !slices.Equal(s.ids, []int{502, 504, 505, 506, 507}) {
		t.Errorf("it would use %v", s.ids)
	}
}

func TestAGuestThatTakesOneOfItsIDsMeanwhileIsLeftAlone(t *testing.T) {
	s, simulated := suiteOn(t, sim.Demo(), nil)
	var before []string
	result := s.run(t.Context(), scenario{"race", func(t *trial) {
		g := t.reserve(vm)
		simulated.Update(func(state *sim.State) { state.AddGuest(sim.VM(g.id, "someones", "pve1")) })
		before = inventory(simulated)
	}}, t.Log)
	wantOneFailure(t, result, "left alone")
	wantInventory(t, simulated, before)
}

func TestOnABareHostItSkipsWithReasonsAndWritesOnlyToItsGuests(t *testing.T) {
	host := sim.Empty(1)
	host.AddGuest(sim.VM(100, "someones", "pve1"))
	s, simulated := suiteOn(t, host, map[string]string{
		"ACCEPTANCE_STORAGE": "local-lvm", "ACCEPTANCE_TEMPLATE": "", "ACCEPTANCE_IMAGE": "", "ACCEPTANCE_CHANGE_CLUSTER": "",
		"PROXMOX_TOKEN_NAME": "", "PROXMOX_TOKEN_VALUE": "", "PROXMOX_PASSWORD": sim.AdminPassword,
	})
	before := inventory(simulated)
	var outcomes []outcome
	for _, next := range scenarios {
		outcomes = append(outcomes, s.run(t.Context(), next, func(...any) {}))
	}
	summary := s.summary(outcomes)
	for _, phrase := range []string{" 0 failed", "with a password", "no second node", "no storage for backups", "ACCEPTANCE_TEMPLATE names no", "ACCEPTANCE_CHANGE_CLUSTER=yes"} {
		if !strings.Contains(summary, phrase) {
			t.Errorf("the summary lacks %q:%s", phrase, summary)
		}
	}
	wantInventory(t, simulated, before)
	for _, write := range simulated.Writes() {
		named := strings.FieldsFunc(write.Path+"/"+write.Params.Get("vmid"), func(r rune) bool { return r == '/' || r == '-' })
		if write.Path != "/access/ticket" && !slices.ContainsFunc(s.ids, func(id int) bool { return slices.Contains(named, strconv.Itoa(id)) }) {
			t.Errorf("%s %s %v is not about one of the suite's guests", write.Method, write.Path, write.Params)
		}
	}
}

func TestTheSummaryHoldsNoSecretAndNoEscapeCode(t *testing.T) {
	s, simulated := suiteOn(t, sim.Demo(), nil)
	simulated.Inject(sim.Fault{Kind: sim.EchoCredentials, Path: "/cluster/status"})
	summary := s.summary([]outcome{s.run(t.Context(), scenario{"echo", func(t *trial) {
		t.failf("a node at 192.0.2.5 says \x1b[2J")
		t.get("/cluster/status")
	}}, t.Log)})
	for _, hidden := range []string{sim.AdminTokenSecret, sim.AdminUser, "192.0.2.5", "\x1b"} {
		if strings.Contains(summary, hidden) {
			t.Errorf("the summary holds %q:%s", hidden, summary)
		}
	}
	if !strings.Contains(summary, "(secret)") {
		t.Errorf("the summary lacks the error that quoted the credentials:%s", summary)
	}
}

func TestWrongSettingsAreNamedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	simulated, good := simulate(t, sim.Demo())
	for _, wrong := range []struct{ name, value, phrase string }{
		{"ACCEPTANCE_IDS", "", "ACCEPTANCE_IDS must be a range"},
		{"ACCEPTANCE_IDS", "599-500", "ACCEPTANCE_IDS must be a range"},
		{"ACCEPTANCE_IDS", "100-106", "it holds 2"},
		{"ACCEPTANCE_STORAGE", "", "ACCEPTANCE_STORAGE must name"},
		{"ACCEPTANCE_STORAGE", "backups", "a storage for VM disks"},
		{"ACCEPTANCE_STORAGE", "shared, nas", "nas, which is not active"},
		{"ACCEPTANCE_BRIDGE", "vmbr9", "the bridge vmbr9"},
		{"ACCEPTANCE_TEMPLATE", "debian", "the id of a VM template"},
		{"ACCEPTANCE_CHANGE_CLUSTER", "maybe", "yes or no"},
		{"PROXMOX_READONLY", "true", "has to write"},
		{"PROXMOX_TOKEN_VALUE", sim.AuditorTokenSecret, "401"},
	} {
		env := maps.Clone(good)
		env[wrong.name] = wrong.value
		if _, err := newSuite(env); err == nil || !strings.Contains(err.Error(), wrong.phrase) {
			t.Errorf("%s=%s gives %v; want %q", wrong.name, wrong.value, err, wrong.phrase)
		}
	}
	if writes := simulated.Writes(); len(writes) > 0 {
		t.Errorf("it wrote: %v", writes)
	}
}
