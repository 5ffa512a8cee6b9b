// Package linejson writes JSON for files that are reviewed with a line diff: compact,
// in a stable order, with one line for each entry of the collections that matter.
package linejson

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal encodes a struct. Each of its own fields starts a line, and so does each entry
// of a map or slice that a field named in collections holds, at any depth.
func Marshal(value any, collections ...string) ([]byte, error) {
	compact, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	w := writer{in: jsontext.NewDecoder(bytes.NewReader(compact)), collections: collections}
	if err := w.copyValue(0, true, true); err != nil {
		return nil, err
	}
	return append(w.out, '\n'), nil
}

type writer struct {
	in          *jsontext.Decoder
	out         []byte
	collections []string
}

// copyValue copies the next value. The names in a map are data, and only those of a
// struct can name a collection: a parameter may well be called "keys".
func (w *writer) copyValue(depth int, spread, isStruct bool) error {
	opening := w.in.PeekKind()
	if opening != '{' && opening != '[' {
		_, err := w.copyScalar()
		return err
	}
	if err := w.copyBracket(); err != nil {
		return err
	}
	inner := depth
	if spread {
		inner++
	}
	count := 0
	for ; w.in.PeekKind() != '}' && w.in.PeekKind() != ']'; count++ {
		if count > 0 {
			w.out = append(w.out, ',')
		}
		if spread {
			w.newLine(inner)
		}
		isCollection := false
		if opening == '{' {
			name, err := w.copyScalar()
			if err != nil {
				return err
			}
			w.out = append(w.out, ':')
			isCollection = isStruct && slices.Contains(w.collections, string(bytes.Trim(name, `"`)))
		}
		if err := w.copyValue(inner, isCollection, !isCollection); err != nil {
			return err
		}
	}
	if spread && count > 0 {
		w.newLine(depth)
	}
	return w.copyBracket()
}

func (w *writer) copyScalar() (jsontext.Value, error) {
	value, err := w.in.ReadValue()
	w.out = append(w.out, value...)
	return value, err
}

func (w *writer) copyBracket() error {
	token, err := w.in.ReadToken()
	w.out = append(w.out, byte(token.Kind()))
	return err
}

func (w *writer) newLine(depth int) {
	w.out = append(append(w.out, '\n'), bytes.Repeat([]byte{'\t'}, depth)...)
}
