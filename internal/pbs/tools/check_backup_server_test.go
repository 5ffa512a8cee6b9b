package tools_test

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const day = 24 * time.Hour

func ago(d time.Duration) time.Time { return time.Now().Add(-d) }

func findingsOf(result mcptest.Result) (found []string) {
	for _, f := range result.Get("findings").Array() {
		found = append(found, f.Get("severity").Str+" "+f.Get("check").Str+" "+f.Get("subject").Str)
	}
	return found
}

func fill(d *pbssim.Datastore, percent int64) {
	d.Used, d.Free = d.Total/100*percent, d.Total/100*(100-percent)
}

func ran(o *pbssim.Options, kind, id, exit string, started time.Duration) *pbssim.Task {
	return o.AddTask(pbssim.Task{Type: kind, ID: id, Exit: exit, Started: ago(started)})
}

func unverify(groups ...*pbssim.Group) {
	for _, group := range groups {
		for _, snapshot := range group.Snapshots {
			snapshot.Verification = nil
		}
	}
}

func shift(group *pbssim.Group, back time.Duration) {
	for _, snapshot := range group.Snapshots {
		snapshot.Taken = snapshot.Taken.Add(-back)
	}
}

// scene changes the sound server. want lists all that is then found; a scene without any is another's clean twin.
type scene struct {
	plant func(o *pbssim.Options, main, spare *pbssim.Datastore)
	want  []string
	// blind says that something goes unchecked.
	blind bool
}

