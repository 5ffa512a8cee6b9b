package fence

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// An entry that is accepted can match something, and means the same when a refusal quotes it.
func FuzzParseEntry(f *testing.F) {
	for _, seed := range []string{"vmid:100", "vmid:200-299", " Pool : lab/a", "tag:dev", "name:web-*", "node:pve2", "vmid:9-1", "name:a|b", ":"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, remedy := parseEntry(text)
		if remedy != "" {
			return
		}
		if again, remedy := parseEntry(parsed.String()); remedy != "" || again != parsed {
			t.Errorf("%q reads as %v, and then as %v %s", text, parsed, again, remedy)
		}
		if parsed.trait == byID && (parsed.first > parsed.last || parsed.last < guestconf.LowestID) ||
			parsed.trait != byID && !parsed.accepts(strings.ReplaceAll(parsed.value, "*", "x")) {
			t.Errorf("%q matches nothing", text)
		}
	})
}
