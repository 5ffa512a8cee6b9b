package guestconf

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Retag returns a tags setting with tags added and removed, and which of them that concerned. Case is ignored, as Proxmox usually lowers it.
func Retag(setting string, add, remove []string) (_ string, added, removed []string) {
	var tags []string
	for _, tag := range apispec.SplitList(setting) {
		if HasTag(remove, tag) {
			removed = append(removed, tag)
		} else {
			tags = append(tags, tag)
		}
	}
	for _, tag := range add {
		if !HasTag(tags, tag) {
			tags, added = append(tags, tag), append(added, tag)
		}
	}
	return strings.Join(tags, ";"), added, removed
}

// HasTag ignores case.
func HasTag(tags []string, tag string) bool {
	return slices.ContainsFunc(tags, func(held string) bool { return strings.EqualFold(held, tag) })
}
