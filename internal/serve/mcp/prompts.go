package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// prompt starts a job with one tool, and exists only where that tool does. Its arguments are the tool's.
type prompt struct {
	sdk.Prompt
	tool string
	// goal comes before the sentence that names the tool, and then comes after it.
	goal, then string
}

const rehearseFirst = "Set dry_run=true first and show me the plan. Run it only once I agree, and follow continue until it ends. "

func jobPrompts() []prompt {
	type takes = []*sdk.PromptArgument
	onlyGuest := &sdk.PromptArgument{Name: tool.ArgVMID, Description: "Only this guest (id or name)."}
	return []prompt{
		{
			Prompt: sdk.Prompt{Name: "health_report", Title: "Health report", Description: "What is wrong, and what to do first."},
			tool:   "check_health",
			goal:   "Is anything wrong with my Proxmox cluster?",
			then:   "Give the status in one line, then the findings, worst first, each with its next step. Say what was left unchecked. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "review_backups", Title: "Review backups", Description: "Which guests lack a recent backup.", Arguments: takes{onlyGuest}},
			tool:   "check_backups",
			goal:   "What would I lose if I had to restore today?",
			then:   "List the guests whose backup is missing, failed or stale, and how to mend each. Say what was left unchecked. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "plan_capacity", Title: "Plan capacity", Description: "How much room is left, and for how long."},
			tool:   "check_capacity",
			goal:   "How much room does my Proxmox cluster have left?",
			then:   "Say what runs out first, whether the cluster survives the loss of a node, and which guests to resize, with the basis of each estimate. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "explain_failure", Title: "Explain a failure", Description: "Why the newest failed task failed.", Arguments: takes{onlyGuest}},
			tool:   "explain_task",
			goal:   "Why did the last failed Proxmox task fail?",
			then:   "Quote the log lines that give the cause, name the guest, and propose a remedy. Change nothing.",
		},
		{
			Prompt: sdk.Prompt{Name: "prepare_maintenance", Title: "Prepare a node for maintenance", Description: "Move every guest off a node.", Arguments: takes{
				{Name: tool.ArgNode, Description: "The node to empty.", Required: true},
			}},
			tool: "drain_node",
			goal: "Empty a Proxmox node for maintenance.",
			then: rehearseFirst + "Then name the guests that stayed, and list the moves that put things back.",
		},
		{
			Prompt: sdk.Prompt{Name: "new_guest", Title: "New guest", Description: "Make a VM or container that is ready to use.", Arguments: takes{
				{Name: "name", Description: "The new guest's name.", Required: true},
				{Name: tool.ArgNode, Description: "Its node; chosen by free memory if empty."},
				{Name: argStorage, Description: "The storage for its disks."},
			}},
			tool: "provision_guest",
			goal: "Make a new Proxmox guest. Ask me for its template or image, its size and my SSH key.",
			then: rehearseFirst + "Then give me its id, node and IP address.",
		},
		{
			Prompt: sdk.Prompt{Name: "restore_copy", Title: "Restore a copy", Description: "Restore a guest's latest backup beside the original.", Arguments: takes{
				{Name: tool.ArgVMID, Description: "The guest that was backed up (id or name).", Required: true},
				{Name: argStorage, Description: "The storage for the copy's disks."},
			}},
			tool: "restore_guest",
			goal: "Restore a Proxmox guest from its latest backup as a copy, without overwriting anything.",
			then: rehearseFirst + "Then give me the copy's id and the backup's date.",
		},
	}
}

// prompts lists those that the tier has. With several clusters each gains the argument cluster.
func (o offer) prompts() []prompt {
	prompts := slices.DeleteFunc(jobPrompts(), func(p prompt) bool { return !o.has(p.tool) })
	if o.severalClusters() {
		for i, p := range prompts {
			prompts[i].Arguments = slices.Insert(p.Arguments, 0, &sdk.PromptArgument{
				Name:        tool.ArgCluster,
				Description: "One of " + strings.Join(o.runtime.Clusters(), ", ") + ".",
				Required:    !o.runtime.Registry().Find(p.tool).Hints.ReadOnly,
			})
		}
	}
	return prompts
}

func (o offer) addPrompts(server *sdk.Server) {
	for _, p := range o.prompts() {
		server.AddPrompt(&p.Prompt, func(_ context.Context, request *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			return p.get(request, o.runtime.Redactor())
		})
	}
}

func (p prompt) get(request *sdk.GetPromptRequest, redactor *redact.Redactor) (*sdk.GetPromptResult, error) {
	given := map[string]string{}
	for _, argument := range p.Arguments {
		if value := strings.TrimSpace(request.Params.Arguments[argument.Name]); value != "" {
			given[argument.Name] = value
		} else if argument.Required {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the prompt " + p.Name + " needs a value for " + argument.Name}
		}
	}
	call := "Call " + p.tool
	if len(given) > 0 {
		encoded, err := json.Marshal(given, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		call += " with " + string(redactor.JSON(encoded))
	}
	text := &sdk.TextContent{Text: p.goal + " " + call + ". " + p.then}
	return &sdk.GetPromptResult{Description: p.Description, Messages: []*sdk.PromptMessage{{Role: "user", Content: text}}}, nil
}
