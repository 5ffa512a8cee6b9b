package emit

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

var targetKinds = map[model.Target]tool.TargetKind{
	model.TargetVM: pve.TargetVM, model.TargetContainer: pve.TargetContainer, model.TargetGuest: pve.TargetGuest, model.TargetTask: pve.TargetTask,
	model.TargetFirewall: pve.TargetFirewall,
}

// Definition returns as much of a tool's definition as the server needs to list it and to tell its privileges.
func Definition(t *model.Tool) (tool.Definition, error) {
	schema, err := InputSchema(t)
	return tool.Definition{
		Name: t.Name, Title: t.Title, Description: t.Description, Toolsets: t.Toolsets, Tier: t.Tier, Hints: tool.Hints(t.Hints),
		Operations: t.Operations, Reads: t.Reads, Generic: t.Generic, Workflow: t.Workflow(), Target: targetKinds[t.Target], Schema: string(schema),
		Sends: sentParams(t), Carries: carriedParams(t), FilteredBy: t.Result.FilteredBy, View: t.View, AllClusters: t.AllClusters,
	}, err
}

// Catalog returns the catalog as the server will have it.
func Catalog(m *model.Model) (*catalog.Catalog, error) {
	out := &output{}
	return catalog.New(string(out.operationLines(m)), string(out.json(m.Conventions, false)), m.Majors), out.err
}

func sentParams(t *model.Tool) map[string]string {
	if t.Result.Kind != model.KindSettings {
		return nil
	}
	pairs := map[string]string{}
	for _, binding := range t.Bindings {
		if binding.Argument != nil {
			pairs[binding.Param] = binding.Argument.Name
		}
	}
	for _, argument := range t.Arguments {
		if t.Workflow() && argument.Param != "" {
			pairs[argument.Param] = argument.Name
		}
	}
	return pairs
}

func carriedParams(t *model.Tool) []string {
	conditional := func(op *catalog.Operation) bool {
		return slices.ContainsFunc(op.Versions, func(version catalog.Version) bool {
			permission := version.Schema.Permission
			return permission != nil && slices.ContainsFunc(permission.Further, func(need apispec.Need) bool { return len(need.When) > 0 })
		})
	}
	if t.Workflow() || !slices.ContainsFunc(t.Request.Operations, conditional) {
		return nil
	}
	return list.Each(t.Bindings, func(binding model.Binding) string { return binding.Param })
}
