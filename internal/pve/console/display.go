package console

import (
	"cmp"
	"context"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// checkDisplay refuses a guest that has no screen. Proxmox would open a console all the same, which then hangs up or stays blank.
func checkDisplay(ctx context.Context, call *pve.Call, guest pve.Guest) error {
	if guest.Type != pve.VM {
		return gate.Refusef("%s has no screen, as only a VM has one; its console is a terminal, which a person can open in Proxmox", guest)
	}
	var (
		status                pve.GuestStatus
		display               string
		statusErr, displayErr error
	)
	abreast.Run(
		func() { status, statusErr = call.StatusOf(ctx, guest) },
		func() { display, displayErr = displayInForce(ctx, call, guest) },
	)
	const remedy = "set vga to std, and stop and start the VM, to give it one"
	switch err := cmp.Or(statusErr, displayErr); {
	case err != nil:
		return err
	case bool(status.Template):
		return gate.Refusef("%s is a template, which never runs and so shows nothing", guest)
	case status.Power() == pve.Stopped:
		return gate.Refusef("%s is stopped, so its screen shows nothing; start it first", guest)
	case strings.HasPrefix(display, "serial"):
		return gate.Refusef("%s has no screen: its display is a serial port (vga: %s), which keeps nothing of what was printed; %s", guest, display, remedy)
	case display == "none":
		return gate.Refusef("%s has no screen: it runs without a display (vga: none); %s", guest, remedy)
	}
	return nil
}

// displayInForce is the type of display that the VM runs with, whatever is pending. It is empty for the default.
func displayInForce(ctx context.Context, call *pve.Call, guest pve.Guest) (string, error) {
	reply, err := call.Lookup(ctx, ops.GetQemuConfig{Node: guest.Node, VMID: guest.ID, Current: new(true)})
	if err != nil {
		return "", err
	}
	settings, err := client.Decode[struct {
		VGA client.Text `json:"vga"`
	}](reply.Data)
	return guestconf.Property(string(settings.VGA), "type", ""), err
}
