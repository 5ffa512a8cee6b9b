package client

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxReplyDepth bounds the nesting of a reply's data, since projection and redaction read a value once for each level.
// Proxmox's deepest replies, Ceph's and ZFS's trees, have about a dozen levels.
const MaxReplyDepth = 64

var errTooDeep = errors.New("too deep")

// skipShallow validates the next value of body, and refuses one that is too deep. It goes through a list row
// by row, so that counting brackets clears nearly every row without a second reading.
func skipShallow(decoder *jsontext.Decoder, body []byte) error {
	if decoder.PeekKind() != '[' {
		return skipWithin(decoder, body, MaxReplyDepth)
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		err = skipWithin(decoder, body, MaxReplyDepth-1)
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

func skipWithin(decoder *jsontext.Decoder, body []byte, levels int) error {
	start := decoder.InputOffset()
	value, err := decoder.ReadValue()
	if err != nil {
		// The decoder has a limit of its own, far above ours.
		value = bytes.TrimLeft(body[start:], valueLead)
	}
	if bytes.Count(value, []byte("{"))+bytes.Count(value, []byte("[")) <= levels {
		return err
	}
	for tokens := newDecoder(value); ; {
		if _, broken := tokens.ReadToken(); broken != nil || tokens.StackDepth() == 0 {
			return err
		}
		if tokens.StackDepth() > levels {
			return errTooDeep
		}
	}
}

// valueLead is what may stand between one token and the next value.
const valueLead = ":, \t\r\n"

// newDecoder reads text in place.
func newDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
