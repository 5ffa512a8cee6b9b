package client

import (
	"bufio"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The recordings come from Proxmox's own server code.
func TestRecordedRepliesAreUnderstood(t *testing.T) {
	dir := os.Getenv("PVE_REFERENCE_DIR")
	if dir == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	kinds := map[Kind]int{}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, "exchanges.jsonl"))))) {
		exchange := must(Decode[struct {
			Shows    string `json:"shows"`
			Response struct {
				StatusLine string `json:"status_line"`
				Body       string `json:"body"`
			} `json:"response"`
		}]([]byte(line)))
		recorded := exchange.Response
		if recorded.StatusLine == "" || strings.Contains(recorded.StatusLine, " 200 ") {
			continue
		}
		response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(recorded.StatusLine+"\r\n\r\n"+recorded.Body)), &http.Request{Method: http.MethodPost})
		if err != nil {
			t.Fatal(err)
		}
		_, err = readReply(response, nil)
		response.Body.Close()
		failure, _ := errors.AsType[*Error](err)
		kinds[failure.Kind]++
		namesPrivilege := strings.Contains(recorded.StatusLine, "Permission check failed (/")
		if failure.Message == "" || failure.Kind == KindUnreachable || namesPrivilege != (len(failure.Privileges) > 0) ||
			failure.refused == (response.StatusCode == statusForwardRequest) {
			t.Errorf("%s: %s became %s: %v", exchange.Shows, recorded.StatusLine, failure.Kind, failure)
		}
	}
	for _, kind := range []Kind{KindAuth, KindForbidden, KindBadParams, KindNotFound, KindLocked, KindUnknownNode, KindNodeUnreachable, KindTimeout, KindNotImplemented} {
		if kinds[kind] == 0 {
			t.Errorf("no recording became %s: %v", kind, kinds)
		}
	}
}
