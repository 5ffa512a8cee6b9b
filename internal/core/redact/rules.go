package redact

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// masker hides a value or a part of it.
type masker func(value string) string

// then hides what either hides, so that a further rule can never show more. Both may be nil.
func (m masker) then(next masker) masker {
	switch {
	case m == nil:
		return next
	case next == nil:
		return m
	}
	return func(value string) string { return next(m(value)) }
}

func maskWhole(string) string { return Mask }

// rules is catalog.Secrets, indexed.
type rules struct {
	fields map[string]bool
	// joinedFields are the fields without their signs.
	joinedFields      []string
	replies, requests map[string][]catalog.SecretField
	anyRequest        []catalog.SecretField
	// cues finds the names of secrets, and anyCues their shapes too.
	cues, anyCues *cues
}

func newRules(secrets *catalog.Secrets) *rules {
	r := &rules{
		fields:     map[string]bool{},
		replies:    map[string][]catalog.SecretField{},
		requests:   map[string][]catalog.SecretField{},
		anyRequest: []catalog.SecretField{"*password|*secret|*-keys"},
	}
	names := slices.Clone(nameCues)
	for _, name := range secrets.Fields {
		r.fields[folded(name)] = true
		r.joinedFields = append(r.joinedFields, strings.Join(wordsOf(name), ""))
		names = append(names, folded(name))
	}
	r.cues, r.anyCues = newCues(names), newCues(slices.Concat(names, shapeCues))
	for _, place := range secrets.Places {
		r.anyRequest = append(r.anyRequest, place.Request...)
		for _, operation := range place.Operations {
			r.replies[operation] = append(r.replies[operation], place.Reply...)
			r.requests[operation] = append(r.requests[operation], place.Request...)
		}
	}
	return r
}

// mentionedIn is the cheap test that spares most JSON a parse. It errs only towards yes.
func (r *rules) mentionedIn(data string) bool {
	at := r.anyCues.index(data, 0)
	if strings.Contains(data, `\`) {
		return at >= 0 || strings.Contains(data, `\u00`)
	}
	// Without an escape, each string is the text between two quotes.
	for ; at >= 0; at = r.anyCues.index(data, at) {
		length := strings.IndexByte(data[at:], '"')
		if length < 0 {
			return true
		}
		text := data[strings.LastIndexByte(data[:at], '"')+1 : at+length]
		if r.everywhere(text) != nil || r.isSecretOption(text) || r.maskText(text) != text {
			return true
		}
		at += length + 1
	}
	return false
}

// everywhere knows the names that are secret in any operation: those that overrides list, and those of a secret's form.
func (r *rules) everywhere(name string) masker {
	switch {
	case r.fields[folded(name)]:
		return maskWhole
	case r.namesSecret(name):
		return maskUnlessSwitch
	}
	return nil
}

// among returns the look-up of some fields. Hiding a whole value wins over hiding a part, and parts add up.
func among(fields []catalog.SecretField) func(name string) masker {
	return func(name string) masker {
		name = folded(name)
		var found masker
		for _, field := range fields {
			names, part := field.Split()
			if !catalog.Pattern(folded(string(names))).Matches(name) {
				continue
			}
			switch part {
			case "":
				return maskWhole
			case catalog.PartURL:
				found = found.then(maskURL)
			case catalog.PartText: // All text is redacted as it leaves.
			default:
				found = found.then(func(value string) string { return maskProperty(value, part) })
			}
		}
		return found
	}
}

func (r *rules) inRequest(fields []catalog.SecretField) func(name string) masker {
	return func(name string) masker { return among(fields)(name).then(r.everywhere(name)) }
}

// maskParam returns a copy of a parameter's values without the secrets that a name marks.
func (r *rules) maskParam(operation, name string, values []string) []string {
	mask, shown := r.inRequest(r.requests[operation])(name), slices.Clone(values)
	for i, value := range values {
		if mask != nil {
			shown[i] = mask(value)
		} else if i > 0 && r.isSecretOption(values[i-1]) {
			shown[i] = maskOptionValue(value)
		}
	}
	return shown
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

// maskText hides whatever looks like a secret in free text. It returns text itself where nothing does.
func (r *rules) maskText(text string) string {
	if r.anyCues.index(text, 0) < 0 {
		return text
	}
	return r.maskLabelled(maskShapes(text))
}

// isSecretOption says whether a word of a command, such as --password, makes the next one a secret.
func (r *rules) isSecretOption(word string) bool {
	return strings.HasPrefix(word, "-") && (r.namesSecret(word) || r.fields[folded(word[1:])])
}

// maskOptionValue hides the word after such an option, unless that is the next option.
func maskOptionValue(word string) string {
	if strings.HasPrefix(word, "--") {
		return word
	}
	return maskUnlessSwitch(word)
}
