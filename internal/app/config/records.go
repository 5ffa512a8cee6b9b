package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

// records makes a reader for a list of mappings that have the given keys.
func records[T any](fields []*setting, build func(*record) T) reader[[]T] {
	return reader[[]T]{shape{types: []string{"array"}, fields: fields}, func(v *value) ([]T, error) {
		if !v.IsList {
			return nil, errors.New("expected a list, each entry starting with a dash")
		}
		var built []T
		var problems []error
		for _, item := range v.children() {
			if !item.IsMapping {
				return nil, fmt.Errorf("expected keys such as %s in each entry", fields[0].Key)
			}
			r := &record{value: item}
			r.fields, r.problems = fileLayer(item.children(), fields)
			built = append(built, build(r))
			problems = append(problems, r.problems...)
		}
		return built, errors.Join(problems...)
	}}
}

type record struct {
	value    *value
	fields   layer
	problems []error
}

func optional[T any](r *record, key string, with reader[T]) (result T) {
	given := r.fields[key]
	if given == nil {
		return result
	}
	v, err := given.resolve()
	if err == nil {
		result, err = with.read(v)
	}
	if err != nil {
		r.problems = append(r.problems, given.problem(err))
	}
	return result
}

func required[T any](r *record, key string, with reader[T]) T {
	if r.fields[key] == nil {
		r.problems = append(r.problems, fmt.Errorf("the entry on line %d has no %s", r.value.Line, key))
	}
	return optional(r, key, with)
}

func bearerTokens() reader[[]httpserver.BearerToken] {
	return records([]*setting{
		{Key: "name", form: text.form()}, {Key: "token", Secret: true, form: text.form()}, {Key: "level", form: tier.form()},
	}, func(r *record) httpserver.BearerToken {
		return httpserver.BearerToken{Name: required(r, "name", text), Token: required(r, "token", text), Tier: max(optional(r, "level", tier), catalog.TierRead)}
	})
}

func oauthClients() reader[[]oauth.StaticClient] {
	return records([]*setting{
		{Key: "client_id", form: text.form()}, {Key: "name", form: text.form()},
		{Key: "client_secret", Secret: true, form: text.form()}, {Key: "redirect_uris", form: list.form()},
	}, func(r *record) oauth.StaticClient {
		return oauth.StaticClient{
			ID: required(r, "client_id", text), Name: optional(r, "name", text),
			Secret: optional(r, "client_secret", text), RedirectURIs: required(r, "redirect_uris", list),
		}
	})
}

// checkCallers holds the rules that join several settings of the listener.
func (l *loader) checkCallers() {
	for _, pair := range [][2]string{{"mcp_tls_cert_file", "mcp_tls_key_file"}, {"mcp_oidc_issuer", "mcp_oidc_audience"}} {
		for i, key := range pair {
			if other := pair[1-i]; l.layers.first(key) != nil && l.layers.first(other) == nil {
				l.fail("%s needs %s as well", l.Origin(key), l.Origin(other))
			}
		}
	}
	if l.authToken != "" {
		l.HTTP.Tokens = append(l.HTTP.Tokens, httpserver.BearerToken{Name: "token", Token: l.authToken, Tier: catalog.TierAll})
	}
	for i, token := range l.HTTP.Tokens {
		l.Secrets = append(l.Secrets, token.Token)
		if slices.ContainsFunc(l.HTTP.Tokens[:i], func(other httpserver.BearerToken) bool { return other.Name == token.Name || other.Token == token.Token }) {
			l.fail("%s: each bearer token needs a name and a secret of its own, and %q shares one", l.Origin("mcp_auth_tokens"), token.Name)
		}
	}
	for _, client := range l.OAuth.Clients {
		if client.Secret != "" {
			l.Secrets = append(l.Secrets, client.Secret)
		}
	}
}
