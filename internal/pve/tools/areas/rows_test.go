package areas

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

func TestExtendRowsKeepsWhatARowHas(t *testing.T) {
	for list, want := range map[string]string{
		`null`:                       `[]`,
		`[ { } , null, {"a": 1.0} ]`: `[{"node":"pve1"},null,{"a":1.0,"node":"pve1"}]`,
		`[{"node":"pve2"}]`:          `[{"node":"pve2"}]`,
	} {
		got, err := extendRows([]byte(list), func(gjson.Result) []shape.Member { return membersOf(map[string]any{"node": "pve1"}) })
		if err != nil || string(got) != want {
			t.Errorf("%s became %s (%v), want %s", list, got, err, want)
		}
	}
	if _, err := extendRows([]byte(`{}`), nil); err == nil {
		t.Error("an object passed for a list")
	}
}
