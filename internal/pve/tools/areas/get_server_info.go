package areas

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

type serverInfo struct {
	ServerVersion    string       `json:"server_version"`
	Demo             bool         `json:"demo,omitzero"`
	Tier             catalog.Tier `json:"risk_level"`
	ToolsRegistered  int          `json:"tools_registered"`
	ToolsAtAllLevels int          `json:"tools_available_at_all_levels"`
	// ToolsAllowlist is null where there is none.
	ToolsAllowlist *[]string      `json:"tools_allowlist"`
	RedactSecrets  bool           `json:"redact_secrets"`
	Transport      string         `json:"transport"`
	Clusters       []string       `json:"clusters,omitempty"`
	BackupServers  []string       `json:"backup_servers,omitempty"`
	ProxmoxHost    string         `json:"proxmox_host"`
	ProxmoxUser    string         `json:"proxmox_user"`
	ProxmoxAuth    string         `json:"proxmox_auth"`
	ProxmoxVersion jsontext.Value `json:"proxmox_version"`
	ProxmoxError   string         `json:"proxmox_error,omitempty"`

	Toolsets []string `json:"toolsets"`
	// ToolsetsOff maps each name to what it holds.
	ToolsetsOff      map[string]string `json:"toolsets_off"`
	ToTurnOnToolsets string            `json:"to_turn_on_toolsets,omitempty"`
}

// GetServerInfo describes the server. It is most needed when Proxmox does not answer, so that is no error.
func (Set) GetServerInfo(ctx context.Context, call *pve.Call, _ generated.GetServerInfoArgs) (tool.Result, error) {
	// This comes first, so that the address is the one that answered.
	version, err := tool.Fetch[jsontext.Value](ctx, call, ops.GetVersion{})
	registry, server, identity := call.Runtime.Registry(), call.Runtime.Server(), call.Gate().Identity()
	caller := tool.CallerFrom(ctx).Tier
	info := serverInfo{
		ServerVersion:    server.Version,
		Demo:             server.Demo,
		Tier:             call.Level(),
		ToolsRegistered:  len(registry.Enabled(call.Runtime.Tier(caller))),
		ToolsAtAllLevels: registry.InToolsets(),
		RedactSecrets:    call.Runtime.Redactor().Enabled(),
		Transport:        server.Transport,
		ProxmoxHost:      identity.Address,
		ProxmoxUser:      identity.User,
		ProxmoxAuth:      "password",
		Toolsets:         registry.ToolsetsOn(),
		ToolsetsOff:      map[string]string{},
	}
	if identity.TokenID != "" {
		info.ProxmoxAuth = "token"
	}
	if clusters := call.Runtime.Clusters(); len(clusters) > 1 {
		info.Clusters = clusters
	}
	for _, companion := range registry.Companions() {
		info.BackupServers = append(info.BackupServers, companion.Servers...)
	}
	for _, toolset := range registry.ToolsetsOff() {
		info.ToolsetsOff[toolset.Name] = toolset.Description
		info.ToTurnOnToolsets = "the server's owner lists them in PROXMOX_TOOLSETS, as in default," + toolset.Name + ", and restarts it; writes also need PROXMOX_RISK_LEVEL"
	}
	if allowed := registry.Allowed(); len(allowed) > 0 {
		info.ToolsAllowlist = &allowed
		info.ToTurnOnToolsets = "PROXMOX_TOOLS_ALLOW is the whole list: the server's owner adds tools of any toolset to it, and restarts the server"
	}
	if info.ProxmoxVersion = version; err != nil {
		info.ProxmoxError = err.Error()
	}
	return tool.Value(info), nil
}
