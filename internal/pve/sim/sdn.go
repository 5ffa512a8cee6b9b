package sim

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// SDN is the software-defined network, as it has been edited and as the nodes run it.
type SDN struct{ Edited, Running SDNConfig }

// SDNConfig is one state of the SDN. A subnet is named ZONE-10.0.0.0-24, and has its vnet among its settings.
type SDNConfig struct{ Zones, Vnets, Subnets Sections }

// Apply makes the edited state the running one.
func (s *SDN) Apply() { s.Running = s.Edited.clone() }

func (s SDNConfig) clone() SDNConfig {
	copyOf := func(sections Sections) (copied Sections) {
		for _, section := range sections {
			copied.Add(section.ID, maps.Clone(section.Settings))
		}
		return copied
	}
	return SDNConfig{copyOf(s.Zones), copyOf(s.Vnets), copyOf(s.Subnets)}
}

// sdnFile is a sectionFile that also has a running state.
type sdnFile struct {
	sectionFile
	part func(*SDNConfig) *Sections
	// inUse, if set, says why a section cannot be deleted.
	inUse func(*call, *Section) error
}

func sdnRoutes() routes {
	zones := sdnFile{
		sectionFile: sectionFile{path: "/cluster/sdn/zones", key: "zone", noun: "sdn zone object", prepare: prepareZone},
		part:        func(config *SDNConfig) *Sections { return &config.Zones },
		inUse: func(c *call, zone *Section) error {
			if vnet := sectionWith(c.state.SDN.Edited.Vnets, "zone", zone.ID); vnet != nil {
				return fail("delete sdn zone object failed: zone %s is used by vnet %s", zone.ID, vnet.ID)
			}
			return nil
		},
	}
	vnets := sdnFile{
		sectionFile: sectionFile{path: "/cluster/sdn/vnets", key: "vnet", noun: "sdn vnet object", prepare: prepareVnet},
		part:        func(config *SDNConfig) *Sections { return &config.Vnets },
		inUse: func(c *call, vnet *Section) error {
			if sectionWith(c.state.SDN.Edited.Subnets, "vnet", vnet.ID) != nil {
				return badParam("vnet", "Can't delete vnet if subnets exists")
			}
			return nil
		},
	}
	subnets := sdnFile{
		sectionFile: sectionFile{path: "/cluster/sdn/vnets/{vnet}/subnets", key: "subnet", noun: "sdn subnet object", prepare: prepareSubnet, decorate: decorateSubnet},
		part:        func(config *SDNConfig) *Sections { return &config.Subnets },
	}
	all := routes{
		"PUT /cluster/sdn": applySDN,
		"POST /cluster/sdn/rollback": func(c *call) (any, error) {
			c.state.SDN.Edited = c.state.SDN.Running.clone()
			return nil, nil
		},
	}
	for _, file := range []sdnFile{zones, vnets, subnets} {
		file.sections = func(s *State) *Sections { return file.part(&s.SDN.Edited) }
		maps.Copy(all, file.routes(routes{"GET " + file.path: file.listByState, "DELETE " + file.path + "/{" + file.key + "}": file.on(file.removeUnused)}))
	}
	for id, handle := range all {
		if strings.Contains(id, "{vnet}") {
			all[id] = onVnet(handle)
		}
	}
	return all
}

// onVnet checks the rights on the vnet in the path, which the schema leaves to the handler.
func onVnet(handle handler) handler {
	return func(c *call) (any, error) {
		vnet := c.state.SDN.Edited.Vnets.Find(c.text("vnet"))
		if vnet == nil {
			return nil, fail("sdn vnet '%s' does not exist", c.text("vnet"))
		}
		privileges := either(c.op.Method == http.MethodGet, []string{"SDN.Audit", "SDN.Allocate"}, []string{"SDN.Allocate"})
		if err := c.require("/sdn/zones/"+vnet.Settings["zone"]+"/"+vnet.ID, privileges...); err != nil {
			return nil, err
		}
		return handle(c)
	}
}

func sectionWith(sections Sections, key, value string) *Section {
	return find(sections, func(section *Section) bool { return section.Settings[key] == value })
}

func (f sdnFile) removeUnused(c *call, section *Section) (any, error) {
	if f.inUse != nil {
		if err := f.inUse(c, section); err != nil {
			return nil, err
		}
	}
	return f.remove(c, section)
}

func (f sdnFile) listByState(c *call) (any, error) {
	switch {
	case c.flag("running"):
		f.sections = func(s *State) *Sections { return f.part(&s.SDN.Running) }
	case c.flag("pending"):
		return f.listPending(c), nil
	}
	return f.list(c)
}

