package anyapi

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const searchResults = 8

// Guide leads from plain words, or from a generic request, to the best way that one product has.
type Guide struct {
	index func() *search.Index
}

// NewGuide asks for the product's operations, tools and words only when they are first needed.
func NewGuide(sources func() (*catalog.Catalog, []tool.Definition, search.Vocabulary)) Guide {
	return Guide{sync.OnceValue(func() *search.Index {
		operations, definitions, vocabulary := sources()
		var tools []search.Tool
		for _, d := range definitions {
			arguments := slices.Collect(maps.Keys(d.Sends))
			for name := range gjson.Get(d.Schema, "properties").ForEach {
				arguments = append(arguments, name.Str)
			}
			tools = append(tools, search.Tool{
				Name: d.Name, Description: d.Description, Keywords: d.Keywords, Arguments: arguments, MadeFor: d.MadeFor, Writes: !d.Hints.ReadOnly,
			})
		}
		return search.NewIndex(operations.All(), tools, vocabulary)
	})}
}

// Beyond says how to do what the words ask for, if the API cannot do it.
func (g Guide) Beyond(words string) string { return g.index().Beyond(words) }

// Search ranks operations for plain words. Its hint names the best tool, or says that the API cannot do what is asked.
func (g Guide) Search(ctx context.Context, call *tool.Call, words string) (tool.Result, error) {
	view, query := viewOf(call), g.index().Ask(words)
	major, hits := majorIfKnown(ctx, call), query.Operations(searchResults)
	found := []apiStanding{}
	for _, hit := range hits {
		operation := call.Gate().Catalog().Find(hit.ID)
		standing := view.standingOf(operation, major, view.toolsFor(operation.ID, query))
		standing.Parameters = hit.Parameters
		found = append(found, standing)
	}
	result := tool.Value(found)
	if result.Hint = g.Beyond(words); result.Hint != "" {
		return result, nil
	}
	switch job := view.jobFor(query, hits); {
	case job != nil:
		result.Hint = "the likeliest tool is " + view.withNeeds(job, catalog.Verdict{})
	case len(found) == 0:
		result.Hint = "no operation matches; try other English words for the object and the action"
	case found[0].Tool != "":
		operation := call.Gate().Catalog().Find(hits[0].ID)
		result.Hint = "the likeliest tool is " + view.withNeeds(view.registry.Find(found[0].Tool), leastVerdict(operation, hits[0].Parameters))
		if name := neverSent(operation, hits[0].Parameters); name != "" {
			result.Hint = "this server never sends " + name + ", which reaches the host or gets around a safeguard; a person sets it in Proxmox itself"
		}
	}
	return result, nil
}

// neverSent returns the likeliest of the parameters if the policy refuses it whatever its value.
func neverSent(operation *catalog.Operation, parameters []string) string {
	refuses := func(rule catalog.Rule) bool {
		_, suffices := rule.Mentions(firstOfFamily(parameters[0]))
		return suffices
	}
	if len(parameters) > 0 && slices.ContainsFunc(operation.Policy.Refuse, refuses) {
		return parameters[0]
	}
	return ""
}

func firstOfFamily(name string) string { return strings.Replace(name, apispec.FamilySuffix, "0", 1) }

// leastVerdict is what any request needs that carries one of the parameters.
func leastVerdict(operation *catalog.Operation, parameters []string) catalog.Verdict {
	verdict := operation.Policy.Least()
	allowed := func(name string) bool {
		return slices.ContainsFunc(operation.Policy.Allow, func(rule catalog.Rule) bool { looks, _ := rule.Mentions(firstOfFamily(name)); return looks })
	}
	if len(parameters) > 0 && !slices.ContainsFunc(parameters, allowed) {
		verdict.Tier = catalog.TierAll
	}
	return verdict
}

// Advise is tool.Product.Advise for the generic tools: it names the tool that is made for a request which they have refused.
func (g Guide) Advise(refused tool.Refused) string {
	given := gjson.ParseBytes(refused.Arguments)
	path, method := given.Get("path").Str, strings.ToUpper(cmp.Or(given.Get("method").Str, "GET"))
	if !refused.Tool.Generic || path == "" || !slices.Contains([]gate.Limit{gate.LimitTier, gate.LimitPolicy, gate.LimitArguments}, refused.Limit) {
		return ""
	}
	var params tool.Params
	_ = params.UnmarshalText([]byte(given.Get("params").String())) // Without them the advice is only less exact.
	view := view{refused.Registry, refused.Cluster, refused.Tool.Product, refused.Tier}
	operation, values := meant(view.cluster.Catalog(), method, path, params)
	if operation == nil || operation.Policy != nil && operation.Policy.Denied != "" {
		return g.Beyond(path[:min(len(path), maxAPIPath)])
	}
	verdict := operation.Judge(values)
	// A mistake in the parameters would be one with any tool, and what is never sent has no better way.
	if mistaken := refused.Limit == gate.LimitArguments && strings.HasPrefix(operation.ID, method+" "); mistaken || verdict.Refusal != "" {
		return ""
	}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(values)), func(name string) bool { return slices.Contains(operation.Newest().PathParams(), name) })
	if made := view.toolsFor(operation.ID, g.index().Ask(strings.Join(names, " ")+" "+values.Get("delete"))); len(made) > 0 {
		return "the tool for this is " + view.withNeeds(made[0], verdict)
	}
	generic := view.genericFor(verdict.Tier)
	if why := view.registry.WhyNot(generic, verdict, view.tier); why != "" && !strings.HasPrefix(refused.Reason, operation.ID+" needs") && !strings.Contains(refused.Reason, why) {
		return "for this request " + generic.Name + " " + why
	}
	return ""
}

// meant finds a request's operation. For a read of a path that can only be written in one way, it is that write.
func meant(operations *catalog.Catalog, method, path string, params tool.Params) (*catalog.Operation, url.Values) {
	if operation, request, err := Route(operations, method, path, params); err == nil {
		return operation, request.Params
	}
	var only *catalog.Operation
	var values url.Values
	for _, other := range methods {
		if operation, request, err := Route(operations, other, path, params); err == nil && only != nil {
			return nil, nil
		} else if err == nil {
			only, values = operation, request.Params
		}
	}
	return only, values
}
