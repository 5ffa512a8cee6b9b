package gate_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

func TestAReplyThatHasLostItsContentIsNotTakenForNone(t *testing.T) {
	const labels, ping = "GET /things/{id}/labels", "GET /things/{id}/ping"
	for _, c := range []struct {
		operation, data string
		want            client.Kind
	}{
		{read, `null`, client.KindBadReply},
		{read, `{}`, client.KindBadReply},
		{read, `{"name":null,"size":null}`, client.KindBadReply},
		{read, `{"name":null,"size":0}`, passes},
		{labels, `{}`, passes},
		{labels, `{"colour":null}`, client.KindBadReply},
		{list, `null`, client.KindBadReply},
		{list, `[]`, passes},
		{list, `["a"]`, passes},
		{list, `[{"name":"a"}]`, passes},
		{list, `[{}]`, client.KindBadReply},
		{list, `[{"name":null}]`, client.KindBadReply},
		{ping, `null`, passes},
		{readFile, `null`, passes},
		{stop, `null`, passes},
	} {
		t.Run(c.operation+" "+c.data, func(t *testing.T) {
			r, op := newRig(t), request(c.operation, "id=7")
			if c.operation == list {
				op.Params = nil
			}
			r.answer(strings.Replace(c.operation, "{id}", "7", 1), data(c.data))
			reply, err := r.open(generic).Do(t.Context(), op)
			if wantEnd(t, err, c.want); err == nil && string(reply.Data) != c.data {
				t.Errorf("it became %s", reply.Data)
			}
		})
	}
}

func TestAReplyLosesTheSecretsOfItsOwnOperation(t *testing.T) {
	r := newRig(t)
	for operation, want := range map[string]string{read: redact.Mask, "GET /things/{id}/labels": "L-123456"} {
		r.answer(strings.Replace(operation, "{id}", "7", 1), data(`{"licence":"L-123456"}`))
		if reply, err := r.open(generic).Lookup(t.Context(), request(operation, "id=7")); err != nil || string(reply.Data) != `{"licence":"`+want+`"}` {
			t.Errorf("%s gave %s, %v", operation, reply.Data, err)
		}
	}
}

func TestTheProductMayWordAFailure(t *testing.T) {
	r := newRig(t)
	r.answer("PUT /things/odd", failure(http.StatusForbidden, "not with SECRET-1"))
	wantEnd(t, r.do(gate.Terms{}, request(edit, "id=odd&pin=SECRET-1")), client.KindForbidden, "not with "+redact.Mask+", so try web")
	r.wantSent("PUT /things/odd?pin=SECRET-1", "GET /things/other")
}
