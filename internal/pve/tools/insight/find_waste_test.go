package insight_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// wasteless is the demo without its idle ISO image, with stopped guests that ran last week, without archives of win-test, and with the ZFS pool tank.
func wasteless() sim.Options {
	c := sim.Demo()
	local, backups := c.Storage("local"), c.Storage("backups")
	backups.Volumes = slices.DeleteFunc(backups.Volumes, func(v *sim.Volume) bool { return v.VMID == 104 })
	local.Volumes = slices.DeleteFunc(local.Volumes, func(v *sim.Volume) bool { return v.ID == sim.InstallerISO })
	c.Guests[104].History, c.Guests[202].History = sim.RanUntil(7*oneDay), sim.RanUntil(7*oneDay)
	addDiskStorage(&c, "tank", "zfspool", false, sim.Settings{"pool": "tank"})
	return c
}

func addDiskStorage(c *sim.Options, id, kind string, shared bool, settings sim.Settings) *sim.Storage {
	return c.AddStorage(sim.Storage{ID: id, Type: kind, Shared: shared, Content: []string{"images", "rootdir"}, Settings: settings, Space: sim.Space{Total: 900 * sim.GiB}})
}

// leave puts a volume of 10 GiB on its storage, and enters it in no guest's settings.
func leave(c *sim.Options, volid, node string) *sim.Volume {
	storage, name, _ := strings.Cut(volid, ":")
	v := sim.Volume{ID: volid, Node: node, Content: "images", Format: "raw", Size: 10 * sim.GiB}
	if owners, _ := guestconf.Owners(volid); len(owners) > 0 {
		v.VMID = owners[0]
	} else if folder, _, inFolder := strings.Cut(name, "/"); inFolder {
		v.Content = folder
	}
	return c.Storage(storage).AddVolume(v)
}

// attach is leave for a guest's disk.
func attach(c *sim.Options, id int, key, volid string) *sim.Volume {
	c.Guests[id].Config[key] = volid
	return leave(c, volid, c.Guests[id].Node)
}

func backUpDeletedGuest(c *sim.Options, storage string, guest *sim.Guest, daysOld ...float64) (archives []*sim.Volume) {
	for _, age := range daysOld {
		archives = append(archives, c.Storage(storage).AddBackup(guest, daysAgo(age)))
	}
	return archives
}

// belongings names every guest, snapshot and volume.
func belongings(client *mcptest.Client) (all []string) {
	client.Sim.View(func(s *sim.State) {
		for id, guest := range s.Guests {
			all = append(all, fmt.Sprint("guest ", id))
			for _, snapshot := range guest.Snapshots {
				all = append(all, fmt.Sprint("snapshot ", id, " ", snapshot.Name))
			}
		}
		for _, storage := range s.Storages {
			for _, v := range storage.Volumes {
				all = append(all, strings.TrimSpace(v.ID+" "+v.Node))
			}
		}
	})
	return all
}

// followNext makes the calls that end a finding's next step, and returns what has gone.
func followNext(t *testing.T, client *mcptest.Client, next string) []string {
	t.Helper()
	before := belongings(client)
	_, calls, _ := strings.Cut(next, ": ")
	for call := range strings.SplitSeq(calls, "; ") {
		name, _, _ := strings.Cut(call, " ")
		args := mcptest.Args{}
		for _, match := range regexp.MustCompile(` (\w+)=('[^']*'|\S+)`).FindAllStringSubmatch(call, -1) {
			args[match[1]] = strings.Trim(match[2], "'")
		}
		definition := mcptest.EveryTool()[slices.IndexFunc(mcptest.EveryTool(), func(d *tool.Definition) bool { return d.Name == name })]
		for argument, value := range map[string]any{tool.ArgConfirm: "YES", "wait": true} {
			if mcptest.Takes(definition, argument) {
				args[argument] = value
			}
		}
		client.OK(name, args)
	}
	after := belongings(client)
	return slices.Sorted(slices.Values(slices.DeleteFunc(before, func(thing string) bool { return slices.Contains(after, thing) })))
}

