package sim

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// A handler answers one operation with the reply's data. It runs with the mutex held, after the
// checks of credentials, declared privileges and schema. An error from fail is a 500.
type handler func(*call) (any, error)

// on turns a look-up into a maker of handlers, which get what it finds and do not run where it fails.
func on[T any](lookUp func(*call) (T, error)) func(func(*call, T) (any, error)) handler {
	return func(handle func(*call, T) (any, error)) handler {
		return func(c *call) (any, error) {
			item, err := lookUp(c)
			if err != nil {
				return nil, err
			}
			return handle(c, item)
		}
	}
}

// routes maps operation ids to handlers. An id built on guestPath stands for VMs and containers.
type routes map[string]handler

const (
	nodePath      = "/nodes/{node}"
	vmPath        = nodePath + "/qemu/{vmid}"
	containerPath = nodePath + "/lxc/{vmid}"
	guestsPath    = nodePath + "/" + eitherType
	guestPath     = guestsPath + "/{vmid}"
	eitherType    = "(qemu|lxc)"
)

func allRoutes() routes {
	all := routes{}
	for _, area := range areas() {
		for id, h := range area {
			all[strings.Replace(id, eitherType, string(QEMU), 1)] = h
			all[strings.Replace(id, eitherType, string(LXC), 1)] = h
		}
	}
	return all
}

// api is one version's operations and the handlers of those that are modelled.
type api struct {
	spec       *apispec.Spec
	operations map[string]*apispec.Operation
	handlers   routes
}

func newAPI(spec *apispec.Spec) *api {
	a := &api{spec: spec, operations: map[string]*apispec.Operation{}, handlers: allRoutes()}
	for _, op := range spec.Operations {
		a.operations[op.ID()] = op
	}
	return a
}

// route finds the operation for a decoded path, or nil.
func (a *api) route(method, path string) (*apispec.Operation, url.Values) {
	id, values, ok := apispec.Route(maps.Keys(a.operations), method, path)
	if !ok {
		return nil, nil
	}
	return a.operations[id], values
}

// emptyValue is what an operation without a handler answers.
func emptyValue(returns *apispec.Schema) any {
	if returns == nil {
		return nil
	}
	return object{"array": []any{}, "object": object{}, "string": "", "integer": 0, "number": 0, "boolean": 0}[returns.Type]
}

// areas lists the route tables: the plain one, and those of the areas that derive theirs.
func areas() []routes {
	return []routes{plainRoutes(), backupJobRoutes(), datacenterRoutes(), firewallRoutes(), haRoutes(), sdnRoutes()}
}

