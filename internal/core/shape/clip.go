package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// smallestShare is the least that a member needs to be worth showing.
const smallestShare = 200

// clip shortens a value that cannot be paged, and notes which parts lost their end.
func (r *renderer) clip(text string, budget int) string {
	if len(text) <= budget {
		return text
	}
	return r.clipAt("", gjson.Parse(text), budget)
}

func (r *renderer) clipAt(path string, value gjson.Result, budget int) string {
	switch {
	case len(value.Raw) <= budget:
		return value.Raw
	case budget >= smallestShare && (value.IsObject() || value.IsArray()):
		return r.clipMembers(path, value, budget)
	}
	r.noteClipped(path)
	if value.Type == gjson.String {
		return quote(head(value.Str, budget-len("…")) + "…")
	}
	return "null"
}

// clipMembers keeps the small members of an object whole and shares the rest of the budget
// among the large ones. An array keeps its first items.
func (r *renderer) clipMembers(path string, value gjson.Result, budget int) string {
	share := budget - 2
	if value.IsObject() {
		share = fairShare(value, budget-2)
	}
	var members []Member
	var items []string
	left, count := budget-2, 0
	for name, member := range value.ForEach {
		label, at := 0, path
		if value.IsObject() {
			label, at = len(name.Raw)+len(":"), strings.TrimPrefix(path+"."+name.Str, ".")
		}
		if count++; len(items) < count-1 || min(label+len(member.Raw), share) > left || label > share/2 {
			continue
		}
		item := r.clipAt(at, member, share-label)
		members, items, left = append(members, Member{name.Str, item}), append(items, item), left-label-len(item)-1
	}
	if len(items) < count {
		r.noteClipped(strings.TrimSpace(fmt.Sprintf("%s (%d of %d entries)", path, len(items), count)))
	}
	if value.IsObject() {
		return ObjectOf(members...)
	}
	return ListOf(items...)
}

// fairShare is the size to which an object's largest members must be cut for all to fit.
func fairShare(object gjson.Result, budget int) int {
	var sizes []int
	for name, member := range object.ForEach {
		sizes = append(sizes, len(name.Raw)+len(member.Raw)+2)
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := budget / (len(sizes) - i); size > share {
			return max(share-1, smallestShare-2)
		}
		budget -= size
	}
	return sizes[len(sizes)-1]
}

func (r *renderer) noteClipped(path string) {
	path = cmp.Or(path, "the value")
	if !slices.Contains(r.note.Clipped, path) {
		r.note.Clipped = append(r.note.Clipped, path)
	}
}

// head returns the longest beginning of text whose JSON form fits the budget.
func head(text string, budget int) string {
	size := len(`""`)
	for i, character := range text {
		switch {
		case character == '"' || character == '\\' || character == '\n':
			size += 2
		case character < ' ':
			size += len(`\u0000`)
		default:
			size += len(string(character))
		}
		if size > budget {
			return text[:i]
		}
	}
	return text
}

// Shorten cuts a sentence to at most limit bytes, marking the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

// Some lists the first few names, and counts the rest.
func Some(names []string) string {
	const most = 5
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
