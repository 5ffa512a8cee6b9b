package jobs_test

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const restore = "restore_guest"

// backUp plants a backup of a guest that can be told by its number of cores.
func backUp(cluster *sim.Options, storage string, id int, age time.Duration, cores string) *sim.Volume {
	volume := cluster.Storage(storage).AddBackup(cluster.Guests[id], time.Now().Add(-age))
	volume.Saved.Config["cores"] = cores
	return volume
}

func TestRestoreMakesAHarmlessCopy(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster, lifecycle())
		client.OK(restore, args{"vmid": "web-1", "dry_run": true}).Want("requests.#", 1).Want("vmid", 105)
		wantWrites(t, client.Sim, 0)
		client.OK(restore, args{"vmid": "web-1"}).Want("state", "succeeded").Want("name", "web-1-restored").Says("10.20.0.110").Omits("unchecked", "hashOf")
		client.OK(restore, args{"vmid": 201}).Want("vmid", 106).Want("warnings.#", 1).Says("keeps the tags")
		client.OK(restore, args{"vmid": 102, "pool": "lab", "storage": "local-lvm", "node": "pve3", "name": "db-test"})
		wantGuest(t, client.Sim, 105, sim.Settings{"scsi0": "shared:", "node": "pve1"})
		wantGuest(t, client.Sim, 106, sim.Settings{"rootfs": "shared:", "node": "pve2", "hostname": "proxy-restored"})
		wantGuest(t, client.Sim, 107, sim.Settings{"scsi0": "local-lvm:", "node": "pve3", "pool": "lab", "name": "db-test"})
		for copied, original := range map[int]int{105: 100, 106: 201, 107: 102} {
			wantGuest(t, client.Sim, copied, sim.Settings{"status": "stopped"})
			if client.Sim.Guest(copied).Config["onboot"] == "1" {
				t.Errorf("guest %d starts at boot", copied)
			}
			if client.Sim.Guest(copied).Config["net0"] == client.Sim.Guest(original).Config["net0"] {
				t.Errorf("guest %d has the MAC address of %d", copied, original)
			}
		}
		client.OK(restore, args{"vmid": "web-1"}).Want("vmid", 105).Says("nothing was changed")
		wantWrites(t, client.Sim, 3)
		client.OK(restore, args{"vmid": "web-1", "new_vmid": 400}).Want("name", "web-1-restored-400")
	})
}

func TestRestoreChoosesTheBackup(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	backUp(&cluster, "backups", 103, time.Minute, "11").Verification = "failed"
	backUp(&cluster, "local", 103, time.Hour, "12")
	old := backUp(&cluster, "backups", 103, 240*time.Hour, "13").ID
	client := mcptest.Start(t, cluster)
	client.OK(restore, args{"vmid": 103}).Says("failed its verification").Want("node", "pve3")
	client.OK(restore, args{"vmid": 103, "before": time.Now().AddDate(0, 0, -7).Format(time.DateOnly)}).Want("backup", old)
	client.OK(restore, args{"backup": old, "new_vmid": 500})
	for id, cores := range map[int]string{105: "12", 106: "13", 500: "13"} {
		wantGuest(t, client.Sim, id, sim.Settings{"cores": cores})
	}
	client.Sim.ClearRequests()
	for phrase, call := range map[string]args{
		"nothing says what":     {},
		"no such backup":        {"vmid": 100, "backup": old},
		"choose among backups:": {"vmid": 100, "before": "2001-01-01"},
		"not a time":            {"vmid": 100, "before": "last week"},
		"id 101 belongs to":     {"vmid": 100, "new_vmid": 101},
		"must not share MAC":    {"vmid": 100, "keep_macs": true},
		"own storage of pve3":   {"vmid": 103, "new_vmid": 600, "node": "pve1"},
	} {
		client.Fails(restore, call, phrase)
	}
	wantWrites(t, client.Sim, 0)
}

func TestRestoreOfADeletedGuestOnAStandaloneHost(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(1, 4)
	nic := cluster.Guests[103].Config["net0"]
	backUp(&cluster, "local", 103, time.Hour, "3")
	delete(cluster.Guests, 103)
	client := mcptest.Start(t, cluster)
	for range 2 {
		client.OK(restore, args{"vmid": 103, "keep_macs": true}).Want("vmid", 103).Want("name", "guest-103")
	}
	wantGuest(t, client.Sim, 103, sim.Settings{"net0": nic, "cores": "3", "rootfs": "local-lvm:"})
	wantWrites(t, client.Sim, 1)
}

