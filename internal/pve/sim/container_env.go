package sim

// guardingEnv refuses to show the settings of a container with env to a caller who may not change them.
// Proxmox means to leave out that one key, and fails the whole request instead.
func guardingEnv(read handler) handler {
	return onGuest(func(c *call, g *Guest) (any, error) {
		if err := c.requireIf(g.Config["env"] != "", g.aclPath(), "VM.Config.Options"); err != nil {
			return nil, err
		}
		return read(c)
	})
}
