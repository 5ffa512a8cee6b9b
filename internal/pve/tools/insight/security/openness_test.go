package security

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

func TestWhatIsOpenToAll(t *testing.T) {
	const (
		all  = `{"type":"in","action":"ACCEPT","enable":1,"pos":1}`
		drop = `{"type":"in","action":"DROP","enable":1,"source":"dc/bad"`
	)
	f := firewalls{groups: map[string][]rule{"open": {{Type: "in", Action: "ACCEPT"}}}}
	for _, test := range []struct {
		rules, nic string
		open       bool
	}{
		{drop + `},` + all, "", false},
		{all + `,` + drop + `}`, "", true},
		{drop + `,"errors":{"source":"no such alias"}},` + all, "", true},
		{drop + `,"iface":"net1"},` + all, "net0", true},
		{drop + `,"iface":"net1"},` + all, "net1", false},
		{drop + `,"iface":"vmbr1"},` + all, "", false},
		{`{"type":"in","action":"ACCEPT","enable":1,"iface":"net0"}`, "net0", true},
		{`{"type":"in","action":"ACCEPT","enable":1,"source":"10.0.0.0/8,0.0.0.0/0"}`, "", true},
		{`{"type":"in","action":"ACCEPT","enable":1,"source":"::/0"}`, "", true},
		{`{"type":"in","action":"ACCEPT","enable":1,"dest":"10.0.0.5"}`, "", false},
		{`{"type":"forward","action":"ACCEPT","enable":1}`, "", false},
		{`{"type":"group","action":"open","enable":1}`, "", true},
		{`{"type":"group","action":"open","enable":1,"iface":"vmbr1"}`, "", false},
		{`{"type":"group","action":"unread","enable":1},` + all, "", false},
		{all + `,{"type":"group","action":"unread","enable":1}`, "", true},
	} {
		rules, err := client.Decode[[]rule]([]byte("[" + test.rules + "]"))
		if _, open := f.openingOf(applied(rules), "", test.nic); err != nil || open != test.open {
			t.Errorf("%s on %q: open is %t: %v", test.rules, test.nic, open, err)
		}
	}
}
