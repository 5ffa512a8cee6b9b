package app

import (
	"io"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/extras"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
)

// ListenHTTP binds the address in the settings. stderr is told an OAuth password that is made at start-up.
func (a *App) ListenHTTP(stderr io.Writer) (*httpserver.Server, error) {
	options := httpserver.Options{
		HTTP:      a.Config.HTTP,
		OAuth:     a.Config.OAuth,
		OIDC:      a.Config.OIDC,
		Tier:      a.Config.Tier,
		Title:     extras.Title,
		Grants:    extras.Grants(),
		ServerFor: a.Server.For,
		Ready:     a.Ready,
		Logger:    a.Logger,
		Stderr:    stderr,
	}
	if a.metrics != nil {
		options.MetricsHandler = a.metrics
	}
	return httpserver.Listen(options)
}
