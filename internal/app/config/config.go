// Package config turns flags, variables and a YAML file into one checked value.
//
// To add a setting, give it a field here and a row in settings.go, and run `go test ./internal/app/config -update`,
// which brings the manual and the file's JSON Schema up to date.
package config

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

// Config is every setting, with defaults filled in. The names of tools and toolsets, and the entries of
// fences, are checked by the packages that know them; Origin tells those what to call the setting.
type Config struct {
	// Clusters holds at least one.
	Clusters []Cluster
	// BackupServers is empty where none is set. The write scope of each is that of all clusters.
	BackupServers []Cluster
	// Tier is the highest of the clusters' and the backup servers' tiers.
	Tier catalog.Tier
	// Toolsets is never empty, and may hold the names of sets, such as "default".
	Toolsets, ToolsAllow, ToolsDeny []string
	Redact                          bool
	Confirm                         tool.ConfirmMode
	// ConfirmKey signs confirmations; if it is empty, each process makes its own.
	ConfirmKey string
	// SingleBlock is for clients that pass on only the first text block of a result.
	SingleBlock bool
	// AuditLog is a path, or empty.
	AuditLog string
	// MaxWritesPerMinute is 0 for no limit.
	MaxWritesPerMinute int

	Transport Transport
	HTTP      httpserver.HTTP
	OAuth     oauth.Settings
	OIDC      httpserver.OIDC
	Sentry    Sentry
	Log       Log

	// File is the path of the file that was read, or empty.
	File string
	// Demo says that the one cluster is the simulator.
	Demo bool
	// Given lists the values in force that someone set.
	Given []Given
	// Secrets holds every secret value that was read, for scrubbing.
	Secrets []string
	// Warnings are for the log at start-up.
	Warnings []string
}

// Cluster is one Proxmox cluster or backup server, and the limits on it.
type Cluster struct {
	// Name is the key under `servers`; without one it is "default", or "demo". A backup server's is "pbs" without one.
	Name   string
	Client client.Options
	// Tier is already capped by the server's.
	Tier                catalog.Tier
	WriteScope, Protect []string
	// IgnoreFindings has the server's entries and the cluster's own.
	IgnoreFindings []string
}

// Given is a value that someone set.
type Given struct {
	Key string
	// Cluster is empty for a setting of the whole server.
	Cluster string
	// Value is masked if it is a secret.
	Value string
	// Origin is the flag, the variable, or the key with its file and line.
	Origin string
}

// IsGiven says whether someone set the setting with this key.
func (c *Config) IsGiven(key string) bool {
	return slices.ContainsFunc(c.Given, func(given Given) bool { return given.Key == key })
}

// Origin names a setting as the user gave it, for a message: `--toolsets`, `PROXMOX_TOOLSETS` or
// `toolsets (proxmox-mcp.yaml:4)`. For one that was not given, it is the variable that would set it.
func (c *Config) Origin(key string) string { return c.ClusterOrigin("", key) }

// ClusterOrigin is Origin for a setting that each cluster has. Where several values add up, it names them all.
func (c *Config) ClusterOrigin(cluster, key string) string {
	var origins []string
	for _, given := range c.Given {
		if given.Key == key && (cluster == "" || given.Cluster == cluster) {
			origins = append(origins, given.Origin)
		}
	}
	if len(origins) == 0 {
		return settingFor(key).Name()
	}
	return strings.Join(origins, " or ")
}

// Transport is how MCP is served.
type Transport string

// The transports.
const (
	TransportStdio Transport = "stdio"
	TransportHTTP  Transport = "streamable-http"
)

// Sentry is off while DSN is empty.
type Sentry struct {
	DSN, Environment string
	TracesSampleRate float64
	SendDefaultPII   bool
}

// Log configures what goes to stderr.
type Log struct {
	Level slog.Level
	// Format is "text" or "json".
	Format string
}
