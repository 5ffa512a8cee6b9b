package sim

import (
	"maps"
	"slices"
)

const passwordMask = "**********"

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

// checkEnvReadable refuses to show the settings of a container with env to a caller who may not change them.
// Proxmox means to leave out that one key, and fails the whole request instead.
func (c *call) checkEnvReadable(g *Guest) error {
	return c.requireIf(g.Type == LXC && g.Config["env"] != "", g.aclPath(), "VM.Config.Options")
}

func readConfig(c *call, g *Guest) (any, error) {
	if err := c.checkEnvReadable(g); err != nil {
		return nil, err
	}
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
	return rows, c.checkEnvReadable(g)
}
