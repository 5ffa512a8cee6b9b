package security

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const topicFirewall = "firewall"

// firewalls are those of every level. One that was not read is zero, and so neither on nor off.
type firewalls struct {
	cluster firewall
	nodes   map[string]firewall
	guests  map[int]firewall
	// groups holds the rules in force of the security groups that were read.
	groups map[string][]rule
}

type firewall struct {
	options
	// rules are those that Proxmox applies while the firewall is on.
	rules []rule
	// byDefault is whether it is on where its options do not say, which only a node's is.
	byDefault, known bool
}

type options struct {
	// Enable is a time in some clusters' options.
	Enable   *client.Int `json:"enable"`
	PolicyIn client.Text `json:"policy_in"`
	Digest   client.Text `json:"digest"`
}

type rule struct {
	Position client.Int `json:"pos"`
	// Type is in, out, forward or group. The Action of the last names a security group.
	Type    client.Text `json:"type"`
	Action  client.Text `json:"action"`
	Enabled client.Int  `json:"enable"`
	// Errors are those of a rule that Proxmox skips, such as one whose alias is gone.
	Errors map[string]jsontext.Value `json:"errors"`

	Interface       client.Text `json:"iface"`
	Source          client.Text `json:"source"`
	Destination     client.Text `json:"dest"`
	Macro           client.Text `json:"macro"`
	Protocol        client.Text `json:"proto"`
	SourcePort      client.Text `json:"sport"`
	DestinationPort client.Text `json:"dport"`
}

func (f firewall) on() bool {
	if f.Enable == nil {
		return f.known && f.byDefault
	}
	return f.known && *f.Enable != 0
}

func (f firewall) off() bool { return f.known && !f.on() }

// allOff says that nothing is filtered at any level.
func (f *firewalls) allOff() bool { return f.cluster.off() }

func (o options) intact() bool { return o.Digest != "" }

func intactRules(rules []rule) bool {
	return inventory.EveryRow(func(r rule) bool { return r.Type != "" && r.Action != "" })(rules)
}

func applied(rules []rule) []rule {
	return those(rules, func(r rule) bool { return r.Enabled != 0 && len(r.Errors) == 0 })
}

// readHosts reads the cluster's firewall and the nodes'.
func (f *firewalls) readHosts(ctx context.Context, survey *inventory.Survey, nodes pve.Nodes) {
	read := func(node string, ofOptions, ofRules gate.Operation) firewall {
		own, known := inventory.AskChecked(ctx, survey, topicFirewall, node, ofOptions, options.intact)
		if !known {
			return firewall{}
		}
		rules, known := inventory.AskChecked(ctx, survey, topicFirewall, node, ofRules, intactRules)
		return firewall{options: own, rules: applied(rules), byDefault: node != "", known: known}
	}
	ofNodes := make([]firewall, len(nodes))
	survey.Together(topicFirewall,
		func() { f.cluster = read("", ops.GetClusterFirewallOptions{}, ops.GetClusterFirewallRules{}) },
		func() {
			survey.EachNode(topicFirewall, nodes, func(i int) error {
				name := nodes[i].Name
				ofNodes[i] = read(name, ops.GetNodeFirewallOptions{Node: name}, ops.GetNodeFirewallRules{Node: name})
				return nil
			})
		},
	)
	f.nodes = map[string]firewall{}
	for i, node := range nodes {
		f.nodes[node.Name] = ofNodes[i]
	}
}

// readGuests asks for a guest's options only where they can matter: if it has rules, or the cluster's firewall may be on.
func (f *firewalls) readGuests(ctx context.Context, survey *inventory.Survey, guests []inventory.Guest) {
	f.guests = inventory.OfEachGuest(survey, topicFirewall, guests, func(guest inventory.Guest) (own firewall, err error) {
		rules, err := inventory.TryChecked(ctx, survey, guest.Node, ops.GetGuestFirewallRules{Type: guest.Type, Node: guest.Node, VMID: guest.ID}, intactRules)
		if own.rules = applied(rules); err != nil || len(own.rules) == 0 && f.allOff() {
			return own, err
		}
		own.options, err = inventory.TryChecked(ctx, survey, guest.Node, ops.GetGuestFirewallOptions{Type: guest.Type, Node: guest.Node, VMID: guest.ID}, options.intact)
		own.known = err == nil
		return own, err
	})
}

// readGroups reads the security groups that firewalls which are on include.
func (f *firewalls) readGroups(ctx context.Context, survey *inventory.Survey) {
	if f.allOff() {
		return
	}
	included := map[string]bool{}
	for _, own := range slices.Concat([]firewall{f.cluster}, slices.Collect(maps.Values(f.nodes)), slices.Collect(maps.Values(f.guests))) {
		for _, r := range own.rules {
			if r.Type == "group" && own.on() {
				included[string(r.Action)] = true
			}
		}
	}
	names := slices.Sorted(maps.Keys(included))
	rules, read := make([][]rule, len(names)), make([]bool, len(names))
	survey.Each("security group", len(names), func(i int) string { return names[i] }, func(i int) (err error) {
		rules[i], err = inventory.TryChecked(ctx, survey, "", ops.GetClusterFirewallGroup{Group: names[i]}, intactRules)
		// To the firewall, a group that is gone is an empty one.
		if read[i] = err == nil || client.IsKind(err, client.KindNotFound); read[i] {
			return nil
		}
		return err
	})
	f.groups = map[string][]rule{}
	for i, name := range names {
		if read[i] {
			f.groups[name] = applied(rules[i])
		}
	}
}