func scenes() map[string]scene {
	type (
		O = pbssim.Options
		D = pbssim.Datastore
	)
	one := func(want string) []string { return []string{want} }
	web := func(d *D) *pbssim.Group { return d.Group("demo", "vm/100") }
	return map[string]scene{
		"sound":                {plant: func(*O, *D, *D) {}},
		"84% full":             {plant: func(_ *O, d, _ *D) { fill(d, 84) }},
		"88% full":             {plant: func(_ *O, d, _ *D) { fill(d, 88) }, want: one("warning datastore_full main")},
		"97% full":             {plant: func(_ *O, d, _ *D) { fill(d, 97) }, want: one("critical datastore_full main")},
		"a full cache of S3":   {plant: func(o *O, d, _ *D) { fill(d, 99); d.S3, o.Version = true, 4 }},
		"one full disk":        {plant: func(_ *O, d, s *D) { s.Total = d.Total; fill(d, 90); fill(s, 90) }, want: one("warning datastore_full main and spare")},
		"full in 20 days":      {plant: func(_ *O, d, _ *D) { d.Growth = d.Free / 20 }, want: one("warning datastore_filling main")},
		"full in 3 days":       {plant: func(_ *O, d, _ *D) { d.Growth = d.Free / 3 }, want: one("critical datastore_filling main")},
		"the first two days":   {plant: func(_ *O, d, _ *D) { d.Growth, d.Age = d.Free/3, 2*day }},
		"shrinking":            {plant: func(_ *O, d, _ *D) { d.Growth = -pbssim.GiB }},
		"not growing":          {plant: func(_ *O, d, _ *D) { d.Growth = 0 }},
		"full in a millennium": {plant: func(_ *O, d, _ *D) { d.Growth = 1000 }},
		"offline":              {plant: func(_ *O, _, s *D) { s.Maintenance = "offline,message=disk swap" }, want: one("warning datastore_maintenance spare"), blind: true},
		"read-only":            {plant: func(_ *O, _, s *D) { s.Maintenance, s.GC.Next = "read-only", ago(3*day) }, want: one("warning datastore_maintenance spare")},
		"unmounted":            {plant: func(_ *O, _, s *D) { s.Unmounted = true }, want: one("info datastore_unmounted spare"), blind: true},
		"cannot be opened":     {plant: func(_ *O, _, s *D) { s.Broken = "unable to open chunk store" }, want: one("critical datastore_unavailable spare"), blind: true},

		"corrupt under a job that ended OK": {plant: func(o *O, d, _ *D) {
			web(d).Snapshots[4].Verification = &pbssim.Verification{UPID: ran(o, "verify", "main", "verification failed", 3*day).UPID, State: "failed"}
		}, want: one("critical snapshot_corrupt main/demo vm/100")},
		"a backup under way": {plant: func(_ *O, d, _ *D) { web(d).Snapshots[0].Unfinished = true }},
		"a lost manifest":    {plant: func(_ *O, d, _ *D) { web(d).Snapshots[2].Unfinished = true }, want: one("warning snapshot_unreadable main/demo vm/100")},
		"a first backup that hangs": {plant: func(_ *O, d, _ *D) { d.AddGroup("demo", "vm/7", "a@pbs", ago(9*day)).Snapshots[0].Unfinished = true },
			want: one("warning snapshot_unreadable main/demo vm/7")},
		"an empty group":         {plant: func(_ *O, d, _ *D) { d.AddGroup("demo", "vm/7", "a@pbs") }},
		"new, and not verified":  {plant: func(_ *O, d, _ *D) { web(d).Snapshots[0].Verification = nil }},
		"passed over by the job": {plant: func(_ *O, d, _ *D) { unverify(web(d)) }, want: one("warning snapshot_unverified main/demo")},
		"waiting for a yearly job": {plant: func(o *O, d, _ *D) {
			o.Verify[0].With("last-run-upid", nil, "last-run-state", nil, "schedule", "yearly", "next-run", ago(-300*day).Unix())
			unverify(d.Groups...)
		}, want: one("warning snapshot_unverified main")},
		"a schedule that has passed":           {plant: func(o *O, _, _ *D) { o.Verify[0].With("schedule", "2025-01-01", "next-run", nil) }, want: one("info verify_missing main")},
		"no verify job":                        {plant: func(o *O, d, _ *D) { o.Verify = o.Verify[1:]; unverify(d.Groups...) }, want: one("warning verify_missing main")},
		"verified when new only":               {plant: func(o *O, d, _ *D) { o.Verify, d.VerifyNew = o.Verify[1:], true }, want: one("info verify_missing main")},
		"a verify job by hand":                 {plant: func(o *O, _, _ *D) { o.Verify[0].With("schedule", nil, "next-run", nil) }, want: one("info verify_missing main")},
		"a verify job of depth 0":              {plant: func(o *O, _, _ *D) { o.Verify[0]["max-depth"] = 0 }, want: one("info verify_missing main")},
		"copies that are verified again later": {plant: func(_ *O, d, s *D) { web(s).Snapshots = web(d).Snapshots }},
		"copies that never are": {plant: func(o *O, d, s *D) { web(s).Snapshots = web(d).Snapshots; delete(o.Verify[1], "outdated-after") },
			want: one("info snapshot_unverified spare/demo")},
		"copies from a namesake on another host": {plant: func(o *O, _, s *D) {
			elsewhere := pbssim.Empty("pbs2")
			shift(web(s).VerifiedBy(ran(&elsewhere, "verify", "spare", "OK", day)), 2*day)
			delete(o.Verify[1], "outdated-after")
		}, want: one("warning snapshot_unverified spare/demo")},

		"GC failed": {plant: func(o *O, d, _ *D) {
			d.GC.Last = ran(o, "garbage_collection", "main", "No space left on device", time.Hour)
		}, want: one("warning gc_failed main")},
		"GC warned":          {plant: func(_ *O, d, _ *D) { d.GC.Last.Exit = "WARNINGS: 1" }, want: one("warning gc_failed main")},
		"GC never succeeded": {plant: func(_ *O, d, _ *D) { d.GC.Succeeded, d.GC.Last.Exit = nil, "Permission denied" }, want: one("warning gc_failed main")},
		"GC is overdue":      {plant: func(_ *O, d, _ *D) { d.GC.Next = ago(2 * day) }, want: one("warning gc_overdue main")},
		"GC is at work":      {plant: func(o *O, d, _ *D) { d.GC.Next, d.GC.Last = ago(day), ran(o, "garbage_collection", "main", "", day) }},
		"GC hangs":           {plant: func(o *O, d, _ *D) { d.GC.Last = ran(o, "garbage_collection", "main", "", 4*day) }, want: one("warning gc_overdue main")},
		"GC has never run":   {plant: func(o *O, d, _ *D) { d.GC.Last.Type, d.GC.Last, d.GC.Succeeded = "prune", nil, nil }, want: one("warning gc_overdue main")},
		"GC has yet to run":  {plant: func(o *O, d, _ *D) { d.GC.Last.Type, d.GC.Last, d.GC.Succeeded, d.Age = "prune", nil, nil, day }},
		"GC has no schedule": {plant: func(_ *O, d, _ *D) { d.GC.Schedule = "" }, want: one("warning gc_missing main")},
		"an empty datastore without jobs": {plant: func(o *O, _, _ *D) {
			o.Datastores = append(o.Datastores, &D{Name: "new", Total: 100 * pbssim.GiB, Free: 100 * pbssim.GiB})
		}},
		"bad chunks": {plant: func(_ *O, d, _ *D) { d.GC.Counters["still-bad"] = 2 }, want: one("warning chunks_bad main")},

		"prune failed":   {plant: func(o *O, _, _ *D) { o.Prune[0]["last-run-state"] = "unable to lock" }, want: one("warning prune_failed prune-main on main")},
		"prune overdue":  {plant: func(o *O, _, _ *D) { o.Prune[0]["next-run"] = ago(day).Unix() }, want: one("warning prune_overdue prune-main on main")},
		"prune is late":  {plant: func(o *O, _, _ *D) { o.Prune[0]["next-run"] = ago(time.Hour).Unix() }},
		"prune disabled": {plant: func(o *O, _, _ *D) { o.Prune[0].With("disable", true, "last-run-state", "failed") }, want: one("info prune_missing main")},
		"prune keeps all, and space is short": {plant: func(o *O, d, _ *D) { o.Prune[0].With("keep-daily", nil, "keep-weekly", nil); fill(d, 90) },
			want: []string{"warning datastore_full main", "warning prune_missing main"}},
		"a mirror needs no prune": {plant: func(o *O, _, _ *D) { o.Prune, o.Sync[0]["remove-vanished"] = o.Prune[:1], true }},
		"verify failed":           {plant: func(o *O, _, _ *D) { o.Verify[0]["last-run-state"] = "verification failed" }, want: one("warning verify_failed verify-main on main")},
		"verify overdue":          {plant: func(o *O, _, _ *D) { o.Verify[0]["next-run"] = ago(day).Unix() }, want: one("warning verify_overdue verify-main on main")},
		"verify is at work": {plant: func(o *O, _, _ *D) {
			ran(o, "verificationjob", "main:verify-main", "", 2*day).AsLastRun(o.Verify[0], ago(day))
		}},
		"sync overdue": {plant: func(o *O, _, _ *D) { o.Sync[0]["next-run"] = ago(day).Unix() }, want: one("warning sync_overdue copy-main on spare")},
		"sync hangs": {plant: func(o *O, _, _ *D) {
			ran(o, "syncjob", "-:main:spare::copy-main", "", 30*day).AsLastRun(o.Sync[0], ago(29*day))
		},
			want: one("warning sync_overdue copy-main on spare")},
		"a push failed": {plant: func(o *O, _, _ *D) {
			push := pbssim.Row{"id": "out", "store": "main", "remote": "far", "remote-store": "x", "sync-direction": "push", "schedule": "daily"}
			o.Sync = append(o.Sync, ran(o, "syncjob", "far:x:main::out", "client error (Connect)", time.Hour).AsLastRun(push, ago(-day)))
		}, want: one("warning sync_failed out on main")},
		"no sync": {plant: func(o *O, _, s *D) { o.Sync, s.Groups = nil, nil }, want: one("info sync_missing main")},

		"a long weekend":     {plant: func(_ *O, d, _ *D) { shift(web(d), 3*day) }},
		"stopped a week ago": {plant: func(_ *O, d, _ *D) { shift(web(d), 7*day) }, want: one("warning group_stale main/demo vm/100")},
		"stopped since a migration": {plant: func(o *O, d, _ *D) {
			shift(web(d), 7*day)
			o.Sync = append(o.Sync, ran(o, "syncjob", "old:x:main::move", "OK", 300*day).AsLastRun(pbssim.Row{"id": "move", "store": "main", "remote": "old", "remote-store": "x"}, time.Time{}))
		}, want: one("warning group_stale main/demo vm/100")},
		"stopped a year ago": {plant: func(_ *O, d, _ *D) { shift(web(d), 365*day) }, want: one("info group_stale main/demo vm/100")},
		"weekly, and not due": {plant: func(_ *O, d, _ *D) {
			group := d.AddGroup("demo", "vm/7", "a@pbs", ago(6*day), ago(13*day), ago(20*day))
			for _, snapshot := range group.Snapshots {
				snapshot.Verification = web(d).Snapshots[0].Verification
			}
		}},
		"copied once a week": {plant: func(o *O, _, s *D) {
			shift(web(s), 6*day)
			ran(o, "syncjob", "-:main:spare::copy-main", "OK", 6*day).AsLastRun(o.Sync[0], ago(-day))
		}},
	}
}

