package soak

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"soaktest","version":"1"}}}`
	// anyID is what numbered replaces.
	anyID     = `"id":"?"`
	listTools = `{"jsonrpc":"2.0",` + anyID + `,"method":"tools/list"}`

	// mostHTTPCalls is the default of PROXMOX_MCP_MAX_CALLS.
	mostHTTPCalls = 128
	// mostDrained is what net/http still reads of a body that is refused. Beyond it the refusal may be lost with the connection.
	mostDrained = 256 << 10
)

func list(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }

func toolCall(name, arguments, meta string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0",%s,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"x":%s}}}`, anyID, name, arguments, meta)
}

func numbered(message string, id int) string {
	return strings.Replace(message, anyID, fmt.Sprintf(`"id":%d`, id), 1)
}

// copies returns a message so many times, each with its own id.
func copies(message string, count int) (messages []string) {
	for id := range count {
		messages = append(messages, numbered(message, id))
	}
	return messages
}

// burst is a message that is sent so many times at once.
type burst struct {
	message string
	count   int
	// want is in every answer that does not ask to try again.
	want string
}

// wantServed lets a call be told to try again, as on a slow machine, but not all of them.
func (b burst) wantServed(t *testing.T, answers []string) {
	t.Helper()
	served := 0
	for _, answer := range answers {
		switch {
		case strings.Contains(answer, "was not started"), strings.Contains(answer, "other calls are working on"):
		case strings.Contains(answer, b.want):
			served++
		default:
			t.Errorf("no %q in %.300s", b.want, answer)
		}
	}
	if t.Logf("%d of %d served", served, b.count); served == 0 {
		t.Error("none was served")
	}
}

// startStdio returns the server's lines after the handshake.
func startStdio(t *testing.T, cluster *mcptest.Cluster) (*process, *bufio.Scanner) {
	server := start(t, cluster, "stdio")
	lines := bufio.NewScanner(server.out)
	lines.Buffer(nil, 64*mebibyte)
	server.send(handshake)
	server.nextLine(lines)
	return server, lines
}

func (p *process) send(line string) { _, _ = io.WriteString(p.in, line+"\n") } // A server that has died shows in its answers.

func (p *process) nextLine(lines *bufio.Scanner) string {
	p.t.Helper()
	if !lines.Scan() {
		p.t.Fatalf("the server has ended (%v): %.1000s", lines.Err(), p.log)
	}
	return lines.Text()
}

// post returns the answer's body.
func (p *process) post(body string) (string, error) {
	request, _ := http.NewRequestWithContext(p.t.Context(), http.MethodPost, p.url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := p.connections.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func (p *process) postAtOnce(b burst) {
	b.count = min(b.count, mostHTTPCalls)
	answers := make(chan string, b.count)
	var calls sync.WaitGroup
	for range b.count {
		calls.Go(func() {
			if answer, err := p.post(b.message); err == nil {
				answers <- answer
			} else if len(b.message) <= mostDrained {
				p.t.Error(err)
			}
		})
	}
	calls.Wait()
	var got []string
	for range len(answers) {
		got = append(got, <-answers)
	}
	b.wantServed(p.t, got)
}
