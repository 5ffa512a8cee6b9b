package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
)

func newHealthcheckCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "healthcheck",
		Short: "Exit with 0 if the HTTP server on this machine is up",
		Long:  "Asks the HTTP server that these settings describe for /healthz. It is meant for a container, which has no other program to do so.",
		Args:  cobra.NoArgs,
	}
	ready := command.Flags().Bool("ready", false, "Ask for /readyz, which also needs Proxmox to answer.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := loadListenerSettings(command)
		if err != nil {
			return err
		}
		path := "/healthz"
		if *ready {
			path = "/readyz"
		}
		// The certificate names the public host, not this address, and the probe sends nothing secret.
		client := &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
		response, err := client.Get(localURL(settings) + path)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			why, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
			return fmt.Errorf("%s answered %s: %s", path, response.Status, why)
		}
		return nil
	}
	return command
}

// loadListenerSettings also works beside a server that runs with --demo, and so has no Proxmox settings.
func loadListenerSettings(command *cobra.Command) (httpserver.HTTP, error) {
	sources := config.ProcessSources(command.Flags())
	settings, err := config.Load(sources)
	if err != nil {
		sources.Demo = &client.Options{}
		settings, err = config.Load(sources)
	}
	if err != nil {
		return httpserver.HTTP{}, err
	}
	return settings.HTTP, nil
}

// localURL is where the listener is reached from its own machine.
func localURL(listener httpserver.HTTP) string {
	scheme, host := "http://", strings.Trim(listener.Host, "[]")
	if listener.TLSCertFile != "" {
		scheme = "https://"
	}
	if address, _ := netip.ParseAddr(host); address.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + net.JoinHostPort(host, strconv.Itoa(listener.Port))
}
