package mcptest

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	pbstools "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/tools"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

const sampleUPID = "UPID:pve1:00001000:00002000:66000000:vzdump::root@pam:"

// EveryTool lists the tools of all toolsets and tiers, by name.
func EveryTool() []*tool.Definition {
	registry, err := app.NewRegistry(&config.Config{Toolsets: []string{"everything"}})
	if err != nil {
		panic(err)
	}
	return registry.Enabled(catalog.TierAll)
}

// BackupServerTools lists what a backup server adds: its own tools, and its parts of the others.
func BackupServerTools() (all []*tool.Definition) {
	for _, definition := range pbstools.Companion(nil).Tools {
		all = append(all, &definition)
	}
	return all
}

// WritingTools lists those of EveryTool that do not only read.
func WritingTools() []*tool.Definition {
	return slices.DeleteFunc(EveryTool(), func(definition *tool.Definition) bool { return definition.Hints.ReadOnly })
}

// Takes says whether a tool has an argument.
func Takes(definition *tool.Definition, argument string) bool {
	return gjson.Get(definition.Schema, "properties."+gjson.Escape(argument)).Exists()
}

// Sample returns arguments that a tool accepts on sim.Demo: the `example` of its entry in overrides,
// a made-up value for each required argument that the example lacks, and the confirmation if it takes one.
// The caller may change them.
func Sample(definition *tool.Definition) Args {
	args := Args{}
	for name, value := range gjson.Parse(definition.Example).ForEach {
		if name.Str != "" {
			args[name.Str] = value.Value()
		}
	}
	schema := gjson.Parse(definition.Schema)
	for _, name := range schema.Get("required").Array() {
		if args[name.Str] == nil {
			args[name.Str] = sampleValue(definition, name.Str, schema.Get("properties."+gjson.Escape(name.Str)))
		}
	}
	if definition.Product != "" && definition.Generic {
		args[tool.ArgProduct] = definition.Product
	}
	if Takes(definition, tool.ArgConfirm) {
		args[tool.ArgConfirm] = "YES"
	}
	return args
}

func sampleValue(definition *tool.Definition, name string, property gjson.Result) any {
	switch kind := property.Get("type").Str; {
	case property.Get("enum").Exists():
		return property.Get("enum.0").Value()
	case kind == "boolean":
		return true
	case kind == "array":
		return []any{sampleValue(definition, name, property.Get("items"))}
	case kind != "string" && (name == pve.ArgVMID || name == "newid"):
		return 999
	case kind != "string":
		return cmp.Or(property.Get("minimum").Float(), 1)
	case name == pve.ArgVMID && definition.Target == pve.TargetContainer:
		return "200"
	}
	return cmp.Or(map[string]string{
		pve.ArgVMID:    "100",
		tool.ArgNode:   "pve1",
		tool.ArgUPID:   sampleUPID,
		tool.ArgParams: "{}",
		"target":       "pve2",
		"storage":      "local",
	}[name], "sample")
}
