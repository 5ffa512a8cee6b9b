package main

import (
	"github.com/spf13/cobra"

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
	sources := config.ProcessSources(command.Flags())
	sources.Offline = true
	if simulated, _ := command.Flags().GetBool(demoFlag); simulated {
		sources.Demo, sources.DemoBackupServer = &client.Options{}, &client.Options{}
	}
	settings, err := config.Load(sources)
	if err != nil {
		return nil, nil, err
	}
	registry, err := app.NewRegistry(settings)
	return settings, registry, err
}

// withApp builds the server from the settings, hands it to use, and closes it.
func withApp(command *cobra.Command, use func(*app.App) error) error {
	sources, stop, err := openSources(command)
	if err != nil {
		return err
	}
	defer stop()
	settings, err := config.Load(sources)
	if err != nil {
		return err
	}
	server, err := app.New(settings, app.Options{Version: currentVersion(), Stderr: command.ErrOrStderr()})
	if err != nil {
		return err
	}
	defer server.Close()
	if settings.Demo {
		server.Logger.Warn("demo mode: this is a simulated cluster, and no Proxmox host is contacted")
	}
	return use(server)
}
