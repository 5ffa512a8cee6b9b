package diff

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// ToolList is the size of tools/list under one choice of settings, before and after.
type ToolList struct {
	// Toolsets is "default" or "everything".
	Toolsets string       `json:"toolsets"`
	Level    catalog.Tier `json:"level"`
	Old      Size         `json:"old"`
	New      Size         `json:"new"`
}

// Size counts tools, and the bytes of the compact JSON array that lists them for one cluster.
type Size struct {
	Tools int `json:"tools"`
	Bytes int `json:"bytes"`
}

func toolLists(before, after *surface.Surface) []ToolList {
	var lists []ToolList
	for _, toolsets := range []string{"default", "everything"} {
		all := toolsets == "everything"
		for _, tier := range catalog.Tiers {
			lists = append(lists, ToolList{Toolsets: toolsets, Level: tier, Old: sizeOf(before, all, tier), New: sizeOf(after, all, tier)})
		}
	}
	return lists
}

func sizeOf(s *surface.Surface, allToolsets bool, tier catalog.Tier) Size {
	var size Size
	for _, tool := range s.Tools {
		on := allToolsets || slices.ContainsFunc(tool.Toolsets, func(name string) bool { return s.Toolsets[name].Default })
		if on && tool.Tier <= tier {
			size.Tools++
			size.Bytes += tool.ListingBytes
		}
	}
	size.Bytes += len("[]") + max(size.Tools-1, 0)*len(",")
	return size
}
