package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// requests writes package ops, with one file for each area of the API.
func (o *output) requests(m *model.Model) {
	o.goFile("ops/doc.go").PackageComment("Package ops has a struct for each operation that a tool names. Each is a gate.Operation.")
	for _, request := range m.Requests {
		addRequest(o.goFile("ops/"+area(request.ID)+".go"), request)
	}
}

func area(id string) string {
	segments := strings.Split(id, "/")[1:]
	if len(segments) > 2 && segments[0] == "nodes" {
		if kind := strings.Trim(segments[2], "{}"); kind == "qemu" || kind == "lxc" || kind == "guest" {
			return kind
		}
	}
	return strings.Trim(segments[0], "{}")
}

func addRequest(file *jen.File, request *model.Request) {
	var fields []jen.Code
	receiver, body := jen.Id(request.Name), []jen.Code{jen.Return(idOf(request.ID, jen.Id("o")))}
	if _, _, twins := request.Twins(); twins {
		fields = append(fields, jen.Id("Type").Qual(pvePkg, "GuestType").Tag(map[string]string{"param": "-"}))
		receiver = jen.Id("o").Id(request.Name)
	}
	if request.Unlike() {
		// A request without a type is for no operation that the gate knows.
		var cases []jen.Code
		for i, guest := range []pve.GuestType{pve.VM, pve.Container} {
			cases = append(cases, jen.Case(guestConstant(guest)).Block(jen.Return(jen.Lit(request.Operations[i].ID))))
		}
		body = []jen.Code{jen.Switch(jen.Id("o").Dot("Type")).Block(cases...), jen.Return(jen.Lit(request.ID))}
	}
	if request.Levels != nil {
		fields = append(fields, jen.Id("Scope").Qual(pvePkg, "Firewall").Tag(map[string]string{"param": "+"}))
		// At any other level the ID keeps {scope}, and the gate knows no such operation.
		receiver, body = jen.Id("o").Id(request.Name), append([]jen.Code{idByLevel(request)}, body...)
	}
	for _, f := range request.Fields {
		fields = append(fields, jen.Id(f.GoName).Add(fieldType(f)).Tag(map[string]string{"param": f.Param}))
	}
	fields = append(fields, jen.Id("More").Qual("net/url", "Values").Tag(map[string]string{"param": "*"}))
	file.Commentf("%s is %s.", request.Name, request.ID)
	file.Type().Id(request.Name).Struct(fields...).Line()
	file.Comment("OperationID implements gate.Operation.")
	file.Func().Params(receiver).Id("OperationID").Params().String().Block(body...).Line()
}

func guestConstant(guest pve.GuestType) *jen.Statement {
	return jen.Qual(pvePkg, map[pve.GuestType]string{pve.VM: "VM", pve.Container: "Container"}[guest])
}

// idOf is an ID as an expression, with the holder's Type in place of {guest}.
func idOf(id string, holder *jen.Statement) *jen.Statement {
	before, after, twins := strings.Cut(id, overrides.GuestSegment)
	code := jen.Lit(before)
	if twins {
		code.Op("+").String().Call(holder.Dot("Type"))
	}
	if after != "" {
		code.Op("+").Lit(after)
	}
	return code
}

func idByLevel(request *model.Request) *jen.Statement {
	var cases []jen.Code
	for _, level := range request.Levels {
		id := idOf(model.AtLevel(request.ID, level), jen.Id("o").Dot("Scope"))
		cases = append(cases, jen.Case(constant(pvePkg, "Level", level)).Block(jen.Return(id)))
	}
	return jen.Switch(jen.Id("o").Dot("Scope").Dot("Level")).Block(cases...)
}

func fieldIsPointer(f *model.Field) bool { return !f.Family() && nilable(f.Type, !f.Required) }

func fieldType(f *model.Field) *jen.Statement {
	if f.Family() {
		return jen.Map(jen.Int()).String()
	}
	return goType(f.Type, fieldIsPointer(f))
}
