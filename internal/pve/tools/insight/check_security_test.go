package insight_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// guardedCluster earns no finding at all: its administrators have a second factor, the token is separated and ends, and there is no firewall rule.
func guardedCluster() sim.Options {
	c := sim.Demo()
	c.Firewalls = sim.Firewalls{}
	for _, id := range []string{"root@pam", sim.AdminUser} {
		c.Access.User(id).TOTP = "123456"
	}
	token := c.Access.User(sim.AdminUser).Token(sim.AdminTokenName)
	token.Separated, token.Expires = true, daysAgo(-90)
	c.Access.Grant("/", sim.AdminTokenID, "Administrator")
	return c
}

func addAccount(c *sim.Options, user sim.User, pathsAndRoles ...string) *sim.User {
	c.Access.Users = append(c.Access.Users, &user)
	for pair := range slices.Chunk(pathsAndRoles, 2) {
		c.Access.Grant(pair[0], user.ID, pair[1])
	}
	return &user
}

func inboundRule(action string, keysAndValues ...string) sim.Settings {
	rule := sim.Settings{"type": "in", "action": action, "enable": "1"}
	for pair := range slices.Chunk(keysAndValues, 2) {
		rule[pair[0]] = pair[1]
	}
	return rule
}

// filterGuest turns on every switch that a guest's firewall needs.
func filterGuest(c *sim.Options, id int, rules ...sim.Settings) *sim.Firewall {
	c.Firewalls.Cluster.Options = sim.Settings{"enable": "1"}
	c.Guests[id].Config["net0"] += ",firewall=1"
	own := c.Firewalls.Guest(id)
	own.Options, own.Rules = sim.Settings{"enable": "1"}, rules
	return own
}

// ignoringOwnRights is for tests of other checks that log in as an administrator.
func ignoringOwnRights() mcptest.Option { return mcptest.Env("PROXMOX_IGNORE_FINDINGS", "own_rights") }

type plantedCase struct {
	plant func(*sim.Options)
	want  []string
}

