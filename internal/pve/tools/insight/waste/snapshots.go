package waste

import (
	"fmt"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// oldSnapshots can size only the memory that a snapshot has saved. No storage tells what it holds of the disks.
func (j *judge) oldSnapshots() {
	for _, guest := range j.Scope.Guests {
		old := inventory.OldSnapshots(j.snapshots[guest.ID], j.Now)
		if len(old) == 0 || guest.Status == inventory.Template { // Proxmox deletes none of a template's.
			continue
		}
		tool := "delete_vm_snapshot"
		if guest.Type == pve.Container {
			tool = "delete_container_snapshot"
		}
		var memory size
		var calls []string
		for _, snapshot := range old {
			calls = append(calls, j.call(tool, "vmid", strconv.Itoa(guest.ID), "snapname", string(snapshot.Name)))
			if snapshot.WithRAM {
				memory = memory.plus(j.sizeOfState(guest, snapshot))
			}
		}
		amount := "size not known"
		if memory.bytes > 0 {
			amount = "saved memory: " + memory.String() + "; the disks' share is not known"
		}
		age := finding.Span(j.Now.Sub(time.Unix(int64(old[0].Time), 0)))
		j.Add(finding.Warning, "snapshot_old", guest.Label(), fmt.Sprintf("%s; %d old snapshot(s); %s is %s old", amount, len(old), old[0].Name, age),
			next("If nobody will roll back"+j.onceUnlocked(guest), firstOf(calls)...))
		j.weigh(memory.bytes)
	}
}

// sizeOfState finds the volume by the name that Proxmox gives it, which spares a request for the snapshot's settings.
// Where there are several, it cannot tell which is the snapshot's.
func (j *judge) sizeOfState(guest inventory.Guest, snapshot pve.Snapshot) size {
	name := fmt.Sprintf("vm-%d-state-%s", guest.ID, snapshot.Name)
	var states []inventory.Located
	for _, s := range j.shelves {
		for _, name := range []string{name, name + ".raw"} {
			if state, found := s.byName[name]; found && (s.Shared || s.Node == guest.Node) && (states == nil || !states[0].At.Same(state.At)) {
				states = append(states, state)
			}
		}
	}
	if len(states) != 1 {
		return size{}
	}
	return sizeOfDisk(states[0], 0)
}
