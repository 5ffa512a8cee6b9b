package model

import (
	"go/token"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

func TestRequestNamesFollowFromMethodAndPath(t *testing.T) {
	for id, want := range map[string]string{
		"GET /nodes":                                           "GetNodes",
		"GET /nodes/{node}":                                    "GetNode",
		"GET /nodes/{node}/qemu":                               "GetNodeQemu",
		"POST /nodes/{node}/{guest}":                           "PostNodeGuest",
		"DELETE /nodes/{node}/{guest}/{vmid}":                  "DeleteGuest",
		"GET /nodes/{node}/tasks/{upid}/log":                   "GetNodeTaskLog",
		"GET /storage/{storage}":                               "GetStorageByStorage",
		"PUT /cluster/firewall/aliases/{name}":                 "PutClusterFirewallAlias",
		"DELETE /nodes/{node}/qemu/{vmid}/snapshot/{snapname}": "DeleteQemuSnapshotBySnapname",
	} {
		if got := requestName(id); got != want {
			t.Errorf("%s is named %s, want %s", id, got, want)
		}
	}
}

func TestEveryVendoredOperationHasANameOfItsOwn(t *testing.T) {
	named := map[string]string{}
	for _, major := range apispec.Majors() {
		spec, err := apispec.Vendored(major)
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range spec.Operations {
			for _, id := range []string{op.ID(), strings.Replace(op.ID(), "{node}/lxc", "{node}/"+overrides.GuestSegment, 1)} {
				name := requestName(id)
				if other, taken := named[name]; taken && other != id || !token.IsIdentifier(name) {
					t.Errorf("%s is named %s, which is no identifier or belongs to %s", id, name, other)
				}
				named[name] = id
			}
		}
	}
}
