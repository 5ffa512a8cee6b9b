package tasks

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func TestBackupStorage(t *testing.T) {
	const start = "INFO: starting new backup job: vzdump 100 "
	for _, test := range []struct{ line, exit, want string }{
		{start + "--mode snapshot --storage pbs.site-2 --quiet 1", "OK", "pbs.site-2"},
		{start + `--notes-template 'it'"'"'s no --storage old' --storage nas`, "OK", "nas"},
		{start + "--fleecing 'enabled=1,storage=fast' --dumpdir /mnt/usb", "OK", DefaultStorage},
		{"", "could not activate storage 'pbs': pbs: error fetching datastores - 500", "pbs"},
		{"", "could not get storage information for 'nas': can't use storage 'nas' for backups", "nas"},
		{"INFO: trying to get global lock - waiting...", "unexpected status", ""},
	} {
		if got := BackupStorage(pve.Task{Exit: test.exit}, []tool.LogLine{{Text: client.Text(test.line)}}); got != test.want {
			t.Errorf("%q ending in %q: %q, want %q", test.line, test.exit, got, test.want)
		}
	}
}
