package console_test

import (
	"context"
	"image"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// rectangle is an update with one rectangle at the origin, without its pixels.
func rectangle(width, height uint16, encoding int32) []byte {
	return []byte{0, 0, 0, 1, 0, 0, 0, 0, byte(width >> 8), byte(width), byte(height >> 8), byte(height),
		byte(encoding >> 24), byte(encoding >> 16), byte(encoding >> 8), byte(encoding)}
}

func TestABadConsoleGivesAnErrorAndNoPicture(t *testing.T) {
	t.Parallel()
	const desktopSize = -223
	firstRow := append(rectangle(720, 1, 0), make([]byte, 720*4)...)
	for name, test := range map[string]struct {
		screen sim.Screen
		want   string
	}{
		"cut in the greeting": {sim.Screen{CutAfter: 5}, "the log of the task UPID:pve1:"},
		"cut in the login":    {sim.Screen{CutAfter: 20}, "hung up during the login"},
		"cut in its size":     {sim.Screen{CutAfter: 40}, "before it had described its screen"},
		"cut in the frame":    {sim.Screen{CutAfter: 720 * 400 * 4 / 2}, "cut off: the console hung up after 49%"},
		"stalls at once":      {sim.Screen{StallAfter: 1}, "did not bring all that was asked for within 1s"},
		"stalls in the frame": {sim.Screen{StallAfter: 100_000}, "raise PROXMOX_TIMEOUT"},
		"wrong password":      {sim.Screen{PasswordTaken: true}, "someone else opens it at the same moment"},
		"oversized":           {sim.Screen{Width: 7680, Height: 4320}, "the screen of 7680x4320 is too large"},
		"grows too large":     {sim.Screen{Width: 65535, Height: 65535, FirstSize: image.Pt(640, 480)}, "65535x65535 is too large"},
		"becomes empty":       {sim.Screen{Before: rectangle(0, 400, desktopSize)}, "empty screen"},
		"keeps resizing":      {sim.Screen{Before: slices.Repeat(rectangle(720, 400, desktopSize), 9)}, "keeps changing its size"},
		"pixels outside":      {sim.Screen{Before: rectangle(721, 400, 0)}, "outside its screen"},
		"the same pixels":     {sim.Screen{Height: 2, Before: slices.Repeat(firstRow, 9)}, "again and again"},
		"another encoding":    {sim.Screen{Before: rectangle(720, 400, 7)}, "encoding 7"},
		"an unknown message":  {sim.Screen{Before: []byte{99}}, "unknown type 99"},
		"a huge clipboard":    {sim.Screen{Before: []byte{3, 0, 0, 0, 0xff, 0xff, 0xff, 0xff}}, "clipboard of more than"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			timeout := "60"
			if test.screen.StallAfter > 0 {
				timeout = "1"
			}
			c := mcptest.Start(t, showing(test.screen), mcptest.Env("PROXMOX_TIMEOUT", timeout))
			if result := c.Fails(screenshot, vm(100), test.want); len(result.Images) > 0 {
				t.Error("a part of a frame was shown")
			}
			consoleTasks(t, c.Sim)
			c.Sim.Update(func(s *sim.State) { s.Guests[101].Screen.Height = 16 })
			c.OK(screenshot, vm(101)) // The turn has ended.
		})
	}
}

func TestAVMThatStopsMeanwhilePointsToTheTask(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, sim.Demo())
	c.Sim.Inject(sim.Fault{Path: openPath, Change: func(s *sim.State) { s.Guests[100].Status = sim.Stopped }})
	result := c.Fails(screenshot, vm(100), "may just have stopped")
	upid := consoleTasks(t, c.Sim)[0].UPID
	result.Says(upid)
	c.OK("get_task_log", mcptest.Args{"upid": upid}).Says("VM 100 not running")
}

func TestACallerWhoHangsUpClosesTheConsole(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, showing(sim.Screen{StallAfter: 1000}), mcptest.Env("PROXMOX_TIMEOUT", "120"))
	ctx, hangUp := context.WithTimeout(t.Context(), time.Minute)
	go func() {
		defer hangUp()
		for len(c.Sim.Viewers()) == 0 && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := c.Session.CallTool(ctx, &mcp.CallToolParams{Name: screenshot, Arguments: vm(100)}); err == nil {
		t.Fatal("a stalled console was answered")
	}
	consoleTasks(t, c.Sim)
	c.OK(screenshot, vm(101))
}

func TestAnAnswerThatIsNoWebsocketIsExplained(t *testing.T) {
	t.Parallel()
	for want, fault := range map[string]sim.Fault{
		"does not pass the header Upgrade on":        {Path: socketPath, Body: `{"data":{}}`},
		"a redirect (301), which is never":           {Path: socketPath, Status: http.StatusMovedPermanently, Header: http.Header{"Location": {"/elsewhere"}}},
		"lacks the port, the ticket or the password": {Path: openPath, Body: `{"data":{"port":"5900","ticket":"PVEVNC:0::x"}}`},
		"port must be at least 5900":                 {Path: openPath, Body: `{"data":{"port":22,"ticket":"PVEVNC:0::x","password":"abcdefgh"}}`},
	} {
		c := mcptest.Start(t, sim.Demo())
		fault.Kind = sim.Canned
		c.Sim.Inject(fault)
		c.Fails(screenshot, vm(100), want)
	}
}

// twoHosts serves the cluster at a second address too, and names that one first.
func twoHosts(t *testing.T) (*mcptest.Client, *sim.Server) {
	cluster := mcptest.Serve(t, sim.Demo())
	first, err := cluster.Sim.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(first.Close)
	return cluster.Connect(t, mcptest.Env(
		"PROXMOX_HOST", first.Address+","+cluster.Server.Address, "PROXMOX_FINGERPRINT", first.Fingerprint+","+cluster.Server.Fingerprint,
		"PROXMOX_HEADERS", "X-Gate: let-me-through")), first
}

func TestTheWebsocketGoesToTheHostThatOpenedTheConsole(t *testing.T) {
	t.Parallel()
	t.Run("though another is preferred by then", func(t *testing.T) {
		c, _ := twoHosts(t)
		c.Sim.Inject(sim.Fault{Path: openPath, Hold: func(context.Context) {
			c.Sim.Inject(sim.Fault{Kind: sim.BadGateway, Path: "/nodes", Count: 1})
			c.Call("list_nodes", nil)
		}})
		c.OK(screenshot, vm(100)).Picture()
		if identity := c.App.Runtime.Gates()[0].Identity(); identity.Address != c.Server.Address {
			t.Errorf("nothing failed over, so this shows nothing: %s is preferred", identity.Address)
		}
		socket := c.Sim.Requests()[len(c.Sim.Requests())-1]
		if socket.Status != http.StatusSwitchingProtocols || socket.Header.Get("X-Gate") != "let-me-through" {
			t.Errorf("the websocket's request was %+v", socket)
		}
	})
	t.Run("after the first is gone", func(t *testing.T) {
		c, first := twoHosts(t)
		first.Close()
		c.OK(screenshot, vm(100)).Picture()
	})
	t.Run("and to no other where that fails", func(t *testing.T) {
		c, first := twoHosts(t)
		c.Sim.Inject(sim.Fault{Kind: sim.BadGateway, Path: socketPath, Count: 1})
		c.Fails(screenshot, vm(100), first.Address, "502")
		if sockets := strings.Count(strings.Join(c.Sent(), " "), "vncwebsocket"); sockets != 1 {
			t.Errorf("%d websockets were tried", sockets)
		}
	})
}
