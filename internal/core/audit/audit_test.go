package audit

import (
	"bytes"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestVersion1IsStillWhatIsWritten(t *testing.T) {
	for want := range bytes.Lines(read(t, "testdata/version-1.jsonl")) {
		var stored line
		if err := json.Unmarshal(want, &stored, json.RejectUnknownMembers(true)); err != nil {
			t.Fatal(err)
		}
		if got, err := encode(stored.Entry, stored.Time); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestNoTextForgesOrFloodsALine(t *testing.T) {
	const breaks = "\n\r\v\f\x1b\x1c\u0085\u2028\u2029"
	forged := breaks + `{"event":"result"}` + "\xff"
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	for _, arguments := range []string{"{\n\"a\":\"\u2028\u0085\",\"a\":1\n}", `"` + strings.Repeat("ü", 1<<20) + `"`} {
		err := New(path).Write(Entry{
			Event: EventRefusal, Caller: forged, Reason: forged, Arguments: jsontext.Value(arguments),
			Request: &Request{Params: url.Values{forged: {strings.Repeat("x", 1<<20)}}},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	lines := strings.FieldsFunc(string(read(t, path)), func(r rune) bool { return strings.ContainsRune(breaks, r) })
	if len(lines) != 2 || len(lines[1]) > 3*longestValue {
		t.Fatalf("got %d lines, the last of %d bytes", len(lines), len(lines[len(lines)-1]))
	}
}

func TestRotationStartsANewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	log := New(path)
	for _, tool := range []string{"before", "after"} {
		if err := log.Write(Entry{Event: EventRequest, Tool: tool}); err != nil {
			t.Fatal(err)
		}
		if text := read(t, path); bytes.Count(text, []byte("\n")) != 1 || !bytes.Contains(text, []byte(tool)) {
			t.Errorf("the file holds %s", text)
		}
		if err := os.Rename(path, path+"."+tool); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheLineAfterATornOneParses(t *testing.T) {
	for name, next := range map[string]func(*Log) *Log{
		"same process":  func(log *Log) *Log { return log },
		"after restart": func(log *Log) *Log { return New(log.path) },
	} {
		t.Run(name, func(t *testing.T) {
			log := New(filepath.Join(t.TempDir(), "audit.jsonl"))
			const left = 20
			if err := errors.Join(log.Write(Entry{Tool: "torn"}), os.Truncate(log.path, left)); err != nil {
				t.Fatal(err)
			}
			if log = next(log); log.Check() != nil || len(read(t, log.path)) != left {
				t.Errorf("a check left %q", read(t, log.path))
			}
			if err := errors.Join(log.Write(Entry{Tool: "next"}), log.Write(Entry{Tool: "last"})); err != nil {
				t.Fatal(err)
			}
			lines := slices.Collect(bytes.Lines(read(t, log.path)))
			if len(lines) != 3 || !jsontext.Value(lines[1]).IsValid() || !jsontext.Value(lines[2]).IsValid() {
				t.Errorf("the file holds %q", lines)
			}
		})
	}
}

// The owner frees a full disk by moving the file away.
func TestATearDoesNotCarryOverToTheNextFile(t *testing.T) {
	log := New(filepath.Join(t.TempDir(), "audit.jsonl"))
	log.torn = true
	if err := log.Write(Entry{Tool: "next"}); err != nil {
		t.Fatal(err)
	}
	if text := read(t, log.path); text[0] != '{' {
		t.Errorf("the file holds %q", text)
	}
}
