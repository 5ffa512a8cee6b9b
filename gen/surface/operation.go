package surface

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/emit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// ParamsIn returns the parameters as one major version describes them.
func (o Operation) ParamsIn(major int) map[string]Input {
	params := map[string]Input{}
	for name, forms := range o.Params {
		for _, form := range forms {
			if len(form.PVE) == 0 || slices.Contains(form.PVE, major) {
				params[name] = form.Input
			}
		}
	}
	return params
}

// Parent returns what a key or a type's form belongs to, as net[n] for net[n].bridge.
func Parent(param string) (parent string, ok bool) {
	end := strings.LastIndexAny(param, "./")
	return param[:max(end, 0)], end > 0
}

// ReviewedAs returns the name under which the lock knows a parameter. It has one for a key in all the forms that have it.
func ReviewedAs(param string) string { return variant.ReplaceAllString(param, "") }

var variant = regexp.MustCompile(`/[^./]*`)

func operationOf(op *catalog.Operation) Operation {
	out := Operation{
		PVE:              op.Majors(),
		Policy:           op.Policy,
		Privileges:       emit.Privileges(op, op.Majors()),
		Further:          furtherOf(op),
		UnreviewedParams: op.UnreviewedParams,
		Params:           map[string][]Form{},
	}
	for _, major := range out.PVE {
		schema, inputs := op.In(major), map[string]Input{}
		for name, param := range schema.Params {
			flatten(inputs, name, param)
		}
		if schema.OpenParams {
			inputs["*"] = Input{}
		}
		for name, input := range inputs {
			forms := out.Params[name]
			i := slices.IndexFunc(forms, func(form Form) bool { return reflect.DeepEqual(form.Input, input) })
			if i < 0 {
				i, forms = len(forms), append(forms, Form{Input: input})
			}
			if forms[i].PVE = append(forms[i].PVE, major); len(forms[i].PVE) == len(out.PVE) {
				forms[i].PVE = nil
			}
			out.Params[name] = forms
		}
	}
	return out
}

func furtherOf(op *catalog.Operation) []string {
	majorsOf := map[string][]int{}
	for _, major := range op.Majors() {
		if permission := op.In(major).Permission; permission != nil {
			for _, need := range permission.Further {
				majorsOf[needText(need)] = append(majorsOf[needText(need)], major)
			}
		}
	}
	var further []string
	for text, majors := range majorsOf {
		if len(majors) < len(op.Majors()) {
			text = inVersions(majors) + text
		}
		further = append(further, text)
	}
	return sorted(further)
}

func needText(need apispec.Need) string {
	text := need.Check.String()
	for _, part := range [][2]string{{"when", strings.Join(need.When, " or ")}, {"for", need.For}, {"shows", need.Shows}} {
		if part[1] != "" {
			text += "; " + part[0] + " " + part[1]
		}
	}
	if need.Extra {
		text += "; extra"
	}
	return text
}

func flatten(inputs map[string]Input, name string, schema *apispec.Schema) {
	item, kind := schema, schema.Type
	if schema.Items != nil {
		item, kind = schema.Items, schema.Type+" of "+schema.Items.Type
	}
	needed := !schema.Optional && schema.Alias == ""
	inputs[name] = Input{
		Type:     kind,
		Required: needed && schema.TypeParam == "",
		Enum:     item.Enum,
		Minimum:  item.Minimum, Maximum: item.Maximum,
		MinLength: item.MinLength, MaxLength: item.MaxLength,
		Pattern:  item.Pattern,
		Format:   item.Format,
		Requires: schema.Requires,
		Default:  cmp.Or(schema.Default, item.Default),
		Sets:     schema.Alias,
	}
	for key, part := range item.Keys {
		flatten(inputs, name+"."+key, part)
	}
	if schema.TypeParam != "" {
		for _, selector := range schema.ForTypes {
			inputs[name+"/"+selector] = Input{Required: needed}
		}
	}
	for i, variant := range schema.Variants {
		if len(variant.ForTypes) == 0 {
			flatten(inputs, name+"/"+strconv.Itoa(i), variant)
		}
		for _, selector := range variant.ForTypes {
			flatten(inputs, name+"/"+selector, variant)
		}
	}
}

func secretsOf(secrets *catalog.Secrets) []string {
	all := slices.Clone(secrets.Fields)
	for _, place := range secrets.Places {
		for _, id := range place.Operations {
			all = appendSecrets(all, id+" reply ", place.Reply)
			all = appendSecrets(all, id+" request ", place.Request)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// appendSecrets gives each alternative an entry of its own, so that adding one removes none.
func appendSecrets(all []string, prefix string, fields []catalog.SecretField) []string {
	for _, field := range fields {
		names, part := field.Split()
		for name := range strings.SplitSeq(string(names), "|") {
			all = append(all, strings.TrimSuffix(prefix+name+":"+part, ":"))
		}
	}
	return all
}
