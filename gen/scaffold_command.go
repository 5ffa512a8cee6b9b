package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func newScaffoldCommand(p *project) *cobra.Command {
	return &cobra.Command{
		Use:     "scaffold OPERATION|PATH",
		Short:   "Print a tool's entry to start from, and a policy entry if the operation has none",
		Long:    "For a path without a method, it prints a policy entry for each unreviewed operation at or below it.\nOne of Proxmox Backup Server begins with pbs:, as in \"pbs:GET /version\".",
		Example: `  go run ./gen scaffold "POST /nodes/{node}/{guest}/{vmid}/status/stop"`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			// Problems are no obstacle: a missing policy is one, and this is its remedy.
			m, err := p.resolve()
			if m == nil {
				return err
			}
			if m, args[0] = m.Owner(args[0]); strings.HasPrefix(args[0], "/") {
				return scaffoldBranch(command.OutOrStdout(), m, strings.TrimSuffix(args[0], "/"))
			}
			request, err := m.NewRequest(strings.Join(args, " "))
			if err != nil {
				return err
			}
			var text strings.Builder
			for _, op := range request.Operations {
				if op.Policy == nil {
					scaffoldPolicy(&text, m, op)
				} else if op.Policy.Denied != "" {
					return fmt.Errorf("%s is denied, so no tool can use it: it %s", op.ID, op.Policy.Denied)
				}
			}
			scaffoldTool(&text, m, request)
			_, err = fmt.Fprint(command.OutOrStdout(), text.String())
			return err
		},
	}
}

func scaffoldBranch(out io.Writer, m *model.Model, path string) error {
	var text strings.Builder
	for _, op := range m.Operations {
		if op.Policy == nil && strings.HasPrefix(op.Newest().Path+"/", path+"/") {
			scaffoldPolicy(&text, m, op)
		}
	}
	if text.Len() == 0 {
		return fmt.Errorf("no operation at or below %s/ is unreviewed; go run ./gen coverage lists those that are", path)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// scaffoldPolicy starts from the strictest policy, and leaves blank what needs judgement,
// so that generation fails until someone has supplied it.
func scaffoldPolicy(text *strings.Builder, m *model.Model, op *catalog.Operation) {
	fmt.Fprintf(text, "# %s/AREA.yaml\n%s:\n  summary: \"\"\n  tier: all\n", m.Path(overrides.OperationsDir), op.ID)
	if op.Writes() {
		text.WriteString("  affects: []\n  destructive: true\n  loses: \"\"\n")
	}
	if params := model.Parameters(op); len(params) > 0 {
		fmt.Fprintf(text, "  # To review: %s\n", strings.Join(params, ", "))
	}
	text.WriteString("\n")
}

func scaffoldTool(text *strings.Builder, m *model.Model, request *model.Request) {
	fmt.Fprintf(text, "# %s/TOOLSET.yaml\n- name: \"\"\n  operation: %s\n  description: \"\"\n", m.Path(overrides.ToolsDir), request.ID)
	if request.Levels != nil {
		fmt.Fprintf(text, "  levels: [%s]\n", strings.Join(list.Texts(request.Levels), ", "))
	}
	if majors := request.Operations[0].Majors(); !slices.Equal(majors, m.Majors) {
		fmt.Fprintf(text, "  pve: [%s]\n", strings.Join(list.Texts(majors), ", "))
	}
	var required, optional []string
	for _, name := range model.FirewallArguments(request.Levels) {
		required = append(required, "    "+name+": {description: \"\"}\n")
	}
	for _, field := range request.Fields {
		switch {
		case field.InPath && request.Target() != model.TargetNone && slices.Contains([]string{"node", "vmid", "upid"}, field.Param):
		case field.Required:
			required = append(required, "    "+scaffoldArgument(field))
		default:
			optional = append(optional, "    # "+scaffoldArgument(field))
		}
	}
	if len(required)+len(optional) > 0 {
		text.WriteString("  params:\n" + strings.Join(slices.Concat(required, optional), ""))
	}
	fields := slices.Sorted(maps.Keys(model.RowFields(request.Operations[0].Newest().Returns)))
	if fields = slices.DeleteFunc(fields, func(name string) bool { return strings.Contains(name, "[") }); len(fields) > 0 && !request.Writes() {
		fmt.Fprintf(text, "  # result: {fields: [%s]}\n", strings.Join(fields, ", "))
	}
	text.WriteString("  # example: {}\n")
}

func scaffoldArgument(field *model.Field) string {
	name, from := strings.ToLower(strings.ReplaceAll(field.First(), "-", "_")), ""
	if name != field.First() {
		from = "from: " + field.First() + ", "
	}
	facts := slices.Concat([]string{string(field.Type)}, field.Limits(), field.Enum)
	return fmt.Sprintf("%s: {%sdescription: \"\"}  # %s\n", name, from, strings.Join(facts, ", "))
}
