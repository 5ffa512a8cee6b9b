package setup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	serverName        = "proxmox"
	secretPlaceholder = "PASTE-THE-SECRET-HERE"
)

// entry is a server in a client's configuration. Every client has the same keys, but for a few of its own.
type entry struct {
	Type           string            `json:"type,omitempty"`
	Command        string            `json:"command"`
	Args           []string          `json:"args"`
	Env            map[string]string `json:"env"`
	Timeout        int               `json:"timeout,omitzero"`
	ConnectTimeout int               `json:"connect_timeout,omitzero"`
}

type mcpClient struct {
	name string
	// where says what to do with the text.
	where  string
	render func(entry) ([]byte, error)
}

func clients() []mcpClient {
	return []mcpClient{
		{"claude-code", "Run this where Claude Code is installed", claudeCode},
		{"claude-desktop", "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), and restart Claude Desktop", underKey("mcpServers")},
		{"vscode", "Add this to VS Code's mcp.json (the command \"MCP: Open User Configuration\")", func(server entry) ([]byte, error) {
			server.Type = "stdio"
			return underKey("servers")(server)
		}},
		{"cursor", "Add this to ~/.cursor/mcp.json", underKey("mcpServers")},
		{"gemini-cli", "Add this to ~/.gemini/settings.json", underKey("mcpServers")},
		{"hermes", "Add this to ~/.hermes/config.yaml, and restart Hermes", func(server entry) ([]byte, error) {
			// In seconds. A call may follow a task for most of a minute.
			server.Timeout, server.ConnectTimeout = 120, 30
			return yaml.Marshal(map[string]any{"mcp_servers": map[string]entry{serverName: server}})
		}},
	}
}

// Clients names the clients for which a configuration can be printed.
func Clients() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

func underKey(key string) func(entry) ([]byte, error) {
	return func(server entry) ([]byte, error) {
		return json.Marshal(map[string]any{key: map[string]entry{serverName: server}}, json.Deterministic(true), jsontext.WithIndent("  "))
	}
}

func claudeCode(server entry) ([]byte, error) {
	text := "claude mcp add " + serverName + " --scope user \\\n"
	for _, assignment := range assignments(server.Env) {
		text += "  --env " + assignment + " \\\n"
	}
	return []byte(text + "  -- " + shape.ShellWord(server.Command)), nil
}

func assignments(env map[string]string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		lines = append(lines, name+"="+shape.ShellWord(env[name]))
	}
	return lines
}

func (p Plan) writeClient(out *strings.Builder, token client.Credentials) error {
	const blanks = "Fill in the host and the secret; `proxmox-mcp doctor` checks them, and shows the fingerprint to pin."
	env := p.variables(token)
	if p.Client == "" {
		fmt.Fprintf(out, "\n# Give the server these variables (--client prints them for %s).\n# %s\n#   %s\n",
			strings.Join(Clients(), ", "), blanks, strings.Join(assignments(env), "\n#   "))
		return nil
	}
	index := slices.Index(Clients(), strings.ToLower(p.Client))
	if index < 0 {
		return fmt.Errorf("--client: expected one of %s", strings.Join(Clients(), ", "))
	}
	chosen := clients()[index]
	text, err := chosen.render(entry{Command: p.Executable, Env: env})
	fmt.Fprintf(out, "\n# %s.\n# %s\n%s\n", chosen.where, blanks, strings.TrimSpace(string(text)))
	return err
}

// variables carries every limit over: with PROXMOX_HOST set, the server reads no file that may have held them.
func (p Plan) variables(token client.Credentials) map[string]string {
	settings := p.Settings
	env := map[string]string{
		"PROXMOX_HOST": "pve.example", "PROXMOX_USER": token.User, "PROXMOX_TOKEN_NAME": token.TokenName, "PROXMOX_TOKEN_VALUE": secretPlaceholder,
		"PROXMOX_RISK_LEVEL": settings.Tier.String(), "PROXMOX_TOOLSETS": strings.Join(settings.Toolsets, ","),
		"PROXMOX_TOOLS_ALLOW": strings.Join(settings.ToolsAllow, ","), "PROXMOX_TOOLS_DENY": strings.Join(settings.ToolsDeny, ","),
		"PROXMOX_WRITE_SCOPE": strings.Join(settings.Clusters[0].WriteScope, ","), "PROXMOX_PROTECT": strings.Join(settings.Clusters[0].Protect, ","),
		"PROXMOX_AUDIT_LOG": settings.AuditLog,
	}
	if len(settings.BackupServers) > 0 {
		maps.Copy(env, backupVariables(client.Credentials{User: backupUser, TokenName: token.TokenName}))
	}
	if settings.Confirm != tool.ConfirmAuto {
		env["PROXMOX_CONFIRM"] = string(settings.Confirm)
	}
	if settings.MaxWritesPerMinute > 0 {
		env["PROXMOX_MAX_WRITES_PER_MINUTE"] = fmt.Sprint(settings.MaxWritesPerMinute)
	}
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env
}
