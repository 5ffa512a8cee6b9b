package guestconf

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// AddTags returns a tags setting with those added that it lacks. Case is ignored, as Proxmox does by default.
func AddTags(setting string, tags []string) (_ string, changed bool) {
	held := apispec.SplitList(setting)
	for _, tag := range tags {
		if !hasTag(held, tag) {
			held, changed = append(held, tag), true
		}
	}
	return strings.Join(held, ";"), changed
}

// RemoveTags returns a tags setting without these.
func RemoveTags(setting string, tags []string) (_ string, changed bool) {
	held := apispec.SplitList(setting)
	kept := slices.DeleteFunc(slices.Clone(held), func(tag string) bool { return hasTag(tags, tag) })
	return strings.Join(kept, ";"), len(kept) < len(held)
}

func hasTag(tags []string, tag string) bool {
	return slices.ContainsFunc(tags, func(held string) bool { return strings.EqualFold(held, tag) })
}
