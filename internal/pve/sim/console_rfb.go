package sim

import (
	"bufio"
	"cmp"
	"crypto/des" //nolint:gosec // VNC's login is made of it.
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math/bits"
	"slices"
)

const (
	rfbGreeting     = "RFB 003.008\n"
	rfbPasswordAuth = 2
	rfbDesktopSize  = -223
)

// The messages of a VNC client.
const (
	rfbSetPixelFormat = 0
	rfbSetEncodings   = 2
	rfbRequestUpdate  = 3
	rfbKey            = 4
	rfbPointer        = 5
	rfbClipboard      = 6
)

type rfbPixelFormat struct {
	Bits, Depth, BigEndian, TrueColour uint8
	Max                                [3]uint16
	Shift                              [3]uint8
	_                                  [3]byte
}

// rfbServer imitates QEMU's VNC server for one viewer, in version 3.8 and with raw pixels in true colour.
type rfbServer struct {
	sim    *Sim
	in     io.Reader
	out    *bufio.Writer
	screen Screen
	viewer *Viewer
	// gone says that the connection is over, after which nothing is read or sent.
	gone bool

	format rfbPixelFormat
	// told is the size that the viewer knows of, and resizable says that it can be told another.
	told      image.Point
	resizable bool
}

func (s *Sim) serveRFB(in io.Reader, out io.Writer, screen Screen, viewer *Viewer) {
	if limit := cmp.Or(screen.CutAfter, screen.StallAfter); limit > 0 {
		out = &limitedWriter{out, limit}
	}
	server := &rfbServer{
		sim: s, in: in, out: bufio.NewWriterSize(out, maxSocketPayload), screen: screen, viewer: viewer,
		format: rfbPixelFormat{Bits: 32, Depth: 24, TrueColour: 1, Max: [3]uint16{255, 255, 255}, Shift: [3]uint8{16, 8, 0}},
		told:   cmp.Or(screen.FirstSize, screen.size()),
	}
	if server.logIn() {
		server.introduce()
		for !server.gone {
			server.handleMessage()
		}
	}
	if screen.StallAfter > 0 {
		_, _ = io.Copy(io.Discard, in) // It ends when the viewer gives up.
	}
}

// limitedWriter fails once it has passed so many bytes on.
type limitedWriter struct {
	to   io.Writer
	left int
}

func (w *limitedWriter) Write(data []byte) (int, error) {
	written, err := w.to.Write(data[:min(len(data), w.left)])
	if w.left -= written; w.left == 0 {
		return written, io.ErrClosedPipe
	}
	return written, err
}

// read first sends what has been written.
func (r *rfbServer) read(into ...any) {
	r.gone = r.gone || r.out.Flush() != nil
	for _, value := range into {
		r.gone = r.gone || binary.Read(r.in, binary.BigEndian, value) != nil
	}
}

func (r *rfbServer) write(values ...any) {
	for _, value := range values {
		r.gone = r.gone || binary.Write(r.out, binary.BigEndian, value) != nil
	}
}

func (r *rfbServer) note(change func(*Viewer)) { r.sim.View(func(*State) { change(r.viewer) }) }

func (r *rfbServer) logIn() bool {
	var (
		version             [len(rfbGreeting)]byte
		security            uint8
		challenge, response [16]byte
	)
	r.write([]byte(rfbGreeting))
	if r.read(&version); string(version[:]) != rfbGreeting {
		return false
	}
	r.write([]byte{1, rfbPasswordAuth})
	if r.read(&security); security == rfbPasswordAuth {
		_, _ = rand.Read(challenge[:]) // It never fails.
		r.write(challenge)
		r.read(&response)
		var password string
		r.sim.View(func(*State) { password = r.sim.consoles.passwords[r.viewer.Guest] })
		if provesPassword(response, challenge, password) {
			r.write(uint32(0))
			return true
		}
	}
	const reason = "Authentication failed\x00"
	r.write(uint32(1), uint32(len(reason)), []byte(reason))
	r.read()
	return false
}

