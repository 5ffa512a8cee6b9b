package survey

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/pbs/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

// Mention is how a cluster's storage, or another server's remote, names a backup server. It is only ever compared:
// no request goes to an address that the settings do not have.
type Mention struct {
	Host        string
	Port        int
	Fingerprint string
	// Instance asks for the server's own id. It may be nil, and gives "" where that is not known.
	Instance func() string
}

// Find returns the server that is meant, or nil. A certificate says more than a name, which may lead elsewhere from another host.
// Servers may share a certificate, and clones of one machine their id, so each counts only where one server has it.
func Find(ctx context.Context, servers []*Server, mention Mention) *Server {
	fingerprints := make([]string, len(servers))
	abreast.Each(len(servers), func(i int) { fingerprints[i] = servers[i].fingerprint(ctx) })
	certified := func(own string) bool { return own != "" && strings.EqualFold(own, mention.Fingerprint) }
	if i := slices.IndexFunc(fingerprints, certified); i >= 0 && !slices.ContainsFunc(fingerprints[i+1:], certified) {
		return servers[i]
	}
	address := net.JoinHostPort(strings.ToLower(strings.Trim(mention.Host, "[]")), strconv.Itoa(cmp.Or(mention.Port, pbs.DefaultPort)))
	for i, server := range servers {
		// Behind a proxy the certificates differ, but localhost is another host for each who says it.
		contradicted := fingerprints[i] != "" && mention.Fingerprint != "" && !certified(fingerprints[i]) && web.IsLoopback(mention.Host)
		if server.Call.Gate().Identity().Address == address && !contradicted {
			return server
		}
	}
	if mention.Instance == nil || len(servers) == 0 {
		return nil
	}
	instance := mention.Instance()
	same := slices.DeleteFunc(slices.Clone(servers), func(server *Server) bool { return instance == "" || server.instance(ctx) != instance })
	if len(same) != 1 {
		return nil
	}
	return same[0]
}

// fingerprint is that of the server's own certificate, or empty where it cannot be read.
func (s *Server) fingerprint(ctx context.Context) string {
	return s.fact(ctx, ops.GetNodeStatus{Node: pbs.Node}, "info.fingerprint")
}

// instance is empty for a server before 4.1.10.
func (s *Server) instance(ctx context.Context) string {
	return s.fact(ctx, ops.GetNodeIdentity{Node: pbs.Node}, "pbs-instance-id")
}

func (s *Server) fact(ctx context.Context, op gate.Operation, path string) string {
	text, _ := s.facts.Get(path, func() (string, error) {
		if _, err := s.Open(ctx); err != nil {
			return "", err
		}
		reply, err := Try[jsontext.Value](ctx, s, op)
		return gjson.GetBytes(reply, path).Str, err
	})
	return text
}
