package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// errHungUp is the cause that ends the calls of a caller who can no longer get their answers.
var errHungUp = errors.New("the caller has hung up")

type lineKey struct{}

// EndingCalls returns a context whose end also ends the calls that are served under it.
// The SDK passes on a context's values, but its end only to calls of revision 2026-07-28.
func EndingCalls(ctx context.Context) context.Context { return context.WithValue(ctx, lineKey{}, ctx) }

func endOnHangUp(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		line, ok := ctx.Value(lineKey{}).(context.Context)
		if !ok {
			return next(ctx, method, request)
		}
		if line.Err() != nil {
			return nil, errHungUp
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(line, func() { cancel(errHungUp) })()
		return next(ctx, method, request)
	}
}
