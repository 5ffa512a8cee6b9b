package setup_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/shlex"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/setup"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

var (
	operations = generated.Catalog()
	asNewToken = mcptest.Env("PROXMOX_USER", "mcp@pve", "PROXMOX_TOKEN_NAME", "mcp", "PROXMOX_TOKEN_VALUE", mcptest.NewTokenSecret)
)

func planFor(t *testing.T, major int, env map[string]string) setup.Plan {
	t.Helper()
	settings, err := config.Load(config.Sources{Env: env, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	registry, err := app.NewRegistry(settings)
	if err != nil {
		t.Fatal(err)
	}
	return setup.Plan{Settings: settings, Registry: registry, Catalog: operations, Major: major, User: "mcp@pve", Token: "mcp", Executable: "/opt/my tools/proxmox-mcp"}
}

func render(t *testing.T, plan setup.Plan) string {
	t.Helper()
	text, err := plan.Render()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func everythingAt(t *testing.T, major int, tier catalog.Tier) string {
	return render(t, planFor(t, major, map[string]string{"PROXMOX_TOOLSETS": "everything", "PROXMOX_RISK_LEVEL": tier.String()}))
}

func demo(major int) sim.Options {
	cluster := sim.Demo()
	cluster.Version, cluster.Frozen = major, true
	return cluster
}

// limitsOf returns the script's comments that name a tool.
func limitsOf(script, name string) (limits string) {
	for line := range strings.Lines(script) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,:\n", r) })
		if strings.HasPrefix(line, "# ") && slices.Contains(words, name) {
			limits += line
		}
	}
	return limits
}

// Each tool gets the role for it alone, so that no other tool's privileges can hide a rule that is incomplete.
// The role for a whole tier is then tried on the writes too, since it may meet their rules in another way.
func TestTheRoleRunsEveryToolButThoseListedAsLimited(t *testing.T) {
	for _, major := range operations.Majors() {
		tiers := map[catalog.Tier]string{}
		for _, tier := range catalog.Tiers[1:] {
			tiers[tier] = everythingAt(t, major, tier)
		}
		for _, definition := range mcptest.EveryTool() {
			t.Run(fmt.Sprintf("pve%d/%s", major, definition.Name), func(t *testing.T) {
				t.Parallel()
				alone := planFor(t, major, map[string]string{"PROXMOX_TOOLS_ALLOW": definition.Name, "PROXMOX_RISK_LEVEL": definition.Tier.String()})
				args := mcptest.Sample(definition)
				if mcptest.Takes(definition, tool.ArgWait) {
					args[tool.ArgWait] = true
				}
				holdToScript(t, major, render(t, alone), definition, args)
				if definition.Tier > catalog.TierRead {
					holdToScript(t, major, tiers[definition.Tier], definition, args)
				}
			})
		}
	}
}

func holdToScript(t *testing.T, major int, script string, definition *tool.Definition, args mcptest.Args) {
	cluster := mcptest.Serve(t, demo(major))
	cluster.Pveum(t, script)
	// A job takes a picture only where the tool for that is on, and then the script has its right.
	screens := mcptest.Env()
	if !strings.Contains(script, "VM.Console") && definition.Name == "test_restore" {
		screens = mcptest.Env("PROXMOX_TOOLS_DENY", "get_vm_screenshot")
	}
	result := cluster.Connect(t, asNewToken, screens).Call(definition.Name, args)
	limits := limitsOf(script, definition.Name)
	for _, request := range cluster.Sim.Requests() {
		foretold := slices.ContainsFunc(strings.FieldsFunc(request.Reason, func(r rune) bool { return strings.ContainsRune(" ()|", r) }), func(word string) bool {
			return (strings.Contains(word, ".") || word == "root@pam") && strings.Contains(limits, word)
		})
		if request.Status == http.StatusForbidden && !foretold && !definition.Generic {
			t.Errorf("%s: %s, which the script does not foretell:\n%s", request.Operation, request.Reason, script)
		}
	}
	if limits != "" || !result.Failed && definition.Tier > catalog.TierRead {
		return
	}
	asAdmin := cluster.Connect(t).Call(definition.Name, args)
	if result.Failed && !asAdmin.Failed {
		t.Errorf("it fails, though not for an administrator: %s\n%s", result.Text, script)
	}
	if got, want := result.Get("#").Int(), asAdmin.Get("#").Int(); got != want {
		t.Errorf("it sees %d rows of %d:\n%s", got, want, script)
	}
}

// The surface diff reports a role that grows, and is worth no more than this agreement.
func TestTheSurfaceFileHoldsTheRolesThatArePrinted(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../../../generated/surface.json")
	roles := gjson.GetBytes(content, "roles").Array()
	if len(roles) == 0 {
		t.Fatalf("no roles: %v", err)
	}
	for _, role := range roles {
		var privileges []string
		for _, privilege := range role.Get("privileges").Array() {
			privileges = append(privileges, privilege.Str)
		}
		script := render(t, planFor(t, int(role.Get("pve").Int()), map[string]string{
			"PROXMOX_TOOLSETS": role.Get("toolsets").Str, "PROXMOX_RISK_LEVEL": role.Get("level").Str,
		}))
		if !strings.Contains(script, " --privs "+strings.Join(privileges, ",")+"\npveum user add") {
			t.Errorf("the surface has %s, and setup prints:\n%s", role.Raw, script)
		}
	}
}

func TestTheRoleForReadCanChangeNothing(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		cluster := mcptest.Serve(t, options)
		cluster.Pveum(t, everythingAt(t, options.Version, catalog.TierRead))
		cluster.Sim.View(func(state *sim.State) {
			if role := state.Access.Roles["MCP-read"]; !slices.Contains(role, "Sys.Syslog") ||
				slices.ContainsFunc(role, func(p string) bool { return !strings.HasSuffix(p, ".Audit") && p != "Sys.Syslog" }) {
				t.Errorf("the role holds %v", role)
			}
		})
		// The server runs at tier all, so that only Proxmox stands in the way.
		client := cluster.Connect(t, asNewToken)
		for _, definition := range mcptest.WritingTools() {
			client.Call(definition.Name, mcptest.Sample(definition))
		}
		writes := cluster.Sim.Writes()
		for _, write := range writes {
			if write.Status == http.StatusOK {
				t.Errorf("%s went through", write.Operation)
			}
		}
		if len(writes) == 0 {
			t.Error("no write was tried")
		}
	})
}

