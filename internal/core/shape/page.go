package shape

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// page renders the rows from the caller's offset on, as many as fit.
func (r *renderer) page(rows []string, budget int, render func(row string) string) string {
	return "[" + r.window(len(rows), budget, func(i int) string { return r.clip(render(rows[i]), budget-2) }) + "]"
}

// window joins the items that the view asks for, and notes where the next page begins.
func (r *renderer) window(count, budget int, item func(i int) string) string {
	first := min(max(r.view.Offset-r.source.Skipped, 0), count)
	var page strings.Builder
	shown := 0
	for first+shown < count && (r.view.Limit == 0 || shown < r.view.Limit) {
		clipped := len(r.note.Clipped)
		text := item(first + shown)
		if shown > 0 {
			if page.Len()+len(text)+3 > budget {
				r.note.Clipped = r.note.Clipped[:clipped]
				break
			}
			page.WriteByte(',')
		}
		page.WriteString(text)
		shown++
	}
	r.notePage(r.source.Skipped+first, shown, max(r.source.Total, r.source.Skipped+count))
	return page.String()
}

func (r *renderer) notePage(first, shown, total int) {
	if shown == total {
		return
	}
	r.note.Shown, r.note.Total = &shown, total
	if shown > 0 && first+shown < total {
		r.note.NextOffset = first + shown
	}
}

// pageWithin pages one member of a clean object, and keeps the others.
func (r *renderer) pageWithin(object gjson.Result, member string) string {
	rows := object.Get(gjson.Escape(member))
	if len(object.Raw)-len(rows.Raw) > dataBudget/2 {
		return r.clip(object.Raw, dataBudget)
	}
	before, after := object.Raw[:rows.Index], object.Raw[rows.Index+len(rows.Raw):]
	budget := dataBudget - len(before) - len(after)
	if rows.Type == gjson.String {
		return before + r.pageText(rows.Str, budget) + after
	}
	return before + r.page(itemsOf(rows, nil), budget, func(row string) string { return row }) + after
}

// pageOversized pages a clean value that is no list: a text by its characters, an object by
// the list or text that makes up most of it, or else by its members.
func (r *renderer) pageOversized(data gjson.Result) string {
	if data.Type == gjson.String {
		return r.pageText(data.Str, dataBudget)
	}
	if !data.IsObject() {
		return data.Raw
	}
	var names, values []gjson.Result
	for name, value := range data.ForEach {
		if (value.IsArray() || value.Type == gjson.String) && len(value.Raw) > len(data.Raw)/2 {
			return r.pageWithin(data, name.Str)
		}
		names, values = append(names, name), append(values, value)
	}
	return "{" + r.window(len(names), dataBudget, func(i int) string {
		return names[i].Raw + ":" + r.clip(values[i].Raw, dataBudget-len(names[i].Raw)-3)
	}) + "}"
}

func (r *renderer) pageText(text string, budget int) string {
	total := utf8.RuneCountInString(text)
	first := min(r.view.Offset, total)
	for range first {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	text = head(text, budget)
	r.notePage(first, utf8.RuneCountInString(text), total)
	return quote(text)
}

// thin keeps every nth sample of a series and its last one, so that the whole period stays in view.
func (r *renderer) thin(rows []string) string {
	texts := make([]string, len(rows))
	size := 0
	for i, row := range rows {
		texts[i] = r.row(row)
		size += len(texts[i]) + 1
	}
	for every := max(size/dataBudget, 1); ; every++ {
		var kept []string
		for i := (len(texts) - 1) % every; i >= 0 && i < len(texts); i += every {
			kept = append(kept, texts[i])
		}
		text := "[" + strings.Join(kept, ",") + "]"
		if len(text) > dataBudget && len(kept) > 1 {
			continue
		}
		if every > 1 {
			r.note.Shown, r.note.Total, r.note.Every = new(len(kept)), len(rows), every
		}
		return r.clip(text, dataBudget)
	}
}
