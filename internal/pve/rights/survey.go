package rights

import (
	"cmp"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Survey is the verdicts on many tools, turned round so that each cause stands once.
type Survey struct {
	// Tools names the tools of each status.
	Tools map[Status][]string
	// Gaps are sorted by privilege, then path. Each one's Purpose is kept beside the tool that it concerns.
	Gaps []SharedGap
	// Notes name the tool first.
	Notes []string
}

// SharedGap is a gap, and the tools that have it.
type SharedGap struct {
	Gap
	// Tools are names, each followed by the purpose in brackets if it has one.
	Tools []string
}

// Survey judges each of the tools.
func (h Holder) Survey(operations *catalog.Catalog, tools []*tool.Definition) Survey {
	survey := Survey{Tools: map[Status][]string{}}
	for _, definition := range tools {
		verdict := h.Tool(operations, definition)
		// A tool for another version of Proxmox lacks no privilege, so it only gets its note.
		if len(definition.Operations) == 0 || slices.ContainsFunc(definition.Operations, func(id string) bool { return operations.Find(id).In(h.Major) != nil }) {
			survey.Tools[verdict.Status] = append(survey.Tools[verdict.Status], definition.Name)
		}
		for _, note := range verdict.Notes {
			survey.Notes = append(survey.Notes, definition.Name+": "+note)
		}
		for _, gap := range verdict.Gaps {
			name := definition.Name
			if gap.Purpose != "" {
				name += " (" + gap.Purpose + ")"
			}
			gap.Purpose = ""
			index, found := slices.BinarySearchFunc(survey.Gaps, gap, func(known SharedGap, gap Gap) int {
				return cmp.Or(cmp.Compare(known.Privilege, gap.Privilege), cmp.Compare(known.Path, gap.Path))
			})
			if !found {
				survey.Gaps = slices.Insert(survey.Gaps, index, SharedGap{Gap: gap})
			}
			survey.Gaps[index].Tools = append(survey.Gaps[index].Tools, name)
		}
	}
	return survey
}
