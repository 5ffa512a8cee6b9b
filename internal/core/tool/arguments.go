package tool

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// maxArguments bounds a call's arguments; Proxmox takes no larger body.
const maxArguments = 512 << 10

// inputSchema is the part of JSON Schema that the generator emits.
type inputSchema struct {
	Properties map[string]*property `json:"properties"`
	Required   []string             `json:"required"`
	// readOnly says that the tool changes nothing.
	readOnly bool
}

type property struct {
	Type        string         `json:"type"`
	Description string         `json:"description,omitempty"`
	Enum        []string       `json:"enum,omitempty"`
	Minimum     *float64       `json:"minimum,omitempty"`
	Maximum     *float64       `json:"maximum,omitempty"`
	MinLength   int            `json:"minLength,omitzero"`
	MaxLength   int            `json:"maxLength,omitzero"`
	Pattern     *regexp.Regexp `json:"pattern,omitempty"`
	Default     jsontext.Value `json:"default,omitzero"`
	Items       *property      `json:"items,omitempty"`
	// Aliases come from a definition's Unlisted.
	Aliases []string `json:"aliases,omitempty"`

	// respell and isID are the product's part; see adapt.
	respell func(text string) string
	isID    bool
	// unlisted marks an argument that is taken though the settings leave it only one value, so that a program which sends it works under any.
	unlisted bool
}

func (p *property) adapt(name string, product Product) {
	p.respell, p.isID = func(text string) string { return text }, name == product.IDArgument
	if product.Respell != nil {
		p.respell = func(text string) string { return product.Respell(name, text) }
	}
	if p.Items != nil {
		p.Items.adapt(name, product)
	}
}

// arguments are a call's values, each of the type that its schema gives.
type arguments map[string]jsontext.Value

// parse converts what a client sent, fills in the defaults, and refuses whatever is unclear.
func (s *inputSchema) parse(tool string, raw []byte) (arguments, error) {
	if len(raw) > maxArguments {
		return nil, gate.Refusef("the arguments of %s are larger than %d KiB; send less at once", tool, maxArguments>>10)
	}
	var given map[string]jsontext.Value
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := json.Unmarshal(raw, &given); err != nil {
			return nil, gate.Refusef("the arguments of %s must be a JSON object that names each one once", tool)
		}
	}
	args := arguments{}
	givenAs := map[string]string{}
	for _, written := range slices.Sorted(maps.Keys(given)) {
		name := s.ownName(written)
		declared, value := s.Properties[name], given[written]
		if declared == nil && s.tolerates(name) {
			continue
		}
		if declared == nil {
			return nil, gate.Refusef("%s has no argument %q; %s", tool, shape.Shorten(name, 64), s.validNames())
		}
		required := slices.Contains(s.Required, name)
		if declared.isFiller(value, required) || s.readOnly && !required && declared.isIdleZero(value) {
			continue
		}
		converted, problem := declared.convert(name, value)
		if problem != "" {
			return nil, gate.Refusef("the argument %s of %s %s", written, tool, problem)
		}
		if earlier := args[name]; earlier != nil && !bytes.Equal(earlier, converted) {
			return nil, gate.Refusef("%s and %s are one argument of %s, and have different values; give it once, knowing that it means: %s",
				givenAs[name], written, tool, strings.TrimSuffix(declared.Description, "."))
		}
		args[name], givenAs[name] = converted, written
	}
	for name, declared := range s.Properties {
		if args[name] == nil && declared.Default != nil {
			args[name] = declared.Default
		}
	}
	return args, s.demand(tool, args, s.Required...)
}

// ownName is the name of the argument that a sister tool's name stands for, or else the name as it is.
func (s *inputSchema) ownName(written string) string {
	if s.Properties[written] == nil {
		for name, declared := range s.Properties {
			if slices.Contains(declared.Aliases, written) {
				return name
			}
		}
	}
	return written
}

// demand refuses a call that lacks any of these arguments.
func (s *inputSchema) demand(tool string, args arguments, names ...string) error {
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return args[name] != nil })
	if len(missing) == 0 {
		return nil
	}
	for i, name := range missing {
		if choices := s.Properties[name].Enum; len(choices) > 0 {
			missing[i] += " (one of " + strings.Join(apispec.Choices(choices), ", ") + ")"
		}
	}
	return gate.Refusef("%s needs a value for %s", tool, strings.Join(missing, " and "))
}

// tolerates says that an argument which the tool lacks is dropped: the id that some clients add to each call,
// and a confirmation of a write that needs none. Once dropped, it confirms nothing.
func (s *inputSchema) tolerates(name string) bool {
	return name == "toolCallId" || name == ArgConfirm && !s.readOnly
}

func (s *inputSchema) validNames() string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return s.Properties[name].unlisted })
	return "it takes " + cmp.Or(strings.Join(names, ", "), "none")
}

// isFiller recognises what models put into arguments that they do not use.
func (p *property) isFiller(value jsontext.Value, required bool) bool {
	switch string(value) {
	case "null", `""`, "[]":
		return true
	case `"null"`:
		return !required
	}
	return false
}

// isIdleZero recognises a zero where none is valid, which is how some clients leave a number out.
// Only a read may take it so: in a write, timeout=0 could mean "at once".
func (p *property) isIdleZero(value jsontext.Value) bool {
	number, err := strconv.ParseFloat(strings.Trim(string(value), `" `), 64)
	return err == nil && number == 0 && (p.Minimum != nil && *p.Minimum > 0 || p.isID)
}

// argument returns a value of the type that its schema gives, or the zero value.
func argument[T string | int | bool](args arguments, name string) T {
	var value T
	if raw := args[name]; raw != nil {
		// A tool's own argument of the same name may have another type; the runtime then does not read it.
		_ = json.Unmarshal(raw, &value)
	}
	return value
}

// encode marshals a value of our own, which cannot fail.
func encode(value any) jsontext.Value {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		panic(err)
	}
	return text
}

// OrZero reads an optional argument.
func OrZero[T any](value *T) T {
	return *cmp.Or(value, new(T))
}
