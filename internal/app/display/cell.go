package display

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
)

const (
	none = "(none)"
	// shortItem is the longest text that is listed beside others on one line.
	shortItem = 40
)

func isEmpty(value gjson.Result) bool {
	return value.IsArray() && len(value.Array()) == 0 || value.IsObject() && len(membersOf(value)) == 0
}

// isShort says that a value reads well beside its name: it is a plain one, a list of words, a few counts, or names by their ids.
func isShort(value gjson.Result) bool {
	const fewCounts = 3
	if all := membersOf(value); value.IsObject() {
		return len(all) <= fewCounts && !slices.ContainsFunc(all, func(m member) bool { return m.value.Type != gjson.Number }) ||
			!slices.ContainsFunc(all, func(m member) bool { return strings.Trim(m.name, "0123456789") != "" || m.value.Type != gjson.String })
	}
	return !value.IsArray() || !slices.ContainsFunc(value.Array(), func(item gjson.Result) bool {
		return item.Type == gjson.JSON || len(item.Str) > shortItem || strings.Contains(item.Str, ", ")
	})
}

// cellOf words the value of a field. The parts of a long one each get a line.
func cellOf(units *units, name string, value gjson.Result) terminal.Cell {
	switch {
	case value.Type == gjson.Null:
		return terminal.Absent
	case isEmpty(value):
		return terminal.Cell{Text: none, Style: terminal.Faint}
	case !isShort(value):
		return terminal.Cell{Text: strings.Join(parts(units, name, value), "\n")}
	}
	text := inline(units, name, value)
	figure := value.Type == gjson.Number && !units.isTime(name)
	return terminal.Cell{Text: text, Style: styleOf(name, text), Figure: figure}
}

// inline words any value on one line.
func inline(units *units, name string, value gjson.Result) string {
	switch {
	case value.Type == gjson.Null:
		return terminal.Absent.Text
	case isEmpty(value):
		return none
	case value.Type == gjson.JSON:
		return strings.Join(parts(units, name, value), ", ")
	}
	return units.word(name, value)
}

// parts words the items of a list, or the members of an object. Brackets mark where a part of a part ends.
func parts(units *units, name string, value gjson.Result) (all []string) {
	if value.IsArray() {
		for _, item := range value.Array() {
			all = append(all, inline(units, name, item))
		}
		return all
	}
	for _, m := range namesFirst(membersOf(value)) {
		text := inline(units.within(name), m.name, m.value)
		if m.value.IsObject() && !isEmpty(m.value) || m.value.IsArray() && !isShort(m.value) {
			text = "(" + text + ")"
		}
		all = append(all, m.name+": "+text)
	}
	return all
}

// styleOf colours the words by which a field says how something fares.
func styleOf(name, word string) terminal.Style {
	if !among(name, "status severity state verdict outcome health result last_result exitstatus last-run-state verified") {
		return terminal.Plain
	}
	word, _, _ = strings.Cut(strings.ToLower(word), ":")
	switch {
	case among(word, "critical failed error corrupt offline down faulted unavail health_err"), name == "verdict" && word == "none":
		return terminal.Bad
	case among(word, "warning warnings unknown overdue doubtful degraded paused health_warn"):
		return terminal.Doubtful
	case among(word, "info accepted in_progress dry_run"):
		return terminal.Notable
	// A write whose state is running has not succeeded yet.
	case among(word, "ok succeeded done booted online up passed health_ok"), name == "status" && word == "running":
		return terminal.Good
	}
	return terminal.Plain
}

// among says whether a list that is parted by blanks holds the word.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