func provesPassword(response, challenge [16]byte, password string) bool {
	key := make([]byte, 8)
	copy(key, password)
	cipher, err := des.NewCipher(each(key, bits.Reverse8)) //nolint:gosec // As above.
	if err != nil {
		return false
	}
	for block := range slices.Chunk(response[:], des.BlockSize) {
		cipher.Decrypt(block, block)
	}
	return response == challenge
}

func (r *rfbServer) introduce() {
	var shared uint8
	if r.read(&shared); !r.gone {
		r.note(func(v *Viewer) { v.Exclusive = shared == 0 })
	}
	name := fmt.Sprintf("QEMU (%d)", r.viewer.Guest)
	r.write(uint16(r.told.X), uint16(r.told.Y), r.format, uint32(len(name)), []byte(name))
}

func (r *rfbServer) handleMessage() {
	var kind uint8
	if r.read(&kind); r.gone {
		return
	}
	switch kind {
	case rfbSetPixelFormat:
		r.read(new([3]byte), &r.format)
		r.gone = r.gone || r.format.TrueColour == 0 || !slices.Contains([]uint8{8, 16, 32}, r.format.Bits)
	case rfbSetEncodings:
		var count uint16
		r.read(new(byte), &count)
		encodings := make([]int32, count)
		r.read(encodings)
		r.resizable = slices.Contains(encodings, rfbDesktopSize)
	case rfbRequestUpdate:
		var (
			incremental uint8
			at          [4]uint16
		)
		// The screen never changes, so a request for changes waits for ever.
		if r.read(&incremental, &at); incremental == 0 {
			r.sendUpdate(image.Rect(0, 0, int(at[2]), int(at[3])).Add(image.Pt(int(at[0]), int(at[1]))))
		}
	case rfbKey, rfbPointer, rfbClipboard:
		r.note(func(v *Viewer) { v.Inputs++ })
		rest := make([]byte, either(kind == rfbPointer, 5, 7))
		if r.read(rest); kind == rfbClipboard {
			r.read(make([]byte, min(binary.BigEndian.Uint32(rest[3:]), 1<<20)))
		}
	default:
		r.gone = true
	}
}

func (r *rfbServer) sendUpdate(wanted image.Rectangle) {
	header := func(part image.Rectangle, encoding int32) {
		r.write([4]uint16{uint16(part.Min.X), uint16(part.Min.Y), uint16(part.Dx()), uint16(part.Dy())}, encoding)
	}
	r.write(r.screen.Before)
	if size := r.screen.size(); size != r.told && r.resizable {
		r.told = size
		r.write(uint16(0), uint16(1))
		header(image.Rectangle{Max: size}, rfbDesktopSize)
		return
	}
	picture := r.screen.Draw()
	parts := tiles(wanted.Intersect(picture.Rect), r.screen.Tile)
	r.write(uint16(0), uint16(len(parts)))
	var row []byte
	for _, part := range slices.Backward(parts) {
		header(part, 0)
		for y := part.Min.Y; y < part.Max.Y && !r.gone; y++ {
			row = r.format.appendPixels(row[:0], picture.Pix[picture.PixOffset(part.Min.X, y):picture.PixOffset(part.Max.X, y)])
			r.write(row)
		}
	}
}

func tiles(whole image.Rectangle, edge int) (parts []image.Rectangle) {
	edge = cmp.Or(edge, max(whole.Dx(), whole.Dy()))
	for y := whole.Min.Y; y < whole.Max.Y; y += edge {
		for x := whole.Min.X; x < whole.Max.X; x += edge {
			parts = append(parts, image.Rect(x, y, x+edge, y+edge).Intersect(whole))
		}
	}
	return parts
}

// appendPixels turns RGBA pixels into the viewer's format.
func (f rfbPixelFormat) appendPixels(row, rgba []byte) []byte {
	for pixel := range slices.Chunk(rgba, 4) {
		var value uint32
		for channel := range f.Max {
			value |= uint32(pixel[channel]) * uint32(f.Max[channel]) / 255 << f.Shift[channel]
		}
		if f.BigEndian != 0 {
			value = bits.ReverseBytes32(value << (32 - f.Bits))
		}
		row = binary.LittleEndian.AppendUint32(row, value)[:len(row)+int(f.Bits)/8]
	}
	return row
}
