package insight_test

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const firstArchiveTime = 1_700_000_000

// withListings adds backup storages whose listings are canned, so that serving them allocates little.
// Together they hold one archive for each second from firstArchiveTime on.
func withListings(t *testing.T, storages, each int) (client *mcptest.Client, bytes int) {
	t.Helper()
	options := sim.Large(1, 50)
	for s := range storages {
		options.AddStorage(sim.Storage{ID: fmt.Sprint("pbs", s), Type: "pbs", Shared: true, Content: []string{"backup"}, Space: sim.Space{Total: sim.TiB}})
	}
	client = mcptest.Start(t, options)
	for s := range storages {
		rows := make([]string, each)
		for i := range rows {
			id, taken := 100+i%50, firstArchiveTime+(i*7919%each)*storages+s
			rows[i] = fmt.Sprintf(`{"volid":"pbs%d:backup/vm/%d/%d","vmid":%[2]d,"ctime":%[3]d,"size":4096,"subtype":"qemu","content":"backup","format":"pbs-vm","notes":"guest-%[2]d"}`, s, id, taken)
		}
		body := `{"data":[` + strings.Join(rows, ",") + `]}`
		bytes += len(body)
		client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: fmt.Sprintf("/nodes/*/storage/pbs%d/content", s), Status: http.StatusOK, Body: body})
	}
	return client, bytes
}

// It measures the whole process, so it does not run beside other tests.
func TestListingBackupsAllocatesLittleMoreThanTheReplies(t *testing.T) {
	client, replies := withListings(t, 3, 20_000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	client.OK("list_backups", nil).Want("0.ctime", firstArchiveTime+59_999).Says(`"total":60000`)
	runtime.ReadMemStats(&after)
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > 6*replies {
		t.Errorf("%d MiB were allocated for %d MiB of replies", allocated>>20, replies>>20)
	}
}

func TestEveryPageOfManyBackupsIsRight(t *testing.T) {
	t.Parallel()
	client, _ := withListings(t, 3, 10_000)
	for _, offset := range []int{0, 2_999, 19_000, 25_000, 29_998} {
		page := client.OK("list_backups", mcptest.Args{"offset": offset, "fields": "ctime"}).Says(`"total":30000`).Get("#.ctime").Array()
		for i, taken := range page {
			if want := firstArchiveTime + 29_999 - offset - i; int(taken.Int()) != want {
				t.Fatalf("row %d from %d is of %d, want %d", i, offset, taken.Int(), want)
			}
		}
		if len(page) < min(1000, 30_000-offset) {
			t.Errorf("the page from %d has %d rows", offset, len(page))
		}
	}
	client.OK("list_backups", mcptest.Args{"offset": 30_000}).Want("#", 0).Says(`"total":30000`)
}

func TestAStorageTooLargeToListIsReadByGuest(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Stocked())
	client.Sim.Inject(sim.Fault{Kind: sim.HugeBody, Path: "/nodes/*/storage/backups/content", Count: 2})
	client.OK("list_backups", nil).Says("backups on pve1", "give vmid")
	client.OK("check_backups", nil).Says("give vmid")

	for _, c := range []struct {
		tool   string
		args   mcptest.Args
		filter string
	}{
		{"check_backups", mcptest.Args{"vmid": 104}, "vmid=104"},
		{"restore_guest", mcptest.Args{"vmid": 104}, "vmid=104"},
		{"restore_guest", mcptest.Args{"backup": sim.OldBackup}, "vmid=104"},
		{"restore_backup", mcptest.Args{"volid": sim.OldBackup}, "vmid=104"},
		{"update_backup", mcptest.Args{"volid": sim.OldBackup, "notes": "old"}, "vmid=104"},
		{"delete_backup", mcptest.Args{"volid": sim.OldBackup}, "vmid=104"},
		{"delete_volume", mcptest.Args{"volid": sim.OldBackup}, "content=backup&vmid=104"},
		{"delete_volume", mcptest.Args{"volid": sim.InstallerISO, "node": "pve3"}, "content=iso"},
		{"delete_volume", mcptest.Args{"volid": "local-lvm:vm-104-disk-1"}, "vmid=104"},
	} {
		if c.tool != "check_backups" {
			c.args["dry_run"] = true
		}
		client.Sim.ClearRequests()
		client.Call(c.tool, c.args).Omits("no such")
		listings := slices.DeleteFunc(client.Sim.Requests(), func(r sim.Request) bool { return !strings.HasSuffix(r.Path, "/content") })
		if len(listings) == 0 || slices.ContainsFunc(listings, func(r sim.Request) bool { return !strings.Contains(r.Params.Encode(), c.filter) }) {
			t.Errorf("%s %v asks for more than %s: %q", c.tool, c.args, c.filter, client.Sent())
		}
	}
}

func TestIndependentReadsRunSideBySide(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool string
		args mcptest.Args
		// slow are the paths that must be under way together.
		slow []string
		want int
	}{
		{"list_storage", nil, []string{"/storage", "/cluster/resources"}, 2},
		{"list_pool_members", mcptest.Args{"poolid": "lab"}, []string{"/pools", "/nodes"}, 2},
		{"list_backups", mcptest.Args{"storage": "backups"}, []string{"/cluster/resources", "/nodes"}, 2},
		{"check_health", nil, []string{"/nodes/*/services", "/nodes/*/certificates/info"}, 6},
		{"check_backups", nil, []string{"/cluster/backup", "/nodes/*/tasks"}, 4},
		{"delete_volume", mcptest.Args{"volid": "local-lvm:vm-104-disk-1", "node": "pve1"}, []string{"/nodes/*/qemu/104/pending", "/nodes/*/qemu/104/snapshot/*/config"}, 4},
	} {
		t.Run(c.tool, func(t *testing.T) {
			t.Parallel()
			options := sim.Stocked()
			for _, name := range []string{"one", "two", "three"} {
				options.Guests[104].AddSnapshot(name, time.Now())
			}
			client := mcptest.Start(t, options)
			for _, path := range c.slow {
				client.Sim.Inject(sim.Fault{Path: path, Delay: 500 * time.Millisecond})
			}
			most, done := 0, make(chan struct{})
			go func() {
				defer close(done)
				client.Call(c.tool, c.args)
			}()
			for ticks := time.Tick(10 * time.Millisecond); ; {
				select {
				case <-ticks:
					most = max(most, len(slices.DeleteFunc(client.Sim.Requests(), func(r sim.Request) bool { return r.Status != 0 })))
					continue
				case <-done:
				}
				break
			}
			if most < c.want {
				t.Errorf("at most %d requests were under way at once, want %d", most, c.want)
			}
		})
	}
}
