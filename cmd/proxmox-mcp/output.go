package main

import (
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/display"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// The values of --output.
const (
	outputTable = "table"
	outputJSON  = "json"
	outputCSV   = "csv"
)

// printer shows one call: its progress, its data and its note.
type printer struct {
	command        *cobra.Command
	output         string
	stdout, stderr terminal.Screen
	progress       *terminal.Progress
}

// newPrinter also leads the command's stderr through the progress line, so that the two do not mix.
func newPrinter(command *cobra.Command, output string) *printer {
	p := &printer{command: command, output: output, stdout: terminal.Of(command.OutOrStdout()), stderr: terminal.Of(command.ErrOrStderr())}
	switch {
	case output == "" && p.stdout.Terminal:
		p.output = outputTable
	case output == "":
		p.output = outputJSON
	}
	p.progress = p.stderr.NewProgress(command.ErrOrStderr())
	command.SetErr(p.progress)
	return p
}

// logHandler is nil for JSON, beside which a program may read the log.
func (p *printer) logHandler() func(*slog.HandlerOptions) slog.Handler {
	if p.output == outputJSON {
		return nil
	}
	return func(options *slog.HandlerOptions) slog.Handler {
		// The error that follows a DENY says the same in full.
		return terminal.Log{Screen: p.stderr, Out: p.progress, Options: options, Skipped: []string{"DENY"}}
	}
}

// invoke shows the job's latest step while it runs. The wait for a step's task is added to the step, which says more than a task's id.
func (p *printer) invoke(runtime *tool.Runtime, invocation tool.Invocation) tool.Outcome {
	p.progress.Step(invocation.Tool.Name)
	invocation.Progress = func(message string) {
		if strings.HasPrefix(message, tool.WaitingFor+"UPID:") {
			p.progress.Detail(message)
		} else {
			p.progress.Step(message)
		}
	}
	defer p.progress.Start()()
	return runtime.Invoke(p.command.Context(), invocation)
}

func (p *printer) print(runtime *tool.Runtime, definition *tool.Definition, outcome tool.Outcome) error {
	if p.output == outputJSON {
		return p.printBlocks(runtime.Blocks(outcome))
	}
	result := display.Result{Tool: definition, Data: gjson.Parse(outcome.Text), Call: callWords(p.command)}
	page, aside := p.stdout.NewPage(), p.stderr.NewPage()
	var text string
	switch {
	case !gjson.Valid(outcome.Text): // The tool itself was asked for CSV.
		text = terminal.Lines(outcome.Text) + "\n"
	case p.output == outputCSV:
		text = result.CSV(aside)
	default:
		result.Show(page)
		text = page.String()
	}
	if _, err := io.WriteString(p.command.OutOrStdout(), text); err != nil {
		return err
	}
	display.ShowNote(aside, outcome.Note)
	if aside.String() != "" && (p.output == outputTable || p.stdout.Terminal) {
		p.command.PrintErrln()
	}
	p.command.PrintErr(aside.String())
	return nil
}

// printBlocks gives a pipe the very bytes that an MCP client gets.
func (p *printer) printBlocks(blocks []string) error {
	if _, err := io.WriteString(p.command.OutOrStdout(), p.stdout.Guard(blocks[0])+"\n"); err != nil {
		return err
	}
	for _, note := range blocks[1:] {
		p.command.PrintErrln(p.stderr.Guard(note))
	}
	return nil
}
