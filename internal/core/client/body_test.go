package client

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func gzipped(body []byte) http.HandlerFunc {
	packed := pack(body)
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed)
	}
}

func TestEnvelope(t *testing.T) {
	for body, want := range map[string]Reply{
		`{}`: {Data: []byte("null")},
		` { "total" : "7" , "data" : [1, 2] , "changes":"a\nb"} `: {Data: []byte("[1, 2]"), Total: 7, Changes: "a\nb"},
		"{\"data\":\"a\xffb\"}":                                   {Data: []byte("\"a\uFFFDb\"")},
	} {
		if got := must(parseEnvelope([]byte(body))); !bytes.Equal(got.Data, want.Data) || got.Total != want.Total || got.Changes != want.Changes {
			t.Errorf("%s: got %+v", body, got)
		}
	}
	for _, body := range []string{"", "[]", "null", `{"data":1`, `{"data":1}x`, `{"data":` + strings.Repeat("[", 1e5)} {
		if _, err := parseEnvelope([]byte(body)); !IsKind(err, KindBadReply) {
			t.Errorf("%.20s: got %v", body, err)
		}
	}
}

func TestRepliesUpToTheLimitArriveWhole(t *testing.T) {
	for _, size := range []int{100, smallReplyBytes, smallReplyBytes + 1, MaxReplyBytes} {
		for _, noisy := range []bool{false, true} {
			body := envelopeOf(size, noisy)
			data := string(body[len(`{"data":`) : size-1])
			for _, handler := range []http.HandlerFunc{answer(data), gzipped(body), statusLine("200 OK", string(body))} {
				if got := must(connect(t, Options{}, startNode(t, handler).address).Do(t.Context(), version)); string(got.Data) != data {
					t.Errorf("%d bytes: got %d of data", size, len(got.Data))
				}
			}
		}
	}
}

func TestOversizedRepliesAreRefusedAndGiveTheirRoomBack(t *testing.T) {
	block := make([]byte, 1<<20)
	for name, handler := range map[string]http.HandlerFunc{
		"gzip bomb":  gzipped(make([]byte, 2*MaxReplyBytes)),
		"large gzip": gzipped(append(envelopeOf(2<<20, true), make([]byte, MaxReplyBytes)...)),
		"200 MB of unknown length": func(w http.ResponseWriter, _ *http.Request) {
			for range 200 {
				if _, err := w.Write(block); err != nil {
					return
				}
			}
		},
	} {
		client := connect(t, Options{Timeout: time.Minute}, startNode(t, handler).address)
		ctx, done := WithShare(t.Context())
		atOnce(4, func() {
			if _, err := client.Do(ctx, version); !IsKind(err, KindTooLarge) {
				t.Errorf("%s: %v", name, err)
			}
		})
		if !client.budget.TryAcquire(replyBudgetBytes) {
			t.Errorf("%s: room is still held", name)
		}
		done()
	}
}

func BenchmarkTenThousandGuests(b *testing.B) {
	const row = `{"id":"qemu/100","vmid":100,"name":"web-100","node":"node1","type":"qemu","status":"running","template":0,"uptime":86400,"cpu":0.0123456789,` +
		`"maxcpu":4,"mem":1073741824,"maxmem":4294967296,"disk":0,"maxdisk":34359738368,"netin":1234567,"netout":1234567,"diskread":1234567,"diskwrite":1234567}`
	body := []byte(`{"data":[` + strings.Repeat(row+",", 9999) + row + `]}`)
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		response := &http.Response{StatusCode: http.StatusOK, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}
		must(parseEnvelope(must(readReply(dialect, response, func(int64) error { return nil }))))
	}
}
