package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Secrets in free text that their own shape gives away.

// shape is a pattern whose one group is the secret. It is compiled when a text first holds its cue.
type shape struct {
	cue     string
	pattern func() *regexp.Regexp
	// holds can rule out what the pattern has found; it may be nil.
	holds func(found string) bool
}

func newShape(cue, pattern string, holds func(string) bool) shape {
	return shape{cue, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), holds}
}

// A pattern begins with plain text, which the search jumps to. Each also matches a secret that a cut has left unfinished.
var shapes = sync.OnceValue(func() []shape {
	return []shape{
		// Tickets, which begin with a product's initials, and an API token with its id.
		newShape("::", `P[A-Z]{2,}:(\S*:[0-9A-F]{8}::[A-Za-z0-9+/=%]+)`, nil),
		newShape("AuthCookie=", `AuthCookie=([^\s;"'\\]+)`, nil),
		newShape("APIToken ", `APIToken ([^\s;"'\\]+)`, nil),
		newShape("!", `![\w.-]+[=:]([0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f-]+…)`, nil),
		newShape("Bearer ", `Bearer ([\w.~+/=…-]+)`, looksRandom),
		newShape("uthorization", `uthorization\\?"?: *\\?"?(?i:basic|bearer|token) ([\w.~+/=-]+)`, nil),
		newShape("eyJ", `(eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+)`, nil),
		newShape("PRIVATE KEY", `PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])*([A-Za-z0-9+/][\w+/=:,\s\\-]*?)(?:\s|\\[nr])*(?:-----END|[^\w+/=:,\s\\-]|$)`, isKeyBody),
		// A password's hash, as /etc/shadow has it.
		newShape("$", `\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$([\w./=,+]+\$[\w./$=,+]{16,}|[\w./$=,+]+…)`, nil),
		newShape("curl ", `curl (?:[^\s"]+ ){0,12}?(?:-u|--user) ['"]?[^\s:"]+:([^\s"'\\]+)`, isLiteral),
	}
})

// shapeCues has a folded part of every text that maskShapes would change. JSON may escape a slash.
var shapeCues = []string{
	"://", `:\/`, "::", "authcookie", "apitoken", "eyj", "curl ", "bearer ", "uthorization", "!",
	"$1$", "$5$", "$6$", "$y$", "$2a", "$2b", "$2y", "$ap", "$ar",
}

func isLiteral(value string) bool { return !isPlaceholder(value) }

// isKeyBody tells a key from the words that follow its closing line.
func isKeyBody(text string) bool {
	const shortest = 20
	first, _, _ := strings.Cut(text, " ")
	return len(first) >= shortest || looksRandom(first) || first == "Proc-Type:" || first == "Version:" || strings.HasPrefix(text, "MI") || strings.HasPrefix(text, "b3Bl")
}

func (s shape) mask(text string) string {
	if !strings.Contains(text, s.cue) {
		return text
	}
	var masked strings.Builder
	copied := 0
	for at := 0; ; {
		match := s.pattern().FindStringSubmatchIndex(text[at:])
		if match == nil {
			break
		}
		from, to := at+match[2], at+match[3]
		if at = to; s.holds == nil || s.holds(text[from:to]) {
			masked.WriteString(text[copied:from])
			masked.WriteString(Mask)
			copied = to
		}
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

func maskShapes(text string) string {
	for _, s := range shapes() {
		text = s.mask(text)
	}
	return maskURLs(text)
}

// maskURLs hides the password of each URL in a text, and a query that signs it.
func maskURLs(text string) string {
	const scheme = "://"
	if !strings.Contains(text, scheme) {
		return text
	}
	// A URL in the query of another counts as one of its own.
	parts := strings.Split(text, scheme)
	for i := 1; i < len(parts); i++ {
		part := parts[i]
		end := strings.IndexFunc(part, func(char rune) bool { return char <= ' ' || char == '"' })
		if end < 0 {
			end = len(part)
		}
		address := maskUserInfo(part[:end])
		if base, query, found := strings.Cut(address, "?"); found {
			if query = query[:queryLength(query)]; signs(query) {
				address = base + "?" + Mask + address[len(base)+1+len(query):]
			}
		}
		if address != part[:end] {
			parts[i] = address + part[end:]
		}
	}
	return strings.Join(parts, scheme)
}

// maskUserInfo takes a URL from its host on. People leave slashes and at signs in a password unescaped.
func maskUserInfo(address string) string {
	authority := address
	if end := strings.IndexAny(address, "/?"); end >= 0 {
		authority = address[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	switch {
	case strings.HasPrefix(address, "["):
		return address
	case at >= 0 && (colon < 0 || colon > at):
		// A token can stand in the user's place.
		if looksRandom(address[:at]) {
			return Mask + address[at:]
		}
		return address
	case colon < 0:
		return address
	case at < 0:
		port := strings.TrimRight(authority[colon+1:], ".,;:')]>")
		if at = strings.IndexByte(address, '@'); at < 0 {
			at = strings.Index(address, cutMark)
		}
		if onlyOf(port, isDigit, "") || at <= colon {
			return address
		}
	}
	if isPlaceholder(address[colon+1:at]) || strings.HasPrefix(address[at:], "@sha256:") {
		return address
	}
	return address[:colon+1] + Mask + address[at:]
}

// queryLength leaves out the signs with which the text around a URL goes on.
func queryLength(query string) int {
	if end := strings.IndexAny(query, "'`<>)]\\"); end >= 0 {
		query = query[:end]
	}
	return len(strings.TrimRight(query, ".,;:"))
}

// signs says whether a query is what grants access to its URL. Which of its values does is each service's own choice.
func signs(query string) bool {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, named := strings.Cut(pair, "=")
		words := wordsOf(name[:min(len(name), longestName)])
		if named && slices.Contains(signatures, words[len(words)-1]) || looksRandom(value) || !named && looksRandom(name) {
			return true
		}
	}
	return false
}

var signatures = []string{"sig", "signature", "hmac", "credential", "expires", "auth", "jwt", "key"}
