// Package linejson writes JSON for files that are reviewed with a line diff: compact,
// in a stable order, with one line for each entry of the collections that matter.
package linejson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
)

// Marshal encodes a struct. Each of its own fields starts a line, and so does each entry
// of a map or slice that a field named in collections holds, at any depth.
func Marshal(value any, collections ...string) ([]byte, error) {
	compact, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	w := writer{compact: compact, collections: collections}
	w.breakLines(gjson.ParseBytes(compact), 0, true, true)
	w.breakAt(len(compact), 0)
	return w.out, nil
}

// writer copies compact JSON, and adds nothing but line breaks and their indentation.
type writer struct {
	compact, out []byte
	copied       int
	collections  []string
}

// breakLines lays out one value. The names in a map are data, and only those of a
// struct can name a collection: a parameter may well be called "keys".
func (w *writer) breakLines(value gjson.Result, depth int, spread, isStruct bool) {
	if value.Type != gjson.JSON || len(value.Raw) == len("{}") {
		return
	}
	if spread {
		defer w.breakAt(value.Index+len(value.Raw)-1, depth)
		depth++
	}
	for name, entry := range value.ForEach {
		if spread {
			w.breakAt(cmp.Or(name.Index, entry.Index), depth)
		}
		isCollection := isStruct && slices.Contains(w.collections, name.Str)
		w.breakLines(entry, depth, isCollection, !isCollection)
	}
}

func (w *writer) breakAt(offset, depth int) {
	w.out = append(w.out, w.compact[w.copied:offset]...)
	w.out = append(w.out, "\n"+strings.Repeat("\t", depth)...)
	w.copied = offset
}
