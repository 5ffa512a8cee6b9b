package insight_test

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// currentCluster has no update pending, by package lists of last night.
func currentCluster() sim.Options {
	c := sim.Demo()
	for _, node := range c.Nodes {
		node.Updates = nil
	}
	return c
}

// setRefreshes replaces the refreshes of pve1 with one of each age in days and exit status.
func setRefreshes(c *sim.Options, exits map[float64]string) {
	c.Tasks = slices.DeleteFunc(c.Tasks, func(task *sim.Task) bool { return task.Type == "aptupdate" && task.Node == "pve1" })
	for days, exit := range exits {
		c.AddTask(sim.Task{Node: "pve1", Type: "aptupdate", Started: daysAgo(days), Exit: exit})
	}
}

const failedRefresh = "command 'apt-get update' failed: exit code 100"

func TestCheckUpdatesRules(t *testing.T) {
	t.Parallel()
	debian, security, free, paid := sim.UsualRepositories()[0], sim.UsualRepositories()[1], sim.UsualRepositories()[2], sim.EnterpriseRepository()
	software := func(s sim.Software) func(*sim.Options) { return func(c *sim.Options) { c.Node("pve1").Software = s } }
	sources := func(repositories ...sim.Repository) func(*sim.Options) {
		return software(sim.Software{Repositories: repositories})
	}
	changed := func(r sim.Repository, change func(*sim.Repository)) sim.Repository { change(&r); return r }
	pending := func(u sim.Update) func(*sim.Options) {
		return func(c *sim.Options) { c.Node("pve1").Updates = []sim.Update{u} }
	}
	refreshes := func(exits map[float64]string) func(*sim.Options) {
		return func(c *sim.Options) { setRefreshes(c, exits) }
	}
	for name, test := range map[string]plantedCase{
		"nothing":   {func(*sim.Options) {}, nil},
		"an update": {pending(sim.Update{Package: "qemu-server", Origin: "Proxmox", From: "9.0.9", To: "9.0.10"}), []string{"info updates_pending pve1"}},
		"a kernel of its own": {func(c *sim.Options) {
			c.Node("pve1").Kernel, c.Node("pve1").Software.OtherKernels = "6.12.48+deb13-amd64", []string{"6.17.4-2-pve"}
		}, nil},
		"a fix of Debian's": {func(c *sim.Options) {
			pending(sim.Update{Package: "intel-microcode", Origin: "Debian", From: "3.20250512.1", To: "3.20250812.1~deb13u1"})(c)
			c.Node("pve1").Software.States = map[string]string{"intel-microcode": "Installed"}
		}, []string{"warning debian_fixes pve1"}},
		"a broken update":    {software(sim.Software{States: map[string]string{"pve-manager": "HalfConfigured"}}), []string{"warning packages_unfinished pve1"}},
		"a newer kernel":     {software(sim.Software{OtherKernels: []string{"6.17.13-1-pve"}}), []string{"warning reboot_due pve1"}},
		"a newer series":     {software(sim.Software{OtherKernels: []string{"7.0.2-6-pve"}}), []string{"info reboot_due pve1"}},
		"only older kernels": {software(sim.Software{OtherKernels: []string{"6.8.12-15-pve", "6.17.4-1-pve"}}), nil},

		"no repository of Proxmox":   {sources(debian, security, changed(free, func(r *sim.Repository) { r.Disabled = true })), []string{"warning repository_missing pve1"}},
		"enterprise, not subscribed": {sources(debian, security, paid), []string{"warning repository_missing pve1"}},
		"enterprise, subscribed":     {software(sim.Software{Repositories: []sim.Repository{debian, security, paid}, Subscription: "active"}), nil},
		"a mirror of enterprise":     {sources(debian, security, changed(paid, func(r *sim.Repository) { r.URI = "file:///mnt/mirror/pve" })), nil},
		"enterprise left on": {func(c *sim.Options) {
			sources(debian, security, free, paid)(c)
			setRefreshes(c, map[float64]string{0.3: failedRefresh})
		},
			[]string{"info repository_refused pve1"}},
		"no security repository": {sources(debian, free), []string{"warning repository_security pve1"}},
		"the test repository":    {sources(debian, security, changed(free, func(r *sim.Repository) { r.Component = "pve-test" })), []string{"info repository_test pve1"}},
		"an old suite":           {sources(debian, security, changed(free, func(r *sim.Repository) { r.Suite = "bookworm" })), []string{"warning repository_suite pve1"}},
		"another maker's suite":  {sources(debian, security, free, sim.Repository{Name: "tools", URI: "https://apt.example.com/", Suite: "stable", Component: "main"}), nil},
		"a broken file": {software(sim.Software{Repositories: []sim.Repository{debian, security}, BrokenFiles: map[string]string{"/etc/apt/sources.list": "malformed entry on line 3"}}),
			[]string{"warning repository_broken pve1 /etc/apt/sources.list"}},

		"an old list":            {refreshes(map[float64]string{9: "OK"}), []string{"warning package_list pve1"}},
		"refreshes that fail":    {refreshes(map[float64]string{9: "OK", 0.3: failedRefresh}), []string{"warning package_list pve1"}},
		"one that failed":        {refreshes(map[float64]string{1.3: "OK", 0.3: failedRefresh}), nil},
		"one that still runs":    {refreshes(map[float64]string{9: "OK", 0.001: ""}), []string{"warning package_list pve1"}},
		"no refresh on record":   {refreshes(nil), nil},
		"a release past its end": {func(c *sim.Options) { c.Version = 8 }, []string{"warning release_unsupported Proxmox VE 8"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := currentCluster()
			test.plant(&cluster)
			wantForEveryone(t, cluster, nil, test.want, test.want)
		})
	}
}