// wasteCase is one piece of waste.
type wasteCase struct {
	// plant returns what the next step must remove, as belongings names it.
	plant   func(*sim.Options) []string
	finding string
	gib     float64
	says    string
	// hiddenFromAuditor is for what only a list of disks or of a backup server shows, and needsEveryGuest for what a guest of any node could use.
	hiddenFromAuditor, needsEveryGuest bool
}

func volumeNames(volumes ...*sim.Volume) (names []string) {
	for _, v := range volumes {
		names = append(names, strings.TrimSpace(v.ID+" "+v.Node))
	}
	return names
}

func wasteCases() map[string]wasteCase {
	left := func(volid, node string) func(*sim.Options) []string {
		return func(c *sim.Options) []string { return volumeNames(leave(c, volid, node)) }
	}
	gone := sim.VM(150, "wiki", "pve1")
	return map[string]wasteCase{
		"a deleted guest's disk": {func(c *sim.Options) []string {
			c.AddTask(sim.Task{Node: "pve1", Type: "qmdestroy", ID: "150", Started: daysAgo(12.5), Exit: "OK"})
			return volumeNames(leave(c, "local-lvm:vm-150-disk-0", "pve1"))
		}, "warning disk_orphaned vm-150-disk-0 on local-lvm of pve1", 10, "10 GiB provisioned; guest 150 was deleted 12 days ago", true, false},
		"a disk on shared storage": {left("shared:vm-100-disk-7", ""), "warning disk_orphaned vm-100-disk-7 on shared", 10, "Only if no other cluster uses this storage", true, true},
		"a file that is partly written": {func(c *sim.Options) []string {
			v := leave(c, "files:150/vm-150-disk-0.qcow2", "pve1")
			v.Written = 3 * sim.GiB
			return volumeNames(v)
		}, "warning disk_orphaned vm-150-disk-0.qcow2 on files of pve1", 3, "holds 3.0 GiB", true, true},
		"a copy that a migration left": {left("local-lvm:vm-104-disk-0", "pve2"), "warning disk_orphaned vm-104-disk-0 on local-lvm of pve2", 10, "another of that name on local-lvm of pve1", true, false},
		"a copy that a move left":      {left("local-lvm:vm-100-disk-0", "pve1"), "warning disk_orphaned vm-100-disk-0 on local-lvm of pve1", 10, "another of that name on shared", true, false},
		"a file's older copy on another node": {func(c *sim.Options) []string {
			attach(c, 104, "scsi1", "files:104/vm-104-disk-1.raw").Created = daysAgo(7)
			return volumeNames(leave(c, "files:104/vm-104-disk-1.raw", "pve2"))
		}, "warning disk_orphaned vm-104-disk-1.raw on files of pve2", 10, "last written", true, true},
		"a replica without a job": {func(c *sim.Options) []string {
			attach(c, 104, "scsi1", "tank:vm-104-disk-1")
			leave(c, "tank:vm-104-disk-1", "pve3")
			c.Replications = []*sim.Replication{{Guest: 104, Target: "pve3"}}
			return volumeNames(leave(c, "tank:vm-104-disk-1", "pve2"))
		}, "warning disk_orphaned vm-104-disk-1 on tank of pve2", 10, "pve-zsync", true, false},
		"the memory of a snapshot that is gone": {left("local-lvm:vm-104-state-old", "pve1"), "warning disk_orphaned vm-104-state-old on local-lvm of pve1", 10, "neither 104", true, false},
		"a deleted container's folder":          {left("tank:subvol-150-disk-0", "pve1"), "warning disk_orphaned subvol-150-disk-0 on tank of pve1", 10, "no guest 150", true, false},
		"a detached disk": {func(c *sim.Options) []string {
			return volumeNames(attach(c, 104, "unused0", "local-lvm:vm-104-disk-1"))
		},
			"info disk_unused 104 win-test unused0", 10, "provisioned", false, false},
		"the source of a move": {func(c *sim.Options) []string {
			return volumeNames(attach(c, 201, "unused3", "local-lvm:vm-201-disk-0"))
		},
			"info disk_unused 201 proxy unused3", 10, "local-lvm:vm-201-disk-0 is detached", false, false},
		"a detached disk of another id": {func(c *sim.Options) []string { return volumeNames(attach(c, 100, "unused0", "shared:vm-150-disk-0")) },
			"info disk_unused 100 web-1 unused0", 10, "delete_volume", false, true},
		"old snapshots": {func(c *sim.Options) []string {
			c.SaveMemory(c.Guests[104], c.Guests[104].AddSnapshot("with-ram", daysAgo(90)))
			c.Guests[104].AddSnapshot("plain", daysAgo(31))
			c.Guests[104].AddSnapshot("recent", daysAgo(29))
			return []string{"local-lvm:vm-104-state-with-ram pve1", "snapshot 104 plain", "snapshot 104 with-ram"}
		}, "warning snapshot_old 104 win-test", 16.5, "with-ram is 90 days old", false, false},
		"a snapshot beside the present state": {func(c *sim.Options) []string {
			c.Guests[201].AddSnapshot("aside", daysAgo(90))
			delete(c.Guests[201].Config, "parent")
			return []string{"snapshot 201 aside"}
		}, "warning snapshot_old 201 proxy", 0, "size not known", false, false},
		"a deleted guest's archives": {func(c *sim.Options) []string {
			archives := backUpDeletedGuest(c, "backups", gone, 100, 101, 102, 103)
			archives[0].Protected = true
			return volumeNames(archives[1:]...)
		}, "info backup_orphaned 150 on backups", 12, "3 archive(s), the last made 101 days ago; 1 protected stay", false, false},
		"archives of a VM and a container with one id": {func(c *sim.Options) []string {
			return volumeNames(append(backUpDeletedGuest(c, "local", gone, 100, 101), backUpDeletedGuest(c, "local", sim.Container(150, "wiki", "pve1"), 300)...)...)
		}, "info backup_orphaned 150 on local of pve1", 9, "holds 9.0 GiB", false, false},
		"archives on a backup server": {func(c *sim.Options) []string {
			c.AddStorage(sim.Storage{ID: "pbs", Type: "pbs", Shared: true, Content: []string{"backup"}, Space: sim.Space{Total: sim.TiB}})
			return volumeNames(backUpDeletedGuest(c, "pbs", gone, 1, 2)...)
		}, "info backup_orphaned 150 on pbs", 0, "another cluster may well be making them", true, false},
		"an ISO image on two nodes": {func(c *sim.Options) []string {
			return volumeNames(leave(c, "local:iso/Win11(2).iso", "pve1"), leave(c, "local:iso/Win11(2).iso", "pve2"))
		}, "info iso_unused Win11(2).iso on local", 20, "on pve1, pve2", false, true},
		"a template with a successor": {left("local:vztmpl/debian-13-standard_13.0-1_amd64.tar.zst", "pve2"),
			"info template_old debian-13-standard_13.0-1_amd64.tar.zst on local", 10, "13.1-2_amd64.tar.zst is newer", false, false},
		"an old template": {func(c *sim.Options) []string {
			v := leave(c, "local:vztmpl/alpine.tar.xz", "pve1")
			v.Created = daysAgo(200.5)
			return volumeNames(v)
		}, "info template_old alpine.tar.xz on local", 10, "stored 200 days ago", false, false},
		"a guest long off by its statistics": {func(c *sim.Options) []string {
			c.Guests[104].History = sim.RanUntil(200 * oneDay)
			c.HA.Resources.Add("vm:104", sim.Settings{"state": "stopped"})
			return []string{"guest 104", "local-lvm:vm-104-disk-0 pve1"}
		}, "info guest_long_off 104 win-test", 32, "show no run for 19", false, false},
		"a guest long off by its tasks": {func(c *sim.Options) []string {
			c.Guests[104].History = func(age time.Duration, _ map[string]float64) bool { return age < 20*oneDay }
			c.AddTask(sim.Task{Node: "pve1", Type: "qmshutdown", ID: "104", Started: daysAgo(500.5), Exit: "OK"})
			return []string{"guest 104", "local-lvm:vm-104-disk-0 pve1"}
		}, "info guest_long_off 104 win-test", 32, "stopped 500 days ago", false, false},
	}
}

