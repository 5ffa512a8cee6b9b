package insight_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/demo"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// lodging is a cluster whose guests 100 and 200 are backed up to main/demo of a backup server, and nowhere else.
type lodging struct {
	cluster sim.Options
	storage *sim.Storage
	server  *pbssim.Sim
}

func lodge(t *testing.T, backups pbssim.Options) *lodging {
	t.Helper()
	l := &lodging{cluster: sim.Demo(), server: mcptest.ServeBackups(t, backups)}
	l.cluster.Storage("backups").Volumes, l.cluster.Tasks = nil, nil
	l.storage = demo.AddStorage(&l.cluster, "pbs", l.server, "main", "demo")
	l.cluster.BackupJobs.Find("backup-nightly").Settings["storage"] = "pbs"
	return l
}

// asAuditors has read-only tokens on both sides.
func (l *lodging) asAuditors(t *testing.T, options ...mcptest.Option) *mcptest.Client {
	t.Helper()
	if options == nil {
		options = []mcptest.Option{mcptest.WithBackupServer(l.server, pbssim.AuditorToken)}
	}
	return mcptest.Start(t, l.cluster, append(options, mcptest.AsAuditor())...)
}

// wantLodged checks a guest's verdict, verification and copy, both among all guests and by itself.
func wantLodged(t *testing.T, client *mcptest.Client, vmid int, want string) mcptest.Result {
	t.Helper()
	var result mcptest.Result
	for _, arguments := range []mcptest.Args{{"vmid": vmid}, nil} {
		result = client.OK("check_backups", arguments).Want("columns.8", "verified")
		row := result.Get(fmt.Sprintf("rows.#(0==%d)", vmid))
		if got := row.Get("2").Str + ", " + row.Get("8").Str + ", " + row.Get("9").Str; got != want {
			t.Errorf("%v: guest %d is %q, want %q, in %s", arguments, vmid, got, want, result.Text)
		}
	}
	return result
}

func TestBackupsAreJoinedWithTheirSnapshots(t *testing.T) {
	t.Parallel()
	const copied = "pbs:spare/demo"
	web := func(o *pbssim.Options, store string) *pbssim.Group { return o.Datastore(store).Group("demo", "vm/100") }
	for name, test := range map[string]struct {
		plant func(*pbssim.Options)
		want  string
	}{
		"sound":          {func(*pbssim.Options) {}, "ok, ok, " + copied},
		"never verified": {func(o *pbssim.Options) { web(o, "main").Snapshots[0].Verification = nil }, "ok, never, " + copied},
		"corrupt": {func(o *pbssim.Options) {
			web(o, "main").Snapshots[0].Verification = &pbssim.Verification{State: "failed"}
		}, "corrupt, failed, " + copied},
		"the recent ones are unfinished": {func(o *pbssim.Options) {
			for _, snapshot := range web(o, "main").Snapshots[:4] {
				snapshot.Unfinished = true
			}
		}, "stale, ok, " + copied},
		"only in another namespace": {func(o *pbssim.Options) { web(o, "main").Namespace = "" }, "none, , "},
		"only a container's":        {func(o *pbssim.Options) { web(o, "main").Type = "ct" }, "none, , "},
		"another owner":             {func(o *pbssim.Options) { web(o, "main").Owner = "other@pbs" }, "doubtful, , "},
		"its user's token owns it":  {func(o *pbssim.Options) { web(o, "main").Owner = pbssim.ClusterUser + "!node" }, "ok, ok, " + copied},
		"another guest's name":      {func(o *pbssim.Options) { web(o, "main").Snapshots[0].Notes = "mail" }, "doubtful, ok, " + copied},
		"the copy lags":             {func(o *pbssim.Options) { web(o, "spare").Snapshots = web(o, "spare").Snapshots[3:] }, "ok, ok, 3 days behind, in " + copied},
		"the copy is corrupt": {func(o *pbssim.Options) {
			web(o, "spare").Snapshots[0].Verification = &pbssim.Verification{State: "failed"}
		},
			"ok, ok, 24 hours behind, in " + copied},
		"another guest of this id is there": {func(o *pbssim.Options) {
			web(o, "spare").Snapshots = []*pbssim.Snapshot{{Taken: time.Now().Add(-8 * time.Hour), Files: web(o, "spare").Snapshots[0].Files}}
		}, "ok, ok, in doubt: " + copied + " has other snapshots under this id"},
		"the job has copied nothing": {func(o *pbssim.Options) { o.Datastore("spare").Groups, o.Datastore("spare").Namespaces = nil, nil }, "ok, ok, none"},
		"a lookalike without a job":  {func(o *pbssim.Options) { o.Sync = nil }, "ok, ok, none"},
		"the job stops at the root":  {func(o *pbssim.Options) { o.Sync[0]["max-depth"] = 0 }, "ok, ok, none"},
		"the job renames the namespace": {func(o *pbssim.Options) {
			o.Sync[0].With("remote-ns", "demo", "ns", "kept")
			o.Datastore("spare").Namespaces, web(o, "spare").Namespace = []string{"kept"}, "kept"
		}, "ok, ok, pbs:spare/kept"},
		"a push to a server that is not set": {func(o *pbssim.Options) {
			o.Sync[0].With("sync-direction", "push", "store", "main", "remote", "far")
			o.Remotes = []pbssim.Row{{"name": "far", "host": "pbs.example"}}
		}, "ok, ok, not seen: the job copy-main pushes to the remote far"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := pbssim.Sound()
			test.plant(&o)
			wantLodged(t, lodge(t, o).asAuditors(t), 100, test.want).Omits("unchecked", "task history")
		})
	}
}

