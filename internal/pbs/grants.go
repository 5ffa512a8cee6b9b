package pbs

import (
	"context"
	"path"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// The privileges without which lists leave rows out.
const (
	DatastoreAudit = "Datastore.Audit"
	RemoteAudit    = "Remote.Audit"
	SysAudit       = "Sys.Audit"
)

// Grants maps each path that has rights of its own to the token's privileges there. The value says whether one holds below the path too.
// The server leaves out a path on which the token has none, so what NoAccess hides cannot be told from here.
type Grants map[string]map[string]client.Bool

// ReadGrants asks once in a call.
func ReadGrants(ctx context.Context, server gate.Reader) (Grants, error) {
	reply, err := server.Recall(ctx, gate.Request{Operation: "GET /access/permissions"})
	if err != nil {
		return nil, err
	}
	return client.Decode[Grants](reply.Data)
}

// Holds goes by the path, or else by the nearest one above it that is listed.
func (g Grants) Holds(aclPath, privilege string) bool {
	for at := path.Clean("/" + aclPath); ; at = path.Dir(at) {
		if privileges, listed := g[at]; listed {
			propagates, held := privileges[privilege]
			return held && (bool(propagates) || at == path.Clean("/"+aclPath))
		}
		if at == "/" {
			return false
		}
	}
}

// Everywhere says that one of the auditing privileges holds for every datastore, every remote, or all tasks.
func (g Grants) Everywhere(privilege string) bool {
	if privilege == SysAudit {
		return g.Holds("/system/tasks", privilege)
	}
	kind, _, _ := strings.Cut(privilege, ".")
	return g.Holds("/"+strings.ToLower(kind)+"/*", privilege)
}
