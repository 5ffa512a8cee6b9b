// Package pve is Proxmox VE as the generic runtime and the tools need it: its dialect, its guests and tasks, how a
// call finds them, and what its failures mean. It imports nothing that is generated, since the generator imports it.
package pve

import (
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Call is what a handler for Proxmox VE works with.
type Call struct {
	*tool.Call
	*Found
	Reader
}

// CallOf adds to a call what it has found, and the look-ups.
func CallOf(call *tool.Call) *Call { return &Call{call, call.Target.(*Found), NewReader(call.Session)} }

// WaitingUntil returns the same call with another end to its waits.
func (c *Call) WaitingUntil(until time.Time) *Call {
	changed := *c.Call
	changed.Until = until
	return CallOf(&changed)
}

// guestArguments name one guest or several.
var guestArguments = []string{ArgVMID, "guests", "exclude", "query", "source"}

// Respell reads each "VM 100" of a comma list as 100. Proxmox lists a VM without a name so, and no real name has a blank.
// Split at the blank, it would also choose every guest with "vm" in its name.
func Respell(argument, text string) string {
	if !slices.Contains(guestArguments, argument) {
		return text
	}
	items := strings.Split(text, ",")
	for i, item := range items {
		if words := strings.Fields(item); len(words) == 2 && strings.EqualFold(words[0], "VM") && strings.Trim(words[1], "0123456789") == "" {
			items[i] = words[1]
		}
	}
	return strings.Join(items, ",")
}
