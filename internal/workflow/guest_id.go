package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// sendUnderNewID sends a request that makes a guest, under the caller's id or else the next free one.
// Proxmox reserves no id, so one of our own choosing is replaced if another caller takes it first.
func sendUnderNewID(ctx context.Context, call *tool.Call, given *int, request func(id int) gate.Operation) (int, tool.Receipt, error) {
	const attempts = 8
	for attempt := 1; ; attempt++ {
		id, err := givenOrNextID(ctx, call, given)
		if err != nil {
			return 0, tool.Receipt{}, err
		}
		receipt, err := call.Send(ctx, request(id))
		if given != nil || attempt == attempts || !lostRaceForID(err, id) {
			return id, receipt, err
		}
	}
}

func givenOrNextID(ctx context.Context, call *tool.Call, given *int) (int, error) {
	if given != nil {
		return *given, nil
	}
	next, err := tool.Fetch[pve.Int](ctx, call, ops.GetClusterNextid{})
	return int(next), err
}

// lostRaceForID recognises a refusal that proves that nothing was made, because the id is another's.
func lostRaceForID(err error, id int) bool {
	failure, ok := errors.AsType[*pve.Error](err)
	if !ok || failure.MayHaveHappened {
		return false
	}
	return strings.Contains(failure.Message, "already exists") && strings.Contains(failure.Message, fmt.Sprint(" ", id)) ||
		failure.Kind == pve.KindLocked && strings.Contains(failure.Message, fmt.Sprint("-", id, "."))
}
