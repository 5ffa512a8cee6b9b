package shape

import (
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// page renders the rows from the caller's offset on, as many as fit.
func (r *renderer) page(rows []string, budget int, render func(row string) string) string {
	var items []string
	shown := r.window(len(rows), budget, func(i int) int {
		items = append(items, r.clip(render(rows[i]), budget-2))
		return len(items[len(items)-1])
	})
	return ListOf(items[:shown]...)
}

// window has add render the items that the view asks for and tell their sizes, until one does not fit.
// It returns how many do, and notes where the next page begins.
func (r *renderer) window(count, budget int, add func(i int) (size int)) (shown int) {
	first := min(max(r.view.Offset-r.source.Skipped, 0), count)
	for used := len("["); first+shown < count && (r.view.Limit == 0 || shown < r.view.Limit); shown++ {
		clipped := len(r.note.Clipped)
		if used += add(first+shown) + len(","); shown > 0 && used > budget {
			r.note.Clipped = r.note.Clipped[:clipped]
			break
		}
	}
	r.notePage(r.source.Skipped+first, shown, max(r.source.Total, r.source.Skipped+count))
	if r.source.Uncounted && r.source.Total > r.source.Skipped+count {
		r.note.Total = 0
	}
	return shown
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
	rows, members := object.Get(gjson.Escape(member)), AppendMembers(nil, object.Raw)
	others := len(object.Raw) - len(rows.Raw)
	at := slices.IndexFunc(members, func(m Member) bool { return m.Name == member })
	switch {
	case at < 0 || others > dataBudget/2:
		return r.clip(object.Raw, dataBudget)
	case rows.Type == gjson.String:
		members[at].Value = r.pageText(rows.Str, dataBudget-others)
	default:
		members[at].Value = r.page(itemsOf(rows, nil), dataBudget-others, func(row string) string { return row })
	}
	return ObjectOf(members...)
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
	for name, value := range data.ForEach {
		if (value.IsArray() || value.Type == gjson.String) && len(value.Raw) > len(data.Raw)/2 {
			return r.pageWithin(data, name.Str)
		}
	}
	var page []Member
	members := AppendMembers(nil, data.Raw)
	shown := r.window(len(members), dataBudget, func(i int) int {
		label := len(quote(members[i].Name)) + len(":")
		value := r.clip(members[i].Value, dataBudget-label-2)
		page = append(page, Member{members[i].Name, value})
		return label + len(value)
	})
	return ObjectOf(page[:shown]...)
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
