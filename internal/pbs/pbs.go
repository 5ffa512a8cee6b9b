// Package pbs is Proxmox Backup Server as the generic runtime and the tools need it: its dialect, its tasks, its fence, and
// what its writes have really done. It imports nothing that is generated, since the generator imports it.
package pbs

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	// Name is the value of the argument product, and ArgServer the argument that chooses among several backup servers.
	Name      = string(apispec.PBS)
	ArgServer = "backup_server"
	// Node stands for the one host in a path.
	Node = "localhost"
)

// Call is what a handler for a backup server works with. There is nothing to find before it runs, so it needs no more than the runtime's.
type Call = tool.Call

// CallOf is what the generated tools expect of each product.
func CallOf(call *tool.Call) *Call { return call }

// Product returns the backup server's part in the runtime.
func Product() tool.Product {
	return tool.Product{NewTarget: func() tool.Target { return noTarget{} }, Outcomes: outcomes{}}
}

// Checks gives the ids of each tool's findings. People keep them in their settings, so none is ever renamed or removed.
func Checks() map[string][]string {
	return map[string][]string{"check_backup_server": {
		"chunks_bad", "datastore_filling", "datastore_full", "datastore_maintenance", "datastore_unavailable", "datastore_unmounted",
		"gc_failed", "gc_missing", "gc_overdue", "group_stale", "prune_failed", "prune_missing", "prune_overdue",
		"snapshot_corrupt", "snapshot_unreadable", "snapshot_unverified", "sync_failed", "sync_missing", "sync_overdue",
		"verify_failed", "verify_missing", "verify_overdue",
	}}
}

// noTarget leaves a question to the request, which names all that it is about.
type noTarget struct{}

func (noTarget) Find(context.Context, *tool.Call) error { return nil }
func (noTarget) StandIns(*tool.Call) []tool.Target      { return nil }
func (noTarget) Pin(map[string]jsontext.Value)          {}
func (noTarget) Subjects(_ context.Context, _ *tool.Call, steps []gate.Step) ([]tool.Subjects, error) {
	return make([]tool.Subjects, len(steps)), nil
}
