package pve

import (
	"context"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// The arguments that name a firewall, besides node and vmid.
const (
	ArgLevel = "level"
	ArgGroup = "group"
)

// FirewallLevel says whose a firewall is.
type FirewallLevel string

// The levels. A security group has rules and nothing else.
const (
	LevelCluster FirewallLevel = "cluster"
	LevelNode    FirewallLevel = "node"
	LevelGuest   FirewallLevel = "guest"
	LevelGroup   FirewallLevel = "group"
)

// Firewall is what {scope} stands for in one request. It holds the path values of its level, and no others.
// The zero value addresses nothing, so that a request which lacks it never reaches the cluster's firewall.
type Firewall struct {
	Level FirewallLevel `param:"-"`
	Type  GuestType     `param:"-"`
	Node  string        `param:"node"`
	VMID  string        `param:"vmid"`
	Group string        `param:"group"`
}

// findFirewall refuses a level and names that do not agree, since any guess could change the wrong firewall.
func (f *Found) findFirewall(ctx context.Context, call *tool.Call) (err error) {
	level := FirewallLevel(call.Given(ArgLevel))
	for _, own := range []struct {
		level    FirewallLevel
		argument string
	}{{LevelGuest, ArgVMID}, {LevelGroup, ArgGroup}, {LevelNode, tool.ArgNode}} {
		switch given := call.Given(own.argument) != ""; {
		case level == own.level && !given:
			return gate.Refusef("level %s needs %s; give it", own.level, own.argument)
		case level != own.level && given && (level != LevelGuest || own.level != LevelNode):
			return gate.Refusef("%s does not go with level %s; leave it out, or use level %s", own.argument, level, own.level)
		}
	}
	if level != LevelGuest {
		f.Firewall = Firewall{Level: level, Node: f.Node, Group: call.Given(ArgGroup)}
		return nil
	}
	if f.Guest, err = CallOf(call).FindGuest(ctx, GuestQuery{Ref: call.Given(ArgVMID), Node: f.Node}); err != nil {
		return err
	}
	f.Firewall = Firewall{Level: level, Type: f.Guest.Type, Node: f.Guest.Node, VMID: strconv.Itoa(f.Guest.ID)}
	return nil
}