func accountCases() map[string]plantedCase {
	ana, key := sim.User{ID: "ana@pve"}, []sim.Factor{{Type: "webauthn"}}
	bare := []string{"warning no_second_factor ana@pve"}
	inAdmins := func(c *sim.Options, user sim.User, pathsAndRoles ...string) {
		c.Access.AddGroup("admins", "")
		c.Access.Grant("/", "@admins", "Administrator")
		user.Groups = []string{"admins"}
		addAccount(c, user, pathsAndRoles...)
	}
	inRealm := func(settings sim.Settings) func(*sim.Options) {
		return func(c *sim.Options) {
			c.Datacenter.Realms.Add("pam", sim.Settings{"type": "pam"})
			c.Datacenter.Realms.Add("pve", sim.Settings{"type": "pve"})
			c.Datacenter.Realms.Add("corp", settings)
			addAccount(c, sim.User{ID: "ana@corp"}, "/", "Administrator")
		}
	}
	withRole := func(privileges ...string) func(*sim.Options) {
		return func(c *sim.Options) { c.Access.DefineRole("Own", privileges...); addAccount(c, ana, "/", "Own") }
	}
	withFactors := func(factors ...sim.Factor) func(*sim.Options) {
		return func(c *sim.Options) { addAccount(c, sim.User{ID: ana.ID, Factors: factors}, "/", "Administrator") }
	}
	rootToken := func(separated bool, expires time.Time, role string) func(*sim.Options) {
		return func(c *sim.Options) {
			token := c.Access.AddToken("root@pam!ci", mcptest.NewTokenSecret)
			token.Separated, token.Expires = separated, expires
			c.Access.Grant("/", "root@pam!ci", role)
		}
	}
	return map[string]plantedCase{
		"nothing":                          {func(*sim.Options) {}, nil},
		"an administrator":                 {withFactors(), bare},
		"one with a key":                   {withFactors(key...), nil},
		"one whose factor is disabled":     {withFactors(sim.Factor{Type: "totp", Disabled: true}), bare},
		"one with recovery keys left":      {withFactors(sim.Factor{Type: "totp", Disabled: true}, sim.Factor{Type: "recovery"}), nil},
		"root beside a guarded account":    {func(c *sim.Options) { c.Access.User("root@pam").TOTP = "" }, []string{"warning no_second_factor root@pam"}},
		"one through a group":              {func(c *sim.Options) { inAdmins(c, ana) }, bare},
		"an own entry outranks the group":  {func(c *sim.Options) { inAdmins(c, ana, "/", "PVEAuditor") }, nil},
		"NoAccess":                         {func(c *sim.Options) { addAccount(c, ana, "/", "Administrator", "/", "NoAccess") }, nil},
		"the administrator of a pool":      {func(c *sim.Options) { addAccount(c, ana, "/pool/lab", "Administrator") }, nil},
		"a role that can grant any other":  {withRole("Permissions.Modify"), bare},
		"a role over hosts, guests, disks": {withRole("Sys.Modify", "VM.Allocate", "Datastore.Allocate"), bare},
		"a role over guests":               {withRole("VM.Allocate", "Datastore.Allocate"), nil},
		"who can change every user":        {func(c *sim.Options) { addAccount(c, ana, "/", "PVEAdmin") }, bare},
		"a realm that demands a factor":    {inRealm(sim.Settings{"type": "ldap", "tfa": "type=oath,digits=8"}), nil},
		"a realm that demands none":        {inRealm(sim.Settings{"type": "ldap"}), []string{"warning no_second_factor ana@corp"}},
		"an OpenID realm":                  {inRealm(sim.Settings{"type": "openid"}), nil},

		"locked TOTP":          {func(c *sim.Options) { c.Access.User("root@pam").Lockout.TOTP = true }, []string{"warning second_factor_locked root@pam"}},
		"all factors locked":   {func(c *sim.Options) { c.Access.User("root@pam").Lockout.Until = daysAgo(-0.03) }, []string{"warning second_factor_locked root@pam"}},
		"a lock that has gone": {func(c *sim.Options) { c.Access.User("root@pam").Lockout.Until = daysAgo(1) }, nil},

		"root's whole token":           {rootToken(false, time.Time{}, "PVEAuditor"), []string{"warning admin_token root@pam!ci"}},
		"a whole token that ends":      {rootToken(false, daysAgo(-30), "PVEAuditor"), []string{"info admin_token root@pam!ci"}},
		"a whole token that ended":     {rootToken(false, daysAgo(1), "PVEAuditor"), nil},
		"a separated administrator":    {rootToken(true, time.Time{}, "Administrator"), []string{"warning admin_token root@pam!ci"}},
		"a separated token that reads": {rootToken(true, time.Time{}, "PVEAuditor"), nil},
		"one that can change guests":   {rootToken(true, time.Time{}, "PVEVMAdmin"), []string{"info token_no_expiry root@pam!ci"}},
		"such a one that ends":         {rootToken(true, daysAgo(-30), "PVEVMAdmin"), nil},
		"a token granted more than its user": {func(c *sim.Options) {
			c.Access.User("dev@pve").Token("ci").Expires = time.Time{}
			c.Access.Grant("/", "dev@pve!ci", "Administrator")
		}, nil},

		"a disabled administrator": {func(c *sim.Options) { inAdmins(c, sim.User{ID: ana.ID, Disabled: true}) }, []string{"warning rights_left ana@pve"}},
		"an expired user":          {func(c *sim.Options) { c.Access.User("dev@pve").Expires = daysAgo(9) }, []string{"info rights_left dev@pve"}},
		"one who has yet to end":   {func(c *sim.Options) { c.Access.User("dev@pve").Expires = daysAgo(-9) }, nil},
		"disabled, without rights": {func(c *sim.Options) { addAccount(c, sim.User{ID: ana.ID, Disabled: true}, "/", "NoAccess") }, nil},
		"root disabled":            {func(c *sim.Options) { *c.Access.User("root@pam") = sim.User{ID: "root@pam", Disabled: true} }, nil},
	}
}

