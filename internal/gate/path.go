package gate

import (
	"maps"
	"net/url"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// toWire puts the path values into the path. They are held to an allow-list, since escaping
// protects nothing: Proxmox decodes a path before it splits it, and drops empty segments, so
// a snapshot named "" or "a%2Fb" would address another operation.
func toWire(schema *apispec.Operation, params url.Values) (pve.Request, error) {
	request := pve.Request{Method: schema.Method, Path: schema.Path, Params: maps.Clone(params)}
	for _, name := range schema.PathParams() {
		if len(params[name]) != 1 || params.Get(name) == "" {
			return pve.Request{}, Refusef("%s needs one value for %s", schema.ID(), name)
		}
		segments := []string{params.Get(name)}
		if name == "volume" || name == "cidr" {
			segments = strings.Split(segments[0], "/")
		}
		punctuation := pathPunctuation(name)
		for i, segment := range segments {
			if strings.Trim(segment, ".") == "" || !onlyOf(segment, punctuation) {
				return pve.Request{}, Refusef("%s is not a valid name: use only letters, digits and any of %q, and not dots alone", name, punctuation)
			}
			segments[i] = url.PathEscape(segment)
		}
		request.Path = strings.Replace(request.Path, "{"+name+"}", strings.Join(segments, "/"), 1)
		delete(request.Params, name)
	}
	return request, nil
}

func pathPunctuation(name string) string {
	switch name {
	case "node", "vmid", "snapname", "storage":
		return "-_."
	case "upid", "userid":
		return "-_.:@!+=,'$"
	case "volume":
		return "-_.:@+=~"
	default:
		return "-_.:@"
	}
}

// onlyOf says whether text holds nothing but ASCII letters, digits and the given punctuation.
func onlyOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(punctuation, r)
	})
}
