package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const testSecret = "0f0e0d0c-1111-4222-8333-444455556666"

var (
	testToken = Credentials{User: "bot@pmg", TokenName: "mcp", TokenSecret: testSecret}
	version   = Request{Method: "GET", Path: "/version"}
	stopVM    = Request{Method: "POST", Path: "/nodes/node2/qemu/100/status/stop"}
)

const testPort = 8006

// dialect is that of no real product.
var dialect = &Dialect{
	TokenScheme: "ABCToken", SecretMark: "=", Cookie: "ABCCookie", DescriptionPath: "/docs/api.js",
	Classify: func(status int, _ string) Cause {
		if status == 590 {
			return Cause{Kind: KindNodeUnreachable, Forwarded: true}
		}
		return Cause{}
	},
	Advise: func(e *Error) string { return map[int]string{590: "look at the switch"}[e.Status] },
}

// node is a scripted server that counts what reaches it.
type node struct {
	*httptest.Server
	address               Address
	requests, connections atomic.Int32
}

func startNode(t testing.TB, handler http.HandlerFunc) *node {
	t.Helper()
	n := &node{}
	n.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.requests.Add(1)
		handler(w, r)
	}))
	n.EnableHTTP2 = true
	n.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	n.Config.ErrorLog = log.New(io.Discard, "", 0)
	n.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			n.connections.Add(1)
		}
	}
	n.StartTLS()
	t.Cleanup(n.Close)
	n.address = must(dialect.ParseAddress(n.URL, testPort))
	return n
}

func deadAddress(t *testing.T) Address {
	n := startNode(t, answer("null"))
	n.Close()
	return n.address
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t testing.TB, options Options, addresses ...Address) *Client {
	t.Helper()
	options.Dialect, options.Addresses, options.TLS.Insecure = dialect, addresses, true
	if options.Credentials.User == "" {
		options.Credentials = testToken
	}
	client := must(New(options))
	t.Cleanup(client.Close)
	return client
}

