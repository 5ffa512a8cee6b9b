package mcptest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// WithClusters sets several in a file, in the order of their names, in place of the one that is connected to.
func WithClusters(t testing.TB, clusters map[string]*Cluster) Option {
	t.Helper()
	text := "default_server: \"*\"\nservers:\n"
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		server := clusters[name].Server
		text += fmt.Sprintf("  %s: {pve_url: %q, pve_fingerprint: %q, pve_token: \"%s=%s\"}\n", name, server.URL, server.Fingerprint, sim.AdminTokenID, sim.AdminTokenSecret)
	}
	path := filepath.Join(t.TempDir(), "proxmox-mcp.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Env("PROXMOX_MCP_CONFIG", path, "PROXMOX_HOST", "", "PROXMOX_FINGERPRINT", "", "PROXMOX_USER", "", "PROXMOX_TOKEN_NAME", "", "PROXMOX_TOKEN_VALUE", "")
}
