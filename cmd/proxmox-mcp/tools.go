package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

func newToolsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "tools [TOOL]",
		Short: "List the tools that the settings turn on, or explain one",
		Long: `List the tools that the settings turn on, with the tier, the toolsets and the description of each.
Given a name, explain that tool, whether it is on or off: its arguments, and an example. It needs no credentials.`,
		Example: `  proxmox-mcp tools
  proxmox-mcp tools --toolsets everything --risk-level all
  proxmox-mcp tools resize_disk`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeTools,
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 1 {
				return explainTool(command, names[0], asJSON)
			}
			settings, registry, err := loadOffline(command)
			if err != nil {
				return err
			}
			switch screen := terminal.Of(command.OutOrStdout()); {
			case asJSON:
				return printListings(command, registry, settings)
			case screen.Terminal:
				return printOverview(command, screen, registry.Enabled(settings.Tier), registry.ToolsetsOn())
			}
			return printTable(command, registry.Enabled(settings.Tier))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "Print the definitions as an MCP client gets them.")
	return command
}

// printTable gives each tool one line, for grep.
func printTable(command *cobra.Command, tools []*tool.Definition) error {
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, definition := range tools {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", definition.Name, definition.Tier, strings.Join(definition.Toolsets, ","), definition.Description)
	}
	return table.Flush()
}

// printOverview groups the tools by toolset and tier, which leaves the width to the descriptions.
func printOverview(command *cobra.Command, screen terminal.Screen, tools []*tool.Definition, toolsetsOn []string) error {
	groups := map[string][]terminal.Pair{}
	var headings []string
	slices.SortStableFunc(tools, func(a, b *tool.Definition) int { return cmp.Compare(a.Tier, b.Tier) })
	for _, definition := range tools {
		on := slices.IndexFunc(definition.Toolsets, func(toolset string) bool { return slices.Contains(toolsetsOn, toolset) })
		heading := fmt.Sprintf("Toolset %s, tier %s", definition.Toolsets[max(on, 0)], definition.Tier)
		if groups[heading] == nil {
			headings = append(headings, heading)
		}
		groups[heading] = append(groups[heading], terminal.Pair{
			Name:  terminal.Cell{Text: definition.Name, Style: terminal.Notable},
			Value: terminal.Cell{Text: firstSentence(definition.Description)},
		})
	}
	page := screen.NewPage()
	for _, heading := range headings {
		page.Section(terminal.Strong, heading).Pairs(groups[heading]...)
	}
	page.Gap()
	page.Text(terminal.Faint, fmt.Sprintf(`Tools that are on: %d. "proxmox-mcp tools NAME" explains any tool, and --toolsets everything --risk-level all lists them all.`, len(tools)))
	return page.Print(command.OutOrStdout())
}

func firstSentence(text string) string {
	if sentence, _, more := strings.Cut(text, ". "); more {
		return sentence + "."
	}
	return text
}

func printListings(command *cobra.Command, registry *tool.Registry, settings *config.Config) error {
	listings := []*mcp.Tool{}
	for _, definition := range registry.Enabled(settings.Tier) {
		listings = append(listings, registry.Listing(definition, clusterNames(settings)))
	}
	return json.NewEncoder(command.OutOrStdout()).Encode(listings)
}

func clusterNames(settings *config.Config) (names []string) {
	for _, cluster := range settings.Clusters {
		names = append(names, cluster.Name)
	}
	return names
}
