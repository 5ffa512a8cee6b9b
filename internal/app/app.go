// Package app wires the server's parts together from its settings.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/telemetry"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	pbstools "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/tools"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/extras"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/fence"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/outcome"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/preflight"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/areas"
	mcpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/mcp"
)

// Options are what the settings do not say.
type Options struct {
	Version string
	// Stderr receives the log.
	Stderr io.Writer
	// LogHandler, if set, receives the log in place of Stderr. It must apply the options, which redact.
	LogHandler func(*slog.HandlerOptions) slog.Handler
	// WaitLimit is how long a call follows a task; zero means tool.DefaultWaitLimit.
	WaitLimit time.Duration
	// Tools are served beside the generated ones.
	Tools []tool.Definition
}

// App is a server that is ready to serve.
type App struct {
	Config  *config.Config
	Logger  *slog.Logger
	Runtime *tool.Runtime
	Server  *mcpserver.Server

	clients []*client.Client
	// metrics and sentry are nil while they are off.
	metrics *telemetry.Metrics
	sentry  *telemetry.Sentry
}

// NewRegistry applies the settings' choice to the generated tools.
func NewRegistry(settings *config.Config, further ...tool.Definition) (*tool.Registry, error) {
	choice := tool.Choice{Toolsets: settings.Toolsets, Allow: settings.ToolsAllow, Deny: settings.ToolsDeny}
	var backupServers []string
	for _, server := range settings.BackupServers {
		backupServers = append(backupServers, server.Name)
	}
	return tool.NewRegistry(append(generated.Tools(tools.Set{}), further...), generated.Toolsets, choice, pbstools.Companion(backupServers))
}

// New builds the server. It makes no request, so Proxmox may be down.
func New(settings *config.Config, options Options) (*App, error) {
	registry, err := NewRegistry(settings, options.Tools...)
	if err != nil {
		return nil, err
	}
	a := &App{Config: settings}
	redactor := redact.New(a.secretRules, settings.Redact, a.secrets)
	a.Logger = newLogger(settings.Log, options.Stderr, redactor)
	if options.LogHandler != nil {
		a.Logger = slog.New(options.LogHandler(logOptions(settings.Log, redactor)))
	}
	observers, err := a.startTelemetry(options.Version, redactor)
	if err != nil {
		return nil, err
	}

	shared := gate.Options{
		Redactor: redactor, Toolsets: registry.ToolsetsOn(), WhyOff: registry.WhyNotChosen, WhyNotOn: registry.WhyNotOn,
		Writes: gate.NewWriteLimit(settings.MaxWritesPerMinute), Audit: a.openAuditLog(), Logger: a.Logger,
	}
	gates, err := a.clusters(registry, shared)
	if err != nil {
		return nil, err
	}
	backupServers, err := a.backupServers(registry, shared)
	if err != nil {
		return nil, err
	}
	var slowest time.Duration
	ignored := map[string][]string{}
	for _, server := range slices.Concat(settings.Clusters, settings.BackupServers) {
		ignored[server.Name], slowest = server.IgnoreFindings, max(slowest, cmp.Or(server.Client.Timeout, client.DefaultTimeout))
	}
	product := outcome.Product()
	product.Advise = areas.Advise
	a.Runtime = tool.NewRuntime(tool.Options{
		Product:         product,
		Registry:        registry,
		Gates:           gates,
		Companions:      map[string]tool.Side{pbs.Name: backupServers},
		Redactor:        redactor,
		Logger:          a.Logger,
		Confirm:         settings.Confirm,
		ConfirmKey:      []byte(settings.ConfirmKey),
		SingleBlock:     settings.SingleBlock,
		IgnoredFindings: ignored,
		WaitLimit:       options.WaitLimit,
		RequestTimeout:  slowest,
		Observers:       observers,
		Server:          tool.ServerInfo{Version: options.Version, Transport: string(settings.Transport), Demo: settings.Demo},
	})
	a.Server = mcpserver.New(a.Runtime, extras.MCP(), a.Logger)
	for _, warning := range settings.Warnings {
		a.Logger.Warn(warning)
	}
	return a, nil
}

// clusters opens a gate to each cluster. shared has what holds for every gate.
func (a *App) clusters(registry *tool.Registry, shared gate.Options) (gates []*gate.Gate, err error) {
	for _, cluster := range a.Config.Clusters {
		options := shared
		options.Catalog, options.Preflights, options.Diagnoser, options.IsInventory = generated.Catalog(), preflight.All(), pve.Diagnoser{}, pve.IsInventory
		options.Denied = registry.DeniedOperations("", options.Catalog)
		options.Fence, err = fence.Parse(cluster.WriteScope, cluster.Protect)
		var door *gate.Gate
		if err = cmp.Or(err, finding.Ignored(cluster.IgnoreFindings).Validate(pve.Checks(), pbs.Checks())); err == nil {
			door, err = a.openGate(cluster, pve.Dialect, options)
		}
		if err != nil {
			return nil, fmt.Errorf("cluster %s: %w", cluster.Name, err)
		}
		gates = append(gates, door)
	}
	return gates, nil
}

// openGate completes options with a server's name, its tier and a connection of its own.
func (a *App) openGate(server config.Cluster, dialect *client.Dialect, options gate.Options) (_ *gate.Gate, err error) {
	if server.Client.Dialect = dialect; a.metrics != nil {
		server.Client.Observe = a.metrics.RequestObserver(server.Name)
	}
	if options.Client, err = client.New(server.Client); err != nil {
		return nil, err
	}
	a.clients, options.Name, options.Tier = append(a.clients, options.Client), server.Name, server.Tier
	return gate.New(options), nil
}

// openAuditLog only warns of a file that cannot be written: reads still work, and the gate refuses writes.
func (a *App) openAuditLog() *audit.Log {
	if a.Config.AuditLog == "" {
		return nil
	}
	log := audit.New(a.Config.AuditLog)
	if err := log.Check(); err != nil {
		a.Logger.Warn("every write is refused until the audit log can be written", "setting", a.Config.Origin("audit_log"), "error", err)
	}
	return log
}

// secrets lists the server's own credentials, which nothing that it says may hold.
func (a *App) secrets() []string {
	secrets := slices.Clone(a.Config.Secrets)
	for _, client := range a.clients {
		secrets = append(secrets, client.Secrets()...)
	}
	return secrets
}

// Ready says why a cluster does not answer, or nil if all do. The text is redacted.
func (a *App) Ready(ctx context.Context) error {
	for _, cluster := range a.Runtime.Gates() {
		session := cluster.Open(gate.Terms{Tier: catalog.TierRead, ReadOnly: true})
		if _, err := session.Lookup(ctx, gate.Request{Operation: "GET /version"}); err != nil {
			return errors.New(a.Runtime.Redactor().Text(err.Error()))
		}
	}
	return nil
}

// Close sends the last reports, and lets go of connections and files.
func (a *App) Close() {
	if a.sentry != nil {
		a.sentry.Close()
	}
	for _, client := range a.clients {
		client.Close()
	}
}
