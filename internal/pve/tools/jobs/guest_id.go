package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// sendUnderNewID sends a request that makes a guest, under the caller's id or else the next free one.
// Proxmox reserves no id, so one of our own choosing is replaced if another caller takes it first.
func sendUnderNewID(ctx context.Context, call *pve.Call, given *int, request func(id int) gate.Operation) (int, tool.Receipt, error) {
	const attempts = 8
	for attempt := 1; ; attempt++ {
		id, err := givenOrNextID(ctx, call, given)
		if err != nil {
			return 0, tool.Receipt{}, err
		}
		receipt, err := call.Send(ctx, request(id))
		if given != nil {
			return id, receipt, err
		}
		if receipt = awaitClaim(ctx, call, receipt); attempt == attempts || !lostID(id, receipt, err) {
			return id, receipt, err
		}
	}
}

// awaitClaim waits a moment for a VM's clone to take its id, which it does only after the request is answered.
// Until then the id may become another guest's, and must not be reported. A clone that has failed is returned as such.
func awaitClaim(ctx context.Context, call *pve.Call, receipt tool.Receipt) tool.Receipt {
	if !isVMClone(receipt) {
		return receipt
	}
	// Proxmox gives up on each of the clone's two locks after a second.
	const longest = 4 * time.Second
	brief := call.WaitingUntil(time.Now().Add(longest))
	failed := false
	_, _ = brief.Poll(ctx, func(ctx context.Context) (bool, error) { // Without a log, the task's own end tells.
		lines, err := call.TaskLog(ctx, receipt.Node, receipt.UPID)
		says := func(prefix string) bool {
			return slices.ContainsFunc(lines, func(line tool.LogLine) bool { return strings.HasPrefix(string(line.Text), prefix) })
		}
		failed = says("TASK ERROR")
		return says("creat") || says("TASK "), err
	})
	if failed {
		return brief.Follow(ctx, receipt)
	}
	return receipt
}

func isVMClone(receipt tool.Receipt) bool { return strings.Contains(receipt.UPID, ":qmclone:") }

func givenOrNextID(ctx context.Context, call *pve.Call, given *int) (int, error) {
	if given != nil {
		return *given, nil
	}
	next, err := tool.Fetch[client.Int](ctx, call, ops.GetClusterNextid{})
	return int(next), err
}

// lostID recognises a refusal, or the failure of a VM's clone, that proves that nothing was made because the id is another's.
func lostID(id int, task tool.Receipt, err error) bool {
	if task.State == tool.StateFailed {
		return isVMClone(task) && (strings.Contains(task.ExitStatus, fmt.Sprintf("VM %d: config file already exists", id)) ||
			strings.Contains(task.ExitStatus, fmt.Sprintf("lock-%d.conf", id)))
	}
	failure, ok := errors.AsType[*client.Error](err)
	if !ok || failure.MayHaveHappened {
		return false
	}
	return strings.Contains(failure.Message, "already exists") && strings.Contains(failure.Message, fmt.Sprint(" ", id)) ||
		failure.Kind == client.KindLocked && strings.Contains(failure.Message, fmt.Sprint("-", id, "."))
}

// idsIn lists the ids of a comma list, and says whether it holds some and nothing else.
func idsIn(list string) (ids []int, only bool) {
	items := apispec.SplitList(list)
	for _, item := range items {
		if id, err := strconv.Atoi(item); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, len(ids) > 0 && len(ids) == len(items)
}

func idsOf(guests []inventory.Guest) []int {
	ids := make([]int, len(guests))
	for i, guest := range guests {
		ids[i] = guest.ID
	}
	return ids
}

// joined lists values that are written without a blank.
func joined[T any](values []T, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", separator)
}