func guestAndFirewallCases() map[string]plantedCase {
	ssh, all := inboundRule("ACCEPT", "proto", "tcp", "dport", "22", "source", "203.0.113.0/24"), inboundRule("ACCEPT")
	hosts := func(policy string, rules ...sim.Settings) func(*sim.Options) {
		return func(c *sim.Options) {
			c.Firewalls.Cluster = sim.Firewall{Options: sim.Settings{"enable": "1", "policy_in": policy}, Rules: rules}
		}
	}
	inGroup := func(rules ...sim.Settings) func(*sim.Options) {
		return func(c *sim.Options) {
			c.Firewalls.Groups = []*sim.FirewallList{{Name: "web", Entries: rules}}
			filterGuest(c, 100, inboundRule("web", "type", "group"))
		}
	}
	container := func(unprivileged string, raw ...[2]string) func(*sim.Options) {
		return func(c *sim.Options) { c.Guests[200].With(sim.Settings{"unprivileged": unprivileged}).RawLXC = raw }
	}
	return map[string]plantedCase{
		"rules, and off everywhere": {func(c *sim.Options) { c.Firewalls.Guest(100).Rules = []sim.Settings{ssh} }, []string{"info firewall_off cluster"}},
		"disabled rules":            {func(c *sim.Options) { c.Firewalls.Cluster.Rules = []sim.Settings{inboundRule("DROP", "enable", "0")} }, nil},
		"on for a guest only":       {func(c *sim.Options) { filterGuest(c, 100, ssh); c.Firewalls.Cluster.Options = nil }, []string{"warning firewall_off cluster"}},
		"on at every level":         {func(c *sim.Options) { filterGuest(c, 100, ssh); filterGuest(c, 200, ssh) }, nil},
		"off for a guest":           {func(c *sim.Options) { filterGuest(c, 200, ssh).Options = nil }, []string{"warning firewall_off 200 dns"}},
		"off for a node": {func(c *sim.Options) {
			hosts("DROP", ssh)(c)
			c.Firewalls.Node("pve2").Options = sim.Settings{"enable": "0"}
		},
			[]string{"warning firewall_off pve2"}},
		"off for a node, without rules": {func(c *sim.Options) { hosts("DROP")(c); c.Firewalls.Node("pve2").Options = sim.Settings{"enable": "0"} }, nil},
		"off for the only NIC": {func(c *sim.Options) {
			filterGuest(c, 100)
			c.Guests[100].Config["net0"] = "virtio=BC:24:11:00:00:01,bridge=vmbr0"
		},
			[]string{"warning firewall_nic 100 web-1"}},
		"off for a second NIC": {func(c *sim.Options) {
			filterGuest(c, 100)
			c.Guests[100].Config["net1"] = "virtio=BC:24:11:00:00:01,bridge=vmbr0,firewall=0"
		},
			[]string{"info firewall_nic 100 web-1"}},

		"a policy that undoes the rules": {hosts("ACCEPT", ssh), []string{"warning firewall_open cluster"}},
		"a policy without rules":         {hosts("ACCEPT"), []string{"info firewall_open cluster"}},
		"a list of what is forbidden":    {hosts("ACCEPT", ssh, inboundRule("DROP", "proto", "tcp", "dport", "22")), nil},
		"a rule for everything":          {hosts("DROP", ssh, all), []string{"warning firewall_open cluster"}},
		"a rule for one interface":       {hosts("DROP", inboundRule("ACCEPT", "iface", "vmbr1")), nil},
		"a node's rule for everything": {func(c *sim.Options) {
			hosts("DROP", inboundRule("DROP", "source", "198.51.100.7"))(c)
			c.Firewalls.Node("pve1").Rules = []sim.Settings{inboundRule("ACCEPT", "source", "0.0.0.0/0")}
		}, []string{"warning firewall_open pve1"}},
		"a guest's policy":       {func(c *sim.Options) { filterGuest(c, 100, ssh).Options["policy_in"] = "ACCEPT" }, []string{"warning firewall_open 100 web-1"}},
		"an open security group": {inGroup(all), []string{"warning firewall_open 100 web-1"}},
		"a published web port":   {inGroup(inboundRule("ACCEPT", "macro", "Web"), inboundRule("ACCEPT", "enable", "0"), inboundRule("ACCEPT", "type", "out")), nil},
		"a group that is gone": {func(c *sim.Options) { filterGuest(c, 100, inboundRule("gone", "type", "group"), all) },
			[]string{"warning firewall_open 100 web-1"}},

		"a privileged container":   {container(""), []string{"warning privileged_container 200 dns"}},
		"one with ids of its own":  {container("", [2]string{"lxc.idmap", "u 0 100000 65536"}), nil},
		"a map to the host's root": {container("1", [2]string{"lxc.idmap", "u 0 0 1"}), []string{"warning privileged_container 200 dns"}},
	}
}

