package tool

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestABooleanIsSpelledAsInProxmox(t *testing.T) {
	for given, want := range map[string]string{`"On"`: "true", `" yes "`: "true", `1`: "true", `"off"`: "false", `false`: "false", `"maybe"`: "", `2`: ""} {
		if got, _ := convertBoolean(gjson.Parse(given)); string(got) != want {
			t.Errorf("%s: %q, want %q", given, got, want)
		}
	}
}
