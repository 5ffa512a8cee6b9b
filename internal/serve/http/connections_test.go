package http

import (
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// crowd opens connections that send a text and then nothing, until the test ends.
func (s *site) crowd(count int, text string) (crowd []net.Conn) {
	for range count {
		conn, err := new(net.Dialer).DialContext(s.Context(), "tcp", strings.TrimPrefix(s.base, "http://"))
		if err != nil {
			s.Fatal(err)
		}
		s.Cleanup(func() { _ = conn.Close() })
		if _, err := io.WriteString(conn, text); err != nil {
			s.Fatal(err)
		}
		crowd = append(crowd, conn)
	}
	return crowd
}

// closesWithin tells whether the server closes a connection on which it has nothing to say.
func closesWithin(conn net.Conn, patience time.Duration) bool {
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	_, err := conn.Read(make([]byte, 1))
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

func TestTheOldestSilentConnectionsMakeRoom(t *testing.T) {
	const excess = 20
	s := start(t)
	var running sync.WaitGroup
	running.Go(func() { s.post(callHold).want(200, "finished") })
	<-s.holding
	crowd := s.crowd(maxSpareConnections+excess, "POST /mcp HTTP/1.1\r\n")
	s.get("/healthz").want(200)
	s.post(callWho).want(200, "anonymous")
	for i, conn := range crowd[:excess] {
		// They were closed before the probe was served, so this waits only where the test fails.
		if !closesWithin(conn, headerTimeout/4) {
			t.Fatalf("connection %d is still open", i)
		}
	}
	if closesWithin(crowd[len(crowd)-1], 10*time.Millisecond) {
		t.Error("the newest connection was closed")
	}
	s.release()
	running.Wait()
}

func TestALargeHeadIsServedAfterUnfinishedOnes(t *testing.T) {
	s, padding := start(t), strings.Repeat("x", 2*smallRequestBytes)
	s.crowd(maxLargeRequests, "POST /mcp HTTP/1.1\r\nX-Padding: "+padding)
	for range 2 * maxLargeRequests {
		s.post(callWho, "X-Padding", padding).want(200, "anonymous")
	}
}

func TestAHeadOfTooManyLinesIsRefused(t *testing.T) {
	var headers []string
	for i := range maxHeaderLines {
		headers = append(headers, "X-"+strconv.Itoa(i), "1")
	}
	s := start(t)
	s.post(callWho, headers...).want(431, "more than 256 headers")
	s.post(callWho, headers[:maxHeaderLines]...).want(200)
}
