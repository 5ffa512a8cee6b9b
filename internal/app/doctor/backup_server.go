package doctor

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

func (r *report) checkBackupServer(ctx context.Context, door *gate.Gate, server config.Cluster, oneOfSeveral bool) {
	pin := "with: PROXMOX_PBS_FINGERPRINT="
	if oneOfSeveral {
		pin = "in its entry under `backup_servers`, with pbs_fingerprint: "
	}
	if !r.checkAddresses(ctx, server, "`proxmox-backup-manager cert info` on the backup server", pin) {
		return
	}
	session, loggedIn := r.logIn(ctx, door, server)
	if !loggedIn {
		return
	}
	grants, err := pbs.ReadGrants(ctx, session)
	if err != nil {
		r.fail("the privileges cannot be read: %v", err)
		return
	}
	token := server.Client.Credentials
	lacking := slices.DeleteFunc(pbs.ReadingRoles(), func(role pbs.Role) bool { return role.HeldIn(grants) })
	problem := r.warn
	if len(grants) == 0 {
		problem = r.fail
	}
	lacking = append(lacking, hiddenDatastores(grants)...)
	for _, role := range lacking {
		where := "everywhere or in part"
		if strings.HasPrefix(role.Path, "/datastore") {
			where = "on " + role.Path
		}
		problem("%s lacks %s %s, so %s", token, strings.Join(role.Privileges, " or "), where, role.Without)
		for _, command := range role.Commands(token) {
			r.detail("$ %s", command)
		}
	}
	if len(lacking) == 0 {
		r.ok("the token sees every datastore, job and task")
	} else {
		r.detail("a role on a path replaces those from above it, so leave out the line for a user who has the right already")
	}
	writes := func(aclPath string) bool { return grants.Holds(aclPath, "Datastore.Modify") }
	switch mayWrite := slices.ContainsFunc(slices.Collect(maps.Keys(grants)), writes); {
	case mayWrite && server.Tier == catalog.TierRead:
		r.warn("the token could delete backups, and this server only reads: `proxmox-mcp setup --pbs` makes one that cannot")
	case !mayWrite && server.Tier > catalog.TierRead:
		r.line("note", "start_pbs_gc and protect_pbs_snapshot need Datastore.Modify, which also allows deleting; verify_pbs_snapshots needs Datastore.Verify")
	}
}

// hiddenDatastores gives a role for each path where the token has other rights in the place of Datastore.Audit, which no grant on / mends.
func hiddenDatastores(grants pbs.Grants) (lacking []pbs.Role) {
	for _, aclPath := range slices.Sorted(maps.Keys(grants)) {
		inherited := maps.Equal(grants[aclPath], grants[path.Dir(aclPath)])
		if strings.HasPrefix(aclPath+"/", "/datastore/") && !inherited && !grants.Holds(aclPath, pbs.DatastoreAudit) {
			lacking = append(lacking, pbs.Role{Name: "DatastoreAudit", Path: aclPath, Privileges: []string{pbs.DatastoreAudit}, Without: "the snapshots of others are hidden there"})
		}
	}
	return lacking
}
