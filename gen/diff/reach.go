package diff

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// toolsReached names the tools whose calls a change of the operation can alter. The generic ones reach all, and are left out.
func (r recorder) toolsReached(rule Rule) []string {
	param, _, _ := strings.Cut(surface.ReviewedAs(r.layout.input), ".")
	// What Proxmox assumes or demands concerns those who do not send the parameter, too.
	everyCall := param == "" || r.layout.member || strings.Contains(r.subject, "{"+param+"}") ||
		slices.Contains([]Rule{inputRequired, writeRequestChanged, readRequestChanged}, rule)
	return slices.DeleteFunc(keysOf(r.after.Tools), func(name string) bool {
		t := r.after.Tools[name]
		_, uses := t.Operations[r.subject]
		return !uses || !everyCall && !sends(t, param)
	})
}

// sends says whether a tool's entry shows a way to send a parameter. What a func adds of its own accord is unknown here.
func sends(t surface.Tool, param string) bool {
	family := catalog.Pattern(strings.Replace(param, apispec.FamilySuffix, "#", 1))
	return slices.ContainsFunc(keysOf(t.Fixed), family.Matches) || slices.ContainsFunc(keysOf(t.Arguments), func(name string) bool {
		return name == tool.ArgParams || family.Matches(name) || slices.ContainsFunc(strings.Split(renames(t, name), overrides.TwinBar), family.Matches)
	})
}
