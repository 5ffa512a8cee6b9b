package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/gen/diff"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

const formats = "text, list, markdown or json"

type diffOptions struct {
	format string
	failOn []string
	accept []string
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
	flags := command.Flags()
	flags.StringVar(&options.format, "format", "text", formats)
	flags.StringSliceVar(&options.failOn, "fail-on", nil, "exit non-zero on changes of these `classes`: widening, breaking, info")
	flags.StringSliceVar(&options.accept, "accept", nil, "let these `classes` pass; CLASS@REVISION only with the changes that the revision had")
	return command
}

// state is one side of a comparison.
type state struct {
	// surface is nil for a revision that has none.
	surface *surface.Surface
	// commit is set for a revision, and model for the working tree.
	commit string
	model  *model.Model
}

func (o diffOptions) run(command *cobra.Command, p *project, args []string) error {
	ctx := command.Context()
	before, err := p.storedState(ctx, args[0])
	if err != nil {
		return err
	}
	after, err := p.newState(ctx, args[1:])
	if err != nil {
		return err
	}
	report := compareStates(args[0], before, after)
	if before.commit == "" || after.commit == "" && after.model == nil {
		report.Uncompared = append(report.Uncompared, "the code, which takes revisions in place of surface files")
	} else if report.Code, err = p.changedCode(ctx, before.commit, after.commit); err != nil {
		return err
	}
	refused, err := o.judge(ctx, p, report, before, after)
	if err != nil {
		return err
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

func compareStates(oldName string, before, after state) *diff.Report {
	if before.surface == nil {
		return diff.First(fmt.Sprintf("Nothing was compared: %s has no %s.", oldName, surface.Path), after.surface)
	}
	report := diff.Compare(before.surface, after.surface)
	if after.model != nil {
		report.Locate = after.model.PolicyLine
	}
	return report
}

// judge counts, by class, the changes that fail the command. It adds to the report those that came after an acceptance.
func (o diffOptions) judge(ctx context.Context, p *project, report *diff.Report, before, after state) (refused []string, err error) {
	acceptedAt := map[diff.Class]string{}
	for _, word := range words(o.accept) {
		name, revision, limited := strings.Cut(word, "@")
		class, err := diff.ParseClass(name)
		if err != nil {
			return nil, fmt.Errorf("--accept: %w", err)
		}
		if limited && (revision == "" || before.commit == "") {
			return nil, fmt.Errorf("--accept: %s needs a revision after the @, and one as OLD", word)
		}
		acceptedAt[class] = revision
	}
	for _, name := range words(o.failOn) {
		class, err := diff.ParseClass(name)
		if err != nil {
			return nil, fmt.Errorf("--fail-on: %w", err)
		}
		switch revision, accepted := acceptedAt[class]; {
		case len(report.Of(class)) == 0, accepted && revision == "":
		case !accepted:
			refused = append(refused, fmt.Sprintf("%d %s", len(report.Of(class)), class))
		default:
			acceptance, err := p.acceptance(ctx, class, before.commit, revision)
			if err != nil {
				return nil, fmt.Errorf("--accept: %w", err)
			}
			if late := acceptance.Uncovered(before.surface, after.surface); len(late) > 0 {
				report.Unaccepted = append(report.Unaccepted, late...)
				refused = append(refused, fmt.Sprintf("%d %s since the acceptance", len(late), class))
			}
		}
	}
	return refused, nil
}

// words takes spaces for commas, and drops repeats.
func words(values []string) []string {
	return list.AppendNew(nil, strings.Fields(strings.Join(values, " "))...)
}

// acceptance is what a reviewer saw of a revision: its changes since it left the base.
func (p *project) acceptance(ctx context.Context, class diff.Class, base, revision string) (diff.Acceptance, error) {
	seen, err := p.committedState(ctx, revision)
	if err != nil {
		return diff.Acceptance{}, err
	}
	forkPoint, err := p.git(ctx, "merge-base", base, seen.commit)
	if err != nil {
		return diff.Acceptance{}, fmt.Errorf("%s and the base have no commit in common here (%w); fetch their history", revision, err)
	}
	fork, err := p.committedState(ctx, strings.TrimSpace(string(forkPoint)))
	if err != nil {
		return diff.Acceptance{}, err
	} else if fork.surface == nil {
		return diff.Acceptance{}, fmt.Errorf("the commit at which %s left the base has no %s", revision, surface.Path)
	}
	// Its report came from its overrides, whether or not they had been generated from.
	if seen, err = p.resolvedState(ctx, seen.commit); err != nil {
		return diff.Acceptance{}, fmt.Errorf("%s has no report to accept: %w", revision, err)
	}
	return diff.Acceptance{Class: class, Base: fork.surface, Seen: seen.surface}, nil
}

// newState is the one that is named, or else the working tree's.
func (p *project) newState(ctx context.Context, names []string) (state, error) {
	if len(names) == 0 {
		m, err := p.resolve()
		if err != nil {
			return state{}, err
		}
		return stateOf(m)
	}
	stored, err := p.storedState(ctx, names[0])
	if err == nil && stored.surface == nil {
		err = fmt.Errorf("the revision %s has no %s", names[0], surface.Path)
	}
	return stored, err
}

func stateOf(m *model.Model) (state, error) {
	current, err := surface.Of(m)
	return state{surface: current, model: m}, err
}

// storedState takes name for a file if there is one, and otherwise for a revision.
func (p *project) storedState(ctx context.Context, name string) (state, error) {
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return p.committedState(ctx, name)
	}
	return fileState(name, name)
}

// fileState reads a surface file, which its errors of form call name.
func fileState(name, path string) (state, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return state{}, err
	}
	return parsedState(name, "", content)
}

func parsedState(name, commit string, content []byte) (state, error) {
	stored, err := surface.Parse(content)
	if err != nil {
		return state{}, fmt.Errorf("%s: %w", name, err)
	}
	return state{surface: stored, commit: commit}, nil
}
