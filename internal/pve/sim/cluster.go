package sim

import (
	"cmp"
	"strconv"
	"strings"
)

func readClusterStatus(c *call) (any, error) {
	state := c.state
	clustered := state.ClusterName != ""
	var rows []object
	if clustered {
		rows = append(rows, object{"id": "cluster", "type": "cluster", "name": state.ClusterName, "nodes": len(state.Nodes), "version": len(state.Nodes), "quorate": bit(state.Quorate())})
	}
	for i, n := range state.Nodes {
		rows = append(rows, object{
			"id": "node/" + n.Name, "type": "node", "name": n.Name, "ip": n.IP, "level": "",
			"nodeid": i + bit(clustered), "local": bit(i == 0), "online": bit(!n.Offline),
		})
	}
	return rows, nil
}

// guestResource is a guest's row of /cluster/resources. It is a struct since there may be ten thousand.
type guestResource struct {
	ID      string        `json:"id"`
	Type    GuestType     `json:"type"`
	VMID    int           `json:"vmid"`
	Node    string        `json:"node"`
	Status  Status        `json:"status"`
	Figures *guestFigures `json:",embed"` //nolint:staticcheck // The linter does not know this library's option.
	Pool    string        `json:"pool,omitempty"`
	Tags    string        `json:"tags,omitempty"`
	Lock    string        `json:"lock,omitempty"`
	HAState string        `json:"hastate,omitempty"`
}

// memberResource is the part of a guest's row that pools list too.
func (c *call) memberResource(g *Guest) guestResource {
	row := guestResource{ID: string(g.Type) + "/" + g.id(), Type: g.Type, VMID: g.ID, Node: g.Node, Status: "unknown", Figures: c.publishedFigures(g)}
	if row.Figures != nil {
		row.Status = row.Figures.status
	}
	return row
}

func (c *call) storageResource(st *Storage, n *Node) object {
	row := object{
		"id": "storage/" + n.Name + "/" + st.ID, "type": "storage", "storage": st.ID, "node": n.Name, "status": "unknown",
		"plugintype": st.Type, "content": strings.Join(st.Content, ","), "shared": bit(st.Shared),
	}
	if space := st.On(n.Name); (n.reports() || c.lingers(n)) && !space.Inactive {
		row["status"], row["disk"], row["maxdisk"] = "available", space.Used, space.Total
	}
	return row
}

// usageByPool adds up the running members. Its CPU is the number of busy cores, and its uptime the longest.
func (s *Sim) usageByPool() map[string]guestFigures {
	usage := map[string]guestFigures{}
	for _, g := range s.state.Guests {
		if g.Pool == "" {
			continue
		}
		if f, sum := s.publishedFigures(g), usage[g.Pool]; f != nil && f.Uptime > 0 {
			usage[g.Pool] = guestFigures{
				Uptime: max(sum.Uptime, f.Uptime), Mem: sum.Mem + f.Mem, MaxMem: sum.MaxMem + f.MaxMem,
				CPU: sum.CPU + f.CPU*f.MaxCPU, MaxCPU: sum.MaxCPU + f.MaxCPU,
			}
		}
	}
	return usage
}

func poolResource(pool *Pool, usage guestFigures) object {
	row := object{"id": pool.aclPath(), "type": "pool", "pool": pool.ID}
	if usage.Uptime > 0 {
		row["uptime"], row["mem"], row["maxmem"] = usage.Uptime, usage.Mem, usage.MaxMem
		row["cpu"], row["maxcpu"] = usage.CPU/usage.MaxCPU, usage.MaxCPU
	}
	return row
}

func listResources(c *call) (any, error) {
	wanted := func(kind string) bool { return cmp.Or(c.text("type"), kind) == kind }
	var rows []any
	var usage map[string]guestFigures
	if !c.has("type") {
		usage = c.usageByPool()
	}
	for _, pool := range c.state.Pools {
		if wanted("pool") && c.may(pool.aclPath(), "Pool.Audit") {
			rows = append(rows, poolResource(pool, usage[pool.ID]))
		}
	}
	if wanted("vm") {
		rows = append(rows, c.guestResources()...)
	}
	if wanted("node") {
		for i, row := range c.nodeRows() {
			setIf(row, "cgroup-mode", c.state.Nodes[i].CgroupMode)
			setIf(row, "hastate", c.state.haStateOfNode(c.state.Nodes[i]))
			rows = append(rows, row)
		}
	}
	for _, n := range c.state.Nodes {
		for _, st := range c.state.Storages {
			if wanted("storage") && st.availableOn(n.Name) && c.may(st.aclPath(), "Datastore.Audit") {
				rows = append(rows, c.storageResource(st, n))
			}
		}
	}
	for _, n := range c.state.Nodes {
		if wanted("sdn") && c.may("/sdn/zones/localnetwork", "SDN.Audit") {
			rows = append(rows, since9(c.Sim,
				object{"id": "network/" + n.Name + "/zone/localnetwork", "type": "network", "network": "localnetwork", "network-type": "zone", "node": n.Name, "status": "ok"},
				object{"id": "sdn/" + n.Name + "/localnetwork", "type": "sdn", "sdn": "localnetwork", "node": n.Name, "status": "ok"}))
		}
	}
	return rows, nil
}

func (c *call) guestResources() []any {
	haStates := map[string]string{}
	for _, resource := range c.state.HA.Resources {
		haStates[resource.ID] = c.state.HA.stateOf(resource)
	}
	rows := make([]any, 0, len(c.state.Guests))
	for _, g := range c.state.guestsByID() {
		if !c.may(g.aclPath(), "VM.Audit") {
			continue
		}
		row := c.memberResource(g)
		row.Tags, row.Lock, row.HAState = g.Config["tags"], g.Config["lock"], haStates[g.sid()]
		if g.Pool != "" && c.may("/pool/"+g.Pool, "Pool.Audit") {
			row.Pool = g.Pool
		}
		rows = append(rows, &row)
	}
	return rows
}

func readNextID(c *call) (any, error) {
	id := c.number("vmid", 100)
	for c.state.Guests[id] != nil {
		if c.has("vmid") {
			return nil, badParam("vmid", "VM %d already exists", id)
		}
		id++
	}
	return strconv.Itoa(id), nil
}
