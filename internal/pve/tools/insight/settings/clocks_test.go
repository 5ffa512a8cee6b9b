package settings

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func TestWhichClockIsBlamed(t *testing.T) {
	// read is a request that takes so many seconds, and is handled at its very end by a node that is so many ahead.
	read := func(ahead, takes float64) clock {
		sent := time.Unix(1_800_000_000, 0)
		answered := sent.Add(time.Duration(takes * float64(time.Second)))
		return clockOf(answered.Add(time.Duration(ahead*float64(time.Second))).Truncate(time.Second), sent, answered)
	}
	for name, test := range map[string]struct {
		clocks []clock
		want   string
	}{
		"whole seconds are no drift":       {[]clock{read(0, 0.01), read(0, 0.99), read(0.9, 0.2)}, ""},
		"a slow answer is none":            {[]clock{read(0, 0.01), read(0, 4.5), read(0, 0.01)}, ""},
		"a few seconds are":                {[]clock{read(0, 0.01), read(4, 0.01), read(0, 0.01)}, "pve2"},
		"the majority outvotes our own":    {[]clock{read(60, 0.1), read(0, 0.1), read(60, 0.1)}, "pve2"},
		"of two, our own decides":          {[]clock{read(-60, 0.1), read(0, 0.1)}, "pve1"},
		"one that was not read has no say": {[]clock{{}, read(60, 0.1), {}}, ""},
	} {
		facts := Facts{hosts: map[string]*host{}}
		for i, c := range test.clocks {
			node := pve.Node{Name: fmt.Sprint("pve", i+1)}
			facts.Nodes, facts.hosts[node.Name] = append(facts.Nodes, node), &host{clock: c}
		}
		facts.scope.Nodes = facts.Nodes
		var blamed []string
		for _, found := range Judge(facts) {
			blamed = append(blamed, found.Subject)
		}
		if got := strings.Join(blamed, " "); got != test.want {
			t.Errorf("%s: blames %q, want %q", name, got, test.want)
		}
	}
}
