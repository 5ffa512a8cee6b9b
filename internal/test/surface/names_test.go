package surface

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestUsersOfADirectoryCanBeNamed(t *testing.T) {
	// Each name as a caller gives it, and as it is. Proxmox lists the last one in the first form.
	for given, user := range map[string]string{
		"ana_example.com#EXT#@tenant.example@pve": "ana_example.com#EXT#@tenant.example@pve",
		"auth0|5f7c@pve": "auth0|5f7c@pve",
		"o'neil@pve":     "o'neil@pve",
		"иван@pve":       "иван@pve",
		"jÃ¼rgen@pve":    "jürgen@pve",
	} {
		client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_TOOLSETS", "core,access"))
		client.OK("create_user", mcptest.Args{"userid": user})
		client.OK("delete_user", mcptest.Args{"userid": given, "require_confirm": "YES"})
		client.OK("list_users", nil).Omits(user)

		var upid string
		client.Sim.Update(func(s *sim.State) {
			upid = s.AddTask(sim.Task{Node: "pve1", Type: "qmstart", ID: "100", User: user, Exit: "OK"}).UPID
		})
		client.OK("get_task_status", mcptest.Args{"upid": upid}).Want("exitstatus", "OK")
	}
}

func TestFilesCopiedToAStorageCanBeNamed(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_TOOLSETS", "core,storage"))
	remove := func(volume string) mcptest.Args {
		return mcptest.Args{"node": "pve1", "volid": volume, "require_confirm": "YES", "wait": true}
	}
	for _, volume := range []string{"local:iso/Win11_x64(1).iso", "local:iso/tools[2024],b&w.iso", "local:iso/Français.iso", "local:iso/a+b~rc=1.iso"} {
		client.Sim.Update(func(s *sim.State) {
			s.Storage("local").AddVolume(sim.Volume{ID: volume, Node: "pve1", Content: "iso", Format: "iso", Size: sim.GiB})
		})
		content := mcptest.Args{"node": "pve1", "storage": "local", "content": "iso"}
		client.OK("get_storage_content", content).Says(volume)
		client.OK("delete_volume", remove(volume)).Want("state", "succeeded")
		client.OK("get_storage_content", content).Omits(volume)
	}
	writes := len(client.Sim.Writes())
	for _, name := range []string{"a%2Fb", `..\b`, "..;", "a?b", "a b", "a\u00a0b", "a\u202eb", "．．/a"} {
		client.Fails("delete_volume", remove("local:iso/"+name+".iso"))
	}
	if sent := client.Sim.Writes()[writes:]; len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}
