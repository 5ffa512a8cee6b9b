package gate_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// The operations of testdata/things.yaml that most tests use.
const (
	list     = "GET /things"
	read     = "GET /things/{id}"
	readFile = "GET /things/{id}/file"
	edit     = "PUT /things/{id}"
	remove   = "DELETE /things/{id}"
	stop     = "POST /things/{id}/stop"
	halt     = "POST /things/{id}/halt"
	move     = "POST /things/{id}/move"
	run      = "POST /things/{id}/run"
)

// things is the catalog of an invented product in the major versions 2 and 3.
var things = sync.OnceValue(func() *catalog.Catalog {
	var entries map[string]catalog.Operation
	text := must(yaml.YAMLToJSON(must(os.ReadFile("testdata/things.yaml"))))
	if err := json.Unmarshal(text, &entries); err != nil {
		panic(err)
	}
	var lines []string
	for id, operation := range entries {
		operation.ID = id
		for _, version := range operation.Versions {
			schema := version.Schema
			schema.Method, schema.Path, _ = strings.Cut(id, " ")
			if schema.Params == nil {
				schema.Params = map[string]*apispec.Schema{}
			}
			for _, name := range schema.PathParams() {
				schema.Params[name] = &apispec.Schema{Type: "string"}
			}
		}
		lines = append(lines, string(must(json.Marshal(operation)))+"\n")
	}
	slices.Sort(lines)
	return catalog.New(strings.Join(lines, ""), `{"path_alphabets":{"*":{"punctuation":"-_.:@"}}}`, []int{2, 3})
})

var dialect = &client.Dialect{
	Product: "Thingamy", Whole: "cluster", TokenScheme: "ThingToken", SecretMark: ":", Cookie: "ThingCookie", DescriptionPath: "/docs.js",
	TaskNode: func(id string) (string, bool) { return "host", strings.HasPrefix(id, "TASK:") },
	Classify: func(int, string) client.Cause { return client.Cause{} },
	Advise:   func(*client.Error) string { return "" },
}

func redactor(enabled bool) *redact.Redactor {
	return redact.New(func() *catalog.Secrets {
		return &catalog.Secrets{Version: 1, Fields: []string{"pin"}, Places: []catalog.SecretPlace{
			{Operations: []string{read}, Reply: []catalog.SecretField{"licence"}},
			{Operations: []string{edit}, Request: []catalog.SecretField{"licence"}},
		}}
	}, enabled, nil)
}

// rig is a gate, and the host behind it.
type rig struct {
	*gate.Gate
	t         *testing.T
	fence     *fakeFence
	auditPath string
	log       bytes.Buffer

	mu       sync.Mutex
	received []string
	answers  map[string]http.HandlerFunc
}

// option changes a gate that allows everything and has an audit log.
type option func(*gate.Options)

func newRig(t *testing.T, changes ...option) *rig {
	t.Helper()
	r := &rig{t: t, fence: &fakeFence{}, auditPath: filepath.Join(t.TempDir(), "audit.jsonl"), answers: map[string]http.HandlerFunc{
		"GET /version": data(`{"version":"3.1.4"}`),
	}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	connection := must(client.New(client.Options{
		Dialect:     dialect,
		Addresses:   []client.Address{must(new(client.Dialect).ParseAddress(server.URL, 0))},
		Credentials: client.Credentials{User: "bot@realm", TokenName: "mcp", TokenSecret: "invented-token"},
	}))
	t.Cleanup(connection.Close)
	options := gate.Options{
		WhyNotOn: func(toolsets ...string) string {
			return "needs the toolset " + strings.Join(toolsets, " and ") + " in PROXMOX_TOOLSETS"
		},
		Name: "lab", Client: connection, Catalog: things(), Redactor: redactor(true), Tier: catalog.TierAll,
		Fence: r.fence, Diagnoser: fakeDiagnoser{},
		IsInventory: func(request gate.Request) bool { return request.Operation == list },
		Audit:       audit.New(r.auditPath), Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
	}
	for _, change := range append([]option{drafting(func(*gate.Draft) {})}, changes...) {
		if change != nil {
			change(&options)
		}
	}
	r.Gate = gate.New(options)
	return r
}

// looking sets the preflight of halt and move.
func looking(look gate.Preflight) option {
	return func(o *gate.Options) { o.Preflights = map[catalog.Preflight]gate.Preflight{"look": look} }
}

func drafting(change func(*gate.Draft)) option {
	return looking(func(_ context.Context, _ gate.Reader, draft *gate.Draft) error {
		change(draft)
		return nil
	})
}

func denying(operation, tool string) option {
	return func(o *gate.Options) { o.Denied = map[string]string{operation: tool} }
}

func writesPerMinute(most int) option {
	limit := gate.NewWriteLimit(most)
	return func(o *gate.Options) { o.Writes = limit }
}

// open begins a call. Unless the terms say otherwise, it has tier all and declares every operation.
func (r *rig) open(terms gate.Terms) *gate.Passage { return r.Open(filled(terms)) }

func filled(terms gate.Terms) gate.Terms {
	terms.Caller, terms.Tool, terms.Tier = "ann", "some_tool", cmp.Or(terms.Tier, catalog.TierAll)
	if terms.Operations == nil && !terms.Generic {
		terms.Operations = slices.Collect(things().IDs())
	}
	return terms
}

// do makes a call of one request.
func (r *rig) do(terms gate.Terms, op gate.Operation) error {
	return errorOf(r.open(terms).Do(r.t.Context(), op))
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	_ = request.ParseForm()
	route := request.Method + " " + strings.TrimPrefix(request.URL.EscapedPath(), "/api2/json")
	r.mu.Lock()
	r.received = append(r.received, strings.TrimSuffix(route+"?"+request.Form.Encode(), "?"))
	answer := r.answers[route]
	r.mu.Unlock()
	if answer == nil {
		answer = data(`{"name":"web"}`)
	}
	answer(w, request)
}

// answer sets the reply to a route, such as "GET /things/7".
func (r *rig) answer(route string, with http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[route] = with
}

func body(status int, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}
}