func answer(data string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"data":`+data+`}`) }
}

// wire writes bytes that net/http would not, and hangs up.
func wire(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, text)
		_ = conn.Close()
	}
}

func statusLine(line, body string) http.HandlerFunc {
	return wire(fmt.Sprintf("HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", line, len(body), body))
}

// stall never answers. If it returned, a client that is leaving might still read an empty reply.
func stall(_ http.ResponseWriter, r *http.Request) {
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

func failureOf(t *testing.T, client *Client, request Request) *Error {
	t.Helper()
	_, err := client.Do(t.Context(), request)
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("%s %s: got %v, want an *Error", request.Method, request.Path, err)
	}
	return failure
}

func atOnce(count int, call func()) {
	var group sync.WaitGroup
	for range count {
		group.Go(call)
	}
	group.Wait()
}

func TestEncoding(t *testing.T) {
	n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		answer(fmt.Sprintf("%q", fmt.Sprintf("%s %s %s|%s|%v|%s|%s", r.Proto, r.Method, r.RequestURI,
			must(io.ReadAll(r.Body)), r.TransferEncoding, r.Header.Get("Authorization"), r.Header.Get("Accept-Encoding"))))(w, r)
	})
	client := connect(t, Options{}, n.address)
	params := url.Values{"command": {"ls", "-la"}, "d": {"a;b=c +/:@ü"}}
	const encoded = "command=ls&command=-la&d=a%3Bb%3Dc+%2B%2F%3A%40%C3%BC"
	for want, request := range map[string]Request{
		"GET /api2/json/x?" + encoded + "|":    {Method: "GET", Path: "/x", Params: params},
		"DELETE /api2/json/x?" + encoded + "|": {Method: "DELETE", Path: "/x", Params: params},
		"POST /api2/json/x|" + encoded:         {Method: "POST", Path: "/x", Params: params},
		"PUT /api2/json/x|" + encoded:          {Method: "PUT", Path: "/x", Params: params},
		"POST /api2/json/x|":                   {Method: "POST", Path: "/x", Params: nil},
		"GET /api2/json/c/local:iso%2Fa.iso|":  {Method: "GET", Path: "/c/local:iso%2Fa.iso", Params: nil},
	} {
		want = "HTTP/1.1 " + want + "|[]|ABCToken=bot@pmg!mcp=" + testSecret + "|"
		if got := must(Decode[string](must(client.Do(t.Context(), request)).Data)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestUnfitRequestsAreNotSent(t *testing.T) {
	n := startNode(t, answer("null"))
	client := connect(t, Options{}, n.address)
	requests := []Request{
		{Method: "PATCH", Path: "/x", Params: nil},
		{Method: "GET", Path: "/x", Params: url.Values{"a": {strings.Repeat("x", 8<<10)}}},
		{Method: "PUT", Path: "/x", Params: url.Values{"a": {strings.Repeat("x", 512<<10)}}},
	}
	for _, path := range []string{"", "x", "/q/100/", "/q//100", "/q/100/snapshot/..", "/q/100/%2E%2E", "/q/100%2F", "/q/stop?x=", "/q#", "/q/%zz", "/q/a b"} {
		requests = append(requests, Request{Method: "DELETE", Path: path})
	}
	for _, request := range requests {
		if failure := failureOf(t, client, request); failure.Kind != KindBadParams || failure.MayHaveHappened {
			t.Errorf("%s: %v", request.Path, failure)
		}
	}
	if n.requests.Load() != 0 {
		t.Errorf("%d requests were sent", n.requests.Load())
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name    string
		handler http.HandlerFunc
		kind    Kind
		says    string
		// unsure: a write may have happened. reads: how often a GET is sent.
		unsure bool
		reads  int32
	}{
		{"status line only", statusLine("500 storage 'x' does not exist", `{"data":null}`), KindFailed, "storage 'x' does not exist", false, 1},
		{"message", statusLine("500 one", `{"message":"one\ntwo\n"}`), KindFailed, "failed: one two", false, 1},
		{"text body", statusLine("500 Internal Server Error", "it broke"), KindFailed, "it broke", false, 1},
		{"parameters", statusLine("400 Parameter verification failed.", `{"errors":{"b":"too low\n","a":"unknown"}}`), KindBadParams, "a: unknown, b: too low", false, 1},
		{"401", statusLine("401 Authentication failed!", ""), KindAuth, "credentials of bot@pmg!mcp", false, 1},
		{"root only", statusLine("403 Permission check failed (user != root@pam)", ""), KindForbidden, "no token counts", false, 1},
		{"501", statusLine("501 Method 'GET /x' not implemented", ""), KindNotImplemented, "version", false, 1},
		{"forwarded", statusLine("590 lost on the way", ""), KindNodeUnreachable, "cannot reach node node2 (590): lost on the way; look at the switch", false, 1},
		{"proxy page", statusLine("502 Bad Gateway", "<html>"+strings.Repeat("<p>oops</p>", 9000)), KindUnreachable, "502 Bad Gateway", true, 2},
		{"login page", statusLine("200 OK", "<html>Sign in</html>"), KindBadReply, "not the API's JSON", true, 1},
		{"redirect", wire("HTTP/1.1 308 Permanent Redirect\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n"), KindBadReply, "never followed; set the address", false, 1},
		{"cut JSON", statusLine("200 OK", `{"data":[{"vmid":1`), KindBadReply, "cut off", true, 2},
		{"cut body", wire("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"), KindUnreachable, "cut off", true, 2},
		{"dropped", wire(""), KindUnreachable, "connection closed", true, 2},
		{"huge", wire("HTTP/1.1 200 OK\r\nContent-Length: 200000000\r\n\r\n{"), KindTooLarge, "16 MiB", true, 1},
		{"stall", stall, KindTimeout, "timed out", true, 1},
		{"echo", statusLine("500 bad token "+testSecret, ""), KindFailed, "bad token ***", false, 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			n := startNode(t, test.handler)
			client := connect(t, Options{Timeout: time.Second}, n.address)
			write := failureOf(t, client, stopVM)
			if text := write.Error(); write.Kind != test.kind || !strings.Contains(text, test.says) || len(text) > 300 || strings.Contains(text, "\n") {
				t.Errorf("got %s: %s", write.Kind, text)
			}
			if write.MayHaveHappened != test.unsure || strings.Contains(write.Error(), "may have happened") != test.unsure || n.requests.Swap(0) != 1 {
				t.Errorf("the write must be sent once, and be unsure=%v: %v", test.unsure, write)
			}
			read := failureOf(t, client, Request{Method: "GET", Path: "/x", Params: url.Values{"password": {"hunter22"}}})
			if read.Kind != test.kind || read.MayHaveHappened || n.requests.Load() != test.reads || strings.Contains(read.Error(), "hunter22") {
				t.Errorf("after %d reads: %v", n.requests.Load(), read)
			}
		})
	}
}

func TestWriteOnAReusedConnectionIsSentOnce(t *testing.T) {
	for _, method := range []string{"POST", "PUT", "DELETE"} {
		n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				answer("1")(w, r)
			} else {
				wire("")(w, r)
			}
		})
		spare := startNode(t, answer("1"))
		client := connect(t, Options{}, n.address, spare.address)
		must(client.Do(t.Context(), version))
		failure := failureOf(t, client, Request{Method: method, Path: "/x"})
		if !failure.MayHaveHappened || n.requests.Load() != 2 || n.connections.Load() != 1 || spare.requests.Load() != 0 {
			t.Errorf("%s: %d requests on %d connections, %d elsewhere: %v", method, n.requests.Load(), n.connections.Load(), spare.requests.Load(), failure)
		}
	}
}

// wipe is a GET that changes something.
var wipe = Request{Method: "GET", Path: "/wipe", Params: url.Values{"label": {"a b"}}, Writes: true}

func TestAGETThatWritesLooksLikeAnyGET(t *testing.T) {
	n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		answer(fmt.Sprintf("%q", fmt.Sprint(r.Method, r.RequestURI, r.Header, r.TransferEncoding, string(must(io.ReadAll(r.Body))))))(w, r)
	})
	client, plain := connect(t, Options{}, n.address), wipe
	plain.Writes = false
	if got, want := must(client.Do(t.Context(), wipe)).Data, must(client.Do(t.Context(), plain)).Data; string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// net/http by itself repeats a GET that gets no answer on a connection which has served before.
func TestAGETThatWritesIsSentOnceWhereAReadIsRepeated(t *testing.T) {
	for _, reused := range []bool{false, true} {
		for _, writes := range []bool{false, true} {
			var arrived atomic.Int32
			n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, wipe.Path) && arrived.Add(1) == 1 {
					wire("")(w, r)
				} else {
					answer("1")(w, r)
				}
			})
			client, request := connect(t, Options{}, n.address), wipe
			if request.Writes = writes; reused {
				must(client.Do(t.Context(), version))
			}
			_, err := client.Do(t.Context(), request)
			failure, failed := errors.AsType[*Error](err)
			if failed != writes || failed && !failure.MayHaveHappened || arrived.Load() != map[bool]int32{false: 2, true: 1}[writes] {
				t.Errorf("reused=%v, writes=%v: it arrived %d times: %v", reused, writes, arrived.Load(), err)
			}
		}
	}
}

func TestAGETThatWritesGoesToAnotherAddressOnlyIfNoConnectionWasMade(t *testing.T) {
	spare := startNode(t, answer("1"))
	if _, err := connect(t, Options{}, deadAddress(t), spare.address).Do(t.Context(), wipe); err != nil || spare.requests.Swap(0) != 1 {
		t.Errorf("past a dead address: %v", err)
	}
	for name, handler := range map[string]http.HandlerFunc{
		"dropped":      wire(""),
		"proxy page":   statusLine("502 Bad Gateway", "<html>"),
		"foreign page": statusLine("404 Not Found", "<html>"),
		"access proxy": statusLine("403 Forbidden", "<html>"),
		"redirect":     wire("HTTP/1.1 303 See Other\r\nLocation: /api2/json/wipe\r\nContent-Length: 0\r\n\r\n"),
	} {
		first := startNode(t, handler)
		if _, err := connect(t, Options{}, first.address, spare.address).Do(t.Context(), wipe); err == nil || spare.requests.Swap(0) != 0 {
			t.Errorf("%s: the write went on: %v", name, err)
		}
		if _, err := connect(t, Options{}, first.address, spare.address).Do(t.Context(), version); err != nil || spare.requests.Swap(0) != 1 {
			t.Errorf("%s: a read did not go on: %v", name, err)
		}
	}
}

func TestFailOver(t *testing.T) {
	t.Parallel()
	good, hung := startNode(t, answer("1")), startNode(t, stall)
	for _, request := range []Request{version, stopVM} {
		client := connect(t, Options{}, deadAddress(t), good.address)
		if _, err := client.Do(t.Context(), request); err != nil || client.Address() != good.address.String() || good.requests.Swap(0) != 1 {
			t.Errorf("%s past a dead address: %v, now at %s", request.Method, err, client.Address())
		}
	}

	client := connect(t, Options{Timeout: time.Second}, hung.address, good.address)
	must(client.Do(t.Context(), version))
	must(client.Do(t.Context(), version))
	if hung.requests.Swap(0) != 1 || good.requests.Swap(0) != 2 {
		t.Error("a read must leave an address that hangs, and stay away")
	}

	client = connect(t, Options{Timeout: time.Second}, hung.address, good.address)
	if failure := failureOf(t, client, stopVM); !failure.MayHaveHappened || good.requests.Load() != 0 || client.Address() != good.address.String() {
		t.Errorf("a write that hangs must not move on, but the next one must: %v", failure)
	}

	first, second := deadAddress(t), deadAddress(t)
	failure := failureOf(t, connect(t, Options{}, first, second), stopVM)
	if text := failure.Error(); failure.MayHaveHappened || !strings.Contains(text, first.String()) || !strings.Contains(text, second.String()) {
		t.Errorf("all addresses dead: %s", text)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	n := startNode(t, func(w http.ResponseWriter, r *http.Request) { cancel(); stall(w, r) })
	client := connect(t, Options{}, n.address)
	for _, sent := range []bool{true, false} {
		_, err := client.Do(ctx, stopVM)
		if failure, _ := errors.AsType[*Error](err); !errors.Is(err, context.Canceled) || !IsKind(err, KindCanceled) || failure.MayHaveHappened != sent {
			t.Errorf("sent=%v: %v", sent, err)
		}
	}
}

func TestConnectionsAreBoundedAndObserved(t *testing.T) {
	n := startNode(t, answer("1"))
	var observed atomic.Int32
	client := connect(t, Options{Observe: func(method string, status int, took time.Duration) {
		if method == "GET" && status == 200 && took > 0 {
			observed.Add(1)
		}
	}}, n.address)
	atOnce(200, func() { _, _ = client.Do(t.Context(), version) })
	if observed.Load() != 200 || n.connections.Load() > MaxConnections {
		t.Errorf("%d answers on %d connections", observed.Load(), n.connections.Load())
	}
}

func TestAPIDescriptionSendsNoCredentials(t *testing.T) {
	n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.Path+r.Header.Get("Authorization"))
	})
	if got := must(connect(t, Options{}, n.address).APIDescription(t.Context())); string(got) != "/docs/api.js" {
		t.Errorf("got %s", got)
	}
}
