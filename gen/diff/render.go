package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
)

// Render writes the report as text, markdown or json.
func (r *Report) Render(format string) (string, error) {
	switch format {
	case "text":
		return r.text(), nil
	case "markdown":
		return r.markdown(), nil
	case "json":
		encoded, err := json.Marshal(r, jsontext.WithIndent("  "))
		return string(encoded) + "\n", err
	}
	return "", fmt.Errorf("%q is not a format; use text, markdown or json", format)
}

func (r *Report) text() string {
	var out strings.Builder
	for _, class := range Classes() {
		changes := r.Of(class)
		if len(changes) == 0 {
			continue
		}
		fmt.Fprintf(&out, "%s (%d)\n", class, len(changes))
		rows := list.Each(changes, func(c Change) []string { return []string{string(c.Rule), printable(c.Subject + ": " + c.Detail)} })
		out.WriteString(textTable(rows) + "\n")
	}
	return out.String() + "tool list\n" + textTable(r.sizeRows()) + "\n" + printable(r.summary()) + "\n"
}

func (r *Report) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## Surface changes\n\n%s\n", escape(r.summary()))
	for _, class := range Classes() {
		changes := r.Of(class)
		if len(changes) == 0 {
			continue
		}
		rows := list.Each(changes, func(c Change) []string { return []string{string(c.Rule), c.Subject, c.Detail} })
		table := markdownTable(slices.Insert(rows, 0, []string{"rule", "where", "what"}))
		if class == Info {
			fmt.Fprintf(&out, "\n<details><summary>%s (%d)</summary>\n\n%s\n</details>\n", class, len(changes), table)
		} else {
			fmt.Fprintf(&out, "\n### %s (%d)\n\n%s", class, len(changes), table)
		}
	}
	return out.String() + "\n### tool list\n\n" + markdownTable(r.sizeRows())
}

func (r *Report) summary() string {
	if r.Note != "" {
		return r.Note
	}
	summary := "No changes."
	if len(r.Changes) > 0 {
		summary = fmt.Sprintf("%d widening, %d breaking, %d info.", len(r.Of(Widening)), len(r.Of(Breaking)), len(r.Of(Info)))
	}
	if !slices.Equal(r.OldPVE, r.NewPVE) {
		summary = fmt.Sprintf("From Proxmox VE %s to %s. %s", strings.Join(r.OldPVE, " and "), strings.Join(r.NewPVE, " and "), summary)
	}
	return summary
}

func (r *Report) sizeRows() [][]string {
	figure := func(before, after int) string {
		if before == after || r.Note != "" {
			return strconv.Itoa(after)
		}
		return fmt.Sprintf("%d (%+d)", after, after-before)
	}
	rows := [][]string{{"toolsets", "level", "tools", "bytes"}}
	for _, size := range r.ToolLists {
		rows = append(rows, []string{size.Toolsets, size.Level.String(), figure(size.Old.Tools, size.New.Tools), figure(size.Old.Bytes, size.New.Bytes)})
	}
	return rows
}

func textTable(rows [][]string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, "  "+strings.Join(row, "\t"))
	}
	_ = table.Flush() // A strings.Builder never fails.
	return out.String()
}

func markdownTable(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		out.WriteString("| " + strings.Join(list.Each(row, escape), " | ") + " |\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}

// escape keeps text from the change under review from hiding a row, or from mentioning someone.
func escape(text string) string {
	return strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "|", `\|`, "~", `\~`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", "@", "@&#8203;",
	).Replace(printable(text))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