func TestFindWasteNamesTheCallThatRemovesJustThat(t *testing.T) {
	t.Parallel()
	for name, test := range wasteCases() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mcptest.EachVersion(t, wasteless, func(t *testing.T, cluster sim.Options) {
				doomed := test.plant(&cluster)
				client := mcptest.Start(t, cluster)
				result := client.OK("find_waste", nil).Want("total_gib", test.gib).Says(test.says).Omits("unchecked")
				wantFindings(t, result, test.finding)

				asAuditor := client.Connect(t, mcptest.AsAuditor()).OK("find_waste", nil).Says("hidden without VM.Config.Disk")
				if test.hiddenFromAuditor {
					wantFindings(t, asAuditor.Want("status", "unknown"))
				} else {
					wantFindings(t, asAuditor, test.finding)
				}

				client.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
				if withNodeDown := client.OK("find_waste", nil).Says("the node is offline"); test.needsEveryGuest {
					wantFindings(t, withNodeDown.Want("status", "unknown").Says("a guest that could use it was not read"))
				} else {
					wantFindings(t, withNodeDown, test.finding)
				}
				client.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = false })

				slices.Sort(doomed)
				if gone := followNext(t, client, result.Get("findings.0.next").Str); !slices.Equal(gone, doomed) {
					t.Errorf("the next step removed %q, want %q", gone, doomed)
				}
				wantFindings(t, client.OK("find_waste", nil).Want("status", "ok").Want("total_gib", 0))
			})
		})
	}
}

