package sim

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"net"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Screen is what a VM shows, and how its VNC server behaves. The zero value is a text console after a clean boot.
type Screen struct {
	// Width and Height are 720 and 400 where they are zero.
	Width, Height int
	// Text is drawn in grey on black. Nil means boot messages and a login prompt; empty means a blanked screen.
	Text []string
	// Picture replaces the size and the text.
	Picture image.Image
	// Server replaces the imitation of QEMU. It gives a real VNC server the password, and connects to it.
	Server func(password string) (net.Conn, error)

	// Piece is the size of the websocket's messages, if they are to be smaller than usual.
	Piece int
	// Tile sends the screen as squares of this size, the last one first, in place of one rectangle.
	Tile int
	// Before is sent ahead of each update as it is, to stage any other message.
	Before []byte
	// FirstSize is what a viewer is told as it joins. The guest then changes its mode to the screen's size.
	FirstSize image.Point
	// CutAfter hangs up, and StallAfter falls silent, once so many bytes have been sent.
	CutAfter, StallAfter int
	// PasswordTaken has another console replace the password before each viewer has logged in.
	PasswordTaken bool
}

func (s Screen) size() image.Point {
	if s.Picture != nil {
		return s.Picture.Bounds().Size()
	}
	return image.Pt(cmp.Or(s.Width, 720), cmp.Or(s.Height, 400))
}

// Draw returns what the screen shows, for a test to compare with. It knows no guest, and so draws no boot messages for a nil Text.
func (s Screen) Draw() *image.RGBA {
	canvas := image.NewRGBA(image.Rectangle{Max: s.size()})
	if s.Picture != nil {
		draw.Draw(canvas, canvas.Rect, s.Picture, s.Picture.Bounds().Min, draw.Src)
		return canvas
	}
	draw.Draw(canvas, canvas.Rect, image.Black, image.Point{}, draw.Src)
	const margin, lineHeight = 4, 16
	grey, green := image.NewUniform(color.Gray{Y: 0xc0}), image.NewUniform(color.RGBA{R: 0x55, G: 0xff, B: 0x55, A: 0xff})
	for i, line := range s.Text {
		pen := font.Drawer{Dst: canvas, Src: grey, Face: basicfont.Face7x13, Dot: fixed.P(margin, (i+1)*lineHeight)}
		if rest, succeeded := strings.CutPrefix(line, unitStarted); succeeded {
			pen.Src = green
			pen.DrawString(unitStarted)
			pen.Src, line = grey, rest
		}
		pen.DrawString(line)
	}
	return canvas
}

const unitStarted = "[  OK  ]"

func (g *Guest) bootMessages() []string {
	return []string{
		"Loading the kernel and its initial ramdisk ...",
		fmt.Sprintf("[    0.000000] Booting %s with %s cores and %s MiB of memory", g.Name(), cmp.Or(g.Config["cores"], "1"), cmp.Or(g.Config["memory"], "512")),
		"[    1.482113] sda: sda1 sda14 sda15",
		"[    1.907550] Root file system found on sda1, and clean",
		"",
		unitStarted + " Mounted the local file systems.",
		unitStarted + " Started the journal.",
		unitStarted + " Brought up the network on eth0.",
		unitStarted + " Set the clock from the network.",
		unitStarted + " Started the SSH server.",
		unitStarted + " Reached the multi-user target.",
		"",
		"Simulated Linux on " + g.Name() + ", tty1",
		"",
		g.Name() + " login: _",
	}
}
