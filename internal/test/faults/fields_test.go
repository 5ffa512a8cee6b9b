package faults

import (
	"maps"
	"net/http"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// nullEachField makes each field of each reply before the first write null in turn: such a reply still looks sound.
func (s *subject) nullEachField() (cases int) {
	if len(s.healthy.writes) == 0 {
		return 0
	}
	for _, target := range s.targets() {
		if target.Method != http.MethodGet {
			break
		}
		// Lists of guests have many fields and many readers, so the default run takes few of their cases.
		oneIn := uint32(1)
		if slices.Contains([]string{"resources", "qemu", "lxc", "status"}, path.Base(target.Path)) {
			oneIn = 12
		}
		for _, field := range s.fieldsOf(target) {
			name := field + " is null at " + target.Operation
			if chosen(s.definition.Name+name, oneIn) {
				cases++
				null := fault{Fault: sim.Fault{Kind: sim.NullFields, Fields: []string{field}}}
				s.wantOnlyHealthyWrites(name, s.call(name, aim(null, target)))
			}
		}
	}
	return cases
}

// fieldsOf names the members of a read's reply, or of its rows.
func (s *subject) fieldsOf(read sim.Request) []string {
	reply := s.clientFor(fault{}).Call("read_api", mcptest.Args{"path": read.Target})
	s.Sim.ClearRequests()
	fields := map[string]gjson.Result{}
	for _, row := range gjson.Parse(reply.Text).Array() {
		maps.Copy(fields, row.Map())
	}
	return slices.Sorted(maps.Keys(fields))
}
