package tool

import (
	"cmp"
	jsonv1 "encoding/json"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ViewURI is the address of the MCP Apps resource for a view.
func ViewURI(view string) string { return "ui://proxmox-mcp/" + view }

// Listing is the tool as tools/list shows it where there are only clusters.
func (d *Definition) Listing(clusters []string) *mcp.Tool { return new(Registry).Listing(d, clusters) }

// Listing is a tool as tools/list shows it. It gains the arguments that choose among several clusters, products or servers.
func (r *Registry) Listing(d *Definition, clusters []string) *mcp.Tool {
	listing := &mcp.Tool{
		Name:        d.Name,
		Title:       d.Title,
		Description: d.Description,
		InputSchema: jsonv1.RawMessage(listedSchema(d.Schema, r.choosers(d, clusters))),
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

// chooser is an argument that says where a call goes. The settings decide its values, so no generated schema has it.
type chooser struct {
	name     string
	property *property
	required bool
}

// choosers lists those that a tool takes.
func (r *Registry) choosers(d *Definition, clusters []string) []chooser {
	var all []chooser
	if d.Product == "" && (len(clusters) > 1 || d.AllClusters) {
		cluster := serverChooser(ArgCluster, clusters)
		switch cluster.property.Description = "Default: " + cmp.Or(clusters...) + "."; {
		case !d.Hints.ReadOnly:
			cluster.property.Description, cluster.required = "Cluster to change.", true
		case d.AllClusters:
			cluster.property.Enum = append(slices.Clip(clusters), EveryCluster)
			cluster.property.Description += " * answers for all."
		}
		all = append(all, cluster)
	}
	companions := r.answering(d)
	if d.Generic && len(companions) > 0 {
		all = append(all, productChooser(companions))
	}
	if own := r.companion(d.Product); own != nil {
		companions = append(companions, own)
	}
	for _, companion := range companions {
		server := serverChooser(companion.Argument, companion.Servers)
		server.property.Description = "Which " + companion.Dialect.Whole + "."
		server.required = d.Product != "" && !d.Hints.ReadOnly && len(companion.Servers) > 1
		all = append(all, server)
	}
	return all
}

func serverChooser(name string, servers []string) chooser {
	return chooser{name: name, property: &property{Type: "string", Enum: servers, unlisted: len(servers) < 2}}
}

func productChooser(companions []*Companion) chooser {
	product := &property{Type: "string", Enum: []string{companions[0].Otherwise}, unlisted: true}
	for _, companion := range companions {
		product.Enum, product.unlisted = append(product.Enum, companion.Name), product.unlisted && len(companion.Servers) == 0
		product.Description += companion.Name + " is " + companion.Dialect.Product + ". "
	}
	product.Description += "Default: " + product.Enum[0] + "."
	return chooser{name: ArgProduct, property: product}
}

func listedSchema(generated string, choosers []chooser) string {
	choosers = slices.DeleteFunc(choosers, func(c chooser) bool { return c.property.unlisted })
	if len(choosers) == 0 {
		return generated
	}
	var schema struct {
		Type       string         `json:"type"`
		Properties jsontext.Value `json:"properties"`
		Required   []string       `json:"required,omitempty"`
	}
	_ = json.Unmarshal([]byte(generated), &schema) // The generator wrote it.
	var first []shape.Member
	for _, c := range choosers {
		if first = append(first, shape.Member{Name: c.name, Value: string(encode(c.property))}); c.required {
			schema.Required = append(schema.Required, c.name)
		}
	}
	schema.Properties = jsontext.Value(shape.ObjectOf(shape.AppendMembers(first, string(schema.Properties))...))
	return string(encode(schema))
}