// wantForEveryone calls check_updates as an administrator and as an auditor, and then with pve3 down.
func wantForEveryone(t *testing.T, cluster sim.Options, args mcptest.Args, want, wantWithNodeDown []string) {
	t.Helper()
	admin := mcptest.Start(t, cluster)
	wantFindings(t, admin.OK("check_updates", args), want...)
	wantFindings(t, admin.Connect(t, mcptest.AsAuditor()).OK("check_updates", args).Says("needs Sys.Modify").Omits(`"ok"`), want...)
	admin.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
	result := admin.OK("check_updates", args).Says("of pve3: the node is offline").Omits(`"ok"`)
	wantFindings(t, result.Want("nodes.rows.2", `["pve3",null,null,null,null,null,null,null,null]`), wantWithNodeDown...)
}

func TestCheckUpdatesFindsTheDemosFaults(t *testing.T) {
	t.Parallel()
	admin := mcptest.Start(t, sim.Troubled())
	result := admin.OK("check_updates", nil).Says("libxml2, openssh-server", "19 days ago").Omits("only_pve8to9")
	wantFindings(t, result, "warning repository_security pve3", "warning package_list pve3", "warning debian_fixes pve2", "warning reboot_due pve1",
		"info updates_pending pve1", "info updates_pending pve3")
	const figures = "nodes.rows.#.[3,4,5,6]"
	result.Want(figures, "[[true,2,1,0],[false,4,1,2],[false,2,1,null]]")
	admin.Connect(t, mcptest.AsAuditor()).OK("check_updates", nil).Says("at least 1 pending").Want(figures, "[[true,null,1,null],[false,null,1,null],[false,null,1,null]]")
	wantFindings(t, admin.OK("check_updates", mcptest.Args{"node": "pve2"}).Want("nodes.rows.#", 1), "warning debian_fixes pve2")
	admin.Fails("check_updates", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")
}

func TestCheckUpdatesTakesNoOldListForNoUpdates(t *testing.T) {
	t.Parallel()
	for _, exits := range []map[float64]string{nil, {9: "OK"}, {0.3: failedRefresh}} {
		cluster := currentCluster()
		setRefreshes(&cluster, exits)
		client := mcptest.Start(t, cluster)
		client.OK("check_updates", nil).Want("nodes.rows.#.4", "[null,0,0]").Says("newer updates of pve1").Omits(`"ok"`)
		client.OK("refresh_node_updates", mcptest.Args{"node": "pve1", "wait": true})
		wantFindings(t, client.OK("check_updates", nil).Want("nodes.rows.#.4", "[0,0,0]").Want("status", "ok"))
	}
}

func TestCheckUpdatesWarnsOfNothingOnDefaults(t *testing.T) {
	t.Parallel()
	host := sim.Large(1, 6)
	host.AddRefreshes(daysAgo(0.4))
	for _, cluster := range []sim.Options{host, sim.Demo()} {
		client := mcptest.Start(t, cluster)
		client.OK("check_updates", nil).Want("status", "ok")
		client.OK("check_updates", mcptest.Args{"upgrade": true}).Want("status", "ok").Says("Done already", "only_pve8to9")
	}
}
