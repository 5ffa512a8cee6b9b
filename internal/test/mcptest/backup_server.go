package mcptest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
)

// ServeBackups starts a backup server that listens until the test ends.
func ServeBackups(t testing.TB, options pbssim.Options) *pbssim.Sim {
	t.Helper()
	server, err := pbssim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// WithBackupServer sets one backup server, with a token such as pbssim.AuditorToken.
func WithBackupServer(server *pbssim.Sim, token string) Option {
	return Env("PROXMOX_PBS_HOST", server.Address, "PROXMOX_PBS_FINGERPRINT", server.Fingerprint, "PROXMOX_PBS_TOKEN", token)
}

// WithBackupServers sets several in a file, by their names and with one token.
func WithBackupServers(t testing.TB, token string, servers map[string]*pbssim.Sim) Option {
	t.Helper()
	text := "backup_servers:\n"
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		text += fmt.Sprintf("  %s: {pbs_url: %q, pbs_fingerprint: %q, pbs_token: %q}\n", name, servers[name].Address, servers[name].Fingerprint, token)
	}
	path := filepath.Join(t.TempDir(), "proxmox-mcp.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Env("PROXMOX_MCP_CONFIG", path)
}

// WritesIn keeps the requests that are no GET.
func WritesIn(sent []string) []string {
	return slices.DeleteFunc(slices.Clone(sent), func(request string) bool { return strings.HasPrefix(request, "GET ") })
}
