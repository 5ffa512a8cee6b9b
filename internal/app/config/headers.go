package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

var headers = reader[client.Headers]{shape{types: []string{"object", "array", "string"}}, readHeaders}

func readHeaders(v *value) (all client.Headers, err error) {
	entries, err := headerEntries(v)
	for i := 0; i < len(entries) && err == nil; i++ {
		var text string
		if text, err = entries[i].scalar(); err == nil {
			err = all.Add(pve.Dialect, unquote(entries[i].Key), unquote(text))
		}
	}
	return all, err
}

// headerEntries reads a mapping, a JSON object, or a list of `Name: value` or `Name=value`.
func headerEntries(v *value) (entries []*value, err error) {
	switch text := strings.TrimSpace(v.text); {
	case v.IsMapping:
		return v.children(), nil
	case v.IsList:
		for _, item := range v.children() {
			more, err := headerEntries(item)
			if err != nil {
				return nil, err
			}
			entries = append(entries, more...)
		}
	case strings.HasPrefix(text, "{"):
		var object map[string]string
		if json.Unmarshal([]byte(text), &object) != nil {
			return nil, errors.New(`expected a JSON object that gives each name once, as in {"X-Access-Token":"secret"}`)
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			entries = append(entries, member(name, object[name]))
		}
	default:
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
			item = unquote(item)
			if cut := strings.IndexAny(item, ":="); cut >= 0 {
				entries = append(entries, member(item[:cut], item[cut+1:]))
			} else if item != "" {
				return nil, errors.New("expected `Name: value`, divided by commas or lines; give a value that holds a comma or a semicolon in a JSON object")
			}
		}
	}
	return entries, nil
}

// defaultsFor returns the top of the file as it applies to an entry. An entry with an address of its own
// does not get its headers, which are secrets for another host.
func (l *loader) defaultsFor(server server) layer {
	shared := l.top[keyHeaders]
	if shared == nil || server.own[keyAddress] == nil {
		return l.top
	}
	if server.own[keyHeaders] == nil && l.top[keyAddress] == nil {
		l.warn("%s is not sent to server %s, which has its own address: give it its own %s", shared.origin, server.name, keyHeaders)
	}
	top := maps.Clone(l.top)
	delete(top, keyHeaders)
	return top
}
