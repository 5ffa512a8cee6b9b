package console_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestThePictureIsTheScreen(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		screen := sim.Screen{Text: []string{"Kernel panic - not syncing: VFS: Unable to mount root fs"}}
		for name, login := range map[string]mcptest.Option{"token": mcptest.Env(), "password": mcptest.WithPassword()} {
			t.Run(name, func(t *testing.T) {
				fresh := sim.Demo()
				fresh.Version, fresh.Guests[101].Screen = cluster.Version, screen
				c := mcptest.Start(t, fresh, login, mcptest.Env("PROXMOX_TOOLSETS", "console", "PROXMOX_RISK_LEVEL", "lifecycle"))
				result := c.OK(screenshot, vm("web-2")).Want("@this", `{"vmid":101,"name":"web-2","node":"pve2","screen":"720x400","picture":"720x400"}`)
				wantSamePicture(t, result.Picture(), screen.Draw())
				if tasks := consoleTasks(t, c.Sim); len(tasks) != 1 || tasks[0].Exit != "OK" {
					t.Errorf("the console's tasks are %+v", tasks)
				}
				if viewers := c.Sim.Viewers(); len(viewers) != 1 || viewers[0].Exclusive || viewers[0].Inputs > 0 {
					t.Errorf("it did more than look: %+v", viewers)
				}
			})
		}
	})
}

func TestAnyWayOfSendingGivesTheSamePicture(t *testing.T) {
	t.Parallel()
	var (
		bell      = []byte{2}
		clipboard = append([]byte{3, 0, 0, 0, 0, 0, 0, 6}, "copied"...)
		colourMap = append([]byte{1, 0, 0, 0, 0, 2}, make([]byte, 12)...)
		noChange  = []byte{0, 0, 0, 0}
		// onePixel is an update that leaves the rest of the screen to come.
		onePixel = []byte{0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 9, 9, 9, 0}
	)
	for name, screen := range map[string]sim.Screen{
		"a byte a message":      {Piece: 1},
		"cut within pixels":     {Piece: 7, Tile: 16},
		"several rectangles":    {Tile: 10},
		"messages between":      {Before: slices.Concat(bell, clipboard, colourMap, bell), Piece: 5},
		"an empty update":       {Before: noChange},
		"a partial update":      {Before: onePixel},
		"a screen that grows":   {FirstSize: image.Pt(20, 10)},
		"one that shrinks":      {FirstSize: image.Pt(640, 480)},
		"that, after an update": {FirstSize: image.Pt(640, 480), Before: onePixel},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			screen.Picture = testCard(67, 41)
			result := mcptest.Start(t, showing(screen)).OK(screenshot, vm(100)).Want("screen", "67x41").Omits("copied", "remark")
			wantSamePicture(t, result.Picture(), screen.Picture)
		})
	}
}

func TestABlankScreenIsRemarkedOn(t *testing.T) {
	t.Parallel()
	c := mcptest.Start(t, showing(sim.Screen{Text: []string{}}))
	c.OK(screenshot, vm(100)).Says("all one colour (#000000)").Picture()

	almost := sim.Screen{Text: []string{}}.Draw()
	almost.SetRGBA(719, 399, color.RGBA{B: 1, A: 0xff})
	c.Sim.Update(func(s *sim.State) { s.Guests[100].Screen.Picture = almost })
	c.OK(screenshot, vm(100)).Omits("remark")
}

func TestALargeScreenIsScaledAndKeepsThinLines(t *testing.T) {
	t.Parallel()
	lines := sim.Screen{Width: 3840, Height: 2160, Text: []string{}}.Draw()
	const spacing, count = 37, 100
	for line := range count {
		for y := range 2160 {
			lines.SetRGBA((line+1)*spacing, y, color.RGBA{R: 0xff, A: 0xff})
		}
	}
	c := mcptest.Start(t, showing(sim.Screen{Picture: lines}), mcptest.Env("PROXMOX_TIMEOUT", "120"))
	picture := c.OK(screenshot, vm(100)).Want("screen", "3840x2160").Want("picture", "1568x882").Picture()
	seen, within := 0, false
	for x := range picture.Bounds().Dx() {
		red, _, _, _ := picture.At(x, 441).RGBA()
		if red > 0x2000 && !within {
			seen++
		}
		within = red > 0x2000
	}
	if seen != count || picture.Bounds().Size() != image.Pt(1568, 882) {
		t.Errorf("%d of %d lines are left in a picture of %v", seen, count, picture.Bounds())
	}

	c.Sim.Update(func(s *sim.State) { s.Guests[100].Screen = sim.Screen{Width: 1, Height: 4000} })
	c.OK(screenshot, vm(100)).Want("picture", "1x1568")
}

func TestAPictureThatPacksBadlyIsMadeSmaller(t *testing.T) {
	t.Parallel()
	noise := image.NewRGBA(image.Rect(0, 0, 800, 600))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // It never fails.
	result := mcptest.Start(t, showing(sim.Screen{Picture: noise})).OK(screenshot, vm(100)).Want("screen", "800x600")
	if width, size := result.Picture().Bounds().Dx(), len(result.Images[0].Data); size > 750_000 || width < 450 {
		t.Errorf("the picture is %d wide, and has %d bytes", width, size)
	}
}

func TestAGuestWithoutAScreenIsRefusedBeforeAnyConsole(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, cluster sim.Options) {
		cluster.Guests[100].With(sim.Settings{"vga": "serial0", "serial0": "socket"}).Pending = sim.Settings{"vga": "std"}
		cluster.Guests[101].With(sim.Settings{"vga": "memory=16,type=serial1"})
		cluster.Guests[102].With(sim.Settings{"vga": "none"}).PendingDelete = []string{"vga"}
		cluster.Guests[103].With(sim.Settings{"vga": "qxl,memory=32"}).Pending = sim.Settings{"vga": "none"}
		c := mcptest.Start(t, cluster)
		for id, why := range map[int]string{
			100: "serial port (vga: serial0)", 101: "serial port (vga: serial1)", 102: "without a display (vga: none)",
			104: "is stopped", 200: "only a VM has one", 9000: "is a template",
		} {
			c.Fails(screenshot, vm(id), why)
		}
		wantNoConsole(t, c.Cluster)
		c.OK(screenshot, vm(103)).Picture()
	})
}

func TestAPausedVMAndAClusterWithoutQuorumStillShowTheScreen(t *testing.T) {
	t.Parallel()
	cluster := sim.Demo()
	cluster.Guests[100].Status, cluster.NoQuorum = sim.Paused, true
	mcptest.Start(t, cluster).OK(screenshot, vm(100)).Omits("remark").Picture()
}

// Each console replaces the VM's password, so that calls which overlapped would lock each other out.
func TestCallsAtOnceAllGetTheirPicture(t *testing.T) {
	t.Parallel()
	card := testCard(64, 48)
	c := mcptest.Start(t, showing(sim.Screen{Picture: card}))
	results := make([]mcptest.Result, 20)
	var calls sync.WaitGroup
	for i := range results {
		calls.Go(func() { results[i] = c.Call(screenshot, vm(100)) })
	}
	calls.Wait()
	for _, result := range results {
		wantSamePicture(t, result.Picture(), card)
	}
}
