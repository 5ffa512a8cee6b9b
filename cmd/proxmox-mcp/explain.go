package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/display"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// helpFailure is the annotation in which a help function leaves its error, as it can return none.
const helpFailure = "help failure"

// helpOnTool explains the tool that the command names, and otherwise gives the usual help.
func helpOnTool(usual func(*cobra.Command, []string)) func(*cobra.Command, []string) {
	return func(command *cobra.Command, words []string) {
		if command.Flags().NArg() == 0 {
			usual(command, words)
		} else if err := explainTool(command, command.Flags().Arg(0), false); err != nil {
			command.Annotations = map[string]string{helpFailure: err.Error()}
		}
	}
}

// argument is one of a tool's, as its listing declares it.
type argument struct {
	name, kind, description string
	required                bool
	// values is empty unless there are a fixed few.
	values []string
}

// argumentsOf lists the required arguments first.
func argumentsOf(registry *tool.Registry, settings *config.Config, definition *tool.Definition) []argument {
	listed, _ := registry.Listing(definition, clusterNames(settings)).InputSchema.(json.RawMessage)
	schema := gjson.ParseBytes(listed)
	var required, optional []argument
	schema.Get("properties").ForEach(func(name, property gjson.Result) bool {
		one := argument{
			name: name.Str, kind: property.Get("type").Str, description: property.Get("description").Str,
			required: slices.Contains(texts(schema.Get("required")), name.Str),
			values:   append(texts(property.Get("enum")), texts(property.Get("items.enum"))...),
		}
		if usual := property.Get("default"); usual.Exists() && !strings.Contains(strings.ToLower(one.description), "default") {
			one.description += " Default: " + usual.String() + "."
		}
		if one.required {
			required = append(required, one)
		} else {
			optional = append(optional, one)
		}
		return true
	})
	return append(required, optional...)
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

func (a argument) pair() terminal.Pair {
	form := map[string]string{"boolean": "true|false", "integer": "NUMBER", "number": "NUMBER", "array": "LIST"}[a.kind]
	text := a.description
	if a.required {
		text = "Required. " + text
	}
	switch {
	case a.kind == "array" && len(a.values) > 0:
		text += "\nAny of: " + strings.Join(a.values, ", ")
	case len(a.values) > 0:
		form, text = "CHOICE", text+"\nOne of: "+strings.Join(a.values, ", ")
	case form == "":
		form = "TEXT"
	}
	return terminal.Pair{Name: terminal.Cell{Text: a.name + "=" + form, Style: terminal.Notable}, Value: terminal.Cell{Text: text}}
}

func explainTool(command *cobra.Command, name string, asJSON bool) error {
	settings, registry, err := loadOffline(command)
	if err != nil {
		return err
	}
	definition, err := findTool(registry, name)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(command.OutOrStdout()).Encode(registry.Listing(definition, clusterNames(settings)))
	}
	page, arguments := terminal.Of(command.OutOrStdout()).NewPage(), argumentsOf(registry, settings, definition)
	page.Text(terminal.Strong, definition.Name)
	page.Indented().Text(terminal.Plain, definition.Description)
	page.Gap()
	page.Indented().Pairs(standing(registry, settings, definition)...)
	explainArguments(page.Section(terminal.Strong, "Arguments"), arguments)
	giveExample(page.Section(terminal.Strong, "Example"), turningOn(callWords(command), registry, settings, definition), definition, arguments)
	return page.Print(command.OutOrStdout())
}

// turningOn adds to the beginning of a call the flags that a tool still needs. The last of two like flags counts.
func turningOn(call []string, registry *tool.Registry, settings *config.Config, definition *tool.Definition) []string {
	var flags []string
	if !slices.ContainsFunc(definition.Toolsets, func(name string) bool { return slices.Contains(registry.ToolsetsOn(), name) }) {
		flags = append(flags, "--toolsets="+strings.Join(append(slices.Clone(settings.Toolsets), definition.Toolsets[0]), ","))
	}
	if definition.Tier > settings.Tier {
		flags = append(flags, "--risk-level="+definition.Tier.String())
	}
	return slices.Insert(call, len(call)-1, flags...)
}

// standing says where a tool belongs, and whether it is on.
func standing(registry *tool.Registry, settings *config.Config, definition *tool.Definition) (pairs []terminal.Pair) {
	add := func(name string, style terminal.Style, text string) {
		pairs = append(pairs, terminal.Pair{Name: terminal.Cell{Text: name, Style: terminal.Faint}, Value: terminal.Cell{Text: text, Style: style}})
	}
	add("Tier", terminal.Plain, definition.Tier.String())
	add("Toolset", terminal.Plain, strings.Join(definition.Toolsets, ", "))
	switch {
	case definition.Hints.ReadOnly:
		add("Effect", terminal.Plain, "It only reads.")
	case definition.Hints.Destructive:
		add("Effect", terminal.Doubtful, "It makes changes, and some may lose data or interrupt service.")
	default:
		add("Effect", terminal.Plain, "It makes changes.")
	}
	if registry.Offers(definition, settings.Tier) {
		add("State", terminal.Good, "On.")
	} else {
		add("State", terminal.Doubtful, "Off: it "+registry.WhyOff(definition, settings.Tier)+".")
	}
	return pairs
}

func explainArguments(page terminal.Page, arguments []argument) {
	if len(arguments) == 0 {
		page.Text(terminal.Plain, "It takes none.")
	}
	var pairs []terminal.Pair
	for _, one := range arguments {
		pairs = append(pairs, one.pair())
	}
	page.Pairs(pairs...)
	if slices.ContainsFunc(arguments, func(one argument) bool { return one.kind == "array" }) {
		page.Gap()
		page.Text(terminal.Faint, `A LIST is one item, or several as JSON: '["a","b"]'.`)
	}
}

// giveExample adds what the settings require to the tool's own example. That of a write is a dry run, since people paste examples.
func giveExample(page terminal.Page, call []string, definition *tool.Definition, arguments []argument) {
	example := gjson.Parse(definition.Example)
	words, dryRun := display.Command(call, definition.Name, example), false
	for _, one := range arguments {
		switch {
		case example.Get(one.name).Exists():
		case one.required && len(one.values) > 0:
			words = append(words, one.name+"="+one.values[0])
		case one.name == tool.ArgDryRun:
			dryRun = true
		}
	}
	if !dryRun {
		page.Command(words...)
		return
	}
	page.Command(append(words, tool.ArgDryRun+"=true")...)
	page.Gap()
	page.Text(terminal.Faint, "That only shows what would be sent. Leave out dry_run to make the change.")
}
