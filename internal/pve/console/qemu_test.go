package console_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/console/rfb"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// bootSector runs real-mode code, says so on QEMU's debug port, and halts. The text lies at 0x7d00.
func bootSector(text string, code ...[]byte) []byte {
	sector := make([]byte, 512)
	copy(sector, append(slices.Concat(code...),
		0xb0, '!', 0xe6, 0xe9, // mov al, '!'; out 0xe9, al
		0xfa, 0xf4, 0xeb, 0xfd, // cli; hlt; jmp back to hlt
	))
	copy(sector[0x100:], text)
	copy(sector[510:], []byte{0x55, 0xaa})
	return sector
}

// bootError writes a line in white on red. It hides the cursor, which would blink.
func bootError() []byte {
	const text = " Boot failed: the root disk was not found. "
	return bootSector(text, []byte{
		0xb8, 0x03, 0x00, 0xcd, 0x10, // mov ax, 3; int 0x10: clear the text screen
		0xb4, 0x01, 0xb9, 0x00, 0x20, 0xcd, 0x10, // mov ah, 1; mov cx, 0x2000; int 0x10: hide the cursor
		0x31, 0xc0, 0x8e, 0xc0, 0xbd, 0x00, 0x7d, // xor ax, ax; mov es, ax; mov bp, 0x7d00: the text
		0xbb, 0x4f, 0x00, 0xb9, byte(len(text)), 0x00, // mov bx, 0x4f; mov cx, length: its colours
		0xba, 0x04, 0x02, 0xb8, 0x00, 0x13, 0xcd, 0x10, // mov dx, 0x0204; mov ax, 0x1300; int 0x10: write it at row 2
	})
}

// graphics sets a mode of 32 bits a pixel through the registers of QEMU's standard VGA, and paints its first rows orange.
func graphics(width, height uint16) []byte {
	register := func(index byte, value uint16) []byte {
		// mov dx, 0x1ce; mov ax, index; out dx, ax; inc dx; mov ax, value; out dx, ax
		return append(binary.LittleEndian.AppendUint16([]byte{0xba, 0xce, 0x01, 0xb8, index, 0, 0xef, 0x42, 0xb8}, value), 0xef)
	}
	return bootSector("", []byte{0xb8, 0x13, 0x00, 0xcd, 0x10}, // mov ax, 0x13; int 0x10: leave the text mode
		register(1, width), register(2, height), register(3, 32), register(4, 1), []byte{
			0xb8, 0x00, 0xa0, 0x8e, 0xc0, 0x31, 0xff, // mov ax, 0xa000; mov es, ax; xor di, di
			0x66, 0xb8, 0x10, 0x80, 0xf0, 0x00, // mov eax, 0xf08010
			0xb9, 0x00, 0x40, 0xfc, 0x66, 0xf3, 0xab, // mov cx, 0x4000; cld; rep stosd
		})
}

// qemu is a running emulator, with a VNC server on loopback that wants a password.
type qemu struct {
	t      *testing.T
	folder string

	mu       sync.Mutex
	commands io.Writer
	replies  *bufio.Scanner
}