func TestEachCheckHasAPlantedFaultAndACleanTwin(t *testing.T) {
	t.Parallel()
	found := map[string]bool{}
	for name, scene := range scenes() {
		for _, want := range scene.want {
			found[strings.Fields(want)[1]] = true
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for version, token := range map[int]string{3: pbssim.AdminToken, 4: pbssim.AuditorToken} {
				o := pbssim.Sound()
				o.Version = version
				scene.plant(&o, o.Datastore("main"), o.Datastore("spare"))
				client, server := start(t, o, token)
				result := client.OK("check_backup_server", nil)
				if diff := cmp.Diff(scene.want, findingsOf(result)); diff != "" || result.Get("unchecked").Exists() != scene.blind {
					t.Errorf("on %d (-want +got):\n%s\n%s", version, diff, result.Text)
				}
				if len(scene.want) == 0 {
					result.Want("status", "ok")
				}
				if writes := mcptest.WritesIn(server.Sent()); len(writes) > 0 {
					t.Errorf("it sent %q", writes)
				}
			}
		})
	}
	if diff := cmp.Diff(pbs.Checks()["check_backup_server"], slices.Sorted(maps.Keys(found))); diff != "" {
		t.Errorf("-listed +planted:\n%s", diff)
	}
}

func TestTheManualNamesEveryCheck(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/backup-server.md")
	for _, check := range pbs.Checks()["check_backup_server"] {
		if !strings.Contains(string(manual), "`"+check+"`") {
			t.Errorf("the manual lacks %s (%v)", check, err)
		}
	}
}

