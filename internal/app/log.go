package app

import (
	"io"
	"log/slog"

	"github.com/proxmox-mcp/proxmox-mcp/internal/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/redact"
)

// newLogger redacts every text that it logs. Both formats quote line breaks, so no text can forge a line.
func newLogger(settings config.Log, out io.Writer, redactor *redact.Redactor) *slog.Logger {
	options := &slog.HandlerOptions{
		Level: settings.Level,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
				attr.Value = slog.StringValue(redactor.Text(attr.Value.String()))
			}
			return attr
		},
	}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
