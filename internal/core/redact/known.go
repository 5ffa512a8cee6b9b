package redact

import (
	"net/url"
	"slices"
	"strings"
)

// Secrets whose value is known: the server's own credentials, and those of a request.

// A credential shorter than these is not searched for: it would match ordinary words,
// and masking those would spell it out.
const (
	shortestInText = 4
	shortestInData = 8
)

// Scrub masks each of secrets in text, plain or percent-encoded.
func Scrub(text string, secrets []string) string {
	return scrub(text, spellingsOf(secrets, shortestInText))
}

// spellingsOf lists the longest first, since one secret may hold another.
func spellingsOf(secrets []string, shortest int) (spellings []string) {
	for _, secret := range secrets {
		if len(secret) >= shortest {
			escaped := url.QueryEscape(secret)
			spellings = append(spellings, secret, escaped, strings.ReplaceAll(escaped, "+", "%20"))
		}
	}
	spellings = slices.Compact(spellings)
	slices.SortStableFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	return spellings
}

// scrub also masks the beginning of a secret where a cut has left that.
func scrub(text string, spellings []string) string {
	for _, spelling := range spellings {
		text = strings.ReplaceAll(text, spelling, Mask)
	}
	if len(spellings) == 0 || !strings.Contains(text, cutMark) {
		return text
	}
	parts := strings.Split(text, cutMark)
	for i, part := range parts[:len(parts)-1] {
		longest := 0
		for _, spelling := range spellings {
			for length := shortestInText; length < len(spelling) && length <= len(part); length++ {
				if strings.HasSuffix(part, spelling[:length]) {
					longest = max(longest, length)
				}
			}
		}
		if longest > 0 {
			parts[i] = part[:len(part)-longest] + Mask
		}
	}
	return strings.Join(parts, cutMark)
}

// mayHold says whether a string in JSON could hold one of the credentials. A cut or an escape could hide one from a plain search.
func mayHold(data string, credentials []string) bool {
	return slices.ContainsFunc(credentials, func(credential string) bool {
		return len(credential) >= shortestInData && (strings.Contains(data, credential) || strings.Contains(data, cutMark) || strings.Contains(data, `\`) ||
			(strings.Contains(data, "%") || strings.Contains(data, "+")) && url.QueryEscape(credential) != credential)
	})
}
