package model

import (
	"slices"
	"strings"
)

// The limits within which every known client takes a tool.
const (
	maxName         = 40
	maxArgumentName = 64
	maxDescription  = 1023
	nameRule        = "a letter and up to 39 more of a-z, 0-9 and _"
)

const lowerCase = "abcdefghijklmnopqrstuvwxyz"

func validName(name string) bool { return snakeCase(name) && len(name) <= maxName }

func snakeCase(name string) bool {
	return name != "" && strings.Contains(lowerCase, name[:1]) && strings.Trim(name, lowerCase+"0123456789_") == ""
}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_-./{} ", r) })
}

// initialism returns the spelling of a word that is not written in lower case, or "".
func initialism(word string) string {
	switch word {
	case "acl", "api", "cidr", "cpu", "dns", "ha", "id", "ip", "iso", "mac", "os", "osd", "rrd", "sdn", "ssh", "upid", "url", "vm", "vmid", "zfs":
		return strings.ToUpper(word)
	case "acls", "ids", "ips", "osds", "vms", "vmids":
		return strings.ToUpper(strings.TrimSuffix(word, "s")) + "s"
	}
	return ""
}

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// goName turns with-local-disks into WithLocalDisks, and the family net[n] into NetN.
func goName(name string) string {
	var text strings.Builder
	for _, word := range words(strings.Replace(name, "[n]", "_n", 1)) {
		if spelling := initialism(word); spelling != "" {
			word = spelling
		}
		text.WriteString(capitalize(word))
	}
	return text.String()
}

// title turns get_vm_status into "Get VM status".
func title(name string) string {
	parts := words(name)
	for i, word := range parts {
		if spelling := initialism(word); spelling != "" {
			parts[i] = spelling
		}
	}
	return capitalize(strings.Join(parts, " "))
}

// requestName names an operation's struct from its method and path alone, so that no other
// operation can change it. A placeholder makes the word before it singular; a final one that
// cannot is spelled out, as in GetStorageByStorage. A guest's paths lose their node.
func requestName(id string) string {
	method, path, _ := strings.Cut(id, " ")
	path = strings.Replace(path, guestSegment, "guest", 1)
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
	return goName(strings.Join(parts, "_"))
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
