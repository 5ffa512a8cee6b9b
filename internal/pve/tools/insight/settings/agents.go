package settings

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// bootTime is how long after its start a VM may still lack its agent.
	bootTime = 5 * time.Minute
	// mostSilentAgents ends the asking, since each holds one of its node's three workers for 3 s.
	mostSilentAgents = 9
)

func (f *Facts) readAgents(ctx context.Context, survey *inventory.Survey) {
	const topic = "agents"
	var vms []inventory.Guest
	for _, g := range f.guests {
		switch {
		case !g.Current.HasAgent() || g.isTemplate():
		case g.Status == inventory.Running:
			vms = append(vms, g.Guest)
		case g.Status == inventory.Unknown:
			survey.Miss(topic, g.Label(), "not known to be running")
		}
	}
	var silent atomic.Int32
	f.silentAgents = inventory.OfEachGuest(survey, topic, vms, func(vm inventory.Guest) (bool, error) {
		if silent.Load() >= mostSilentAgents && !f.scope.EveryAgent {
			return false, errors.New("not asked, as so many were silent and each takes 3 s; check=agent_silent asks all")
		}
		switch _, err := survey.AskAgent(ctx, vm, ops.GetQemuAgentGetTime{Node: vm.Node, VMID: vm.ID}); {
		case errors.Is(err, inventory.ErrAgentDeclines):
			return false, nil
		case !errors.Is(err, inventory.ErrAgentSilent):
			return false, err
		}
		silent.Add(1)
		err := excuseOf(vm)
		return err == nil, err
	})
}

// excuseOf says why the silence of a VM's agent proves nothing. A backup or a snapshot may have the agent's one channel.
func excuseOf(vm inventory.Guest) error {
	switch {
	case time.Duration(vm.Uptime)*time.Second < bootTime:
		return errors.New("silent, but the VM has only just started")
	case vm.Lock != "":
		return errors.New("silent, but the VM is locked")
	}
	return nil
}

func (j *judge) agent(g guest) {
	if j.silentAgents[g.ID] {
		j.Add(finding.Warning, "agent_silent", g.Label(), "its guest agent is set and does not answer, so backups and snapshots cannot freeze its file systems",
			fmt.Sprintf("Install and start qemu-guest-agent inside it, or call update_guest vmid=%d delete=agent.", g.ID))
	}
}
