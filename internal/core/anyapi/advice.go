package anyapi

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Advise is tool.Product.Advise. It names the tool that is made for a generic request, or one that is on in place of one that is off.
// It never points around a tool that the owner has denied.
func (g Guide) Advise(refused tool.Refused) tool.Advice {
	if !slices.Contains([]gate.Limit{gate.LimitTier, gate.LimitPolicy, gate.LimitArguments}, refused.Limit) {
		return tool.Advice{}
	}
	given := gjson.ParseBytes(refused.Arguments)
	var params tool.Params
	_ = params.UnmarshalText([]byte(given.Get(tool.ArgParams).String())) // Without them the advice is only less exact.
	v := view{refused.Registry, refused.Cluster, refused.Tool.Product, refused.Tier}
	if !refused.Tool.Generic {
		return v.adviseOff(refused.Tool, url.Values(params))
	}
	path, method := given.Get("path").Str, strings.ToUpper(cmp.Or(given.Get("method").Str, "GET"))
	if path == "" {
		return tool.Advice{}
	}
	operation, values := meant(v.cluster.Catalog(), method, path, params)
	if operation == nil || operation.Policy != nil && operation.Policy.Denied != "" {
		return tool.Advice{Instead: g.Beyond(path + " " + values.Get("content"))}
	}
	verdict, asCalled := operation.Judge(values), strings.HasPrefix(operation.ID, method+" ")
	// A mistake in the parameters would be one with any tool, and what is never sent has no better way.
	if refused.Limit == gate.LimitArguments && asCalled || verdict.Refusal != "" || v.cluster.Denial(operation.ID, verdict) != nil {
		return tool.Advice{}
	}
	var advice tool.Advice
	generic := v.genericFor(verdict.Tier)
	if generic.Name == refused.Tool.Name {
		advice.Request = verdict
	} else {
		advice.Instead = "the tool for this is " + v.registry.WithNeeds(generic, verdict, v.tier)
	}
	if best := v.toolToSend(operation, values, verdict); best != nil {
		advice.Instead = "the tool for this is " + v.registry.WithNeeds(best, verdict, v.tier)
	}
	return advice
}

// adviseOff is for a named tool that is off. Its free parameters may need more than it does, and another tool that is on may do the same.
func (v view) adviseOff(off *tool.Definition, params url.Values) (advice tool.Advice) {
	if v.registry.Offers(off, v.tier) || len(off.MadeFor) == 0 {
		return advice
	}
	// Of twins, the one that the parameters suit decides.
	for _, id := range off.MadeFor {
		operation := v.cluster.Catalog().Find(id)
		suits := len(params) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(params)), func(name string) bool { return operation.Newest().Param(name) == nil })
		if verdict := operation.Judge(params); suits && verdict.Refusal == "" {
			advice.Request = verdict
		}
	}
	id := off.MadeFor[0]
	nearest := v.registry.MadeFor(v.product, id, v.tier)[0]
	same := off.Covers(id) && nearest.Covers(id) && !slices.ContainsFunc(off.MadeFor, func(id string) bool { return !slices.Contains(nearest.MadeFor, id) })
	if same && v.registry.Offers(nearest, v.tier) && !v.registry.Denies(off.Name) && v.cluster.Denial(id, advice.Request) == nil {
		advice.Instead = nearest.Name + " is on, and does the same"
	}
	return advice
}

// toolToSend returns the named tool that can send a request as it is, or nil.
func (v view) toolToSend(operation *catalog.Operation, values url.Values, verdict catalog.Verdict) *tool.Definition {
	made := v.registry.MadeFor(v.product, operation.ID, v.tier)
	// Where the policy says whose work a request is, that is exact.
	if doing := slices.DeleteFunc(slices.Clone(made), func(d *tool.Definition) bool { return !slices.Contains(verdict.WorkOf, d.Name) }); len(doing) == 1 {
		return doing[0]
	} else if len(doing) > 1 {
		made = doing
	}
	for _, candidate := range made {
		arguments := gjson.Get(candidate.Schema, "properties").Map()
		lacks := func(name string) bool {
			taken := arguments[strings.ReplaceAll(name, "-", "_")].Exists() || candidate.Sends[name] != ""
			return !taken && !slices.Contains(operation.Newest().PathParams(), name)
		}
		if candidate.TakesParams() || !slices.ContainsFunc(slices.Collect(maps.Keys(values)), lacks) {
			return candidate
		}
	}
	return nil
}

// meant finds a request's operation. For a path that takes only one other method, it is that one.
func meant(operations *catalog.Catalog, method, path string, params tool.Params) (only *catalog.Operation, values url.Values) {
	if operation, request, err := Route(operations, method, path, params); err == nil {
		return operation, request.Params
	}
	for _, other := range methods {
		operation, request, err := Route(operations, other, path, params)
		if err != nil {
			continue
		}
		if only != nil {
			return nil, nil
		}
		only, values = operation, request.Params
	}
	return only, values
}
