// Package guestconf reads the settings of a VM or a container. It makes no request.
package guestconf

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Sizes in bytes.
const (
	MiB int64 = 1 << 20
	GiB int64 = 1 << 30
)

// Config holds a guest's settings in wire form.
type Config map[string]string

// Parse reads a configuration file, as a backup holds it. Snapshots are left out.
func Parse(text string) Config {
	config := Config{}
	for line := range strings.Lines(text) {
		line = strings.TrimRightFunc(line, unicode.IsSpace) // Proxmox takes no line that is indented.
		note, isNote := strings.CutPrefix(line, "#")
		switch key, value, isSetting := strings.Cut(line, ":"); {
		case strings.HasPrefix(line, "["):
			return config
		case strings.HasPrefix(note, "qmdump#"), strings.HasPrefix(note, "vzdump#"):
		case isNote:
			config["description"] += Unescape(note) + "\n"
		case isSetting:
			config[key] = strings.TrimSpace(value)
		}
	}
	return config
}

// FromJSON reads the settings as the API gives them. Anything but an object holds none.
func FromJSON(object gjson.Result) Config {
	config := Config{}
	for name, value := range object.Map() {
		config[name] = value.String()
	}
	return config
}

// UnmarshalJSON is FromJSON, and fails on anything but an object or null.
func (c *Config) UnmarshalJSON(object []byte) error {
	*c = FromJSON(gjson.ParseBytes(object))
	_, err := client.Decode[struct{}](object)
	return err
}

// FromParams takes the first value of each parameter.
func FromParams(params url.Values) Config {
	config := Config{}
	for name := range params {
		config[name] = params.Get(name)
	}
	return config
}

// Unescape undoes the percent-encoding of notes and SSH keys. Other text is returned as it is.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Name is a VM's name or a container's host name.
func (c Config) Name() string { return cmp.Or(c["name"], c["hostname"]) }

// Memory is in bytes.
func (c Config) Memory() int64 {
	const proxmoxDefault = 512
	mebibytes, _ := strconv.ParseInt(Property(c["memory"], "", "current"), 10, 64)
	return cmp.Or(mebibytes, proxmoxDefault) * MiB
}

// VCPUs is how many threads a node must have to start a VM. It is zero for a container, which starts anywhere.
func (c Config) VCPUs() int {
	if c["rootfs"] != "" {
		return 0
	}
	cores, _ := strconv.Atoi(c["cores"])
	sockets, _ := strconv.Atoi(cmp.Or(c["sockets"], c["smp"]))
	return max(cores, 1) * max(sockets, 1)
}

// HasAgent says that a VM has a channel for the guest agent. Whether one is installed is another matter.
func (c Config) HasAgent() bool { return IsOn(Property(c["agent"], "", "enabled")) }

// Keys lists the keys of numbered families, such as net, in the order of their names and numbers.
func (c Config) Keys(families ...string) []string {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(c), shape.CompareNames), func(key string) bool {
		return !slices.Contains(families, strings.TrimRight(key, "0123456789"))
	})
}

// InFamily says whether a name is one of the families with a number, as net0 is of net.
func InFamily(name string, families ...string) bool {
	family := strings.TrimRight(name, "0123456789")
	return family != name && slices.Contains(families, family)
}
