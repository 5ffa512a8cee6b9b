package pve

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func gzipped(body []byte) http.HandlerFunc {
	var packed bytes.Buffer
	writer := must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
	must(writer.Write(body))
	_ = writer.Close()
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed.Bytes())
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
	const envelope = len(`{"data":}`)
	for _, size := range []int{100, chunkBytes, smallReplyBytes, smallReplyBytes + 1, MaxReplyBytes} {
		data := `"` + strings.Repeat("x", size-envelope-2) + `"`
		for _, handler := range []http.HandlerFunc{answer(data), gzipped([]byte(`{"data":` + data + `}`)), statusLine("200 OK", `{"data":`+data+`}`)} {
			if got := must(connect(t, Options{}, startNode(t, handler).address).Do(t.Context(), version)); string(got.Data) != data {
				t.Errorf("%d bytes: got %d of data", size, len(got.Data))
			}
		}
	}
}

func TestOversizedRepliesKeepMemoryFlat(t *testing.T) {
	block := make([]byte, 1<<20)
	for name, handler := range map[string]http.HandlerFunc{
		"gzip bomb": gzipped(make([]byte, 2*MaxReplyBytes)),
		"200 MB of unknown length": func(w http.ResponseWriter, _ *http.Request) {
			for range 200 {
				if _, err := io.Copy(w, bytes.NewReader(block)); err != nil {
					return
				}
			}
		},
	} {
		client := connect(t, Options{Timeout: time.Minute}, startNode(t, handler).address)
		runtime.GC()
		var peak atomic.Uint64
		atOnce(MaxConnections, func() {
			if _, err := client.Do(t.Context(), version); !IsKind(err, KindTooLarge) {
				t.Errorf("%s: %v", name, err)
			}
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peak.Store(max(peak.Load(), stats.HeapInuse))
		})
		t.Logf("%s: heap peaked at %d MiB", name, peak.Load()>>20)
		if peak.Load() > 64<<20 {
			t.Errorf("%s: the heap passed 64 MiB", name)
		}
	}
}

func BenchmarkTenThousandGuests(b *testing.B) {
	const row = `{"id":"qemu/100","vmid":100,"name":"web-100","node":"pve1","type":"qemu","status":"running","template":0,"uptime":86400,"cpu":0.0123456789,` +
		`"maxcpu":4,"mem":1073741824,"maxmem":4294967296,"disk":0,"maxdisk":34359738368,"netin":1234567,"netout":1234567,"diskread":1234567,"diskwrite":1234567}`
	body := []byte(`{"data":[` + strings.Repeat(row+",", 9999) + row + `]}`)
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		must(readReply(b.Context(), &http.Response{StatusCode: http.StatusOK, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}, false))
	}
}
