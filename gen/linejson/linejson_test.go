package linejson

import "testing"

func TestOnlyCollectionsAreSpread(t *testing.T) {
	type entry struct {
		Tags []string         `json:"tags,omitempty"`
		Keys map[string]entry `json:"keys,omitempty"`
	}
	value := entry{Tags: []string{"a", "b"}, Keys: map[string]entry{
		"z":    {Keys: map[string]entry{"inner": {}}},
		"keys": {Tags: []string{`"}`}},
	}}
	const want = `{
	"tags":["a","b"],
	"keys":{
		"keys":{"tags":["\"}"]},
		"z":{"keys":{
			"inner":{}
		}}
	}
}
`
	if got, err := Marshal(value, "keys"); err != nil || string(got) != want {
		t.Errorf("got %v\n%s", err, got)
	}
}
