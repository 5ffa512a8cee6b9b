package sim

import (
	"maps"
	"net/url"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// areas lists the route table of each area of the API.
func areas() []routes {
	return []routes{
		accessRoutes(),
		agentRoutes(),
		backupJobRoutes(),
		cephOSDRoutes(),
		cephPoolRoutes(),
		cephRoutes(),
		cloneRoutes(),
		clusterRoutes(),
		configRoutes(),
		createRoutes(),
		datacenterRoutes(),
		diskRoutes(),
		downloadRoutes(),
		firewallRoutes(),
		grantRoutes(),
		guestRoutes(),
		haRoutes(),
		hardwareRoutes(),
		loginRoutes(),
		migrateRoutes(),
		networkRoutes(),
		nodePowerRoutes(),
		nodeRoutes(),
		poolRoutes(),
		powerRoutes(),
		pruneRoutes(),
		quorumRoutes(),
		replicationConfigRoutes(),
		replicationRoutes(),
		rrdRoutes(),
		sdnRoutes(),
		serviceRoutes(),
		snapshotRoutes(),
		storageConfigRoutes(),
		storageRoutes(),
		taskRoutes(),
		thinPoolRoutes(),
		userRoutes(),
		volumeRoutes(),
		vzdumpRoutes(),
		zfsRoutes(),
	}
}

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
	for _, id := range []string{"GET " + containerPath + "/config", "GET " + containerPath + "/pending"} {
		all[id] = guardingEnv(all[id])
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
