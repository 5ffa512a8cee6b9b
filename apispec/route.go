package apispec

import (
	"iter"
	"net/url"
	"slices"
	"strings"
)

// PathParams names the placeholders of the path, in order.
func (o *Operation) PathParams() []string {
	var names []string
	for segment := range strings.SplitSeq(o.Path, "/") {
		if name, ok := placeholder(segment); ok {
			names = append(names, name)
		}
	}
	return names
}

// SpansSegments reports whether a path value may hold "/" where it ends the path.
// Proxmox's description does not show this.
func SpansSegments(param string) bool { return param == "volume" || param == "cidr" }

// MatchPath returns the values that a decoded path gives to a template's placeholders.
// Like Proxmox, it drops empty segments, and matches no value that holds white space.
func MatchPath(template, path string) (url.Values, bool) {
	values := url.Values{}
	if !match(template, segments(path), values.Set) {
		return nil, false
	}
	return values, true
}

// Route finds the operation that Proxmox would run for a decoded path. The path is
// resolved before the method is looked at, and a literal segment beats a placeholder.
func Route(ids iter.Seq[string], method, path string) (id string, values url.Values, ok bool) {
	parts := segments(path)
	var best []bool
	for candidate := range ids {
		candidateMethod, template, _ := strings.Cut(candidate, " ")
		if !match(template, parts, func(string, string) {}) {
			continue
		}
		shape := literalSegments(template)
		order := slices.CompareFunc(shape, best, compareLiteral)
		if order > 0 {
			best, id = shape, ""
		}
		if order >= 0 && candidateMethod == method {
			id = candidate
		}
	}
	if id == "" {
		return "", nil, false
	}
	values, ok = MatchPath(id[len(method)+1:], path)
	return id, values, ok
}

func match(template string, parts []string, found func(name, value string)) bool {
	for rest := strings.Trim(template, "/"); rest != ""; parts = parts[1:] {
		if len(parts) == 0 {
			return false
		}
		var segment string
		segment, rest, _ = strings.Cut(rest, "/")
		name, isPlaceholder := placeholder(segment)
		if !isPlaceholder {
			if segment != parts[0] {
				return false
			}
			continue
		}
		if rest == "" && SpansSegments(name) {
			parts = []string{strings.Join(parts, "/")}
		}
		if strings.ContainsAny(parts[0], whiteSpace) {
			return false
		}
		found(name, parts[0])
	}
	return len(parts) == 0
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func placeholder(segment string) (name string, ok bool) {
	name, opens := strings.CutPrefix(segment, "{")
	name, closes := strings.CutSuffix(name, "}")
	return name, opens && closes
}

func literalSegments(template string) []bool {
	var shape []bool
	for _, segment := range segments(template) {
		_, isPlaceholder := placeholder(segment)
		shape = append(shape, !isPlaceholder)
	}
	return shape
}

func compareLiteral(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
