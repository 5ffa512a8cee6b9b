package catalog

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Explanations maps an operation's ID to its texts in a host's own description of its API.
// They are Proxmox's prose, so the server does not ship them.
type Explanations map[string]Texts

// Texts maps "" to what an operation does, a parameter's name to what that means, and
// a name such as net[n].bridge to the meaning of a property string's key.
type Texts map[string]string

// ParseExplanations reads apidoc.js: an assignment of one JSON array, followed by script.
func ParseExplanations(script []byte) (Explanations, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(script[max(bytes.IndexByte(script, '['), 0):]), jsontext.AllowInvalidUTF8(true))
	tree, err := decoder.ReadValue()
	explanations := Explanations{}
	if err == nil {
		explanations.addPaths(gjson.ParseBytes(tree))
	}
	if len(explanations) == 0 {
		return nil, errors.New("the node's apidoc.js is not an API description")
	}
	return explanations, nil
}

func (e Explanations) addPaths(paths gjson.Result) {
	for _, path := range paths.Array() {
		members := path.Map()
		for method, operation := range members["info"].Map() {
			texts := Texts{}
			texts.add("", operation)
			texts.addParameters(operation.Get("parameters"))
			e[method+" "+members["path"].Str] = texts
		}
		e.addPaths(members["children"])
	}
}

func (t Texts) addParameters(schema gjson.Result) {
	for name, parameter := range schema.Get("properties").Map() {
		t.add(name, parameter)
		for _, format := range []gjson.Result{parameter.Get("format"), parameter.Get("items.format")} {
			// One dialect lists the keys, and the other describes an object that has them.
			if format.Get("type").Str == "object" {
				format = format.Get("properties")
			}
			for key, part := range format.Map() {
				t.add(name+"."+key, part)
			}
		}
	}
	for _, variant := range append(schema.Get("allOf").Array(), schema.Get("oneOf").Array()...) {
		t.addParameters(variant)
	}
}

// add copies what it keeps, so that the megabytes of script can be freed.
func (t Texts) add(name string, described gjson.Result) {
	if text := strings.Join(strings.Fields(described.Get("description").Str), " "); text != "" {
		t[strings.Clone(name)] = strings.Clone(text)
	}
}
