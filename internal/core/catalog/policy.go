package catalog

import (
	"errors"

	"github.com/go-json-experiment/json"
)

// Policy is the review of one operation: an entry of overrides/operations.
type Policy struct {
	// Summary says in our words what the operation does.
	Summary string `json:"summary,omitempty"`
	// Keywords are further words under which search_api finds it.
	Keywords []string `json:"keywords,omitempty"`
	// Denied is the reason why nothing may call it.
	Denied string `json:"denied,omitempty"`
	Tier   Tier   `json:"tier,omitzero"`
	// Writes marks a GET that changes something, and is treated as any other write.
	Writes bool `json:"writes,omitzero"`
	// ReservedFor names a hand-written tool. Only tools that declare the operation may send it, and only while that one is on.
	ReservedFor string `json:"reserved_for,omitempty"`
	// Needs names a toolset that must be on.
	Needs string `json:"needs,omitempty"`
	// NeedsIf names toolsets that must be on for some requests only.
	NeedsIf map[string]Condition `json:"needs_if,omitempty"`
	// Affects says whose data or service a write touches; the fences judge by it.
	Affects Terms `json:"affects,omitempty"`
	// Allow lists what a write below tier all may carry besides its path values.
	// Anything else makes the request tier all and destructive.
	Allow []Rule `json:"allow,omitempty"`
	// Raise lists what makes the request tier all without making it destructive.
	Raise []Rule `json:"raise,omitempty"`
	// Refuse lists what is never sent.
	Refuse []Rule `json:"refuse,omitempty"`
	// Destructive says when the request needs a confirmation.
	Destructive Condition `json:"destructive,omitzero"`
	// Loses says what a destructive request costs, as a clause for the question.
	Loses string `json:"loses,omitempty"`
	// Cases word some requests more closely than Summary and Loses do.
	Cases []Case `json:"cases,omitempty"`
	// Defaults are sent, in wire form, where the caller gives no value.
	Defaults map[string]string `json:"defaults,omitempty"`
	// OffByUnsetting names flags that Proxmox tests by presence. A 0 for one is left out, and unset where the operation can do that.
	OffByUnsetting []string `json:"off_by_unsetting,omitempty"`
	// LowerCase covers the names that Proxmox stores in lower case, but looks up as they are given.
	LowerCase []Rule `json:"lower_case,omitempty"`
	// ASCII names the parameters in which anything else does harm, and is refused.
	ASCII []string `json:"ascii,omitempty"`
	// Preflight names what the gate looks at in the cluster before it sends the request.
	Preflight []Preflight `json:"preflight,omitempty"`
	// AmountsTo names other operations whose effect this one has, so that denying those denies it too.
	AmountsTo map[string]Condition `json:"amounts_to,omitempty"`
	// WorkOf names tools, and the requests that do their work, so that denying a tool denies those too.
	// Beside tools with rules, one that has true does whatever those rules do not cover.
	WorkOf map[string]Condition `json:"work_of,omitempty"`
	// Unredactable says when the reply cannot be redacted, or is useless once it is.
	// Such a request is refused while redaction is on.
	Unredactable Condition `json:"unredactable,omitzero"`
}

// Case is what a question says of the requests that match one of its rules. It changes no judgement of them.
type Case struct {
	When []Rule `json:"when"`
	// Does takes the place of the policy's Summary.
	Does string `json:"does,omitempty"`
	// Loses takes the place of the policy's, as far as the rules cover what makes the request destructive.
	Loses string `json:"loses,omitempty"`
}

// Preflight names a look at the cluster that comes before a write. It may complete the request, warn of it,
// raise its verdict or refuse it. The product has the words.
type Preflight string

// Condition holds always, or where one of its rules matches. It is written as true or as a list of rules.
type Condition struct {
	Always bool
	Rules  []Rule
}

// IsZero says that the condition never holds.
func (c Condition) IsZero() bool { return !c.Always && len(c.Rules) == 0 }

// MarshalJSON writes a boolean or the list of rules.
func (c Condition) MarshalJSON() ([]byte, error) {
	if c.Always || len(c.Rules) == 0 {
		return json.Marshal(c.Always)
	}
	return json.Marshal(c.Rules)
}

// UnmarshalJSON reads a boolean or a list of rules.
func (c *Condition) UnmarshalJSON(data []byte) error { return c.UnmarshalYAML(jsonDecoder(data)) }

// UnmarshalYAML reads a boolean or a list of rules.
func (c *Condition) UnmarshalYAML(decode func(any) error) error {
	*c = Condition{}
	if decode(&c.Always) != nil && decode(&c.Rules) != nil {
		return errors.New("a condition is true, false or a list of rules such as [force=1]")
	}
	return nil
}

// Terms is written as one string or as a list.
type Terms []string

// UnmarshalJSON reads a string or a list of strings.
func (t *Terms) UnmarshalJSON(data []byte) error { return t.UnmarshalYAML(jsonDecoder(data)) }

// UnmarshalYAML reads a string or a list of strings.
func (t *Terms) UnmarshalYAML(decode func(any) error) error {
	var list []string
	if decode(&list) == nil {
		*t = list
		return nil
	}
	var one string
	if decode(&one) != nil {
		return errors.New("expected one word or a list of words")
	}
	*t = Terms{one}
	return nil
}

func jsonDecoder(data []byte) func(any) error {
	return func(into any) error { return json.Unmarshal(data, into) }
}
