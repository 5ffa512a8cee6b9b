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

func (o offer) templateOf(kind Resource) string {
	if o.severalClusters() {
		return "proxmox://clusters/{cluster}/" + kind.Path
	}
	return "proxmox://" + kind.Path
}

func (o offer) addResources(server *sdk.Server) {
	cluster, families := o.Resources()
	o.addClusters(server, cluster)
	o.addViews(server)
	for _, kind := range families {
		if len(o.choose(kind.Readers).Tools) == 0 {
			continue
		}
		template := uritemplate.MustNew(o.templateOf(kind))
		listing := &sdk.ResourceTemplate{URITemplate: template.Raw(), Name: kind.Name, Title: kind.Title, Description: kind.Description, MIMEType: jsonType}
		server.AddResourceTemplate(listing, func(ctx context.Context, request *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			values, named := template.Match(request.Params.URI), Arguments{}
			for _, name := range template.Varnames() {
				value := strings.TrimSpace(values.Get(name).String())
				if value == "" || value == "null" { // A tool would take these as no value, and read something else.
					return nil, o.notFound(request.Params.URI, "it names no "+name)
				}
				named[name] = value
			}
			return o.read(ctx, request.Params.URI, kind, named)
		})
	}
}

func (o offer) addClusters(server *sdk.Server, kind Resource) {
	if len(o.choose(kind.Readers).Tools) == 0 {
		return
	}
	for _, cluster := range o.runtime.Clusters() {
		listing := &sdk.Resource{URI: "proxmox://cluster", Name: "cluster", Title: "Cluster", Description: kind.Description, MIMEType: jsonType}
		named := Arguments{}
		if o.severalClusters() {
			listing.URI, listing.Name, listing.Title = "proxmox://clusters/"+url.PathEscape(cluster), "cluster_"+cluster, "Cluster "+cluster
			named[tool.ArgCluster] = cluster
		}
		server.AddResource(listing, func(ctx context.Context, _ *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return o.read(ctx, listing.URI, kind, named)
		})
	}
}

// read answers with the result of the one tool that finds the resource. A note becomes a second content.
func (o offer) read(ctx context.Context, uri string, kind Resource, named Arguments) (*sdk.ReadResourceResult, error) {
	var found []tool.Outcome
	var reasons []string
	source := o.choose(kind.Readers)
	for _, name := range source.Tools {
		switch outcome := o.invoke(ctx, name, source.Fixed, named); {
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
		return nil, o.notFound(uri, kind.Ambiguous)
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
