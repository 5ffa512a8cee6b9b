package mcp

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const jsonType = "application/json"

// resourceKind is a family of resources. The variables of its path are arguments of its readers' tools.
type resourceKind struct {
	name, title, description, path string
	readers                        []reader
}

func resourceKinds() []resourceKind {
	return []resourceKind{
		{
			name: "node", title: "Node", path: "nodes/{node}",
			description: "A node's load, memory and disk use.",
			readers:     []reader{{tools: []string{"get_node_status"}}, {tools: []string{"node_stats"}}},
		},
		{
			name: "guest_config", title: "Guest settings", path: "guests/{vmid}/config",
			description: "A VM's or container's settings, by its id or name.",
			readers:     []reader{{tools: []string{"vm_config"}}, {tools: []string{"get_vm_config", "get_container_config"}}},
		},
		{
			// Without the plus, the colons of a UPID would match only if escaped.
			name: "task_log", title: "Task log", path: "tasks/{+upid}/log",
			description: "The last 200 lines of a task's log.",
			readers:     []reader{{tools: []string{"get_task_log"}, fixed: arguments{"tail": 200}}},
		},
	}
}

func (o offer) templateOf(kind resourceKind) string {
	if o.severalClusters() {
		return "proxmox://clusters/{cluster}/" + kind.path
	}
	return "proxmox://" + kind.path
}

func (o offer) addResources(server *sdk.Server) {
	o.addClusters(server)
	o.addViews(server)
	for _, kind := range resourceKinds() {
		source, ok := o.choose(kind.readers)
		if !ok {
			continue
		}
		template := uritemplate.MustNew(o.templateOf(kind))
		listing := &sdk.ResourceTemplate{URITemplate: template.Raw(), Name: kind.name, Title: kind.title, Description: kind.description, MIMEType: jsonType}
		server.AddResourceTemplate(listing, func(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			values, named := template.Match(request.Params.URI), arguments{}
			for _, name := range template.Varnames() {
				value := strings.TrimSpace(values.Get(name).String())
				if value == "" || value == "null" { // A tool would take these as no value, and read something else.
					return nil, o.notFound(request.Params.URI, "it names no "+name)
				}
				named[name] = value
			}
			return o.read(ctx, request.Params.URI, source, named)
		})
	}
}

func (o offer) addClusters(server *sdk.Server) {
	source, ok := o.choose([]reader{{tools: []string{"get_cluster_resources"}}, {tools: []string{"cluster_status"}}})
	if !ok {
		return
	}
	for _, cluster := range o.runtime.Clusters() {
		listing := &sdk.Resource{URI: "proxmox://cluster", Name: "cluster", Title: "Cluster", Description: "The cluster's nodes and guests, with their state.", MIMEType: jsonType}
		named := arguments{}
		if o.severalClusters() {
			listing.URI, listing.Name, listing.Title = "proxmox://clusters/"+url.PathEscape(cluster), "cluster_"+cluster, "Cluster "+cluster
			named[tool.ArgCluster] = cluster
		}
		server.AddResource(listing, func(ctx context.Context, _ *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return o.read(ctx, listing.URI, source, named)
		})
	}
}

// read answers with the result of the one tool that finds the resource. A note becomes a second content.
func (o offer) read(ctx context.Context, uri string, source reader, named arguments) (*sdk.ReadResourceResult, error) {
	var found []tool.Outcome
	var reasons []string
	for _, name := range source.tools {
		switch outcome := o.invoke(ctx, name, source.fixed, named); {
		case !outcome.Failed:
			found = append(found, outcome)
		case outcome.Ambiguous:
			return nil, o.notFound(uri, outcome.Text)
		case outcome.Missing || outcome.Refused == gate.LimitArguments:
			reasons = append(reasons, outcome.Text)
		default:
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: outcome.Text}
		}
	}
	switch {
	case len(found) == 0:
		return nil, o.notFound(uri, strings.Join(slices.Compact(reasons), "; "))
	case len(found) > 1:
		return nil, o.notFound(uri, "a VM and a container have this name; give the id")
	}
	contents := []*sdk.ResourceContents{{Text: found[0].Text}}
	if found[0].Note != "" {
		contents = append(contents, &sdk.ResourceContents{Text: found[0].Note})
	}
	return &sdk.ReadResourceResult{Contents: contents}, nil
}

// notFound is the SDK's error with a reason.
func (o offer) notFound(uri, reason string) error {
	data, _ := json.Marshal(map[string]string{"uri": uri}) // The URI was decoded from JSON.
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Resource not found: " + reason, Data: []byte(o.runtime.Redactor().JSON(data))}
}
