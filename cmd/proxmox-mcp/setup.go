package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/setup"
)

func newSetupCommand() *cobra.Command {
	plan := setup.Plan{Catalog: generated.Catalog()}
	var forBackupServer bool
	command := &cobra.Command{
		Use:   "setup",
		Short: "Print the commands for a least-privilege token, and a client's configuration",
		Long: `Print the pveum commands for a user, a role and a token with just the privileges that the chosen level and
toolsets need, and the configuration for a client. It needs no credentials, and changes nothing itself.`,
		Example: `  proxmox-mcp setup --client claude-code
  proxmox-mcp setup --pve 8 --risk-level lifecycle --toolsets default,ops
  proxmox-mcp setup --pbs`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if plan.Settings, plan.Registry, err = loadOffline(command); err != nil {
				return err
			}
			// A desktop client does not search the shell's PATH.
			if plan.Executable, err = os.Executable(); err != nil {
				plan.Executable = command.Root().Name()
			}
			render := plan.Render
			if forBackupServer {
				render = plan.RenderBackupServer
			}
			text, err := render()
			if err == nil {
				_, err = fmt.Fprint(command.OutOrStdout(), text)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.IntVar(&plan.Major, "pve", slices.Max(plan.Catalog.Majors()), "Major version of Proxmox VE.")
	flags.StringVar(&plan.Client, "client", "", "Also print the configuration for "+strings.Join(setup.Clients(), ", ")+".")
	flags.StringVar(&plan.User, "user", "", "User to create: mcp@pve, or mcp@pbs on a backup server.")
	flags.BoolVar(&forBackupServer, "pbs", false, "Print the commands for a read-only token on Proxmox Backup Server instead.")
	flags.StringVar(&plan.Token, "token-name", "mcp", "Name of the token to create.")
	completeWords(command, "client", setup.Clients()...)
	var majors []string
	for _, major := range plan.Catalog.Majors() {
		majors = append(majors, strconv.Itoa(major))
	}
	completeWords(command, "pve", majors...)
	command.MarkFlagsMutuallyExclusive("pbs", "client")
	return command
}
