package app

import (
	"fmt"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/telemetry"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// startTelemetry sets up what the settings ask for, and returns what must be told of each call.
func (a *App) startTelemetry(version string, redactor *redact.Redactor) (observers []func(tool.Report), err error) {
	settings := a.Config
	if settings.HTTP.Metrics && settings.Transport == config.TransportHTTP {
		a.metrics = telemetry.NewMetrics(version)
		observers = append(observers, a.metrics.ObserveCall)
	} else if settings.HTTP.Metrics {
		a.Logger.Warn(settings.Origin("mcp_metrics") + " is ignored: metrics are served only with --transport streamable-http")
	}
	if settings.Sentry.DSN != "" {
		if a.sentry, err = telemetry.NewSentry(settings.Sentry, version, redactor, a.Logger); err != nil {
			return nil, fmt.Errorf("%s: %w", settings.Origin("sentry_dsn"), err)
		}
		observers = append(observers, a.sentry.ObserveCall)
	}
	return observers, nil
}