func data(value string) http.HandlerFunc { return body(http.StatusOK, `{"data":`+value+`}`) }

func failure(status int, message string) http.HandlerFunc {
	return body(status, fmt.Sprintf(`{"data":null,"message":%q}`, message))
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// wantSent checks what has reached the host since it was last called. An empty text stands for nothing.
func (r *rig) wantSent(want ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	wantList(r.t, "the host received", r.received, want...)
	r.received = nil
}

func (r *rig) audited() (lines []gjson.Result) {
	text, _ := os.ReadFile(r.auditPath) // There is no file before the first line.
	for line := range strings.Lines(string(text)) {
		lines = append(lines, gjson.Parse(line))
	}
	return lines
}

// wantAudit checks the log's lines, each as its event and then its limit or outcome.
func (r *rig) wantAudit(want ...string) {
	r.t.Helper()
	var got []string
	for _, line := range r.audited() {
		got = append(got, strings.TrimSpace(line.Get("event").Str+" "+line.Get("limit").Str+line.Get("outcome").Str))
	}
	wantList(r.t, "the audit log holds", got, want...)
}

// fakeFence protects the thing named prod, and each that a request is assumed to have given that name.
// It notes what the gate tells it.
type fakeFence struct{ told []string }

func (f *fakeFence) Watch(gate.Reader) gate.Watch { return &fakeWatch{fakeFence: f} }

type fakeWatch struct {
	*fakeFence
	renamed []string
}

func (w *fakeWatch) Judge(_ context.Context, operation *catalog.Operation, params url.Values, sending bool) (func(), error) {
	id := params.Get("id")
	w.told = append(w.told, map[bool]string{true: "fresh ", false: "shared "}[sending]+params.Encode())
	if operation.Policy.Tier > catalog.TierRead && (id == "prod" || slices.Contains(w.renamed, id)) {
		return nil, errors.New("it is protected")
	}
	return func() {
		if params.Get("name") == "prod" {
			w.renamed = append(w.renamed, id)
		}
	}, nil
}

func (w *fakeWatch) JudgeEach(_ context.Context, ids []int) map[int]error {
	fenced := map[int]error{}
	for _, id := range ids {
		if id >= 100 {
			fenced[id] = errors.New("it is protected")
		}
	}
	return fenced
}

func (w *fakeWatch) Sending()          { w.told = append(w.told, "sending") }
func (w *fakeWatch) Aside() gate.Watch { return w.Watch(nil) }

// fakeDiagnoser knows better only about a thing whose id begins with "odd".
type fakeDiagnoser struct{}

func (fakeDiagnoser) Failure(ctx context.Context, cluster gate.Reader, failed gate.Request, failure *client.Error) string {
	if failed.Params.Get("id") != "odd" {
		return ""
	}
	reply, _ := cluster.Lookup(ctx, request(read, "id=other"))
	return fmt.Sprintf("%s, so try %s", failure.Message, gjson.GetBytes(reply.Data, "name"))
}

func (fakeDiagnoser) Refusal(_ context.Context, _ gate.Reader, refused gate.Request) string {
	if !strings.HasPrefix(refused.Params.Get("id"), "odd") {
		return ""
	}
	return "did you mean even?"
}

// request takes its parameters as a query string.
func request(operation, params string) gate.Request {
	return gate.Request{Operation: operation, Params: must(url.ParseQuery(params))}
}

// What wantEnd takes besides a Limit or a client.Kind.
const (
	passes      = ""
	unconfirmed = "unconfirmed"
)

// wantEnd checks how a request has ended, and that its error holds the phrases.
func wantEnd[End ~string](t *testing.T, err error, want End, phrases ...string) {
	t.Helper()
	got := passes
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		got = string(refusal.Limit)
	} else if failure, ok := errors.AsType[*client.Error](err); ok {
		got = string(failure.Kind)
	} else if errors.As(err, new(*gate.Unconfirmed)) {
		got = unconfirmed
	} else if err != nil {
		got = "another error"
	}
	if got != string(want) {
		t.Fatalf("it ended as %q, want %q: %v", got, want, err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(err), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if want = slices.DeleteFunc(slices.Clone(want), func(text string) bool { return text == "" }); !slices.Equal(got, want) {
		t.Errorf("%s %q, want %q", what, got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
