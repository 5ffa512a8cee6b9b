package gate

import (
	"fmt"
	"sync/atomic"
)

// Refusal is the error for a request that was not sent.
type Refusal struct {
	// Limit names what refused it, for the audit log and the metrics.
	Limit  Limit
	Reason string
	// Ambiguous says that a name fits several objects.
	Ambiguous bool

	recorded atomic.Bool
}

// Limit is a kind of refusal.
type Limit string

// The limits.
const (
	LimitArguments    Limit = "arguments"
	LimitPolicy       Limit = "policy"
	LimitTier         Limit = "tier"
	LimitConfirmation Limit = "confirmation"
	LimitFence        Limit = "fence"
	LimitRate         Limit = "rate"
	LimitAudit        Limit = "audit"
)

func (r *Refusal) Error() string { return r.Reason }

// Refusef refuses a call for its arguments. The text says why, and what to do.
func Refusef(format string, args ...any) error { return LimitArguments.Refusef(format, args...) }

// Refusef refuses a call in the name of this limit.
func (l Limit) Refusef(format string, args ...any) error {
	return &Refusal{Limit: l, Reason: fmt.Sprintf(format, args...)}
}
