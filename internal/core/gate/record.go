package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// sendRecorded sends a request between its two lines in the audit log, and not at all without the first.
func (p *Passage) sendRecorded(ctx context.Context, request *checked, readBack ReadBack) (client.Reply, error) {
	id := rand.Text()
	if p.record(audit.Entry{Event: audit.EventRequest, ID: id}, request) != nil {
		return client.Reply{}, LimitAudit.Refusef("nothing was sent, because the audit log (PROXMOX_AUDIT_LOG) cannot be written; the server's log tells its owner why")
	}
	p.mu.Lock()
	p.wrote = p.wrote || request.operation.Writes()
	p.mu.Unlock()
	p.watch.Sending()
	p.EndTurn()
	reply, err := p.send(ctx, request)

	result := audit.Entry{Event: audit.EventResult, ID: id, Outcome: audit.OutcomeDone}
	answer := gjson.ParseBytes(reply.Data).Str
	if err != nil {
		result.Outcome, result.Reason = audit.OutcomeFailed, err.Error()
		if failure, ok := errors.AsType[*client.Error](err); ok && failure.MayHaveHappened {
			result.Outcome = audit.OutcomeUnknown
		}
	} else if _, isTask := p.gate.Dialect().TaskNode(answer); isTask {
		result.Outcome, result.UPID = audit.OutcomeAccepted, answer
	}
	if message := strings.TrimSpace(reply.Message); message != "" {
		result.Reason = redact.Scrub(message, p.gate.options.Redactor.SecretValues(request.operation.ID, request.params))
		p.note(&p.warnings, "Proxmox took the request, but says: "+result.Reason)
	}
	if readBack != nil {
		result.Change = readBack(reply, err)
	}
	if change := result.Change; change != nil {
		result.Outcome = change.Outcome
	}
	_ = p.record(result, request) // The request has been sent, and the caller needs its result.
	return reply, err
}

// RecordRefusal writes a refusal to the audit log, once. Any other error is ignored, and so is
// a slip in the arguments of a tool that only reads.
func (p *Passage) RecordRefusal(err error) { p.recordRefusal(err, nil) }

func (p *Passage) recordRefusal(err error, request *checked) {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || refusal.Limit == LimitArguments && p.terms.ReadOnly || refusal.recorded.Swap(true) {
		return
	}
	_ = p.record(audit.Entry{Event: audit.EventRefusal, Limit: string(refusal.Limit), Reason: refusal.Reason}, request) // The refusal stands either way.
}

// record completes an entry, and redacts it before the log shortens any of it. A failure also goes to the server's log.
func (p *Passage) record(entry audit.Entry, request *checked) error {
	options := &p.gate.options
	if options.Audit == nil {
		return nil
	}
	entry.Caller, entry.Cluster, entry.Tool = p.terms.Caller, options.Name, p.terms.Tool
	entry.Reason = options.Redactor.Text(entry.Reason)
	var secrets []string
	if request != nil {
		secrets = options.Redactor.SecretValues(request.operation.ID, request.params)
		entry.Request = &audit.Request{
			Method: request.wire.Method,
			Path:   options.Redactor.Text(request.wire.Path),
			Params: options.Redactor.Params(request.operation.ID, request.wire.Params),
		}
		if entry.Change != nil {
			change := *entry.Change
			change.Before, change.After = options.Redactor.Params(request.operation.ID, change.Before), options.Redactor.Params(request.operation.ID, change.After)
			entry.Change = &change
		}
	}
	entry.Arguments = options.Redactor.Arguments(p.terms.Arguments, secrets...)
	err := options.Audit.Write(entry)
	if err != nil {
		options.Logger.Error("the audit log cannot be written", "event", string(entry.Event), "tool", entry.Tool, "error", err)
	}
	return err
}
