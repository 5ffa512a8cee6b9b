package sim

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// FaultKind is a way for a request to go wrong.
type FaultKind string

// Faults that keep the request from having any effect.
const (
	// Stall never answers.
	Stall FaultKind = "stall"
	// Reset breaks the connection before any reply.
	Reset FaultKind = "reset"
	// Unreachable answers 595, and Timeout 596.
	Unreachable FaultKind = "595"
	Timeout     FaultKind = "596"
	// BadGateway answers 502 with a proxy's HTML page.
	BadGateway FaultKind = "html-502"
	// ExpiredTicket voids every ticket and answers 401, to a token too. It spares logins.
	ExpiredTicket FaultKind = "expired-ticket"
	// LostQuorum refuses a write for want of quorum. Reads work, as they do on a real node.
	LostQuorum FaultKind = "lost-quorum"
	// Canned answers with Status, Reason, Header and Body, before any check.
	Canned FaultKind = "canned"
	// Refuse answers with Status (500 if zero) and Reason as a handler's error.
	Refuse FaultKind = "refuse"
	// EchoCredentials answers with an error (Status, or 500) that quotes the request's credentials and parameters.
	EchoCredentials FaultKind = "echo-credentials"
	// FailTask makes the task that the request starts write Log and end with Reason.
	// Where Reason begins with "WARNINGS:" the task does its work all the same.
	FailTask FaultKind = "fail-task"
)

// Faults that strike after the request has taken effect.
const (
	ResetAfterEffect   FaultKind = "reset-after-effect"
	TimeoutAfterEffect FaultKind = "596-after-effect"
	// ResetInBody and StallInBody send half of the body that they announce.
	ResetInBody FaultKind = "reset-in-body"
	StallInBody FaultKind = "stall-in-body"
	// CutJSON sends half of the JSON as if it were all.
	CutJSON FaultKind = "cut-json"
	// HugeBody streams 200 MB of valid JSON. GzipBomb packs a gigabyte of it into about a megabyte.
	HugeBody FaultKind = "huge-body"
	GzipBomb FaultKind = "gzip-bomb"
	// QuotedNumbers turns every number into a string.
	QuotedNumbers FaultKind = "quoted-numbers"
	// MissingFields drops Fields from every object of the data, and NullFields sets them to null.
	MissingFields FaultKind = "missing-fields"
	NullFields    FaultKind = "null-fields"
)

// Fault is a planted failure. Without a Kind it only applies Delay, Change and Hold.
type Fault struct {
	Kind FaultKind
	// Method is empty for any.
	Method string
	// Path is empty for any, an operation's path (/nodes/{node}/status), or a concrete
	// one in which * stands for part of a segment.
	Path string
	// Skip lets so many matching requests pass first. Count is how many it then meets; zero is all.
	Skip, Count int
	// Delay passes, in real time, before the request is handled.
	Delay time.Duration
	// Change runs just before the request is handled, to stage a race.
	Change func(*State)
	// Hold runs between a request's handling and its reply, which waits for it. The context ends when the client leaves.
	Hold func(context.Context)

	Status int
	Reason string
	Header http.Header
	Body   string
	Log    []string
	// Fields is empty for all.
	Fields []string
}

// Inject plants faults. A request meets the first that matches it.
func (s *Sim) Inject(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range faults {
		s.faults = append(s.faults, &f)
	}
}

// ClearFaults removes all planted faults.
func (s *Sim) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (f *Fault) matches(x *exchange) bool {
	if f.Method != "" && f.Method != x.Method || f.Kind == ExpiredTicket && x.Operation == loginOperation {
		return false
	}
	matched, _ := path.Match(f.Path, x.Path) // a broken pattern matches nothing
	return f.Path == "" || matched || x.op != nil && x.op.Path == f.Path
}

func (s *Sim) takeFault(x *exchange) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.faults {
		if !f.matches(x) {
			continue
		}
		if f.Skip > 0 {
			f.Skip--
			continue
		}
		if f.Count--; f.Count == 0 {
			s.faults = without(s.faults, f)
		}
		x.Fault = f.Kind
		return new(*f)
	}
	return nil
}

