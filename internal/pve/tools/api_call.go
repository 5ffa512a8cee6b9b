package tools

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// ReadAPI calls an operation of tier read, and no other at any level.
func (Set) ReadAPI(ctx context.Context, call *tool.Call, args generated.ReadAPIArgs) (tool.Result, error) {
	operation, request, err := routeAPI(call.Gate().Catalog(), "GET", args.Path, args.Params)
	if err != nil {
		return tool.Result{}, err
	}
	if verdict := operation.Judge(request.Params); verdict.Refusal == "" && verdict.Tier > catalog.TierRead {
		return tool.Result{}, gate.LimitTier.Refusef("%s does more than read the cluster's state, so only write_api calls it, at risk level %s", operation.ID, verdict.Tier)
	}
	return call.Read(ctx, request)
}

// WriteAPI calls what ReadAPI does not.
func (Set) WriteAPI(ctx context.Context, call *tool.Call, args generated.WriteAPIArgs) (tool.Result, error) {
	operation, request, err := routeAPI(call.Gate().Catalog(), args.Method, args.Path, args.Params)
	switch {
	case err != nil:
		return tool.Result{}, err
	case operation.Judge(request.Params).Tier == catalog.TierRead:
		return tool.Result{}, gate.Refusef("%s only reads; call it with read_api", operation.ID)
	case !operation.Writes():
		return call.Read(ctx, request)
	case call.ReadsBack(operation.ID):
		receipt, err := call.ReadAndChange(ctx, request)
		if receipt.Undo != nil {
			// The caller's own path may hold the new values in a query, secrets among them, or lack its values.
			receipt.Undo["path"], _ = jsontext.AppendQuote(nil, filledPath(operation, request)) // The gate lets only ASCII into a path.
		}
		return receipt.Result(), err
	}
	return call.Write(ctx, request)
}

func filledPath(operation *catalog.Operation, request gate.Request) string {
	path := operation.Newest().Path
	for _, name := range operation.Newest().PathParams() {
		path = strings.Replace(path, "{"+name+"}", request.Params.Get(name), 1)
	}
	return path
}
