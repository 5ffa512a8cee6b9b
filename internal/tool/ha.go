package tool

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// haGoal is what a request to the HA manager should bring about. Its task only files the
// request, and ends well before the guest has changed.
type haGoal struct {
	guest int
	// status is running or stopped; empty for a move.
	status string
	// node is where a move ends. If only the task is known, it is empty, and any node but origin will do.
	node   string
	origin string
}

func haGoalOf(request gate.Request, upid pve.UPID) *haGoal {
	id := func(text string) int {
		number, _ := strconv.Atoi(text[strings.LastIndexByte(text, ':')+1:])
		return number
	}
	switch {
	case upid.Type == "hastart":
		return &haGoal{guest: id(upid.ID), status: "running"}
	case upid.Type == "hastop":
		return &haGoal{guest: id(upid.ID), status: "stopped"}
	case upid.Type == "hamigrate":
		return &haGoal{guest: id(upid.ID), node: request.Params.Get("target"), origin: upid.Node}
	case strings.HasPrefix(request.Operation, "POST /cluster/ha/resources/{sid}/"):
		return &haGoal{guest: id(request.Params.Get("sid")), node: request.Params.Get("node")}
	}
	return nil
}

func (c *Call) followHA(ctx context.Context, receipt Receipt) Receipt {
	goal := receipt.goal
	var guest gate.Guest
	var status gjson.Result
	broken := func() bool { return status.Get("ha.state").Str == "error" }
	done, err := c.Poll(ctx, func(ctx context.Context) (bool, error) {
		c.Progress("waiting for the HA manager to act on guest %d", goal.guest)
		guests, err := c.Guests(ctx)
		at := slices.IndexFunc(guests, func(guest gate.Guest) bool { return guest.ID == goal.guest })
		if at < 0 {
			return false, err
		}
		guest = guests[at]
		reply, err := c.Lookup(ctx, guest.Request("GET", "/status/current"))
		status = gjson.ParseBytes(reply.Data)
		return broken() || goal.reached(guest, status), err
	})
	receipt.PollWith = ""
	switch {
	case done && broken():
		receipt.State, receipt.Detail = StateFailed, fmt.Sprintf("the HA manager has %s in its error state; mend the cause, then set the resource to disabled and start it again", guest)
	case done:
		receipt.State, receipt.Detail = StateSucceeded, fmt.Sprintf("%s is %s", guest, status.Get("status").Str)
	case err != nil:
		receipt.State, receipt.Detail = StateRunning, "the HA manager has the request, but the guest's state cannot be read: "+err.Error()
	default:
		receipt.State, receipt.Detail = StateRunning, "the HA manager has the request, and has not finished it yet; check the guest's status"
	}
	return receipt
}

func (g *haGoal) reached(guest gate.Guest, status gjson.Result) bool {
	if g.status != "" {
		return status.Get("status").Str == g.status
	}
	arrived := guest.Node == g.node || g.node == "" && guest.Node != g.origin
	return arrived && status.Get("lock").Str != "migrate"
}