func TestFindWasteOnTheDemo(t *testing.T) {
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		client := mcptest.Start(t, cluster)
		result := client.OK("find_waste", nil).Want("status", "warning").Want("total_gib", 272.1).Want("by_check.0", `{"check":"disk_orphaned","findings":2,"gib":152}`)
		wantFindings(t, result.Omits("unchecked"),
			"warning disk_orphaned vm-150-disk-0 on shared", "info disk_unused 100 web-1 unused0", "warning disk_orphaned vm-103-disk-0 on local-lvm of pve2",
			"info guest_long_off 104 win-test", "info backup_orphaned 150 on backups", "info iso_unused Win10_22H2_x64.iso on local",
			"info iso_unused debian-13.1.0-amd64-netinst.iso on local", "info template_old debian-13-standard_13.0-1_amd64.tar.zst on local", "warning snapshot_old 101 web-2")
		wantFindings(t, client.OK("find_waste", mcptest.Args{"check": "backup_orphaned"}).Want("total_gib", 272.1), "info backup_orphaned 150 on backups")
		client.Fails("find_waste", mcptest.Args{"check": "orphans"}, "has no check \"orphans\"; it has backup_orphaned, disk_foreign, disk_orphaned")
		wantFindings(t, client.OK("find_waste", mcptest.Args{"check": "Disk_Foreign"}))
		client.Fails("find_waste", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")

		accepting := client.Connect(t, mcptest.Env("PROXMOX_IGNORE_FINDINGS", "disk_orphaned:shared,backup_orphaned:150,iso_unused,snapshot_old:101"))
		accepting.OK("find_waste", nil).Want("ignored", 5).Want("total_gib", 114.1).Want("by_check.#", 4)
		if writes := client.Sim.Writes(); len(writes) > 0 {
			t.Errorf("wrote %v", writes)
		}
	})
}

