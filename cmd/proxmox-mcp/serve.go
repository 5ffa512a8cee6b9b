package main

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
)

func serve(command *cobra.Command, _ []string) error {
	return withApp(command, app.Options{}, func(server *app.App) error {
		if server.Config.Transport == config.TransportHTTP {
			listener, err := server.ListenHTTP(command.ErrOrStderr())
			if err != nil {
				return err
			}
			return listener.Serve(command.Context())
		}
		// A closed stdout would kill the process between a write and its audit record. As an error it cancels the calls.
		signal.Ignore(syscall.SIGPIPE)
		return server.Server.ServeStdio(command.Context(), command.InOrStdin(), command.OutOrStdout())
	})
}
