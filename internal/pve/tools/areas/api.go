package areas

import (
	"cmp"
	"context"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

var guide = anyapi.NewGuide(func() (*catalog.Catalog, []tool.Definition, search.Vocabulary) {
	return generated.Catalog(), generated.Tools(nil), SearchVocabulary()
})

// Advise names the tool or the command to use in place of a call that has failed, or nothing.
func Advise(refused tool.Refused) tool.Advice {
	switch actual, twin := pve.ToolForOtherType(refused); {
	case actual == pve.AnyGuest:
		return guide.Advise(refused)
	case twin != nil:
		return tool.Advice{Instead: "use " + refused.Registry.WithNeeds(twin, catalog.Verdict{}, refused.Tier)}
	case refused.Tool.Generic:
		return tool.Advice{Instead: "its path has /" + string(actual) + "/"}
	default:
		return tool.Advice{Instead: cmp.Or(guide.Beyond(refused.Tool.Name+" "+actual.Noun()), "search_api finds what can be done with a "+actual.Noun())}
	}
}

// SearchAPI ranks operations for plain words.
func (Set) SearchAPI(ctx context.Context, call *pve.Call, args generated.SearchAPIArgs) (tool.Result, error) {
	return guide.Search(ctx, call.Call, args.Query)
}

// DescribeAPI describes an operation as the cluster's version has it.
func (Set) DescribeAPI(ctx context.Context, call *pve.Call, args generated.DescribeAPIArgs) (tool.Result, error) {
	return anyapi.Describe(ctx, call.Call, args.Method, args.Path, args.Parameter)
}

// ReadAPI calls an operation of tier read.
func (Set) ReadAPI(ctx context.Context, call *pve.Call, args generated.ReadAPIArgs) (tool.Result, error) {
	return anyapi.Read(ctx, call.Call, args.Path, args.Params)
}

// WriteAPI calls what ReadAPI does not.
func (Set) WriteAPI(ctx context.Context, call *pve.Call, args generated.WriteAPIArgs) (tool.Result, error) {
	return anyapi.Write(ctx, call.Call, args.Method, args.Path, args.Params)
}
