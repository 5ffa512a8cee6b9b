package emit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// tools writes one file for each toolset: a tool's arguments, definition and handler stand together.
func (o *output) tools(m *model.Model) {
	for _, t := range m.Tools {
		file := o.goFile(t.Toolsets[0] + "_tools.go")
		if t.Extends != model.ExtendsJoins {
			file.Commentf("%sArgs are the arguments of %s.", t.GoName, t.Name)
			file.Type().Id(t.GoName + "Args").Struct(argumentFields(t)...).Line()
		}
		file.Add(o.definition(t)).Line()
		if !t.Workflow() {
			file.Add(o.handler(t)).Line()
		}
	}
}

// hasFunc says that the tool has a hand-written handler. A part that joins has none at all.
func hasFunc(t *model.Tool) bool { return t.Workflow() && t.Extends != model.ExtendsJoins }

func argumentIsPointer(arg *model.Argument) bool {
	return nilable(arg.Type, !arg.Required && arg.Default == nil)
}

func argumentFields(t *model.Tool) []jen.Code {
	var fields []jen.Code
	for _, arg := range t.Arguments {
		if arg.GoName == "" {
			continue
		}
		kind := goType(arg.Type, argumentIsPointer(arg))
		if arg.FreeForm {
			kind = jen.Qual(toolPkg, "Params")
		}
		fields = append(fields, jen.Id(arg.GoName).Add(kind).Tag(map[string]string{"json": arg.Name}))
	}
	return fields
}

func (o *output) definition(t *model.Tool) *jen.Statement {
	params, handle := jen.Null(), jen.Id("handle"+t.GoName)
	if hasFunc(t) {
		// A closure, since a method value would need w before any call, even to list the tools.
		params = jen.Id("w").Id("Workflows")
		handle = jen.Func().Add(o.handlerSignature(t)).Block(
			jen.Return(jen.Id("w").Dot(t.GoName).Call(jen.Id("ctx"), jen.Id("call"), jen.Id("args"))))
	}
	handle = jen.Qual(toolPkg, "Handle").Call(jen.Qual(o.productPkg(), "CallOf"), handle)
	if t.Extends == model.ExtendsJoins {
		handle = nil
	}
	var example *jen.Statement
	if t.Example != nil {
		example = rawString(string(o.must(json.Marshal(t.Example, json.Deterministic(true)))))
	}
	var beyondSchema *jen.Statement
	if text := o.must(unlisted(t)); text != nil {
		beyondSchema = rawString(string(text))
	}
	body := literalOf(
		field{"Name", t.Name},
		field{"Product", companionName(o.product)},
		field{"Extends", constant(toolPkg, "Extends", t.Extends, "")},
		field{"Title", t.Title},
		field{"Description", t.Description},
		field{"Aliases", t.Aliases},
		field{"Keywords", t.Keywords},
		field{"Toolsets", t.Toolsets},
		field{"Tier", constant(catalogPkg, "Tier", t.Tier.String())},
		field{"Hints", literalOf(
			field{"ReadOnly", t.Hints.ReadOnly}, field{"Destructive", t.Hints.Destructive}, field{"Idempotent", t.Hints.Idempotent},
		).of(toolPkg, "Hints")},
		field{"Confirm", constant(gatePkg, "Confirm", t.Confirm, "")},
		field{"Operations", longList(t.Operations)},
		field{"Reads", longList(t.Reads)},
		field{"Generic", t.Generic},
		field{"AllClusters", t.AllClusters},
		field{"StandsFor", longList(t.StandsFor)},
		field{"MadeFor", longList(t.MadeFor)},
		field{"Workflow", t.Workflow()},
		field{"Target", constant(pvePkg, "Target", t.Target, model.TargetNone, model.TargetStorage, model.TargetVolume, model.TargetBackup)},
		field{"Schema", o.schemaLiteral(t)},
		field{"Unlisted", beyondSchema},
		field{"Sends", sends(t)},
		field{"Carries", carriedParams(t)},
		field{"Shape", shapeLiteral(t.Result)},
		field{"FilteredBy", t.Result.FilteredBy},
		field{"View", t.View},
		field{"Example", example},
		field{"Handler", handle},
	)
	return jen.Func().Id("define"+t.GoName).Params(params).Qual(toolPkg, "Definition").Block(jen.Return(body.of(toolPkg, "Definition")))
}

func companionName(m *model.Model) string {
	if !m.IsCompanion() {
		return ""
	}
	return string(m.Product)
}

// constant returns the runtime's constant that is named for a word, or nil for a word that its zero value stands for.
func constant[T ~string](pkg, prefix string, word T, zero ...T) *jen.Statement {
	if slices.Contains(zero, word) {
		return nil
	}
	return jen.Qual(pkg, prefix+model.GoName(string(word)))
}

func longList(values []string) *jen.Statement {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return stringList(values)
	}
	return jen.Index().String().Add(lines(literals(values)...))
}

func rawString(text string) *jen.Statement {
	if !strconv.CanBackquote(text) {
		return jen.Lit(text)
	}
	return jen.Id("`" + text + "`")
}

// schemaLiteral breaks the compact schema before each argument, so that a diff shows which one changed.
func (o *output) schemaLiteral(t *model.Tool) *jen.Statement {
	rest := string(o.must(InputSchema(t)))
	code := jen.Null()
	for _, arg := range t.Arguments {
		if at := strings.Index(rest, `"`+arg.Name+`":{"`); at > 0 {
			code.Add(rawString(rest[:at])).Op("+").Line()
			rest = rest[at:]
		}
	}
	return code.Add(rawString(rest))
}

func sends(t *model.Tool) *jen.Statement {
	params := sentParams(t)
	if params == nil {
		return nil
	}
	pairs := jen.Dict{}
	for param, argument := range params {
		pairs[jen.Lit(param)] = jen.Lit(argument)
	}
	return jen.Map(jen.String()).String().Values(pairs)
}

func shapeLiteral(result model.Result) *jen.Statement {
	var derived *jen.Statement
	if len(result.Derived) > 0 {
		percents := list.Each(result.Derived, func(percent model.Percent) jen.Code {
			return literalOf(field{"Name", percent.Name}, field{"Part", percent.Part}, field{"Whole", percent.Whole}, field{"As", string(percent.As)}).inline()
		})
		derived = jen.Index().Qual(shapePkg, "Percent").Add(lines(percents...))
	}
	var only *jen.Statement
	if len(result.Only) > 0 {
		only = jen.Index().Qual(shapePkg, "Test").Values(list.Each(result.Only, func(test shape.Test) jen.Code {
			return literalOf(field{"Field", test.Field}, field{"Is", test.Is}, field{"IsNot", test.IsNot}).inline()
		})...)
	}
	tree := result.Tree
	return literalOf(
		field{"Kind", constant(shapePkg, "", result.Kind, model.KindObject, model.KindTask, model.KindDone, model.KindSettings)},
		field{"Fields", result.Fields},
		field{"Derived", derived},
		field{"Sort", result.Sort},
		field{"Within", result.Within},
		field{"Tree", literalOf(field{"Root", tree.Root}, field{"Children", tree.Children}, field{"Key", tree.Key}).of(shapePkg, "Tree")},
		field{"Only", only},
		field{"Wrap", result.Wrap},
	).of(shapePkg, "Spec")
}
