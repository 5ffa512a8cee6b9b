// Package guestconf reads the settings of a VM or a container. It makes no request.
package guestconf

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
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
		line = strings.TrimSpace(line)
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

// Keys lists the keys of numbered families, such as net, in a stable order.
func (c Config) Keys(families ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(key string) bool {
		return !slices.Contains(families, strings.TrimRight(key, "0123456789"))
	})
}

// IsOn reads a boolean of a property string.
func IsOn(value string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(value))
}

// Property returns the value of any of the keys in a property string. The key "" stands for the bare value.
func Property(text string, keys ...string) string {
	for item := range strings.SplitSeq(text, ",") {
		key, value, named := strings.Cut(item, "=")
		if !named {
			key, value = "", item
		}
		if slices.Contains(keys, key) {
			return value
		}
	}
	return ""
}

// WithProperty sets a key of a property string, or removes it where value is empty. The rest, such as a MAC address, stays.
func WithProperty(text, key, value string) string {
	if Property(text, key) == value {
		return text
	}
	items := slices.DeleteFunc(strings.Split(text, ","), func(item string) bool { return item == "" || strings.HasPrefix(item, key+"=") })
	if value != "" {
		items = append(items, key+"="+value)
	}
	return strings.Join(items, ",")
}

// InFamily says whether a name is one of the families with a number, as net0 is of net.
func InFamily(name string, families ...string) bool {
	family := strings.TrimRight(name, "0123456789")
	return family != name && slices.Contains(families, family)
}
