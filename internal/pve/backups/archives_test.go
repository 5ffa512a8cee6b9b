package backups

import (
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func TestOnlyTellingArchivesAreHeld(t *testing.T) {
	facts := Facts{Guests: []inventory.Guest{{Guest: pve.Guest{ID: 100, Name: "web"}}}}
	facts.schedule.Jobs = []Job{{Storage: "pbs", all: true, notes: notesPattern("{{guestname}}")}}
	var all []archive
	for taken := range client.Int(1000) {
		all = append(all, archive{VMID: 100, Time: 1 + taken, Subtype: "qemu", Notes: "web"}, archive{VMID: 999, Time: 1 + taken})
	}
	all[2*999].Verification.State = "failed"
	all[2*998].Notes = "stranger"
	all[2*997].Size = new(client.Int(1))
	all[2*500].Subtype = "lxc"
	var times []client.Int
	for _, a := range facts.telling(all, &inventory.Storage{ID: "pbs"}) {
		times = append(times, a.Time)
	}
	if want := []client.Int{1000, 999, 997, 501, 1}; !slices.Equal(times, want) {
		t.Errorf("the archives of %v are held, want %v", times, want)
	}
}
