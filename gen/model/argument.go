package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Argument is one property of a tool's schema.
type Argument struct {
	Name string
	// Aliases are further names under which it is taken.
	Aliases []string
	// GoName is its field in the tool's argument struct; it is empty where only the runtime reads it.
	GoName string
	// Param is the Proxmox parameter that it takes its schema from; it is empty for an argument of the tool's own.
	Param string
	// Description ends with the limits and the default.
	Description string
	Domain
	Required bool
	// Default is nil, or a string, int, float64, bool or []string.
	Default any
	// FreeForm marks the argument that carries further parameters as a JSON object.
	FreeForm bool
}

// resolveArguments gives the tool its own arguments: the target's, the path values, then the declared.
func (t *toolResolver) resolveArguments() {
	declared := t.entry.Source.Keys("params")
	ofTarget := t.addTargetArguments()
	declared = slices.DeleteFunc(declared, func(name string) bool {
		return slices.Contains(ofTarget, name) || t.entry.FreeParams && name == tool.ArgParams || name == tool.ArgConfirm && t.keepsConfirm()
	})
	if request := t.tool.Request; request != nil {
		t.bindFixed()
		var inPath []string
		for _, field := range request.Fields {
			if !field.InPath || t.bound(field.Param) {
				continue
			}
			name := strings.ReplaceAll(field.Param, "-", "_")
			if i := slices.IndexFunc(declared, func(name string) bool { return t.paramOf(name) == field.Param }); i >= 0 {
				name = declared[i]
			}
			inPath = append(inPath, name)
		}
		declared = list.AppendNew(inPath, declared...)
	}
	if t.tool.Target.Stored() {
		declared = list.AppendNew(declared, tool.ArgNode)
	}
	for _, name := range declared {
		if name == tool.ArgNode && t.tool.Target.Stored() {
			t.addNaming(&Argument{Name: name, Domain: Domain{Type: String}})
		} else {
			t.addArgument(name)
		}
	}
	if t.entry.FreeParams {
		free := t.addRuntime(tool.ArgParams, tool.ArgParams, Domain{Type: String})
		free.GoName, free.FreeForm = GoName(tool.ArgParams), true
	}
	if !t.tool.Workflow() {
		t.checkCovered()
	}
}

// paramOf names the parameter behind an argument. A dash in its name may be written as _.
func (t *toolResolver) paramOf(name string) string {
	dashed := strings.ReplaceAll(name, "_", "-")
	if from := t.entry.Params[name].From; from != "" {
		return from
	}
	if len(t.schemas(name)) == 0 && len(t.schemas(dashed)) > 0 {
		return dashed
	}
	return name
}

// schemas returns every form that a parameter has in the first request that takes it.
func (t *toolResolver) schemas(param string) []*apispec.Schema {
	var forms []*apispec.Schema
	for _, request := range t.named {
		for _, op := range request.Operations {
			for _, major := range slices.Backward(t.tool.Majors) {
				if schema := op.In(major); schema != nil && schema.Param(param) != nil {
					forms = append(forms, schema.Param(param))
				}
			}
		}
		if len(forms) > 0 {
			break
		}
	}
	return forms
}

// domain returns a parameter's values in the tool's versions, in a type that its field can hold.
func (t *toolResolver) domain(param string) Domain {
	domain := widest(t.schemas(param))
	if !t.tool.Workflow() {
		if field, _ := t.tool.Request.field(param); field != nil && field.Type == Number {
			domain.Type = Number
		}
	}
	return domain
}

