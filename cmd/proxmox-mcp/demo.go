package main

import (
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

const demoFlag = "demo"

// startDemo serves the demo cluster on a loopback port, and says how to reach it.
func startDemo() (*client.Options, func(), error) {
	cluster := sim.Troubled()
	cluster.NoRequestLog = true
	cluster.Delays = sim.Delays{Task: 300 * time.Millisecond, HA: 300 * time.Millisecond}
	server, err := sim.New(cluster).Start()
	if err != nil {
		return nil, nil, err
	}
	address, err := client.ParseAddress(server.Address, pve.DefaultPort)
	if err != nil {
		server.Close()
		return nil, nil, err
	}
	return &client.Options{
		Addresses:   []client.Address{address},
		Credentials: client.Credentials{User: sim.AdminUser, TokenName: sim.AdminTokenName, TokenSecret: sim.AdminTokenSecret},
		TLS:         client.TLSOptions{Fingerprints: []string{server.Fingerprint}},
	}, server.Close, nil
}
