package anyapi

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// briefExplanation is the length to which an explanation is cut, unless its parameter alone is asked for.
const briefExplanation = 160

type apiDescription struct {
	apiStanding
	Explanation string `json:"explanation,omitempty"`
	Versions    []int  `json:"versions"`
	Privileges  string `json:"privileges"`
	// Limits are the parts of the policy that depend on the parameters.
	Limits     apiLimits      `json:"limits,omitzero"`
	Returns    []string       `json:"returns,omitempty"`
	Parameters []apiParameter `json:"parameters"`
}

type apiLimits struct {
	Allow       []catalog.Rule    `json:"allowed_at_its_tier,omitempty"`
	Raise       []catalog.Rule    `json:"needs_tier_all,omitempty"`
	Refuse      []catalog.Rule    `json:"refused,omitempty"`
	Destructive catalog.Condition `json:"destructive,omitzero"`
	Loses       string            `json:"loses,omitempty"`
	Defaults    map[string]string `json:"sent_by_default,omitempty"`
	Unreviewed  []string          `json:"unreviewed,omitempty"`
}

type apiParameter struct {
	Name     string `json:"name"`
	Required bool   `json:"required,omitzero"`
	// Takes words the type, and what narrows it.
	Takes       string `json:"takes"`
	Versions    []int  `json:"versions,omitempty"`
	Explanation string `json:"explanation,omitempty"`
	// Keys words each key of a property string, k=v,k=v.
	Keys map[string]string `json:"keys,omitempty"`
}

// Describe describes an operation, or one parameter of it, as the cluster's version has it.
func Describe(ctx context.Context, call *tool.Call, method, path, parameter string) (tool.Result, error) {
	operation, _, err := Route(call.Gate().Catalog(), method, path, nil)
	if err != nil {
		return tool.Result{}, err
	}
	major := majorIfKnown(ctx, call)
	schema := cmp.Or(operation.In(major), operation.Newest())
	names := slices.Sorted(maps.Keys(schema.Params))
	if parameter != "" {
		at := slices.IndexFunc(names, func(name string) bool {
			return name == parameter || schema.Params[name] == schema.Param(parameter)
		})
		if at < 0 {
			return tool.Result{}, gate.Refusef("%s has no such parameter; it takes %s", operation.ID, cmp.Or(strings.Join(names, ", "), "none"))
		}
		names = names[at : at+1]
	}
	explanations, unexplained := call.Gate().Explanations(ctx)
	texts := explanations[operation.ID]
	// Without words to choose by, a tool that takes the whole operation comes before one for a part of it.
	made := viewOf(call).toolsFor(operation.ID, search.Query{})
	description := apiDescription{
		apiStanding: viewOf(call).standingOf(operation, major, made, operation.Policy.Least()),
		Explanation: shape.Shorten(texts[""], 1000),
		Versions:    operation.Majors(),
		Privileges:  schema.Permission.String(),
	}
	if p := operation.Policy; p != nil && parameter == "" {
		description.Limits = apiLimits{p.Allow, p.Raise, p.Refuse, p.Destructive, p.Loses, p.Defaults, operation.UnreviewedParams}
	}
	if returns := schema.Returns; returns != nil && !operation.Writes() {
		description.Returns = slices.Sorted(maps.Keys(cmp.Or(returns.Items, returns).Fields))
	}
	for _, name := range names {
		description.Parameters = append(description.Parameters, describeParameter(operation, schema, name, texts, parameter != ""))
	}
	result := tool.Value(description)
	if unexplained != nil {
		result.Unchecked = []string{"the node's own explanations: " + unexplained.Error()}
	}
	return result, nil
}

func describeParameter(operation *catalog.Operation, schema *apispec.Operation, name string, texts catalog.Texts, inFull bool) apiParameter {
	param := schema.Params[name]
	described := apiParameter{
		Name:        name,
		Required:    !param.Optional && param.TypeParam == "" || slices.Contains(schema.PathParams(), name),
		Takes:       wordSchema(param),
		Explanation: texts[name],
		Keys:        map[string]string{},
	}
	if !inFull {
		described.Explanation = shape.Shorten(described.Explanation, briefExplanation)
	}
	having := slices.DeleteFunc(operation.Majors(), func(major int) bool { return operation.In(major).Params[name] == nil })
	if len(having) < len(operation.Majors()) {
		described.Versions = having
	}
	for _, form := range append([]*apispec.Schema{param}, param.Variants...) {
		for key, part := range cmp.Or(form.Items, form).Keys {
			if part.Alias != "" && !inFull {
				continue
			}
			described.Keys[key] = wordSchema(part)
			if explanation := texts[name+"."+key]; inFull && explanation != "" {
				described.Keys[key] += ": " + explanation
			}
		}
	}
	return described
}

// wordSchema puts a type and its limits into a few words.
func wordSchema(schema *apispec.Schema) string {
	if schema.Alias != "" {
		return "stands for " + schema.Alias
	}
	var parts []string
	add := func(holds bool, text string) {
		if holds {
			parts = append(parts, text)
		}
	}
	switch {
	case len(schema.Enum) > 0:
		add(true, strings.Join(apispec.Choices(schema.Enum), "|"))
	case schema.Items != nil:
		add(true, "array of "+wordSchema(schema.Items))
	case len(schema.Keys) > 0:
		add(true, "property string")
	default:
		add(schema.Type != "", schema.Type)
	}
	for _, variant := range schema.Variants {
		add(true, "("+wordSchema(variant)+")")
	}
	add(schema.Format != "", "format "+schema.Format)
	parts = slices.Concat(parts, limit("min", schema.Minimum), limit("max", schema.Maximum),
		limit("max length", schema.MaxLength), limit("n from 0 to", schema.MaxIndex))
	add(schema.Pattern != "" && len(schema.Pattern) <= 100, "pattern "+schema.Pattern)
	add(schema.Default != "", "default "+schema.Default)
	add(schema.DefaultKey, "takes a bare value")
	add(schema.Requires != "", "requires "+schema.Requires)
	add(len(schema.ForTypes) > 0, "for "+schema.TypeParam+" "+strings.Join(schema.ForTypes, "|"))
	return strings.Join(parts, ", ")
}

// limit words a bound, if there is one.
func limit[N int | float64](words string, bound *N) []string {
	if bound == nil {
		return nil
	}
	return []string{words + " " + gate.Text(*bound)}
}
