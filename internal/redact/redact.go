// Package redact hides secrets in whatever leaves the server: results, errors, logs and dry runs.
package redact

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
)

// Mask stands where a secret was.
const Mask = "***redacted***"

// proxmoxMask is what Proxmox itself shows for a cloud-init password.
const proxmoxMask = "**********"

// A credential shorter than these is not searched for: it would match ordinary words,
// and masking those would spell it out.
const (
	shortestInText = 4
	shortestInData = 8
)

// HoldsMask says whether a value was copied from a redacted result, and so must not be written back.
func HoldsMask(value string) bool {
	if unescaped, err := url.PathUnescape(value); err == nil {
		value = unescaped
	}
	return strings.Contains(value, Mask) || strings.TrimSpace(value) == proxmoxMask
}

// Redactor applies the rules of overrides/secrets.yaml. It is safe for concurrent use.
type Redactor struct {
	rules       func() *rules
	enabled     bool
	credentials func() []string
}

// New returns a Redactor that reads its rules on first use. The server's own credentials,
// which may be nil, are hidden even where enabled is false.
func New(secrets func() *catalog.Secrets, enabled bool, credentials func() []string) *Redactor {
	if credentials == nil {
		credentials = func() []string { return nil }
	}
	return &Redactor{
		rules:       sync.OnceValue(func() *rules { return newRules(secrets()) }),
		enabled:     enabled,
		credentials: credentials,
	}
}

// Enabled says whether Proxmox's secrets are hidden.
func (r *Redactor) Enabled() bool { return r.enabled }

// Reply hides the fields that are secret in this operation's reply only. JSON does the rest.
func (r *Redactor) Reply(operation string, data jsontext.Value) jsontext.Value {
	if !r.enabled || len(r.rules().replies[operation]) == 0 {
		return data
	}
	return rewriter{maskFor: r.rules().among(r.rules().replies[operation])}.document(data)
}

// JSON hides the fields that are secret everywhere, and the server's credentials.
// It returns data itself where there is nothing to hide.
func (r *Redactor) JSON(data jsontext.Value) jsontext.Value {
	var w rewriter
	if r.enabled && r.rules().mentionedIn(data) {
		w.maskFor = r.rules().everywhere
	}
	if credentials := r.credentials(); mayHold(data, credentials) {
		w.everyString = func(text string) string { return scrub(text, credentials, shortestInData) }
	}
	if w.maskFor == nil && w.everyString == nil {
		return data
	}
	return w.document(data)
}

// Arguments hides what may be secret in a tool's arguments, for records that outlive the call. The operation is
// not known here, so a name that is secret in any request is hidden, also inside a string that holds JSON
// or a path with a query. So are the given values, under whatever name.
func (r *Redactor) Arguments(data jsontext.Value, secrets ...string) jsontext.Value {
	if !r.enabled {
		return r.JSON(data)
	}
	return rewriter{maskFor: r.rules().inRequest(r.rules().anyRequest), everyString: func(text string) string {
		if !strings.HasPrefix(strings.TrimSpace(text), "{") {
			return r.Text(Scrub(r.rules().maskQuery(text), secrets))
		}
		return string(r.Arguments(jsontext.Value(text), secrets...))
	}}.document(data)
}

// Text hides the server's credentials, and whatever looks like a secret, in an error or a log line.
func (r *Redactor) Text(text string) string {
	text = scrub(text, r.credentials(), shortestInText)
	if !r.enabled {
		return text
	}
	return r.rules().maskText(text)
}

// Params returns a copy of a request's parameters that is fit to show.
func (r *Redactor) Params(operation string, params url.Values) url.Values {
	shown := make(url.Values, len(params))
	credentials := r.credentials()
	for name, values := range params {
		for _, value := range values {
			if r.enabled {
				value = r.rules().maskParam(operation, name, value)
			}
			shown.Add(name, scrub(value, credentials, shortestInData))
		}
	}
	return shown
}

// SecretValues returns the values that Params would change, for Scrub: Proxmox's errors quote what they reject.
func (r *Redactor) SecretValues(operation string, params url.Values) []string {
	if !r.enabled {
		return nil
	}
	var secrets []string
	for name, values := range params {
		for _, value := range values {
			if value != "" && r.rules().maskParam(operation, name, value) != value {
				secrets = append(secrets, value)
			}
		}
	}
	slices.Sort(secrets)
	return secrets
}

// Scrub masks each of secrets in text, plain or percent-encoded.
func Scrub(text string, secrets []string) string { return scrub(text, secrets, shortestInText) }

func scrub(text string, secrets []string, shortest int) string {
	// The longest goes first, since one secret may hold another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) < shortest {
			break
		}
		text = strings.ReplaceAll(text, secret, Mask)
		if escaped := url.QueryEscape(secret); escaped != secret {
			text = strings.ReplaceAll(text, escaped, Mask)
			text = strings.ReplaceAll(text, strings.ReplaceAll(escaped, "+", "%20"), Mask)
		}
	}
	return text
}
