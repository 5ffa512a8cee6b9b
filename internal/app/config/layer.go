package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// layer is what one source says, by key.
type layer map[string]*assignment

// assignment is one setting in one source.
type assignment struct {
	value *value
	// origin is the flag, the variable, or the key with its file and line.
	origin string
	// indirect marks a value that is the path of a file that holds the secret.
	indirect bool
}

// resolve reads an indirect value afresh each time.
func (a *assignment) resolve() (*value, error) {
	if !a.indirect {
		return a.value, nil
	}
	path, err := a.value.path()
	if err != nil {
		return nil, err
	}
	secret, err := readText(path)
	if err == nil && strings.TrimSpace(secret) == "" {
		err = errors.New("the file is empty")
	}
	return &value{text: strings.TrimRight(secret, "\n")}, err
}

func (a *assignment) problem(err error) error { return fmt.Errorf("%s: %w", a.origin, err) }

func (l layer) add(key string, added *assignment) error {
	if added.value.isUnset() {
		return nil
	}
	if other := l[key]; other != nil {
		return fmt.Errorf("%s and %s are both set: keep one", other.origin, added.origin)
	}
	l[key] = added
	return nil
}

// stack holds layers, the one that wins first.
type stack []layer

func (s stack) first(key string) *assignment {
	for _, layer := range s {
		if found := layer[key]; found != nil {
			return found
		}
	}
	return nil
}

func (l *loader) flagLayer() layer {
	flags := layer{}
	for _, s := range settings() {
		if text := l.sources.Flags[s.Flag]; s.Flag != "" && text != "" {
			flags[s.Key] = &assignment{value: &value{text: text, place: l.outside}, origin: "--" + s.Flag}
		}
	}
	return flags
}

// variableLayer reads one family of variables: ours, or their twins.
func (l *loader) variableLayer(nameOf func(*setting) string) layer {
	variables := layer{}
	for _, s := range settings() {
		for i, name := range s.spellings(nameOf(s), "_FILE") {
			text := l.variable(name)
			if strings.HasSuffix(name, "_PORT") && strings.HasPrefix(text, "tcp://") {
				l.warn("%s is ignored: Kubernetes set it for a Service of that name", name)
				continue
			}
			l.note(variables.add(s.Key, &assignment{value: &value{text: text, place: l.outside}, origin: name, indirect: i > 0}))
		}
	}
	return variables
}

// spellings returns a name and, for a secret, the name that points to its file.
func (s *setting) spellings(name, fileSuffix string) []string {
	switch {
	case name == "":
		return nil
	case s.Secret:
		return []string{name, name + fileSuffix}
	}
	return []string{name}
}

func (l *loader) variable(name string) string {
	text := l.sources.Env[name]
	// A desktop bundle passes its placeholder for an optional field that was left blank.
	if strings.HasPrefix(text, "${user_config.") {
		return ""
	}
	if bare := unquote(text); bare != strings.TrimSpace(text) || !strings.HasSuffix(name, "_PASSWORD") {
		return bare
	}
	return strings.TrimRight(text, "\r\n") // blanks may belong to a password
}

// inUpperCase lets a PROXMOX_ variable be written in any case, as akmalovaa/proxmox-mcp does. The upper-case one wins.
func inUpperCase(env map[string]string) map[string]string {
	folded := maps.Clone(env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		upper := strings.ToUpper(name)
		if _, taken := folded[upper]; !taken && strings.HasPrefix(upper, "PROXMOX_") {
			folded[upper] = env[name]
			delete(folded, name)
		}
	}
	return folded
}

// fileLayer reads a mapping of the file. The extra keys are valid, but are left to the caller.
func fileLayer(entries []*value, valid []*setting, extra ...string) (layer, []error) {
	found := layer{}
	var problems []error
	for _, entry := range entries {
		at := fmt.Sprintf("%s:%d", entry.place.file, entry.Line)
		index := slices.IndexFunc(valid, func(s *setting) bool { return slices.Contains(s.spellings(s.Key, "_file"), entry.Key) })
		if index >= 0 {
			key := valid[index].Key
			if err := found.add(key, &assignment{value: entry, origin: entry.Key + " (" + at + ")", indirect: entry.Key != key}); err != nil {
				problems = append(problems, err)
			}
		} else if !slices.Contains(extra, entry.Key) {
			problems = append(problems, fmt.Errorf("%s: %s", at, unknownKey(entry.Key, valid, extra)))
		}
	}
	return found, problems
}

func unknownKey(key string, valid []*setting, extra []string) string {
	if !isWord(key) {
		return "unknown key; expected `key: value`, with a blank after the colon"
	}
	// People often write a variable's name, with or without its prefix, for the key.
	meant := map[string]string{}
	for _, s := range valid {
		for _, name := range []string{s.Variable, strings.TrimPrefix(s.Variable, "PROXMOX_"), strings.TrimPrefix(s.Key, "pve_"), s.Key} {
			meant[strings.ToLower(name)] = s.Key
		}
		if s.Secret {
			meant[s.Key+"_file"] = s.Key + "_file"
		}
	}
	for _, name := range extra {
		meant[name] = name
	}
	delete(meant, "")
	near, _ := nearest(strings.ToLower(key), slices.Sorted(maps.Keys(meant)))
	return fmt.Sprintf("unknown key %q; the nearest valid key is %q", key, meant[near])
}

func nearest(name string, names []string) (best string, distance int) {
	for _, candidate := range names {
		if d := levenshtein.ComputeDistance(name, candidate); best == "" || d < distance {
			best, distance = candidate, d
		}
	}
	return best, distance
}