func TestFindWasteWarnsOfNothingOnOrdinaryHosts(t *testing.T) {
	t.Parallel()
	for _, cluster := range []sim.Options{sim.Demo(), sim.Large(1, 12), sim.Empty(1)} {
		client := mcptest.Start(t, cluster)
		client.OK("find_waste", nil).Want("status", "ok").Omits("warning", "unchecked")
		client.Connect(t, mcptest.AsAuditor()).OK("find_waste", nil).Want("status", "unknown").Omits("warning").Want("unchecked.#", 1)
	}
}

func TestFindWasteSaysWhatStandsInTheWayOfACall(t *testing.T) {
	t.Parallel()
	cluster := wasteless()
	attach(&cluster, 102, "unused0", "shared:vm-102-disk-1")
	cluster.Guests[202].With(sim.Settings{"lock": "mounted"}).AddSnapshot("old", daysAgo(90))
	leave(&cluster, "local:iso/Bob's disc.iso", "pve2").Size = sim.GiB
	backUpDeletedGuest(&cluster, "local", sim.Container(150, "gone", "pve1"), 1)[0].Size = sim.MiB
	for i := range 5 {
		cluster.Guests[101].AddSnapshot(fmt.Sprint("s", i), daysAgo(90))
	}
	client := mcptest.Start(t, cluster)
	result := client.OK("find_waste", nil)
	for i, says := range []string{
		"once the guest's protection is lifted", `run pvesm free 'local:iso/Bob'\''s disc.iso' on pve2`, "the only way to get the guest back",
		"; and 2 more", "no longer locked (mounted)",
	} {
		if next := result.Get(fmt.Sprintf("findings.%d.next", i)).Str; !strings.Contains(next, says) {
			t.Errorf("step %d is %q, and does not say %q", i, next, says)
		}
	}
	client.Sim.Update(func(s *sim.State) { s.Guests[104].History = nil })
	client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/pve1/qemu/100/pending", Reason: "broken"})
	client.OK("find_waste", mcptest.Args{"check": "guest_long_off"}).Says("none of the guests that were not read uses its disks")
}

func TestFindWasteSaysHowFarATimeOffIsKnown(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, wasteless, func(t *testing.T, cluster sim.Options) {
		cluster.Guests[104].History, cluster.Guests[202].History = nil, func(age time.Duration, _ map[string]float64) bool { return age < 30*oneDay }
		for range 1100 {
			cluster.AddTask(sim.Task{Node: "pve1", Type: "vncproxy", ID: "100", Started: daysAgo(10.5), Exit: "OK"})
		}
		// The container is a clone that took the id of one that was stopped long ago.
		cluster.AddTask(sim.Task{Node: "pve3", Type: "vzstop", ID: "202", Started: daysAgo(300), Exit: "OK"})
		cluster.AddTask(sim.Task{Node: "pve3", Type: "vzdestroy", ID: "202", Started: daysAgo(200), Exit: "OK"})
		missed := map[int]string{8: "3 days", 9: "3 hours"}[cluster.Version]
		wantFindings(t, mcptest.Start(t, cluster).OK("find_waste", nil).Says("would miss one under "+missed+" before the last 10 days"), "info guest_long_off 104 win-test")
	})
}

func TestFindWasteAimsItsCallsAtTheRightCluster(t *testing.T) {
	t.Parallel()
	served := map[string]*mcptest.Cluster{}
	for _, name := range []string{"lab", "office"} {
		cluster := wasteless()
		leave(&cluster, sharedOrphan, "").Size = int64(len(name)) * sim.GiB
		served[name] = mcptest.Serve(t, cluster)
	}
	client := served["lab"].Connect(t, mcptest.WithClusters(t, served))
	everywhere := mcptest.Args{"cluster": "*"}
	result := client.OK("find_waste", everywhere).Want("findings.#.cluster", `["office","lab"]`).Want("total_gib", 9)
	followNext(t, client, result.Get("findings.0.next").Str)
	client.OK("find_waste", everywhere).Want("findings.#.cluster", `["lab"]`).Want("total_gib", 3)
}

