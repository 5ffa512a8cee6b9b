package main

import (
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pvesim"
)

const demoFlag = "demo"

// startDemo serves the demo cluster on a loopback port, and says how to reach it.
func startDemo() (*pve.Options, func(), error) {
	cluster := pvesim.Troubled()
	cluster.NoRequestLog = true
	cluster.Delays = pvesim.Delays{Task: 300 * time.Millisecond, HA: 300 * time.Millisecond}
	server, err := pvesim.New(cluster).Start()
	if err != nil {
		return nil, nil, err
	}
	address, err := pve.ParseAddress(server.Address, pve.DefaultPort)
	if err != nil {
		server.Close()
		return nil, nil, err
	}
	return &pve.Options{
		Addresses:   []pve.Address{address},
		Credentials: pve.Credentials{User: pvesim.AdminUser, TokenName: pvesim.AdminTokenName, TokenSecret: pvesim.AdminTokenSecret},
		TLS:         pve.TLSOptions{Fingerprints: []string{server.Fingerprint}},
	}, server.Close, nil
}
