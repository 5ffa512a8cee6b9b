package main

import (
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
)

func serve(command *cobra.Command, _ []string) error {
	return withApp(command, func(server *app.App) error {
		return server.Server.ServeStdio(command.Context(), command.InOrStdin(), command.OutOrStdout())
	})
}
