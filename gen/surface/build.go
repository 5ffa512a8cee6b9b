package surface

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/gen/emit"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Of returns the surface of a model.
func Of(m *model.Model) (*Surface, error) {
	s := &Surface{
		Format:      FormatVersion,
		PVE:         m.Releases,
		Toolsets:    map[string]Toolset{},
		Tools:       map[string]Tool{},
		Operations:  map[string]Operation{},
		Secrets:     secretsOf(m.Secrets),
		Conventions: m.Conventions,
	}
	for _, toolset := range m.Toolsets {
		s.Toolsets[toolset.Name] = Toolset{Default: toolset.Default}
	}
	for _, op := range m.Operations {
		s.Operations[op.ID] = operationOf(op)
	}
	for _, t := range m.Tools {
		out := toolOf(t)
		for _, id := range t.Operations {
			out.Operations[id] = s.Operations[id].Privileges
		}
		var err error
		if out.ListingBytes, err = listingBytes(t); err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		s.Tools[t.Name] = out
	}
	return s, nil
}

func toolOf(t *model.Tool) Tool {
	out := Tool{
		Aliases:    sorted(t.Aliases),
		Toolsets:   sorted(t.Toolsets),
		PVE:        t.Majors,
		Tier:       t.Tier,
		Hints:      Hints(t.Hints),
		Confirm:    cmp.Or(t.Confirm, ConfirmDestructive),
		Generic:    t.Generic,
		StandsFor:  sorted(t.StandsFor),
		Fixed:      map[string]string{},
		Arguments:  map[string]Input{},
		Wrap:       t.Result.Wrap,
		Fields:     sorted(t.Result.Fields),
		Operations: map[string]string{},
	}
	sets := map[*model.Argument]string{}
	for _, binding := range t.Bindings {
		if binding.Fixed != nil {
			out.Fixed[binding.Param] = model.Wire(binding.Fixed)
		} else if binding.Argument != nil && binding.Argument.Name != binding.Param {
			sets[binding.Argument] = binding.Param
		}
	}
	texts := []string{t.Title, t.Description}
	for _, arg := range t.Arguments {
		input := Input{
			Type: string(arg.Type), Required: arg.Required, Enum: sorted(arg.Enum),
			Minimum: arg.Minimum, Maximum: arg.Maximum, MaxLength: arg.MaxLength, Pattern: arg.Pattern, Sets: sets[arg],
		}
		if arg.Default != nil {
			input.Default = model.Wire(arg.Default)
		}
		out.Arguments[arg.Name] = input
		texts = append(texts, arg.Description)
	}
	out.Derived = sorted(list.Each(t.Result.Derived, func(derived model.Percent) string { return derived.Name }))
	out.Wording = fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(texts, "\n"))))
	return out
}

// listingBytes measures the server's own rendering of a tool.
func listingBytes(t *model.Tool) (int, error) {
	schema, err := emit.InputSchema(t)
	if err != nil {
		return 0, err
	}
	definition := tool.Definition{
		Name: t.Name, Title: t.Title, Description: t.Description, Hints: tool.Hints(t.Hints), Schema: string(schema), View: t.View,
	}
	listing, err := json.Marshal(definition.Listing(nil))
	return len(listing), err
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }
