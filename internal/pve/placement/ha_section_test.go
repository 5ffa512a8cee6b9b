package placement

import (
	"strings"
	"testing"
)

func TestGuestsAreKeptTogetherThroughEachOther(t *testing.T) {
	rules := []byte(`[
		{"type":"resource-affinity","affinity":"positive","resources":"vm:101,ct:200"},
		{"type":"resource-affinity","affinity":"positive","resources":"vm:100,vm:101"},
		{"type":"resource-affinity","affinity":"positive","resources":"vm:100,ct:201","disable":1},
		{"type":"resource-affinity","affinity":"negative","resources":"vm:100,ct:202"},
		{"type":"node-affinity","affinity":"positive","resources":"vm:100,ct:203"}]`)
	if got, err := KeptWith(rules, []int{100}); err != nil || strings.Join(got, " ") != "vm:101 ct:200" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := KeptWith([]byte(`[{"type":"resource-affinity","affinity":"positive","resources":"vm:101,vm:x"}]`), []int{100}); err == nil {
		t.Error("a resource that may be any guest was passed over")
	}
}
