package tool

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// ViewURI is the address of the MCP Apps resource for a view.
func ViewURI(view string) string { return "ui://proxmox-mcp/" + view }

// Listing is the tool as tools/list shows it. With several clusters it gains the argument cluster.
func (d *Definition) Listing(clusters []string) *mcp.Tool {
	listing := &mcp.Tool{
		Name:        d.Name,
		Title:       d.Title,
		Description: d.Description,
		InputSchema: json.RawMessage(d.schemaFor(clusters)),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    d.Hints.ReadOnly,
			DestructiveHint: &d.Hints.Destructive,
			IdempotentHint:  d.Hints.Idempotent,
			OpenWorldHint:   new(true),
		},
	}
	if d.View != "" {
		listing.Meta = mcp.Meta{"ui": map[string]string{"resourceUri": ViewURI(d.View)}}
	}
	return listing
}

func (d *Definition) schemaFor(clusters []string) string {
	if len(clusters) < 2 {
		return d.Schema
	}
	schema := gjson.Parse(d.Schema)
	var properties, required []string
	for name, property := range schema.Get("properties").ForEach {
		properties = append(properties, name.Raw+":"+property.Raw)
	}
	for _, name := range schema.Get("required").Array() {
		required = append(required, name.Str)
	}
	cluster := property{Type: "string", Enum: clusters, Description: "Default: " + clusters[0] + "."}
	if !d.Hints.ReadOnly {
		cluster.Description, required = "Cluster to change.", append(required, ArgCluster)
	}
	properties = slices.Insert(properties, 0, `"`+ArgCluster+`":`+string(encode(cluster)))
	text := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if len(required) > 0 {
		text += `,"required":` + string(encode(required))
	}
	return text + "}"
}