func TestTheGrantsInCommentsLiftTheLimits(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		script := render(t, planFor(t, options.Version, map[string]string{"PROXMOX_TOOLSETS": "core"}))
		cluster := mcptest.Serve(t, options)
		cluster.Pveum(t, strings.ReplaceAll(script, "#   pveum", "pveum"))
		client := cluster.Connect(t, asNewToken)
		client.OK("get_node_updates", mcptest.Args{"node": "pve1"})
		client.OK("get_vm_network_interfaces", mcptest.Args{"vmid": 100})
		client.OK("get_storage_content", mcptest.Args{"node": "pve1", "storage": "backups"}).Says("vzdump-qemu-100")
	})
}

func TestTheRoleServesTheFences(t *testing.T) {
	fenced := []string{"PROXMOX_TOOLS_ALLOW", "start_vm", "PROXMOX_RISK_LEVEL", "lifecycle", "PROXMOX_PROTECT", "pool:prod"}
	env := map[string]string{}
	for pair := range slices.Chunk(fenced, 2) {
		env[pair[0]] = pair[1]
	}
	cluster := mcptest.Serve(t, sim.Demo())
	cluster.Pveum(t, render(t, planFor(t, 9, env)))
	cluster.Connect(t, asNewToken, mcptest.Env(fenced...)).OK("start_vm", mcptest.Args{"vmid": 104, "wait": true}).Want("state", "succeeded")
}

func TestEachClientsConfigurationStartsTheSameServer(t *testing.T) {
	plan := planFor(t, 9, map[string]string{"PROXMOX_RISK_LEVEL": "lifecycle", "PROXMOX_PROTECT": "name:web-*,tag:prod", "PROXMOX_CONFIRM": "human"})
	for client, key := range map[string]string{
		"claude-code": "", "claude-desktop": "mcpServers", "vscode": "servers", "cursor": "mcpServers", "gemini-cli": "mcpServers", "hermes": "mcp_servers",
	} {
		plan.Client = client
		text := render(t, plan)
		command, env := parseClient(t, key, text[strings.LastIndex(text, "\n\n"):])
		settings, err := config.Load(config.Sources{Env: env})
		if err != nil {
			t.Fatalf("%s: %v", client, err)
		}
		cluster := settings.Clusters[0]
		const want = "/opt/my tools/proxmox-mcp mcp@pve!mcp lifecycle [name:web-* tag:prod] human"
		if got := fmt.Sprintf("%s %s %s %v %s", command, cluster.Client.Credentials, cluster.Tier, cluster.Protect, settings.Confirm); got != want {
			t.Errorf("%s: got %s", client, got)
		}
	}
}

// parseClient reads a command line if key is empty, and else JSON or YAML.
func parseClient(t *testing.T, key, text string) (command string, env map[string]string) {
	if key == "" {
		words, err := shlex.Split(strings.ReplaceAll(text, "\\\n", ""))
		if err != nil {
			t.Fatal(err)
		}
		env = map[string]string{}
		for i, word := range words[1:] {
			if name, value, _ := strings.Cut(word, "="); words[i] == "--env" {
				env[name] = value
			}
		}
		return words[len(words)-1], env
	}
	var file map[string]map[string]struct {
		Command string
		Env     map[string]string
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	return file[key]["proxmox"].Command, file[key]["proxmox"].Env
}

func TestBadChoicesAreRefused(t *testing.T) {
	for want, change := range map[string]func(*setup.Plan){
		"--pve: expected one of [8 9]":          func(p *setup.Plan) { p.Major = 7 },
		"--client: expected one of claude-code": func(p *setup.Plan) { p.Client = "notepad" },
		"a user with a realm":                   func(p *setup.Plan) { p.User = "mcp" },
		"the token's name":                      func(p *setup.Plan) { p.Token = "my token" },
	} {
		plan := planFor(t, 9, nil)
		change(&plan)
		if _, err := plan.Render(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