func TestCheckSecurityRules(t *testing.T) {
	t.Parallel()
	for _, cases := range []map[string]plantedCase{accountCases(), guestAndFirewallCases()} {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				cluster := guardedCluster()
				test.plant(&cluster)
				admin := mcptest.Start(t, cluster, ignoringOwnRights())
				for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
					wantFindings(t, client.OK("check_security", nil).Omits("unchecked"), test.want...)
				}
				admin.Sim.Update(func(s *sim.State) { s.Node("pve3").Offline = true })
				result := admin.OK("check_security", nil).Says("firewall of 103, 202, pve3: the node is offline")
				if wantFindings(t, result, test.want...); result.Get("status").Str == "ok" {
					t.Errorf("vouches for a node that is down: %s", result.Text)
				}
			})
		}
	}
}

func TestCheckSecurityFindsTheDemosFaults(t *testing.T) {
	mcptest.EachVersion(t, sim.Troubled, func(t *testing.T, cluster sim.Options) {
		auditor := mcptest.Start(t, cluster, mcptest.AsAuditor())
		result := auditor.OK("check_security", nil).Want("status", "warning").Omits("unchecked", "carl@pve\",\"Admin")
		wantFindings(t, result, "warning no_second_factor root@pam", "warning no_second_factor admin@pve", "warning no_second_factor ben@pve",
			"warning admin_token root@pam!backup", "warning admin_token admin@pve!mcp", "warning rights_left carl@pve",
			"warning firewall_off cluster", "warning privileged_container 202 sandbox")
		result.Want("administrators.rows.#", 4).Want("administrators.rows.1", `["root@pam","built in","none",1,0]`).
			Want("administrators.rows.3", `["ana@pve","Administrator on / by group admins","recovery, webauthn",0,0]`)
		wantFindings(t, auditor.OK("check_security", mcptest.Args{"check": "rights_left"}), "warning rights_left carl@pve")
		auditor.OK("check_security", mcptest.Args{"node": "pve1"}).Says("100 web-1").Omits("sandbox")
		auditor.Fails("check_security", mcptest.Args{"node": "pve9"}, "pve1, pve2, pve3")
	})
}

func TestCheckSecurityWarnsOfNothingOnDefaults(t *testing.T) {
	t.Parallel()
	owner := []string{"info no_second_factor root@pam", "info no_second_factor admin@pve", "info admin_token admin@pve!mcp"}
	host := func() sim.Options {
		c := sim.Large(1, 6)
		for _, guest := range c.Guests {
			guest.Config["net0"] += ",firewall=1" // As the web interface makes them.
		}
		return c
	}
	mcptest.EachVersion(t, host, func(t *testing.T, cluster sim.Options) {
		wantFindings(t, mcptest.Start(t, cluster, mcptest.AsAuditor()).OK("check_security", nil).Want("status", "ok"), owner...)
	})
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		mcptest.Start(t, cluster).OK("check_security", nil).Want("status", "ok")
	})
}

func TestCheckSecurityJudgesItsOwnRights(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		level      string
		privileges []string
		want       []string
	}{
		"a reader that can change":      {"read", []string{"VM.PowerMgmt"}, []string{"warning own_rights admin@pve!limited"}},
		"a reader of logs and updates":  {"read", []string{"Sys.Syslog", "Sys.Modify"}, nil},
		"a writer with what it uses":    {"lifecycle", []string{"VM.PowerMgmt", "VM.Snapshot"}, nil},
		"a writer with a little more":   {"lifecycle", []string{"VM.PowerMgmt", "Pool.Allocate"}, []string{"info own_rights admin@pve!limited"}},
		"a writer that can grant roles": {"all", []string{"Permissions.Modify"}, []string{"warning own_rights admin@pve!limited"}},
	} {
		t.Run(name, func(t *testing.T) {
			mcptest.EachVersion(t, guardedCluster, func(t *testing.T, cluster sim.Options) {
				cluster.Access.DefineRole("More", test.privileges...)
				login := asLimited(&cluster, "/", "PVEAuditor", "/", "More")
				cluster.Access.User(sim.AdminUser).Token("limited").Expires = daysAgo(-1)
				client := mcptest.Start(t, cluster, login, mcptest.Env("PROXMOX_RISK_LEVEL", test.level, "PROXMOX_TOOLSETS", "default"))
				wantFindings(t, client.OK("check_security", nil), test.want...)
			})
		})
	}
}

