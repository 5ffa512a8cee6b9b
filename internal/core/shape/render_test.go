package shape

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/seeded"
)

var conventions = &catalog.Conventions{Sort: []catalog.Terms{{"-time", "-uid"}, {"time"}, {"vmid"}, {"name"}, {"node"}}, Integers: []string{"vmid"}}

func unfiltered(value jsontext.Value) jsontext.Value { return value }

func render(data string, spec Spec, view View) (string, Note) {
	text, note := Render(Source{Data: jsontext.Value(data)}, spec, view, conventions, unfiltered)
	return string(text), note
}

func TestRender(t *testing.T) {
	nodes := Spec{Kind: Inventory, Fields: []string{"node", "cpu"}, Derived: []Percent{{Name: "mem_pct", Part: "mem", Whole: "maxmem"}, {Name: "cpu_pct", Part: "cpu"}}}
	sizes := Spec{Kind: Inventory, Fields: []string{"name"}, Derived: []Percent{{Name: "gib", Part: "size", As: AsGiB}}}
	times := Spec{Kind: Inventory, Fields: []string{"name"}, Derived: []Percent{{Name: "at", Part: "run", As: AsTime}}}
	newest := times
	newest.Sort = []string{"-at"}
	for _, test := range []struct {
		name, data string
		spec       Spec
		view       View
		want, note string
	}{
		{"bytes become GiB", `[{"name":"a","size":1610612736},{"name":"b","size":"1000000000"}]`, sizes, View{}, `[{"name":"a","gib":1.5},{"name":"b","gib":0.93}]`, `{}`},
		{"a size of zero is one, and a missing size is none", `[{"name":"a","size":0},{"name":"b"},{"name":"c","size":"big"}]`, sizes, View{}, `[{"name":"a","gib":0},{"name":"b"},{"name":"c"}]`, `{}`},
		{"seconds become a time in UTC", `[{"name":"a","run":1700000000}]`, times, View{}, `[{"name":"a","at":"2023-11-14T22:13:20Z"}]`, `{}`},
		{"never is no time", `[{"name":"a","run":0},{"name":"b","run":-1},{"name":"c","run":null}]`, times, View{}, `[{"name":"a"},{"name":"b"},{"name":"c"}]`, `{}`},
		{"nor is what lies past the year 9999", `[{"name":"a","run":253402300799},{"name":"b","run":253402300800},{"name":"c","run":1e300}]`, times, View{}, `[{"name":"a","at":"9999-12-31T23:59:59Z"},{"name":"b"},{"name":"c"}]`, `{}`},
		{"a derived time orders rows", `[{"name":"a","run":1},{"name":"b","run":86400}]`, newest, View{}, `[{"name":"b","at":"1970-01-02T00:00:00Z"},{"name":"a","at":"1970-01-01T00:00:01Z"}]`, `{}`},
		{"keys are sorted and numbers kept", `{"b":9007199254740993, "a":0.123456789}`, Spec{}, View{}, `{"a":0.123456789,"b":9007199254740993}`, `{}`},
		{"projection rounds and derives", `[{"node":"a","cpu":0.123456,"mem":"1","maxmem":3,"id":"x"}]`, nodes, View{}, `[{"node":"a","cpu":0.1235,"mem_pct":33.3,"cpu_pct":12.3}]`, `{}`},
		{"a missing figure is not zero", `[{"node":"a","maxmem":3}]`, nodes, View{}, `[{"node":"a"}]`, `{}`},
		{"verbose keeps every field", `[{"node":"a","cpu":0.123456,"id":"x"}]`, nodes, View{Verbose: true}, `[{"cpu":0.123456,"id":"x","node":"a","cpu_pct":12.3}]`, `{}`},
		{"ids are numbers, in order", `[{"vmid":"1000"},{"vmid":200}]`, Spec{Kind: Inventory, Fields: []string{"vmid"}}, View{}, `[{"vmid":200},{"vmid":1000}]`, `{}`},
		{"names sort as people do", `[{"node":"node10"},{"node":"node2"}]`, Spec{Kind: List}, View{}, `[{"node":"node2"},{"node":"node10"}]`, `{}`},
		{"an order is chosen by its last field", `[{"time":1,"uid":3},{"time":2,"uid":1},{"time":2,"uid":2}]`, Spec{Kind: List}, View{}, `[{"time":2,"uid":2},{"time":2,"uid":1},{"time":1,"uid":3}]`, `{}`},
		{"other digits stay text", `[{"name":"007"}]`, Spec{Kind: Inventory, Fields: []string{"name"}}, View{}, `[{"name":"007"}]`, `{}`},
		{"a minus reverses", `[{"time":1},{"time":2}]`, Spec{Kind: List, Sort: []string{"-time"}}, View{}, `[{"time":2},{"time":1}]`, `{}`},
		{"lines keep their order", `["b","a"]`, Spec{Kind: List}, View{}, `["b","a"]`, `{}`},
		{"limit and offset", `[1,2,3,4]`, Spec{Kind: Inventory}, View{Offset: 1, Limit: 2}, `[2,3]`, `{"shown":2,"total":4,"next_offset":3}`},
		{"an offset past the end", `[1,2]`, Spec{Kind: List}, View{Offset: 5}, `[]`, `{"shown":0,"total":2}`},
		{"an unknown field", `[{"node":"a"}]`, Spec{Kind: Inventory}, View{Fields: []string{"nod"}}, `[{}]`, `{"hint":"no row has nod; the fields are node"}`},
		{"rows within an object", `{"rows":[[2],[1]],"total":2}`, Spec{Kind: Inventory, Within: "rows"}, View{Limit: 1}, `{"rows":[[2]],"total":2}`, `{"shown":1,"total":2,"next_offset":1}`},
		{"wrap", `"105"`, Spec{Wrap: "next_vmid"}, View{}, `{"next_vmid":"105"}`, `{}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, note := render(test.data, test.spec, test.view)
			noteText, _ := json.Marshal(note)
			if got != test.want || string(noteText) != test.note {
				t.Errorf("got %s %s, want %s %s", got, noteText, test.want, test.note)
			}
		})
	}
}

func rowsOf(count int, format string) string {
	rows := make([]string, count)
	for i := range rows {
		rows[count-1-i] = fmt.Sprintf(format, i)
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func TestPagesHoldEveryRowOnce(t *testing.T) {
	data := rowsOf(3000, `{"vmid":%d,"name":"a-guest-with-a-long-name"}`)
	next := 0
	for offset, more := 0, true; more; {
		text, note := render(data, Spec{Kind: List}, View{Offset: offset})
		for _, row := range gjson.Parse(text).Array() {
			if got := int(row.Get("vmid").Int()); got != next {
				t.Fatalf("row %d follows %d", got, next-1)
			}
			next++
		}
		offset, more = note.NextOffset, note.NextOffset > 0
	}
	if next != 3000 {
		t.Errorf("saw %d rows", next)
	}
}

func TestSeriesKeepsItsWholePeriod(t *testing.T) {
	text, note := render(rowsOf(1440, `{"time":%d,"cpu":0.0123456789,"mem":123456789012,"netin":123456.789}`), Spec{Kind: Series}, View{})
	rows := gjson.Parse(text).Array()
	if len(text) > MaxResult || note.Every < 2 || rows[0].Get("time").Int() >= int64(note.Every) || rows[len(rows)-1].Get("time").Int() != 1439 {
		t.Errorf("%d bytes from %s to %s, note %+v", len(text), rows[0].Raw, rows[len(rows)-1].Raw, note)
	}
}

func TestMergingKeepsASpikeAmongPeaksAndItsShareAmongMeans(t *testing.T) {
	samples := make([]string, 1440)
	for i := range samples {
		samples[i] = fmt.Sprintf(`{"time":%d,"cpu":0,"mem":"123456789012.5","netin":123456.789}`, i)
	}
	for spike := 700; spike < 704; spike++ {
		data := slices.Clone(samples)
		data[spike], data[0] = fmt.Sprintf(`{"time":%d,"cpu":0.9}`, spike), `{"time":0}`
		for _, peaks := range []bool{true, false} {
			text, note := Render(Source{Data: jsontext.Value(ListOf(data...)), Ordered: true, Peaks: peaks}, Spec{Kind: Series}, View{}, &catalog.Conventions{}, func(v jsontext.Value) jsontext.Value { return v })
			want := map[bool]float64{true: 0.9, false: 0.9 / float64(note.Every)}[peaks]
			got := gjson.GetBytes(text, "#(cpu>0)#").Array()
			if note.Every < 2 || len(got) != 1 || math.Abs(got[0].Get("cpu").Num-want) > 0.0001 || got[0].Get("[mem,netin]").Raw != "[123456789013,123457]" {
				t.Errorf("a spike at %d, among peaks %t: %v, note %+v", spike, peaks, got, note)
			}
		}
	}
}

func TestOnlyTheLongPartOfAnObjectIsClipped(t *testing.T) {
	text, note := render(`{"description":"`+strings.Repeat("ü", 40000)+`","name":"web"}`, Spec{}, View{})
	if len(text) > MaxResult || gjson.Get(text, "name").Str != "web" || !slices.Equal(note.Clipped, []string{"description"}) {
		t.Errorf("%d bytes, name %s, note %+v", len(text), gjson.Get(text, "name").Raw, note)
	}
}

func TestLongTextIsPagedWhole(t *testing.T) {
	want := strings.Repeat("line ü\n", 12000)
	got := ""
	for offset, more := 0, true; more; {
		text, note := render(`{"content":`+quote(want)+`,"truncated":0}`, Spec{Kind: Any}, View{Offset: offset})
		got += gjson.Get(text, "content").Str
		offset, more = note.NextOffset, note.NextOffset > 0
	}
	if got != want {
		t.Errorf("got %d bytes of %d", len(got), len(want))
	}
}

func anyJSON(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		kind := rapid.IntRange(0, 3).Draw(t, "kind")
		if depth == 0 || kind == 0 {
			size := rapid.SampledFrom([]int{0, 3, 300, 9000, 40000}).Draw(t, "size")
			return rapid.SampledFrom([]string{"null", "1.5", "1e999", quote(strings.Repeat("\x01", size/6)), quote(strings.Repeat("ü", size/2))}).Draw(t, "scalar")
		}
		members := rapid.SliceOfN(anyJSON(depth-1), 0, 4).Draw(t, "members")
		if len(members) > 0 && len(members[0]) < 400 && rapid.Bool().Draw(t, "many") {
			members = slices.Repeat(members[:1], 300)
		}
		if kind == 1 {
			return "[" + strings.Join(members, ",") + "]"
		}
		for i := range members {
			members[i] = fmt.Sprintf(`"k%d":%s`, i, members[i])
		}
		return "{" + strings.Join(members, ",") + "}"
	})
}

func checkFits(t interface{ Fatalf(string, ...any) }, data string, spec Spec, view View) {
	if text, _ := render(data, spec, view); len(text) > dataBudget || !jsontext.Value(text).IsValid() {
		t.Fatalf("%d bytes, valid: %v: %.200s", len(text), jsontext.Value(text).IsValid(), text)
	}
}

func TestEveryResultIsValidAndFits(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		spec := Spec{Kind: Kind(rapid.IntRange(0, int(Any)).Draw(t, "shape")), Within: rapid.SampledFrom([]string{"", "k0"}).Draw(t, "within")}
		checkFits(t, anyJSON(3).Draw(t, "data"), spec, View{Offset: rapid.IntRange(0, 2).Draw(t, "offset")})
	})
}

func TestATotalThatIsNoCountIsNotShown(t *testing.T) {
	for want, source := range map[string]Source{
		`{"shown":2,"total":7,"next_offset":6}`: {Total: 7},
		`{"shown":2,"next_offset":6}`:           {Total: 7, Uncounted: true},
		// The last page does tell the count.
		`{"shown":2,"total":6}`: {Total: 6, Uncounted: true},
	} {
		source.Data, source.Skipped = jsontext.Value(`[1,2]`), 4
		_, note := Render(source, Spec{Kind: List}, View{Offset: 4}, conventions, unfiltered)
		if got, _ := json.Marshal(note); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add(`[{"vmid":"101","cpu":0.5,"mem":1,"maxmem":"2"},null,{"vmid":1e999}]`, uint8(2), uint8(0), "cpu")
	f.Add(`{"rows":[1,2],"a":{"b":"c"}}`, uint8(4), uint8(1), "rows")
	f.Fuzz(func(t *testing.T, data string, kind, offset uint8, field string) {
		if !jsontext.Value(data).IsValid() || field == "vmid" || field == "pct" {
			t.Skip()
		}
		spec := Spec{Kind: Kind(kind) % (Any + 1), Fields: []string{"vmid", field}, Derived: []Percent{{Name: "pct", Part: "mem", Whole: "maxmem"}}, Within: "rows"}
		checkFits(t, data, spec, View{Offset: int(offset)})
	})
}

// The test is not parallel, since it counts what the whole process allocates.
func TestAPageOfALargeListAllocatesLessThanTheList(t *testing.T) {
	rows := make([]string, 10_000)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"vmid":%d,"name":"guest-%[1]d","notes":%q}`, len(rows)-i, strings.Repeat("x", 300))
	}
	list := []byte("[" + strings.Join(rows, ",") + "]")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	page, _ := Render(Source{Data: list}, Spec{Kind: Inventory, Fields: []string{"vmid"}}, View{Limit: 2}, conventions, unfiltered)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; string(page) != `[{"vmid":1},{"vmid":2}]` || allocated > uint64(len(list))/2 {
		t.Errorf("a list of %d bytes gave %s, and took %d more", len(list), page, allocated)
	}
}

func BenchmarkPageOf10000Guests(b *testing.B) {
	list := jsontext.Value(rowsOf(10_000, `{"vmid":%d,"name":"guest-%[1]d","node":"node1","status":"running","cpu":0.0123456,"mem":1073741824,"maxmem":4294967296}`))
	spec := Spec{Kind: Inventory, Fields: []string{"vmid", "name", "node", "status", "cpu"}, Derived: []Percent{{Name: "mem_pct", Part: "mem", Whole: "maxmem"}}}
	for name, view := range map[string]View{"compact": {}, "verbose": {Verbose: true}} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Render(Source{Data: list}, spec, view, conventions, unfiltered)
			}
		})
	}
}
