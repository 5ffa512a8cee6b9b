package tools

import (
	"context"
	"strings"
	"sync"

	generated "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

var searchIndex = sync.OnceValue(func() *search.Index {
	return search.NewIndex(generated.Catalog().Policies(), search.Vocabulary{
		Synonyms: map[string]string{"host": "node server", "datastore": "store storage repository", "snapshot": "backup", "verify": "verification", "garbage": "gc"},
		Areas:    map[string]string{"/tape": "tape lto changer drive media cartridge librari"},
		// A job's settings are also part of its status.
		Family: func(id string) string { return strings.Replace(id, " /config/", " /admin/", 1) },
	})
})

// SearchAPI ranks operations for plain words.
func (Set) SearchAPI(ctx context.Context, call *pbs.Call, args generated.SearchAPIArgs) (tool.Result, error) {
	return anyapi.Search(ctx, call, searchIndex(), args.Query)
}

// DescribeAPI describes an operation as the server's version has it.
func (Set) DescribeAPI(ctx context.Context, call *pbs.Call, args generated.DescribeAPIArgs) (tool.Result, error) {
	return anyapi.Describe(ctx, call, args.Method, args.Path, args.Parameter)
}

// ReadAPI calls an operation of tier read.
func (Set) ReadAPI(ctx context.Context, call *pbs.Call, args generated.ReadAPIArgs) (tool.Result, error) {
	return anyapi.Read(ctx, call, args.Path, args.Params)
}

// WriteAPI calls what ReadAPI does not.
func (Set) WriteAPI(ctx context.Context, call *pbs.Call, args generated.WriteAPIArgs) (tool.Result, error) {
	return anyapi.Write(ctx, call, args.Method, args.Path, args.Params)
}
