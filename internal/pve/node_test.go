package pve

import (
	"fmt"
	"testing"
)

func TestANodeIsFoundInAnyCaseAndWithAnyDomain(t *testing.T) {
	nodes := NodesIn([]byte(`[{"node":"pve10","status":"offline"},{"node":"pve2","status":"online"},{}]`))
	for given, want := range map[string]string{
		"pve2": "pve2<nil>", "PVE2.example.org": "pve2<nil>", "pve10": "pve10<nil>",
		"pve": "the cluster has no node pve; use one of pve2, pve10",
	} {
		if node, err := nodes.Find(given); node.Name+fmt.Sprint(err) != want {
			t.Errorf("%s: %+v, %v", given, node, err)
		}
	}
}
