package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

type updateOptions struct {
	importOptions
	format string
}

func newUpdateCommand(p *project) *cobra.Command {
	var options updateOptions
	command := &cobra.Command{
		Use:     "update --pve|--pbs RELEASE FILE|ADDRESS",
		Short:   "Import a release, generate, and show what has changed; or write nothing",
		Example: "  go run ./gen update --pve 9.3 --ca-file pve-root-ca.pem https://pve.example:8006",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return options.run(command, p, args[0]) },
	}
	options.declare(command)
	command.Flags().StringVar(&options.format, "format", "text", formats)
	return command
}

// run does all that can fail in memory, before its first write.
func (o updateOptions) run(command *cobra.Command, p *project, from string) error {
	spec, specFile, err := o.convert(command, from)
	if err != nil {
		return err
	}
	specs, err := p.specs()
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	specs = append(slices.DeleteFunc(specs, func(s *apispec.Spec) bool { return s.Product() == spec.Product() && s.Major() == spec.Major() }), spec)
	slices.SortFunc(specs, func(a, b *apispec.Spec) int { return cmp.Compare(a.Major(), b.Major()) })
	m, err := p.resolveWith(specs)
	if err != nil {
		return fmt.Errorf("%w\n%s is as it was. Correct those lines, and run the update again. "+
			"If a remedy is gen accept or gen scaffold, first write that file alone, with gen import and the same arguments; "+
			"go run ./gen diff HEAD then gives the report", err, specFile.path)
	}
	before, err := p.generatedState()
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	after, err := stateOf(m)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	changes := compareStates("the checkout", before, after)
	changes.Uncompared = append(changes.Uncompared, "the code, and what was generated before (go run ./gen diff HEAD has both)")
	report, err := changes.Render(o.format)
	if err != nil {
		return fmt.Errorf("nothing was written: --format: %w", err)
	}
	drifts, err := p.compare(m)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	// The surface file is the last, so that an update that is run again after a failure still reports its changes.
	if i := slices.IndexFunc(drifts, func(d drift) bool { return d.path == surface.Path }); i >= 0 {
		drifts = slices.Concat(drifts[:i], drifts[i+1:], drifts[i:i+1])
	}
	if err := p.mend(slices.Insert(drifts, 0, specFile)); err != nil {
		return err
	}
	if _, err := io.WriteString(command.OutOrStdout(), describeImport(spec, specFile)+report); err != nil {
		return err
	}
	command.PrintErrf("Wrote %s, and %d files that are generated from it. make test shows whether the hand-written tools still fit.\n", specFile.path, len(drifts))
	return nil
}

// generatedState is that of the last generation.
func (p *project) generatedState() (state, error) {
	generated, err := fileState(surface.Path, p.path(surface.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return state{}, nil
	}
	return generated, err
}
