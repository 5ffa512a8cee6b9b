package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
)

// masker hides a value or a part of it.
type masker func(value string) string

func maskWhole(string) string { return Mask }

// rules is catalog.Secrets, indexed.
type rules struct {
	fields            map[string]bool
	longestField      int
	replies, requests map[string][]catalog.SecretField
	anyRequest        []catalog.SecretField
	textPatterns      func() []*regexp.Regexp
}

func newRules(secrets *catalog.Secrets) *rules {
	r := &rules{
		fields:       map[string]bool{},
		replies:      map[string][]catalog.SecretField{},
		requests:     map[string][]catalog.SecretField{},
		anyRequest:   []catalog.SecretField{"*password|*secret|*-keys"},
		textPatterns: sync.OnceValue(func() []*regexp.Regexp { return compileTextPatterns(secrets.Fields) }),
	}
	for _, name := range secrets.Fields {
		r.fields[string(appendFolded(nil, name))] = true
		r.longestField = max(r.longestField, len(name))
	}
	for _, place := range secrets.Places {
		r.anyRequest = append(r.anyRequest, place.Request...)
		for _, operation := range place.Operations {
			r.replies[operation] = append(r.replies[operation], place.Reply...)
			r.requests[operation] = append(r.requests[operation], place.Request...)
		}
	}
	return r
}

// appendFolded appends a name in lower case, with - for _.
func appendFolded[Name string | []byte](folded []byte, name Name) []byte {
	for i := range len(name) {
		char := name[i]
		if char == '_' {
			char = '-'
		} else if 'A' <= char && char <= 'Z' {
			char += 'a' - 'A'
		}
		folded = append(folded, char)
	}
	return folded
}

// mentionedIn is the cheap test that spares most rows a parse. It errs only towards yes.
func (r *rules) mentionedIn(data []byte) bool {
	if bytes.Contains(data, []byte(`\u00`)) {
		return true
	}
	var buffer [64]byte
	for piece := range bytes.SplitSeq(data, []byte(`"`)) {
		if len(piece) <= r.longestField && r.fields[string(appendFolded(buffer[:0], piece))] {
			return true
		}
	}
	return false
}

func (r *rules) everywhere(name string) masker {
	if r.fields[string(appendFolded(nil, name))] {
		return maskWhole
	}
	return nil
}

// among returns the look-up of some fields. Hiding a whole value wins over hiding a part.
func (r *rules) among(fields []catalog.SecretField) func(name string) masker {
	return func(name string) masker {
		name = string(appendFolded(nil, name))
		var found masker
		for _, field := range fields {
			names, part := field.Split()
			if !catalog.Pattern(appendFolded(nil, string(names))).Matches(name) {
				continue
			}
			switch part {
			case "":
				return maskWhole
			case catalog.PartURL:
				found = maskURL
			case catalog.PartText:
				found = r.maskText
			default:
				found = func(value string) string { return maskProperty(value, part) }
			}
		}
		return found
	}
}

func (r *rules) inRequest(fields []catalog.SecretField) func(name string) masker {
	return func(name string) masker {
		if mask := r.everywhere(name); mask != nil {
			return mask
		}
		return r.among(fields)(name)
	}
}

func (r *rules) maskParam(operation, name, value string) string {
	if mask := r.inRequest(r.requests[operation])(name); mask != nil {
		return mask(value)
	}
	return value
}

// maskQuery hides the values in an API path's query whose names are secret in any request.
func (r *rules) maskQuery(text string) string {
	path, query, found := strings.Cut(text, "?")
	if !found {
		return text
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, _, hasValue := strings.Cut(pair, "="); hasValue && r.inRequest(r.anyRequest)(name) != nil {
			pairs[i] = name + "=" + Mask
		}
	}
	return path + "?" + strings.Join(pairs, "&")
}

// maskURL works on the text, since Proxmox takes addresses that net/url refuses.
func maskURL(address string) string {
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		start := 0
		if scheme := strings.Index(address[:at], "://"); scheme >= 0 {
			start = scheme + len("://")
		}
		if user, _, hasPassword := strings.Cut(address[start:at], ":"); hasPassword {
			start += len(user) + 1
		}
		if strings.Contains(address[:start], "?") {
			return address[:strings.IndexByte(address, '?')+1] + Mask
		}
		address = address[:start] + Mask + address[at:]
	}
	if base, _, hasQuery := strings.Cut(address, "?"); hasQuery {
		return base + "?" + Mask
	}
	return address
}

func maskProperty(value, prefix string) string {
	parts := strings.Split(value, ",")
	for i, part := range parts {
		if strings.HasPrefix(strings.TrimSpace(part), prefix) {
			parts[i] = prefix + Mask
		}
	}
	return strings.Join(parts, ",")
}

// compileTextPatterns returns patterns whose first group stays, and whose remainder is a secret.
func compileTextPatterns(fields []string) []*regexp.Regexp {
	names := slices.Concat(fields, wordsForSecrets())
	for i, name := range names {
		names[i] = strings.ReplaceAll(regexp.QuoteMeta(name), "-", "[-_]")
	}
	name := `(?:` + strings.Join(names, "|") + `)`
	const value = `(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,;&"']+)`
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(` + name + `=)` + value),
		regexp.MustCompile(`(?i)((?:^|\s)--?` + name + ` +)` + value),
		regexp.MustCompile(`(?i)("` + name + `"\s*:\s*")(?:[^"\\]|\\.)+`),
		regexp.MustCompile(`(?im)(^[ \t]*` + name + `: +)\S+$`),
		regexp.MustCompile(`(PVE[A-Z]*:)\S*:[0-9A-F]{8}::[A-Za-z0-9+/=%]+`),
		regexp.MustCompile(`(PVEAuthCookie=|PVEAPIToken )[^\s;"']+`),
	}
}

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+@`) })

func (r *rules) maskText(text string) string {
	if !r.mayHoldSecret(text) {
		return text
	}
	for _, pattern := range r.textPatterns() {
		text = pattern.ReplaceAllString(text, "${1}"+Mask)
	}
	return urlPassword().ReplaceAllString(text, "${1}"+Mask+"@")
}

// mayHoldSecret spares most lines of a log the patterns, and most processes their compilation.
func (r *rules) mayHoldSecret(text string) bool {
	if strings.Contains(text, "PVE") || strings.Contains(text, "://") && strings.Contains(text, "@") {
		return true
	}
	folded := string(appendFolded(nil, text))
	for name := range r.fields {
		if strings.Contains(folded, name) {
			return true
		}
	}
	return slices.ContainsFunc(wordsForSecrets(), func(word string) bool { return strings.Contains(folded, word) })
}

// wordsForSecrets are names that mark a secret in free text, though not in Proxmox's own fields.
func wordsForSecrets() []string { return []string{"passwd", "secret", "token", "api-key", "apikey"} }
