package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	pbstools "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/tools"
)

// Completion reads the settings and contacts no cluster, so a key press never waits for one. Where the settings are faulty it offers nothing.

const noFiles = cobra.ShellCompDirectiveNoFileComp

// completeFlag fails only for a flag that does not exist, which a test would show.
func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(flag, complete)
}

func completeWords(command *cobra.Command, flag string, words ...string) {
	completeFlag(command, flag, func(_ *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
		return offer(begun, "", words), noFiles
	})
}

func completeFiles(command *cobra.Command, flag string) {
	completeFlag(command, flag, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
}

// offer keeps the words that complete what is begun, each with a prefix. A word may have its description after a tab.
func offer(begun, prefix string, words []string) (offered []string) {
	for _, word := range words {
		word, description, described := strings.Cut(prefix+word, "\t")
		if !strings.HasPrefix(word, begun) || terminal.Line(word) != word {
			continue
		}
		if described {
			word += "\t" + terminal.Line(description)
		}
		offered = append(offered, word)
	}
	return offered
}

// offerInList completes the last item of a comma list, with the words that the list lacks.
func offerInList(begun, prefix string, words []string) []string {
	earlier := begun[len(prefix):max(strings.LastIndex(begun, ",")+1, len(prefix))]
	if earlier == "" {
		return offer(begun, prefix, words)
	}
	var lacking []string
	for _, word := range words {
		// Cobra's script for bash loses a word that has both a comma and a description.
		if word, _, _ = strings.Cut(word, "\t"); !slices.Contains(strings.Split(earlier, ","), word) {
			lacking = append(lacking, word)
		}
	}
	return offer(begun, prefix+earlier, lacking)
}

// completeSettings is for the flags that every command has.
func completeSettings(root *cobra.Command) {
	for flag, words := range config.FlagChoices() {
		completeWords(root, flag, words...)
	}
	completeFiles(root, "config")
	completeFlag(root, "toolsets", func(_ *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
		words := []string{"default\tThe toolsets that are on unless others are named", "everything\tEvery toolset"}
		for _, toolset := range slices.Concat(generated.Toolsets, pbstools.Companion(nil).Toolsets) {
			words = append(words, toolset.Name+"\t"+firstSentence(toolset.Description))
		}
		return offerInList(begun, "", words), noFiles
	})
	completeFlag(root, "server", func(command *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
		sources := offlineSources(command)
		sources.Flags["server"] = "*"
		settings, err := config.Load(sources)
		if err != nil {
			return nil, noFiles
		}
		return offerInList(begun, "", clusterNames(settings)), noFiles
	})
}

// completeTools offers every tool, since tools explains those that are off too.
func completeTools(command *cobra.Command, words []string, begun string) ([]string, cobra.ShellCompDirective) {
	settings, registry, err := loadOffline(command)
	if err != nil || len(words) > 0 {
		return nil, noFiles
	}
	on, off := toolNames(registry, settings, begun)
	return append(on, off...), noFiles
}

// completeCall offers a tool's name, and then its arguments. It offers tools that are off only where none that is on would fit.
func completeCall(command *cobra.Command, words []string, begun string) ([]string, cobra.ShellCompDirective) {
	settings, registry, err := loadOffline(command)
	if err != nil {
		return nil, noFiles
	}
	if len(words) == 0 {
		on, off := toolNames(registry, settings, begun)
		if len(on) == 0 {
			return off, noFiles
		}
		return on, noFiles
	}
	definition := registry.Find(words[0])
	if definition == nil {
		return nil, noFiles
	}
	var names []string
	for _, one := range argumentsOf(registry, settings, definition) {
		key := one.name + "="
		if strings.HasPrefix(begun, key) {
			return offerValues(begun, definition, one), noFiles
		}
		if !slices.ContainsFunc(words[1:], func(word string) bool { return strings.HasPrefix(word, key) }) {
			names = append(names, key+"\t"+firstSentence(one.description))
		}
	}
	return offer(begun, "", names), noFiles | cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveKeepOrder
}

// everyTool has all tools on, which takes a backup server too.
func everyTool() *tool.Registry {
	registry, _ := app.NewRegistry(&config.Config{Toolsets: []string{"everything"}, BackupServers: make([]config.Cluster, 1)}) // It fails only on an unknown name.
	return registry
}

func toolNames(registry *tool.Registry, settings *config.Config, begun string) (on, off []string) {
	for _, definition := range everyTool().Enabled(catalog.TierAll) {
		if summary := firstSentence(definition.Description); registry.Offers(definition, settings.Tier) {
			on = append(on, definition.Name+"\t"+summary)
		} else {
			off = append(off, definition.Name+"\t(off) "+summary)
		}
	}
	return offer(begun, "", on), offer(begun, "", off)
}

func offerValues(begun string, definition *tool.Definition, one argument) []string {
	key := one.name + "="
	switch {
	case one.kind == "boolean":
		return offer(begun, key, []string{"true", "false"})
	case one.name == "check":
		return offerInList(begun, key, checks()[definition.Name])
	case one.name == tool.ArgFields:
		fields := slices.Clone(definition.Shape.Fields)
		for _, derived := range definition.Shape.Derived {
			fields = append(fields, derived.Name)
		}
		return offerInList(begun, key, fields)
	}
	return offer(begun, key, one.values)
}
