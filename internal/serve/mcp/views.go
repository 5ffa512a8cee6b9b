package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// How the extension MCP Apps is announced, and how it marks a resource as a view.
const (
	viewExtension = "io.modelcontextprotocol/ui"
	viewType      = "text/html;profile=mcp-app"
)

// addViews serves the views of the tier's tools. Tools that share one add the same resource.
func (o offer) addViews(server *sdk.Server) {
	for _, definition := range o.runtime.Registry().Enabled(o.tier) {
		name := definition.View
		if name == "" {
			continue
		}
		meta := sdk.Meta{"ui": map[string]bool{"prefersBorder": true}}
		listing := &sdk.Resource{URI: tool.ViewURI(name), Name: name + "_view", Description: "A page that draws a tool's result. It holds no data.", MIMEType: viewType, Meta: meta}
		server.AddResource(listing, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			page, err := o.View(name)
			if err != nil {
				return nil, err
			}
			return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: page, Meta: meta}}}, nil
		})
	}
}
