package console_test

import (
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	screenshot = "get_vm_screenshot"
	openPath   = "/nodes/{node}/qemu/{vmid}/vncproxy"
	socketPath = "/nodes/{node}/qemu/{vmid}/vncwebsocket"
)

func vm(id any) mcptest.Args { return mcptest.Args{"vmid": id} }

// showing is the demo cluster, with this screen on VM 100.
func showing(screen sim.Screen) sim.Options {
	cluster := sim.Demo()
	cluster.Guests[100].Screen = screen
	return cluster
}

// testCard has another colour in each channel, row and column, so that any mix-up shows.
func testCard(width, height int) *image.RGBA {
	card := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			card.SetRGBA(x, y, color.RGBA{R: uint8(x), G: uint8(y), B: uint8(x/256 + 7*(x+y)), A: 0xff})
		}
	}
	return card
}

func wantSamePicture(t *testing.T, got, want image.Image) {
	t.Helper()
	if got.Bounds() != want.Bounds() {
		t.Fatalf("the picture is %v, want %v", got.Bounds(), want.Bounds())
	}
	pixels := func(picture image.Image) []byte {
		plain := image.NewRGBA(picture.Bounds())
		draw.Draw(plain, plain.Rect, picture, image.Point{}, draw.Src)
		return plain.Pix
	}
	wanted := pixels(want)
	for at, value := range pixels(got) {
		if x, y := at/4%got.Bounds().Dx(), at/4/got.Bounds().Dx(); value != wanted[at] {
			t.Fatalf("the pixel at %d,%d is %v, want %v", x, y, got.At(x, y), want.At(x, y))
		}
	}
}

// consoleTasks waits until no console is open, and returns their tasks.
func consoleTasks(t *testing.T, cluster *sim.Sim) []sim.Task {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		tasks := slices.DeleteFunc(cluster.Tasks(), func(task sim.Task) bool { return task.Type != "vncproxy" })
		if !slices.ContainsFunc(tasks, func(task sim.Task) bool { return task.Exit == "" }) {
			return tasks
		}
	}
	t.Fatal("a console was left open")
	return nil
}

func wantNoConsole(t *testing.T, cluster *mcptest.Cluster) {
	t.Helper()
	if slices.ContainsFunc(cluster.Sim.Requests(), func(r sim.Request) bool { return strings.Contains(r.Path, "/vnc") }) {
		t.Errorf("a console was asked for: %q", cluster.Sent())
	}
}

// audited turns the audit log on, and returns a way to read its lines as a list.
func audited(t *testing.T) (mcptest.Option, func() gjson.Result) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	return mcptest.Env("PROXMOX_AUDIT_LOG", path), func() gjson.Result {
		lines, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(string(lines)), "\n", ",") + "]")
	}
}
