package tool

import (
	"maps"

	"github.com/go-json-experiment/json/jsontext"
)

// Continuation holds the arguments that carry a job on, on any replica.
type Continuation map[string]jsontext.Value

// Continue returns the call's own arguments, without the named ones.
func (c *Call) Continue(without ...string) Continuation {
	next := Continuation(maps.Clone(c.args))
	for _, name := range without {
		delete(next, name)
	}
	return next
}

// With sets an argument to a string or a number, or drops it where that is empty or zero.
func (c Continuation) With(name string, value any) Continuation {
	if c[name] = encode(value); value == "" || value == 0 {
		delete(c, name)
	}
	return c
}

// AskedDryRun tells a dry run that the caller asked for from the rehearsal before a confirmation.
func (c *Call) AskedDryRun() bool { return argument[bool](c.args, ArgDryRun) }
