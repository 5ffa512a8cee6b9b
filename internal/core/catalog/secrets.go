package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// SecretsVersion is the version of the format of overrides/secrets.yaml.
const SecretsVersion = 1

// Secrets says where secrets hide in requests and replies.
type Secrets struct {
	Version int `json:"version"`
	// Fields are secret wherever they appear, in any case and with - or _.
	Fields []string `json:"fields"`
	// Places hold the fields whose names are harmless elsewhere.
	Places []SecretPlace `json:"places,omitempty"`
}

// SecretPlace lists the secret fields of some operations.
type SecretPlace struct {
	Operations []string      `json:"operations"`
	Reply      []SecretField `json:"reply,omitempty"`
	Request    []SecretField `json:"request,omitempty"`
}

// SecretField is a Pattern of names, whose values are hidden whole, or NAMES:PART to hide a part.
type SecretField string

// The parts of a value that can be hidden. Any other part is a key of a property string, written with its =.
const (
	// PartURL is the password and the query of a URL.
	PartURL = "url"
	// PartText adds nothing, since free text is redacted everywhere. Earlier overrides name it.
	PartText = "text"
)

// Split returns the names, and the part to hide, which is empty for the whole value.
func (f SecretField) Split() (names Pattern, part string) {
	name, part, _ := strings.Cut(string(f), ":")
	return Pattern(name), part
}

// Lint lists what is wrong with the rules. Fields of replies are not checked: Proxmox documents few of them.
func (s *Secrets) Lint(find func(id string) *Operation) []string {
	if s.Version != SecretsVersion {
		return []string{fmt.Sprintf("the format's version is %d, and this release reads %d: set version, or use a newer release", s.Version, SecretsVersion)}
	}
	var found problems
	for _, name := range s.Fields {
		found.addIf(strings.ContainsAny(name, wildcards+"|:"), "the field %q is not a plain name: move it to a place", name)
	}
	for _, place := range s.Places {
		var operations []*Operation
		for _, id := range place.Operations {
			operation := find(id)
			found.addIf(operation == nil, "no vendored version has %s: correct or remove it", id)
			if operation != nil {
				operations = append(operations, operation)
			}
		}
		for _, field := range slices.Concat(place.Reply, place.Request) {
			_, part := field.Split()
			found.addIf(part != "" && part != PartURL && part != PartText && !strings.HasSuffix(part, "="),
				"%q names an unknown part: use :url or :KEY=", field)
		}
		for _, field := range place.Request {
			names, _ := field.Split()
			found.addIf(len(operations) > 0 && !slices.ContainsFunc(operations, func(o *Operation) bool { return len(o.paramsLike(names)) > 0 }),
				"%s is no parameter of %s: correct or remove it", names, strings.Join(place.Operations, " or "))
		}
	}
	return found
}
