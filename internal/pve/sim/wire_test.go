package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func TestErrorTextIsInTheReasonPhrase(t *testing.T) {
	const missing = "Configuration file 'nodes/pve1/qemu-server/999.conf' does not exist"
	for old, body := range map[bool]string{false: `{"data":null,"message":"` + missing + `\n"}`, true: `{"data":null}`} {
		t.Run(fmt.Sprint("old server: ", old), func(t *testing.T) {
			options := Demo()
			options.OldHTTPServer = old
			a := serve(t, options).send("GET /nodes/pve1/qemu/999/config")
			equal(t, "reply", [3]any{a.status, a.reason, a.body}, [3]any{500, missing, body})
		})
	}
}

func TestOrderOfChecks(t *testing.T) {
	c := serve(t, Demo())
	c.withToken(AdminTokenID, "wrong").refused(401, "Authentication failed!", "GET /nope")
	c.refused(501, "Method 'GET /nope' not implemented", "GET /nope")
	c.withToken(AuditorTokenID, AuditorTokenSecret).refused(403, "(/vms/100, VM.PowerMgmt)", "POST "+web+"/status/start", "bogus=1")
	equal(t, "errors", c.send("PUT "+web+"/config", "onboot=true").Errors["onboot"], "type check ('boolean') failed - got 'true'")
}

func TestPathIsDecodedBeforeItIsSplit(t *testing.T) {
	c := serve(t, Demo())
	c.task("OK", "DELETE /nodes/localhost/qemu/100%2Fsnapshot%2Fbefore-upgrade")
	c.task("OK", "DELETE "+windows+"/")
	equal(t, "snapshots", len(c.Guest(100).Snapshots), 0)
	equal(t, "guest", c.Guest(104), nil)
	equal(t, "logged path", c.Writes()[0].Path, "/nodes/localhost/qemu/100/snapshot/before-upgrade")
}

func TestConnectionEndsAfterAnErrorOrAHundredRequests(t *testing.T) {
	c := serve(t, Demo())
	for range requestsPerConnection + 1 {
		c.ok("GET /version")
	}
	equal(t, "connections", c.Connections().Accepted, 2)
	c.refused(501, "not implemented", "GET /nope")
	c.ok("GET /version")
	equal(t, "connections", c.Connections().Accepted, 3)
}

func TestIdleConnectionIsClosed(t *testing.T) {
	c := serve(t, Demo())
	c.ok("GET /version")
	began := time.Now()
	for c.Connections().Open > 0 && time.Since(began) < 3*idleTimeout {
		time.Sleep(50 * time.Millisecond)
	}
	if idle := time.Since(began); c.Connections().Open > 0 || idle < idleTimeout/2 {
		t.Errorf("%d connections are open after %v", c.Connections().Open, idle)
	}
}

func TestNodesThatDoNotAnswer(t *testing.T) {
	options := Demo()
	options.Delays.Forward = 30 * time.Millisecond
	options.Node("pve2").Offline, options.Node("pve3").Hangs = true, true
	c := serve(t, options)
	c.refused(595, "Connection refused", "GET /nodes/pve2/status")
	c.refused(596, "Connection timed out", "GET /nodes/pve3/status")
	c.refused(596, "certificate verify failed", "GET /nodes/PVE1/status")
	c.refused(500, "hostname lookup 'pve9' failed", "GET /nodes/pve9/status")
	c.Update(func(s *State) { s.Node("pve3").Offline = true })
	c.refused(500, "no quorum", "POST "+web+"/status/stop")
	equal(t, "quorate", c.rows("GET /cluster/status")[0]["quorate"], any(0.0))
}

func TestStandaloneHost(t *testing.T) {
	rows := serve(t, Empty(1)).rows("GET /cluster/status")
	equal(t, "rows", [3]any{len(rows), rows[0]["type"], rows[0]["nodeid"]}, [3]any{1, "node", 0.0})
}

