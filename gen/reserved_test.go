package main

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

func TestAFuncOfAnotherToolsetMayDeclareAReservedOperation(t *testing.T) {
	t.Parallel()
	original, p := everyKeyCheckout(t), everyKeyCheckout(t)
	original.succeeds(t)
	p.replace(t, "overrides/tools/extra.yaml", "- name: reboot_node\n", "- {name: prove, func: Prove, operations: [POST /peek], description: Prove it.}\n- name: reboot_node\n")
	p.succeeds(t)
	wantAll(t, p.get("generated/extra_tools.go"), `"POST /peek"`)
	wantAll(t, must(runCommand(p.root, "diff", original.path(surface.Path))), "prove", "POST /peek")
}
