package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// rewriter copies JSON, keeping its order and its numbers, and masks on the way.
type rewriter struct {
	// maskFor returns how to hide the value of a name, or nil. A document that is a bare string
	// or a list of strings has the name "".
	maskFor     func(name string) masker
	everyString func(text string) string
	// isSecretOption says whether an item of a list makes the next one a secret. It may be nil.
	isSecretOption func(item string) bool
}

// node is a parsed value. An object's children alternate between names and values.
type node struct {
	kind     jsontext.Kind
	text     string
	children []*node
}

// document hides everything if data cannot be read, since a secret could then be anywhere in it.
func (w rewriter) document(data jsontext.Value) jsontext.Value {
	if len(data) == 0 {
		return data
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := parse(decoder)
	if err != nil {
		return jsontext.Value(`"` + Mask + `"`)
	}
	return w.append(make([]byte, 0, len(data)), root, w.lookUp(""))
}

func parse(decoder *jsontext.Decoder) (*node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind(), text: token.String()}
	if n.kind != '{' && n.kind != '[' {
		return n, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		child, err := parse(decoder)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	_, err = decoder.ReadToken()
	return n, err
}

func (w rewriter) lookUp(name string) masker {
	if w.maskFor == nil {
		return nil
	}
	return w.maskFor(name)
}

func (w rewriter) append(out []byte, n *node, mask masker) []byte {
	switch {
	case n.kind == '"':
		text := n.text
		if mask != nil {
			text = mask(text)
		}
		return w.appendString(out, text)
	case mask != nil && (mask("") == Mask || n.kind == '0' && mask(n.text) == Mask):
		return w.appendString(out, Mask)
	case n.kind == '{':
		return w.appendObject(out, n.children)
	case n.kind == '[':
		return w.appendArray(out, n.children, mask)
	}
	return append(out, n.text...)
}

func (w rewriter) appendString(out []byte, text string) []byte {
	if w.everyString != nil {
		text = w.everyString(text)
	}
	// The only error is invalid UTF-8, which is replaced.
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

// appendObject also knows rows such as {"key":"cipassword","value":…,"pending":…}, which carry their name as a value.
func (w rewriter) appendObject(out []byte, members []*node) []byte {
	var rowMask masker
	for member := range slices.Chunk(members, 2) {
		if name := member[0].text; rowMask == nil && (name == "key" || name == "name") && member[1].kind == '"' {
			rowMask = w.lookUp(member[1].text)
		}
	}
	out = append(out, '{')
	for i := 0; i < len(members); i += 2 {
		if i > 0 {
			out = append(out, ',')
		}
		name := members[i].text
		mask := w.lookUp(name)
		if mask == nil && (name == "value" || name == "pending") {
			mask = rowMask
		}
		out = w.append(append(w.appendString(out, name), ':'), members[i+1], mask)
	}
	return append(out, '}')
}

// appendArray also knows the pairs of a container's raw settings, such as ["lxc.environment","A=b"], and the words of a command.
func (w rewriter) appendArray(out []byte, items []*node, mask masker) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		if i == 1 && len(items) == 2 && isRawSetting(items[0]) && w.lookUp(items[0].text) != nil {
			mask = w.lookUp(items[0].text)
		}
		if mask == nil && i > 0 && w.isSecretOption != nil && w.isSecretOption(items[i-1].text) {
			out = w.append(out, item, maskOptionValue)
		} else {
			out = w.append(out, item, mask)
		}
	}
	return append(out, ']')
}

func isRawSetting(name *node) bool { return name.kind == '"' && strings.HasPrefix(name.text, "lxc.") }
