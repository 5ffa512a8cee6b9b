package sim

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Pool is a resource pool. Its guests name it themselves.
type Pool struct {
	ID, Comment string
	Storages    []string
}

// Pool finds a pool, or nil.
func (s *State) Pool(id string) *Pool {
	return find(s.Pools, func(p *Pool) bool { return p.ID == id })
}

func (p *Pool) aclPath() string { return "/pool/" + p.ID }

// checkPool refuses the name of a pool that does not exist, and passes none.
func (c *call) checkPool(id string) error {
	return failIf(id != "" && c.state.Pool(id) == nil, "pool '%s' does not exist", id)
}

var onPool = on(func(c *call) (*Pool, error) {
	return orElse(c.state.Pool(c.text("poolid")), fail("pool '%s' does not exist", c.text("poolid")))
})

func (p *Pool) row() object {
	row := object{"poolid": p.ID}
	setIf(row, "comment", p.Comment)
	return row
}

func (c *call) poolWithMembers(p *Pool) object {
	var members []any
	for _, g := range c.state.guestsByID() {
		if g.Pool == p.ID && cmp.Or(c.text("type"), string(g.Type)) == string(g.Type) {
			members = append(members, c.memberResource(g))
		}
	}
	for _, id := range p.Storages {
		for _, n := range c.state.Nodes {
			if st := c.state.Storage(id); st != nil && st.availableOn(n.Name) && cmp.Or(c.text("type"), "storage") == "storage" {
				members = append(members, c.storageResource(st, n))
			}
		}
	}
	row := p.row()
	row["members"] = members
	return row
}

func listPools(c *call) (any, error) {
	if c.has("poolid") {
		return onPool(func(c *call, p *Pool) (any, error) {
			return []object{c.poolWithMembers(p)}, c.require(p.aclPath(), "Pool.Audit")
		})(c)
	}
	audited := where(c.state.Pools, func(p *Pool) bool { return c.may(p.aclPath(), "Pool.Audit") })
	return each(audited, (*Pool).row), nil
}

func createPool(c *call) (any, error) {
	id := c.text("poolid")
	if c.state.Pool(id) != nil {
		return nil, fail("create pool failed: pool '%s' already exists", id)
	}
	if parent := path.Dir(id); parent != "." && c.state.Pool(parent) == nil {
		return nil, fail("create pool failed: parent '%s' of pool '%s' does not exist", parent, id)
	}
	c.state.Pools = append(c.state.Pools, &Pool{ID: id, Comment: c.text("comment")})
	return nil, nil
}

func updatePool(c *call, p *Pool) (any, error) {
	var guests []*Guest
	for _, id := range c.list("vms") {
		vmid, _ := strconv.Atoi(id)
		g := c.state.Guests[vmid]
		if err := firstError(c.require("/vms/"+id, "Permissions.Modify", "VM.Allocate"), c.checkMembership(p, g, id)); err != nil {
			return nil, err
		}
		guests = append(guests, g)
	}
	storages := slices.Clone(p.Storages)
	for _, id := range c.list("storage") {
		_, missing := c.state.existingStorage(id)
		switch err := firstError(c.require("/storage/"+id, "Permissions.Modify", "Datastore.Allocate"), missing); {
		case err != nil:
			return nil, err
		case c.flag("delete") && !slices.Contains(storages, id):
			return nil, fail("update pools failed: Storage '%s' is not a pool member", id)
		case c.flag("delete"):
			storages = without(storages, id)
		case slices.Contains(storages, id):
			return nil, fail("update pools failed: Storage '%s' is already a pool member", id)
		default:
			storages = append(storages, id)
		}
	}

	p.Storages = storages
	for _, g := range guests {
		g.Pool = either(c.flag("delete"), "", p.ID)
	}
	p.Comment = c.textOr("comment", p.Comment)
	return nil, nil
}

func (c *call) checkMembership(p *Pool, g *Guest, id string) error {
	switch {
	case g == nil:
		return fail("update pools failed: no such VMID '%s'", id)
	case c.flag("delete") && g.Pool != p.ID:
		return fail("update pools failed: VM %s is not a pool member", id)
	case c.flag("delete"), g.Pool == "":
		return nil
	case g.Pool == p.ID:
		return fail("update pools failed: VM %s is already a pool member", id)
	case !c.flag("allow-move"):
		return fail("update pools failed: VM %s belongs already to pool '%s' and 'allow-move' is not set", id, g.Pool)
	default:
		return c.require("/pool/"+g.Pool, "Pool.Allocate")
	}
}

func deletePool(c *call, p *Pool) (any, error) {
	if child := find(c.state.Pools, func(other *Pool) bool { return strings.HasPrefix(other.ID, p.ID+"/") }); child != nil {
		return nil, fail("delete pool failed: pool '%s' is not empty (contains pool '%s')", p.ID, child.ID)
	}
	if g := find(c.state.guestsByID(), func(g *Guest) bool { return g.Pool == p.ID }); g != nil {
		return nil, fail("delete pool failed: pool '%s' is not empty (contains VM %d)", p.ID, g.ID)
	}
	if len(p.Storages) > 0 {
		return nil, fail("delete pool failed: pool '%s' is not empty (contains storage '%s')", p.ID, p.Storages[0])
	}
	c.state.Pools = without(c.state.Pools, p)
	c.state.Access.forgetPath(p.aclPath())
	return nil, nil
}
