package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func newCoverageCommand(p *project) *cobra.Command {
	return &cobra.Command{
		Use:   "coverage",
		Short: "Count the operations that are named tools, callable, denied and unreviewed",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			m, err := p.resolve()
			if err != nil {
				return err
			}
			reports := list.Each(m.All(), func(product *model.Model) string { return coverageTable(product) + coverageGaps(product) })
			_, err = fmt.Fprint(command.OutOrStdout(), strings.Join(reports, "\n"))
			return err
		},
	}
}

func coverageTable(m *model.Model) string {
	var named []string
	for _, t := range m.Tools {
		named = append(named, t.Operations...)
	}
	const row = "%-24s"
	var table strings.Builder
	fmt.Fprintf(&table, row, m.Product.Name())
	for _, release := range append(slices.Clone(m.Releases), "any") {
		fmt.Fprintf(&table, "%6s", release)
	}
	count := func(label string, counts func(*catalog.Operation) bool) {
		ops := slices.DeleteFunc(slices.Clone(m.Operations), func(op *catalog.Operation) bool { return !counts(op) })
		fmt.Fprintf(&table, "\n"+row, label)
		for _, major := range m.Majors {
			fmt.Fprintf(&table, "%6d", len(slices.DeleteFunc(slices.Clone(ops), func(op *catalog.Operation) bool { return op.In(major) == nil })))
		}
		fmt.Fprintf(&table, "%6d", len(ops))
	}
	count("operations", func(*catalog.Operation) bool { return true })
	reserved := func(op *catalog.Operation) bool { return op.Policy != nil && op.Policy.ReservedFor != "" }
	count("callable", func(op *catalog.Operation) bool { return op.Policy != nil && op.Policy.Denied == "" && !reserved(op) })
	count("  used by named tools", func(op *catalog.Operation) bool { return slices.Contains(named, op.ID) && !reserved(op) })
	count("reserved for a tool", reserved)
	count("denied", func(op *catalog.Operation) bool { return op.Policy != nil && op.Policy.Denied != "" })
	count("unreviewed", func(op *catalog.Operation) bool { return op.Policy == nil })
	return table.String() + "\n"
}

// coverageGaps lists what cannot be sent.
func coverageGaps(m *model.Model) string {
	var denied, unreviewed, parameters []string
	for _, op := range m.Operations {
		switch id := model.Qualify(m.Product, op.ID); {
		case op.Policy == nil:
			unreviewed = append(unreviewed, id)
		case op.Policy.Denied != "":
			denied = append(denied, id+": "+op.Policy.Denied)
		case len(op.UnreviewedParams) > 0:
			parameters = append(parameters, id+": "+strings.Join(op.UnreviewedParams, ", "))
		}
	}
	section := func(heading string, lines []string) string {
		if len(lines) == 0 {
			return ""
		}
		return "\n" + heading + "\n  " + strings.Join(lines, "\n  ") + "\n"
	}
	return section("Denied:", denied) +
		section("Unreviewed operations (go run ./gen scaffold OPERATION):", unreviewed) +
		section("Unreviewed parameters (go run ./gen accept OPERATION):", parameters)
}
