package sim

import (
	"maps"
	"slices"
	"strings"
)

// Datacenter holds settings of the whole cluster. Several of them show their secrets to an auditor.
type Datacenter struct {
	Options Settings
	// Realms gets pam and pve from New where it is empty.
	Realms        Sections
	MetricServers Sections
	// Totem holds what differs from a new cluster's settings for corosync. An empty value takes a key away.
	Totem Settings
}

func (d *Datacenter) addBuiltinRealms() {
	d.Realms.Add("pam", Settings{"type": "pam", "comment": "Linux PAM standard authentication"})
	d.Realms.Add("pve", Settings{"type": "pve", "comment": "Proxmox VE authentication server"})
}

func datacenterRoutes() routes {
	all := routes{"GET /cluster/options": readOptions, "PUT /cluster/options": updateOptions}
	maps.Copy(all, realmRoutes())
	maps.Copy(all, metricServerRoutes())
	return all
}

func readOptions(c *call) (any, error) {
	options := object{"description": "", "mac_prefix": "BC:24:11"}
	maps.Copy(options, c.typed("PUT /cluster/options", c.state.Datacenter.Options))
	tags := map[string]bool{}
	for _, g := range c.state.Guests {
		for _, tag := range g.Config.list("tags") {
			tags[tag] = true
		}
	}
	options["allowed-tags"] = sortedKeys(tags)
	return options, nil
}

func updateOptions(c *call) (any, error) {
	c.state.Datacenter.Options = c.updated(c.state.Datacenter.Options)
	return nil, nil
}

// keepApart drops keys that Proxmox stores where no request reads them.
func keepApart(keys ...string) func(*call, *Section) error {
	return func(_ *call, section *Section) error {
		maps.DeleteFunc(section.Settings, func(key, _ string) bool { return slices.Contains(keys, key) })
		return nil
	}
}

func realmRoutes() routes {
	realms := sectionFile{
		path: "/access/domains", key: "realm", noun: "domain",
		sections: func(s *State) *Sections { return &s.Datacenter.Realms },
		prepare:  keepApart("password", "check-connection"),
		decorate: func(c *call, realm *Section, row object) bool {
			// The list needs no login, and so tells little. A single realm does not repeat its name.
			maps.DeleteFunc(row, func(key string, _ any) bool {
				if c.has("realm") {
					return key == "realm"
				}
				return !oneOf(key, "realm type comment default")
			})
			for part := range strings.SplitSeq(realm.Settings["tfa"], ",") {
				if kind, isType := strings.CutPrefix(part, "type="); isType && !c.has("realm") {
					row["tfa"] = kind
				}
			}
			return true
		},
	}
	return realms.routes(nil)
}

// metricServerRoutes differ from a sectionFile's usual ones in that the id is in the path of the POST too.
func metricServerRoutes() routes {
	const path = "/cluster/metrics/server"
	const one = path + "/{id}"
	servers := sectionFile{
		path: path, key: "id", noun: "metric server",
		sections: func(s *State) *Sections { return &s.Datacenter.MetricServers },
		prepare:  keepApart("token"),
	}
	return routes{
		"POST " + one:   servers.create,
		"PUT " + one:    servers.on(servers.update),
		"DELETE " + one: servers.on(servers.remove),
		"GET " + one:    servers.on(func(c *call, server *Section) (any, error) { return c.typed("POST "+one, server.Settings), nil }),
		"GET " + path: func(c *call) (any, error) {
			return each(c.state.Datacenter.MetricServers, func(server *Section) object {
				s := server.Settings
				return object{"id": server.ID, "type": s["type"], "server": s["server"], "port": s.number("port", 0), "disable": s.number("disable", 0)}
			}), nil
		},
	}
}
