package sim

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	jsonType = "application/json;charset=UTF-8"
	// gzipAbove is the size past which a reply is compressed on request.
	gzipAbove = 1024
)

// cut says where a connection breaks.
type cut int

const (
	cutBeforeReply cut = iota + 1
	cutInBody
	stallInBody
)

// reply is an answer that is ready for the wire.
type reply struct {
	status      int
	reason      string // empty for the status's usual phrase
	contentType string
	header      http.Header
	body        []byte
	// stream writes a body of unknown length in place of body.
	stream func(io.Writer)
	// takeOver has the connection in place of a reply.
	takeOver http.HandlerFunc
	errors   map[string]string
	hold     time.Duration
	cut      cut
}

func encode(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// dataReply wraps what a handler returned.
func (s *Sim) dataReply(data any) reply {
	var members object
	switch data := data.(type) {
	case download:
		return reply{status: http.StatusOK, contentType: "text/plain", body: []byte(data)}
	case envelope:
		members = data
	default:
		members = object{"data": data}
	}
	body, err := encode(members)
	if err != nil {
		return s.errorReply(fail("%v", err))
	}
	return reply{status: http.StatusOK, contentType: jsonType, body: body}
}

func (s *Sim) errorReply(e *apiError) reply {
	out := reply{status: e.status, reason: firstLine(e.message), errors: e.params, hold: e.hold}
	switch {
	case e.body == jsonBody:
		members := object{"data": nil}
		if !s.oldHTTPServer {
			members["message"] = e.message
		}
		if e.params != nil {
			members["errors"] = e.params
		}
		out.body, _ = encode(members) // strings always encode
		out.contentType = jsonType
	case e.body == plainBody && !s.oldHTTPServer:
		out.body = []byte(e.message)
	}
	return out
}

func firstLine(text string) string {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// send writes the reply. An error, or the last request of a connection, closes it.
func (out reply) send(w http.ResponseWriter, r *http.Request, last bool) {
	if out.takeOver != nil {
		out.takeOver(w, r)
		return
	}
	header := w.Header()
	header.Set("Server", "pve-api-daemon/3.0")
	header.Set("Cache-Control", "max-age=0")
	header.Set("Pragma", "no-cache")
	if out.contentType != "" {
		header.Set("Content-Type", out.contentType)
	}
	maps.Copy(header, out.header)
	if len(out.body) > gzipAbove && header.Get("Content-Encoding") == "" && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		out.body = compress(out.body)
	}
	if out.stream == nil {
		header.Set("Content-Length", strconv.Itoa(len(out.body)))
	}
	ownStatusLine := out.reason != "" || out.status >= http.StatusBadRequest
	header.Set("Connection", either(last || ownStatusLine, "close", "Keep-Alive"))

	control := http.NewResponseController(w)
	switch {
	case out.cut == cutBeforeReply:
		reset(control)
	case out.cut != 0:
		w.WriteHeader(out.status)
		_, _ = w.Write(out.body[:len(out.body)/2])
		_ = control.Flush()
		if out.cut == stallInBody {
			<-r.Context().Done()
		} else {
			pause(r.Context(), 20*time.Millisecond) // a reset may discard what the client has not read
		}
		reset(control)
	case ownStatusLine && out.sendRaw(control, header):
	case out.stream != nil:
		out.stream(w)
	default:
		w.WriteHeader(out.status)
		_, _ = w.Write(out.body) // a client that has left is not our fault
	}
}

// sendRaw writes the status line itself, since net/http cannot set a reason phrase.
func (out reply) sendRaw(control *http.ResponseController, header http.Header) bool {
	conn, buffer, err := control.Hijack()
	if err != nil {
		return false
	}
	_, _ = fmt.Fprintf(buffer, "HTTP/1.1 %d %s\r\n", out.status, cmp.Or(out.reason, http.StatusText(out.status)))
	_ = header.Write(buffer)
	_, _ = buffer.WriteString("\r\n")
	_, _ = buffer.Write(out.body)
	_ = buffer.Flush()
	_ = conn.Close()
	return true
}

// reset breaks the connection with a TCP reset.
func reset(control *http.ResponseController) {
	conn, _, err := control.Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if ours, ok := conn.(*connection); ok {
		if tcp, ok := ours.Conn.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0)
		}
	}
	_ = conn.Close()
}

// compressors are kept since each holds about a megabyte.
var compressors sync.Pool

func compress(body []byte) []byte {
	var packed bytes.Buffer
	w, ok := compressors.Get().(*gzip.Writer)
	if !ok {
		w, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	}
	defer compressors.Put(w)
	w.Reset(&packed)
	_, _ = w.Write(body) // a buffer takes everything
	_ = w.Close()
	return packed.Bytes()
}
