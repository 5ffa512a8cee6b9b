package sim

import (
	"net/url"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// object is a free-form JSON object.
type object = map[string]any

// envelope is a reply that has members beside "data", such as "total".
type envelope map[string]any

// download is a reply that is not JSON.
type download string

// call is one checked request, as a handler sees it.
type call struct {
	*Sim
	op *apispec.Operation
	// params holds path values too.
	params url.Values
	caller caller
	// node is the node in the path, or else the one that answers.
	node *Node
	// host is the address that was asked.
	host string
	// fault is the one that was planted for this request, or nil.
	fault *Fault
}

func (c *call) has(name string) bool { return c.params.Has(name) }

func (c *call) text(name string) string { return c.params.Get(name) }

// textOr reads a parameter that replaces a value only where it is sent, if only empty.
func (c *call) textOr(name, fallback string) string {
	return either(c.has(name), c.text(name), fallback)
}

// admits reports whether a parameter, such as a filter, is absent or has this value.
func (c *call) admits(name, value string) bool { return c.textOr(name, value) == value }

func (c *call) flag(name string) bool { return c.text(name) == "1" }

// flagOr reads a boolean whose default may be true.
func (c *call) flagOr(name string, fallback bool) bool {
	return either(c.has(name), c.flag(name), fallback)
}

func (c *call) number(name string, fallback int) int { return numberOr(c.text(name), fallback) }

func (c *call) list(name string) []string { return apispec.SplitList(c.text(name)) }

// may reports whether the caller holds one of the privileges on an ACL path.
func (c *call) may(path string, privileges ...string) bool {
	for _, privilege := range privileges {
		if granted, _ := c.holds(c.caller, path, privilege); granted {
			return true
		}
	}
	return false
}

// require refuses a caller who holds none of the privileges on an ACL path.
func (c *call) require(path string, privileges ...string) error {
	if c.may(path, privileges...) {
		return nil
	}
	return forbidden(path + ", " + strings.Join(privileges, "|"))
}

// requireIf is require where a condition holds.
func (c *call) requireIf(needed bool, path string, privileges ...string) error {
	if !needed {
		return nil
	}
	return c.require(path, privileges...)
}

// rootOnly refuses options that only root@pam, and none of its tokens, may send.
func (c *call) rootOnly(names ...string) error {
	for _, name := range names {
		if value := c.text(name); value != "" && value != "0" && !c.caller.isRoot() {
			return badParam(name, "Only root may use this option.")
		}
	}
	return nil
}

// operation finds another operation of this version, or nil.
func (c *call) operation(id string) *apispec.Operation {
	a, _ := c.api() // a call exists only where this has worked
	return a.operations[id]
}
