package client

// Dialect is what one product's API does in its own way.
type Dialect struct {
	// Product is its name in a sentence.
	Product string
	// Whole is what one connection leads to, as in "cluster".
	Whole string
	// Example is an address, as host:port, for a message that shows how to write one.
	Example string
	// A token is sent as TokenScheme=user@realm!name, then SecretMark and the secret.
	TokenScheme, SecretMark string
	// Cookie carries a ticket.
	Cookie string
	// OwnHeaders mean something to the product, so that an access proxy cannot have them. They are in canonical form.
	OwnHeaders []string
	// DescriptionPath is where a host serves the description of its API, without a login.
	DescriptionPath string
	// TaskNode says whether a text is a task's id, and names the node that knows the task.
	TaskNode func(id string) (node string, isTask bool)
	// MayStall, if set, names the paths whose handler can run for ever. One that gives no answer is left alone for an hour.
	MayStall func(path string) bool
	// Classify reads what a failure's status and message tell beyond plain HTTP.
	Classify func(status int, message string) Cause
	// Advise says what to do about a failure, or is empty where the usual advice holds.
	Advise func(*Error) string
}

// Cause is a Dialect's reading of a failure. The zero value adds nothing.
type Cause struct {
	Kind Kind
	// Path is the ACL path on which one of Privileges is needed.
	Path       string
	Privileges []string
	// Forwarded says that the node which was asked got no answer from where it passed the request on.
	// Unsure says that the request may have arrived there, and Transient that a second try may do better.
	Forwarded, Unsure, Transient bool
}
