package client

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
)

// MaxReplyBytes bounds a reply, after decompression. A list of 10,000 resources takes about a quarter of it.
const MaxReplyBytes = 16 << 20

const maxErrorBytes = 64 << 10

// readReply returns an *Error for what the server said, and any other error for a connection that broke.
// Before it holds more than a small reply it calls reserve, once, with the most that the body may take.
func readReply(dialect *Dialect, response *http.Response, reserve func(size int64) error) ([]byte, error) {
	packed := strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip")
	if response.StatusCode != http.StatusOK {
		// The status line says enough where the body breaks off.
		text, _ := readAtMost(response.Body, packed, maxErrorBytes)
		return nil, statusFailure(dialect, response, text)
	}
	if !packed && response.ContentLength >= 0 {
		return readExactly(response.Body, response.ContentLength, reserve)
	}
	head, err := readAtMost(response.Body, false, smallReplyBytes+1)
	switch {
	case err != nil:
		return nil, err
	case len(head) > smallReplyBytes:
		return readOfUnknownSize(io.MultiReader(bytes.NewReader(head), response.Body), packed, reserve)
	case packed:
		return unpack(head, reserve)
	}
	return head, nil
}

func readExactly(body io.Reader, size int64, reserve func(int64) error) ([]byte, error) {
	if size > MaxReplyBytes {
		return nil, &Error{Kind: KindTooLarge}
	}
	if size > smallReplyBytes {
		if err := reserve(size); err != nil {
			return nil, err
		}
	}
	data := make([]byte, size)
	_, err := io.ReadFull(body, data)
	return data, err
}

// unpack is for a body that has arrived whole, as nearly all of Proxmox's packed ones do. It measures first,
// so that it reserves no more than it needs, and nothing while it waits for the network.
func unpack(packed []byte, reserve func(int64) error) ([]byte, error) {
	body, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(body, MaxReplyBytes+1))
	if err != nil {
		return nil, err
	}
	if err := body.Reset(bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	return readExactly(body, size, reserve)
}

func readOfUnknownSize(body io.Reader, packed bool, reserve func(int64) error) ([]byte, error) {
	if err := reserve(MaxReplyBytes); err != nil {
		return nil, err
	}
	data, err := readAtMost(body, packed, MaxReplyBytes+1)
	if len(data) > MaxReplyBytes {
		return nil, &Error{Kind: KindTooLarge}
	}
	return data, err
}

func readAtMost(body io.Reader, packed bool, limit int64) (_ []byte, err error) {
	if packed {
		if body, err = gzip.NewReader(body); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(body, limit))
}
