package gate

import (
	"maps"
	"net/url"
	"strings"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// toWire puts the path values into the path. They are held to an allow-list, since escaping
// protects nothing: Proxmox decodes a path before it splits it, and drops empty segments, so
// a snapshot named "" or "a%2Fb" would address another operation.
func toWire(schema *apispec.Operation, params url.Values, conventions *catalog.Conventions) (client.Request, error) {
	request := client.Request{Method: schema.Method, Path: schema.Path, Params: maps.Clone(params)}
	for _, name := range schema.PathParams() {
		if len(params[name]) != 1 || params.Get(name) == "" {
			return client.Request{}, Refusef("%s needs one value for %s", schema.ID(), name)
		}
		alphabet, segments := conventions.Alphabet(name), []string{params.Get(name)}
		if alphabet.Segments {
			segments = strings.Split(segments[0], "/")
		}
		for i, segment := range segments {
			// Proxmox lists such names with each byte as a character, and wants the bytes back.
			segment = client.RepairText(segment)
			ascii := segment
			if alphabet.AnyScript {
				ascii = strings.Map(letterAsASCII, segment)
			}
			if strings.Trim(segment, ".") == "" || !OnlyOf(ascii, alphabet.Punctuation) {
				return client.Request{}, Refusef("%s is not a valid name: use only letters, digits and any of %q, and not dots alone", name, alphabet.Punctuation)
			}
			segments[i] = url.PathEscape(segment)
		}
		request.Path = strings.Replace(request.Path, "{"+name+"}", strings.Join(segments, "/"), 1)
		delete(request.Params, name)
	}
	return request, nil
}

func letterAsASCII(r rune) rune {
	if unicode.In(r, unicode.Letter, unicode.Mark) {
		return 'a'
	}
	return r
}

// OnlyOf says whether text holds nothing but ASCII letters, digits and the given punctuation.
func OnlyOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(punctuation, r)
	})
}
