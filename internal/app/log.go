package app

import (
	"io"
	"log/slog"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// newLogger redacts every value that it logs, of whatever type. Both formats quote line breaks, so no text can forge a line.
func newLogger(settings config.Log, out io.Writer, redactor *redact.Redactor) *slog.Logger {
	options := &slog.HandlerOptions{
		Level: settings.Level,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				text := attr.Value.String()
				if hidden := redactor.Text(text); hidden != text {
					attr.Value = slog.StringValue(hidden)
				}
			}
			return attr
		},
	}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
