package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

func newToolsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "tools",
		Short: "List the tools that the settings turn on",
		Long:  "List the tools that the settings turn on, one a line: name, tier, toolsets and description. It needs no credentials.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, registry, err := loadOffline(command)
			if err != nil {
				return err
			}
			if asJSON {
				return printListings(command, registry, settings)
			}
			return printTable(command, registry.Enabled(settings.Tier))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "Print the definitions as an MCP client gets them.")
	return command
}

func printTable(command *cobra.Command, tools []*tool.Definition) error {
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, definition := range tools {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", definition.Name, definition.Tier, strings.Join(definition.Toolsets, ","), definition.Description)
	}
	return table.Flush()
}

func printListings(command *cobra.Command, registry *tool.Registry, settings *config.Config) error {
	var names []string
	for _, cluster := range settings.Clusters {
		names = append(names, cluster.Name)
	}
	listings := []*mcp.Tool{}
	for _, definition := range registry.Enabled(settings.Tier) {
		listings = append(listings, registry.Listing(definition, names))
	}
	return json.NewEncoder(command.OutOrStdout()).Encode(listings)
}