func plainRoutes() routes {
	const (
		userPath        = "/access/users/{userid}"
		tokenPath       = userPath + "/token/{tokenid}"
		servicePath     = nodePath + "/services/{service}"
		powerPath       = guestPath + "/status/"
		snapshotPath    = guestPath + "/snapshot/{snapname}"
		agentPath       = vmPath + "/agent/"
		contentPath     = nodePath + "/storage/{storage}/content"
		prunePath       = nodePath + "/storage/{storage}/prunebackups"
		replicationPath = "/cluster/replication/{id}"
		osdPath         = nodePath + "/ceph/osd/{osdid}"
	)
	return routes{
		// Logins and rights
		loginOperation:               login,
		"GET /access/permissions":    listPermissions,
		"GET /access/roles":          listRoles,
		"GET /access/roles/{roleid}": readRole,

		"GET /access/users":             listUsers,
		"POST /access/users":            createUser,
		"GET " + userPath:               onUser(readUser),
		"PUT " + userPath:               onUser(updateUser),
		"DELETE " + userPath:            onUser(deleteUser),
		"GET " + userPath + "/token":    onUser(func(_ *call, u *User) (any, error) { return u.tokenRows(), nil }),
		"POST " + tokenPath:             onUser(createToken),
		"GET " + tokenPath:              onToken(func(_ *call, _ *User, t *Token) (any, error) { return t.row(), nil }),
		"PUT " + tokenPath:              onToken(updateToken),
		"DELETE " + tokenPath:           onToken(deleteToken),
		"GET /access/tfa":               listSecondFactors,
		"GET /access/tfa/{userid}/{id}": readSecondFactor,

		"GET /access/groups":              listGroups,
		"POST /access/groups":             createGroup,
		"GET /access/groups/{groupid}":    onGroup(readGroup),
		"PUT /access/groups/{groupid}":    onGroup(updateGroup),
		"DELETE /access/groups/{groupid}": onGroup(deleteGroup),
		"POST /access/roles":              createRole,
		"PUT /access/roles/{roleid}":      onCustomRole(updateRole),
		"DELETE /access/roles/{roleid}":   onCustomRole(deleteRole),
		"GET /access/acl":                 listACL,
		"PUT /access/acl":                 updateACL,

		// The cluster
		"GET /cluster/status":         readClusterStatus,
		"GET /cluster/resources":      listResources,
		"GET /cluster/log":            readClusterLog,
		"GET /cluster/nextid":         readNextID,
		"GET /cluster/config/qdevice": readQDevice,
		"GET /cluster/config/nodes":   listVoters,
		"GET /cluster/config/totem":   readTotem,

		"GET /pools":             listPools,
		"POST /pools":            createPool,
		"PUT /pools":             onPool(updatePool),
		"DELETE /pools":          onPool(deletePool),
		"GET /pools/{poolid}":    onPool(func(c *call, p *Pool) (any, error) { return c.poolWithMembers(p), nil }),
		"PUT /pools/{poolid}":    onPool(updatePool),
		"DELETE /pools/{poolid}": onPool(deletePool),

		"GET /cluster/tasks":                       listClusterTasks,
		"GET " + nodePath + "/tasks":               listTasks,
		"GET " + nodePath + "/tasks/{upid}/status": readTaskStatus,
		"GET " + nodePath + "/tasks/{upid}/log":    readTaskLog,
		"DELETE " + nodePath + "/tasks/{upid}":     stopTask,

		// Nodes
		"GET /version":                     readVersion,
		"GET /nodes":                       listNodes,
		"GET " + nodePath + "/version":     readVersion,
		"GET " + nodePath + "/status":      readNodeStatus,
		"GET " + nodePath + "/time":        readNodeTime,
		"POST " + nodePath + "/status":     rebootOrShutDownNode,
		"POST " + nodePath + "/startall":   startAll,
		"POST " + nodePath + "/stopall":    stopAll,
		"POST " + nodePath + "/migrateall": migrateAll,

		"GET " + nodePath + "/disks/list":        listDisks,
		"GET " + nodePath + "/disks/smart":       readSMART,
		"GET " + nodePath + "/disks/zfs":         listZFSPools,
		"GET " + nodePath + "/services":          listServices,
		"GET " + nodePath + "/apt/update":        listUpdates,
		"GET " + nodePath + "/certificates/info": listCertificates,
		"GET " + nodePath + "/disks/zfs/{name}":  readZFSPool,
		"GET " + nodePath + "/disks/lvmthin":     listThinPools,

		"GET " + servicePath + "/state":    func(c *call) (any, error) { return c.service().row(), nil },
		"POST " + servicePath + "/start":   controlService("srvstart", "Started"),
		"POST " + servicePath + "/stop":    controlService("srvstop", "Stopped"),
		"POST " + servicePath + "/restart": controlService("srvrestart", "Restarted"),
		"POST " + servicePath + "/reload":  controlService("srvreload", "Reloaded"),
		"GET " + nodePath + "/journal":     readJournal,
		"GET " + nodePath + "/syslog":      readSyslog,
		"POST " + nodePath + "/apt/update": refreshPackages,

		"GET " + nodePath + "/apt/versions":     listPackageVersions,
		"GET " + nodePath + "/apt/repositories": listRepositories,
		"GET " + nodePath + "/subscription":     readSubscription,

		"GET " + networkPath:                 listInterfaces,
		"POST " + networkPath:                createInterface,
		"GET " + networkPath + "/{iface}":    onInterface(func(c *call, iface *Section) (any, error) { return c.interfaceRow(iface), nil }),
		"PUT " + networkPath + "/{iface}":    onInterface(updateInterface),
		"DELETE " + networkPath + "/{iface}": onInterface(deleteInterface),
		"PUT " + networkPath:                 applyNetwork,
		"DELETE " + networkPath:              revertNetwork,

		"GET " + nodePath + "/rrddata":                   readNodeHistory,
		"GET " + guestPath + "/rrddata":                  readGuestHistory,
		"GET " + nodePath + "/storage/{storage}/rrddata": readStorageHistory,

		// Guests
		"GET " + guestsPath:                    listGuests,
		"GET " + guestPath + "/status/current": onGuest(readGuestStatus),
		"POST " + guestsPath:                   createGuest,
		"DELETE " + guestPath:                  onGuest(deleteGuest),
		"POST " + guestPath + "/clone":         onGuest(cloneGuest),
		"POST " + guestPath + "/template":      onGuest(makeTemplate),

		"POST " + powerPath + "start":      onGuest(startGuest),
		"POST " + powerPath + "stop":       onGuest(stopGuest),
		"POST " + powerPath + "shutdown":   onGuest(shutDownGuest),
		"POST " + powerPath + "reboot":     onGuest(rebootGuest),
		"POST " + powerPath + "suspend":    onGuest(suspendGuest),
		"POST " + powerPath + "resume":     onGuest(resumeGuest),
		"POST " + vmPath + "/status/reset": onGuest(resetVM),

		"GET " + guestPath + "/config":      onGuest(readConfig),
		"GET " + guestPath + "/pending":     onGuest(listPending),
		"PUT " + guestPath + "/config":      onGuest(updateConfig),
		"POST " + vmPath + "/config":        onGuest(updateConfigInTask),
		"PUT " + vmPath + "/unlink":         onGuest(unlinkDisks),
		"GET " + vmPath + "/cloudinit":      onGuest(listCloudInit),
		"PUT " + vmPath + "/cloudinit":      onGuest(regenerateCloudInit),
		"GET " + vmPath + "/cloudinit/dump": onGuest(dumpCloudInit),

		"PUT " + guestPath + "/resize":           onGuest(resizeDisk),
		"POST " + vmPath + "/move_disk":          onGuest(moveDisk),
		"POST " + containerPath + "/move_volume": onGuest(moveDisk),

		"GET " + guestPath + "/snapshot":     onGuest(listSnapshots),
		"POST " + guestPath + "/snapshot":    onGuest(takeSnapshot),
		"GET " + guestPath + "/feature":      onGuest(hasFeature),
		"DELETE " + snapshotPath:             onGuest(deleteSnapshot),
		"POST " + snapshotPath + "/rollback": onGuest(rollBack),
		"GET " + snapshotPath + "/config":    onGuest(readSnapshotConfig),
		"PUT " + snapshotPath + "/config":    onGuest(describeSnapshot),

		"GET " + vmPath + "/migrate":                       onGuest(readVMPreconditions),
		"GET " + containerPath + "/migrate":                onGuest(readContainerPreconditions),
		"GET " + nodePath + "/capabilities/qemu/migration": func(*call) (any, error) { return object{"has-dbus-vmstate": 1}, nil },
		"POST " + guestPath + "/migrate":                   onGuest(migrateGuest),

		openConsoleOperation:   onGuest(openConsole),
		consoleSocketOperation: onGuest(admitToConsole),

		"GET " + containerPath + "/interfaces":        onGuest(listContainerInterfaces),
		"GET " + agentPath + "network-get-interfaces": agentQuery(listVMInterfaces),
		"GET " + agentPath + "get-osinfo":             agentQuery(describeOS),
		"GET " + agentPath + "get-fsinfo":             agentQuery(listFileSystems),
		"GET " + agentPath + "get-host-name":          agentQuery(func(_ *call, g *Guest) any { return object{"host-name": g.Name()} }),
		"GET " + agentPath + "get-time":               agentQuery(func(c *call, _ *Guest) any { return c.now.UnixNano() }),
		"GET " + agentPath + "get-timezone":           agentQuery(func(*call, *Guest) any { return object{"zone": "UTC", "offset": 0} }),
		"GET " + agentPath + "get-users":              agentQuery(func(*call, *Guest) any { return []any{} }),
		"POST " + agentPath + "ping":                  agentQuery(func(*call, *Guest) any { return object{} }),
		"POST " + agentPath + "exec":                  onAgent(startCommand),
		"GET " + agentPath + "exec-status":            onAgent(readCommandStatus),
		"GET " + agentPath + "file-read":              onAgent(readGuestFile),
		"POST " + agentPath + "set-user-password":     onAgent(setGuestPassword),
		"POST " + agentPath + "file-write":            onAgent(writeGuestFile),

		// Storage and backups
		"GET /storage":                                           listStorageConfigs,
		"GET /storage/{storage}":                                 readStorageConfig,
		"GET " + nodePath + "/storage":                           listStorageStatus,
		"GET " + nodePath + "/storage/{storage}/status":          onStorage(readStorageStatus),
		"GET " + nodePath + "/storage/{storage}/import-metadata": onStorage(readImportMetadata),
		"POST /storage":                                          createStorage,
		"PUT /storage/{storage}":                                 onStorageConfig("update", updateStorage),
		"DELETE /storage/{storage}":                              onStorageConfig("delete", deleteStorage),

		"GET " + contentPath:                  onStorage(listVolumes),
		"POST " + contentPath:                 onStorage(allocateVolume),
		"GET " + contentPath + "/{volume}":    onVolume(readVolume),
		"PUT " + contentPath + "/{volume}":    onVolume(updateVolume),
		"DELETE " + contentPath + "/{volume}": onVolume(deleteVolume),
		"GET " + prunePath:                    onStorage(previewPruning),
		"DELETE " + prunePath:                 onStorage(startPruning),

		"POST " + nodePath + "/storage/{storage}/download-url": onStorage(downloadURL),
		"GET " + nodePath + "/aplinfo":                         listAppliances,
		"POST " + nodePath + "/aplinfo":                        onStorage(downloadAppliance),
		"POST " + nodePath + "/vzdump":                         startBackup,
		"GET " + nodePath + "/vzdump/extractconfig":            extractConfig,
		"GET " + nodePath + "/vzdump/defaults":                 readBackupDefaults,

		"GET /cluster/replication":                            listReplications,
		"GET " + nodePath + "/replication":                    listReplicationStatus,
		"GET " + nodePath + "/replication/{id}/status":        onReplication(func(c *call, r *Replication) (any, error) { return c.replicationStatus(r), nil }),
		"POST /cluster/replication":                           createReplication,
		"GET " + replicationPath:                              onReplication(readReplication),
		"PUT " + replicationPath:                              onReplication(updateReplication),
		"DELETE " + replicationPath:                           onReplication(removeReplication),
		"POST " + nodePath + "/replication/{id}/schedule_now": onReplication(runReplication),

		// Ceph
		"GET /cluster/ceph/status":             onCeph(readCephStatus),
		"GET " + nodePath + "/ceph/status":     onCeph(readCephStatus),
		"GET " + nodePath + "/ceph/osd":        onCeph(readOSDTree),
		"GET " + nodePath + "/ceph/cfg/value":  onCeph(readCephValues),
		"GET /cluster/ceph/metadata":           onCeph(readCephMetadata),
		"GET " + nodePath + "/ceph/cmd-safety": onCeph(checkCephSafety),
		"POST " + osdPath + "/in":              onCeph(func(c *call, ceph *Ceph) (any, error) { return nil, ceph.markOSD(c.number("osdid", -1), false) }),
		"POST " + osdPath + "/out":             onCeph(func(c *call, ceph *Ceph) (any, error) { return nil, ceph.markOSD(c.number("osdid", -1), true) }),
		"GET /cluster/ceph/flags":              onCeph(listCephFlags),
		"GET /cluster/ceph/flags/{flag}":       onCeph(func(c *call, ceph *Ceph) (any, error) { return bit(slices.Contains(ceph.Flags, c.text("flag"))), nil }),
		"PUT /cluster/ceph/flags/{flag}":       onCeph(setCephFlag),
		"PUT /cluster/ceph/flags":              onCeph(setCephFlags),

		"GET " + cephPoolsPath:                    onCeph(listCephPools),
		"POST " + cephPoolsPath:                   onCeph(createCephPool),
		"GET " + cephPoolsPath + "/{name}/status": onCeph(readCephPool),
		"PUT " + cephPoolsPath + "/{name}":        cephPoolTask("cephsetpool", updateCephPool),
		"DELETE " + cephPoolsPath + "/{name}":     cephPoolTask("cephdestroypool", destroyCephPool),
	}
}
