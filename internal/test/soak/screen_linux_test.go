package soak

import (
	"image"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestMemoryUnderLargeScreens(t *testing.T) {
	noise := image.NewRGBA(image.Rect(0, 0, 3840, 2160))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // It never fails.
	for _, test := range []struct {
		name, transport string
		screen          sim.Screen
		calls           int
	}{
		{"4K noise", "stdio", sim.Screen{Picture: noise}, scaled(3, 8)},
		{"4K that grows to the limit", "streamable-http", sim.Screen{Width: 4096, Height: 2304, FirstSize: image.Pt(3840, 2160)}, scaled(3, 8)},
		{"4K text, one call", "stdio", sim.Screen{Width: 3840, Height: 2160}, 1},
		{"4K text", "streamable-http", sim.Screen{Width: 3840, Height: 2160}, 16},
	}[:scaled(2, 4)] {
		t.Run(test.name, func(t *testing.T) {
			cluster := sim.Demo()
			cluster.Guests[100].Screen = test.screen
			server := launch(t, mcptest.Serve(t, cluster), test.transport, "PROXMOX_TIMEOUT=120")
			pictures := make(chan struct{}, test.calls)
			var calls sync.WaitGroup
			for range test.calls {
				calls.Go(func() {
					result, err := server.CallTool(t.Context(), &mcp.CallToolParams{Name: "get_vm_screenshot", Arguments: mcptest.Args{"vmid": 100}})
					switch {
					case err != nil:
						t.Error(err)
					case len(result.Content) == 2:
						pictures <- struct{}{}
					// On a busy machine the last calls wait in vain.
					case !strings.Contains(text(result), "one picture at a time"):
						t.Error(text(result))
					}
				})
			}
			calls.Wait()
			if t.Logf("%d of %d calls got their picture", len(pictures), test.calls); len(pictures) == 0 {
				t.Fail()
			}
			server.wantPeakWithinLimit()
		})
	}
}
