package shape

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
)

// row renders one row or object with the fields that the caller or the tool chose.
func (r *renderer) row(raw string) string {
	text, fields := r.clean(raw), r.view.Fields
	whole := len(fields) == 0 && (r.view.Verbose || len(r.spec.Fields) == 0)
	if !strings.HasPrefix(raw, "{") || whole && len(r.spec.Derived) == 0 {
		return text
	}
	r.members, r.shown = AppendMembers(r.members[:0], text), r.shown[:0]
	if whole {
		r.shown = append(r.shown, r.members...)
	} else if len(fields) == 0 {
		fields = r.spec.Fields
	}
	for _, name := range fields {
		r.shown = append(r.shown, Member{name, r.field(name)})
	}
	for _, derived := range r.spec.Derived {
		// A whole row gets them too, and so holds all that a compact one does.
		if len(r.view.Fields) == 0 && (!whole || !r.members.get(derived.Name).Exists()) {
			r.shown = append(r.shown, Member{derived.Name, derived.of(r.members)})
		}
	}
	return ObjectOf(r.shown...)
}

// field returns a field's compact form, or "" where the row lacks it: a missing figure is unknown, not zero.
func (r *renderer) field(name string) string {
	for _, derived := range r.spec.Derived {
		if derived.Name == name {
			return derived.of(r.members)
		}
	}
	value := r.members.get(name)
	if value.Type == gjson.String && slices.Contains(r.conventions.Integers, name) {
		if id, err := strconv.Atoi(value.Str); err == nil {
			return strconv.Itoa(id)
		}
	}
	if value.Type == gjson.Number && strings.Contains(value.Raw, ".") && !r.view.Verbose {
		return rounded(value.Num, 4)
	}
	return value.Raw
}

// get returns the first member of this name.
func (o object) get(name string) gjson.Result {
	if at := slices.IndexFunc(o, func(m Member) bool { return m.Name == name }); at >= 0 {
		return gjson.Parse(o[at].Value)
	}
	return gjson.Result{}
}

// lastSecond ends the year 9999, after which RFC 3339 can write no time.
const lastSecond = 253402300799

func (p Percent) of(row object) string {
	part, known := number(row.get(p.Part))
	switch {
	case p.As == AsGiB && known:
		return rounded(part/(1<<30), 2)
	case p.As == AsTime && known && part > 0 && part <= lastSecond:
		return quote(period.Format(time.Unix(int64(part), 0)))
	case p.As != "":
		return ""
	}
	whole := 1.0
	if p.Whole != "" {
		whole, _ = number(row.get(p.Whole))
	}
	if !known || whole <= 0 {
		return ""
	}
	return rounded(100*part/whole, 1)
}

// number reads a number, quoted or not.
func number(value gjson.Result) (float64, bool) {
	if value.Type == gjson.Number {
		return value.Num, true
	}
	if value.Str == "" || !strings.Contains("-0123456789", value.Str[:1]) {
		return 0, false
	}
	parsed, err := strconv.ParseFloat(value.Str, 64)
	return parsed, err == nil && !math.IsInf(parsed, 0)
}

func rounded(value float64, decimals int) string {
	scale := math.Pow10(decimals)
	if math.IsInf(value*scale, 0) || math.IsNaN(value) {
		return "null"
	}
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
}

func quote(text string) string {
	// The only error is invalid UTF-8, which is replaced.
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

// noteUnknownFields tells a caller whose fields no row has which ones there are.
func (r *renderer) noteUnknownFields(rows []string) {
	if len(r.view.Fields) == 0 || len(rows) == 0 {
		return
	}
	known := map[string]bool{}
	for _, derived := range r.spec.Derived {
		known[derived.Name] = true
	}
	unknown := slices.Clone(r.view.Fields)
	for _, row := range rows {
		for name := range gjson.Parse(row).Map() {
			known[name] = true
		}
		if unknown = slices.DeleteFunc(unknown, func(name string) bool { return known[name] }); len(unknown) == 0 {
			return
		}
	}
	r.note.Hint = "no row has " + strings.Join(unknown, ", ") + "; the fields are " + strings.Join(slices.Sorted(maps.Keys(known)), ", ")
}
