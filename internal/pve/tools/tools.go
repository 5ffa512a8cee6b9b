// Package tools joins the hand-written tools: those that branch, or take several requests. Each is declared in
// overrides/tools with func, and is a method of the Set of one of the packages below this one.
//
// Two rules hold for every handler, and the tests beside this file check both on its source.
//
// It may run several times in one call: on made-up guests to try its arguments, as a dry run for a question, and
// for real. Only the last may have an effect, so it acts through its call alone, and keeps nothing anywhere else.
//
// It requests only the operations that its entry declares. The look-ups of package pve need no declaration.
package tools

import (
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/areas"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/jobs"
)

type (
	areaTools    = areas.Set
	insightTools = insight.Set
	jobTools     = jobs.Set
)

// Set has a method for each hand-written tool.
type Set struct {
	areaTools
	insightTools
	jobTools
}

var _ generated.Workflows = Set{}