func (t *toolResolver) addArgument(name string) {
	entry, key, param := t.entry.Params[name], "params/"+name, t.paramOf(name)
	if !snakeCase(name) || len(name) > maxArgumentName {
		t.fail(key, "%q is not an argument name that every client takes; use a-z, 0-9 and _, and name the parameter with from", name)
		return
	}
	if t.reserved(name) || slices.ContainsFunc(t.tool.Arguments, func(other *Argument) bool { return other.GoName == GoName(name) }) {
		t.fail(key, "the argument name %s is taken; choose another, and name the parameter with from", name)
		return
	}
	arg := &Argument{Name: name, Aliases: entry.Aliases, GoName: GoName(name), Domain: Domain{Type: Type(entry.Type)}}
	if entry.Type != "" && !oneOf(t, key+"/type", arg.Type, types) {
		return
	}
	ofTwins := strings.Contains(param, overrides.TwinBar)
	if own := t.tool.Workflow() && entry.Type != "" && entry.From == ""; !own {
		if ofTwins && !t.bindTwins(key, arg, param) || !ofTwins && !t.inherit(key, arg, param) {
			return
		}
		arg.Param = param
	}
	if entry.Levels != nil && (t.tool.Workflow() || t.tool.Levels == nil) {
		t.fail(key+"/levels", "an argument has levels only in a generated tool over %s; remove the key", overrides.ScopeSegment)
		entry.Levels = nil
	}
	t.narrow(key, &arg.Domain, entry)
	t.resolveDefault(key, arg, entry)
	if !t.tool.Workflow() {
		arg.Required = arg.Required || slices.ContainsFunc(strings.Split(param, overrides.TwinBar), t.demands) && entry.Default == nil
	}
	if !t.tool.Workflow() && !ofTwins {
		t.checkAvailable(key, param, entry, arg.Required || arg.Default != nil)
		t.bind(key, Binding{Param: param, Argument: arg})
	}
	arg.describe(cmp.Or(entry.Description, t.source.Settings.Arguments[name]))
	t.checkDescription(key, "the argument "+name, arg.Description)
	t.tool.Arguments = append(t.tool.Arguments, arg)
}

// checkAliases holds each name of a tool's arguments to one meaning.
func (t *toolResolver) checkAliases() {
	taken := list.Each(t.tool.Arguments, func(arg *Argument) string { return arg.Name })
	for _, name := range t.entry.Source.Keys("params") {
		key, aliases := "params/"+name+"/aliases", t.entry.Params[name].Aliases
		if arg := t.tool.Argument(name); arg != nil && !slices.Equal(arg.Aliases, aliases) {
			t.fail(key, "the generator adds the argument %s, which takes no aliases; remove the key", name)
		}
		for _, alias := range aliases {
			if !snakeCase(alias) || len(alias) > maxArgumentName || t.reserved(alias) || slices.Contains(taken, alias) {
				t.fail(key, "the alias %q is taken, or no argument name; use a free one of a-z, 0-9 and _", alias)
			}
			taken = append(taken, alias)
		}
	}
}

// inherit gives an argument the domain of its parameter.
func (t *toolResolver) inherit(key string, arg *Argument, param string) bool {
	forms := t.schemas(param)
	if len(forms) == 0 {
		t.failUnknownParam(key, param)
		return false
	}
	written, inherited := arg.Type, t.domain(param)
	switch {
	case written == "" || written == inherited.Type:
		arg.Domain = inherited
	case inherited.Type == String && written == Integer:
	case written == Boolean && (inherited.Type == Integer && t.tool.Workflow() || !slices.ContainsFunc(forms, noSwitch)):
	case inherited.Type == String && written == Array && forms[0].IsList():
	default:
		t.fail(key+"/type", "the parameter %s is of type %s and cannot be sent from type %s; remove the key type", param, inherited.Type, written)
		return false
	}
	return true
}

// noSwitch says that a parameter cannot carry a boolean. Proxmox declares some switches as integers.
func noSwitch(form *apispec.Schema) bool {
	domain := domainOf(form)
	_, errOff := domain.acceptNumber(0)
	_, errOn := domain.acceptNumber(1)
	return domain.Type != Boolean && (domain.Type != Integer || errOff != nil || errOn != nil)
}

// resolveAtLeastOne takes only arguments that a call can leave out, as any other would make the demand empty.
func (t *toolResolver) resolveAtLeastOne() {
	names := list.AppendNew(nil, t.entry.AtLeastOne...)
	switch {
	case t.entry.AtLeastOne == nil:
		return
	case t.tool.Workflow():
		t.fail("at_least_one", "at_least_one has no effect on a func; check the arguments in Go")
		return
	case len(names) < 2:
		t.fail("at_least_one", "at_least_one needs two arguments or more; for one, write required: true")
	}
	var optional []string
	for _, arg := range t.tool.Arguments {
		if arg.GoName != "" && !arg.Required && arg.Default == nil {
			optional = append(optional, arg.Name)
		}
	}
	for _, name := range names {
		t.checkKnown("at_least_one/"+name, name, optional, "%s is not an optional argument without a default", name)
	}
	t.tool.AtLeastOne = names
}

