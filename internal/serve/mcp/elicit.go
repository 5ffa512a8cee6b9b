package mcp

import (
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// confirmKey names both the question and the one field of its form.
const confirmKey = "confirm"

const confirmForm = `{"type":"object","properties":{"confirm":{"type":"boolean","title":"Yes, go ahead"}},"required":["confirm"]}`

// canAsk says whether the client shows forms. The SDK would send the question either way.
func canAsk(request *sdk.CallToolRequest) bool {
	capabilities := request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

func askFor(question *tool.Question) *sdk.CallToolResult {
	form := &sdk.ElicitParams{Mode: "form", Message: question.Message, RequestedSchema: json.RawMessage(confirmForm)}
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{confirmKey: form}, RequestState: question.State}
}

// answerIn returns the answer that a call carries, or nil. The SDK passes on answers that
// nobody asked for, so only the runtime's check of the state makes one count.
func answerIn(params *sdk.CallToolParamsRaw) *tool.Answer {
	reply, ok := params.InputResponses[confirmKey].(*sdk.ElicitResult)
	if !ok || reply == nil {
		return nil
	}
	return &tool.Answer{Accepted: reply.Action == "accept" && reply.Content[confirmKey] == true, State: params.RequestState}
}
