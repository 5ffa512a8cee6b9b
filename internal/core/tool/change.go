package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// ChangeReceipt is the account of a settings change.
type ChangeReceipt struct {
	Receipt
	Difference
	// Digest is that of the settings after the change, where they were read back.
	Digest string `json:"-"`

	unchecked []string
}

// Result makes the receipt a call's result.
func (r ChangeReceipt) Result() Result { return r.ResultWithin(r) }

// ResultWithin makes a result of a fuller account.
func (r ChangeReceipt) ResultWithin(account any) Result {
	result := r.Receipt.ResultWithin(account)
	result.Unchecked = r.unchecked
	return result
}

// Change sends a settings change, reads back what Proxmox then holds, and tells how to undo it.
func (c *Call) Change(ctx context.Context, op gate.Operation) (Result, error) {
	receipt, err := c.ReadAndChange(ctx, op)
	return receipt.Result(), err
}

// ReadAndChange is Change before it becomes a result. Where the old settings cannot be read it goes ahead without an undo,
// unless they are vital and only their reply was lost.
func (c *Call) ReadAndChange(ctx context.Context, op gate.Operation) (ChangeReceipt, error) {
	// A bad argument is refused before any request.
	if err := c.Check(ctx, op); err != nil {
		return ChangeReceipt{}, err
	}
	before, err := c.ReadSettings(ctx, op)
	if err != nil && c.settings().ObjectAt(c.Gate().Catalog().Find(op.OperationID()).Newest().Path).Vital && !client.Declined(err) {
		return ChangeReceipt{}, err
	}
	return c.ChangeFrom(ctx, op, before)
}

// ChangeFrom is Change for a handler that has read the settings itself. Without the caller's digest the request carries
// theirs, so that neither it nor its undo rests on settings that have changed since.
// Where Proxmox refuses a request and stores some of it all the same, the receipt is a failed one, and the error nil.
func (c *Call) ChangeFrom(ctx context.Context, op gate.Operation, before Held) (ChangeReceipt, error) {
	request, err := gate.Encode(op)
	if err != nil {
		return ChangeReceipt{}, err
	}
	schema := c.Gate().Catalog().Find(request.Operation).Newest()
	if digest := before.Values.Get("digest"); digest != "" && schema.Params["digest"] != nil && request.Params.Get("digest") == "" {
		request.Params.Set("digest", digest)
	}
	change := pendingChange{call: c, request: request, before: before, edit: editOf(schema, c.settings(), c.Runtime.Redactor(), request.Params)}
	change.complete = c.product().Outcomes.Expect(ctx, c, request)
	change.receipt.Difference = change.edit.intended(before)
	worded := gate.Worded{Request: request, Does: change.edit.inWords(change.receipt.Difference, c.Gate().Catalog())}
	reply, err := c.passage.DoAndReadBack(ctx, worded, func(reply client.Reply, err error) *audit.Change { return change.readBack(ctx, reply, err) })
	receipt := change.receipt
	switch {
	case err != nil && receipt.State != StateFailed:
		return ChangeReceipt{}, err
	case c.DryRun():
		receipt.Receipt = change.complete(c.receiptOf(request, reply))
	}
	if before.Values == nil {
		receipt.CannotUndo = receipt.names
	} else if c.planUndo(schema, request.Params, receipt.names, &receipt.Difference); c.DryRun() {
		receipt.Undo = nil
	}
	return receipt, nil
}

// pendingChange is a change between its sending and its account.
type pendingChange struct {
	call     *Call
	request  gate.Request
	edit     edit
	before   Held
	receipt  ChangeReceipt
	complete func(Receipt) Receipt
}

// mayHaveStored says that Proxmox has refused a request, perhaps midway. After a wrong digest, what differs is someone else's work.
func mayHaveStored(err error) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && !failure.MayHaveHappened && client.Declined(err) &&
		!strings.Contains(failure.Message, "by other user")
}

