// Command proxmox-mcp lets an MCP client inspect and run a Proxmox VE cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
)

// version is set by the linker in a release.
var version string

// exitStatus ends a command that has already explained itself.
type exitStatus int

const (
	errReported exitStatus = 1
	// errFound and errUnseen are the verdicts of --fail-on.
	errFound  exitStatus = 2
	errUnseen exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run()) }

// softMemoryLimit makes the collector work harder well before the process reaches 128 MiB, which leaves room
// for the binary's pages and for what is allocated during a collection. It refuses nothing.
const softMemoryLimit = 64 << 20

func run() int {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal lets running calls finish; a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	return execute(ctx, newRootCommand())
}

// execute runs the command, and returns the exit status.
func execute(ctx context.Context, root *cobra.Command) int {
	command, err := root.ExecuteContextC(ctx)
	if problem := command.Annotations[helpFailure]; problem != "" {
		err = errors.New(problem)
	}
	if err == nil {
		return 0
	}
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	root.PrintErrln("proxmox-mcp:", terminal.Lines(err.Error()))
	return int(errReported)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "proxmox-mcp",
		Short: "An MCP server for Proxmox VE",
		Long: `An MCP server for Proxmox VE. Without a command it serves, over stdio unless --transport says otherwise.

It needs PROXMOX_HOST, and PROXMOX_USER with PROXMOX_TOKEN_NAME and PROXMOX_TOKEN_VALUE (or PROXMOX_PASSWORD),
or a settings file. It only reads until PROXMOX_RISK_LEVEL is lifecycle or all.`,
		Example: `  proxmox-mcp --demo call list_vms
  proxmox-mcp call get_vm_status vmid=100
  proxmox-mcp tools check_health`,
		Version:           currentVersion(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DefaultShellCompDirective: new(cobra.ShellCompDirectiveNoFileComp)},
		RunE:              serve,
	}
	root.PersistentFlags().Bool(demoFlag, false, "Run on a built-in, simulated cluster instead of a real one.")
	config.AddFlags(root.PersistentFlags())
	root.AddCommand(
		newCallCommand(),
		newDoctorCommand(),
		newHealthcheckCommand(),
		newSetupCommand(),
		newToolsCommand(),
	)
	completeSettings(root)
	return root
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}
