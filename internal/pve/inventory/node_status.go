package inventory

import (
	"context"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// NodeStatus is what a node runs, and on what. It is zero where it was not read.
type NodeStatus struct {
	// Manager is pve-manager/VERSION/COMMIT, and System is Linux RELEASE BUILD.
	Manager client.Text `json:"pveversion"`
	System  client.Text `json:"kversion"`
	Uptime  client.Int  `json:"uptime"`
	Root    struct {
		Available *client.Int `json:"avail"`
	} `json:"rootfs"`
	CPU struct {
		Model   client.Text `json:"model"`
		Flags   client.Text `json:"flags"`
		Sockets client.Int  `json:"sockets"`
	} `json:"cpuinfo"`
	Boot struct {
		Mode client.Text `json:"mode"`
	} `json:"boot-info"`
}

// Version is that of pve-manager, such as 9.2.11.
func (s NodeStatus) Version() string { return secondOf(string(s.Manager), "/") }

// Kernel is the release of the running one.
func (s NodeStatus) Kernel() string { return secondOf(string(s.System), " ") }

func secondOf(text, separator string) string {
	_, rest, _ := strings.Cut(text, separator)
	second, _, _ := strings.Cut(rest, separator)
	return second
}

// ReadNodeStatus requests GET /nodes/{node}/status.
func (s *Survey) ReadNodeStatus(ctx context.Context, node string) NodeStatus {
	status, _ := AskChecked(ctx, s, "release and hardware", node, ops.GetNodeStatus{Node: node}, func(status NodeStatus) bool {
		return status.Version() != "" && status.Kernel() != "" && status.CPU.Model != "" && status.Root.Available != nil
	})
	return status
}
