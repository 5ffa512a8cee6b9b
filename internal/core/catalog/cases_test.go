package catalog_test

import (
	"strings"
	"testing"
)

func TestACaseSpeaksOnlyForWhatItCovers(t *testing.T) {
	const (
		unprotected = "the VM and its disks can then be deleted"
		general     = "a disk may be deleted with its data, or the VM loses its protection or becomes a template"
		unknown     = " is not among the parameters known to be harmless, so data or service may be lost"
	)
	for _, test := range []struct {
		id, params, does string
		loses            []string
	}{
		{"PUT Q/config", "cores=2", "", nil},
		{"PUT Q/config", "protection=0", "", []string{unprotected}},
		{"PUT Q/config", "delete=protection,unused0", "", []string{"the unused disk is deleted with its data", unprotected}},
		{"PUT Q/config", "delete=protection force=1", "", []string{unprotected, general}},
		{"PUT Q/config", "protection=0 hostpci0=mapping=gpu", "", []string{unprotected, "hostpci0.mapping" + unknown}},
		{"PUT Q/config", "delete=scsi1", "", []string{"the VM loses the drive; a disk of its own stays as an unused one, unless it is for cloud-init"}},
		{"PUT Q/config", "delete=scsi1 force=1", "", []string{"the disk is deleted with its data, though it is attached"}},
		{"PUT /access/acl", "path=/ roles=NoAccess users=u@pam", "Grant a role on a path", []string{"NoAccess takes all their rights there away"}},
		{"PUT Q/unlink", "idlist=scsi0,unused0", "Delete disks of a VM; Detach disks from a VM", []string{"they are deleted with their data", "the VM loses the attached ones, and its own stay as unused disks"}},
		{"POST Q/move_disk", "disk=scsi0 storage=big", "Move a VM's disk to another storage", nil},
		{"POST Q/move_disk", "disk=scsi0 storage=big delete=1", "Move a VM's disk to another storage", []string{"the original is deleted after the copy"}},
		{"PUT /access/acl", "path=/ roles=r users=u@pam delete=1", "Revoke a role on a path", []string{"they lose its rights, and what they inherit there may count again"}},
		{"POST N/status", "command=reboot", "Reboot a node", []string{"any guest that still runs on the node goes down with it"}},
	} {
		if verdict := find(test.id).Judge(values(test.params)); verdict.Does != test.does || verdict.Loses != strings.Join(test.loses, "; ") {
			t.Errorf("%s %s does %q and loses %q", test.id, test.params, verdict.Does, verdict.Loses)
		}
	}
}