func TestRestoreWithANodeDown(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Node("pve3").Offline = true
	client := mcptest.Start(t, cluster)
	client.Fails(restore, args{"vmid": 104, "overwrite": true, "require_confirm": "YES"}, "a newer backup", "pve3/local")
	client.OK(restore, args{"vmid": 103}).Want("name", "ci-runner-restored").Says("pve3/local")
	wantGuest(t, client.Sim, 105, sim.Settings{"node": "pve1"})
}

func TestOverwritingIsConfirmedAndGuarded(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		backUp(&cluster, "backups", 104, time.Hour, "7").Saved.Config["onboot"] = "1"
		cluster.Guests[202].Config["mp0"] = "local-lvm:vm-202-disk-1,mp=/data,size=4G"
		cluster.Guests[102].Status, cluster.Guests[101].Status, cluster.Guests[101].Config["name"] = sim.Stopped, sim.Stopped, "another"
		client := mcptest.Start(t, cluster)
		nic := client.Sim.Guest(104).Config["net0"]
		client.Fails(restore, args{"vmid": 104, "overwrite": true}, "require_confirm", "win-test", "overwritten")
		confirmed := args{"overwrite": true, "require_confirm": "YES"}
		for phrase, call := range map[string]args{
			"is running": {"vmid": 100}, "HA is about to": {"vmid": 102}, "does not hold mp0": {"vmid": 202},
			"cannot overwrite": {"vmid": 200, "new_vmid": 104}, "earlier guest": {"vmid": 101},
		} {
			client.Fails(restore, with(confirmed, call), phrase)
		}
		client.Connect(t, lifecycle()).Fails(restore, with(confirmed, args{"vmid": 104}), "needs risk level all")
		client.Connect(t, mcptest.Env("PROXMOX_PROTECT", "pool:lab")).Fails(restore, with(confirmed, args{"vmid": 104}), "PROXMOX_PROTECT")
		wantWrites(t, client.Sim, 0)
		client.OK(restore, with(confirmed, args{"vmid": 104})).Want("vmid", 104)
		wantGuest(t, client.Sim, 104, sim.Settings{"cores": "7", "net0": nic, "onboot": "0", "pool": "lab", "status": "stopped", "name": "win-test"})
	})
}

func TestAContinuedOverwriteRestoresOnce(t *testing.T) {
	t.Parallel()
	cluster, call := mcptest.Serve(t, slow(sim.Demo())), args{"vmid": 202, "overwrite": true, "require_confirm": "YES"}
	client := cluster.Connect(t, impatient())
	next := continuation(t, client.OK(restore, call))
	client.Fails(restore, call, "still running")
	carryOn(t, cluster, restore, next).Want("state", "succeeded").Want("name", "sandbox")
	wantWrites(t, cluster.Sim, 1)
}

func TestAFailedRestoreSaysWhatIsLeft(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Method: "POST", Reason: "corrupt archive"})
	client.Fails(restore, args{"vmid": 200}, "corrupt archive", "no guest was left behind")
	client.Fails(restore, args{"vmid": 100}, "corrupt archive", "VM 105", "may be incomplete")
}

func TestRestoreSurvivesKills(t *testing.T) {
	t.Parallel()
	taken := time.Now()
	survivesKills(t, func() sim.Options {
		cluster := sim.Demo()
		cluster.Storage("backups").AddBackup(cluster.Guests[100], taken)
		return cluster
	}, restore, args{"vmid": "web-1"})
}

func TestRestoreKnowsWhatDayItIs(t *testing.T) {
	t.Parallel()
	cluster := sim.Empty(1)
	cluster.AddGuest(sim.VM(100, "web", "pve1"))
	sinceMidnight := time.Since(time.Now().UTC().Truncate(24 * time.Hour))
	backUp(&cluster, "local", 100, 0, "1")
	yesterdays := backUp(&cluster, "local", 100, sinceMidnight+12*time.Hour, "2").ID
	older := backUp(&cluster, "local", 100, sinceMidnight+36*time.Hour, "3").ID
	client := mcptest.Start(t, cluster)
	client.OK(restore, args{"vmid": 100, "before": "today"}).Want("backup", yesterdays)
	client.OK(restore, args{"vmid": 100, "before": "Yesterday"}).Want("backup", older)
}
