// Command pvesim serves the Proxmox VE simulator on its own, and prints the settings that reach it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "pvesim:", err)
		os.Exit(1)
	}
}

func run() error {
	listen := flag.String("listen", "127.0.0.1:8006", "address to serve on; port 0 picks a free one")
	version := flag.Int("pve", 9, "major version of Proxmox VE: 8 or 9")
	guests := flag.Int("guests", 0, "serve this many generated guests in place of the demo cluster")
	nodes := flag.Int("nodes", 3, "nodes that hold the generated guests; 1 is a standalone host")
	instant := flag.Bool("instant", false, "end tasks at once, and let nothing lag")
	flag.Parse()

	options := sim.Troubled()
	switch {
	case *version != 8 && *version != 9:
		return errors.New("-pve must be 8 or 9")
	case *nodes < 1 || *guests < 0:
		return errors.New("-nodes must be at least 1, and -guests at least 0")
	case *guests > 0:
		options = sim.Large(*nodes, *guests)
	}
	options.Version, options.NoRequestLog = *version, true
	if !*instant {
		options.Delays = sim.RealDelays()
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := sim.New(options).Listen(*listen)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Printf("PROXMOX_HOST=%s\nPROXMOX_FINGERPRINT=%s\nPROXMOX_USER=%s\nPROXMOX_TOKEN_NAME=%s\nPROXMOX_TOKEN_VALUE=%s\n",
		server.Address, server.Fingerprint, sim.AdminUser, sim.AdminTokenName, sim.AdminTokenSecret)
	<-ctx.Done()
	return nil
}
