package sim

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// recording is a request that Proxmox's own code answered.
type recording struct {
	Shows   string `json:"shows"`
	PVE     string `json:"pve"`
	Origin  string `json:"origin"`
	Request struct {
		Method  string            `json:"method"`
		Target  string            `json:"target"`
		Headers map[string]string `json:"headers"`
		Body    string            `json:"body"`
	} `json:"request"`
	Response wireReply `json:"response"`
}

type wireReply struct {
	StatusLine string            `json:"status_line"`
	Headers    map[string]string `json:"headers"`
	Body       string            `json:"body"`
}

// unheld gives the reason for each recording that the simulator is not held to, by how its title begins.
func unheld(title string) string {
	for start, reason := range map[string]string{
		"JSON null passes as unset":            "shows what a stub handler received; the simulator fails as the real handler did, which another recording holds",
		"extjs format":                         "only /api2/json is simulated",
		"synchronous handler over 30 s":        "no simulated handler is slow; the fault TimeoutAfterEffect stands for one",
		"after this reply the idle connection": "shows a 5 s wait, which TestIdleConnectionIsClosed holds",
	} {
		if strings.HasPrefix(title, start) {
			return reason
		}
	}
	return ""
}

// TestRecordedExchanges replays the recordings in order. It compares the status line, the content type, and
// the body with all its values, but for those that no two runs share: of those it compares the types.
func TestRecordedExchanges(t *testing.T) {
	recordings := readRecordings(t, "exchanges.jsonl")
	t.Parallel()
	replays := map[string]*replay{"8": newReplay(t, 8), "9": newReplay(t, 9), "echo": newReplay(t, 9).echoing()}
	holdEach(t, recordings, func(t *testing.T, _ int, rec recording) {
		if reason := unheld(rec.Shows); reason != "" {
			t.Skip(reason)
		}
		r := replays[rec.PVE]
		if strings.Contains(rec.Response.Body, `{"echo":`) {
			r = replays["echo"]
		}
		r.hold(t, rec)
	})
}

// readRecordings skips the test where the recordings are not at hand.
func readRecordings(t *testing.T, file string) []recording {
	dir := os.Getenv("PVE_REFERENCE_DIR")
	if dir == "" {
		t.Skip("PVE_REFERENCE_DIR does not name the folder with " + file)
	}
	lines, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	var recordings []recording
	for line := range bytes.Lines(lines) {
		var rec recording
		if err := json.Unmarshal(line, &rec); err != nil {
			t.Fatal(err)
		}
		recordings = append(recordings, rec)
	}
	return recordings
}

// holdEach runs a subtest for each recording, with its line in the file, and logs the counts.
func holdEach(t *testing.T, recordings []recording, hold func(t *testing.T, line int, rec recording)) {
	var held, skipped int
	for i, rec := range recordings {
		t.Run(fmt.Sprint(i+1, " ", rec.Shows), func(t *testing.T) {
			defer func() {
				skipped += bit(t.Skipped())
				held += bit(!t.Skipped() && !t.Failed())
			}()
			hold(t, i+1, rec)
		})
	}
	t.Logf("%d recordings: %d held, %d skipped", len(recordings), held, skipped)
}

// replay is one simulator on its way through the recordings.
type replay struct {
	client
	// upids maps those of the recordings to the simulator's.
	upids map[string]string
}

func newReplay(t *testing.T, major int) *replay {
	r := &replay{client: start(t, recordedCluster(major)).withToken("admin@pve!full", recordedSecret), upids: map[string]string{}}
	r.ok("POST /access/domains", "realm=oidc", "type=openid", "issuer-url=https://idp.invalid", "client-id=c", "client-key=EXAMPLE-CLIENT-KEY")
	r.ok("PUT /cluster/options", "http_proxy=http://u:EXAMPLE-PASSWORD@proxy.invalid:3128/")
	if major == 9 {
		r.ok("POST /cluster/metrics/server/otel", "type=opentelemetry", "server=otel.invalid", "port=4318", "otel-headers=eyJBdXRob3JpemF0aW9uIjoiRVhBTVBMRSJ9")
	}
	r.stub("/stub/die", func(c *call) (any, error) { return nil, fail("%s", c.text("msg")) })
	r.stub("/stub/task", startStubTask)
	return r
}