func (s *Sim) answerWithFault(x *exchange) reply {
	f := x.fault
	pause(x.http.Context(), f.Delay) // Proxmox goes on whether or not the client waits
	if f.Change != nil {
		s.Update(f.Change)
	}
	if f.Hold != nil {
		defer f.Hold(x.http.Context())
	}
	errorStatus := cmp.Or(f.Status, http.StatusInternalServerError)
	switch f.Kind {
	case Stall:
		return reply{hold: math.MaxInt64}
	case Reset:
		return reply{cut: cutBeforeReply}
	case Unreachable:
		return s.errorReply(nodeUnreachable())
	case Timeout:
		return s.errorReply(nodeTimeout(0))
	case BadGateway:
		page := "<!DOCTYPE html>\n<html>\n<head><title>502 Bad Gateway</title></head>\n<body><h1>502 Bad Gateway</h1></body>\n</html>\n"
		return reply{status: http.StatusBadGateway, contentType: "text/html", body: []byte(page)}
	case ExpiredTicket:
		s.ExpireTickets()
		return s.errorReply(unauthorized(authenticationFailed))
	case Canned:
		return reply{status: cmp.Or(f.Status, http.StatusOK), reason: f.Reason, contentType: jsonType, header: f.Header, body: []byte(f.Body)}
	case Refuse:
		return s.errorReply(&apiError{status: errorStatus, message: f.Reason + "\n"})
	case EchoCredentials:
		return s.errorReply(echo(x, errorStatus))
	default:
		return s.spoil(s.answer(x), f)
	}
}

func echo(x *exchange, status int) *apiError {
	quoted := []string{x.Header.Get("Authorization"), x.Header.Get("Cookie"), x.Header.Get(csrfHeader)}
	params := map[string]string{}
	for name := range x.Params {
		quoted = append(quoted, name+"="+x.Params.Get(name))
		params[name] = "rejected '" + x.Params.Get(name) + "'"
	}
	slices.Sort(quoted)
	return &apiError{status: status, message: "cannot handle request: " + strings.Join(without(quoted, ""), " ") + "\n", params: params}
}

// spoil damages the reply to a request that has been handled.
func (s *Sim) spoil(out reply, f *Fault) reply {
	switch f.Kind {
	case ResetAfterEffect:
		out.cut = cutBeforeReply
	case TimeoutAfterEffect:
		out = s.errorReply(nodeTimeout(0))
	case ResetInBody:
		out.cut = cutInBody
	case StallInBody:
		out.cut = stallInBody
	case CutJSON:
		out.body = out.body[:len(out.body)/2]
	case HugeBody:
		out = endlessList(200, func(part []byte) []byte { return part })
	case GzipBomb:
		out = endlessList(1000, compress) // gzip members may follow one another
		out.header = http.Header{"Content-Encoding": {"gzip"}}
	case QuotedNumbers, MissingFields, NullFields:
		var members map[string]jsontext.Value
		if out.status == http.StatusOK && json.Unmarshal(out.body, &members) == nil {
			for name, value := range members {
				members[name] = f.rewrite(value)
			}
			out.body, _ = encode(members) // made of valid JSON
		}
	default: // the other kinds act before or inside the handler
	}
	return out
}

// endlessList streams a list of rows, a megabyte at a time, until the client leaves.
func endlessList(megabytes int, pack func([]byte) []byte) reply {
	const row = `{"vmid":100,"type":"qemu","node":"pve1","status":"stopped"},`
	return reply{status: http.StatusOK, contentType: jsonType, stream: func(w io.Writer) {
		rows := pack(bytes.Repeat([]byte(row), 1_000_000/len(row)+1))
		parts := slices.Concat([][]byte{pack([]byte(`{"data":[`))}, slices.Repeat([][]byte{rows}, megabytes), [][]byte{pack([]byte(`{}]}`))})
		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return
			}
		}
	}}
}

// rewrite applies QuotedNumbers, MissingFields or NullFields at every depth of a valid value.
func (f *Fault) rewrite(value jsontext.Value) jsontext.Value {
	switch value.Kind() {
	case '0':
		if f.Kind == QuotedNumbers {
			return jsontext.Value(`"` + string(value) + `"`)
		}
	case '[':
		var items []jsontext.Value
		_ = json.Unmarshal(value, &items)
		for i, item := range items {
			items[i] = f.rewrite(item)
		}
		value, _ = encode(items)
	case '{':
		var members map[string]jsontext.Value
		_ = json.Unmarshal(value, &members)
		for name, member := range members {
			chosen := len(f.Fields) == 0 || slices.Contains(f.Fields, name)
			switch {
			case chosen && f.Kind == MissingFields:
				delete(members, name)
			case chosen && f.Kind == NullFields:
				members[name] = jsontext.Value("null")
			default:
				members[name] = f.rewrite(member)
			}
		}
		value, _ = encode(members)
	}
	return value
}
