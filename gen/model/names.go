package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

// The limits within which every known client takes a tool.
const (
	maxName         = 40
	maxArgumentName = 64
	maxDescription  = 1023
	nameRule        = "a letter and up to 39 more of a-z, 0-9 and _"
)

var snakeCase = regexp.MustCompile(`^[a-z][a-z0-9_]*$`).MatchString

// containersWord is the second half of a segment in which twins differ.
var containersWord = regexp.MustCompile(`\|[^/]*`)

func validName(name string) bool { return snakeCase(name) && len(name) <= maxName }

// words splits a name, and spells its initialisms in capitals.
func words(name string) []string {
	all := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_-./{} ", r) })
	for i, word := range all {
		switch word {
		case "acl", "api", "cidr", "cpu", "dns", "gc", "ha", "id", "ip", "iso", "mac", "ns", "os", "osd", "pbs", "rrd", "sdn", "ssh", "upid", "url", "vm", "vmid", "zfs":
			all[i] = strings.ToUpper(word)
		case "acls", "ids", "ips", "osds", "vms", "vmids":
			all[i] = strings.ToUpper(strings.TrimSuffix(word, "s")) + "s"
		}
	}
	return all
}

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// GoName turns with-local-disks into WithLocalDisks, and the family net[n] into NetN.
func GoName(name string) string {
	return strings.Join(list.Each(words(strings.Replace(name, "[n]", "_n", 1)), capitalize), "")
}

// title turns get_vm_status into "Get VM status".
func title(name string) string { return capitalize(strings.Join(words(name), " ")) }

// requestName names an operation's struct from its method and path alone, so that no other
// operation can change it. A placeholder makes the word before it singular; a final one that
// cannot is spelled out, as in GetStorageByStorage. A guest's paths lose their node.
func requestName(id string) string {
	method, path, _ := strings.Cut(id, " ")
	path = strings.Replace(path, overrides.GuestSegment, "guest", 1)
	path = containersWord.ReplaceAllString(path, "")
	path = strings.Replace(path, overrides.ScopeSegment, "scope", 1)
	for _, kind := range []string{"qemu", "lxc", "guest"} {
		if below, ok := strings.CutPrefix(path, "/nodes/{node}/"+kind+"/{vmid}"); ok {
			path = "/" + kind + below
		}
	}
	segments := strings.Split(path, "/")
	parts := []string{strings.ToLower(method)}
	for i, segment := range segments {
		last := len(parts) - 1
		switch {
		case !strings.HasPrefix(segment, "{"):
			parts = append(parts, segment)
		case singular(parts[last]) != parts[last]:
			parts[last] = singular(parts[last])
		case i == len(segments)-1:
			parts = append(parts, "by", segment)
		}
	}
	return GoName(strings.Join(parts, "_"))
}

func singular(word string) string {
	switch {
	case slices.Contains([]string{"alias", "dns", "fs", "mds", "status", "zfs"}, word):
		return word
	case strings.HasSuffix(word, "ses"):
		return strings.TrimSuffix(word, "es")
	}
	return strings.TrimSuffix(word, "s")
}