func TestACopyIsFoundOnAnotherBackupServer(t *testing.T) {
	t.Parallel()
	for _, direction := range []string{"pull", "push"} {
		near := pbssim.Sound()
		near.Sync = nil
		far := pbssim.Empty("pbs2")
		vault, verified := far.AddDatastore("vault")
		vault.AddGroup("site/demo", "vm/100", "root@pam", near.Datastore("main").Group("demo", "vm/100").Snapshots[0].Taken).VerifiedBy(verified)
		l, offsite := lodge(t, near), mcptest.ServeBackups(t, far)
		owner, other, job := offsite, l.server, pbssim.Row{"store": "vault", "ns": "site", "remote-store": "main"}
		if direction == "push" {
			owner, other, job = l.server, offsite, pbssim.Row{"store": "main", "remote-store": "vault", "remote-ns": "site"}
		}
		owner.Update(func(o *pbssim.Options) {
			o.Sync = []pbssim.Row{job.With("id", "offsite", "remote", "other", "sync-direction", direction)}
			o.Remotes = []pbssim.Row{{"name": "other", "host": "pbs.example", "fingerprint": strings.ToLower(other.Fingerprint)}}
		})
		client := l.asAuditors(t, mcptest.WithBackupServers(t, pbssim.AuditorToken, map[string]*pbssim.Sim{"near": l.server, "far": offsite}))
		wantLodged(t, client, 100, "ok, ok, far:vault/site/demo")
		wantLodged(t, client, 200, "ok, ok, none")
		offsite.Close()
		wantLodged(t, client, 100, map[string]string{"pull": "ok, ok, ", "push": "ok, ok, not seen: the job offsite pushes to the remote other"}[direction]).
			Says("backup server far: everything: cannot reach")
	}
}

func TestAPullFromARemoteThatCannotBeToldIsInDoubt(t *testing.T) {
	t.Parallel()
	near, far := pbssim.Sound(), pbssim.Empty("pbs2")
	far.AddDatastore("vault")
	near.Sync, far.Sync = nil, []pbssim.Row{{"id": "fetch", "store": "vault", "remote-store": "main", "remote": "home"}}
	far.Remotes = []pbssim.Row{{"name": "home", "host": "vpn.example"}}
	l := lodge(t, near)
	client := l.asAuditors(t, mcptest.WithBackupServers(t, pbssim.AuditorToken, map[string]*pbssim.Sim{"near": l.server, "far": mcptest.ServeBackups(t, far)}))
	wantLodged(t, client, 100, "ok, ok, in doubt: the job fetch of far pulls from the remote home, which is not seen to be near")
}

