package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/gen/diff"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

var errNoSurface = errors.New("has no " + surface.Path)

type diffOptions struct {
	format string
	failOn []string
}

func newDiffCommand(p *project) *cobra.Command {
	var options diffOptions
	command := &cobra.Command{
		Use:   "diff OLD [NEW]",
		Short: "Show what a change lets a model do, and which callers it breaks",
		Long: "OLD and NEW are surface files or git revisions. Without NEW, the working tree's\n" +
			"apispec and overrides are compared, whether or not they have been generated from.",
		Example: "  go run ./gen diff main --fail-on widening,breaking",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    func(command *cobra.Command, args []string) error { return options.run(command, p, args) },
	}
	command.Flags().StringVar(&options.format, "format", "text", "text, markdown or json")
	command.Flags().StringSliceVar(&options.failOn, "fail-on", nil, "exit non-zero on changes of these `classes`: widening, breaking, info")
	return command
}

func (o diffOptions) run(command *cobra.Command, p *project, args []string) error {
	report, err := p.diff(command.Context(), args)
	if err != nil {
		return err
	}
	var refused []string
	for _, name := range o.failOn {
		class, err := diff.ParseClass(strings.TrimSpace(name))
		if err != nil {
			return fmt.Errorf("--fail-on: %w", err)
		}
		if count := len(report.Of(class)); count > 0 {
			refused = append(refused, fmt.Sprintf("%d %s", count, class))
		}
	}
	text, err := report.Render(o.format)
	if err != nil {
		return fmt.Errorf("--format: %w", err)
	}
	if _, err := io.WriteString(command.OutOrStdout(), text); err != nil {
		return err
	}
	if len(refused) > 0 {
		return errors.New("changes that need a review: " + strings.Join(refused, ", "))
	}
	return nil
}

func (p *project) diff(ctx context.Context, names []string) (*diff.Report, error) {
	var after *surface.Surface
	var err error
	if len(names) > 1 {
		after, err = p.storedSurface(ctx, names[1])
	} else {
		after, err = p.currentSurface()
	}
	if err != nil {
		return nil, err
	}
	before, err := p.storedSurface(ctx, names[0])
	if errors.Is(err, errNoSurface) {
		return diff.First(fmt.Sprintf("Nothing was compared: %v.", err), after), nil
	}
	if err != nil {
		return nil, err
	}
	return diff.Compare(before, after), nil
}

func (p *project) currentSurface() (*surface.Surface, error) {
	m, err := p.resolve()
	if err != nil {
		return nil, err
	}
	return surface.Of(m)
}

// storedSurface takes name for a file if there is one, and otherwise for a revision.
func (p *project) storedSurface(ctx context.Context, name string) (*surface.Surface, error) {
	var content []byte
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		content, err = os.ReadFile(name)
	} else {
		content, err = p.committedSurface(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	stored, err := surface.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return stored, nil
}

func (p *project) committedSurface(ctx context.Context, revision string) ([]byte, error) {
	resolved, err := p.git(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%q is neither a file nor a revision of this checkout (%w); check the name, or fetch it", revision, err)
	}
	commit := string(bytes.TrimSpace(resolved))
	// Only a listing tells a missing file from a failure, which must not pass for one.
	listed, err := p.git(ctx, "ls-tree", commit, "--", surface.Path)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("the revision %s %w", revision, errNoSurface)
	}
	return p.git(ctx, "cat-file", "blob", commit+":./"+surface.Path)
}

func (p *project) git(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = p.root
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
