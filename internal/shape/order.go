package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// rows returns the rows that the source keeps, in an order that is the same on every call,
// since paging depends on it. Rows that are not objects, such as log lines, keep their order.
func (r *renderer) rows(list gjson.Result) []gjson.Result {
	var rows []gjson.Result
	list.ForEach(func(_, row gjson.Result) bool {
		if r.source.Keep == nil || r.source.Keep(row) {
			rows = append(rows, row)
		}
		return true
	})
	if len(rows) == 0 || !rows[0].IsObject() {
		return rows
	}
	r.noteUnknownFields(rows)
	keys := r.spec.Sort
	if len(keys) == 0 {
		if r.source.Ordered {
			return rows
		}
		keys = usualKeys(rows)
	}
	return r.sorted(rows, keys)
}

// usualKeys picks the first of Proxmox's identifying fields that every row has.
func usualKeys(rows []gjson.Result) []string {
	for _, key := range []string{
		"pos", "n", "-starttime", "-uid", "time", "volid", "vmid", "id", "name", "iface",
		"storage", "devpath", "Package", "poolid", "userid", "key", "node",
	} {
		path := strings.TrimPrefix(key, "-")
		if !slices.ContainsFunc(rows, func(row gjson.Result) bool { return !row.Get(path).Exists() }) {
			if key == "-uid" {
				return []string{"-time", key}
			}
			return []string{key}
		}
	}
	return nil
}

func (r *renderer) sorted(rows []gjson.Result, keys []string) []gjson.Result {
	values := make([]gjson.Result, 0, len(rows)*len(keys))
	order := make([]int, len(rows))
	for i, row := range rows {
		order[i] = i
		for _, key := range keys {
			values = append(values, row.Get(strings.TrimPrefix(key, "-")))
		}
	}
	texts := map[int]string{}
	text := func(i int) string {
		if _, known := texts[i]; !known {
			texts[i] = r.clean(rows[i].Raw)
		}
		return texts[i]
	}
	slices.SortFunc(order, func(a, b int) int {
		for k, key := range keys {
			if difference := compareValues(&values[a*len(keys)+k], &values[b*len(keys)+k]); difference != 0 {
				if strings.HasPrefix(key, "-") {
					return -difference
				}
				return difference
			}
		}
		return strings.Compare(text(a), text(b))
	})
	result := make([]gjson.Result, len(rows))
	for i, from := range order {
		result[i] = rows[from]
	}
	return result
}

// compareValues puts numbers before text, and missing values last.
func compareValues(a, b *gjson.Result) int {
	x, aIsNumber := number(*a)
	y, bIsNumber := number(*b)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsNumber || a.Exists() && !b.Exists():
		return -1
	case bIsNumber || b.Exists() && !a.Exists():
		return 1
	}
	return CompareNames(a.Str, b.Str)
}

// CompareNames orders names as people do: pve2 comes before pve10.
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
