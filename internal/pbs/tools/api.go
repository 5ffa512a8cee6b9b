package tools

import (
	"context"
	"strings"

	generated "github.com/proxmox-mcp/proxmox-mcp/generated/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

var guide = anyapi.NewGuide(func() (*catalog.Catalog, []tool.Definition, search.Vocabulary) {
	return generated.Catalog(), generated.Tools(nil), search.Vocabulary{
		Synonyms: map[string]string{"host": "node server", "datastore": "store storage repository", "snapshot": "backup", "verify": "verification", "garbage": "gc"},
		Areas:    map[string]string{"/tape": "tape lto changer drive media cartridge librari"},
		// A job's settings are also part of its status.
		Family:   func(id string) string { return strings.Replace(id, " /config/", " /admin/", 1) },
		Steering: "digest delete",
		Beyond: []search.Wish{{
			Asked: []string{"install, updates upgrades patches package"}, Unless: "list show available pending waiting",
			Advice: "the API cannot install packages; a person runs on the backup server: apt update && apt dist-upgrade",
		}},
	}
})

// Advise names the tool to use in place of a generic call that has been refused, or nothing.
func Advise(refused tool.Refused) tool.Advice { return guide.Advise(refused) }

// SearchAPI ranks operations for plain words.
func (Set) SearchAPI(ctx context.Context, call *pbs.Call, args generated.SearchAPIArgs) (tool.Result, error) {
	return guide.Search(ctx, call, args.Query)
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
