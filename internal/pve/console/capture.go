// Package console takes one frame of a VM's screen.
//
// A tool that calls Capture declares these two operations, which the policy reserves for get_vm_screenshot:
//
//	POST /nodes/{node}/qemu/{vmid}/vncproxy
//	GET /nodes/{node}/qemu/{vmid}/vncwebsocket
package console

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/console/rfb"
)

// Available says whether the owner lets this caller see screens. Where not, the gate refuses Capture.
func Available(call *pve.Call) bool { return call.Offers("get_vm_screenshot") }

// Capture returns what a running VM shows now. In a dry run it records the opening of the console, and the frame is zero.
func Capture(ctx context.Context, call *pve.Call, guest pve.Guest) (Frame, error) {
	if err := checkDisplay(ctx, call, guest); err != nil {
		return Frame{}, err
	}
	if call.DryRun() {
		_, err := grab(ctx, call, guest)
		return Frame{}, err
	}
	// The turn also keeps two calls from one VM: each console that opens replaces its VNC password.
	endTurn, err := call.AwaitImageTurn(ctx)
	if err != nil {
		return Frame{}, err
	}
	defer endTurn()
	screen, err := grab(ctx, call, guest)
	if err != nil {
		return Frame{}, err
	}
	return frameOf(screen)
}

// grant is the reply of vncproxy.
type grant struct {
	Port     client.Int  `json:"port"`
	Ticket   client.Text `json:"ticket"`
	Password client.Text `json:"password"`
	UPID     client.Text `json:"upid"`
}

// secrets has the ticket also without the password, which newer releases put before it and accept it without.
func (g grant) secrets() []string {
	ticket, password := string(g.Ticket), string(g.Password)
	return []string{ticket, strings.TrimPrefix(ticket, password+":"), password}
}

func grab(ctx context.Context, call *pve.Call, guest pve.Guest) (screen *image.RGBA, err error) {
	var granted grant
	err = call.Tunnel(ctx, gate.Tunnel{
		// Older releases make a password only on request.
		Open: ops.PostQemuVncproxy{Node: guest.Node, VMID: guest.ID, Websocket: new(true), GeneratePassword: new(true)},
		Socket: func(reply jsontext.Value) (gate.Operation, []string, error) {
			// The decoder's own error could quote the reply.
			granted, _ = client.Decode[grant](reply)
			if granted.Port == 0 || granted.Ticket == "" || granted.Password == "" {
				return nil, nil, errors.New("cannot use the reply of Proxmox to the opening of the console: it lacks the port, the ticket or the password")
			}
			return ops.GetQemuVncwebsocket{Node: guest.Node, VMID: guest.ID, Port: int(granted.Port), Vncticket: string(granted.Ticket)}, granted.secrets(), nil
		},
		Talk: func(stream io.ReadWriter) (err error) {
			screen, err = rfb.Grab(stream, string(granted.Password))
			return advise(err, guest, string(granted.UPID))
		},
	})
	return screen, err
}

// advise adds what a failure of the protocol means on Proxmox.
func advise(err error, guest pve.Guest, upid string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, rfb.ErrNoGreeting):
		return fmt.Errorf("no picture of %s: %w; the VM may just have stopped, or the node that answers cannot reach the VM's by SSH; the log of the task %s tells which", guest, err, upid)
	case errors.Is(err, rfb.ErrPassword):
		return fmt.Errorf("no picture of %s: %w, as it does when someone else opens it at the same moment; try again", guest, err)
	}
	return fmt.Errorf("no picture of %s: %w", guest, err)
}
