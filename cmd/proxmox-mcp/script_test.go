package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"proxmox-mcp": func() { os.Exit(run()) }})
}

// TestScripts runs the command as a user does. Each script has a simulator of its own, at $SIM.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server, err := sim.New(sim.Demo()).Start()
			if err != nil {
				return err
			}
			env.Defer(server.Close)
			env.Setenv("SIM", server.Address)
			env.Setenv("SIM_TOKEN_ID", sim.AdminTokenID)
			env.Setenv("SIM_SECRET", sim.AdminTokenSecret)
			return nil
		},
	})
}