// startQEMU returns once the boot sector has run. No viewer has connected by then.
func startQEMU(t *testing.T, sector []byte) *qemu {
	program, err := exec.LookPath("qemu-system-x86_64")
	if err != nil && os.Getenv("REQUIRE_QEMU") != "" {
		t.Fatalf("REQUIRE_QEMU is set: %v", err)
	} else if err != nil {
		t.Skip("this test needs qemu-system-x86_64, which Debian has in qemu-system-x86")
	}
	q, complaints := &qemu{t: t, folder: t.TempDir()}, &mcptest.Log{}
	q.must(os.WriteFile(filepath.Join(q.folder, "disk"), append(sector, make([]byte, 1<<20-len(sector))...), 0o600))
	command := exec.CommandContext(t.Context(), program, "-nodefaults", "-accel", "tcg", "-m", "32", "-vga", "std", "-display", "none",
		"-drive", "file=disk,format=raw", "-debugcon", "file:booted", "-vnc", "127.0.0.1:100,to=999,password=on", "-qmp", "stdio")
	command.Dir, command.Stderr = q.folder, complaints
	q.commands, err = command.StdinPipe()
	q.must(err)
	replies, err := command.StdoutPipe()
	q.must(err)
	q.replies = bufio.NewScanner(replies)
	q.must(command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // The end of the test's context has killed it.
	if _, err := q.run("qmp_capabilities", nil); err != nil {
		t.Fatalf("%v: %s", err, complaints)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if mark, _ := os.ReadFile(filepath.Join(q.folder, "booted")); len(mark) > 0 {
			return q
		}
	}
	t.Fatalf("the boot sector did not run: %s", complaints)
	return nil
}

func (q *qemu) must(err error) {
	q.t.Helper()
	if err != nil {
		q.t.Fatal(err)
	}
}

// run sends a command of QEMU's machine protocol.
func (q *qemu) run(command string, arguments map[string]string) (gjson.Result, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := json.MarshalWrite(q.commands, map[string]any{"execute": command, "arguments": arguments}); err != nil {
		return gjson.Result{}, err
	}
	for q.replies.Scan() {
		switch reply := gjson.Parse(q.replies.Text()); {
		case reply.Get("return").Exists():
			return reply.Get("return"), nil
		case reply.Get("error").Exists():
			return gjson.Result{}, fmt.Errorf("%s: %s", command, reply.Raw)
		}
	}
	return gjson.Result{}, errors.New("QEMU has ended")
}

// connect does what `qm vncproxy` does.
func (q *qemu) connect(password string) (net.Conn, error) {
	_, unset := q.run("set_password", map[string]string{"protocol": "vnc", "password": password})
	_, lasting := q.run("expire_password", map[string]string{"protocol": "vnc", "time": "+30"})
	server, unknown := q.run("query-vnc", nil)
	if err := errors.Join(unset, lasting, unknown); err != nil {
		return nil, err
	}
	return net.DialTimeout("tcp", "127.0.0.1:"+server.Get("service").Str, 10*time.Second)
}

// screendump is QEMU's own picture of the screen.
func (q *qemu) screendump() image.Image {
	_, err := q.run("screendump", map[string]string{"filename": "dump.png", "format": "png"})
	q.must(err)
	dump, err := os.ReadFile(filepath.Join(q.folder, "dump.png"))
	q.must(err)
	picture, err := png.Decode(bytes.NewReader(dump))
	q.must(err)
	return picture
}

// With -artifacts the pictures are kept.
func TestThePictureOfARealQEMUIsItsOwnScreendump(t *testing.T) {
	t.Parallel()
	for size, test := range map[string]struct {
		sector []byte
		// At a point there is a colour, which shows that the two pictures are not alike for being empty.
		at     image.Point
		colour color.RGBA
	}{
		"720x400": {bootError(), image.Pt(38, 34), color.RGBA{R: 0xa8, A: 0xff}},
		// QEMU works in strips of 16 pixels, of which this width is no multiple.
		"1368x768": {graphics(1368, 768), image.Pt(1367, 5), color.RGBA{R: 0xf0, G: 0x80, B: 0x10, A: 0xff}},
	} {
		t.Run(size, func(t *testing.T) {
			q := startQEMU(t, test.sector)
			result := mcptest.Start(t, showing(sim.Screen{Server: q.connect})).OK(screenshot, vm(100)).Want("screen", size).Omits("remark")
			picture := result.Picture()
			q.must(os.WriteFile(filepath.Join(t.ArtifactDir(), "screen.png"), result.Images[0].Data, 0o600))
			wantSamePicture(t, picture, q.screendump())
			if got := color.RGBAModel.Convert(picture.At(test.at.X, test.at.Y)); got != test.colour {
				t.Errorf("the pixel at %v is %v, want %v", test.at, got, test.colour)
			}
		})
	}
}

func TestARealQEMUKeepsItsViewerAndChecksThePassword(t *testing.T) {
	t.Parallel()
	q := startQEMU(t, bootError())
	person, err := q.connect("a-person")
	q.must(err)
	defer person.Close()
	q.must(person.SetDeadline(time.Now().Add(time.Minute)))
	_, err = rfb.Grab(person, "a-person")
	q.must(err)

	cluster := showing(sim.Screen{Server: q.connect})
	cluster.Guests[101].Screen.Server = func(string) (net.Conn, error) { return q.connect("another") }
	c := mcptest.Start(t, cluster)
	wantSamePicture(t, c.OK(screenshot, vm(100)).Picture(), q.screendump())
	c.Fails(screenshot, vm(101), "refused its one-time password")

	server, err := q.run("query-vnc", nil)
	q.must(err)
	if _, port, _ := net.SplitHostPort(person.LocalAddr().String()); !server.Get(`clients.#(service=="` + port + `")`).Exists() {
		t.Errorf("the person was thrown out: %s", server.Raw)
	}
}
