package app

import (
	"io"
	"log/slog"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// newLogger quotes line breaks in both formats, so no text can forge a line.
func newLogger(settings config.Log, out io.Writer, redactor *redact.Redactor) *slog.Logger {
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, logOptions(settings, redactor)))
	}
	return slog.New(slog.NewTextHandler(out, logOptions(settings, redactor)))
}

// logOptions redact every value that is logged, of whatever type.
func logOptions(settings config.Log, redactor *redact.Redactor) *slog.HandlerOptions {
	return &slog.HandlerOptions{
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
}
