package display

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
)

// showAnswer is showObject for a whole result, some of whose members have a meaning that this server gave them.
func (r Result) showAnswer(page terminal.Page, units units, all members) {
	if _, tabular := gridWithin(all); (tabular || all.get("findings").IsArray()) && all.get("status").Type == gjson.String {
		all = showVerdict(page, units, all)
	}
	var changes, commands members
	if !r.Tool.Hints.ReadOnly {
		all, changes = takeOut(all, func(m member) bool { return (m.name == "before" || m.name == "after") && m.value.IsObject() })
		all, commands = takeOut(all, func(m member) bool { return headingOfCommands(m) != "" })
	}
	all, cautions := takeOut(all, func(m member) bool { return (m.name == "warnings" || m.name == "unchecked") && m.value.IsArray() })
	r.showObject(page, units, all)
	showChanges(page, changes)
	for _, m := range cautions {
		r.show(page.Section(terminal.Doubtful, m.name), units.within(m.name), m.value, false)
	}
	for _, m := range commands {
		r.showCommands(page.Section(terminal.Strong, headingOfCommands(m)), m.value)
	}
}

func takeOut(all members, wanted func(member) bool) (rest, taken members) {
	for _, m := range all {
		if wanted(m) {
			taken = append(taken, m)
		} else {
			rest = append(rest, m)
		}
	}
	return rest, taken
}

// showVerdict shows a check's status and findings, and returns its other members.
func showVerdict(page terminal.Page, units units, all members) members {
	status := all.get("status").Str
	page.Text(styleOf("status", status), "Status: "+strings.ToUpper(status))
	page.Gap()
	findings := all.get("findings")
	if !findings.IsArray() || !allObjects(findings.Array()) {
		return all.without("status")
	}
	if isEmpty(findings) && status == "ok" {
		page.Text(terminal.Plain, "No findings.")
	}
	for _, finding := range findings.Array() {
		page.Gap()
		showFinding(page, units, membersOf(finding))
	}
	page.Gap()
	return all.without("status", "findings")
}

func showFinding(page terminal.Page, units units, finding members) {
	severity := finding.get("severity").String()
	// All findings are aligned by the longest severity.
	label := terminal.Cell{Text: padded(strings.ToUpper(severity), len("critical")), Style: styleOf("severity", severity)}
	lines := []terminal.Pair{
		{Name: label, Value: terminal.Cell{Text: finding.get("check").String() + ": " + finding.get("subject").String(), Style: terminal.Strong}},
		{Value: terminal.Cell{Text: finding.get("evidence").String()}},
	}
	if next := finding.get("next").String(); next != "" {
		lines = append(lines, terminal.Pair{Value: terminal.Cell{Text: "Next: " + next}})
	}
	var further []string
	for _, m := range finding.without("severity", "check", "subject", "evidence", "next") {
		further = append(further, m.name+": "+inline(units, m.name, m.value))
	}
	if len(further) > 0 {
		lines = append(lines, terminal.Pair{Value: terminal.Cell{Text: strings.Join(further, "\n"), Style: terminal.Faint}})
	}
	page.Pairs(lines...)
}

func padded(word string, width int) string {
	return word + strings.Repeat(" ", max(width-len(word), 0))
}

// showChanges sets each setting's old value beside its new one. The values are as Proxmox holds them, without units.
func showChanges(page terminal.Page, changes members) {
	table := terminal.Table{Names: []string{"setting"}, Naming: 1}
	var settings []string
	for _, side := range changes {
		table.Names = append(table.Names, side.name)
		for _, setting := range membersOf(side.value) {
			if !slices.Contains(settings, setting.name) {
				settings = append(settings, setting.name)
			}
		}
	}
	for _, setting := range settings {
		row := []terminal.Cell{{Text: setting}}
		for _, side := range changes {
			row = append(row, cellOf(units{}, "", membersOf(side.value).get(setting)))
		}
		table.Rows = append(table.Rows, row)
	}
	if len(settings) > 0 {
		page.Gap()
		page.Table(table)
	}
}

// headingOfCommands is empty unless the member holds the arguments of further calls.
func headingOfCommands(m member) string {
	switch {
	case m.name == "undo" && m.value.IsObject():
		return "To undo it:"
	case m.name == "continue" && m.value.IsObject():
		return "The job has not ended. To continue it:"
	case m.name == "put_back_all" && m.value.IsObject():
		return "To put back all guests at once:"
	case m.name == "put_back" && m.value.IsArray() && !isEmpty(m.value) &&
		!slices.ContainsFunc(m.value.Array(), func(call gjson.Result) bool { return !call.Get("tool").Exists() }):
		return "To put back each guest:"
	}
	return ""
}

// showCommands takes the arguments for the same tool, or a list of calls that each name theirs.
func (r Result) showCommands(page terminal.Page, value gjson.Result) {
	if value.IsObject() {
		page.Command(Command(r.Call, r.Tool.Name, value)...)
		return
	}
	for _, call := range value.Array() {
		for _, m := range membersOf(call).without("tool", "arguments") {
			page.Text(terminal.Faint, "# "+m.name+" "+inline(units{}, "", m.value))
		}
		page.Command(Command(r.Call, call.Get("tool").String(), call.Get("arguments"))...)
	}
}

// Command gives the words that call a tool with an object of arguments.
func Command(call []string, tool string, arguments gjson.Result) []string {
	words := append(slices.Clone(call), tool)
	for _, argument := range membersOf(arguments) {
		words = append(words, argument.name+"="+argument.value.String())
	}
	return words
}