// stub adds an endpoint that the recorder added to Proxmox too.
func (r *replay) stub(path string, handle handler) {
	op := &apispec.Operation{Method: http.MethodPost, Path: path, OpenParams: true, Permission: &apispec.Permission{User: "all"}}
	a, _ := r.api()
	a.operations[op.ID()], a.handlers[op.ID()] = op, handle
}

func startStubTask(c *call) (any, error) {
	if c.text("msg") == "long" {
		return c.newTask(job{kind: "stub", id: "100"}).UPID, nil
	}
	return c.startTask(job{kind: "stub", id: "100", finish: func(t *Task) error {
		for i := range 120 {
			t.logf("line %d", i+1)
		}
		t.logf("grüß")
		switch c.text("msg") {
		case "warn":
			t.warnf("careful")
		case "fail":
			return fail("it broke")
		}
		return nil
	}})
}

// echoing makes every handler answer with the parameters that it got, as the recorder's stubs did.
func (r *replay) echoing() *replay {
	a, _ := r.api()
	for id := range a.operations {
		a.handlers[id] = func(c *call) (any, error) {
			echo := object{}
			for name, values := range c.params {
				if echo[name] = values[0]; c.op.Param(name).Type == "array" {
					echo[name] = values
				}
			}
			return object{"echo": echo}, nil
		}
	}
	return r
}

func (r *replay) hold(t *testing.T, rec recording) {
	repeat := 1
	switch {
	case strings.HasPrefix(rec.Shows, "request number 100"):
		repeat = requestsPerConnection
	case strings.HasPrefix(rec.Shows, "HA-managed start"): // the recorder had no ha-manager
		r.Inject(Fault{Kind: FailTask, Count: 1, Reason: "command 'ha-manager set vm:102 --state started' failed: open3: no such program"})
	case strings.HasPrefix(rec.Shows, "config file lock held"):
		r.SetDelays(Delays{Task: time.Minute})
		r.ok("POST /nodes/pve1/qemu/100/status/start")
		defer r.Settle()
	}
	got := r.exchange(t, rec, repeat)
	want := rec.Response
	if upid := upidIn(want.Body); upid != "" && rec.Request.Method != http.MethodGet {
		r.upids[upid] = upidIn(got.Body)
	}
	if strings.HasPrefix(rec.Shows, "API doc file") { // the explanations are ours
		want.Body, got.Body = want.Body[:len("const apiSchema = [")], got.Body[:len("const apiSchema = [")]
	}
	if strings.HasPrefix(rec.Shows, "backup job: property strings") { // lacks next-run, which the handler adds and cluster-9.jsonl shows
		got.Body = regexp.MustCompile(`"next-run":\d+,`).ReplaceAllString(got.Body, "")
	}
	compareReplies(t, rec, want, got)
}

func compareReplies(t *testing.T, rec recording, want, got wireReply) {
	t.Helper()
	if diff := cmp.Diff(essenceOf(rec, want), essenceOf(rec, got)); diff != "" {
		t.Errorf("%s %s (-recorded +simulated):\n%s", rec.Request.Method, rec.Request.Target, diff)
	}
}

func upidIn(body string) string { return regexp.MustCompile(`UPID:[^"]+`).FindString(body) }

// exchange sends the recorded bytes, so many times on one connection, and returns the last reply.
func (r *replay) exchange(t *testing.T, rec recording, repeat int) wireReply {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.server.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if !strings.HasPrefix(rec.Shows, "plain HTTP") {
		conn = tls.Client(conn, r.tlsConfig)
	}
	reader := bufio.NewReader(conn)
	var reply wireReply
	for range repeat {
		if _, err := io.WriteString(conn, r.wireForm(rec)); err != nil {
			t.Fatal(err)
		}
		reply = readReply(t, reader, rec.Request.Method)
	}
	return reply
}

