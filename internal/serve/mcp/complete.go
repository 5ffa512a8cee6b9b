package mcp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	// mostCompletions is the protocol's limit.
	mostCompletions = 100
	// mostPages bounds what one keystroke asks of each tool.
	mostPages = 4
)

// complete never fails: an unknown reference, or data that cannot be read, has no values.
func (o offer) complete(ctx context.Context, request *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
	argument, result := request.Params.Argument, &sdk.CompleteResult{}
	if !o.takes(request.Params.Ref, argument.Name) {
		return result, nil
	}
	where := Arguments{}
	if chosen := request.Params.Context; chosen != nil && o.severalClusters() {
		where[tool.ArgCluster] = chosen.Arguments[tool.ArgCluster]
	}
	values, partial := o.candidates(ctx, argument.Name, argument.Value, where)
	typed := strings.ToLower(argument.Value)
	values = slices.DeleteFunc(values, func(value string) bool { return value == "" || !strings.HasPrefix(strings.ToLower(value), typed) })
	slices.Sort(values)
	values = slices.Compact(values)
	result.Completion.Values = values[:min(len(values), mostCompletions)]
	result.Completion.HasMore = partial || len(values) > mostCompletions
	if !partial {
		result.Completion.Total = len(values)
	}
	return result, nil
}

// takes says whether the tier has the prompt or template, and that has the argument.
func (o offer) takes(ref *sdk.CompleteReference, argument string) bool {
	for _, p := range o.prompts() {
		if p.Name == ref.Name {
			return slices.ContainsFunc(p.Arguments, func(a *sdk.PromptArgument) bool { return a.Name == argument })
		}
	}
	_, families := o.Resources()
	for _, kind := range families {
		if len(o.choose(kind.Readers).Tools) > 0 && o.templateOf(kind) == ref.URI {
			return strings.Contains(ref.URI, "{"+argument+"}")
		}
	}
	return false
}

func (o offer) candidates(ctx context.Context, argument, typed string, where Arguments) (values []string, partial bool) {
	if argument == tool.ArgCluster {
		return slices.Clone(o.runtime.Clusters()), false
	}
	readers, valuesOf := o.Complete(argument, typed)
	rows, partial := o.rows(ctx, o.choose(readers), where)
	for _, row := range rows {
		values = append(values, valuesOf(row)...)
	}
	return values, partial
}

// rows joins the pages of a reader's tools. It is partial if pages are left.
func (o offer) rows(ctx context.Context, source Reader, where Arguments) (rows []gjson.Result, partial bool) {
	for _, name := range source.Tools {
		var offset int64
		for range mostPages {
			outcome := o.invoke(ctx, name, source.Fixed, where, Arguments{tool.ArgOffset: offset})
			if outcome.Failed {
				break
			}
			page := gjson.Parse(outcome.Text)
			if page.IsObject() {
				page = page.Get("rows")
			}
			rows = append(rows, page.Array()...)
			if offset = gjson.Get(outcome.Note, "next_offset").Int(); offset == 0 {
				break
			}
		}
		partial = partial || offset > 0
	}
	return rows, partial
}
