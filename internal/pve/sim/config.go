package sim

import (
	"maps"
	"slices"
)

const passwordMask = "**********"

func configRoutes() routes {
	return routes{
		"GET " + guestPath + "/config":      onGuest(readConfig),
		"GET " + guestPath + "/pending":     onGuest(listPending),
		"PUT " + guestPath + "/config":      onGuest(updateConfig),
		"POST " + vmPath + "/config":        onGuest(updateConfigInTask),
		"PUT " + vmPath + "/unlink":         onGuest(unlinkDisks),
		"GET " + vmPath + "/cloudinit":      onGuest(listCloudInit),
		"PUT " + vmPath + "/cloudinit":      onGuest(regenerateCloudInit),
		"GET " + vmPath + "/cloudinit/dump": onGuest(dumpCloudInit),
	}
}

// configWriter is the operation whose parameters are the keys of the guest's configuration.
func (g *Guest) configWriter() string {
	return "PUT " + pick(g.Type, vmPath, containerPath) + "/config"
}

func maskPassword(config object) object {
	if config["cipassword"] != nil {
		config["cipassword"] = passwordMask
	}
	return config
}

func readConfig(c *call, g *Guest) (any, error) {
	settings := maps.Clone(g.Config)
	if !c.flag("current") {
		maps.Copy(settings, g.Pending)
		maps.DeleteFunc(settings, func(key, _ string) bool { return slices.Contains(g.PendingDelete, key) })
	}
	config := c.typed(g.configWriter(), settings)
	if c.has("snapshot") {
		snapshot, err := g.existingSnapshot(c.text("snapshot"))
		if err != nil {
			return nil, err
		}
		config = c.snapshotConfig(g, snapshot)
	}
	config["digest"] = g.digest()
	if g.RawLXC != nil {
		config["lxc"] = g.RawLXC
	}
	return maskPassword(config), nil
}

func listPending(c *call, g *Guest) (any, error) {
	current, pending := maskPassword(c.typed(g.configWriter(), g.Config)), c.typed(g.configWriter(), g.Pending)
	current["digest"] = g.digest()
	if pending["cipassword"] != nil {
		pending["cipassword"] = passwordMask + " "
	}
	var rows []object
	for _, key := range sortedKeys(current, pending) {
		row := object{"key": key}
		setIf(row, "value", current[key])
		setIf(row, "pending", pending[key])
		setIf(row, "delete", bit(slices.Contains(g.PendingDelete, key)))
		rows = append(rows, row)
	}
	return rows, nil
}
