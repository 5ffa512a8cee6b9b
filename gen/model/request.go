package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Request is a typed operation: a struct of package generated/ops.
type Request struct {
	Name string
	// ID is as overrides write it, with {guest} for twins and {scope} for a firewall's levels.
	ID string
	// Levels are those at which the API has an ID with {scope}.
	Levels []pve.FirewallLevel
	// Operations holds the one operation, or the VM's and the container's, or those of the levels: in a Tool, of its own levels.
	Operations []*catalog.Operation
	// Fields has the path values first, then the other parameters of all versions by name. Those of {scope} have none.
	Fields []*Field

	// ofCompanion marks an operation of a further product, whose paths address nothing that has to be found.
	ofCompanion bool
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
func (f *Field) First() string { return apispec.FirstMember(f.Param) }

// Twins splits the ID around {guest}; ok is false for a single operation.
func (r *Request) Twins() (before, after string, ok bool) {
	return strings.Cut(r.ID, overrides.GuestSegment)
}

// Writes says whether the request can change anything.
func (r *Request) Writes() bool { return r.Operations[0].Writes() }

// Target is what the request's path addresses.
func (r *Request) Target() Target {
	switch has := func(part string) bool { return strings.Contains(r.ID, part) }; {
	case r.ofCompanion:
	case scoped(r.ID):
		return TargetFirewall
	case has(overrides.GuestSegment):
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

// Expand returns the operation IDs that an ID in overrides stands for. AtLevel takes {scope} out first.
func Expand(id string) []string { return overrides.Twins(id) }

// NewRequest returns the typed operation for an ID, whether or not a tool names it.
func (m *Model) NewRequest(id string) (*Request, error) {
	request := &Request{ID: id, Levels: m.levelsOf(id), ofCompanion: m.IsCompanion()}
	if scoped(id) && request.Levels == nil {
		return nil, fmt.Errorf("no vendored version has the operation %q at any level; write a firewall's path, as in GET %s/rules", id, scopePath)
	}
	for _, single := range expandAt(id, request.Levels...) {
		op, err := m.Find(single)
		if err != nil {
			return nil, err
		}
		request.Operations = append(request.Operations, op)
	}
	request.Name, request.Fields = requestName(id), fields(request)
	return request, nil
}

// request returns the one typed operation for an ID, or nil after reporting why there is none.
func (r *resolver) request(id string, at overrides.Position) *Request {
	request, err := r.NewRequest(id)
	if err != nil {
		r.problems.Add(at, "%v", err)
		return nil
	}
	// Each level, and each of unlike twins, has its own struct too, for code that addresses one of them.
	for _, name := range request.Levels {
		r.request(AtLevel(id, name), at)
	}
	if request.Unlike() {
		for _, op := range request.Operations {
			r.request(op.ID, at)
		}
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

func fields(request *Request) []*Field {
	ops, hasLevels := request.Operations, scoped(request.ID)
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
	if hasLevels {
		inPath = slices.DeleteFunc(slices.Clone(inPath), namesFirewall)
	}
	_, _, twins := request.Twins()
	taken := map[string]bool{"More": true, "OperationID": true, "Type": twins, "Scope": hasLevels}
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
		// The name changes once a level drops the parameter, so that a handler which counts on it no longer builds.
		if hasLevels && !atEveryLevel(ops, param) {
			field.GoName += "AtSomeLevels"
		}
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
