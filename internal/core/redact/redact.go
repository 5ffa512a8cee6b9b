// Package redact hides secrets in whatever leaves the server: results, errors, logs and dry runs.
//
// A field that is secret in one operation only is hidden as the reply arrives, by Reply, since later nobody knows
// where it came from. All else is hidden on the way out, by JSON, Text and Params, in every string.
// So a handler works on true text, and can compare it and write it again.
package redact

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Mask stands where a secret was.
const Mask = "***redacted***"

// proxmoxMask is what Proxmox itself shows for a cloud-init password.
const proxmoxMask = "**********"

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
	return rewriter{maskFor: among(r.rules().replies[operation])}.document(data)
}

// JSON hides the fields that are secret everywhere, and what Text would in every string.
// It returns data itself where there is nothing to hide.
func (r *Redactor) JSON(data jsontext.Value) jsontext.Value {
	text, credentials := unsafe.String(unsafe.SliceData(data), len(data)), r.credentials() //nolint:gosec // The text is only read.
	if !mayHold(text, credentials) {
		credentials = nil
	}
	mentioned := r.enabled && r.rules().mentionedIn(text)
	if !mentioned && credentials == nil {
		return data
	}
	w := rewriter{everyString: r.textMasker(credentials, shortestInData)}
	if mentioned {
		w.maskFor, w.isSecretOption = r.rules().everywhere, r.rules().isSecretOption
	}
	return w.document(data)
}

// IsSecretField says whether JSON hides the value of a member by its name.
func (r *Redactor) IsSecretField(name string) bool {
	return r.enabled && r.rules().everywhere(name) != nil
}

// Arguments hides what may be secret in a tool's arguments, for records that outlive the call. The operation is
// not known here, so a name that is secret in any request is hidden, also inside a string that holds JSON
// or a path with a query. So are the given values, under whatever name.
func (r *Redactor) Arguments(data jsontext.Value, secrets ...string) jsontext.Value {
	if !r.enabled {
		return r.JSON(data)
	}
	rules, maskText := r.rules(), r.textMasker(slices.Concat(r.credentials(), secrets), shortestInText)
	return rewriter{maskFor: rules.inRequest(rules.anyRequest), isSecretOption: rules.isSecretOption, everyString: func(text string) string {
		if !strings.HasPrefix(strings.TrimSpace(text), "{") {
			return maskText(rules.maskQuery(text))
		}
		return string(r.Arguments(jsontext.Value(text), secrets...))
	}}.document(data)
}

// Text hides the server's credentials, and whatever looks like a secret, in an error or a log line.
// A text can pass it again. It also knows a secret whose end was cut off and marked with an ellipsis.
func (r *Redactor) Text(text string) string {
	return r.textMasker(r.credentials(), shortestInText)(text)
}

// FreeText is Text for data, such as a file, in which a short credential is more likely an ordinary word.
func (r *Redactor) FreeText(text string) string {
	return r.textMasker(r.credentials(), shortestInData)(text)
}

func (r *Redactor) textMasker(known []string, shortest int) masker {
	spellings := spellingsOf(known, shortest)
	return func(text string) string {
		if text = scrub(text, spellings); r.enabled {
			return r.rules().maskText(text)
		}
		return text
	}
}

// Params returns a copy of a request's parameters that is fit to show.
func (r *Redactor) Params(operation string, params url.Values) url.Values {
	shown, maskText := r.NamedParams(operation, params), r.textMasker(r.credentials(), shortestInData)
	for _, values := range shown {
		for i, value := range values {
			values[i] = maskText(value)
		}
	}
	return shown
}

// NamedParams returns a copy of a request's parameters without the secrets that a name marks. Their free text
// stays true, and must still pass JSON or Params before it leaves.
func (r *Redactor) NamedParams(operation string, params url.Values) url.Values {
	shown := make(url.Values, len(params))
	for name, values := range params {
		if r.enabled {
			shown[name] = r.rules().maskParam(operation, name, values)
		} else {
			shown[name] = slices.Clone(values)
		}
	}
	return shown
}

// SecretValues returns the values that NamedParams would change, for Scrub: Proxmox's errors quote what they reject.
func (r *Redactor) SecretValues(operation string, params url.Values) []string {
	var secrets []string
	for name, shown := range r.NamedParams(operation, params) {
		for i, value := range params[name] {
			if value != "" && shown[i] != value {
				secrets = append(secrets, value)
			}
		}
	}
	slices.Sort(secrets)
	return secrets
}
