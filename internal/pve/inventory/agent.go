package inventory

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// Why a VM's agent gave no result.
var (
	ErrNoAgent = errors.New("no guest agent is set")
	// ErrAgentSilent has held one of the node's three workers for 3 s. Proxmox also gives it where the agent is set to 0.
	ErrAgentSilent = errors.New("the guest agent does not answer")
	// ErrAgentDeclines comes from an agent that runs, and has the command turned off or failed at it.
	ErrAgentDeclines = errors.New("the guest agent declines")
)

// AskAgent sends one of the queries below GET /nodes/{node}/qemu/{vmid}/agent, and unwraps the agent's own result.
func (s *Survey) AskAgent(ctx context.Context, vm Guest, query gate.Operation) (jsontext.Value, error) {
	reply, err := Try[jsontext.Value](ctx, s, vm.Node, query)
	switch result := gjson.GetBytes(reply, "result"); {
	case err != nil && tasklog.Says(err.Error(), "no qemu guest agent configured"):
		return nil, ErrNoAgent
	case err != nil && tasklog.Says(err.Error(), "guest agent is not running"):
		return nil, ErrAgentSilent
	case err != nil:
		return nil, err
	case result.Type == gjson.Null:
		return nil, errors.New("cannot use the reply: it has no result")
	case result.Get("error").Exists():
		return nil, &unseen{reason: shape.Shorten(ErrAgentDeclines.Error()+": "+result.Get("error.desc").String(), tool.LongestReason), cause: ErrAgentDeclines}
	default:
		return jsontext.Value(result.Raw), nil
	}
}
