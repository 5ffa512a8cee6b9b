package gate

import (
	"context"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Recall is Lookup, made once in a call. It is for facts that the call's own writes do not change, such as a node's bridges.
func (s *Session) Recall(ctx context.Context, op Operation) (client.Reply, error) {
	request, err := Encode(op)
	if err != nil {
		return client.Reply{}, err
	}
	return s.recalled.Get(request.Operation+"?"+request.Params.Encode(), func() (client.Reply, error) { return s.Lookup(ctx, request) })
}

// Holds asks Proxmox whether the credentials have one of the privileges on an ACL path.
func (s *Session) Holds(ctx context.Context, aclPath string, privileges ...string) (bool, error) {
	reply, err := s.Recall(ctx, Request{Operation: "GET /access/permissions", Params: url.Values{"path": {aclPath}}})
	held := gjson.GetBytes(reply.Data, gjson.Escape(aclPath)).Map()
	// A privilege's value only says whether it propagates.
	return slices.ContainsFunc(privileges, func(privilege string) bool { return held[privilege].Exists() }), err
}
