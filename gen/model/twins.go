package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Unlike says that the VM's and the container's path differ in more than {guest}.
func (r *Request) Unlike() bool {
	_, _, twins := r.Twins()
	return twins && strings.Contains(r.ID, overrides.TwinBar)
}

// bindTwins serves an argument for which each twin has a parameter of its own, written as VM'S|CONTAINER'S.
// Their values differ too, so the argument has only their type, and the gate checks the rest.
func (t *toolResolver) bindTwins(key string, arg *Argument, written string) bool {
	params, twins := strings.Split(written, overrides.TwinBar), false
	if !t.tool.Workflow() {
		_, _, twins = t.tool.Request.Twins()
	}
	if !twins || len(params) != 2 {
		t.fail(key+"/from", "only a generated tool over %s can name two parameters, the VM's and then the container's; name one", overrides.GuestSegment)
		return false
	}
	for i, guest := range []pve.GuestType{pve.VM, pve.Container} {
		op, param := t.tool.Request.Operations[i], params[i]
		if at := slices.IndexFunc(t.tool.Majors, func(major int) bool { return op.In(major).Params[param] == nil }); at >= 0 {
			t.fail(key+"/from", "%s has no parameter %q in Proxmox VE %d; %s", op.ID, param, t.tool.Majors[at], overrides.Suggest(param, Parameters(op)))
			return false
		}
		field, _ := t.tool.Request.field(param)
		if arg.Type = cmp.Or(arg.Type, field.Type); arg.Type != field.Type || field.Family() || field.InPath {
			t.fail(key+"/from", "%s are not plain parameters of type %s; split the tool", strings.Join(params, " and "), arg.Type)
			return false
		}
		t.bind(key, Binding{Param: param, Argument: arg, Guest: guest})
	}
	return true
}
