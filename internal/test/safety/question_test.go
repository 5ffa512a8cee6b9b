package safety

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// declining connects a person who says no, and returns the last question.
func declining(t *testing.T, cluster sim.Options) (*mcptest.Client, *string) {
	t.Helper()
	question := new(string)
	return mcptest.Start(t, cluster, mcptest.Env(confirm, "human"), mcptest.Answering(func(asked string) bool {
		*question = asked
		return false
	})), question
}

func TestAQuestionNamesTheGuestHoweverItWasGiven(t *testing.T) {
	t.Parallel()
	client, question := declining(t, sim.Demo())
	const web, windows = "VM 100 (web-1) on pve1", "VM 104 (win-test) on pve1"
	api := func(method, path, params string) mcptest.Args {
		return mcptest.Args{"method": method, "path": path, "params": params}
	}
	for _, c := range []struct {
		tool string
		args mcptest.Args
		want []string
	}{
		{"stop_vm", mcptest.Args{"vmid": 100, "node": "pve1"}, []string{"on " + web, "is lost"}},
		{"write_api", api("DELETE", "/nodes/pve1/qemu/104", "{}"), []string{"on " + windows, "deleted for good"}},
		{"write_api", api("PUT", "/cluster/ha/resources/vm:102", `{"state":"stopped"}`), []string{"on VM 102 (db-1) on pve2"}},
		{"write_api", api("POST", "/nodes/pve1/stopall", `{"vms":"100,200","force-stop":1}`), []string{web, "container 200 (dns) on pve1"}},
		{"write_api", api("POST", "/nodes/pve1/qemu/104/move_disk", `{"disk":"scsi0","target-vmid":100}`), []string{"on " + windows, "involves " + web}},
		{"write_api", api("DELETE", "/nodes/pve1/storage/shared/content/vm-100-disk-0", "{}"), []string{"on " + web}},
		{"write_api", api("PUT", "/nodes/pve1/qemu/104/config", `{"scsi1":"shared:vm-100-disk-0"}`), []string{"on " + windows, "involves " + web}},
		{"delete_backup", mcptest.Args{"volid": backupOf(client.Sim, 100)}, []string{"on " + web}},
		{"restore_backup", mcptest.Args{"volid": backupOf(client.Sim, 100), "vmid": 104, "overwrite": true}, []string{"on " + windows, "involves " + web, "snapshots"}},
		{"restore_backup", mcptest.Args{"volid": backupOf(client.Sim, 202), "vmid": 202, "overwrite": true}, []string{"that the backup lacks"}},
	} {
		client.Fails(c.tool, c.args, "not confirmed")
		for _, phrase := range c.want {
			if !strings.Contains(*question, phrase) {
				t.Errorf("the question lacks %q: %s", phrase, *question)
			}
		}
	}
	wantWrites(t, client.Cluster, 0)
}

func TestAQuestionShowsEveryGuestThatItApproves(t *testing.T) {
	t.Parallel()
	client, question := declining(t, sim.Large(3, 30))
	client.Fails("bulk_guest_action", mcptest.Args{"action": "stop", "query": "*", "expect_count": 30}, "not confirmed")
	for id := 100; id < 130; id++ {
		if running := id%10 != 9; strings.Contains(*question, fmt.Sprintf("(guest-%d)", id)) != running {
			t.Errorf("guest %d, for which running is %v, is wrong in: %s", id, running, *question)
		}
	}
}

func TestAnAnswerHoldsOnlyForTheRequestThatWasShown(t *testing.T) {
	t.Parallel()
	client := connectByHand(t, mcptest.Serve(t, sim.Demo()))

	restore := mcptest.Args{"vmid": 104, "overwrite": true}
	state := client.ask("restore_guest", restore)
	client.Sim.Update(func(s *sim.State) { s.Storage("backups").AddBackup(s.Guests[104], time.Now()) })
	client.answer("restore_guest", restore, state, true, "has changed")

	client.Sim.Update(func(s *sim.State) { s.Guests[104].Config["unused0"] = "local-lvm:vm-104-disk-7" })
	drop := mcptest.Args{"vmid": 104, "delete": []string{"unused0"}}
	state = client.ask("update_guest", drop)
	client.Sim.Update(func(s *sim.State) { s.Guests[104].Config["unused0"] = "local-lvm:vm-104-disk-8" })
	client.answer("update_guest", drop, state, true, "has changed")
	wantWrites(t, client.Cluster, 0)
}

func TestAnAnswerDoesNotPassToWhatTakesTheTargetsPlace(t *testing.T) {
	t.Parallel()
	api := func(method, path string) mcptest.Args { return mcptest.Args{"method": method, "path": path} }
	replaced := func(s *sim.State) {
		s.Guests[104].Config = sim.VM(104, "win-test", "pve1").With(sim.Settings{"smbios1": "uuid=0d5c8a52-1111-4222-8333-444455556666"}).Config
	}
	for _, c := range []struct {
		tool   string
		args   mcptest.Args
		change func(*sim.State)
	}{
		{"delete_guest", mcptest.Args{"vmid": 104}, replaced},
		{"write_api", api("DELETE", "/nodes/pve1/qemu/104"), replaced},
		{"write_api", api("DELETE", "/nodes/pve1/storage/local-lvm/content/vm-104-disk-0"), replaced},
		{"restore_guest", mcptest.Args{"vmid": 104, "overwrite": true}, replaced},
		{"write_api", api("DELETE", "/nodes/pve1/qemu/700"), func(s *sim.State) { s.AddGuest(sim.VM(700, "new", "pve1")).Status = sim.Stopped }},
		{"write_api", api("DELETE", "/cluster/firewall/rules/0"), func(s *sim.State) {
			s.Firewalls.Cluster.Rules = append([]sim.Settings{{"type": "in", "action": "ACCEPT", "dport": "22"}}, s.Firewalls.Cluster.Rules...)
		}},
	} {
		cluster := sim.Demo()
		cluster.Firewalls.Cluster.Rules = []sim.Settings{{"type": "in", "action": "DROP"}}
		client := connectByHand(t, mcptest.Serve(t, cluster))
		state := client.ask(c.tool, c.args)
		client.Sim.Update(c.change)
		client.answer(c.tool, c.args, state, true, "the target has changed")
		wantWrites(t, client.Cluster, 0)

		client.answer(c.tool, c.args, client.ask(c.tool, c.args), true, "")
		wantWrites(t, client.Cluster, 1)
	}
}

func TestNoToolWritesBeforeItsQuestion(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, cluster sim.Options, name string, args mcptest.Args) (asked bool) {
		client, question := declining(t, cluster)
		// That is how the gate words a write which it has stopped, where no one was asked.
		if client.Call(name, args).Omits("was not confirmed: "); *question != "" {
			wantWrites(t, client.Cluster, 0)
		}
		return *question != ""
	}
	onEachCluster(t, func(t *testing.T, definition *tool.Definition, demo sim.Options) {
		demo.Version = versionFor(definition)
		check(t, demo, definition.Name, mcptest.Sample(definition))
	})
	// Only the later guests need the question: 102 is under HA, and 200 a container.
	for _, action := range []string{"shutdown", "reboot"} {
		if !check(t, sim.Demo(), "bulk_guest_action", mcptest.Args{"action": action, "query": "100,102,200", "parallel": 1}) {
			t.Errorf("%s asked nothing", action)
		}
	}
}