func TestCheckSecurityListsNoAdministratorsWhereSomeAreHidden(t *testing.T) {
	t.Parallel()
	for hidden, says := range map[string]string{"/access": "Sys.Audit is not held on /access\"", "/access/groups": "Sys.Audit is not held on /access/groups"} {
		cluster := guardedCluster()
		addAccount(&cluster, sim.User{ID: "ana@pve"}, "/", "Administrator")
		login := asLimited(&cluster, "/", "PVEAuditor", hidden, "NoAccess")
		mcptest.Start(t, cluster, login).OK("check_security", nil).Want("status", "unknown").Says(says).Omits("rows")
	}
}

func TestCheckSecurityCallsNoOneBareWhoseFactorsWereNotRead(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, guardedCluster(), mcptest.AsAuditor())
	for _, path := range []string{"/access/tfa", "/access/domains"} {
		client.Sim.Inject(sim.Fault{Kind: sim.MissingFields, Path: path})
		wantFindings(t, client.OK("check_security", nil).Want("status", "unknown").Want("administrators.rows.0", `["admin@pve","Administrator on /",null,1,0]`))
		client.Sim.ClearFaults()
	}
}

func TestCheckSecurityAsksGuestsOnlyWhatCanMatter(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(3, 40)
	cluster.Firewalls.Guest(100).Rules = []sim.Settings{inboundRule("DROP")}
	client := mcptest.Start(t, cluster)
	client.OK("check_security", nil)
	counts := map[string]int{}
	for _, request := range client.Sim.Requests() {
		if _, rest, ofGuest := strings.Cut(request.Operation, "{vmid}/"); ofGuest {
			counts[rest]++
		}
	}
	if got := fmt.Sprint(counts); got != "map[config:10 firewall/options:1 firewall/rules:40]" {
		t.Errorf("asked %s", got)
	}
}

// wantWithinBudget calls a tool on three nodes whose every request takes 200 ms.
func wantWithinBudget(t *testing.T, cluster sim.Options, tool string, args mcptest.Args) {
	t.Helper()
	cluster.Delays.Request = 200 * time.Millisecond
	client, start := mcptest.ServeOnPipes(t, cluster).Connect(t), time.Now()
	client.OK(tool, args).Omits("ran out of time")
	took := time.Since(start)
	if t.Log(took); took > 15*time.Second {
		t.Errorf("%s took %s", tool, took)
	}
}

func TestCheckSecurityIsQuickWithAFirewallOnEveryGuest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		cluster := sim.Large(3, 150)
		for id := range cluster.Guests {
			filterGuest(&cluster, id, inboundRule("ACCEPT", "macro", "Web"))
		}
		wantWithinBudget(t, cluster, "check_security", nil)
	})
}

func wantShort(t *testing.T, result mcptest.Result) {
	t.Helper()
	size := len(result.Text) + len(result.Note)
	if t.Logf("%d bytes", size); size > 4100 {
		t.Errorf("answers with %d bytes: %s", size, result.Text)
	}
}

func TestCheckSecurityIsShortOnABadDay(t *testing.T) {
	t.Parallel()
	cluster := sim.Large(3, 50)
	cluster.Node("pve3").Offline = true
	cluster.Access.AddGroup("infrastructure", "")
	cluster.Access.Grant("/", "@infrastructure", "Administrator")
	for id, guest := range cluster.Guests {
		name := fmt.Sprintf("colleague.%d@pve", id)
		addAccount(&cluster, sim.User{ID: name, Groups: []string{"infrastructure"}, Disabled: id%10 == 0})
		cluster.Access.AddToken(name+"!automation", mcptest.NewTokenSecret)
		delete(guest.Config, "unprivileged")
		if own := filterGuest(&cluster, id, inboundRule("ACCEPT")); id%2 == 0 {
			own.Options = nil
		}
	}
	admin := mcptest.Start(t, cluster)
	for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
		wantShort(t, client.OK("check_security", nil).Says("next_offset", "and 11 more").Want("administrators.rows.#", 6))
	}
}
