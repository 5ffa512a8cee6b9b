// Package tools holds the hand-written tools: those that branch, or join several requests.
// Each is declared in overrides, and reaches Proxmox through the generated operations.
package tools

import "github.com/proxmox-mcp/proxmox-mcp/generated"

// Set has a method for each tool that names a func in overrides.
type Set struct{}

var _ generated.Workflows = Set{}
