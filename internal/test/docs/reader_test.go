package docs

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// The pages write these where their reader puts values of their own.
const (
	exampleHost        = "pve.example"
	exampleSecret      = "PASTE-THE-SECRET-HERE"
	exampleFingerprint = "PASTE-THE-FINGERPRINT-HERE"
)

// reader follows pages as a person would at one terminal, with the demo's cluster in place of their own.
type reader struct {
	t       *testing.T
	cluster *mcptest.Cluster
	// exported are the terminal's variables. It inherits none.
	exported map[string]string
	home     string
	// image is what docker build has named the image.
	image string
	// checkout is the copy in which the block at hand runs go and make, once it has needed one.
	checkout string
	// screen is what the last command has printed.
	screen string
	// rehearsal holds the variables that pvesim has printed. With them, the reader skips the steps that make a token or set one.
	rehearsal map[string]string
}

func newReader(t *testing.T) *reader {
	return &reader{t: t, cluster: mcptest.Serve(t, sim.Troubled()), exported: map[string]string{}, home: t.TempDir()}
}

// follow runs each block of a page, and ends the test at the first that does not go as the page says.
func (r *reader) follow(name string) {
	r.t.Helper()
	for _, b := range readPage(r.t, name).blocks {
		if err := r.runBlock(b); err != nil {
			r.t.Fatalf("%s: %v", b.place, err)
		}
	}
}

// connect does only those steps of the first recipe that others build on: it makes the token, and sets the variables.
func (r *reader) connect() {
	r.t.Helper()
	for _, b := range readPage(r.t, firstConnection).blocks {
		if strings.HasPrefix(b.text, "pveum ") || strings.HasPrefix(b.text, "export ") {
			if err := r.runBlock(b); err != nil {
				r.t.Fatalf("%s: %v", b.place, err)
			}
		}
	}
}

func (r *reader) runBlock(b block) error {
	r.checkout = ""
	switch b.language {
	case "json":
		return r.configureClient(b.text)
	case "sh", "console":
		commands, err := parseCommands(b)
		for _, c := range commands {
			if err := r.runCommand(c); err != nil {
				return fmt.Errorf("%s\n%w", c.line, err)
			}
		}
		return err
	}
	return fmt.Errorf("no test knows a block of %q; write sh, console or json", b.language)
}

func (r *reader) runCommand(c *command) error {
	run, compared := r.run, c.shown != nil && r.rehearsal == nil
	if strings.Contains(c.line, "="+gap) {
		run = r.carryOn
	}
	status, err := 0, run(c.words)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	switch {
	case err != nil:
		return err
	case status != c.status:
		return fmt.Errorf("it exits with %d, and the page says %d:\n%s", status, c.status, r.screen)
	case compared && !matches(c.shown, r.screen):
		return fmt.Errorf("the page shows other output, from %q on. The command gives:\n%s", firstMismatch(c.shown, r.screen), r.screen)
	}
	return nil
}

func (r *reader) run(words []string) error {
	program := programs[words[0]]
	if program == nil {
		return fmt.Errorf("no test knows %s; enter it in programs, with whatever check is possible", words[0])
	}
	args, err := r.filledIn(words[1:])
	if err == nil {
		r.screen, err = program(r, args)
	}
	return err
}

// offered returns the command with which an unfinished job says it goes on, or nil.
func (r *reader) offered() []string {
	_, rest, _ := strings.Cut(r.screen, "To continue it:\n")
	if commands, _ := parseCommands(block{language: "sh", text: rest}); len(commands) > 0 {
		return commands[0].words
	}
	return nil
}

// carryOn takes words with a gap for the command that a job has offered. It runs that, and each further one, until the job ends.
func (r *reader) carryOn(words []string) error {
	if !matches([]string{strings.Join(words, " ")}, strings.Join(r.offered(), " ")) {
		return fmt.Errorf("the command before it offers %q", r.offered())
	}
	for range 10 {
		if err := r.run(r.offered()); err != nil || r.offered() == nil {
			return err
		}
	}
	return errors.New("the job does not end")
}

// filledIn puts the simulator's values in place of the examples. It refuses any other host, so that none is ever dialed.
func (r *reader) filledIn(words []string) (filled []string, err error) {
	address := r.cluster.Server.Address
	own := strings.NewReplacer(exampleHost+":8006", address, exampleHost, address, exampleSecret, mcptest.NewTokenSecret, exampleFingerprint, r.cluster.Server.Fingerprint)
	for _, word := range words {
		word = own.Replace(word)
		if namesHost.MatchString(word) && !slices.Contains([]string{"PROXMOX_HOST=" + address, "https://" + address, "FROM=https://" + address}, word) {
			return nil, fmt.Errorf("%s could lead to another host; write %s", word, exampleHost)
		}
		filled = append(filled, word)
	}
	return filled, nil
}

// server is the built program in the reader's folder, with these variables and no others.
func (r *reader) server(variables map[string]string, args ...string) *exec.Cmd {
	process := exec.CommandContext(r.t.Context(), binary, args...)
	process.Dir, process.Env = r.home, []string{"HOME=" + r.home, "COLUMNS=120", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		process.Env = append(process.Env, name+"="+variables[name])
	}
	return process
}

// configureClient does with a configuration what a client does: it starts each server, and calls a tool that needs the login.
func (r *reader) configureClient(text string) error {
	var configuration struct {
		Servers map[string]struct {
			Command string            `json:"command"`
			Args    []string          `json:"args"`
			Env     map[string]string `json:"env"`
		} `json:"mcpServers"`
	}
	if err := json.Unmarshal([]byte(text), &configuration, json.RejectUnknownMembers(true)); err != nil || len(configuration.Servers) == 0 {
		return errors.Join(errors.New("this is no client's configuration"), err)
	}
	for _, entry := range configuration.Servers {
		var assignments []string
		for name, value := range entry.Env {
			assignments = append(assignments, name+"="+value)
		}
		variables, args := map[string]string{}, entry.Args
		assignments, err := r.filledIn(assignments)
		if err == nil {
			err = r.assign(variables, assignments)
		}
		if err == nil && filepath.Base(entry.Command) != "proxmox-mcp" {
			variables, args, err = r.inContainer(variables, append([]string{entry.Command}, args...))
		}
		if err == nil {
			_, err = r.filledIn(args)
		}
		if err == nil {
			err = r.askForVMs(r.server(variables, args...))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) askForVMs(server *exec.Cmd) error {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "reader"}, nil).Connect(r.t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return fmt.Errorf("the server does not start: %w", err)
	}
	defer session.Close()
	result, err := session.CallTool(r.t.Context(), &mcp.CallToolParams{Name: "list_vms"})
	if err != nil {
		return err
	}
	if text := result.Content[0].(*mcp.TextContent).Text; result.IsError || !strings.Contains(text, `"ci-runner"`) {
		return fmt.Errorf("list_vms does not see the cluster: %s", text)
	}
	return nil
}
