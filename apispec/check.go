package apispec

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// FamilySuffix ends the name of a numbered family, as in "net[n]".
const FamilySuffix = "[n]"

// FirstMember is net0 for the family net[n], and any other name as it is.
func FirstMember(name string) string { return strings.Replace(name, FamilySuffix, "0", 1) }

// ProblemKind says which rule a parameter broke.
type ProblemKind string

// The rules that Check applies.
const (
	ProblemUnknown   ProblemKind = "unknown"
	ProblemMissing   ProblemKind = "missing"
	ProblemRequires  ProblemKind = "requires"
	ProblemRepeated  ProblemKind = "repeated"
	ProblemType      ProblemKind = "type"
	ProblemFormat    ProblemKind = "format"
	ProblemPattern   ProblemKind = "pattern"
	ProblemMaxLength ProblemKind = "max_length"
	ProblemMinLength ProblemKind = "min_length"
	ProblemMaximum   ProblemKind = "maximum"
	ProblemMinimum   ProblemKind = "minimum"
	ProblemEnum      ProblemKind = "enum"
)

// Problem is one reason for which Proxmox would answer a request with 400.
type Problem struct {
	Param string
	Kind  ProblemKind
	// Message completes a sentence that starts with Param. It never quotes the value, which may be a secret.
	Message string
	// RequiredBy is the parameter that asked for a missing one, for ProblemRequires.
	RequiredBy string
}

func (p Problem) String() string { return p.Param + " " + p.Message }

// Param returns the schema of a parameter, or nil. Both net0 and net[n] give the family's.
func (o *Operation) Param(name string) *Schema { return o.Params[o.ParamKey(name)] }

// ParamKey returns the key of Params that declares name, such as net[n] for net0, or "".
func (o *Operation) ParamKey(name string) string { return declaringKey(o.Params, name) }

// Check lists what Proxmox would refuse in params, which include the path's values, sorted
// by parameter. Where a rule lives only in Proxmox's code, the value passes.
func (o *Operation) Check(params url.Values) []Problem {
	return checkObject(o.Params, params, o.OpenParams)
}

func declaringKey(schemas map[string]*Schema, name string) string {
	if schemas[name] != nil {
		return name
	}
	stem := strings.TrimRight(name, digits)
	family := schemas[stem+FamilySuffix]
	if family == nil {
		return ""
	}
	index, err := strconv.Atoi(name[len(stem):])
	if err != nil || stem+strconv.Itoa(index) != name || (family.MaxIndex != nil && index > *family.MaxIndex) {
		return ""
	}
	return stem + FamilySuffix
}

func checkObject(schemas map[string]*Schema, given url.Values, open bool) []Problem {
	var problems []Problem
	for name, schema := range schemas {
		if len(given[name]) == 0 && !strings.HasSuffix(name, FamilySuffix) && schema.requiredWith(given) {
			problems = append(problems, Problem{Param: name, Kind: ProblemMissing, Message: "is required" + schema.choices()})
		}
	}
	for name, values := range given {
		if len(values) == 0 {
			continue
		}
		declared := schemas[declaringKey(schemas, name)]
		if declared == nil || strings.HasSuffix(name, FamilySuffix) {
			if !open {
				problems = append(problems, Problem{Param: name, Kind: ProblemUnknown, Message: "is not a parameter; " + validNames(schemas)})
			}
			continue
		}
		schema := declared.VariantFor(given)
		if schema == nil {
			if !open {
				problems = append(problems, Problem{Param: name, Kind: ProblemUnknown, Message: "does not apply to this " + declared.TypeParam})
			}
			continue
		}
		if kind, message := schema.checkValues(values); kind != "" {
			problems = append(problems, Problem{Param: name, Kind: kind, Message: message})
		}
		if other := declared.Requires; other != "" && len(given[other]) == 0 {
			problems = append(problems, Problem{Param: other, Kind: ProblemRequires, Message: "is required with " + name, RequiredBy: name})
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Param, b.Param), cmp.Compare(a.Message, b.Message))
	})
	return problems
}

// VariantFor returns the variant that the value of TypeParam selects, nil where it
// selects none, and s itself where there is no such choice.
func (s *Schema) VariantFor(params url.Values) *Schema {
	if len(s.Variants) == 0 || s.TypeParam == "" {
		return s
	}
	for _, variant := range s.Variants {
		if slices.Contains(variant.ForTypes, params.Get(s.TypeParam)) {
			return variant
		}
	}
	return nil
}

func (s *Schema) requiredWith(siblings url.Values) bool {
	switch {
	case s.Alias != "":
		return false
	case s.TypeParam == "":
		return !s.Optional
	case len(s.Variants) > 0:
		variant := s.VariantFor(siblings)
		return variant != nil && !variant.Optional
	}
	return !s.Optional && slices.Contains(s.ForTypes, siblings.Get(s.TypeParam))
}

func (s *Schema) checkValues(values []string) (ProblemKind, string) {
	if len(s.Variants) > 0 && s.TypeParam == "" {
		return s.checkAlternatives(values)
	}
	if s.Type != "array" {
		if len(values) > 1 && !s.IsList() {
			return ProblemRepeated, "takes one value, not several"
		}
		return s.CheckValue(strings.Join(values, ","))
	}
	if s.Items == nil {
		return "", ""
	}
	for i, value := range values {
		if kind, message := s.Items.CheckValue(value); kind != "" {
			return kind, "item " + strconv.Itoa(i+1) + " " + message
		}
	}
	return "", ""
}

func (s *Schema) checkAlternatives(values []string) (kind ProblemKind, message string) {
	var messages []string
	for _, variant := range s.Variants {
		if kind, message = variant.checkValues(values); kind == "" {
			return "", ""
		}
		messages = append(messages, message)
	}
	return kind, strings.Join(messages, ", or ")
}

func (s *Schema) choices() string {
	if len(s.Enum) == 0 {
		return ""
	}
	return "; it is one of " + strings.Join(Choices(s.Enum), ", ")
}

func validNames(schemas map[string]*Schema) string {
	if len(schemas) == 0 {
		return "there are none"
	}
	names := slices.Sorted(maps.Keys(schemas))
	for i, name := range names {
		if stem, ok := strings.CutSuffix(name, FamilySuffix); ok && schemas[name].MaxIndex != nil {
			names[i] = stem + "0 to " + stem + strconv.Itoa(*schemas[name].MaxIndex)
		}
	}
	return "valid names are " + strings.Join(names, ", ")
}
