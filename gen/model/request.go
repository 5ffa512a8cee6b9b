package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// guestSegment stands for both qemu and lxc in a path.
const guestSegment = "{guest}"

// Request is a typed operation: a struct of package generated/ops.
type Request struct {
	Name string
	// ID is as overrides write it, with {guest} for twins.
	ID string
	// Operations holds the one operation, or the VM's and the container's.
	Operations []*catalog.Operation
	// Fields has the path values first, then the other parameters of all versions by name.
	Fields []*Field
}

// Field is one parameter of a Request.
type Field struct {
	Param  string
	GoName string
	// Domain holds the values of every version and twin.
	Domain
	// Required says that every version of every twin demands the parameter.
	Required bool
	InPath   bool
}

// Family says that the field holds numbered parameters, such as net0 and net1.
func (f *Field) Family() bool { return strings.HasSuffix(f.Param, "[n]") }

// First is the parameter's name, or that of a family's first member.
func (f *Field) First() string { return strings.Replace(f.Param, "[n]", "0", 1) }

// Twins splits the ID around {guest}; ok is false for a single operation.
func (r *Request) Twins() (before, after string, ok bool) { return strings.Cut(r.ID, guestSegment) }

// Writes says whether the request can change anything.
func (r *Request) Writes() bool { return r.Operations[0].Writes() }

// Target is what the request's path addresses.
func (r *Request) Target() Target {
	switch has := func(part string) bool { return strings.Contains(r.ID, part) }; {
	case has(guestSegment):
		return TargetGuest
	case has("/qemu/{vmid}"):
		return TargetVM
	case has("/lxc/{vmid}"):
		return TargetContainer
	case has("/tasks/{upid}"):
		return TargetTask
	}
	return TargetNone
}

// field finds the field that carries a parameter, and the number within its family.
func (r *Request) field(param string) (field *Field, number string) {
	stem := strings.TrimRight(param, "0123456789")
	for _, f := range r.Fields {
		if f.Param == param && !f.Family() {
			return f, ""
		}
		if f.Param == stem+"[n]" && stem != param {
			field = f
		}
	}
	return field, param[len(stem):]
}

// Expand returns the operation IDs that an ID in overrides stands for.
func Expand(id string) []string {
	if !strings.Contains(id, guestSegment) {
		return []string{id}
	}
	return []string{strings.Replace(id, guestSegment, "qemu", 1), strings.Replace(id, guestSegment, "lxc", 1)}
}

// NewRequest returns the typed operation for an ID, whether or not a tool names it.
func (m *Model) NewRequest(id string) (*Request, error) {
	request := &Request{ID: id}
	for _, single := range Expand(id) {
		op, err := m.Find(single)
		if err != nil {
			return nil, err
		}
		request.Operations = append(request.Operations, op)
	}
	request.Name, request.Fields = requestName(id), fields(request.Operations)
	return request, nil
}

// request returns the one typed operation for an ID, or nil after reporting why there is none.
func (r *resolver) request(id string, at overrides.Position) *Request {
	request, err := r.NewRequest(id)
	if err != nil {
		r.problems.Add(at, "%v", err)
		return nil
	}
	known := r.requests[request.Name]
	switch {
	case known == nil:
		r.requests[request.Name] = request
	case known.ID != id:
		r.problems.Add(at, "%s and %s would both be ops.%s; tell them apart in gen/model/names.go", id, known.ID, request.Name)
	}
	return request
}

func fields(ops []*catalog.Operation) []*Field {
	var schemas []*apispec.Operation
	var others []string
	for _, op := range ops {
		others = append(others, Parameters(op)...)
		for _, version := range op.Versions {
			schemas = append(schemas, version.Schema)
		}
	}
	slices.Sort(others)
	inPath := ops[0].Newest().PathParams()
	taken := map[string]bool{"More": true, "OperationID": true, "Type": len(ops) > 1}
	var all []*Field
	for _, param := range slices.Concat(inPath, slices.Compact(others)) {
		field := &Field{Param: param, GoName: GoName(param), Required: true, InPath: slices.Contains(inPath, param)}
		var forms []*apispec.Schema
		for _, schema := range schemas {
			form := schema.Params[param]
			field.Required = field.Required && (field.InPath || demanded(form)) && !field.Family()
			if form != nil {
				forms = append(forms, form)
			}
		}
		field.Domain = widest(forms)
		field.Type = cmp.Or(field.Type, String)
		for taken[field.GoName] {
			field.GoName += "Param"
		}
		taken[field.GoName] = true
		all = append(all, field)
	}
	return all
}

// demanded says whether a parameter is needed whatever the others are.
func demanded(schema *apispec.Schema) bool {
	return schema != nil && !schema.Optional && schema.TypeParam == "" && len(schema.Variants) == 0
}
