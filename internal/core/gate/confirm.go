package gate

import (
	"crypto/sha256"
	"encoding/base64"
	"net/url"
)

// Confirm says which of a tool's requests need a confirmation.
type Confirm int

const (
	// ConfirmDestructive is the rule: destructive requests need one.
	ConfirmDestructive Confirm = iota
	// ConfirmPrivileged adds every request of tier all.
	ConfirmPrivileged
	// ConfirmExempt needs none, unless the server demands a person's answer.
	ConfirmExempt
)

// Step is a write as the gate would send it, with its secrets redacted.
type Step struct {
	Method string
	Path   string
	Params url.Values
	// Summary says what the request does, as exactly as that is known.
	Summary string
	// Loses says what is at stake; it is empty unless the step needs a confirmation.
	Loses string
	// Request is not redacted, and holds the path values too. It is for telling what the step is about, and never shown.
	Request Request
}

// Key identifies the request as it is shown. An answer approves keys, so it does not carry over to another
// object that has since taken the name, or to a newer backup. A Witness covers what the request does not show.
func (s Step) Key() string {
	sum := sha256.Sum256([]byte(s.Method + " " + s.Path + "?" + s.Params.Encode()))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Unconfirmed is the error for steps that need a confirmation and have none.
type Unconfirmed struct {
	Steps []Step
}

func (u *Unconfirmed) Error() string {
	step := u.Steps[0]
	return step.Method + " " + step.Path + " was not confirmed: " + step.Loses
}