// listPending shows the running values, and under pending those that an apply would change.
func (f sdnFile) listPending(c *call) []object {
	running, edited := *f.part(&c.state.SDN.Running), *f.sections(c.state)
	rows := []object{}
	for _, id := range sectionIDs(running, edited) {
		old, next := running.Find(id), edited.Find(id)
		state, pending := "changed", object{}
		switch {
		case next == nil:
			state, next = "deleted", old
		case old == nil:
			state, old = "new", &Section{ID: id, Settings: maps.Clone(next.Settings)}
			maps.DeleteFunc(old.Settings, func(key, _ string) bool { return key != "type" && key != "vnet" })
		}
		for key := range old.Settings {
			pending[key] = "deleted"
		}
		maps.Copy(pending, c.typed("POST "+f.path, next.Settings))
		maps.DeleteFunc(pending, func(key string, _ any) bool { return old.Settings[key] == next.Settings[key] })
		row, listed := f.row(c, old, edited.digest())
		if state != "changed" || len(pending) > 0 {
			row["state"], row["pending"] = state, pending
		}
		if listed {
			rows = append(rows, row)
		}
	}
	return rows
}

func prepareZone(_ *call, zone *Section) error {
	return failIf(oneOf(zone.Settings["type"], "vlan qinq") && zone.Settings["bridge"] == "", "missing value for required option 'bridge'")
}

func prepareVnet(c *call, vnet *Section) error {
	vnet.Settings["type"] = "vnet"
	zone := c.state.SDN.Edited.Zones.Find(vnet.Settings["zone"])
	switch tagged := vnet.Settings["tag"] != ""; {
	case zone == nil:
		return fail("create sdn vnet object failed: cannot lookup undefined type!")
	case zone.Settings["type"] == "simple" && tagged:
		return badParam("tag", "vlan tag is not allowed on simple zone")
	case zone.Settings["type"] == "vlan" && !tagged:
		return badParam("tag", "missing vlan tag")
	}
	return nil
}

func prepareSubnet(c *call, subnet *Section) error {
	vnet := c.state.SDN.Edited.Vnets.Find(c.text("vnet"))
	if address, length, isNew := strings.Cut(subnet.ID, "/"); isNew {
		subnet.ID = vnet.Settings["zone"] + "-" + address + "-" + length
	}
	subnet.Settings["vnet"] = vnet.ID
	return nil
}

// decorateSubnet also turns the DHCP ranges, which are written as strings, into objects.
func decorateSubnet(c *call, subnet *Section, row object) bool {
	zone, network, _ := strings.Cut(subnet.ID, "-")
	address, length, _ := strings.Cut(network, "-")
	row["id"], row["zone"], row["network"], row["mask"], row["cidr"] = subnet.ID, zone, address, length, address+"/"+length
	if written, ok := row["dhcp-range"].([]string); ok {
		row["dhcp-range"] = each(written, properties)
	}
	return subnet.Settings["vnet"] == c.text("vnet")
}

// applySDN commits at once. Its task reloads each node's network, which takes in the node's own pending changes.
func applySDN(c *call) (any, error) {
	c.state.SDN.Apply()
	return c.startTask(job{kind: "reloadnetworkall", finish: func(t *Task) error {
		for _, n := range c.state.Nodes {
			t.logf("%s: reloading network config", n.Name)
			relayed, exitCode := either(n == c.node, "", "proxy handler failed: "), 2
			switch {
			case n.Offline:
				t.logf("%sssh: connect to host %s port 22: Connection refused", relayed, n.IP)
				exitCode = 255
			case n.NoIfupdown2:
				t.logf("%s%s", relayed, needsIfupdown2)
			default:
				n.reloadNetwork()
				c.state.AddTask(Task{Node: n.Name, Type: "srvreload", ID: "networking", Started: c.now, Exit: exitOK})
				continue
			}
			t.logf("command 'pvesh set /nodes/%s/network --regenerate-frr 0' failed: exit code %d", n.Name, exitCode)
		}
		return nil
	}})
}

// vnetsOn lists the applied vnets whose zone reaches a node.
func (s *State) vnetsOn(node string) Sections {
	return slices.DeleteFunc(slices.Clone(s.SDN.Running.Vnets), func(vnet *Section) bool {
		zone := s.SDN.Running.Zones.Find(vnet.Settings["zone"])
		return zone == nil || zone.Settings["nodes"] != "" && !slices.Contains(zone.Settings.list("nodes"), node)
	})
}
