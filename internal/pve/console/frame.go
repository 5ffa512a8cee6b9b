package console

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const (
	// longestEdge is about what models take without scaling a picture themselves.
	longestEdge = 1568
	// maxPNGBytes make a megabyte in base64. A console or a plain desktop needs a fraction of that, and a photograph more.
	maxPNGBytes = 750_000
)

// Frame is a screen at one moment. As JSON it describes the picture, and does not hold it.
type Frame struct {
	// Screen is the size that the guest draws, and Picture that of Image.
	Screen  Size `json:"screen"`
	Picture Size `json:"picture"`
	// Remark is empty unless the screen is all one colour.
	Remark string `json:"remark,omitempty"`
	// Image is a PNG.
	Image tool.Image `json:"-"`
}

// Size is in pixels. As JSON it is a text such as 720x400.
type Size struct{ Width, Height int }

// MarshalText implements encoding.TextMarshaler.
func (s Size) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%dx%d", s.Width, s.Height), nil }

func sizeOf(picture image.Image) Size { return Size{picture.Bounds().Dx(), picture.Bounds().Dy()} }

// frameOf scales a screen down until it is within both limits.
func frameOf(screen *image.RGBA) (Frame, error) {
	frame := Frame{Screen: sizeOf(screen), Remark: remarkOn(screen)}
	factor := longestEdge / float64(max(frame.Screen.Width, frame.Screen.Height))
	var encoded bytes.Buffer
	for picture := scaled(screen, factor); ; picture = scaled(picture, factor) {
		encoded.Reset()
		if err := png.Encode(&encoded, picture); err != nil {
			return Frame{}, err
		}
		if encoded.Len() <= maxPNGBytes {
			frame.Picture, frame.Image = sizeOf(picture), tool.Image{MIMEType: "image/png", Data: bytes.Clone(encoded.Bytes())}
			return frame, nil
		}
		// The bytes go roughly by the area, and the margin spares a further round.
		factor = 0.92 * math.Sqrt(maxPNGBytes/float64(encoded.Len()))
	}
}

// scaled never enlarges.
func scaled(source *image.RGBA, factor float64) *image.RGBA {
	if factor >= 1 {
		return source
	}
	width, height := float64(source.Rect.Dx()), float64(source.Rect.Dy())
	newWidth, newHeight := max(1, math.Round(width*factor)), max(1, math.Round(height*factor))
	target := image.NewRGBA(image.Rect(0, 0, int(newWidth), int(newHeight)))
	// Scale gives the same picture, but for a 4K screen it takes a buffer of 100 MiB. ApproxBiLinear would drop thin strokes of text.
	draw.BiLinear.Transform(target, f64.Aff3{newWidth / width, 0, 0, 0, newHeight / height, 0}, source, source.Rect, draw.Src, nil)
	return target
}

func remarkOn(screen *image.RGBA) string {
	// Where each pixel equals the one after it, all are alike.
	const pixel = 4
	if !bytes.Equal(screen.Pix[pixel:], screen.Pix[:len(screen.Pix)-pixel]) {
		return ""
	}
	colour := screen.RGBAAt(0, 0)
	return fmt.Sprintf("the screen is all one colour (#%02x%02x%02x): the guest may have blanked it to save power, or has drawn nothing yet, so this says nothing of its health",
		colour.R, colour.G, colour.B)
}
