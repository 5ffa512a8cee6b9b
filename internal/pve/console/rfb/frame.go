package rfb

import (
	"errors"
	"fmt"
	"image"
)

const (
	// MaxPixels is a little more than the widest 4K screen, 4096x2160. A frame of that size takes 36 MiB.
	MaxPixels = 4096 * 2304
	// maxResizes is ample for a guest that boots, and changes its mode once or twice.
	maxResizes = 4
	// maxRepaints bounds the pixels of one size that are read, in whole screens.
	maxRepaints = 3
	// maxClipboard is the most that QEMU passes on.
	maxClipboard = 1 << 20

	bytesPerPixel = 4
	opaque        = 0xff
)

// The messages that are sent.
const (
	setPixelFormat = 0
	setEncodings   = 2
	requestUpdate  = 3
)

// The messages that a server may send unasked.
const (
	update    = 0
	colourMap = 1
	bell      = 2
	cutText   = 3
)

// The encodings that are asked for. Without desktopSize, QEMU would crop a screen that grows.
const (
	raw         = 0
	desktopSize = -223
)

type pixelFormat struct {
	BitsPerPixel, Depth, BigEndian, TrueColour uint8
	Max                                        [3]uint16
	Shift                                      [3]uint8
	_                                          [3]byte
}

type area struct{ X, Y, Width, Height uint16 }

// canvas is a frame under way. A pixel that has not come yet is transparent.
type canvas struct {
	*image.RGBA
	row []byte
	// missing counts the transparent pixels, and received all that came, repeated ones too.
	missing, received int
	resizes           int
}

func (c *canvas) pixels() int { return c.Rect.Dx() * c.Rect.Dy() }

func (c *canvas) resize(size image.Point) error {
	switch pixels := int64(size.X) * int64(size.Y); {
	case pixels == 0:
		return errors.New("the console reports an empty screen")
	case pixels > MaxPixels:
		return fmt.Errorf("the screen of %dx%d is too large: the limit is as many pixels as 4096x2304 has; lower the guest's resolution", size.X, size.Y)
	case c.resizes > maxResizes:
		return errors.New("the screen keeps changing its size; try again in a moment")
	}
	// One that shrinks uses the same memory again.
	var memory []byte
	if c.RGBA != nil {
		memory = c.Pix[:0]
	}
	c.missing, c.received, c.resizes = size.X*size.Y, 0, c.resizes+1
	c.RGBA = &image.RGBA{Stride: size.X * bytesPerPixel, Rect: image.Rectangle{Max: size}}
	if need := c.missing * bytesPerPixel; need <= cap(memory) {
		c.Pix = memory[:need]
		clear(c.Pix)
	} else {
		c.Pix = make([]byte, need)
	}
	c.row = make([]byte, c.Stride)
	return nil
}

// frame asks for the whole screen until it has every pixel.
func (v *viewer) frame(size image.Point) (*image.RGBA, error) {
	var screen canvas
	if err := screen.resize(size); err != nil {
		return nil, err
	}
	// Red, green, blue and a spare byte are the order of image.RGBA.
	v.send(struct {
		Type uint8
		_    [3]byte
		pixelFormat
	}{Type: setPixelFormat, pixelFormat: pixelFormat{BitsPerPixel: 32, Depth: 24, TrueColour: 1, Max: [3]uint16{255, 255, 255}, Shift: [3]uint8{0, 8, 16}}})
	v.send(struct {
		Type, _   uint8
		Count     uint16
		Encodings [2]int32
	}{Type: setEncodings, Count: 2, Encodings: [2]int32{raw, desktopSize}})
	for screen.missing > 0 {
		v.send(struct {
			Type, Incremental uint8
			area
		}{Type: requestUpdate, area: area{Width: uint16(screen.Rect.Dx()), Height: uint16(screen.Rect.Dy())}})
		err := v.awaitUpdate()
		if err == nil {
			err = v.readUpdate(&screen)
		}
		if v.broken {
			return nil, fmt.Errorf("the frame was cut off: the console hung up after %d%% of it; try again", 100*(screen.pixels()-screen.missing)/screen.pixels())
		} else if err != nil {
			return nil, err
		}
	}
	return screen.RGBA, nil
}

// awaitUpdate passes over the other messages. The guest's clipboard is among them, and is never looked at.
func (v *viewer) awaitUpdate() error {
	for {
		switch kind := receive[uint8](v); kind {
		case update:
			return nil
		case bell:
		case colourMap:
			v.skip(3)
			v.skip(6 * int(receive[uint16](v)))
		case cutText:
			v.skip(3)
			length := receive[uint32](v)
			if length > maxClipboard {
				return errors.New("the console sent a clipboard of more than 1 MiB")
			}
			v.skip(int(length))
		default:
			return fmt.Errorf("the console sent a message of the unknown type %d", kind)
		}
	}
}

func (v *viewer) readUpdate(screen *canvas) error {
	v.skip(1)
	for range receive[uint16](v) {
		at, encoding := receive[area](v), receive[int32](v)
		var err error
		switch {
		case v.broken:
			return nil
		case encoding == raw:
			err = v.paint(screen, image.Rect(0, 0, int(at.Width), int(at.Height)).Add(image.Pt(int(at.X), int(at.Y))))
		case encoding == desktopSize:
			err = screen.resize(image.Pt(int(at.Width), int(at.Height)))
		default:
			err = fmt.Errorf("the console sent the encoding %d, which was not asked for", encoding)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *viewer) paint(screen *canvas, part image.Rectangle) error {
	switch {
	case part.Empty():
		return nil
	case !part.In(screen.Rect):
		return errors.New("the console sent pixels that lie outside its screen")
	}
	if screen.received += part.Dx() * part.Dy(); screen.received > maxRepaints*screen.pixels() {
		return errors.New("the console sends the same pixels again and again, and never the whole screen")
	}
	row := screen.row[:part.Dx()*bytesPerPixel]
	for y := part.Min.Y; y < part.Max.Y; y++ {
		if v.fill(row); v.broken {
			break
		}
		painted := screen.Pix[screen.PixOffset(part.Min.X, y):]
		for alpha := bytesPerPixel - 1; alpha < len(row); alpha += bytesPerPixel {
			if row[alpha] = opaque; painted[alpha] != opaque {
				screen.missing--
			}
		}
		copy(painted, row)
	}
	return nil
}
