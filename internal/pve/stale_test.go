package pve

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

func TestWithoutStale(t *testing.T) {
	const (
		untouched = `[{"type":"node","node":"pve1","status":"online"},{"type":"node","node":"pve2","status":"offline"},
			{"type":"qemu","vmid":100,"node":"pve1","status":"running","name":"offline","mem":1},{"type":"pool","pool":"lab"},`
		stale = untouched + `{"type":"lxc","vmid":101,"node":"pve2","status":"running","name":"dns","cpu":0.5,"mem":1,"maxmem":2,"uptime":9,"netin":7},
			{"type":"storage","storage":"local","node":"pve2","status":"available","disk":1,"maxdisk":2}]`
		corrected = untouched + `{"type":"lxc","vmid":101,"node":"pve2","status":"unknown","name":"dns","maxmem":2},
			{"type":"storage","storage":"local","node":"pve2","status":"unknown","maxdisk":2}]`
	)
	got, offline := WithoutStale(jsontext.Value(stale))
	if !got.IsValid() || !reflect.DeepEqual(gjson.ParseBytes(got).Value(), gjson.Parse(corrected).Value()) || len(offline) != 1 || !offline["pve2"] {
		t.Errorf("got %s, with %v offline", got, offline)
	}
	sound := strings.Replace(stale, `"status":"offline"`, `"status":"online"`, 1)
	if got, offline := WithoutStale(jsontext.Value(sound)); string(got) != sound || len(offline) > 0 {
		t.Errorf("with every node online: %s, %v", got, offline)
	}
}

func TestStaleRowsAreDecodedAsUnknown(t *testing.T) {
	const guest = `{"type":"qemu","vmid":"100","node":"pve2","status":"running","name":"web","mem":1,"maxmem":2,"hastate":null}`
	for list, nodes := range map[string]Nodes{
		`[{"type":"node","node":"pve2","status":"offline"} , ` + guest + `]`: nil,
		`[` + guest + `]`: {{Name: "pve2", Status: "offline"}},
	} {
		var last Resource
		err := EachResource(jsontext.Value(list), nodes, func(row Resource) { last = row })
		found, _ := last.AsGuest()
		if err != nil || last.Status != Unknown || last.Mem != 0 || last.MaxMem != 2 || last.HAState == nil || found != (Guest{100, VM, "pve2", "web", true}) {
			t.Errorf("%s: %+v, %v", list, last, err)
		}
	}
	for _, broken := range []string{`{}`, `[7]`, `"x"`, `[{}`} {
		if EachResource(jsontext.Value(broken), nil, func(Resource) {}) == nil {
			t.Errorf("%s passed for a list of rows", broken)
		}
	}
}
