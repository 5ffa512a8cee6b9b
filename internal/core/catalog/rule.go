package catalog

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Rule matches a request. It is one or more tests joined by " & ". A test is NAME or NAME.KEY,
// alone (it is given), with =VALUE or with !=VALUE; a leading ! negates it. Each part is a Pattern.
type Rule string

type test struct {
	negated bool
	name    Pattern
	// key is empty where the test is about the parameter as a whole.
	key      Pattern
	compares bool
	differs  bool
	value    Pattern
}

func (r Rule) tests() []test {
	var tests []test
	for text := range strings.SplitSeq(string(r), "&") {
		var t test
		text, t.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
		subject, value, compares := strings.Cut(text, "=")
		subject, t.differs = strings.CutSuffix(subject, "!")
		name, key, _ := strings.Cut(subject, ".")
		t.name, t.key, t.compares, t.value = Pattern(name), Pattern(key), compares, Pattern(value)
		tests = append(tests, t)
	}
	return tests
}

// Mentions says whether the rule looks at a parameter, and whether giving it is enough to match.
func (r Rule) Mentions(param string) (looks, suffices bool) {
	tests := r.tests()
	looks = slices.ContainsFunc(tests, func(t test) bool { return t.name.Matches(param) })
	return looks, looks && len(tests) == 1 && tests[0] == test{name: tests[0].name}
}

// fact is the smallest thing that a request says: a value, an item of a list, or one key of a property string.
type fact struct {
	name string
	// value is the item or the parameter's whole value.
	value string
	// key and keyValue are set for a key of a property string.
	key, keyValue string
}

func (f fact) String() string {
	if f.key == "" {
		return f.name
	}
	return f.name + "." + f.key
}

// fits ignores negation, which is about the request and not about one fact.
func (t test) fits(f fact) bool {
	if !t.name.Matches(f.name) {
		return false
	}
	value := f.value
	if t.key != "" {
		if f.key == "" || !t.key.Matches(f.key) {
			return false
		}
		value = f.keyValue
	}
	return !t.compares || t.value.Matches(value) != t.differs
}

type facts []fact

func (all facts) satisfy(tests []test) bool {
	for _, t := range tests {
		if slices.ContainsFunc(all, t.fits) == t.negated {
			return false
		}
	}
	return true
}

// match returns what the first matching rule is about, by name and never by value.
func (all facts) match(rules []Rule) (subject string, ok bool) {
	for _, rule := range rules {
		tests := rule.tests()
		if !all.satisfy(tests) {
			continue
		}
		if tests[0].negated {
			return string(tests[0].name), true
		}
		found := all[slices.IndexFunc(all, tests[0].fits)]
		if tests[0].key == "" {
			return found.name, true
		}
		return found.String(), true
	}
	return "", false
}

func (all facts) meet(condition Condition) bool {
	_, matched := all.match(condition.Rules)
	return condition.Always || matched
}

// Matches says whether a request meets one of the rules. One that Proxmox could not read meets none.
func (o *Operation) Matches(params url.Values, rules ...Rule) bool {
	all, err := o.facts(params)
	return err == nil && all.meet(Condition{Rules: rules})
}

// cover says whether a rule's first test fits f while its other tests hold for the request.
func (all facts) cover(f fact, rules []Rule) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool {
		tests := rule.tests()
		return !tests[0].negated && tests[0].fits(f) && all.satisfy(tests[1:])
	})
}

// facts reads params as Proxmox will, in the order of their names.
func (o *Operation) facts(params url.Values) (facts, error) {
	var all facts
	for _, name := range slices.Sorted(maps.Keys(params)) {
		for _, value := range params[name] {
			found, err := o.factsOf(name, strings.TrimSpace(value))
			if err != nil {
				return nil, err
			}
			if found = append(found, o.variantFacts(name, strings.TrimSpace(value), params)...); len(found) == 0 {
				found = facts{{name: name, value: strings.TrimSpace(value)}}
			}
			all = append(all, found...)
		}
	}
	return all, nil
}

// factsOf returns nothing for a value that has no parts and needs no normalising.
func (o *Operation) factsOf(name, value string) (facts, error) {
	schema := o.param(name)
	var found facts
	switch {
	case schema == nil || value == "":
	case schema.Type == "boolean":
		found = facts{{name: name, value: normalBoolean(value)}}
	case schema.IsList():
		for _, item := range apispec.SplitList(value) {
			found = append(found, fact{name: name, value: item})
		}
	case len(schema.Keys) > 0 || schema.Format != "" && strings.Contains(value, "="):
		properties, err := o.Properties(name, value)
		if err != nil && len(schema.Keys) > 0 {
			return nil, err
		}
		found = keyFacts(name, value, properties)
	}
	return found, nil
}

// variantFacts reads the keys of a parameter that has several forms: in the form that the request selects, or else in all.
func (o *Operation) variantFacts(name, value string, params url.Values) (found facts) {
	for _, version := range o.Versions {
		schema := version.Schema.Param(name)
		if schema == nil {
			continue
		}
		forms := schema.Variants
		if selected := schema.VariantFor(params); selected != nil && selected != schema {
			forms = []*apispec.Schema{selected}
		}
		for _, form := range forms {
			if form = element(form); len(form.Keys) > 0 || form.Format != "" && strings.Contains(value, "=") {
				// What cannot be read is for the check of the schema to refuse.
				properties, _ := form.ParseProperties(value)
				found = append(found, keyFacts(name, value, properties)...)
			}
		}
	}
	return found
}

func keyFacts(name, value string, properties map[string]string) (found facts) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		found = append(found, fact{name: name, value: value, key: key, keyValue: strings.TrimSpace(properties[key])})
	}
	return found
}

// Properties splits the property string of a parameter, by the newest version that can read it.
func (o *Operation) Properties(name, value string) (map[string]string, error) {
	for _, version := range o.Versions {
		if schema := element(version.Schema.Param(name)); schema != nil {
			if properties, err := schema.ParseProperties(value); err == nil {
				return properties, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is not a valid list of key=value settings", name)
}

// param returns the newest schema of one value of a parameter, or nil.
func (o *Operation) param(name string) *apispec.Schema {
	for _, version := range o.Versions {
		if schema := version.Schema.Param(name); schema != nil {
			return element(schema)
		}
	}
	return nil
}

func element(schema *apispec.Schema) *apispec.Schema {
	if schema != nil && schema.Type == "array" && schema.Items != nil {
		return schema.Items
	}
	return schema
}

// normalBoolean counts whatever is not plainly off as on, since on is the dangerous side of most switches.
func normalBoolean(value string) string {
	if apispec.NormalizeBoolean(value) == "0" {
		return "0"
	}
	return "1"
}
