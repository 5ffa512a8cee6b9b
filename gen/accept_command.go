package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
)

func newAcceptCommand(p *project) *cobra.Command {
	return &cobra.Command{
		Use:   "accept OPERATION...",
		Short: "Record an operation's new parameters as reviewed, in its product's parameters.lock, and generate",
		Example: `  go run ./gen accept "POST /nodes/{node}/qemu/{vmid}/migrate"
  go run ./gen accept "pbs:POST /admin/datastore/{store}/verify"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			// A tool that already names a new parameter is a problem until it is accepted.
			before, err := p.resolve()
			if before == nil {
				return err
			}
			ids := slices.Concat(list.Each(args, model.Expand)...)
			report, err := describeAcceptance(before, ids)
			if err != nil {
				return err
			}
			after, err := p.resolve(ids...)
			if err != nil {
				return err
			}
			if err := p.generate(after); err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), report)
			return err
		},
	}
}

func describeAcceptance(m *model.Model, ids []string) (string, error) {
	var report strings.Builder
	for _, id := range ids {
		switch op, err := m.FindQualified(id); {
		case err != nil:
			return "", err
		case op.Policy == nil:
			return "", fmt.Errorf("%s has no policy; write one, starting from go run ./gen scaffold %q", id, id)
		case len(op.UnreviewedParams) == 0:
			report.WriteString(id + ": no new parameters\n")
		default:
			report.WriteString(id + ": accepted " + strings.Join(op.UnreviewedParams, ", ") + "\n")
		}
	}
	return report.String(), nil
}