// readBack fills in the receipt. It leaves its state empty where the error says all.
func (p *pendingChange) readBack(ctx context.Context, reply client.Reply, refusal error) *audit.Change {
	c, receipt := p.call, &p.receipt
	if refusal != nil && (!mayHaveStored(refusal) || p.before.Values == nil) {
		return nil
	}
	if refusal == nil {
		// A tool without the argument wait has nothing else to report.
		if receipt.Receipt = p.complete(c.receiptOf(p.request, reply)); c.Wait || c.runtime.schemaOf(c.Tool).Properties[ArgWait] == nil {
			receipt.Receipt = c.Follow(ctx, receipt.Receipt)
		}
	}
	after, err := p.readAfter(ctx)
	if err != nil {
		receipt.unchecked = []string{"after is as asked, not read back: " + Reason(err)}
		if p.edit.object.Staged {
			receipt.Detail = cmp.Or(receipt.Detail, p.edit.object.Waits)
		}
		return nil
	}
	difference := p.edit.observed(p.before, after, p.documents)
	changed := len(difference.applied)+len(difference.ChangedByProxmox) > 0
	if refusal != nil && !changed {
		return nil
	}
	receipt.Difference, receipt.Digest = difference, after.Values.Get("digest")
	if refusal != nil {
		receipt.Receipt = p.complete(c.receiptOf(p.request, client.Reply{}))
		receipt.State, receipt.Cause = StateFailed, refusalIn(refusal)
	}
	p.conclude(changed)
	return p.forAudit(changed)
}

func (p *pendingChange) readAfter(ctx context.Context) (Held, error) {
	switch state := p.receipt.State; {
	case p.before.Values == nil:
		return Held{}, errors.New("the settings cannot be read")
	case state == StateAccepted || state == StateRunning:
		return Held{}, errors.New("the task has not ended")
	case slices.ContainsFunc(p.edit.names, func(name string) bool { return p.edit.product.RoleOf(name) == Moving }):
		return Held{}, errors.New("the object has moved")
	}
	after, err := p.call.ReadSettings(ctx, p.request)
	if err == nil && (after.Values == nil || len(after.Values) == 0 && len(p.edit.set) > 0) {
		err = errors.New("cannot use the reply: its fields are missing or null")
	}
	return after, err
}

func refusalIn(err error) string {
	failure, _ := errors.AsType[*client.Error](err)
	// The error's own text has lost the request's secrets, which Proxmox likes to quote.
	text, _, _ := strings.Cut(err.Error(), "; "+failure.Advice())
	return text
}

// documents says whether a read would show the setting if it were set.
func (p *pendingChange) documents(name string) bool {
	if shows := p.edit.object.Shows; shows != nil {
		return shows(name)
	}
	read := p.call.Gate().Catalog().Find("GET " + p.edit.schema.Path).Newest()
	return read.Returns != nil && read.Returns.Fields[name] != nil
}

// conclude words the difference, and fails a change that Proxmox has taken but not made.
func (p *pendingChange) conclude(changed bool) {
	receipt := &p.receipt
	var parts []string
	say := func(names []string, before, after string) {
		if len(names) > 0 {
			parts = append(parts, before+strings.Join(names, ", ")+after)
		}
	}
	if receipt.State == StateFailed && changed {
		parts = append(parts, "Proxmox reported an error, but the settings have changed as after shows")
	} else if receipt.Detail != "" {
		parts = append(parts, receipt.Detail)
	}
	if say(receipt.Ignored, "Proxmox left ", " as before"); len(receipt.Ignored) > 0 {
		receipt.State = StateFailed
	}
	say(receipt.ChangedByProxmox, "Proxmox chose the new value of ", " itself")
	if p.edit.object.Staged && len(receipt.Pending) > 0 {
		parts = append(parts, p.edit.object.Waits)
	} else {
		say(receipt.Pending, p.edit.object.Waits+": ", "")
	}
	for _, name := range receipt.unshown {
		if !redact.HoldsMask(p.edit.set.Get(name)) {
			receipt.unchecked = append(receipt.unchecked, "whether "+name+" was stored: Proxmox does not show it")
		}
	}
	if receipt.State != StateFailed && !changed && len(receipt.unshown) == 0 && !redact.HoldsMask(fmt.Sprint(p.edit.set)) {
		parts = append(parts, "it was so already")
	}
	receipt.Detail = strings.Join(parts, "; ")
}

func (p *pendingChange) forAudit(changed bool) *audit.Change {
	receipt := p.receipt
	change := &audit.Change{
		Outcome: audit.OutcomeDone, Before: url.Values(receipt.Before), After: url.Values(receipt.After),
		Ignored: receipt.Ignored, ChangedByProxmox: receipt.ChangedByProxmox, Pending: receipt.Pending,
	}
	if receipt.State == StateFailed {
		if change.Outcome = audit.OutcomeFailed; changed {
			change.Outcome = audit.OutcomePartial
		}
	}
	return change
}
