package gate

import (
	"cmp"
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// The usual results of GuestStatus.Power.
const (
	Running = "running"
	Stopped = "stopped"
	Paused  = "paused"
)

// GuestStatus is a guest's state as its node has it now.
type GuestStatus struct {
	Status    pve.Text `json:"status"`
	QMPStatus pve.Text `json:"qmpstatus"`
	Lock      pve.Text `json:"lock"`
	Template  pve.Bool `json:"template"`
	Uptime    pve.Int  `json:"uptime"`
	HA        struct {
		Managed pve.Bool `json:"managed"`
		// State is the manager's, such as started, request_stop or migrate.
		State pve.Text `json:"state"`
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
func (s *Session) StatusOf(ctx context.Context, guest Guest) (GuestStatus, error) {
	reply, err := s.Lookup(ctx, guest.Request("GET", "/status/current"))
	if err != nil {
		return GuestStatus{}, err
	}
	status, err := pve.Decode[GuestStatus](reply.Data)
	if err == nil && status.Status != Running && status.Status != Stopped {
		err = Refusef("%s reports no state; check it, and repeat the call", guest)
	}
	return status, err
}
