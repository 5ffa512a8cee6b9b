package terminal

import (
	"context"
	"io"
	"log/slog"
	"slices"
)

// Log writes warnings and errors as sentences, for a person who runs one command and needs no time or level on each line.
type Log struct {
	Screen Screen
	Out    io.Writer
	// Options must hold a Level and a ReplaceAttr.
	Options *slog.HandlerOptions
	// Skipped are the messages that the person is told in another way.
	Skipped []string

	attrs []slog.Attr
}

// Enabled is never true below a warning.
func (l Log) Enabled(_ context.Context, level slog.Level) bool {
	return level >= max(slog.LevelWarn, l.Options.Level.Level())
}

// Handle writes the message, each attribute on a line below it, and an empty line.
func (l Log) Handle(_ context.Context, record slog.Record) error {
	if slices.Contains(l.Skipped, record.Message) {
		return nil
	}
	style, label := Doubtful, "Warning:"
	if record.Level >= slog.LevelError {
		style, label = Bad, "Error:"
	}
	page := l.Screen.NewPage().Labelled(style, label, 0)
	page.Text(Plain, l.Options.ReplaceAttr(nil, slog.String(slog.MessageKey, record.Message)).Value.String())
	add := func(attr slog.Attr) bool {
		page.Text(Plain, attr.Key+": "+l.Options.ReplaceAttr(nil, attr).Value.String())
		return true
	}
	for _, attr := range l.attrs {
		add(attr)
	}
	record.Attrs(add)
	_, err := io.WriteString(l.Out, page.String()+"\n")
	return err
}

// WithAttrs adds attributes to each record.
func (l Log) WithAttrs(attrs []slog.Attr) slog.Handler {
	l.attrs = slices.Concat(l.attrs, attrs)
	return l
}

// WithGroup changes nothing, since attributes are shown by their own keys.
func (l Log) WithGroup(string) slog.Handler { return l }
