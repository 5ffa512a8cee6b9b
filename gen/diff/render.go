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

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
)

// Render writes the report: as text or markdown, in which equal changes are grouped, or with each change by itself, as list or json.
func (r *Report) Render(format string) (string, error) {
	switch format {
	case "text":
		return r.text(r.outline()), nil
	case "list":
		return r.text(r.byClass()), nil
	case "markdown":
		return r.markdown(), nil
	case "json":
		encoded, err := json.Marshal(r, jsontext.WithIndent("  "))
		return string(encoded) + "\n", err
	}
	return "", fmt.Errorf("%q is not a format; use text, list, markdown or json", format)
}

const codeTitle = "Changed code, which this report cannot judge"

func (r *Report) byClass() []chapter {
	var chapters []chapter
	add := func(title string, changes []Change) {
		if len(changes) > 0 {
			chapters = append(chapters, chapter{title, len(changes), list.Each(changes, func(c Change) entry {
				return entry{class: c.Class, rule: c.Rule, text: c.Subject + ": " + c.Detail}
			})})
		}
	}
	add(unacceptedTitle, r.Unaccepted)
	for _, class := range Classes() {
		add(string(class), r.Of(class))
	}
	return chapters
}

func (r *Report) text(chapters []chapter) string {
	var out strings.Builder
	for _, c := range chapters {
		var rows [][]string
		for _, e := range c.entries {
			rows = append(rows, []string{string(e.class), string(e.rule), e.text})
			for _, line := range e.below {
				rows = append(rows, []string{"", "", "  " + line})
			}
		}
		fmt.Fprintf(&out, "%s (%d)\n%s\n", c.title, c.changes, textTable(rows))
	}
	if rows := r.codeRows(); len(rows) > 0 {
		fmt.Fprintf(&out, "%s\n%s\n", codeTitle, textTable(rows))
	}
	return out.String() + "Tool list\n" + textTable(r.sizeRows()) + "\n" + printable(r.summary()) + "\n"
}

func (r *Report) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## Surface changes\n\n%s\n", escape(r.summary()))
	for _, c := range r.outline() {
		fmt.Fprintf(&out, "\n### %s (%d)\n\n%s", c.title, c.changes, entryTable(c.entries))
	}
	if rows := r.codeRows(); len(rows) > 0 {
		fmt.Fprintf(&out, "\n### %s\n\n%s", codeTitle, markdownTable([]string{"part", "files"}, escaped(rows)))
	}
	sizes := r.sizeRows()
	out.WriteString("\n### Tool list\n\n" + markdownTable(sizes[0], escaped(sizes[1:])))
	// These come last, since a long comment is cut off.
	for _, c := range r.byClass() {
		fmt.Fprintf(&out, "\n<details><summary>%s, one by one (%d)</summary>\n\n%s\n</details>\n", c.title, c.changes, entryTable(c.entries))
	}
	return out.String()
}

func entryTable(entries []entry) string {
	return markdownTable([]string{"class", "rule", "change"}, list.Each(entries, func(e entry) []string {
		return []string{string(e.class), string(e.rule), strings.Join(list.Each(append([]string{e.text}, e.below...), escape), "<br>")}
	}))
}

// summary says "No changes." only where it has looked at everything.
func (r *Report) summary() string {
	var sentences []string
	switch {
	case r.Note != "":
		sentences = append(sentences, r.Note)
	case !slices.Equal(r.OldPVE, r.NewPVE):
		sentences = append(sentences, describeUpdate(apispec.PVE, r.OldPVE, r.NewPVE))
	}
	sentences = append(sentences, r.Updates...)
	files := 0
	for _, code := range r.Code {
		files += len(code.Files)
	}
	switch {
	case r.Note != "":
	case len(r.Changes) > 0:
		sentences = append(sentences, fmt.Sprintf("%d widening, %d breaking, %d info.", len(r.Of(Widening)), len(r.Of(Breaking)), len(r.Of(Info))))
	case files+len(r.Uncompared) > 0:
		sentences = append(sentences, "The surface is the same.")
	default:
		sentences = append(sentences, "No changes.")
	}
	if files > 0 {
		sentences = append(sentences, fmt.Sprintf("Changed files of code to read: %d.", files))
	}
	if len(r.Uncompared) > 0 {
		sentences = append(sentences, "Not compared: "+strings.Join(r.Uncompared, "; ")+".")
	}
	return strings.Join(sentences, " ")
}

func (r *Report) codeRows() (rows [][]string) {
	for _, code := range r.Code {
		for _, line := range code.byFolder() {
			rows = append(rows, []string{code.Part, line})
		}
	}
	return rows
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
		_, _ = fmt.Fprintln(table, "  "+strings.Join(list.Each(row, printable), "\t"))
	}
	_ = table.Flush() // A strings.Builder never fails.
	return out.String()
}

// markdownTable takes cells that are escaped.
func markdownTable(head []string, rows [][]string) string {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	return line(head) + strings.Repeat("|---", len(head)) + "|\n" + strings.Join(list.Each(rows, line), "")
}

func escaped(rows [][]string) [][]string {
	return list.Each(rows, func(row []string) []string { return list.Each(row, escape) })
}

// escape keeps text from the change under review from hiding a row, or from mentioning someone.
func escape(text string) string {
	return strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "|", `\|`, "~", `\~`, "$", `\$`,
		"&", "&amp;", "<", "&lt;", "@", "@&#8203;",
	).Replace(printable(text))
}

// printable spells out what a reader would not see, and a model would: in a description, that could hide an order.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
