package areas

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// commandOutcome is the account of a program that was run inside a VM.
type commandOutcome struct {
	tool.Receipt
	PID      int         `json:"pid,omitzero"`
	ExitCode *client.Int `json:"exitcode,omitzero"`
	Signal   client.Int  `json:"signal,omitzero"`
	Stdout   string      `json:"stdout,omitempty"`
	Stderr   string      `json:"stderr,omitempty"`
}

// RunVMCommand starts a program through the guest agent and waits for its output.
func (Set) RunVMCommand(ctx context.Context, call *pve.Call, args generated.RunVMCommandArgs) (tool.Result, error) {
	words, err := commandWords(args.Command)
	if err != nil {
		return tool.Result{}, err
	}
	var started struct {
		PID client.Int `json:"pid"`
	}
	exec := ops.PostQemuAgentExec{Node: call.Guest.Node, VMID: call.Guest.ID, Command: words, InputData: args.InputData}
	if err := tool.FetchInto(ctx, call, exec, &started); err != nil || call.DryRun() {
		return tool.Value(commandReceipt(call)), err
	}
	if started.PID == 0 {
		return tool.Result{}, errors.New("the guest agent gave no pid, so the program may be running but its output cannot be read; check inside the VM before you run it again")
	}
	outcome, err := awaitCommand(ctx, call, int(started.PID))
	if err != nil {
		// An error would invite the caller to run the program again.
		outcome.Detail = "the program was started, but its state cannot be read: " + err.Error()
	}
	if call.Runtime.Redactor().Enabled() {
		input := []string{strings.TrimSpace(args.InputData)}
		outcome.Stdout, outcome.Stderr = redact.Scrub(outcome.Stdout, input), redact.Scrub(outcome.Stderr, input)
	}
	return outcome.ResultWithin(outcome), nil
}

// GetVMCommandResult goes on waiting for a program.
func (Set) GetVMCommandResult(ctx context.Context, call *pve.Call, args generated.GetVMCommandResultArgs) (tool.Result, error) {
	outcome, err := awaitCommand(ctx, call, args.Pid)
	return outcome.ResultWithin(outcome), err
}

// commandWords splits a whole command line that came as one item, unless only a shell could tell its meaning.
func commandWords(command []string) ([]string, error) {
	if len(command) != 1 || !strings.ContainsFunc(command[0], unicode.IsSpace) {
		return command, nil
	}
	words := strings.Fields(command[0])
	if len(words) == 0 || strings.ContainsAny(command[0], "|&;<>()$`\\\"'*?[]{}~#\n") {
		return nil, gate.Refusef(`command is one line that only a shell can read; give one word an item, or ["sh","-c","the line"]`)
	}
	return words, nil
}

func commandReceipt(call *pve.Call) tool.Receipt {
	return tool.Receipt{State: tool.StateRunning, Operation: call.Tool.Name, Node: call.Guest.Node, VMID: call.Guest.ID}
}

func awaitCommand(ctx context.Context, call *pve.Call, pid int) (commandOutcome, error) {
	var status struct {
		Exited       client.Bool `json:"exited"`
		ExitCode     *client.Int `json:"exitcode"`
		Signal       client.Int  `json:"signal"`
		Out          client.Text `json:"out-data"`
		Err          client.Text `json:"err-data"`
		OutTruncated client.Bool `json:"out-truncated"`
		ErrTruncated client.Bool `json:"err-truncated"`
	}
	var unknownPID error
	exited, err := call.Poll(ctx, func(ctx context.Context) (bool, error) {
		call.Progress("waiting for process %d", pid)
		err := tool.FetchInto(ctx, call, ops.GetQemuAgentExecStatus{Node: call.Guest.Node, VMID: call.Guest.ID, Pid: pid}, &status)
		// The agent forgets a process once it has told how it ended, so asking again is no use.
		if failure, ok := errors.AsType[*client.Error](err); ok && strings.Contains(strings.ToLower(failure.Message), "pid") {
			unknownPID = err
			return true, nil
		}
		return bool(status.Exited), err
	})
	outcome := commandOutcome{Receipt: commandReceipt(call), PID: pid}
	if !exited || unknownPID != nil {
		outcome.PollWith = "get_vm_command_result"
		return outcome, errors.Join(err, unknownPID)
	}
	outcome.State, outcome.ExitCode, outcome.Signal = tool.StateFailed, status.ExitCode, status.Signal
	if status.ExitCode != nil && *status.ExitCode == 0 {
		outcome.State = tool.StateSucceeded
	}
	outcome.Stdout, outcome.Stderr = client.RepairText(string(status.Out)), client.RepairText(string(status.Err))
	if status.OutTruncated || status.ErrTruncated {
		outcome.Detail = "the guest agent cut the output short"
	}
	return outcome, nil
}
