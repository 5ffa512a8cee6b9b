// Package audit keeps the log of writes and refusals, as one JSON object on each line.
package audit

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Version is the version of the format. Fields may be added without raising it.
const Version = 1

// longestValue bounds the arguments and each parameter, so that a caller cannot fill the disk with a few calls.
const longestValue = 8 << 10

// Event is the kind of a line.
type Event string

// The events.
const (
	// EventRequest comes before a request is sent.
	EventRequest Event = "request"
	// EventResult comes after, and has the same ID.
	EventResult  Event = "result"
	EventRefusal Event = "refusal"
)

// Outcome is what Proxmox made of a request.
type Outcome string

// The outcomes.
const (
	// OutcomeAccepted says that a task was started; Proxmox's task log has its end.
	OutcomeAccepted Outcome = "accepted"
	OutcomeDone     Outcome = "done"
	OutcomeFailed   Outcome = "failed"
	// OutcomePartial says that settings have changed, though Proxmox reported an error or left out some of them.
	OutcomePartial Outcome = "partial"
	// OutcomeUnknown says that the reply was lost, and the request may have taken effect.
	OutcomeUnknown Outcome = "unknown"
)

// Entry is one line. Its texts must be redacted already.
type Entry struct {
	Event     Event          `json:"event"`
	ID        string         `json:"id,omitempty"`
	Caller    string         `json:"caller"`
	Cluster   string         `json:"cluster,omitempty"`
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Request   *Request       `json:"request,omitempty"`
	// Limit names what refused.
	Limit   string  `json:"limit,omitempty"`
	UPID    string  `json:"upid,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Reason explains a refusal or a failure.
	Reason string `json:"reason,omitempty"`
	// Change is set where settings were read back.
	Change *Change `json:"change,omitempty"`
}

// Change is what a write did to settings, as Proxmox showed them before and after it.
type Change struct {
	// Outcome takes the place of the one that Proxmox's answer suggests.
	Outcome Outcome    `json:"-"`
	Before  url.Values `json:"before,omitempty"`
	After   url.Values `json:"after,omitempty"`
	// Ignored, ChangedByProxmox and Pending name the settings that differ from the request.
	Ignored          []string `json:"ignored,omitempty"`
	ChangedByProxmox []string `json:"changed_by_proxmox,omitempty"`
	Pending          []string `json:"pending,omitempty"`
}

// Request is a call of Proxmox's API.
type Request struct {
	Method string     `json:"method"`
	Path   string     `json:"path"`
	Params url.Values `json:"params,omitempty"`
}

type line struct {
	Version  int       `json:"version"`
	Time     time.Time `json:"time"`
	Decision string    `json:"decision"`
	Entry
}

// Log appends to one file. It is safe for concurrent use.
type Log struct {
	path string

	mu sync.Mutex
	// torn says that our last line was written in part only. It counts where the file cannot be read back.
	torn bool
}

// New returns the log at path. It opens the file for each line, so that the file can be rotated.
func New(path string) *Log { return &Log{path: path} }

// Check says whether the file can be opened, and creates it if need be.
func (l *Log) Check() error { return l.append(nil) }

// Write returns once the line is on disk.
func (l *Log) Write(entry Entry) error {
	text, err := encode(entry, time.Now())
	if err != nil {
		return err
	}
	return l.append(text)
}

func (l *Log) append(text []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil || len(text) == 0 {
		return errors.Join(err, file.Close())
	}
	if l.endsInsideALine(info) {
		text = append([]byte("\n"), text...)
	}
	written, err := file.Write(text)
	if written > 0 {
		l.torn = text[written-1] != '\n'
	}
	// Pipes and terminals cannot be synced.
	if err == nil && info.Mode().IsRegular() {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// endsInsideALine looks at the file itself, since an earlier process or another one may have torn its last line.
func (l *Log) endsInsideALine(info os.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return l.torn
	}
	if info.Size() == 0 {
		return false
	}
	file, err := os.Open(l.path)
	if err != nil {
		return l.torn
	}
	defer file.Close()
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err != nil {
		return l.torn
	}
	return last[0] != '\n'
}

// encode escapes every character that some reader takes for the end of a line.
func encode(entry Entry, now time.Time) ([]byte, error) {
	lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if len(entry.Arguments) > longestValue {
		entry.Arguments, _ = json.Marshal(shorten(string(entry.Arguments)), lenient) // A string always encodes.
	}
	if entry.Request != nil {
		entry.Request = &Request{Method: entry.Request.Method, Path: entry.Request.Path, Params: shortenEach(entry.Request.Params)}
	}
	if entry.Change != nil {
		change := *entry.Change
		change.Before, change.After = shortenEach(change.Before), shortenEach(change.After)
		entry.Change = &change
	}
	entry.Reason = shorten(entry.Reason)
	record := line{Version: Version, Time: now.UTC().Truncate(time.Millisecond), Decision: "allow", Entry: entry}
	if entry.Event == EventRefusal {
		record.Decision = "deny"
	}
	text, err := json.Marshal(record, lenient, json.Deterministic(true), jsontext.EscapeForJS(true))
	return append(bytes.ReplaceAll(text, []byte("\u0085"), []byte(`\u0085`)), '\n'), err
}

func shorten(text string) string {
	if len(text) <= longestValue {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes)", text[:longestValue], len(text))
}

func shortenEach(params url.Values) url.Values {
	short := url.Values{}
	for name, values := range params {
		for _, value := range values {
			short.Add(name, shorten(value))
		}
	}
	return short
}