func TestServersThatShareACertificateAreNotTakenForEachOther(t *testing.T) {
	t.Parallel()
	far := pbssim.Empty("pbs2")
	far.AddDatastore("main")
	l, twin := lodge(t, pbssim.Sound()), mcptest.ServeBackups(t, far)
	twin.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		asked := strings.HasSuffix(r.URL.Path, "/localhost/status")
		if asked {
			_, _ = fmt.Fprintf(w, `{"data":{"info":{"fingerprint":%q}}}`, l.server.Fingerprint)
		}
		return asked
	})
	l.server.Update(func(o *pbssim.Options) {
		o.Sync = []pbssim.Row{{"id": "out", "store": "main", "remote-store": "main", "remote": "twin", "sync-direction": "push"}}
		o.Remotes = []pbssim.Row{{"name": "twin", "host": "pbs.example", "fingerprint": l.server.Fingerprint}}
	})
	const want = "ok, ok, not seen: the job out pushes to the remote twin"
	wantLodged(t, l.asAuditors(t), 100, want)
	wantLodged(t, l.asAuditors(t, mcptest.WithBackupServers(t, pbssim.AuditorToken, map[string]*pbssim.Sim{"onsite": l.server, "offsite": twin})), 100, want)
}

func TestAStorageIsMatchedToItsServerOrTheDoubtIsSaid(t *testing.T) {
	t.Parallel()
	const matched, unmatched = "ok, ok, pbs:spare/demo", "stale, , "
	stranger := mcptest.ServeBackups(t, pbssim.Sound())
	for name, test := range map[string]struct {
		settings sim.Settings
		instance string
		want     string
	}{
		"by its certificate": {sim.Settings{"server": "pbs.example"}, "", matched},
		"by its address":     {sim.Settings{"fingerprint": ""}, "", matched},
		"by its id":          {sim.Settings{"server": "pbs.example", "fingerprint": ""}, pbssim.Sound().Instance, matched},
		"by nothing":         {sim.Settings{"server": "pbs.example", "fingerprint": ""}, "another", unmatched},
		"another localhost":  {sim.Settings{"fingerprint": stranger.Fingerprint}, "", unmatched},
		"another server":     {sim.Settings{"port": stranger.Address[strings.LastIndex(stranger.Address, ":")+1:], "fingerprint": stranger.Fingerprint}, "", unmatched},
	} {
		t.Run(name, func(t *testing.T) {
			l := lodge(t, pbssim.Sound())
			maps.Copy(l.storage.Settings, test.settings)
			client := l.asAuditors(t)
			client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/nodes/{node}/storage/{storage}/identity", Body: `{"data":{"type":"pbs","id":"` + test.instance + `"}}`})
			if result := wantLodged(t, client, 100, test.want); test.want == unmatched {
				result.Says("the match is in doubt")
			}
		})
	}
	if sent := stranger.Sent(); len(sent) > 0 {
		t.Errorf("the server that only a storage names was asked %q", sent)
	}
}

func TestTheClusterIsAskedWhereTheBackupServerDoesNotTell(t *testing.T) {
	t.Parallel()
	o := pbssim.Sound()
	o.AddToken("own@pbs!mcp", "secret-of-own", "/datastore", "DatastoreBackup")
	l := lodge(t, o)
	cluster := mcptest.Serve(t, l.cluster)
	wantLodged(t, cluster.Connect(t, mcptest.WithBackupServer(l.server, "own@pbs!mcp:secret-of-own")), 100, "ok, , ").Says("only the groups that it owns")

	l.server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		pbssim.Hang(r)
		return true
	})
	began := time.Now()
	hung := cluster.Connect(t, mcptest.WithBackupServer(l.server, pbssim.AuditorToken), mcptest.Env("PROXMOX_TIMEOUT", "2"))
	wantLodged(t, hung, 100, "ok, , ").Says("backup server pbs: everything: no answer in time")
	if took := time.Since(began); took > 30*time.Second {
		t.Errorf("it took %s", took)
	}
	cluster.Connect(t).OK("check_backups", nil).Want("columns.#", 7)
}
