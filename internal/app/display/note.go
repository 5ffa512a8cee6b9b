package display

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
)

// ShowNote words the note that says what a result lacks.
func ShowNote(page terminal.Page, note string) {
	all := membersOf(gjson.Parse(note))
	if shown := all.get("shown"); shown.Exists() {
		page.Text(terminal.Doubtful, wordPage(shown.Int(), all.get("total").Int(), all.get("next_offset").Int()))
	}
	for _, m := range all.without("shown", "total", "next_offset") {
		label, style := m.name, terminal.Doubtful
		switch m.name {
		case "thinned_to_every":
			page.Text(terminal.Plain, "Each row stands for "+m.value.String()+" samples.")
			continue
		case "clipped":
			label = "Cut short"
		case "unchecked":
			label = "Not checked"
		case "hint":
			label, style = "Note", terminal.Faint
		}
		for _, line := range m.value.Array() {
			page.Labelled(style, label+":", 0).Text(terminal.Plain, line.String())
		}
	}
}

// wordPage takes a total of 0 for one that is not known, and a next of 0 for the last page.
func wordPage(shown, total, next int64) string {
	sentence := fmt.Sprintf("This page shows %d", shown)
	if total > 0 {
		sentence += fmt.Sprintf(" of %d", total)
	}
	if next > 0 {
		return sentence + fmt.Sprintf("; offset=%d gives the next.", next)
	}
	return sentence + "."
}
