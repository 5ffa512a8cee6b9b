package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func (o *output) handlerSignature(t *model.Tool) *jen.Statement {
	return jen.Params(
		jen.Id("ctx").Qual("context", "Context"),
		jen.Id("call").Op("*").Qual(o.productPkg(), "Call"),
		jen.Id("args").Id(t.GoName+"Args"),
	).Params(jen.Qual(toolPkg, "Result"), jen.Error())
}

// handler is one call into the runtime, with the request built from the tool's bindings.
// Before that it may check at_least_one, and find the node of a stored target.
func (o *output) handler(t *model.Tool) *jen.Statement {
	method := "Read"
	if t.Result.Kind == model.KindSettings {
		method = "Change"
	} else if t.Request.Writes() {
		method = "Write"
	}
	var values []jen.Code
	if _, _, twins := t.Request.Twins(); twins {
		values = append(values, keyed("Type", jen.Id("call").Dot("Guest").Dot("Type")))
	}
	if t.Levels != nil {
		values = append(values, keyed("Scope", jen.Id("call").Dot("Firewall")))
	}
	for _, f := range t.Request.Fields {
		numbered := jen.Dict{}
		for _, binding := range t.Bindings {
			switch {
			case binding.Field != f:
			case f.Family():
				numbered[jen.Lit(binding.Number)] = boundValue(binding)
			case binding.Guest != pve.AnyGuest:
				values = append(values, keyed(f.GoName, jen.Qual(pvePkg, "OnlyFor").Call(guestConstant(binding.Guest), jen.Id("call").Dot("Guest"), boundValue(binding))))
			default:
				values = append(values, keyed(f.GoName, boundValue(binding)))
			}
		}
		if len(numbered) > 0 {
			values = append(values, keyed(f.GoName, fieldType(f).Values(numbered)))
		}
	}
	for _, arg := range t.Arguments {
		if arg.FreeForm {
			values = append(values, keyed("More", jen.Qual("net/url", "Values").Call(jen.Id("args").Dot(arg.GoName))))
		}
	}
	return jen.Func().Id("handle"+t.GoName).Add(o.handlerSignature(t)).Block(
		demandOne(t),
		findPlace(t),
		jen.Return(jen.Id("call").Dot(method).Call(jen.Id("ctx"), jen.Qual(o.opsPkg(), t.Request.Name).Add(lines(values...)))))
}

func failWith(err jen.Code) *jen.Statement {
	return jen.Return(jen.Qual(toolPkg, "Result").Values(), err)
}

// demandOne refuses a call that gives none of the tool's AtLeastOne.
func demandOne(t *model.Tool) *jen.Statement {
	if len(t.AtLeastOne) == 0 {
		return jen.Null()
	}
	none := jen.Null()
	for i, name := range t.AtLeastOne {
		if i > 0 {
			none.Op("&&")
		}
		switch arg := t.Argument(name); {
		case arg.Type == model.Array || arg.FreeForm:
			none.Len(jen.Id("args").Dot(arg.GoName)).Op("==").Lit(0)
		case arg.Type == model.String:
			none.Id("args").Dot(arg.GoName).Op("==").Lit("")
		default:
			none.Id("args").Dot(arg.GoName).Op("==").Nil()
		}
	}
	refusal := t.Name + " needs a value for " + strings.Join(t.AtLeastOne, " or ")
	return jen.If(none).Block(failWith(jen.Qual(gatePkg, "Refusef").Call(jen.Lit(refusal))))
}

// findPlace declares place, which has the node of a stored target. The runtime cannot find it: that takes the typed operations.
func findPlace(t *model.Tool) *jen.Statement {
	if !t.Target.Stored() {
		return jen.Null()
	}
	finder, arguments := "OnePlace", []jen.Code{jen.Id("ctx"), jen.Id("call")}
	for _, binding := range t.Bindings {
		if binding.Param == t.Target.Param() {
			arguments = append(arguments, boundValue(binding))
		}
	}
	arguments = append(arguments, jen.Id("args").Dot(t.Argument(tool.ArgNode).GoName))
	if content, isVolume := map[model.Target]string{model.TargetVolume: "", model.TargetBackup: "backup"}[t.Target]; isVolume {
		finder, arguments = "FindVolume", append(arguments, jen.Lit(content))
	}
	return jen.List(jen.Id("place"), jen.Err()).Op(":=").Qual(inventoryPkg, finder).Call(arguments...).Line().
		If(jen.Err().Op("!=").Nil()).Block(failWith(jen.Err()))
}

// boundValue converts a binding's source to its field's type, which may be wider: where
// versions or twins disagree on a parameter's type, the field is a string or a float64.
func boundValue(binding model.Binding) *jen.Statement {
	want := binding.Field.Type
	if binding.Field.Family() {
		want = model.String
	}
	value, have, isPointer := source(binding, want)
	switch {
	case have == model.Array && want == model.String:
		return jen.Qual("strings", "Join").Call(value, jen.Lit(","))
	case have == model.String && want == model.Array:
		return jen.Index().String().Values(value)
	case have != model.String && want == model.String:
		return jen.Qual(gatePkg, "Text").Call(value)
	case have == model.Boolean && want == model.Integer:
		return switchAsNumber(value, isPointer, fieldIsPointer(binding.Field))
	case !isPointer && fieldIsPointer(binding.Field):
		return jen.New(value)
	}
	return value
}

func switchAsNumber(value *jen.Statement, isPointer, wantsPointer bool) *jen.Statement {
	if !isPointer {
		value = jen.Op("&").Add(value)
	}
	if value = jen.Qual(gatePkg, "Number").Call(value); !wantsPointer {
		return jen.Op("*").Add(value)
	}
	return value
}

func source(binding model.Binding, want model.Type) (value *jen.Statement, kind model.Type, isPointer bool) {
	if arg := binding.Argument; arg != nil {
		return jen.Id("args").Dot(arg.GoName), arg.Type, argumentIsPointer(arg)
	}
	switch binding.Found {
	case model.FoundGuestNode:
		return jen.Id("call").Dot("Guest").Dot("Node"), model.String, false
	case model.FoundGuestID:
		return jen.Id("call").Dot("Guest").Dot("ID"), model.Integer, false
	case model.FoundTaskNode:
		return jen.Id("call").Dot("Node"), model.String, false
	case model.FoundPlaceNode:
		return jen.Id("place").Dot("Node"), model.String, false
	case model.FoundPlaceStorage:
		return jen.Id("place").Dot("Storage"), model.String, false
	}
	if list, ok := binding.Fixed.([]string); ok {
		return stringList(list), model.Array, false
	}
	if want == model.String {
		return jen.Lit(model.Wire(binding.Fixed)), want, false
	}
	return jen.Lit(binding.Fixed), want, false
}
