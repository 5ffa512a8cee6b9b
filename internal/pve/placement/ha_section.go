package placement

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// HASection is a resource, a group or a rule of HA.
type HASection struct {
	Type       client.Text  `json:"type"`
	SID        client.Text  `json:"sid"`
	State      client.Text  `json:"state"`
	Failback   *client.Bool `json:"failback"`
	Group      client.Text  `json:"group"`
	Restricted client.Bool  `json:"restricted"`
	NoFailback client.Bool  `json:"nofailback"`
	Rule       client.Text  `json:"rule"`
	Resources  client.Text  `json:"resources"`
	Nodes      client.Text  `json:"nodes"`
	Affinity   client.Text  `json:"affinity"`
	Strict     client.Bool  `json:"strict"`
	Disabled   client.Bool  `json:"disable"`
}

// Guests reads the ids of a resource, or of a rule's list such as vm:100,ct:200.
func (s HASection) Guests() []int {
	var ids []int
	for _, sid := range apispec.SplitList(string(s.SID + s.Resources)) {
		if id := guestconf.HAGuest(sid); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// NodeRule reads a group or a node affinity rule. failback says whether the guest itself would fail back.
func (s HASection) NodeRule(failback bool) NodeRule {
	name := "HA group " + s.Group
	if s.Rule != "" {
		name = "HA rule " + s.Rule
	}
	return NodeRule{
		Name: string(name), Nodes: apispec.SplitList(string(s.Nodes)), Avoid: s.Affinity == "negative",
		Strict: bool(s.Strict || s.Restricted), Failback: failback && !bool(s.NoFailback),
	}
}

// KeepsTogether says that a rule has HA move each of its guests along with the others. One that does not tell its kind may.
func (s HASection) KeepsTogether() bool {
	return !bool(s.Disabled) && s.Type != "node-affinity" && s.Affinity != "negative"
}

// KeptWith lists the other resources that the reply of GET /cluster/ha/rules keeps on one node with any of the guests, also through each other.
func KeptWith(reply jsontext.Value, guests []int) (kept []string, err error) {
	rules, err := client.Decode[[]HASection](reply)
	var groups [][]string
	for _, rule := range rules {
		if sids := apispec.SplitList(string(rule.Resources)); rule.KeepsTogether() {
			_, unread := guestconf.ParseIDs(sids)
			groups, err = append(groups, sids), cmp.Or(err, unread)
		}
	}
	isKept := func(sid string) bool {
		return slices.Contains(guests, guestconf.HAGuest(sid)) || slices.Contains(kept, sid)
	}
	for {
		at := slices.IndexFunc(groups, func(group []string) bool { return slices.ContainsFunc(group, isKept) })
		if at < 0 {
			return kept, err
		}
		kept = append(kept, slices.DeleteFunc(groups[at], isKept)...)
		groups = slices.Delete(groups, at, at+1)
	}
}
