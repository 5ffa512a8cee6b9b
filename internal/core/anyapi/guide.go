package anyapi

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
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
		standing := view.standingOf(operation, major, view.toolsFor(operation.ID, query), leastVerdict(operation, hit.Parameters))
		standing.Parameters = hit.Parameters
		found = append(found, standing)
	}
	result := tool.Value(found)
	result.Hint = cmp.Or(g.Beyond(words), view.likeliest(query, hits, found))
	return result, nil
}

// likeliest words the best tool for a whole query: a job, or that of the first operation.
func (v view) likeliest(query search.Query, hits []search.Hit, found []apiStanding) string {
	const lead = "the likeliest tool is "
	if job := v.jobFor(query, hits); job != nil {
		return lead + v.registry.WithNeeds(job, catalog.Verdict{}, v.tier)
	}
	if len(hits) == 0 {
		return "no operation matches; try other English words for the object and the action"
	}
	at := slices.IndexFunc(found, func(standing apiStanding) bool { return standing.Tool != "" })
	// A read that is a little off costs only a call, and a write may cost more.
	const asGoodRead, asGoodWrite = 0.8, 0.97
	if at < 0 || hits[at].Score < asGoodRead*hits[0].Score || found[at].Tier > catalog.TierRead && hits[at].Score < asGoodWrite*hits[0].Score {
		return ""
	}
	operation, parameters := v.cluster.Catalog().Find(hits[at].ID), hits[at].Parameters
	if len(parameters) > 0 && !query.Removes() && slices.ContainsFunc(operation.Policy.Refuse, func(rule catalog.Rule) bool {
		_, suffices := rule.Mentions(apispec.FirstMember(parameters[0]))
		return suffices
	}) {
		return "this server never sends " + parameters[0] + ", which reaches the host or gets around a safeguard; a person sets it in Proxmox itself"
	}
	best, request := v.registry.Find(found[at].Tool), leastVerdict(operation, parameters)
	hint := lead + v.registry.WithNeeds(best, request, v.tier)
	if max(best.Tier, request.Tier, v.tier) < catalog.TierAll && len(operation.Policy.Raise) > 0 && len(parameters) == 0 && best.TakesParams() {
		hint += "; some settings need risk level all"
	}
	return hint
}

// leastVerdict is what any request needs that carries the first of the parameters.
func leastVerdict(operation *catalog.Operation, parameters []string) catalog.Verdict {
	verdict := operation.Policy.Least()
	if len(parameters) == 0 || operation.Policy == nil || slices.Contains(operation.Newest().PathParams(), parameters[0]) {
		return verdict
	}
	if !slices.ContainsFunc(operation.Policy.Allow, func(rule catalog.Rule) bool {
		looks, _ := rule.Mentions(apispec.FirstMember(parameters[0]))
		return looks
	}) {
		verdict.Tier = catalog.TierAll
	}
	return verdict
}
