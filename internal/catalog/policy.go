package catalog

// Policy is the review of one operation: an entry of overrides/operations.
type Policy struct {
	// Summary says in our words what the operation does.
	Summary string `json:"summary,omitempty"`
	// Keywords are further words under which search_api finds it.
	Keywords []string `json:"keywords,omitempty"`
	// Denied is the reason why nothing may call it.
	Denied string `json:"denied,omitempty"`
	Tier   Tier   `json:"tier,omitzero"`
	// Needs names a toolset that must be on.
	Needs string `json:"needs,omitempty"`
	// Affects says whose data or service a write touches; the fences judge by it.
	Affects Terms `json:"affects,omitempty"`
	// Allow lists what a write below tier all may carry besides its path values.
	// Anything else makes the request tier all and destructive.
	Allow []Rule `json:"allow,omitempty"`
	// Refuse lists what is never sent.
	Refuse []Rule `json:"refuse,omitempty"`
	// Destructive says when the request needs a confirmation.
	Destructive Condition `json:"destructive,omitzero"`
	// Loses says what a destructive request costs, as a clause for the question.
	Loses string `json:"loses,omitempty"`
	// Defaults are sent, in wire form, where the caller gives no value.
	Defaults map[string]string `json:"defaults,omitempty"`
	// Unredactable says when the reply cannot be redacted, or is useless once it is.
	// Such a request is refused while redaction is on.
	Unredactable Condition `json:"unredactable,omitzero"`
}

// Rule matches parameters of a request: NAME, NAME=VALUE, NAME.KEY or NAME.KEY=VALUE, with * as a wildcard.
type Rule string

// Condition holds always, or where one of its rules matches. It is written as true or as a list of rules.
type Condition struct {
	Always bool
	Rules  []Rule
}

// Terms is written as one string or as a list.
type Terms []string