// wireForm puts back what the recorder cut, and swaps its tickets and UPIDs for the simulator's.
func (r *replay) wireForm(rec recording) string {
	uncut := func(text string) string {
		if match := regexp.MustCompile(`(?s)^(.*)\.\.\.\[cut by recorder, (\d+) characters in all\]$`).FindStringSubmatch(text); match != nil {
			size, _ := strconv.Atoi(match[2])
			return match[1] + strings.Repeat("a", size-len(match[1]))
		}
		return text
	}
	stamp := fmt.Sprintf("%08X", r.Now().Unix())
	whole, half := r.ticket("admin@pve", "admin@pve", stamp), r.ticket(secondFactorSubject, "tfa@pve", stamp)
	body := uncut(rec.Request.Body)
	body = regexp.MustCompile(`PVE%3Aadmin[^&]*`).ReplaceAllLiteralString(body, url.QueryEscape(whole))
	body = regexp.MustCompile(`PVE%3A%21tfa[^&]*`).ReplaceAllLiteralString(body, url.QueryEscape(half))

	target := rec.Request.Target
	for recorded, ours := range r.upids {
		target = strings.NewReplacer(recorded, ours, url.QueryEscape(recorded), url.QueryEscape(ours)).Replace(target)
	}
	text := rec.Request.Method + " " + target + " HTTP/1.1\r\n"
	for name, value := range rec.Request.Headers {
		value = regexp.MustCompile(`PVE:admin@pve:.*::SIGNATURE`).ReplaceAllLiteralString(uncut(value), whole)
		value = regexp.MustCompile(`PVE:!tfa!.*`).ReplaceAllLiteralString(value, half)
		switch name {
		case csrfHeader:
			value = r.csrfToken("admin@pve", stamp)
		case "Content-Length":
			value = strconv.Itoa(len(body))
		}
		text += name + ": " + value + "\r\n"
	}
	return text + "\r\n" + body
}

// readReply returns an empty reply where the connection closes without one.
func readReply(t *testing.T, reader *bufio.Reader, method string) wireReply {
	response, err := http.ReadResponse(reader, &http.Request{Method: method})
	if err != nil {
		return wireReply{}
	}
	defer response.Body.Close()
	stream := response.Body
	if response.Header.Get("Content-Encoding") == "gzip" {
		if stream, err = gzip.NewReader(stream); err != nil {
			t.Fatal(err)
		}
	}
	body, err := io.ReadAll(stream)
	if err != nil {
		t.Fatal(err)
	}
	reply := wireReply{StatusLine: response.Proto + " " + response.Status, Headers: map[string]string{}, Body: string(body)}
	for name := range response.Header {
		reply.Headers[name] = response.Header.Get(name)
	}
	if response.Close {
		reply.Headers["Connection"] = "close"
	}
	return reply
}

// essenceOf keeps of a reply what two runs must share.
func essenceOf(rec recording, reply wireReply) object {
	var body any
	if json.Unmarshal([]byte(reply.Body), &body) != nil {
		body = reply.Body
	}
	kept := object{"status": steady("", reply.StatusLine), "body": steady("", body)}
	for _, name := range []string{"Content-Type", "Content-Encoding", "Location"} {
		kept[name] = reply.Headers[name]
	}
	if rec.Response.Headers["Connection"] == "close" {
		kept["closes"] = reply.Headers["Connection"] == "close"
	}
	if strings.Contains(rec.Request.Target, "/rrddata") { // a made-up file: its rows are counted, and one of each kind compared
		if rows, ok := body.(object)["data"].([]any); ok {
			kept["body"] = []any{len(rows), steady("", rows[0]), steady("", rows[len(rows)-1])}
		}
	}
	return kept
}

// steady sorts lists, whose order Proxmox does not promise, and blanks what depends on the time or on chance.
func steady(key string, value any) any {
	if oneOf(key, "digest pid pstart starttime endtime snaptime ctime time uptime ticket "+csrfHeader) {
		return fmt.Sprintf("%T", value)
	}
	switch value := value.(type) {
	case object:
		kept := object{}
		for name, member := range value {
			kept[name] = steady(name, member)
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = steady("", item)
		}
		slices.SortFunc(kept, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		return kept
	case string:
		if key == "content" {
			return slices.Sorted(strings.SplitSeq(value, ","))
		}
		if text, choices, ok := strings.Cut(value, "in the enumeration '"); ok { // apispec keeps them sorted
			return []any{text, slices.Sorted(strings.SplitSeq(strings.TrimSuffix(choices, "'"), ", "))}
		}
		return unsteadyText().ReplaceAllLiteralString(value, "…")
	default:
		return value
	}
}

// unsteadyText matches a UPID's numbers, a generated MAC address, a digest, a token's secret, and details of Perl's.
var unsteadyText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(:[0-9A-F]{8}){3}|BC:24:11:45:..:..|[0-9a-f]{40}|^[0-9a-f-]{36}$|, (neither tag|at character offset).*|: open3: .*`)
})
