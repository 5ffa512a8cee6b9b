package catalog

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Respell returns params as Proxmox must be sent them to do what they say: with the policy's defaults,
// names in lower case where Proxmox keeps them so, and flags that it tests by presence unset in place of 0.
func (o *Operation) Respell(params url.Values) url.Values {
	params = o.WithDefaults(params)
	if o.Policy == nil {
		return params
	}
	for _, name := range o.Policy.OffByUnsetting {
		if params.Has(name) && normalBoolean(params.Get(name)) == "0" {
			o.unset(params, name)
		}
	}
	if len(o.Policy.LowerCase) > 0 {
		request, _ := o.facts(params) // Judge refuses what cannot be read.
		for _, f := range request {
			if request.cover(f, o.Policy.LowerCase) && len(params[f.name]) == 1 {
				params.Set(f.name, strings.ToLower(params.Get(f.name)))
			}
		}
	}
	return params
}

func (o *Operation) unset(params url.Values, name string) {
	params.Del(name)
	if deleted := apispec.SplitList(params.Get("delete")); o.param("delete") != nil && !slices.Contains(deleted, name) {
		params.Set("delete", strings.Join(append(deleted, name), ","))
	}
}

// BeyondASCII names the first parameter that must be ASCII and is not, or is empty.
func (o *Operation) BeyondASCII(params url.Values) string {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if slices.Contains(o.Policy.ASCII, name) && strings.ContainsFunc(strings.Join(params[name], ""), func(r rune) bool { return r > unicode.MaxASCII }) {
			return name
		}
	}
	return ""
}
