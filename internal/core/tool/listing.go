package tool

import (
	jsonv1 "encoding/json"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ViewURI is the address of the MCP Apps resource for a view.
func ViewURI(view string) string { return "ui://proxmox-mcp/" + view }

// Listing is the tool as tools/list shows it. With several clusters it gains the argument cluster.
func (d *Definition) Listing(clusters []string) *mcp.Tool {
	listing := &mcp.Tool{
		Name:        d.Name,
		Title:       d.Title,
		Description: d.Description,
		InputSchema: jsonv1.RawMessage(d.schemaFor(clusters)),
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
	cluster := d.clusterArgument(clusters)
	var schema struct {
		Type       string         `json:"type"`
		Properties jsontext.Value `json:"properties"`
		Required   []string       `json:"required,omitempty"`
	}
	_ = json.Unmarshal([]byte(d.Schema), &schema) // The generator wrote it.
	if !d.Hints.ReadOnly {
		cluster.Description, schema.Required = "Cluster to change.", append(schema.Required, ArgCluster)
	}
	first := []shape.Member{{Name: ArgCluster, Value: string(encode(cluster))}}
	schema.Properties = jsontext.Value(shape.ObjectOf(shape.AppendMembers(first, string(schema.Properties))...))
	return string(encode(schema))
}

func (d *Definition) clusterArgument(clusters []string) *property {
	argument := &property{Type: "string", Enum: clusters, Description: "Default: " + clusters[0] + "."}
	if d.AllClusters {
		argument.Enum, argument.Description = append(slices.Clip(clusters), EveryCluster), argument.Description+" * answers for all."
	}
	return argument
}
