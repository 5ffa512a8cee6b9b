package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/doctor"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/document"
)

func newDoctorCommand() *cobra.Command {
	var url, tokenFile string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the connection and the privileges",
		Long: `Check the settings, each address and its certificate, the login, and which of the enabled tools the credentials can run.
Each problem comes with its fix. It changes nothing on the cluster, and exits with 1 if the server could not work.

With --url it checks a deployed HTTP endpoint instead, as a connector would.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("url") {
				return checkEndpoint(command, url, tokenFile)
			}
			sources, stop, err := openSources(command)
			if err != nil {
				return err
			}
			defer stop()
			if !doctor.Run(command.Context(), command.OutOrStdout(), sources) {
				return errReported
			}
			return nil
		},
	}
	command.Flags().StringVar(&url, "url", "", "Address of a deployed endpoint, as in https://mcp.example/mcp.")
	command.Flags().StringVar(&tokenFile, "token-file", "", "File with a bearer token for --url, in place of PROXMOX_MCP_AUTH_TOKEN.")
	completeFiles(command, "token-file")
	return command
}

func checkEndpoint(command *cobra.Command, url, tokenFile string) error {
	token := os.Getenv("PROXMOX_MCP_AUTH_TOKEN")
	if tokenFile != "" {
		content, err := os.ReadFile(tokenFile)
		if err != nil {
			return fmt.Errorf("--token-file: %w", err)
		}
		token = document.Text(content)
	}
	if !doctor.RunEndpoint(command.Context(), command.OutOrStdout(), url, strings.TrimSpace(token)) {
		return errReported
	}
	return nil
}
