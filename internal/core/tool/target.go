package tool

import (
	"context"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// guestTypes lists the types that a guest target may have.
func (t Target) guestTypes() []gate.GuestType {
	switch t {
	case TargetVM:
		return []gate.GuestType{gate.VM}
	case TargetContainer:
		return []gate.GuestType{gate.Container}
	case TargetGuest:
		return []gate.GuestType{gate.VM, gate.Container}
	default:
		return nil
	}
}

func (c *Call) findTarget(ctx context.Context) (err error) {
	c.Node = argument[string](c.args, ArgNode)
	if c.Tool.Target == TargetTask {
		// A task's record is only on the node that ran it, whatever the caller believes.
		upid, err := client.ParseUPID(argument[string](c.args, ArgUPID))
		if err != nil {
			return gate.Refusef("upid is not a task id; give it whole, from UPID: to the closing colon")
		}
		c.Node = upid.Node
	}
	types := c.Tool.Target.guestTypes()
	if len(types) == 0 {
		return nil
	}
	query := gate.GuestQuery{Ref: argument[string](c.args, ArgVMID), Node: c.Node}
	if len(types) == 1 {
		query.Type = types[0]
	}
	c.Guest, err = c.FindGuest(ctx, query)
	c.Node = c.Guest.Node
	return err
}

// probeArguments refuses a bad argument before the guest is looked up. It runs the handler on a
// stand-in guest in a session that sends nothing, and fails if the schema would take the request for no type of guest.
func (r *Runtime) probeArguments(ctx context.Context, in *admitted) error {
	types := in.Tool.Target.guestTypes()
	needsNoLookup := len(types) == 1 && in.args[ArgNode] != nil && strings.Trim(argument[string](in.args, ArgVMID), "0123456789") == ""
	if needsNoLookup {
		return nil
	}
	var first error
	for _, guestType := range types {
		call := newCall(r, in, in.cluster.Probe(r.terms(in)))
		call.Guest, call.Node, call.progress = gate.Guest{ID: 100, Type: guestType, Node: "node"}, "node", nil
		_, _ = in.Tool.Handler(ctx, call, encode(in.args)) // It fails at its first request.
		if call.BadArguments() == nil {
			return nil
		}
		if first == nil {
			first = call.BadArguments()
		}
	}
	return first
}