func (t *toolResolver) failUnknownParam(key, param string) {
	var valid []string
	for _, request := range t.named {
		valid = append(valid, list.Each(request.Fields, (*Field).First)...)
	}
	if t.tool.Workflow() {
		t.fail(key, "none of its operations has the parameter %q (an argument of the tool's own needs a type); %s", param, overrides.Suggest(param, valid))
	} else {
		t.fail(key, "%s has no parameter %q; %s", t.entry.Operation, param, overrides.Suggest(param, valid))
	}
}

// narrow applies an entry's limits, which may never admit a value that Proxmox refuses.
func (t *toolResolver) narrow(key string, domain *Domain, entry overrides.Argument) {
	textual := domain.Type == String || domain.Type == Array
	if !domain.numeric() && (entry.Minimum != nil || entry.Maximum != nil) || !textual && (entry.Enum != nil || entry.MaxLength != nil || entry.Pattern != "") {
		t.fail(key, "a limit does not suit type %s; minimum and maximum are for numbers, and enum, max_length and pattern for strings", domain.Type)
		return
	}
	original := *domain
	for _, value := range entry.Enum {
		if err := original.checkText(value); err != nil {
			t.fail(key+"/enum", "the enum value %q %v; remove it", value, err)
		}
	}
	for _, bound := range []*float64{entry.Minimum, entry.Maximum} {
		if bound == nil {
			continue
		}
		if _, err := original.acceptNumber(*bound); err != nil {
			t.fail(key, "the bound %s %v; overrides may only narrow a parameter", Wire(*bound), err)
			return
		}
	}
	if entry.MaxLength != nil && (*entry.MaxLength < 1 || original.MaxLength != nil && *entry.MaxLength > *original.MaxLength) {
		t.fail(key+"/max_length", "max_length %d is not within the parameter's own; overrides may only narrow a parameter", *entry.MaxLength)
	}
	if _, err := regexp.Compile(entry.Pattern); err != nil {
		t.fail(key+"/pattern", "%v; use Go's syntax", err)
	}
	domain.Minimum, domain.Maximum = cmp.Or(entry.Minimum, domain.Minimum), cmp.Or(entry.Maximum, domain.Maximum)
	domain.MaxLength, domain.Pattern = cmp.Or(entry.MaxLength, domain.MaxLength), entry.Pattern
	if len(entry.Enum) > 0 {
		domain.Enum, domain.MaxLength = entry.Enum, nil
	}
	if domain.Minimum != nil && domain.Maximum != nil && *domain.Minimum > *domain.Maximum {
		t.fail(key, "the minimum is above the maximum; swap them")
	}
}

func (t *toolResolver) resolveDefault(key string, arg *Argument, entry overrides.Argument) {
	arg.Required = entry.Required != nil && *entry.Required
	if entry.Default == nil {
		return
	}
	value, err := arg.accept(entry.Default)
	switch {
	case err != nil:
		t.fail(key+"/default", "the default of %s %v; change it", arg.Name, err)
	case arg.Required:
		t.fail(key+"/default", "%s is required, so its default would never apply; remove one of the two", arg.Name)
	default:
		arg.Default = value
	}
}

// describe sets the description, and repeats the limits and the default before its full stop.
func (a *Argument) describe(text string) {
	a.Description = strings.TrimSpace(text)
	notes := a.Limits()
	switch value := a.Default.(type) {
	case nil:
	case []string:
		notes = append(notes, "default "+strings.Join(value, ","))
	default:
		notes = append(notes, fmt.Sprint("default ", value))
	}
	if a.Description != "" && len(notes) > 0 {
		a.Description = strings.TrimSuffix(a.Description, ".") + " (" + strings.Join(notes, ", ") + ")."
	}
}
