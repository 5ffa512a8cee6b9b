package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/document"
)

const maxFileBytes = 1 << 20

// value is a setting's value as it was written, in a flag, a variable or the file.
type value struct {
	text  string
	place *place
	// Node has the shape and the line of a value of the file. Read text, since only that is set for every source.
	document.Node
}

// place is where values were written.
type place struct {
	// file is empty for flags and variables.
	file string
	// dir and home complete the paths among the values.
	dir, home string
}

func (p *place) valueOf(node document.Node) *value { return &value{node.Text, p, node} }

// children returns the items of a list, or the members of a mapping.
func (v *value) children() (children []*value) {
	for _, child := range v.Children {
		children = append(children, v.place.valueOf(child))
	}
	return children
}

// member is an entry of a mapping that was written as text.
func member(key, text string) *value { return &value{text: text, Node: document.Node{Key: key}} }

func (v *value) isScalar() bool { return !v.IsList && !v.IsMapping }

// isUnset reports whether a value counts as left out, as `KEY=` and `key:` do.
func (v *value) isUnset() bool { return v.isScalar() && strings.TrimSpace(v.text) == "" }

func (v *value) scalar() (string, error) {
	if !v.isScalar() {
		return "", errors.New("expected a single value; quote one that starts with a bracket or a brace")
	}
	return v.text, nil
}

// list reads a YAML list, or text that commas or line ends divide. A variable may hold it in brackets, as JSON does.
func (v *value) list() ([]string, error) {
	scalars := v.children()
	if !v.IsList {
		scalars = []*value{v}
	}
	var items []string
	for _, scalar := range scalars {
		if !scalar.isScalar() {
			return nil, errors.New("expected a list of plain values, with no blank after a colon inside one")
		}
		text := strings.TrimSpace(scalar.text)
		if text == "[]" || strings.HasPrefix(text, `["`) && strings.HasSuffix(text, `"]`) {
			text = text[1 : len(text)-1]
		}
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
			if item = unquote(item); item != "" && !slices.Contains(items, item) {
				items = append(items, item)
			}
		}
	}
	return items, nil
}

func (v *value) path() (string, error) {
	path, err := v.scalar()
	path = strings.TrimSpace(path)
	if rest, found := strings.CutPrefix(filepath.ToSlash(path), "~/"); found && v.place.home != "" {
		return filepath.Join(v.place.home, rest), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(v.place.dir, path)
	}
	return path, err
}

// String shows a value that is no secret. Records may hold one, so they are only counted.
func (v *value) String() string {
	if v.isScalar() {
		return v.text
	}
	if items, err := v.list(); err == nil {
		return strings.Join(items, ",")
	}
	return fmt.Sprintf("(%d given)", len(v.Children))
}

// unquote drops the blanks and the one pair of quotes that `docker --env-file` leaves around a value.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && strings.IndexByte(text[1:], text[0]) == last-1 {
		return text[1:last]
	}
	return text
}

// readText leaves the path out of its errors, in case a secret was given in place of one.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	var data []byte
	if err == nil {
		defer func() { _ = file.Close() }()
		data, err = io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot read the file: %w", failure.Err)
	} else if len(data) > maxFileBytes {
		return "", errors.New("the file is larger than 1 MiB")
	}
	return document.Text(data), err
}

// isWord reports whether text looks like a name, and so can be quoted without giving away a misplaced secret.
func isWord(text string) bool {
	return utf8.ValidString(text) && len(text) < 32 && !strings.ContainsAny(text, "=!@:\n")
}
