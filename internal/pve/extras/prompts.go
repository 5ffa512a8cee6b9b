package extras

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/mcp"
)

const rehearseFirst = "Set dry_run=true first and show me the plan. Run it only once I agree, and follow continue until it ends. "

func prompts() []mcp.Prompt {
	type takes = []*sdk.PromptArgument
	onlyGuest := &sdk.PromptArgument{Name: pve.ArgVMID, Description: "Only this guest (id or name)."}
	return []mcp.Prompt{
		{
			Prompt: sdk.Prompt{Name: "health_report", Title: "Health report", Description: "What is wrong, and what to do first."},
			Tool:   "check_health",
			Goal:   "Is anything wrong with my Proxmox cluster?",
			Then:   "Give the status in one line, then the findings, worst first, each with its next step. Say what was left unchecked. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "review_backups", Title: "Review backups", Description: "Which guests lack a recent backup.", Arguments: takes{onlyGuest}},
			Tool:   "check_backups",
			Goal:   "What would I lose if I had to restore today?",
			Then:   "List the guests whose backup is missing, failed or stale, and how to mend each. Say what was left unchecked. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "plan_capacity", Title: "Plan capacity", Description: "How much room is left, and for how long."},
			Tool:   "check_capacity",
			Goal:   "How much room does my Proxmox cluster have left?",
			Then:   "Say what runs out first, whether the cluster survives the loss of a node, and which guests to resize, with the basis of each estimate. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "explain_failure", Title: "Explain a failure", Description: "Why the newest failed task failed.", Arguments: takes{onlyGuest}},
			Tool:   "explain_task",
			Goal:   "Why did the last failed Proxmox task fail?",
			Then:   "Quote the log lines that give the cause, name the guest, and propose a remedy. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "prepare_maintenance", Title: "Prepare a node for maintenance", Description: "Move every guest off a node.", Arguments: takes{
				{Name: tool.ArgNode, Description: "The node to empty.", Required: true},
			}},
			Tool: "drain_node",
			Goal: "Empty a Proxmox node for maintenance.",
			Then: rehearseFirst + "Then name the guests that stayed, and list the moves that put things back.",
		},
		{
			Prompt: sdk.Prompt{Name: "new_guest", Title: "New guest", Description: "Make a VM or container that is ready to use.", Arguments: takes{
				{Name: "name", Description: "The new guest's name.", Required: true},
				{Name: tool.ArgNode, Description: "Its node; chosen by free memory if empty."},
				{Name: argStorage, Description: "The storage for its disks."},
			}},
			Tool: "provision_guest",
			Goal: "Make a new Proxmox guest. Ask me for its template or image, its size and my SSH key.",
			Then: rehearseFirst + "Then give me its id, node and IP address.",
		},
		{
			Prompt: sdk.Prompt{Name: "restore_copy", Title: "Restore a copy", Description: "Restore a guest's latest backup beside the original.", Arguments: takes{
				{Name: pve.ArgVMID, Description: "The guest that was backed up (id or name).", Required: true},
				{Name: argStorage, Description: "The storage for the copy's disks."},
			}},
			Tool: "restore_guest",
			Goal: "Restore a Proxmox guest from its latest backup as a copy, without overwriting anything.",
			Then: rehearseFirst + "Then give me the copy's id and the backup's date.",
		},
	}
}
