package client

import (
	"context"
	"errors"
)

// ranOut says that the context has reached a deadline which names no cause.
func ranOut(ctx context.Context) bool {
	return context.Cause(ctx) == context.DeadlineExceeded //nolint:errorlint // A cause that wraps it says more.
}

// givenUp reports the end of the caller's context as the caller's doing, in the words of its cause.
func givenUp(ctx context.Context) *Error {
	cause := context.Cause(ctx)
	failure := &Error{Kind: KindCanceled, cause: errors.Join(ctx.Err(), cause)}
	if ranOut(ctx) {
		failure.Message = "its time was up before it was sent"
	} else if cause != context.Canceled { //nolint:errorlint // As above.
		failure.Message = cause.Error()
	}
	return failure
}

// interrupted reports the end of the caller's context during a request. A deadline without a cause is the caller's patience with Proxmox.
func interrupted(ctx context.Context) *Error {
	if ranOut(ctx) {
		return &Error{Kind: KindTimeout, Message: "no reply in the time allowed", cause: ctx.Err(), addressAtFault: true}
	}
	return givenUp(ctx)
}

// keptWaiting reports a wait for one of this server's own limits that has ended in vain.
func keptWaiting(ctx context.Context, why string) *Error {
	if ctx.Err() != nil && !ranOut(ctx) {
		return givenUp(ctx)
	}
	return &Error{Kind: KindBusy, Message: why, cause: ctx.Err()}
}
