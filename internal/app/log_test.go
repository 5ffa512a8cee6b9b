package app_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestTheLogRedactsValuesOfAnyType(t *testing.T) {
	const text = "password=hunter2"
	cluster := mcptest.Serve(t, sim.Empty(1))
	for _, format := range []string{"text", "json"} {
		server, log := cluster.NewApp(t, mcptest.Env("PROXMOX_LOG_FORMAT", format))
		address := &url.URL{Scheme: "https", User: url.UserPassword("bob", "hunter2"), Host: "files.example"}
		server.Logger.With("given", text).Error(text, "error", errors.New(text), "list", []string{text}, "address", address, "plain", errors.New("as it was"))
		if got := log.String(); strings.Contains(got, "hunter2") || strings.Count(got, redact.Mask) != 5 || !strings.Contains(got, "as it was") {
			t.Errorf("the log reads %s", got)
		}
	}
}