func TestFindWasteCountsNothingTwice(t *testing.T) {
	t.Parallel()
	cluster := wasteless()
	idle := cluster.Guests[104]
	idle.History = sim.RanUntil(200 * oneDay)
	cluster.SaveMemory(idle, idle.AddSnapshot("old", daysAgo(300)))
	attach(&cluster, 104, "unused0", "local-lvm:vm-104-disk-1")

	addDiskStorage(&cluster, "shared-too", "rbd", true, sim.Settings{"pool": "guests"})
	leave(&cluster, "shared:vm-150-disk-0", "")
	leave(&cluster, "shared-too:vm-150-disk-0", "")

	cluster.Storage("files").Content = []string{"images", "rootdir", "iso", "backup"}
	for _, node := range cluster.Nodes { // One folder that every node has mounted.
		leave(&cluster, "files:151/vm-151-disk-0.raw", node.Name).Created = daysAgo(50).Truncate(oneDay)
		leave(&cluster, "files:iso/a.iso", node.Name).Created = daysAgo(50).Truncate(oneDay)
		cluster.Storage("files").AddBackup(sim.VM(152, "gone", node.Name), daysAgo(50).Truncate(oneDay))
	}
	mcptest.Start(t, cluster).OK("find_waste", nil).Want("findings.#.gib", "[32,16.5,10,10,10,10,4]").Want("total_gib", 92.5).
		Want(`findings.#(next%"Only if no other cluster*")#.subject`, `["vm-151-disk-0.raw on files of pve1","vm-150-disk-0 on shared","152 on files of pve1"]`)
}

// wasteful gives each guest of sim.Large an old snapshot and a detached disk, and leaves a deleted guest's disk and archives for each.
func wasteful(guests int) sim.Options {
	c := backedUpCluster(3, guests)
	for _, id := range slices.Sorted(maps.Keys(c.Guests)) {
		guest := c.Guests[id]
		guest.AddSnapshot("before-the-upgrade", daysAgo(90))
		attach(&c, id, "unused0", fmt.Sprintf("local-lvm:vm-%d-disk-1", id))
		if id%5 == 0 {
			leave(&c, fmt.Sprintf("local-lvm:vm-%d-disk-0", id+1000), guest.Node).Size = 40 * sim.GiB
			backUpDeletedGuest(&c, "local", sim.VM(id+1000, "gone", guest.Node), 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60)
		}
	}
	return c
}

func TestFindWasteIsShortOnFiftyGuests(t *testing.T) {
	t.Parallel()
	cluster := wasteful(50)
	cluster.Node("pve3").Offline = true
	admin := mcptest.Start(t, cluster)
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		first := client.OK("find_waste", nil).Says("next_offset")
		if size := len(first.Text) + len(first.Note); size >= 4200 {
			t.Errorf("answers with %d bytes: %s", size, first.Text)
		}
		client.OK("find_waste", mcptest.Args{"offset": first.Get("findings.#").Int()}).Want("total_gib", first.Get("total_gib").Raw).Omits(first.Get("findings.0.next").Str)
	}
}

func TestFindWasteKeepsPaceOnManyGuests(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		cluster := wasteful(150)
		cluster.Delays.Request = 200 * time.Millisecond
		client := mcptest.ServeOnPipes(t, cluster).Connect(t)
		start := time.Now()
		client.OK("find_waste", nil).Omits("unchecked")
		took, sent := time.Since(start), client.Sent()
		if t.Logf("%d requests in %s", len(sent), took); took > 15*time.Second {
			t.Errorf("took %s", took)
		}
		asked := slices.DeleteFunc(sent, func(request string) bool { return !regexp.MustCompile(`/\d+/(config|pending)`).MatchString(request) })
		if len(asked) != 150 {
			t.Errorf("read settings %d times", len(asked))
		}
	})
}
