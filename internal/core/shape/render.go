package shape

import (
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// dataBudget leaves room for the note.
const dataBudget = MaxResult - 2000

// Source is what a handler found.
type Source struct {
	// Data is valid JSON.
	Data jsontext.Value
	// Keep chooses among the rows of a list; nil keeps all.
	Keep func(row gjson.Result) bool
	// Skipped counts the rows before Data's first, and Total all rows, where Proxmox did the paging.
	Skipped int
	Total   int
	// Uncounted says that a Total beyond Data's rows tells only that more may follow.
	Uncounted bool
	// Ordered keeps the order of rows and keys, for data that we built. Proxmox's order varies, so its data is sorted.
	Ordered bool
	// Peaks says that the samples of a series are the highest values of their time, and not the means.
	Peaks bool
}

// Filter rewrites JSON on its way out. It sees whole rows, before any field is dropped.
type Filter func(jsontext.Value) jsontext.Value

type renderer struct {
	source      Source
	spec        Spec
	view        View
	conventions *catalog.Conventions
	filter      Filter
	note        Note
	// members and shown are reused for each row: new ones would be most of a page's garbage.
	members, shown object
}

// Render returns compact JSON within the size limit, and a note on what was left out.
func Render(source Source, spec Spec, view View, conventions *catalog.Conventions, filter Filter) (jsontext.Value, Note) {
	r := &renderer{source: source, spec: spec, view: view, conventions: conventions, filter: filter}
	text := r.render(InPlace(source.Data))
	if spec.Wrap != "" {
		text = ObjectOf(Member{spec.Wrap, text})
	}
	return jsontext.Value(text), r.note
}

// InPlace is gjson.ParseBytes without its copy, for a reply that may take megabytes.
// data must not change while the result, or any text taken from it, is in use.
func InPlace(data jsontext.Value) gjson.Result { return gjson.Parse(asText(data)) }

func asText(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data)) //nolint:gosec // The callers' bytes do not change.
}

func (r *renderer) render(data gjson.Result) string {
	paged := r.spec.Kind != Object && r.spec.Kind != Series
	switch {
	case r.spec.Tree.Root != "":
		return r.page(r.rows(r.flatten(data)), dataBudget, r.row)
	case data.IsArray() && r.spec.Kind == Series:
		return r.series(r.rows(data))
	case data.IsArray() && paged:
		return r.page(r.rows(data), dataBudget, r.row)
	case data.IsObject() && r.spec.Within != "" && data.Get(r.spec.Within).IsArray():
		return r.pageWithin(gjson.Parse(r.clean(data.Raw)), r.spec.Within)
	}
	text := r.row(data.Raw)
	if len(text) <= dataBudget && r.view.Offset == 0 || r.spec.Kind != Any {
		return r.clip(text, dataBudget)
	}
	return r.pageOversized(gjson.Parse(text))
}

// clean filters a value and makes it compact, with Proxmox's keys in order.
func (r *renderer) clean(raw string) string {
	if raw == "" {
		return "null"
	}
	value := r.filter(jsontext.Value(raw))
	// The value is valid JSON, and Format leaves it alone on an error.
	_ = value.Format(jsontext.ReorderRawObjects(!r.source.Ordered), jsontext.PreserveRawStrings(false))
	return asText(value)
}
