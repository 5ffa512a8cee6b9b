package tool

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

func TestValuesThatMeanTheSameToProxmox(t *testing.T) {
	nic := &apispec.Schema{Keys: map[string]*apispec.Schema{"bridge": {}, "macaddr": {}, "firewall": {Type: "boolean"}}}
	for name, c := range map[string]struct {
		schema      *apispec.Schema
		asked, held string
		same        bool
	}{
		"off, left out":         {&apispec.Schema{Type: "boolean"}, "0", "", true},
		"off, default on":       {&apispec.Schema{Type: "boolean", Default: "1"}, "0", "", false},
		"unset, default shown":  {&apispec.Schema{Type: "boolean", Default: "1"}, "", "1", true},
		"number":                {&apispec.Schema{Type: "number"}, "1.50", "1.5", true},
		"notes with a line end": {&apispec.Schema{}, "notes", "notes\n", true},
		"notes in another case": {&apispec.Schema{}, "Notes", "notes", false},
		"sorted list":           {&apispec.Schema{Format: "some-tag-list"}, "Web,db", "db;web", true},
		"single host":           {&apispec.Schema{Format: "IPorCIDR"}, "10.0.0.1/32", "10.0.0.1", true},
		"IPv6 network":          {&apispec.Schema{Format: "IPorCIDR"}, "2001:db8::/32", "2001:db8::", false},
		"nodes with priorities": {&apispec.Schema{Format: "some-ha-node-list"}, "node2:2,node1:0", "node1,node2:2", true},
		"shorter list":          {&apispec.Schema{Format: "some-tag-list"}, "web,db", "web", false},
		"NIC with its address":  {nic, "firewall=0,bridge=vmbr0", "bridge=vmbr0,macaddr=BC:24:11:00:00:01", true},
		"NIC on another bridge": {nic, "bridge=vmbr1", "bridge=vmbr0", false},
		"NIC that stays":        {nic, "", "bridge=vmbr0", false},
	} {
		if got := sameSetting(c.schema, []string{c.asked}, []string{c.held}, true); got != c.same {
			t.Errorf("%s: the same is %v", name, got)
		}
	}
}
