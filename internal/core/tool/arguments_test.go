package tool

import (
	"maps"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
)

// Arguments that pass have the types of the schema, so that a handler can always decode them.
func FuzzArguments(f *testing.F) {
	var schema inputSchema
	err := json.Unmarshal([]byte(`{"required":["vmid"],"properties":{"vmid":{"type":"string"},"count":{"type":"integer","minimum":1,"maximum":99},
		"share":{"type":"number"},"wait":{"type":"boolean"},"mode":{"type":"string","enum":["fast","slow"],"default":"slow"},
		"words":{"type":"array","items":{"type":"string"}}}}`), &schema)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{`{"vmid":100,"count":"3","wait":"true","words":"ls"}`, `{"vmid":"a","share":1e400,"mode":"FAST","words":[1,null]}`, `{"vmid":{"a":1},"count":1.0}`, `[]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		args, err := schema.parse("fuzz", raw)
		if err != nil {
			return
		}
		var typed struct {
			VMID  string   `json:"vmid"`
			Count *int     `json:"count"`
			Share float64  `json:"share"`
			Wait  bool     `json:"wait"`
			Mode  string   `json:"mode"`
			Words []string `json:"words"`
		}
		if err := json.Unmarshal(encode(args), &typed, json.RejectUnknownMembers(true)); err != nil {
			t.Fatalf("%s passed as %s: %v", raw, encode(args), err)
		}
		if args["vmid"] == nil || typed.Count != nil && (*typed.Count < 1 || *typed.Count > 99) || typed.Mode != "fast" && typed.Mode != "slow" {
			t.Errorf("%s passed as %s", raw, encode(args))
		}
	})
}

// A dry run shows parameters in a form that can be sent again.
func FuzzParams(f *testing.F) {
	for _, seed := range []string{`{"cores":2,"onboot":true,"net0":{"model":"virtio","tag":5},"command":["ls","-la"],"x":null}`, `{"a":[[1]]}`, `"x"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		params, err := parseParams(text)
		if err != nil {
			return
		}
		if again, err := parseParams(string(encode(Shown(params)))); err != nil || !maps.EqualFunc(params, again, slices.Equal) {
			t.Errorf("%s reads as %q, and then as %q (%v)", text, params, again, err)
		}
	})
}
