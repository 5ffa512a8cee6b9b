package sim

import (
	"slices"
	"strings"
	"sync"
)

const (
	administratorRole = "Administrator"
	noAccessRole      = "NoAccess"
)

var (
	rolesOf8 = sync.OnceValue(func() map[string][]string { return makeRoles("", "", "VM.Monitor") })
	rolesOf9 = sync.OnceValue(func() map[string][]string {
		return makeRoles("VM.GuestAgent.Audit",
			"VM.GuestAgent.FileRead VM.GuestAgent.FileWrite VM.GuestAgent.FileSystemMgmt",
			"VM.GuestAgent.Unrestricted VM.Replicate")
	})
)

// builtinRoles maps this version's own roles to their sorted privileges. The result is shared.
func (s *Sim) builtinRoles() map[string][]string { return since9(s, rolesOf9, rolesOf8)() }

// makeRoles derives the roles from the four grades of each family of privileges.
// Its arguments are the VM privileges that differ between versions.
func makeRoles(vmAudit, vmUser, vmAdmin string) map[string][]string {
	families := []struct{ name, audit, user, admin, root string }{
		{
			name: "VM", audit: "VM.Audit " + vmAudit,
			user: "VM.Backup VM.Config.CDROM VM.Config.Cloudinit VM.Console VM.PowerMgmt " + vmUser,
			admin: "VM.Allocate VM.Clone VM.Config.CPU VM.Config.Disk VM.Config.HWType VM.Config.Memory VM.Config.Network " +
				"VM.Config.Options VM.Migrate VM.Snapshot VM.Snapshot.Rollback " + vmAdmin,
		},
		{name: "Sys", audit: "Sys.Audit", admin: "Sys.Console Sys.Syslog", root: "Sys.AccessNetwork Sys.Incoming Sys.Modify Sys.PowerMgmt Permissions.Modify"},
		{name: "Datastore", audit: "Datastore.Audit", user: "Datastore.AllocateSpace", admin: "Datastore.Allocate Datastore.AllocateTemplate"},
		{name: "SDN", audit: "SDN.Audit", user: "SDN.Use", admin: "SDN.Allocate"},
		{name: "User", admin: "Group.Allocate Realm.AllocateUser User.Modify", root: "Realm.Allocate"},
		{name: "Pool", audit: "Pool.Audit", admin: "Pool.Allocate"},
		{name: "Mapping", audit: "Mapping.Audit", user: "Mapping.Use", root: "Mapping.Modify"},
	}
	roles := map[string][]string{noAccessRole: nil}
	grant := func(role string, grades ...string) {
		roles[role] = append(roles[role], strings.Fields(strings.Join(grades, " "))...)
		slices.Sort(roles[role])
	}
	for _, f := range families {
		grant(administratorRole, f.audit, f.user, f.admin, f.root)
		grant("PVEAdmin", f.audit, f.user, f.admin)
		grant("PVEAuditor", f.audit)
		grant("PVE"+f.name+"Admin", f.audit, f.user, f.admin)
		if f.user != "" || f.name == "Pool" {
			grant("PVE"+f.name+"User", f.audit, f.user)
		}
	}
	grant("PVEMappingAdmin", "Mapping.Modify")
	grant("PVETemplateUser", "VM.Audit VM.Clone")
	return roles
}
