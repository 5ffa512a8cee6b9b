package display

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// showAnswer is showObject for a whole result, some of whose members have a meaning that this server gave them.
func (r *Result) showAnswer(page terminal.Page, units *units, all members) {
	if _, tabular := gridWithin(all); (tabular || all.get("findings").IsArray()) && all.get("status").Type == gjson.String {
		all = showVerdict(page, units, all)
	}
	var plain, changes, cautions, commands members
	for _, m := range all {
		switch writes := !r.Tool.Hints.ReadOnly; {
		case writes && among(m.name, "before after") && m.value.IsObject():
			changes = append(changes, m)
		case writes && headingOfCommands(m) != "":
			commands = append(commands, m)
		case among(m.name, "warnings unchecked") && m.value.IsArray():
			cautions = append(cautions, m)
		default:
			plain = append(plain, m)
		}
	}
	showObject(page, units, plain)
	showChanges(page, changes)
	for _, m := range cautions {
		show(page.Section(terminal.Doubtful, m.name), units, m.name, m.value)
	}
	for _, m := range commands {
		r.showCommands(page.Section(terminal.Strong, headingOfCommands(m)), m.value)
	}
	// A token's tasks have a ! in their id, which a shell would expand.
	if follower, upid := all.text("poll_with"), all.text(tool.ArgUPID); !r.Tool.Hints.ReadOnly && follower != "" && upid != "" {
		page.Section(terminal.Strong, "To follow its task:").Command(append(slices.Clone(r.Call), follower, tool.ArgUPID+"="+upid)...)
	}
}

// showVerdict shows a check's status and findings, and returns its other members.
func showVerdict(page terminal.Page, units *units, all members) members {
	status := all.text("status")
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

func showFinding(page terminal.Page, units *units, finding members) {
	severity := finding.text("severity")
	body := page.Labelled(styleOf("severity", severity), strings.ToUpper(severity), len("critical"))
	body.Text(terminal.Strong, finding.text("check")+": "+finding.text("subject"))
	body.Text(terminal.Plain, finding.text("evidence"))
	if next := finding.text("next"); next != "" {
		body.Text(terminal.Plain, "Next: "+next)
	}
	for _, m := range finding.without("severity", "check", "subject", "evidence", "next") {
		text := inline(units, m.name, m.value)
		if !strings.HasPrefix(text, "UPID:") {
			text = m.name + ": " + text
		}
		body.Text(terminal.Faint, text)
	}
}

// showChanges sets each setting's old value beside its new one. The values are as Proxmox holds them, without units.
func showChanges(page terminal.Page, changes members) {
	table := terminal.Table{Names: []string{"setting"}, Naming: 1}
	var sides []members
	for _, side := range changes {
		table.Names, sides = append(table.Names, side.name), append(sides, membersOf(side.value))
	}
	settings := namesOf(sides...)
	for _, setting := range settings {
		row := []terminal.Cell{{Text: setting}}
		for _, side := range sides {
			row = append(row, cellOf(&units{}, "", side.get(setting)))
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
func (r *Result) showCommands(page terminal.Page, value gjson.Result) {
	if value.IsObject() {
		page.Command(Command(r.Call, r.Tool.Name, value)...)
		return
	}
	for _, call := range value.Array() {
		for _, m := range membersOf(call).without("tool", "arguments") {
			page.Text(terminal.Faint, "# "+m.name+" "+inline(&units{}, "", m.value))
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
