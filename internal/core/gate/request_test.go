package gate_test

import (
	"net/url"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

type editThing struct {
	ID      string         `param:"id"`
	Size    int            `param:"size"`
	Share   *float64       `param:"share"`
	On      *bool          `param:"on"`
	Tags    []string       `param:"tag"`
	Ports   map[int]string `param:"port[n]"`
	Further url.Values     `param:"*"`
	Skipped string         `param:"-"`
	Bare    string
}

func (editThing) OperationID() string { return edit }

func TestEncode(t *testing.T) {
	for want, op := range map[string]gate.Operation{
		"size=0":                editThing{Skipped: "a", Bare: "b"},
		"id=7&size=2":           &editThing{ID: "7", Size: 2},
		"on=0&share=0&size=0":   editThing{On: new(false), Share: new(0.0)},
		"share=25000000&size=0": editThing{Share: new(2.5e7)},
		"size=0&tag=b&tag=a":    editThing{Tags: []string{"b", "a"}},
		"port3=a&size=0":        editThing{Ports: map[int]string{0: "", 3: "a"}},
		"note=a&size=0":         editThing{Further: url.Values{"note": {"a"}}},
	} {
		if got, err := gate.Encode(op); err != nil || got.Operation != edit || got.Params.Encode() != want {
			t.Errorf("got %v (%v), want %s", got, err, want)
		}
	}
}

func TestFurtherParametersCannotChangeTheTarget(t *testing.T) {
	r, op := newRig(t), editThing{ID: "7", Size: 1, Further: url.Values{"id": {"8"}}}
	wantEnd(t, r.do(gate.Terms{}, op), gate.LimitArguments, "id is set by the tool's own arguments")
	wantEnd(t, errorOf(r.open(gate.Terms{}).Recall(t.Context(), op)), gate.LimitArguments)
	r.wantSent()
}

func TestText(t *testing.T) {
	for want, got := range map[string]string{"": gate.Text[*int](nil), "7": gate.Text(new(7)), "1": gate.Text(true), "0": gate.Text(false), "0.5": gate.Text(0.5)} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
