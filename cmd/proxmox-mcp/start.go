package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/demo"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const demoFlag = "demo"

// openSources gathers the sources of the settings, and starts the simulator if --demo asks for it. stop ends that.
func openSources(command *cobra.Command) (sources config.Sources, stop func(), err error) {
	sources, stop = config.ProcessSources(command.Flags()), func() {}
	if simulated, _ := command.Flags().GetBool(demoFlag); simulated {
		stop, err = demo.Start(&sources)
	}
	return sources, stop, err
}

// loadOffline reads the settings for a command that contacts no cluster, and finds the tools that they turn on.
func loadOffline(command *cobra.Command) (*config.Config, *tool.Registry, error) {
	settings, err := config.Load(offlineSources(command))
	if err != nil {
		return nil, nil, err
	}
	registry, err := app.NewRegistry(settings)
	return settings, registry, err
}

func offlineSources(command *cobra.Command) config.Sources {
	sources := config.ProcessSources(command.Flags())
	sources.Offline = true
	if simulated, _ := command.Flags().GetBool(demoFlag); simulated {
		sources.Demo, sources.DemoBackupServer = &client.Options{}, &client.Options{}
	}
	return sources
}

// choosingVariables pick the cluster as their flags do. One that was set for a single command would be missing from the next.
var choosingVariables = map[string]string{"config": "PROXMOX_MCP_CONFIG", "server": "PROXMOX_SERVER"}

// callWords begin a command that calls a tool. They repeat what chose the settings, so that it reaches the same cluster.
func callWords(command *cobra.Command) []string {
	words := []string{command.Root().Name()}
	command.Root().PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case flag.Changed && value == flag.NoOptDefVal && value != "":
			words = append(words, "--"+flag.Name)
		case flag.Changed:
			words = append(words, "--"+flag.Name+"="+value)
		case os.Getenv(choosingVariables[flag.Name]) != "":
			words = append(words, "--"+flag.Name+"="+os.Getenv(choosingVariables[flag.Name]))
		}
	})
	return append(words, "call")
}

// withApp builds the server from the settings, hands it to use, and closes it.
func withApp(command *cobra.Command, options app.Options, use func(*app.App) error) error {
	sources, stop, err := openSources(command)
	if err != nil {
		return err
	}
	defer stop()
	settings, err := config.Load(sources)
	if err != nil {
		return err
	}
	// Whoever has chosen a format for the log, or wants more of it than warnings, gets the usual one.
	if settings.IsGiven("log_format") || settings.IsGiven("log_level") && settings.Log.Level < slog.LevelWarn {
		options.LogHandler = nil
	}
	options.Version, options.Stderr = currentVersion(), command.ErrOrStderr()
	server, err := app.New(settings, options)
	if err != nil {
		return err
	}
	defer server.Close()
	if settings.Demo {
		server.Logger.Warn("demo mode: this is a simulated cluster, and no Proxmox host is contacted")
	}
	return use(server)
}
