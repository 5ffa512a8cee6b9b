package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// lifetime ends a child that hangs, and with it the wait for its reply.
const lifetime = 5 * time.Minute

// child is a process that ends when its input does.
type child struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	cancel  context.CancelFunc
}

// startChild gives the program nothing of our environment or directory, where settings for a real cluster may be.
func startChild(program string, env []string, args ...string) (*child, error) {
	program, err := filepath.Abs(program)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lifetime)
	c := &child{command: exec.CommandContext(ctx, program, args...), cancel: cancel} //nolint:gosec // The user names the programs to measure.
	c.command.Env, c.command.Dir, c.command.Stderr = append([]string{"PROXMOX_LOG_LEVEL=warn"}, env...), "/", os.Stderr
	var out io.Reader
	if c.in, err = c.command.StdinPipe(); err == nil {
		out, err = c.command.StdoutPipe()
	}
	if err == nil {
		err = c.command.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	c.out = bufio.NewReaderSize(out, 64<<10)
	return c, nil
}

func (c *child) stop() {
	_ = c.in.Close()
	_ = c.command.Wait() // Its replies have been checked.
	c.cancel()
}

// mebibytes reads a line of the process's status: VmRSS is its resident memory, VmHWM the peak of that,
// and RssAnon the part that is not a file's.
func (c *child) mebibytes(name string) (float64, error) {
	var kibibytes float64
	if _, err := fmt.Sscan(procField(fmt.Sprintf("/proc/%d/status", c.command.Process.Pid), name), &kibibytes); err != nil {
		return 0, fmt.Errorf("/proc does not give %s: %w", name, err)
	}
	return kibibytes / 1024, nil
}

// procField returns the value of the first "name: value" line of a file, or "".
func procField(path, name string) string {
	text, _ := os.ReadFile(path) //nolint:gosec // The paths are ours.
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// session speaks MCP as bare lines, so that no client library is in a figure.
type session struct {
	*child
	lastID int
	// tools is the result of tools/list, and startUp the time from before the process began until that came.
	tools   gjson.Result
	startUp time.Duration
}

func openSession(program string, env []string) (*session, error) {
	began := time.Now()
	process, err := startChild(program, env)
	if err != nil {
		return nil, err
	}
	s := &session{child: process}
	_, _, err = s.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	if err == nil {
		_, err = io.WriteString(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n")
	}
	if err == nil {
		s.startUp = time.Since(began)
		var listing time.Duration
		s.tools, listing, err = s.ask("tools/list", "{}")
		s.startUp += listing
	}
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	return s, nil
}

func (s *session) request(method, params string) string {
	s.lastID++
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
}

// ask stops the clock at the end of the reply's line, and only then looks at it.
func (s *session) ask(method, params string) (result gjson.Result, took time.Duration, err error) {
	request, began := s.request(method, params), time.Now()
	if _, err := io.WriteString(s.in, request); err != nil {
		return result, 0, err
	}
	line, err := s.out.ReadString('\n')
	if took = time.Since(began); err != nil {
		return result, 0, err
	}
	result, err = resultOf(line)
	return result, took, err
}

// resultOf refuses a failure, whose time would say nothing.
func resultOf(line string) (gjson.Result, error) {
	result := gjson.Get(line, "result")
	if !result.Exists() || result.Get("isError").Bool() {
		return result, fmt.Errorf("the server answered %.400s", line)
	}
	return result, nil
}

// call is a tool and its arguments in JSON.
type call struct{ tool, arguments string }

func (c call) params() string { return fmt.Sprintf(`{"name":%q,"arguments":%s}`, c.tool, c.arguments) }

func (s *session) timer(c call) timer {
	return func() (time.Duration, error) {
		_, took, err := s.ask("tools/call", c.params())
		return took, err
	}
}
