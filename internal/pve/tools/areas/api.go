package areas

import (
	"context"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

var searchIndex = sync.OnceValue(func() *search.Index { return search.NewIndex(generated.Catalog().Policies(), SearchVocabulary()) })

// SearchAPI ranks operations for plain words.
func (Set) SearchAPI(ctx context.Context, call *pve.Call, args generated.SearchAPIArgs) (tool.Result, error) {
	return anyapi.Search(ctx, call.Call, searchIndex(), args.Query)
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
