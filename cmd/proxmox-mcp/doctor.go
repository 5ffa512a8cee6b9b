package main

import (
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/doctor"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the connection and the privileges",
		Long: `Check the settings, each address and its certificate, the login, and which of the enabled tools the credentials can run.
Each problem comes with its fix. It changes nothing on the cluster, and exits with 1 if the server could not work.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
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
}
