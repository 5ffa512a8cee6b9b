package emit

import (
	"path"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
)

// index writes what lists the tools.
func (o *output) index(m *model.Model) {
	var methods, definitions, toolsets []jen.Code
	for _, t := range m.Tools {
		definition := jen.Id("define" + t.GoName)
		if hasFunc(t) {
			methods = append(methods, jen.Id(t.GoName).Add(o.handlerSignature(t)))
			definitions = append(definitions, definition.Call(jen.Id("w")))
		} else {
			definitions = append(definitions, definition.Call())
		}
	}
	for _, toolset := range m.Toolsets {
		toolsets = append(toolsets, literalOf(
			field{"Name", toolset.Name}, field{"Description", toolset.Description}, field{"Default", toolset.Default}).inline())
	}
	file := o.goFile("tools.go")
	file.PackageComment("Package " + path.Base(m.Path(Dir)) + " holds the tools and the catalog of " + m.Product.Name() + " " + strings.Join(m.Releases, " and ") + ".")
	file.Comment("Workflows are the hand-written handlers that overrides name with func.")
	file.Type().Id("Workflows").Interface(methods...).Line()
	file.Comment("Toolsets lists every toolset.")
	file.Var().Id("Toolsets").Op("=").Index().Qual(toolPkg, "Toolset").Add(lines(toolsets...)).Line()
	file.Comment("Tools returns every tool, in the order of Toolsets.")
	file.Func().Id("Tools").Params(jen.Id("w").Id("Workflows")).Index().Qual(toolPkg, "Definition").Block(
		jen.Return(jen.Index().Qual(toolPkg, "Definition").Add(lines(definitions...))))
}

// field is a key of a struct literal with its value: code, a string, a bool or a list of strings.
type field struct {
	key   string
	value any
}

// literal is the body of a struct literal.
type literal []jen.Code

// literalOf keeps the fields whose values are not zero, in their order.
func literalOf(fields ...field) literal {
	var body literal
	for _, f := range fields {
		switch value := f.value.(type) {
		case *jen.Statement:
			if value != nil {
				body = append(body, keyed(f.key, value))
			}
		case []string:
			if len(value) > 0 {
				body = append(body, keyed(f.key, stringList(value)))
			}
		default:
			if value != "" && value != false {
				body = append(body, keyed(f.key, jen.Lit(value)))
			}
		}
	}
	return body
}

func (l literal) inline() *jen.Statement { return jen.Values(l...) }

// of returns the literal with its type, or nil if it is empty.
func (l literal) of(pkg, name string) *jen.Statement {
	switch {
	case len(l) == 0:
		return nil
	case len(l) <= 2:
		return jen.Qual(pkg, name).Add(l.inline())
	}
	return jen.Qual(pkg, name).Add(lines(l...))
}
