package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/getsentry/sentry-go"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	// maxAttached bounds the arguments and the result of a report, and so the memory of a queue that cannot drain.
	maxAttached = 8 << 10
	// flushTimeout is how long an exit waits for a Sentry that does not answer.
	flushTimeout = 2 * time.Second
)

// Sentry sends a span for each call, and an event for each that fails. It sends in the background, so no call waits for it.
type Sentry struct {
	client   *sentry.Client
	redactor *redact.Redactor
	log      *slog.Logger
	// attach adds the caller, the arguments and the result.
	attach bool
}

// NewSentry makes no request. It fails on a malformed DSN, without quoting it.
func NewSentry(settings config.Sentry, version string, redactor *redact.Redactor, log *slog.Logger) (*Sentry, error) {
	client, err := sentry.NewClient(sentry.ClientOptions{
		Dsn:              settings.DSN,
		Environment:      settings.Environment,
		Release:          "proxmox-mcp@" + version,
		EnableTracing:    true,
		TracesSampleRate: settings.TracesSampleRate,
	})
	if err != nil {
		return nil, errors.New("expected a DSN such as https://KEY@sentry.example/1")
	}
	// Some secrets can be told only as Proxmox's reply arrives, so a text that was not redacted then cannot be made safe here.
	if !redactor.Enabled() {
		log.Warn("PROXMOX_REDACT_SECRETS is off, so Sentry gets no arguments, results or error texts")
	}
	return &Sentry{client: client, redactor: redactor, log: log, attach: settings.SendDefaultPII && redactor.Enabled()}, nil
}

// ObserveCall reports a call that has ended.
func (s *Sentry) ObserveCall(call tool.Report) {
	// A hub of its own keeps concurrent calls' tags apart.
	hub := sentry.NewHub(s.client, sentry.NewScope())
	scope := hub.Scope()
	scope.SetTags(map[string]string{"tool": call.Tool, "outcome": outcomeOf(call)})
	if call.Refused != "" {
		scope.SetTag("limit", string(call.Refused))
	}
	if s.attach {
		scope.SetUser(sentry.User{Username: call.Caller})
		scope.SetContext("call", sentry.Context{
			"arguments": shape.Shorten(string(s.redactor.Arguments(call.Arguments)), maxAttached),
			"result":    shape.Shorten(s.result(call), maxAttached),
		})
	}

	span := sentry.StartTransaction(sentry.SetHubOnContext(context.Background(), hub), "tools/call "+call.Tool, sentry.WithOpName("mcp.server"))
	span.StartTime, span.EndTime, span.Status = call.Started, call.Started.Add(call.Took), sentry.SpanStatusOK
	span.SetData("mcp.method.name", "tools/call")
	span.SetData("mcp.tool.name", call.Tool)
	if call.Failed {
		event := sentry.NewEvent()
		event.Message, event.Transaction = s.message(call), span.Name
		// The text names guests and nodes, which would make an issue of each.
		event.Fingerprint = []string{call.Tool, outcomeOf(call) + " " + string(call.Refused)}
		event.Level, span.Status = sentry.LevelError, sentry.SpanStatusInternalError
		if call.Refused != "" {
			event.Level, span.Status = sentry.LevelWarning, sentry.SpanStatusFailedPrecondition
		}
		hub.CaptureEvent(event)
	}
	span.Finish()
}

// result is redacted once more, since it can hand the caller's own free text back as it was given.
func (s *Sentry) result(call tool.Report) string {
	if call.HasData() && jsontext.Value(call.Text).IsValid() {
		return string(s.redactor.JSON(jsontext.Value(call.Text)))
	}
	return call.Text
}

// message leaves out a failure that is data, such as a task's log: that is a result, which only attach lets out.
func (s *Sentry) message(call tool.Report) string {
	message := call.Tool + " " + outcomeOf(call)
	if isData := strings.HasPrefix(call.Text, "{"); isData || !s.redactor.Enabled() {
		return message
	}
	return message + ": " + call.Text
}

// Close sends what is still queued, for at most flushTimeout.
func (s *Sentry) Close() {
	if !s.client.Flush(flushTimeout) {
		s.log.Warn("some reports did not reach Sentry before the exit")
	}
	// This waits out a request that has stalled, which takes half a minute.
	go s.client.Close()
}
