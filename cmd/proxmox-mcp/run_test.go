package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// ran is how a command ended. On a terminal, stdout has all that was shown.
type ran struct {
	stdout, stderr string
	status         int
}

// forgetSettings keeps the settings of whoever runs the tests out of them.
func forgetSettings(t *testing.T) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"PROXMOX_", "PVE_", "PBS_", "SENTRY_", "MCP_", "COLUMNS", "NO_COLOR"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "")
			}
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TERM", "xterm")
}

// serveCluster starts a simulator, and points the settings at it.
func serveCluster(t *testing.T, options sim.Options) *mcptest.Cluster {
	forgetSettings(t)
	cluster := mcptest.Serve(t, options)
	for name, value := range cluster.Env() {
		t.Setenv(name, value)
	}
	return cluster
}

func runTo(t *testing.T, stdout, stderr io.Writer, words []string) int {
	root := newRootCommand()
	root.SetArgs(words)
	root.SetOut(stdout)
	root.SetErr(stderr)
	return execute(t.Context(), root)
}

func inPipes(t *testing.T, words ...string) ran {
	var stdout, stderr strings.Builder
	status := runTo(t, &stdout, &stderr, words)
	return ran{stdout.String(), stderr.String(), status}
}

// onTerminal runs a command on a pseudo-terminal. watch, which may be nil, sees what has been shown so far whenever that grows.
func onTerminal(t *testing.T, columns uint16, watch func(shown string), words ...string) ran {
	t.Helper()
	screen, device, err := pty.Open()
	if err != nil {
		t.Skip("there is no pseudo-terminal:", err)
	}
	defer screen.Close()
	if err := pty.Setsize(screen, &pty.Winsize{Cols: columns, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	status := make(chan int, 1)
	go func() {
		defer device.Close()
		status <- runTo(t, device, device, words)
	}()
	var shown string
	// Reading ends with an error once the device is closed.
	for piece := make([]byte, 4096); err == nil; {
		var size int
		size, err = screen.Read(piece)
		if shown += string(piece[:size]); watch != nil {
			watch(shown)
		}
	}
	return ran{stdout: strings.ReplaceAll(shown, "\r\n", "\n"), status: <-status}
}

// want checks the exit status, and that each phrase is on one of the streams.
func (r ran) want(t *testing.T, status int, phrases ...string) ran {
	t.Helper()
	if r.status != status {
		t.Errorf("exit status %d, want %d:\n%s%s", r.status, status, r.stdout, r.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			t.Errorf("it does not say %q:\n%s%s", phrase, r.stdout, r.stderr)
		}
	}
	return r
}
