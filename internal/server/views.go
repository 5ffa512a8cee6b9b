package server

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/view"
)

// addViews serves the views of the tier's tools. Tools that share one add the same resource.
func (o offer) addViews(server *mcp.Server) {
	for _, definition := range o.runtime.Registry().Enabled(o.tier) {
		name := definition.View
		if name == "" {
			continue
		}
		meta := mcp.Meta{"ui": map[string]bool{"prefersBorder": true}}
		listing := &mcp.Resource{URI: tool.ViewURI(name), Name: name + "_view", Description: "A page that draws a tool's result. It holds no data.", MIMEType: view.MIMEType, Meta: meta}
		server.AddResource(listing, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			page, err := view.Page(name)
			if err != nil {
				return nil, err
			}
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: page, Meta: meta}}}, nil
		})
	}
}
