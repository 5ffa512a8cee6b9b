package main

import (
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/config"
)

// loadSettings reads the settings, and starts the simulator if --demo asks for it. stop ends that.
func loadSettings(command *cobra.Command) (settings *config.Config, stop func(), err error) {
	sources := config.ProcessSources(command.Flags())
	stop = func() {}
	if demo, _ := command.Flags().GetBool(demoFlag); demo {
		if sources.Demo, stop, err = startDemo(); err != nil {
			return nil, nil, err
		}
	}
	if settings, err = config.Load(sources); err != nil {
		stop()
		return nil, nil, err
	}
	return settings, stop, nil
}

// withApp builds the server from the settings, hands it to use, and closes it.
func withApp(command *cobra.Command, use func(*app.App) error) error {
	settings, stop, err := loadSettings(command)
	if err != nil {
		return err
	}
	defer stop()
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
