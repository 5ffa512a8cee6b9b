package soak

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

const (
	mebibyte = 1 << 20
	// memoryLimit is the most that the process may ever hold in memory.
	memoryLimit = 128 * mebibyte
	callsAtOnce = 50
)

// binary is built as a release is, and so without the race detector, whose memory would count.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "soaktest")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "proxmox-mcp")
	build := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-ldflags", "-s -w", "-o", binary, "../../../cmd/proxmox-mcp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build the server: %v\n%s", err, output))
	}
	m.Run()
}

// serverCommand runs the binary, inside the cgroup whose folder SOAK_CGROUP names, if any.
func serverCommand(ctx context.Context) *exec.Cmd {
	if cgroup := os.Getenv("SOAK_CGROUP"); cgroup != "" {
		return exec.CommandContext(ctx, "sh", "-c", `echo $$ > "$1/cgroup.procs" && exec "$0"`, binary, cgroup)
	}
	return exec.CommandContext(ctx, binary)
}

// scaled chooses between the short form of a test and that of `make soak`.
func scaled(short, full int) int {
	if os.Getenv("SOAK_CALLS") != "" {
		return full
	}
	return short
}

// process is a running server. Only launch gives it a client.
type process struct {
	*mcp.ClientSession
	t       *testing.T
	command *exec.Cmd
	log     *mcptest.Log
	in      io.WriteCloser
	out     io.ReadCloser
	// url is the MCP endpoint, over HTTP.
	url string
	// connections are the client's, over HTTP.
	connections *http.Transport
}

func start(t *testing.T, cluster *mcptest.Cluster, transport string, env ...string) *process {
	t.Helper()
	p := &process{t: t, command: serverCommand(t.Context()), log: &mcptest.Log{}, connections: &http.Transport{MaxIdleConnsPerHost: callsAtOnce}}
	p.command.Dir, p.command.Stderr = t.TempDir(), p.log
	p.command.Env = append([]string{"PROXMOX_MCP_TRANSPORT=" + transport, "PROXMOX_MCP_PORT=0"}, env...)
	for name, value := range cluster.Env() {
		p.command.Env = append(p.command.Env, name+"="+value)
	}
	var err error
	p.in, err = p.command.StdinPipe()
	p.must(err)
	p.out, err = p.command.StdoutPipe()
	p.must(err)
	p.must(p.command.Start())
	t.Cleanup(func() { _ = p.command.Wait() }) // The end of the test's context has killed it.
	if transport != "stdio" {
		address := regexp.MustCompile(`https?://127\.0\.0\.1:\d+/\w+`)
		p.await("the server listens", func() bool { return address.MatchString(p.log.String()) })
		p.url = address.FindString(p.log.String())
	}
	return p
}

func launch(t *testing.T, cluster *mcptest.Cluster, transport string, env ...string) *process {
	t.Helper()
	p := start(t, cluster, transport, env...)
	var link mcp.Transport = &mcp.IOTransport{Reader: p.out, Writer: p.in}
	if p.url != "" {
		link = &mcp.StreamableClientTransport{Endpoint: p.url, HTTPClient: &http.Client{Transport: p.connections}}
	}
	var err error
	p.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "soaktest", Version: "1"}, nil).Connect(t.Context(), link, nil)
	p.must(err)
	return p
}

func (p *process) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v\n%.3000s", err, p.log)
	}
}

func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("waited in vain until %s\n%.3000s", what, p.log)
		}
	}
}

// memory reads a line of the process's status, such as VmRSS, in bytes.
func (p *process) memory(line string) int {
	p.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	p.must(err)
	_, rest, _ := strings.Cut(string(status), line+":")
	var kibibytes int
	_, err = fmt.Sscan(rest, &kibibytes)
	p.must(err)
	return kibibytes << 10
}

// awaitRest waits until the server has done what it can without its client.
func (p *process) awaitRest() {
	last := ""
	p.await("the server rests", func() bool {
		time.Sleep(200 * time.Millisecond)
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.command.Process.Pid))
		p.must(err)
		before := last
		last = strings.Join(strings.Fields(string(stat))[13:15], " ") // Its processor time.
		return last == before
	})
}

func (p *process) wantPeakWithinLimit() {
	p.t.Helper()
	peak := p.memory("VmHWM")
	p.t.Logf("peak memory %d MiB", peak/mebibyte)
	if peak >= memoryLimit {
		p.t.Errorf("the peak is not under %d MiB", memoryLimit/mebibyte)
	}
}

func (p *process) descriptors() int {
	p.t.Helper()
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.command.Process.Pid))
	p.must(err)
	return len(open)
}

// quit ends the process, and counts the goroutines in its last words, without the runtime's own.
func (p *process) quit() (goroutines int) {
	p.t.Helper()
	p.must(p.command.Process.Signal(syscall.SIGQUIT))
	_ = p.command.Wait() // It ends with status 2.
	dump := p.log.String()
	return strings.Count(dump, "\ncreated by ") - strings.Count(dump, "\ncreated by runtime")
}

// text returns a result's first block.
func text(result *mcp.CallToolResult) string { return result.Content[0].(*mcp.TextContent).Text }
