// Package rfb reads one frame from a VNC server, in the protocol of RFC 6143. It has no means to send a key, a pointer's move or a clipboard.
package rfb

import (
	"bufio"
	"crypto/des" //nolint:gosec // The protocol demands it, inside a connection that TLS protects.
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"
	"slices"
)

const (
	version = "RFB 003.008\n"
	// passwordSecurity is the RFC's "VNC Authentication", the only kind that Proxmox starts QEMU with.
	passwordSecurity = 2
	// shareDesktop leaves the other viewers connected.
	shareDesktop = 1
	// maxText bounds a reason for a refusal, and a desktop's name.
	maxText = 1024
)

var (
	// ErrNoGreeting says that the stream ended before any VNC server spoke.
	ErrNoGreeting = errors.New("the console hung up before it had said anything")
	// ErrPassword says that the server did not take the password.
	ErrPassword = errors.New("the console refused its one-time password")
)

// viewer is the client's end of one connection. After its first failure it reads zeros and sends nothing, so a message is checked once.
type viewer struct {
	in  *bufio.Reader
	out io.Writer
	// broken says that the stream has ended or failed. Why is for its owner to say.
	broken bool
}

// Grab logs in and returns the whole screen, which has at most MaxPixels. The caller bounds the time by ending the stream.
func Grab(stream io.ReadWriter, password string) (*image.RGBA, error) {
	v := &viewer{in: bufio.NewReaderSize(stream, 64<<10), out: stream}
	if err := v.greet(); err != nil {
		return nil, err
	}
	err := v.logIn(password)
	if v.broken {
		return nil, errors.New("the console hung up during the login")
	} else if err != nil {
		return nil, err
	}
	size, err := v.join()
	if err != nil {
		return nil, err
	}
	return v.frame(size)
}

func (v *viewer) greet() error {
	greeting := receive[[len(version)]byte](v)
	if v.broken {
		return ErrNoGreeting
	}
	// A server names the newest version that it speaks, and the digits have a fixed width.
	if said := string(greeting[:]); said[:4] != version[:4] || said < version {
		return errors.New("the console does not speak VNC 3.8")
	}
	v.send([]byte(version))
	return nil
}

func (v *viewer) logIn(password string) error {
	offered := make([]byte, receive[uint8](v))
	v.fill(offered)
	switch {
	case len(offered) == 0:
		return fmt.Errorf("the console turned the connection down: %s", v.text())
	case !slices.Contains(offered, passwordSecurity):
		return fmt.Errorf("the console asks for no password but for the VNC security types %v, so the VM's args may have changed its VNC server", offered)
	}
	v.send(uint8(passwordSecurity))
	response, err := answer(receive[[16]byte](v), password)
	if err != nil {
		return err
	}
	if v.send(response); receive[uint32](v) != 0 {
		return ErrPassword
	}
	return nil
}

// answer encrypts the challenge with the password's first eight bytes. Every VNC server mirrors their bits, though the RFC does not say so.
func answer(challenge [16]byte, password string) (response [16]byte, err error) {
	var key [des.BlockSize]byte
	for i := range copy(key[:], password) {
		key[i] = bits.Reverse8(key[i])
	}
	cipher, err := des.NewCipher(key[:]) //nolint:gosec // As above.
	if err != nil {
		return response, fmt.Errorf("VNC's login needs DES: %w", err)
	}
	cipher.Encrypt(response[:des.BlockSize], challenge[:des.BlockSize])
	cipher.Encrypt(response[des.BlockSize:], challenge[des.BlockSize:])
	return response, nil
}

// join returns the screen's size.
func (v *viewer) join() (image.Point, error) {
	v.send(uint8(shareDesktop))
	screen := receive[struct {
		Width, Height uint16
		_             pixelFormat
		NameLength    uint32
	}](v)
	if screen.NameLength > maxText {
		return image.Point{}, errors.New("the console's description of its screen is malformed")
	}
	if v.skip(int(screen.NameLength)); v.broken {
		return image.Point{}, errors.New("the console hung up before it had described its screen")
	}
	return image.Pt(int(screen.Width), int(screen.Height)), nil
}

// receive reads a value of fixed size.
func receive[T any](v *viewer) (value T) {
	v.broken = v.broken || binary.Read(v.in, binary.BigEndian, &value) != nil
	return value
}

func (v *viewer) fill(into []byte) {
	if !v.broken {
		_, err := io.ReadFull(v.in, into)
		v.broken = err != nil
	}
}

func (v *viewer) skip(count int) {
	if !v.broken {
		_, err := v.in.Discard(count)
		v.broken = err != nil
	}
}

// text reads the beginning of a string that follows its length.
func (v *viewer) text() string {
	text := make([]byte, min(receive[uint32](v), maxText))
	v.fill(text)
	return string(text)
}

// send writes a message of fixed size in one piece.
func (v *viewer) send(message any) {
	v.broken = v.broken || binary.Write(v.out, binary.BigEndian, message) != nil
}
