package shape

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// row renders one row or object with the fields that the caller or the tool chose.
func (r *renderer) row(raw string) string {
	text := r.clean(raw)
	fields := r.view.Fields
	if !strings.HasPrefix(raw, "{") {
		return text
	}
	if len(fields) == 0 && (r.view.Verbose || len(r.spec.Fields) == 0) {
		return r.withDerived(text)
	}
	if len(fields) == 0 {
		fields = slices.Clone(r.spec.Fields)
		for _, derived := range r.spec.Derived {
			fields = append(fields, derived.Name)
		}
	}
	members := r.membersOf(text)
	projected := make([]string, 0, len(fields))
	for _, name := range fields {
		if value := r.field(members, name); value != "" {
			projected = append(projected, quote(name)+":"+value)
		}
	}
	return "{" + strings.Join(projected, ",") + "}"
}

// withDerived adds the derived fields to a whole row, which then holds all that a compact one does.
func (r *renderer) withDerived(object string) string {
	for _, derived := range r.spec.Derived {
		members := r.membersOf(object)
		if value := derived.of(members); value != "" && !members[derived.Name].Exists() {
			object = strings.TrimSuffix(object, "}") + "," + quote(derived.Name) + ":" + value + "}"
		}
	}
	return object
}

// membersOf returns a map that the next call reuses: a new one for each row would be most of a page's garbage.
// The first of two members with one name counts.
func (r *renderer) membersOf(object string) map[string]gjson.Result {
	clear(r.members)
	for name, value := range gjson.Parse(object).ForEach {
		if _, known := r.members[name.Str]; !known {
			r.members[name.Str] = value
		}
	}
	return r.members
}

// field returns a field's compact form, or "" where the row lacks it: a missing figure is unknown, not zero.
func (r *renderer) field(members map[string]gjson.Result, name string) string {
	for _, derived := range r.spec.Derived {
		if derived.Name == name {
			return derived.of(members)
		}
	}
	value := members[name]
	if name == "vmid" && value.Type == gjson.String {
		if id, err := strconv.Atoi(value.Str); err == nil {
			return strconv.Itoa(id)
		}
	}
	if value.Type == gjson.Number && strings.Contains(value.Raw, ".") && !r.view.Verbose {
		return rounded(value.Num, 4)
	}
	return value.Raw
}

func (p Percent) of(members map[string]gjson.Result) string {
	part, known := number(members[p.Part])
	whole := 1.0
	if p.Whole != "" {
		whole, _ = number(members[p.Whole])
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
	names := make([]string, 0, len(known))
	for name := range known {
		names = append(names, name)
	}
	slices.Sort(names)
	r.note.Hint = "no row has " + strings.Join(unknown, ", ") + "; the fields are " + strings.Join(names, ", ")
}
