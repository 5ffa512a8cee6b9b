package sim

import (
	"fmt"
	"strings"
)

func isCloudInitKey(key string) bool {
	return inFamily(key, "ipconfig") || oneOf(key, "cicustom cipassword citype ciupgrade ciuser nameserver searchdomain sshkeys")
}

// noteCloudInitChange remembers what a running VM's drive holds of a key that is about to get a value, or "" to go.
func (g *Guest) noteCloudInitChange(key, value string) {
	if g.Type != QEMU || !g.running() || !isCloudInitKey(key) {
		return
	}
	if _, noted := g.cloudInitDrive[key]; !noted {
		put(&g.cloudInitDrive, key, g.Config[key])
	}
	if g.cloudInitDrive[key] == value {
		delete(g.cloudInitDrive, key)
	}
}

// listCloudInit gives the drive's values, and as pending those that wait for it to be generated anew.
func listCloudInit(c *call, g *Guest) (any, error) {
	config, onDrive := maskPassword(c.typed(g.configWriter(), g.Config)), maskPassword(c.typed(g.configWriter(), g.cloudInitDrive))
	var rows []object
	for _, key := range sortedKeys(config, onDrive) {
		switch old, changed := g.cloudInitDrive[key]; {
		case !isCloudInitKey(key):
		case !changed:
			rows = append(rows, object{"key": key, "value": config[key]})
		case g.Config[key] == "":
			rows = append(rows, object{"key": key, "delete": 1})
		case old == "":
			rows = append(rows, object{"key": key, "pending": config[key]})
		default:
			rows = append(rows, object{"key": key, "value": onDrive[key], "pending": config[key]})
		}
	}
	return rows, nil
}

func regenerateCloudInit(c *call, g *Guest) (any, error) {
	err := c.checkWritable(g)
	if err == nil {
		g.cloudInitDrive = nil
	}
	return nil, err
}

func dumpCloudInit(c *call, g *Guest) (any, error) {
	switch c.text("type") {
	case "meta":
		return "instance-id: " + g.digest() + "\n", nil
	case "network":
		return "version: 1\nconfig:\n    - type: physical\n      name: eth0\n      address: '" + property(g.Config["ipconfig0"], "ip") + "'\n", nil
	}
	text := fmt.Sprintf("#cloud-config\nhostname: %s\nmanage_etc_hosts: true\nfqdn: %[1]s\n", g.Name())
	if user := g.Config["ciuser"]; user != "" {
		text += "user: " + user + "\n"
	}
	if password := g.Config["cipassword"]; password != "" {
		if !c.may(g.aclPath(), "VM.Config.Cloudinit") {
			password = passwordMask
		}
		text += "password: " + password + "\n"
	}
	if keys := g.Config["sshkeys"]; keys != "" {
		text += "ssh_authorized_keys:\n  - " + strings.ReplaceAll(strings.TrimSpace(unescape(keys)), "\n", "\n  - ") + "\n"
	}
	return text + "chpasswd:\n  expire: False\nusers:\n  - default\npackage_upgrade: true\n", nil
}
