package anyapi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const searchResults = 8

// apiStanding is what an operation is, and whether this caller can call it now.
type apiStanding struct {
	Method   string       `json:"method"`
	Path     string       `json:"path"`
	Summary  string       `json:"summary,omitempty"`
	Tier     catalog.Tier `json:"tier,omitzero"`
	Callable bool         `json:"callable"`
	// With names the tools that call it: those made for it, then the generic one.
	With   []string `json:"with,omitempty"`
	WhyNot string   `json:"why_not,omitempty"`
}

// Search ranks operations for plain words.
func Search(ctx context.Context, call *tool.Call, index *search.Index, query string) (tool.Result, error) {
	major := majorIfKnown(ctx, call)
	found := []apiStanding{}
	for _, hit := range index.Search(query, searchResults) {
		found = append(found, standingOf(call, call.Gate().Catalog().Find(hit.ID), major))
	}
	result := tool.Value(found)
	if len(found) == 0 {
		result.Hint = "no operation matches; try other English words for the object and the action"
	}
	return result, nil
}

// majorIfKnown is the cluster's major version, or 0: the catalog can be read while Proxmox is down.
func majorIfKnown(ctx context.Context, call *tool.Call) int {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	major, _ := call.Major(ctx)
	return major
}

func standingOf(call *tool.Call, operation *catalog.Operation, major int) apiStanding {
	standing := apiStanding{Method: operation.Newest().Method, Path: operation.Newest().Path}
	if operation.Policy != nil {
		standing.Summary, standing.Tier = operation.Policy.Summary, operation.Policy.Tier
	}
	if major != 0 && operation.In(major) == nil {
		standing.WhyNot = fmt.Sprintf("%s %d does not have it", call.Gate().Dialect().Product, major)
		return standing
	}
	var toolsets []string
	for _, definition := range call.Runtime.Registry().EnabledFor(call.Tool.Product, call.Level()) {
		madeForIt := !definition.Workflow && !slices.Contains(definition.Reads, operation.ID) || operation.Writes() && len(definition.Operations) <= 4
		if madeForIt && slices.Contains(definition.Operations, operation.ID) {
			standing.With, toolsets = append(standing.With, definition.Name), append(toolsets, definition.Toolsets...)
		}
	}
	if err := call.Gate().Callable(operation.ID, operation.Policy, call.Level(), toolsets); err != nil {
		standing.With, standing.WhyNot = nil, strings.TrimPrefix(err.Error(), operation.ID+" ")
		return standing
	}
	generic := "write_api"
	if standing.Tier == catalog.TierRead {
		generic = "read_api"
	}
	if call.Offers(generic) && call.Gate().Callable(operation.ID, operation.Policy, call.Level(), nil) == nil {
		standing.With = append(standing.With, generic)
	}
	if standing.Callable = len(standing.With) > 0; !standing.Callable {
		standing.WhyNot = "no tool for it is on; the server's owner can add " + generic + " with the toolset " + call.Runtime.Registry().Find(generic).Toolsets[0]
	}
	return standing
}
