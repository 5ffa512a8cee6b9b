package pve

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// answering returns a client of a server that answers every request with the text that answer holds, and then hangs up.
func answering(t *testing.T, answer *atomic.Value) (*client.Client, *atomic.Int32) {
	t.Helper()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if got := r.Header.Get("Authorization"); got != "PVEAPIToken=bot@pve!mcp=secret" {
			t.Errorf("the token was sent as %q", got)
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, answer.Load().(string))
		_ = conn.Close()
	}))
	t.Cleanup(server.Close)
	address, _ := Dialect.ParseAddress(server.URL, DefaultPort)
	token, _ := Dialect.ParseToken("PVEAPIToken=bot@pve!mcp=secret")
	connection, err := client.New(client.Options{Dialect: Dialect, Addresses: []client.Address{address}, Credentials: token})
	if err != nil {
		t.Fatal(err)
	}
	return connection, &requests
}

func failureOf(t *testing.T, connection *client.Client, method string) *client.Error {
	t.Helper()
	_, err := connection.Do(t.Context(), client.Request{Method: method, Path: "/nodes/pve2/qemu/100/agent/exec"})
	failure, ok := errors.AsType[*client.Error](err)
	if !ok {
		t.Fatalf("got %v, want a failure", err)
	}
	return failure
}

func TestFailuresAreToldApart(t *testing.T) {
	var answer atomic.Value
	connection, requests := answering(t, &answer)
	for _, test := range []struct {
		line string
		kind client.Kind
		says string
		// unsure: a write may have happened. reads: how often a GET is sent.
		unsure bool
		reads  int32
	}{
		{"500 storage 'x' does not exist", client.KindNotFound, "storage 'x' does not exist", false, 1},
		{"500 Configuration file 'x/100.conf' does not exist", client.KindNotFound, "may be on another node", false, 1},
		{"500 Agent error: no such user", client.KindFailed, "answer of the guest agent", false, 1},
		{"403 Permission check failed (/nodes/pve1, Sys.Modify|Sys.Audit)", client.KindForbidden, "lacks Sys.Modify or Sys.Audit on /nodes/pve1", false, 1},
		{"500 can't lock file '/var/lock/qemu-server/lock-100.conf' - got timeout", client.KindLocked, "another task", false, 1},
		{"500 cfs-lock 'file-user_cfg' error: no quorum!", client.KindNoQuorum, "no quorum", false, 1},
		{"500 hostname lookup 'pve2' failed - no such host", client.KindUnknownNode, "does not know pve2", false, 1},
		{"595 No route to host", client.KindNodeUnreachable, "cannot reach node pve2", false, 1},
		{"596 Connection timed out", client.KindTimeout, "inside the cluster (596)", true, 1},
		{"596 certificate verify failed", client.KindNodeUnreachable, "pvecm updatecerts", false, 1},
		{"596 Broken pipe", client.KindBrokenOff, "give its full path", true, 1},
		{"599 Too many redirections", client.KindNodeUnreachable, "may have happened", true, 2},
	} {
		answer.Store("HTTP/1.1 " + test.line + "\r\nConnection: close\r\n\r\n")
		write := failureOf(t, connection, http.MethodPost)
		if write.Kind != test.kind || !strings.Contains(write.Error(), test.says) || write.MayHaveHappened != test.unsure || requests.Swap(0) != 1 {
			t.Errorf("%s: got %s, unsure=%v: %v", test.line, write.Kind, write.MayHaveHappened, write)
		}
		if read := failureOf(t, connection, http.MethodGet); read.Kind != test.kind || read.MayHaveHappened || requests.Swap(0) != test.reads {
			t.Errorf("%s to a read: got %s: %v", test.line, read.Kind, read)
		}
	}
}

// The recordings come from Proxmox's own server code.
func TestRecordedRepliesAreUnderstood(t *testing.T) {
	dir := os.Getenv("PVE_REFERENCE_DIR")
	if dir == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	exchanges, err := os.ReadFile(filepath.Join(dir, "exchanges.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var answer atomic.Value
	connection, _ := answering(t, &answer)
	kinds := map[client.Kind]int{}
	for exchange := range strings.Lines(string(exchanges)) {
		line := gjson.Get(exchange, "response.status_line").Str
		if line == "" || strings.Contains(line, " 200 ") {
			continue
		}
		answer.Store(line + "\r\nConnection: close\r\n\r\n" + gjson.Get(exchange, "response.body").Str)
		failure := failureOf(t, connection, http.MethodPost)
		kinds[failure.Kind]++
		namesPrivilege := strings.Contains(line, "Permission check failed (/")
		if failure.Message == "" || failure.Kind == client.KindUnreachable || namesPrivilege != (len(failure.Privileges) > 0) ||
			failure.MayHaveHappened != (failure.Status == statusForwardRequest) {
			t.Errorf("%s: %s became %s: %v", gjson.Get(exchange, "shows"), line, failure.Kind, failure)
		}
	}
	for _, kind := range []client.Kind{
		client.KindAuth, client.KindForbidden, client.KindBadParams, client.KindNotFound, client.KindLocked,
		client.KindUnknownNode, client.KindNodeUnreachable, client.KindTimeout, client.KindNotImplemented,
	} {
		if kinds[kind] == 0 {
			t.Errorf("no recording became %s: %v", kind, kinds)
		}
	}
}
