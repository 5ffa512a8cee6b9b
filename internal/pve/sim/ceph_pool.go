package sim

import (
	"maps"
	"slices"
	"strconv"
)

const cephPoolsPath = nodePath + "/ceph/pool"

// AddPool adds a pool with Proxmox's defaults, but for the settings given. As in Proxmox, one that exists gets them instead.
func (ceph *Ceph) AddPool(name string, settings Settings) {
	pool := Settings{"size": "3", "min_size": "2", "pg_num": "128", "application": "rbd", "pg_autoscale_mode": "warn", "crush_rule": "replicated_rule"}
	maps.Copy(pool, settings)
	if existing := ceph.Pools.Find(name); existing != nil {
		maps.Copy(existing.Settings, pool)
		return
	}
	ceph.Pools.Add(name, pool)
}

func (s *State) storagesOnCephPool(pool string) []*Storage {
	return where(s.Storages, func(st *Storage) bool { return st.Type == "rbd" && st.Settings["pool"] == pool })
}

// listCephPools gives percent_used as a fraction, as Ceph does.
func listCephPools(c *call, ceph *Ceph) (any, error) {
	rows := []object{}
	for i, pool := range ceph.Pools {
		var used int64
		for _, st := range c.state.storagesOnCephPool(pool.ID) {
			used = st.Used * int64(pool.Settings.number("size", 1))
		}
		row := c.typed("POST "+cephPoolsPath, pool.Settings)
		delete(row, "application")
		maps.Copy(row, object{
			"pool": i + 1, "pool_name": pool.ID, "type": "replicated", "crush_rule": 0, "crush_rule_name": pool.Settings["crush_rule"],
			"application_metadata": object{pool.Settings["application"]: object{}}, "bytes_used": used, "percent_used": float64(used) / float64(max(ceph.Total, 1)),
		})
		rows = append(rows, row)
	}
	return rows, nil
}

func readCephPool(c *call, ceph *Ceph) (any, error) {
	pool := ceph.Pools.Find(c.text("name"))
	if pool == nil {
		return nil, fail("error with 'osd pool get': mon_cmd failed - unrecognized pool '%s'", c.text("name"))
	}
	row := c.typed("POST "+cephPoolsPath, pool.Settings)
	delete(row, "application")
	row["name"], row["id"] = pool.ID, slices.Index(ceph.Pools, pool)+1
	return row, nil
}

func createCephPool(c *call, ceph *Ceph) (any, error) {
	name := c.text("name")
	if err := c.requireIf(c.flag("add_storages"), "/storage", "Datastore.Allocate"); err != nil {
		return nil, err
	}
	return c.startTask(job{kind: "cephcreatepool", id: name, finish: func(*Task) error {
		ceph.AddPool(name, c.settings("name", "add_storages"))
		if !c.flag("add_storages") {
			return nil
		}
		if c.state.Storage(name) != nil {
			return fail("adding PVE storage for ceph pool '%s' failed: storage ID '%[1]s' already defined", name)
		}
		c.state.AddStorage(Storage{
			ID: name, Type: "rbd", Shared: true, Content: []string{"images", "rootdir"}, Settings: Settings{"pool": name}, Space: Space{Total: (ceph.Total - ceph.Used) / 3},
		})
		return nil
	}})
}

// cephPoolTask makes a handler whose task finds out whether the pool exists.
func cephPoolTask(kind string, work func(*call, *Section) error) handler {
	return onCeph(func(c *call, ceph *Ceph) (any, error) {
		return c.startTask(job{kind: kind, id: c.text("name"), finish: func(*Task) error {
			pool := ceph.Pools.Find(c.text("name"))
			if pool == nil {
				return fail("mon_cmd failed - unrecognized pool '%s'", c.text("name"))
			}
			return work(c, pool)
		}})
	})
}

func updateCephPool(c *call, pool *Section) error {
	next := c.updated(pool.Settings)
	// A new size resets min_size, and Proxmox then skips a min_size that equals the old one.
	if size := next.number("size", 0); size != pool.Settings.number("size", 0) && next["min_size"] == pool.Settings["min_size"] {
		next["min_size"] = strconv.Itoa(size - size/2)
	}
	if next.number("min_size", 0) > next.number("size", 0) {
		return fail("Could not set: min_size")
	}
	pool.Settings = next
	return nil
}

func destroyCephPool(c *call, pool *Section) error {
	storages := c.state.storagesOnCephPool(pool.ID)
	for _, st := range storages {
		if len(st.Volumes) > 0 && !c.flag("force") {
			return fail("ceph pool '%s' still in use by storage '%s'", pool.ID, st.ID)
		}
	}
	c.state.Ceph.Pools.Remove(pool.ID)
	for _, st := range storages {
		if st.Volumes = nil; c.flag("remove_storages") {
			c.state.Storages = without(c.state.Storages, st)
		}
	}
	return nil
}
