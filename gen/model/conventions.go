package model

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// checkConventions holds the alphabets to what cannot make a path address another operation.
func (r *resolver) checkConventions() {
	source := r.source.Settings.Source
	structural := `/%;?\`
	if r.Product == apispec.PBS {
		structural = `/%;?` // Its task ids hold backslashes, which are sent escaped.
	}
	for name, alphabet := range r.Conventions.PathAlphabets {
		at := source.At("conventions", "path_alphabets", name)
		if strings.ContainsFunc(alphabet.Punctuation, func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(structural, c) }) {
			r.problems.Add(at, `the punctuation of %s holds what Proxmox or a proxy might read as structure; keep to visible ASCII, without any of %s`, name, structural)
		}
		if alphabet.Segments && !apispec.SpansSegments(name) {
			r.problems.Add(at, "Proxmox would read a slash in %s as the path of another operation; remove segments", name)
		}
	}
	if slices.ContainsFunc(r.Conventions.Sort, func(order catalog.Terms) bool { return len(order) == 0 }) {
		r.problems.Add(source.At("conventions", "sort"), "an order of sort names no field; remove it")
	}
}
