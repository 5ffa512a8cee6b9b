package pve

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"
)

// MaxReplyBytes bounds a reply, after decompression. The list of 10,000 guests takes about a quarter of it.
const MaxReplyBytes = 16 << 20

const (
	maxErrorBytes = 64 << 10
	chunkBytes    = 32 << 10
	// smallReplyBytes is what any request may read without asking largeReplies.
	smallReplyBytes = 4 * chunkBytes
)

var (
	// largeReplies bounds the bytes being read at once, over all clusters, so that many oversized replies cost as much as one.
	largeReplies = semaphore.NewWeighted(MaxReplyBytes)
	chunks       = sync.Pool{New: func() any { return new([chunkBytes]byte) }}
)

// readReply returns an *Error for what the server said, and any other error for a connection that broke.
func readReply(ctx context.Context, response *http.Response, raw bool) (Reply, error) {
	body, length, err := decompressed(response)
	if response.StatusCode != http.StatusOK {
		var text []byte
		if err == nil {
			// The status line says enough where the body breaks off.
			text, _ = io.ReadAll(io.LimitReader(body, maxErrorBytes))
		}
		return Reply{}, statusFailure(response, text)
	}
	if err != nil {
		return Reply{}, err
	}
	var data []byte
	if length >= 0 {
		data, err = readKnown(ctx, body, length)
	} else {
		data, err = readUnknown(ctx, body)
	}
	if err != nil || raw {
		return Reply{Data: data}, err
	}
	return parseEnvelope(data)
}

// decompressed returns a length of -1 where it is not known.
func decompressed(response *http.Response) (io.Reader, int64, error) {
	if !strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		return response.Body, response.ContentLength, nil
	}
	body, err := gzip.NewReader(response.Body)
	return body, -1, err
}

func readKnown(ctx context.Context, body io.Reader, length int64) ([]byte, error) {
	if length > MaxReplyBytes {
		return nil, &Error{Kind: KindTooLarge}
	}
	if length > smallReplyBytes {
		if err := largeReplies.Acquire(ctx, length); err != nil {
			return nil, err
		}
		defer largeReplies.Release(length)
	}
	if err := shareOf(ctx).take(ctx, length); err != nil {
		return nil, err
	}
	data := make([]byte, length)
	_, err := io.ReadFull(body, data)
	return data, err
}

// readUnknown collects the body in reused chunks, so that one that proves too large leaves no garbage.
func readUnknown(ctx context.Context, body io.Reader) ([]byte, error) {
	var parts [][]byte
	large := false
	defer func() {
		for _, part := range parts {
			chunks.Put((*[chunkBytes]byte)(part[:chunkBytes]))
		}
		if large {
			largeReplies.Release(MaxReplyBytes)
		}
	}()
	for size := 0; ; {
		if size%chunkBytes == 0 && size/chunkBytes == len(parts) {
			if size == smallReplyBytes {
				if err := largeReplies.Acquire(ctx, MaxReplyBytes); err != nil {
					return nil, err
				}
				large = true
			}
			parts = append(parts, chunks.Get().(*[chunkBytes]byte)[:0])
		}
		last := &parts[len(parts)-1]
		n, err := body.Read((*last)[len(*last):chunkBytes])
		*last, size = (*last)[:len(*last)+n], size+n
		switch {
		case size > MaxReplyBytes:
			return nil, &Error{Kind: KindTooLarge}
		case errors.Is(err, io.EOF):
			if err := shareOf(ctx).take(ctx, int64(size)); err != nil {
				return nil, err
			}
			return bytes.Join(parts, nil), nil
		case err != nil:
			return nil, err
		}
	}
}

// parseEnvelope validates the body in one pass. Reply.Data is a part of it, not a copy.
func parseEnvelope(body []byte) (Reply, error) {
	if !utf8.Valid(body) {
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	if isPage(bytes.TrimSpace(body)) {
		return Reply{}, &Error{Kind: KindBadReply, Message: "it is not the API's JSON but a web page, such as a gateway's login", addressAtFault: true}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return Reply{}, &Error{Kind: KindBadReply, Message: "it is not the API's JSON", addressAtFault: true}
	}
	reply, err := readMembers(body)
	if errors.Is(err, errTooDeep) {
		return Reply{}, &Error{Kind: KindBadReply, Message: fmt.Sprintf("its data is more than %d levels deep", MaxReplyDepth)}
	}
	if err != nil {
		return Reply{}, &Error{Kind: KindBadReply, Message: "its JSON is cut off or malformed", addressAtFault: true, transient: true}
	}
	return reply, nil
}

func readMembers(body []byte) (Reply, error) {
	reply := Reply{Data: jsontext.Value("null")}
	decoder := newDecoder(body)
	if _, err := decoder.ReadToken(); err != nil {
		return Reply{}, err
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return Reply{}, err
		}
		if token.Kind() == '}' {
			break
		}
		name, start := token.String(), decoder.InputOffset()
		if err := skipShallow(decoder, body); err != nil {
			return Reply{}, err
		}
		end := decoder.InputOffset()
		switch value := bytes.TrimLeft(body[start:end:end], valueLead); name {
		case "data":
			reply.Data = value
		case "total":
			reply.Total = int(integerOf(value))
		case "changes":
			reply.Changes = textOf(value)
		case "message":
			reply.Message = textOf(value)
		}
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return Reply{}, errors.New("text follows the envelope")
	}
	return reply, nil
}
