package client

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"
)

var guestList = Request{Method: "GET", Path: "/cluster/resources"}

// envelopeOf returns a reply of that size, which gzip makes little smaller if it is noisy.
func envelopeOf(size int, noisy bool) []byte {
	var text strings.Builder
	for noisy && text.Len() < min(size-100, 4<<20) {
		text.WriteString(rand.Text())
	}
	return []byte(`{"data":"` + text.String() + strings.Repeat("x", size-len(`{"data":""}`)-text.Len()) + `"}`)
}

func pack(body []byte) []byte {
	var packed bytes.Buffer
	writer := must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
	must(writer.Write(body))
	_ = writer.Close()
	return packed.Bytes()
}

// background runs requests that end only with the test.
func background(t *testing.T, client *Client, count int, request Request) {
	var running sync.WaitGroup
	for range count {
		running.Go(func() {
			if _, err := client.Do(t.Context(), request); t.Context().Err() == nil {
				t.Errorf("%s ended early: %v", request.Path, err)
			}
		})
	}
	t.Cleanup(running.Wait)
}

// wantReply makes a request as a call of its own. Nothing that it could wait for ends within its time.
func wantReply(t *testing.T, client *Client, request Request) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	ctx, done := WithShare(ctx)
	defer done()
	if _, err := client.Do(ctx, request); err != nil {
		t.Error(err)
	}
}

func TestAStalledReplyHoldsUpNoOther(t *testing.T) {
	list := envelopeOf(4<<20, false)
	for name, stalled := range map[string]struct {
		body   []byte
		header http.Header
		// count is how many may stall within one cluster.
		count int
	}{
		"gzip":           {pack(list), http.Header{"Content-Encoding": {"gzip"}}, 8},
		"large gzip":     {pack(envelopeOf(4<<20, true)), http.Header{"Content-Encoding": {"gzip"}}, 1},
		"unknown length": {list, nil, 1},
		"largest length": {list, http.Header{"Content-Length": {strconv.Itoa(MaxReplyBytes)}}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			sent := make(chan struct{}, MaxConnections)
			sick := connect(t, Options{Timeout: time.Hour}, startNode(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != apiRoot+"/cluster/log" {
					gzipped(list)(w, r)
					return
				}
				for name, values := range stalled.header {
					w.Header()[name] = values
				}
				_, _ = w.Write(stalled.body[:len(stalled.body)/2])
				_ = http.NewResponseController(w).Flush()
				sent <- struct{}{}
				stall(w, r)
			}).address)
			background(t, sick, stalled.count, Request{Method: "GET", Path: "/cluster/log"})
			for range stalled.count {
				<-sent
			}
			sound := connect(t, Options{Timeout: time.Hour}, startNode(t, gzipped(list)).address)
			for range 3 {
				wantReply(t, sound, guestList)
				wantReply(t, sick, guestList)
			}
		})
	}
}

// Each call reads side by side, keeps its last reply for a while, and reads again, as a job does.
func TestJobsThatReadLargeRepliesSideBySideAllEnd(t *testing.T) {
	list := string(envelopeOf(MaxReplyBytes/3, false))
	client := connect(t, Options{Timeout: time.Minute}, startNode(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == apiRoot+version.Path {
			answer("1")(w, r)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(list)))
		_, _ = io.WriteString(w, list)
	}).address)
	atOnce(8, func() {
		ctx, done := WithShare(t.Context())
		defer done()
		for _, request := range []Request{guestList, version, guestList} {
			atOnce(3, func() {
				if _, err := client.Do(ctx, request); err != nil {
					t.Error(err)
				}
			})
		}
	})
	if !client.budget.TryAcquire(replyBudgetBytes) {
		t.Error("room is still held")
	}
}

func TestAWaitForRoomIsNotProxmoxsFault(t *testing.T) {
	n, spare := startNode(t, gzipped(envelopeOf(MaxReplyBytes, false))), startNode(t, answer("1"))
	client := connect(t, Options{Timeout: time.Minute}, n.address, spare.address)
	first, done := WithShare(t.Context())
	defer done()
	must(client.Do(first, guestList))

	client.transport.timeout = 2 * time.Second
	failure := failureOf(t, client, guestList)
	if failure.Kind != KindBusy || strings.Contains(failure.Error(), "Proxmox") || spare.requests.Load() > 0 || client.Address() != n.address.String() {
		t.Errorf("got %s, now at %s: %v", failure.Kind, client.Address(), failure)
	}
	client.transport.timeout = time.Minute
	must(client.Do(first, guestList)) // A call's next request gives up its room.
}

// A stopped timer or a dial keeps a request's context for a while. A reply kept with it would be outside every budget.
func TestAReplyDoesNotLiveAsLongAsItsContext(t *testing.T) {
	client := connect(t, Options{}, startNode(t, gzipped(envelopeOf(2*smallReplyBytes, false))).address)
	kept, dial := make(chan context.Context, 1), client.transport.DialContext
	client.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		kept <- ctx
		return dial(ctx, network, address)
	}
	body := weak.Make(&must(client.Do(t.Context(), guestList)).Data[0])
	runtime.GC()
	if body.Value() != nil {
		t.Error("the reply is still in memory")
	}
	runtime.KeepAlive(<-kept)
}
