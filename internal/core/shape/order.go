package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// rows returns the JSON of the rows that the source keeps, in an order that is the same on every call,
// since paging depends on it. Rows that are not objects, such as log lines, keep their order.
func (r *renderer) rows(list gjson.Result) []string {
	rows := itemsOf(list, r.keeps)
	if len(rows) == 0 || rows[0][0] != '{' {
		return rows
	}
	r.noteUnknownFields(rows)
	keys := r.spec.Sort
	if len(keys) == 0 {
		if r.source.Ordered {
			return rows
		}
		keys = r.usualKeys(rows)
	}
	return r.sorted(rows, keys)
}

// itemsOf returns parts of the list's own text, which take a sixth of the memory of parsed values. keep may be nil.
func itemsOf(list gjson.Result, keep func(gjson.Result) bool) []string {
	var items []string
	for _, item := range list.ForEach {
		if keep == nil || keep(item) {
			items = append(items, item.Raw)
		}
	}
	return items
}

// usualKeys picks the first of the product's orders whose last field, which identifies a row, every row has.
func (r *renderer) usualKeys(rows []string) []string {
	for _, keys := range r.conventions.Sort {
		path := strings.TrimPrefix(keys[len(keys)-1], "-")
		if !slices.ContainsFunc(rows, func(row string) bool { return !gjson.Get(row, path).Exists() }) {
			return keys
		}
	}
	return nil
}

func (r *renderer) sorted(rows, keys []string) []string {
	values := make([]sortValue, 0, len(rows)*len(keys))
	order := make([]int, len(rows))
	for i, row := range rows {
		order[i] = i
		for _, key := range keys {
			values = append(values, sortValueOf(r.sortField(row, strings.TrimPrefix(key, "-"))))
		}
	}
	texts := map[int]string{}
	text := func(i int) string {
		if _, known := texts[i]; !known {
			texts[i] = r.clean(rows[i])
		}
		return texts[i]
	}
	slices.SortFunc(order, func(a, b int) int {
		for k, key := range keys {
			if difference := values[a*len(keys)+k].compare(values[b*len(keys)+k]); difference != 0 {
				if strings.HasPrefix(key, "-") {
					return -difference
				}
				return difference
			}
		}
		return strings.Compare(text(a), text(b))
	})
	result := make([]string, len(rows))
	for i, from := range order {
		result[i] = rows[from]
	}
	return result
}

// sortField returns a field of a row, or one that is derived from it.
func (r *renderer) sortField(row, name string) gjson.Result {
	for _, derived := range r.spec.Derived {
		if derived.Name == name {
			return gjson.Parse(derived.of(AppendMembers(nil, row)))
		}
	}
	return gjson.Get(row, name)
}

// sortValue is a field's value, read once for all its comparisons.
type sortValue struct {
	rank   int
	number float64
	text   string
}

// Numbers come before text, and missing values last.
const (
	rankNumber = iota
	rankText
	rankMissing
)

func sortValueOf(value gjson.Result) sortValue {
	if parsed, ok := number(value); ok {
		return sortValue{rank: rankNumber, number: parsed}
	}
	if value.Exists() {
		return sortValue{rank: rankText, text: value.Str}
	}
	return sortValue{rank: rankMissing}
}

func (a sortValue) compare(b sortValue) int {
	if order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.number, b.number)); order != 0 {
		return order
	}
	return CompareNames(a.text, b.text)
}

// CompareNames orders names as people do: node2 comes before node10.
func CompareNames(a, b string) int {
	for a != "" && b != "" {
		x, y := leadingDigits(a), leadingDigits(b)
		if x == 0 || y == 0 {
			x, y = 1, 1
		}
		if difference := cmp.Or(cmp.Compare(x, y), strings.Compare(a[:x], b[:y])); difference != 0 {
			return difference
		}
		a, b = a[x:], b[y:]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(text string) int {
	count := 0
	for count < len(text) && '0' <= text[count] && text[count] <= '9' {
		count++
	}
	return count
}
