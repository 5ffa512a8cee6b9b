package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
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
	return segments[0]
}

func addRequest(file *jen.File, request *model.Request) {
	var fields []jen.Code
	receiver, id := jen.Id(request.Name), jen.Lit(request.ID)
	if before, after, twins := request.Twins(); twins {
		fields = append(fields, jen.Id("Type").Qual(pvePkg, "GuestType").Tag(map[string]string{"pve": "-"}))
		receiver = jen.Id("o").Id(request.Name)
		id = jen.Lit(before).Op("+").String().Call(jen.Id("o").Dot("Type"))
		if after != "" {
			id.Op("+").Lit(after)
		}
	}
	for _, f := range request.Fields {
		fields = append(fields, jen.Id(f.GoName).Add(fieldType(f)).Tag(map[string]string{"pve": f.Param}))
	}
	fields = append(fields, jen.Id("More").Qual("net/url", "Values").Tag(map[string]string{"pve": "*"}))
	file.Commentf("%s is %s.", request.Name, request.ID)
	file.Type().Id(request.Name).Struct(fields...).Line()
	file.Comment("OperationID implements gate.Operation.")
	file.Func().Params(receiver).Id("OperationID").Params().String().Block(jen.Return(id)).Line()
}

func fieldIsPointer(f *model.Field) bool { return !f.Family() && nilable(f.Type, !f.Required) }

func fieldType(f *model.Field) *jen.Statement {
	if f.Family() {
		return jen.Map(jen.Int()).String()
	}
	return goType(f.Type, fieldIsPointer(f))
}