func TestAPIDescriptionNeedsNoLogin(t *testing.T) {
	c := serve(t, Demo())
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.server.URL+apiDocPath, nil)
	response, err := c.http.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	script, _ := io.ReadAll(response.Body)
	tree, _, _ := strings.Cut(strings.TrimPrefix(string(script), "const apiSchema = "), "\n;")
	var roots []*docNode
	if err := json.Unmarshal([]byte(tree), &roots); err != nil {
		t.Fatal(err)
	}
	version := find(roots, func(n *docNode) bool { return n.Path == "/version" })
	equal(t, "explanation", version.Info["GET"].(object)["description"], any(Explanation("GET /version")))
}

func TestFaultsAndTheirEffects(t *testing.T) {
	for _, test := range []struct {
		kind   FaultKind
		status int // zero for a broken connection
		after  Status
	}{
		{Reset, 0, Running}, {ResetAfterEffect, 0, Stopped}, {ResetInBody, 0, Stopped},
		{Unreachable, 595, Running}, {Timeout, 596, Running}, {TimeoutAfterEffect, 596, Stopped},
		{BadGateway, 502, Running}, {ExpiredTicket, 401, Running}, {LostQuorum, 500, Running},
		{Refuse, 500, Running}, {EchoCredentials, 500, Running}, {Canned, 200, Running}, {FailTask, 200, Running}, {CutJSON, 200, Stopped},
	} {
		t.Run(string(test.kind), func(t *testing.T) {
			c := serve(t, Demo())
			c.Inject(Fault{Kind: test.kind, Method: http.MethodPost, Path: "/nodes/*/qemu/100/status/stop", Count: 1})
			a, err := c.try("POST " + web + "/status/stop")
			if err != nil {
				a.status = 0
			}
			equal(t, "status and effect", [2]any{a.status, c.Guest(100).Status}, [2]any{test.status, test.after})
			equal(t, "logged fault", c.Writes()[0].Fault, test.kind)
			c.task("OK", "POST "+web+"/status/stop")
		})
	}
}

func TestFaultsThatChangeTheBody(t *testing.T) {
	c := serve(t, Demo())
	bodyWith := func(f Fault, request string) string {
		f.Count = 1
		c.Inject(f)
		return c.send(request).body
	}
	contains(t, bodyWith(Fault{Kind: QuotedNumbers}, "GET "+web+"/status/current"), `"ha":{"managed":"0"}`)
	contains(t, bodyWith(Fault{Kind: EchoCredentials}, "GET /version"), AdminTokenSecret)
	equal(t, "missing", bodyWith(Fault{Kind: MissingFields}, "GET /pools"), `{"data":[{},{}]}`)
	equal(t, "null", bodyWith(Fault{Kind: NullFields, Fields: []string{"comment"}}, "GET /pools"), `{"data":[{"comment":null,"poolid":"prod"},{"comment":null,"poolid":"lab"}]}`)

	c.Inject(Fault{Path: "/cluster/nextid", Skip: 1, Count: 1, Change: func(s *State) { s.AddGuest(VM(105, "rival", "pve1")) }})
	equal(t, "ids", [2]any{c.ok("GET /cluster/nextid"), c.ok("GET /cluster/nextid")}, [2]any{"105", "106"})
}

func TestEndlessBodies(t *testing.T) {
	for _, kind := range []FaultKind{HugeBody, GzipBomb} {
		t.Run(string(kind), func(t *testing.T) {
			c := serve(t, Demo())
			c.Inject(Fault{Kind: kind})
			response, err := c.open("GET /version")
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if _, err := io.CopyN(io.Discard, response.Body, 8*MiB); err != nil {
				t.Error(err)
			}
			equal(t, "compressed", response.Uncompressed, kind == GzipBomb)
		})
	}
}

func TestStallsLastUntilTheClientLeaves(t *testing.T) {
	for _, kind := range []FaultKind{Stall, StallInBody} {
		t.Run(string(kind), func(t *testing.T) {
			c := serve(t, Demo())
			c.Inject(Fault{Kind: kind})
			c.http.Timeout = 200 * time.Millisecond
			if _, err := c.try("GET /version"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want a time-out", err)
			}
		})
	}
}
