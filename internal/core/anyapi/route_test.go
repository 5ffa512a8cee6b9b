package anyapi

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
)

// A path leads to one operation of the caller's method, or is refused in a short sentence.
func FuzzRouteAPI(f *testing.F) {
	for _, seed := range []string{
		"/nodes/node1/qemu/100/config?current=1", "api2/json/version/", "/nodes/{node}/status?node=node1", "/nodes/node1/qemu/100/snapshot/a%2Fb",
		"/nodes/node1/storage/local/content/local:iso/a.iso", "/nodes/node1/qemu/100/snapshot/", "/nodes/../%zz",
	} {
		f.Add(seed)
	}
	operations := generated.Catalog()
	f.Fuzz(func(t *testing.T, target string) {
		for _, method := range []string{"GET", "DELETE"} {
			operation, request, err := Route(operations, method, target, nil)
			if err != nil {
				if len(err.Error()) > maxAPIPath {
					t.Errorf("the refusal of %q is long: %v", target, err)
				}
				continue
			}
			schema := operation.Newest()
			if schema.Method != method || request.Operation != operation.ID {
				t.Errorf("%s %q leads to %s as %s", method, target, operation.ID, request.Operation)
			}
			for _, name := range schema.PathParams() {
				// A query may fill a placeholder with anything, which the gate then judges.
				value := request.Params.Get(name)
				if !strings.ContainsAny(target, "?{%") && (value == "" || strings.Contains(value, "/") && !apispec.SpansSegments(name)) {
					t.Errorf("%s %q gives %s the value %q", method, target, name, value)
				}
			}
		}
	})
}
