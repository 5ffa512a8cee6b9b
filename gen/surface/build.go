package surface

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/emit"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Of returns the surface of a model.
func Of(m *model.Model) (*Surface, error) {
	s := &Surface{
		Format:      FormatVersion,
		Edition:     Edition,
		PVE:         m.Releases,
		Toolsets:    map[string]Toolset{},
		Tools:       map[string]Tool{},
		Operations:  map[string]Operation{},
		Secrets:     secretsOf(m.Secrets),
		Conventions: m.Conventions,
	}
	for _, toolset := range m.Toolsets {
		s.Toolsets[toolset.Name] = Toolset{Default: toolset.Default, Description: toolset.Description}
	}
	for _, op := range m.Operations {
		s.Operations[op.ID] = operationOf(op)
	}
	for _, patch := range m.Patches {
		merge, err := json.Marshal(patch.Merge, json.Deterministic(true))
		if err != nil {
			return nil, fmt.Errorf("the patch of %s: %w", patch.Operation, err)
		}
		op := s.Operations[patch.Operation]
		op.Patches = append(op.Patches, inVersions(patch.PVE)+string(merge))
		s.Operations[patch.Operation] = op
	}
	var definitions []tool.Definition
	for _, t := range m.Tools {
		out := toolOf(t)
		for _, id := range t.Operations {
			out.Operations[id] = s.Operations[id].Privileges
		}
		definition, err := emit.Definition(t)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		listing, err := json.Marshal(definition.Listing(nil))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		out.ListingBytes = len(listing)
		s.Tools[t.Name], definitions = out, append(definitions, definition)
	}
	if m.IsCompanion() {
		return s, nil
	}
	var err error
	s.Companions = map[apispec.Product]*Surface{}
	for _, companion := range m.Companions {
		if s.Companions[companion.Product], err = Of(companion); err != nil {
			return nil, err
		}
	}
	s.Roles, err = rolesOf(m, definitions)
	return s, err
}

func toolOf(t *model.Tool) Tool {
	out := Tool{
		Aliases:     sorted(t.Aliases),
		Toolsets:    sorted(t.Toolsets),
		PVE:         t.Majors,
		Tier:        t.Tier,
		Hints:       Hints(t.Hints),
		Confirm:     cmp.Or(t.Confirm, ConfirmDestructive),
		Generic:     t.Generic,
		AllClusters: t.AllClusters,
		Extends:     t.Extends,
		StandsFor:   sorted(t.StandsFor),
		Fixed:       map[string]string{},
		Arguments:   map[string]Input{},
		Wrap:        t.Result.Wrap,
		Fields:      sorted(t.Result.Fields),
		Operations:  map[string]string{},
		Texts:       Texts{Title: t.Title, Description: t.Description, Keywords: t.Keywords, MadeFor: sorted(t.MadeFor), Arguments: map[string]string{}},
		Handling:    handlingOf(t),
	}
	sets := map[*model.Argument]string{}
	for _, binding := range t.Bindings {
		if binding.Fixed != nil {
			out.Fixed[binding.Param] = model.Wire(binding.Fixed)
		} else if binding.Argument != nil && binding.Argument.Name != binding.Param {
			sets[binding.Argument] = cmp.Or(binding.Argument.Param, binding.Param)
		}
	}
	texts := []string{t.Title, t.Description}
	for _, arg := range t.Arguments {
		input := Input{
			Type: string(arg.Type), Required: arg.Required, Enum: sorted(arg.Enum),
			Minimum: arg.Minimum, Maximum: arg.Maximum, MaxLength: arg.MaxLength, Pattern: arg.Pattern, Sets: sets[arg], Aliases: sorted(arg.Aliases),
		}
		if arg.Default != nil {
			input.Default = model.Wire(arg.Default)
		}
		out.Arguments[arg.Name], out.Texts.Arguments[arg.Name] = input, arg.Description
		texts = append(texts, arg.Description)
	}
	out.Derived = sorted(list.Each(t.Result.Derived, func(derived model.Percent) string { return derived.Name }))
	out.Wording = fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(texts, "\n"))))
	return out
}

func handlingOf(t *model.Tool) Handling {
	result := t.Result
	out := Handling{
		Params:     map[string]string{},
		Result:     map[string]string{"kind": string(result.Kind), "sort": strings.Join(result.Sort, ", "), "within": result.Within},
		FilteredBy: sorted(result.FilteredBy),
		View:       t.View,
		AtLeastOne: sorted(t.AtLeastOne),
	}
	if t.Target != model.TargetNone {
		out.Target = string(t.Target)
	}
	for _, derived := range result.Derived {
		out.Result["derived "+derived.Name] = derived.Formula()
	}
	if tree := result.Tree; tree.Root != "" {
		out.Result["tree"] = fmt.Sprintf("root %s, children %s, key %s", tree.Root, tree.Children, tree.Key)
	}
	out.Result["only"] = strings.Join(list.Each(result.Only, testText), ", ")
	maps.DeleteFunc(out.Result, func(_, value string) bool { return value == "" })
	if !t.Workflow() {
		return out
	}
	out.Func = t.GoName
	for _, arg := range t.Arguments {
		if arg.Param != "" {
			out.Params[arg.Name] = arg.Param
		}
	}
	return out
}

// testText writes a test as overrides do.
func testText(test shape.Test) string {
	switch {
	case test.Is != "":
		return test.Field + "=" + test.Is
	case test.IsNot != "":
		return test.Field + "!=" + test.IsNot
	}
	return test.Field
}

// inVersions begins a text that may hold in some major versions only.
func inVersions(majors []int) string {
	if len(majors) == 0 {
		return ""
	}
	return "on " + strings.Join(list.Texts(majors), " and ") + ": "
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }
