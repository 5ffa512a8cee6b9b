package rfb

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

// session is all that a server sends for a screen of two pixels.
const session = version + "\x01\x02" + "sixteen byte key" + "\x00\x00\x00\x00" +
	"\x00\x02\x00\x01" + "its pixel format" + "\x00\x00\x00\x02vm" +
	"\x02" + "\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x02\x00\x01\x00\x00\x00\x00" + "abc\x00def\x00"

type recording struct {
	io.Reader
	io.Writer
}

func TestOnlyAWholeSessionGivesAFrame(t *testing.T) {
	for end := range len(session) {
		if _, err := Grab(recording{strings.NewReader(session[:end]), io.Discard}, "password"); err == nil || !strings.Contains(err.Error(), "hung up") {
			t.Errorf("cut after %d bytes: %v", end, err)
		}
	}
	screen, err := Grab(recording{strings.NewReader(session), io.Discard}, "password")
	if err != nil || string(screen.Pix) != "abc\xffdef\xff" {
		t.Errorf("got %v, %v", screen, err)
	}
}

func TestAServerOfAnotherKindIsTurnedDown(t *testing.T) {
	for said, want := range map[string]string{
		"SSH-2.0-OpenSSH\r\n":                   "does not speak VNC 3.8",
		"RFB 003.003\n":                         "does not speak VNC 3.8",
		version + "\x01\x01":                    "security types [1]",
		version + "\x00\x00\x00\x00\x04busy":    "turned the connection down: busy",
		session[:54] + "\xff\xff\xff\xff" + "v": "malformed",
	} {
		if _, err := Grab(recording{strings.NewReader(said), io.Discard}, "password"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", said, err, want)
		}
	}
}

func FuzzGrab(f *testing.F) {
	f.Add([]byte(session))
	f.Fuzz(func(t *testing.T, said []byte) {
		screen, err := Grab(recording{bytes.NewReader(said), io.Discard}, "password")
		if err == nil && (!screen.Opaque() || len(screen.Pix) > len(said)) {
			t.Errorf("a frame of %v holds pixels that never came", screen.Rect)
		}
	})
}
