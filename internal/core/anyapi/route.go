package anyapi

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const maxAPIPath = 1024

var methods = []string{"GET", "POST", "PUT", "DELETE"}

// Route turns a caller's method, path and parameters into a request. The path only chooses the
// operation and its values: the gate builds what is sent anew from those. A placeholder that is left
// in the path takes its value from params, and so may a query.
func Route(operations *catalog.Catalog, method, target string, params tool.Params) (*catalog.Operation, gate.Request, error) {
	if len(target) > maxAPIPath {
		return nil, gate.Request{}, gate.Refusef("path is longer than %d bytes; give parameters in params", maxAPIPath)
	}
	escaped, query, _ := strings.Cut(strings.TrimSpace(target), "?")
	escaped = "/" + strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(escaped, "/"), "api2/json"), "/")
	if method == "GET" {
		escaped = strings.TrimSuffix(escaped, "/")
	}
	path, pathErr := url.PathUnescape(escaped)
	given, queryErr := url.ParseQuery(query)
	// Proxmox drops empty segments, so a value that was meant to be there would leave its parent as the target.
	if pathErr != nil || queryErr != nil || strings.Contains(path+"/", "//") {
		return nil, gate.Request{}, gate.Refusef("path must be like /nodes/node1/status, with no empty part and no stray %%; give parameters in params")
	}
	id, values, found := apispec.Route(operations.IDs(), method, path)
	if !found {
		return nil, gate.Request{}, unknownAPIPath(operations, method, path)
	}
	operation := operations.Find(id)
	if strings.Count(path, "/") != strings.Count(escaped, "/") && !slices.ContainsFunc(operation.Newest().PathParams(), apispec.SpansSegments) {
		return nil, gate.Request{}, gate.Refusef("path holds an escaped slash, which Proxmox would read as a real one; remove it")
	}
	maps.DeleteFunc(values, func(_ string, value []string) bool {
		return strings.HasPrefix(value[0], "{") && strings.HasSuffix(value[0], "}")
	})
	for _, source := range []url.Values{values, url.Values(params)} {
		for name, value := range source {
			if given.Has(name) && !slices.Equal(given[name], value) {
				return nil, gate.Request{}, gate.Refusef("%s has one value in path and another in its query or in params; give it once", shape.Shorten(name, 64))
			}
			given[name] = value
		}
	}
	return operation, gate.Request{Operation: id, Params: given}, nil
}

func unknownAPIPath(operations *catalog.Catalog, method, path string) error {
	taken := slices.DeleteFunc(slices.Clone(methods), func(other string) bool {
		_, _, found := apispec.Route(operations.IDs(), other, path)
		return !found
	})
	advice := "that path takes " + strings.Join(taken, ", ")
	if len(taken) == 0 {
		advice = fmt.Sprintf("the nearest is %s, and search_api finds others", nearestOperation(operations, method, path))
	}
	return gate.Refusef("Proxmox has no operation %s %s; %s", method, shape.Shorten(path, 200), advice)
}

// nearestOperation compares the path with each template, filled in with the path's own segments.
func nearestOperation(operations *catalog.Catalog, method, path string) string {
	given := strings.Split(shape.Shorten(path, 200), "/")
	nearest, least := "", 0
	for id := range operations.IDs() {
		template, sameMethod := strings.CutPrefix(id, method+" ")
		if !sameMethod {
			continue
		}
		segments := strings.Split(template, "/")
		for i := range min(len(segments), len(given)) {
			if strings.HasPrefix(segments[i], "{") {
				segments[i] = given[i]
			}
		}
		if distance := levenshtein.ComputeDistance(strings.Join(segments, "/"), strings.Join(given, "/")); nearest == "" || distance < least {
			nearest, least = id, distance
		}
	}
	return nearest
}
