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

// prompts lists those that the tier has. With several clusters each gains the argument cluster.
func (o offer) prompts() []Prompt {
	prompts := slices.DeleteFunc(o.Prompts(), func(p Prompt) bool { return o.lacks(p.Tool) })
	if o.severalClusters() {
		for i, p := range prompts {
			prompts[i].Arguments = slices.Insert(p.Arguments, 0, &sdk.PromptArgument{
				Name:        tool.ArgCluster,
				Description: "One of " + strings.Join(o.runtime.Clusters(), ", ") + ".",
				Required:    !o.runtime.Registry().Find(p.Tool).Hints.ReadOnly,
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

func (p Prompt) get(request *sdk.GetPromptRequest, redactor *redact.Redactor) (*sdk.GetPromptResult, error) {
	given := map[string]string{}
	for _, argument := range p.Arguments {
		if value := strings.TrimSpace(request.Params.Arguments[argument.Name]); value != "" {
			given[argument.Name] = value
		} else if argument.Required {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the prompt " + p.Name + " needs a value for " + argument.Name}
		}
	}
	call := "Call " + p.Tool
	if len(given) > 0 {
		encoded, err := json.Marshal(given, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		call += " with " + string(redactor.JSON(encoded))
	}
	text := &sdk.TextContent{Text: p.Goal + " " + call + ". " + p.Then}
	return &sdk.GetPromptResult{Description: p.Description, Messages: []*sdk.PromptMessage{{Role: "user", Content: text}}}, nil
}
