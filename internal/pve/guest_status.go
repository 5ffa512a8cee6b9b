package pve

import (
	"cmp"
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// The usual results of GuestStatus.Power.
const (
	Running = "running"
	Stopped = "stopped"
	Paused  = "paused"
)

// GuestStatus is a guest's state as its node has it now.
type GuestStatus struct {
	Status    client.Text `json:"status"`
	QMPStatus client.Text `json:"qmpstatus"`
	Lock      client.Text `json:"lock"`
	Template  client.Bool `json:"template"`
	Uptime    client.Int  `json:"uptime"`
	HA        struct {
		Managed client.Bool `json:"managed"`
		// State is the manager's, such as started, request_stop or migrate.
		State client.Text `json:"state"`
	} `json:"ha"`
}

// Power is running, stopped, paused, or another of QEMU's states. Proxmox calls every VM with a process running,
// even a stopped one whose disks are being backed up.
func (s GuestStatus) Power() string {
	if s.Status == Stopped || s.QMPStatus == "prelaunch" && s.Lock == "backup" {
		return Stopped
	}
	return string(cmp.Or(s.QMPStatus, s.Status))
}

// StatusOf asks a guest's node for its state.
func (r Reader) StatusOf(ctx context.Context, guest Guest) (GuestStatus, error) {
	reply, err := r.session.Lookup(ctx, guest.Request("GET", "/status/current"))
	if err != nil {
		return GuestStatus{}, err
	}
	status, err := client.Decode[GuestStatus](reply.Data)
	if err == nil && status.Status != Running && status.Status != Stopped {
		err = gate.Refusef("%s reports no state; check it, and repeat the call", guest)
	}
	return status, err
}

// Snapshot is a row of a guest's snapshots. The one named current stands for the present, and has no time.
type Snapshot struct {
	Name  client.Text `json:"name"`
	Time  client.Int  `json:"snaptime"`
	State client.Text `json:"snapstate"`
	// WithRAM says that it holds the state of a VM's memory.
	WithRAM     client.Bool `json:"vmstate"`
	Parent      client.Text `json:"parent"`
	Description client.Text `json:"description"`
}
