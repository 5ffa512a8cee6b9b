package pve

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Proxmox lets the entry on a deeper path replace what is inherited.
func TestAPrivilegeIsHeldEverywhere(t *testing.T) {
	for _, test := range []struct {
		grants, privilege string
		want              bool
	}{
		{`{"/":{"VM.Audit":1},"/vms":{"VM.Audit":1}}`, "VM.Audit", true},
		{`{"/vms":{"VM.Audit":1},"/vms/100":{"VM.Audit":0}}`, "VM.Audit", true},
		{`{"/vms":{"VM.Audit":0}}`, "VM.Audit", false},
		{`{"/":{"VM.Audit":1}}`, "VM.Audit", false},
		{`{"/":{"VM.Audit":1},"/vms":{"VM.Audit":1},"/vms/100":{"VM.Backup":1}}`, "VM.Audit", false},
		{`{"/storage":{"Datastore.Audit":1}}`, "Datastore.Audit", true},
		{`{"/":{"Sys.Audit":1},"/vms/100":{"VM.Audit":1}}`, "Sys.Audit", true},
		{`{"/":{"Sys.Audit":0}}`, "Sys.Audit", false},
	} {
		grants, err := client.Decode[Grants]([]byte(test.grants))
		if err != nil || grants.holdsEverywhere(test.privilege) != test.want {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
