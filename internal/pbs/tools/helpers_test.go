package tools_test

import (
	"testing"

	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

type args = mcptest.Args

// start connects a client to a small cluster and to a backup server.
func start(t *testing.T, backups pbssim.Options, token string, options ...mcptest.Option) (*mcptest.Client, *pbssim.Sim) {
	t.Helper()
	server := mcptest.ServeBackups(t, backups)
	return mcptest.Start(t, sim.Empty(1), append([]mcptest.Option{mcptest.WithBackupServer(server, token)}, options...)...), server
}

const limitedToken = "limited@pbs!mcp:91c0de55-7a3b-4d21-8f6e-de3000000013"

// limited adds a token with some roles, given as paths and roles in turn.
func limited(o pbssim.Options, grants ...string) pbssim.Options {
	o.AddToken("limited@pbs!mcp", "91c0de55-7a3b-4d21-8f6e-de3000000013", grants...)
	return o
}