func TestWhatATokenCannotSeeIsNeverFine(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		grants []string
		says   string
	}{
		"no remotes":    {[]string{"/", "Audit"}, "RemoteAudit on /remote"},
		"no tasks":      {[]string{"/datastore", "DatastoreAudit", "/remote", "RemoteAudit"}, "may pass for this one's"},
		"one datastore": {[]string{"/datastore/main", "DatastoreAudit", "/remote", "RemoteAudit"}, "other datastores"},
		"one namespace": {[]string{"/datastore/main/demo", "DatastoreAudit"}, "on the whole datastore"},
		"own groups":    {[]string{"/datastore", "DatastoreBackup"}, "only the groups that it owns"},
		"nothing":       {nil, "other datastores"},
	} {
		t.Run(name, func(t *testing.T) {
			client, _ := start(t, limited(pbssim.Sound(), test.grants...), limitedToken)
			result := client.OK("check_backup_server", nil).Want("status", "unknown").Says(test.says)
			// A job that is hidden is not a job that is missing.
			if found := slices.DeleteFunc(findingsOf(result), func(f string) bool { return strings.HasPrefix(f, "info sync_missing") }); len(found) > 0 {
				t.Errorf("it found %q", found)
			}
		})
	}
	client, _ := start(t, limited(pbssim.Troubled(), "/datastore/main/demo", "DatastoreAudit"), limitedToken)
	client.OK("check_backup_server", nil).Want("findings.#.check", `["snapshot_corrupt"]`)
}

func TestTheCheckCanBeNarrowed(t *testing.T) {
	t.Parallel()
	client, server := start(t, pbssim.Troubled(), pbssim.AuditorToken, mcptest.Env("PROXMOX_IGNORE_FINDINGS", "datastore_filling:main"))
	client.OK("check_backup_server", nil).Want("findings.#.check", `["snapshot_corrupt","sync_failed"]`).Want("ignored", 1).
		Want("datastores.0.corrupt", 1).Want("datastores.0.snapshots", 15).Want("datastores.0.days_until_full", 21)
	client.OK("check_backup_server", args{"check": "sync_failed"}).Want("findings.#", 1).Want("status", "critical")
	server.Sent()
	client.OK("check_backup_server", args{"store": "spare", "ns": "demo"}).Want("findings.#.check", `["sync_failed"]`)
	if sent := strings.Join(server.Sent(), " "); strings.Contains(sent, "/datastore/main/") {
		t.Errorf("it sent %s", sent)
	}
	client.Fails("check_backup_server", args{"store": "mian"}, "no such datastore")
	client.Fails("check_backup_server", args{"store": "main", "ns": "dem"}, "no such datastore or namespace")
	client.Fails("check_backup_server", args{"check": "quorum"}, "snapshot_corrupt")
}

