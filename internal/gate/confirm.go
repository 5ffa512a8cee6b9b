package gate

import (
	"net/url"
	"strings"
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
	// Summary is the policy's account of the operation.
	Summary string
	// Loses says what is at stake; it is empty unless the step needs a confirmation.
	Loses string
}

// Key identifies the step's operation and target. An answer approves keys, so it
// does not carry over to another guest that has since taken the name.
func (s Step) Key() string {
	key := s.Method + " " + s.Path
	for _, name := range []string{"vmid", "target-vmid", "vms", "sid", "resources", "id"} {
		key += " " + strings.Join(s.Params[name], ",")
	}
	return key
}

// Unconfirmed is the error for steps that need a confirmation and have none.
type Unconfirmed struct {
	Steps []Step
}

func (u *Unconfirmed) Error() string {
	step := u.Steps[0]
	return step.Method + " " + step.Path + " was not confirmed: " + step.Loses
}
