package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// perl is the dialect of Proxmox VE.
type perl struct{ *converter }

func (perl) roots(tree []any) []any { return tree }

func (perl) operation(operation *apispec.Operation, info *object) (keep bool) {
	operation.TicketOnly = info.has("allowtoken") && !info.flag("allowtoken")
	operation.ProxyTo = info.text("proxyto")
	// These say how the node runs the handler, which a client cannot tell.
	info.finish("name", "method", "description", "protected", "download", "download_allowed", "expose_credentials")
	return true
}

func (d perl) composition(s *apispec.Schema, o *object, dir direction) {
	if keys, inline := o.take("format").(map[string]any); inline {
		s.Keys = d.schemas(o.place, keys, dir)
	} else {
		s.Format = o.text("format")
	}
	if o.has(typeSchemaKey) {
		return
	}
	s.TypeParam, s.ForTypes = o.text("type-property"), o.texts("instance-types")
	slices.Sort(s.ForTypes)
	for _, variant := range o.list("oneOf") {
		s.Variants = append(s.Variants, d.schema(d.object(o.place+" > oneOf", variant), dir))
	}
}

// perlisms finds what Go spells differently. It matches escapes and classes too, so that their text is passed over.
var perlisms = regexp.MustCompile(`(?s)\\.|\[(?:\\.|[^\]])*|\(\?>|\{,|\(\?\^[^:]*:`)

// pattern rewrites a Perl pattern into one that accepts at least the same values.
func (perl) pattern(written string) (pattern string, ok bool) {
	pattern = perlisms.ReplaceAllStringFunc(written, func(found string) string {
		switch flags, isGroup := strings.CutPrefix(found, "(?^"); {
		case isGroup: // Perl's way to print a compiled pattern, with its flags.
			return "(?" + strings.ReplaceAll(flags, "u", "")
		case found == "(?>": // An atomic group only forbids backtracking.
			return "(?:"
		case found == "{,": // Go would take this for plain text.
			return "{0,"
		}
		return found
	})
	if _, err := regexp.Compile(pattern); err != nil {
		return "", false
	}
	return pattern, true
}