func TestALargeNamespaceIsReadGroupByGroup(t *testing.T) {
	t.Parallel()
	o := pbssim.Large(6500, 1)
	o.Datastore("main").Groups[77].Snapshots[49].Verification = &pbssim.Verification{State: "failed"}
	client, server := start(t, o, pbssim.AuditorToken)
	client.OK("check_backup_server", nil).Want("findings.0.subject", "main/site0 vm/177").Want("datastores.0.snapshots", 6500).Omits("unchecked")
	if slices.Contains(server.Sent(), "GET /admin/datastore/main/snapshots?ns=site0") {
		t.Error("it asked for all at once")
	}
}

func TestWhatThereWasNoTimeForIsSaid(t *testing.T) {
	t.Parallel()
	o := pbssim.Large(2000, 10)
	o.ManifestTime = 15 * time.Millisecond
	client, _ := start(t, o, pbssim.AuditorToken, mcptest.WaitLimit(time.Second))
	client.OK("check_backup_server", nil).Want("status", "unknown").Says("snapshots of main/site", "ran out of time", "narrow it with store and ns").Omits(`"corrupt"`)
}

func TestANamespaceListThatHangsIsAskedForOnce(t *testing.T) {
	t.Parallel()
	client, server := start(t, pbssim.Sound(), pbssim.AuditorToken, mcptest.Env("PROXMOX_TIMEOUT", "2"))
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		hangs := strings.HasSuffix(r.URL.Path, "/main/namespace")
		if hangs {
			pbssim.Hang(r)
		}
		return hangs
	})
	client.OK("check_backup_server", nil).Want("status", "unknown").Says("namespaces of main: no answer in time")
	client.OK("check_health", nil).Says("namespaces of main: not asked for 60 more minutes")
	client.Fails("list_pbs_namespaces", args{"store": "main"}, "the last such request hung")
	client.OK("list_pbs_namespaces", args{"store": "spare"})
	if asked := strings.Count(strings.Join(server.Sent(), " "), "/main/namespace"); asked != 1 {
		t.Errorf("it asked %d times", asked)
	}
}

func TestEveryBackupServerIsCheckedAndOneThatIsDownIsUnchecked(t *testing.T) {
	t.Parallel()
	near, far, gone := mcptest.ServeBackups(t, pbssim.Sound()), mcptest.ServeBackups(t, pbssim.Troubled()), mcptest.ServeBackups(t, pbssim.Sound())
	gone.Close()
	client := mcptest.Start(t, sim.Demo(), mcptest.WithBackupServers(t, pbssim.AuditorToken, map[string]*pbssim.Sim{"near": near, "far": far, "gone": gone}))
	client.OK("check_backup_server", nil).Want("findings.0.server", "far").Want("unchecked.#", 1).Says("backup server gone: everything: cannot reach")
	client.OK("check_backup_server", args{"backup_server": "near"}).Want("status", "ok")
	client.OK("check_backup_server", args{"backup_server": "gone"}).Want("status", "unknown")

	health := client.OK("check_health", nil).Want("status", "critical").Says("backup server gone", "check_backup_server has more about far")
	health.Want(`findings.#(server=="far")#.check`, `["snapshot_corrupt"]`)
	client.OK("check_backups", nil)
	client.OK("list_vms", nil)
}

func TestHealthIsNotChangedByASoundBackupServer(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Demo())
	alone := cluster.Connect(t).OK("check_health", nil)
	joined := cluster.Connect(t, mcptest.WithBackupServer(mcptest.ServeBackups(t, pbssim.Sound()), pbssim.AuditorToken)).OK("check_health", nil)
	joined.Want("status", alone.Get("status").Str).Want("findings.#.check", alone.Get("findings.#.check").Raw).Omits("backup server")
}
