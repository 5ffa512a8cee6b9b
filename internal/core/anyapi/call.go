// Package anyapi is what the four generic tools do: search, describe, read and write any operation of a catalog.
package anyapi

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Read calls an operation of tier read, and no other at any tier.
func Read(ctx context.Context, call *tool.Call, path string, params tool.Params) (tool.Result, error) {
	operation, request, err := Route(call.Gate().Catalog(), "GET", path, params)
	if err != nil {
		return tool.Result{}, err
	}
	if verdict := operation.Judge(request.Params); verdict.Refusal == "" && operation.Policy.ReservedFor == "" && verdict.Tier > catalog.TierRead {
		return tool.Result{}, gate.LimitTier.Refusef("%s does more than read the cluster's state, so only write_api calls it, at risk level %s", operation.ID, verdict.Tier)
	}
	return call.Read(ctx, request)
}

// Write calls what Read does not.
func Write(ctx context.Context, call *tool.Call, method, path string, params tool.Params) (tool.Result, error) {
	operation, request, err := Route(call.Gate().Catalog(), method, path, params)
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
