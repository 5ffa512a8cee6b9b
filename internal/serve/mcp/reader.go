package mcp

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// offer is what callers of one tier get beside the tools. It reaches Proxmox only by invoking
// tools that they have, so the same tiers, tool lists and redaction hold.
type offer struct {
	Extras
	runtime *tool.Runtime
	tier    catalog.Tier
}

func (o offer) lacks(name string) bool {
	registry := o.runtime.Registry()
	return !registry.Offers(registry.Find(name), o.tier)
}

func (o offer) severalClusters() bool { return len(o.runtime.Clusters()) > 1 }

// choose returns the first reader of which the tier has any tool, without the tools that it lacks, or an empty one.
func (o offer) choose(readers []Reader) Reader {
	for _, candidate := range readers {
		candidate.Tools = slices.DeleteFunc(slices.Clone(candidate.Tools), o.lacks)
		if len(candidate.Tools) > 0 {
			return candidate
		}
	}
	return Reader{}
}

// invoke calls a tool as the context's caller, with all the sets of arguments.
func (o offer) invoke(ctx context.Context, name string, sets ...Arguments) tool.Outcome {
	all := Arguments{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	encoded, err := json.Marshal(all)
	if err != nil {
		return tool.Outcome{Text: "an argument is not valid UTF-8", Failed: true, Missing: true}
	}
	return o.runtime.Invoke(ctx, tool.Invocation{Tool: o.runtime.Registry().Find(name), Arguments: encoded})
}
