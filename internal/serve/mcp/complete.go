package mcp

import (
	"context"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	argStorage = "storage"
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
	where := arguments{}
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
	for _, kind := range resourceKinds() {
		if _, ok := o.choose(kind.readers); ok && o.templateOf(kind) == ref.URI {
			return strings.Contains(ref.URI, "{"+argument+"}")
		}
	}
	return false
}

func (o offer) candidates(ctx context.Context, argument, typed string, where arguments) (values []string, partial bool) {
	column := func(field string, readers ...reader) ([]string, bool) {
		rows, partial := o.rows(ctx, readers, where)
		var values []string
		for _, row := range rows {
			values = append(values, row.Get(field).Str)
		}
		return values, partial
	}
	switch argument {
	case tool.ArgCluster:
		return slices.Clone(o.runtime.Clusters()), false
	case tool.ArgNode:
		return column("node", reader{tools: []string{"list_nodes"}}, reader{[]string{"get_cluster_resources"}, arguments{"type": "node"}})
	case argStorage:
		return column("storage", reader{tools: []string{"list_storage"}}, reader{[]string{"get_cluster_resources"}, arguments{"type": "storage"}})
	case tool.ArgVMID:
		return o.guests(ctx, typed, where)
	}
	return nil, false
}

// guests gives names, and ids once a digit is typed or for a guest that has no name.
func (o offer) guests(ctx context.Context, typed string, where arguments) (values []string, partial bool) {
	search := arguments{tool.ArgFields: "name", tool.ArgLimit: 1000}
	if strings.ContainsFunc(typed, unicode.IsLetter) && !strings.ContainsAny(typed, ",:/") { // Addresses cost a request for each guest.
		search["query"] = typed + "*"
	}
	rows, partial := o.rows(ctx, []reader{
		{[]string{"find_guests"}, search},
		{[]string{"list_vms", "list_containers"}, arguments{tool.ArgFields: "vmid,name"}},
	}, where)
	for _, row := range rows {
		id, name := row.Get("vmid").String(), row.Get("name").String()
		if row.IsArray() {
			id, name = row.Get("0").String(), row.Get("1").String()
		}
		if values = append(values, name); typed != "" || name == "" {
			values = append(values, id)
		}
	}
	return values, partial
}

// rows joins the pages of a reader's tools. It is partial if pages are left.
func (o offer) rows(ctx context.Context, readers []reader, where arguments) (rows []gjson.Result, partial bool) {
	source, _ := o.choose(readers)
	for _, name := range source.tools {
		var offset int64
		for range mostPages {
			outcome := o.invoke(ctx, name, source.fixed, where, arguments{tool.ArgOffset: offset})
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
