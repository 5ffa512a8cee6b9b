// Package apispec holds the facts of Proxmox's APIs, one file for each major version of
// each product, and checks requests against them. The files are written by
// `go run ./gen import` and hold none of Proxmox's prose.
package apispec

// FormatVersion is the version of the file format that this package reads and writes.
const FormatVersion = 1

// Spec is the API of one release.
type Spec struct {
	Format int `json:"format"`
	// One of PVE and PBS is the release that was imported, such as "9.2".
	PVE string `json:"pve,omitempty"`
	PBS string `json:"pbs,omitempty"`
	// SourceSHA256 is the checksum of the uncompressed description that was imported.
	SourceSHA256 string `json:"source_sha256"`
	// Operations are sorted by path, then method.
	Operations []*Operation `json:"operations"`
}

// Operation is one method on one path.
type Operation struct {
	Method string `json:"method"`
	// Path has placeholders in braces, as in /nodes/{node}/status.
	Path string `json:"path"`
	// Params holds path values too. A numbered family is keyed as "net[n]".
	Params map[string]*Schema `json:"params,omitempty"`
	// OpenParams says that Proxmox lets parameters through that it does not declare.
	OpenParams bool    `json:"open_params,omitzero"`
	Returns    *Schema `json:"returns,omitempty"`
	// Permission is nil where only root@pam may call.
	Permission *Permission `json:"permission,omitempty"`
	// TicketOnly says that API tokens are refused.
	TicketOnly bool `json:"ticket_only,omitzero"`
	// ProxyTo names the parameter that holds the node to which the call is forwarded.
	ProxyTo string `json:"proxy_to,omitempty"`
	// Unstable says that Proxmox may change the operation in any release.
	Unstable bool `json:"unstable,omitzero"`
}

// ID is the name by which overrides and tools refer to the operation, as in "GET /nodes".
func (o *Operation) ID() string { return o.Method + " " + o.Path }

// Schema describes a parameter, a key of a property string or a returned value.
type Schema struct {
	// Type is string, integer, number, boolean, array, object or null; empty where Proxmox gives none.
	Type      string   `json:"type,omitempty"`
	Optional  bool     `json:"optional,omitzero"`
	Enum      []string `json:"enum,omitempty"`
	Minimum   *float64 `json:"minimum,omitempty"`
	Maximum   *float64 `json:"maximum,omitempty"`
	MinLength *int     `json:"min_length,omitempty"`
	MaxLength *int     `json:"max_length,omitempty"`
	// Pattern is in Go's syntax, without the anchors that Proxmox adds.
	Pattern string `json:"pattern,omitempty"`
	// Default is what Proxmox assumes, in wire form. It is shown, never sent.
	Default string `json:"default,omitempty"`
	// Format names a check that lives in Proxmox's code, such as pve-node or pve-vmid-list.
	Format string `json:"format,omitempty"`
	// Requires names a sibling that must be given with this one.
	Requires string `json:"requires,omitempty"`
	// MaxIndex is the highest number of a numbered family.
	MaxIndex *int `json:"max_index,omitempty"`

	// Keys makes the value a property string, k=v,k=v.
	Keys map[string]*Schema `json:"keys,omitempty"`
	// DefaultKey marks the key that takes a bare value.
	DefaultKey bool `json:"default_key,omitzero"`
	// Alias names the key that this one stands for.
	Alias string `json:"alias,omitempty"`
	// KeyAlias names the key that receives this key's name as its value.
	KeyAlias string `json:"key_alias,omitempty"`

	// Items describes the elements of an array or of a list in text, or the values of an object with free names.
	Items  *Schema            `json:"items,omitempty"`
	Fields map[string]*Schema `json:"fields,omitempty"`

	// TypeParam names the sibling whose value decides whether, and in which variant, this one applies.
	TypeParam string `json:"type_param,omitempty"`
	// ForTypes lists the values of TypeParam for which it applies.
	ForTypes []string  `json:"for_types,omitempty"`
	Variants []*Schema `json:"variants,omitempty"`
}

// Permission is what Proxmox asks of a caller.
type Permission struct {
	// User is "world" (no login) or "all" (any login); otherwise Check decides.
	User  string `json:"user,omitempty"`
	Check *Rule  `json:"check,omitempty"`
	// Partial says that the handler checks more than is stated here.
	Partial bool `json:"partial,omitzero"`
	// Further is all that a partial rule leaves out, where that is known. Only the overrides set it.
	Further []Need `json:"further,omitempty"`
}

// Need is a check that a handler makes in some cases only.
type Need struct {
	Check *Rule `json:"check"`
	// When holds rules of a policy's kind, one of which the request must match.
	When []string `json:"when,omitempty"`
	// For names the case, where the request does not show it.
	For string `json:"for,omitempty"`
	// Shows names what Proxmox leaves out, without an error, if the check fails.
	Shows string `json:"shows,omitempty"`
	// Extra marks a privilege that is too powerful to grant on the chance that it is needed.
	Extra bool `json:"extra,omitzero"`
}

// Rule is one node of a privilege rule.
type Rule struct {
	// Kind is and, or, perm, perm-modify, userid-group or userid-param.
	Kind  string  `json:"kind"`
	Rules []*Rule `json:"rules,omitempty"`
	// Path is an ACL path whose placeholders name parameters.
	Path       string   `json:"path,omitempty"`
	Privileges []string `json:"privileges,omitempty"`
	// Any says that one of Privileges is enough.
	Any bool `json:"any,omitzero"`
	// RequireParam names a parameter without which a perm rule fails.
	RequireParam string `json:"require_param,omitempty"`
	// Argument is userid-param's subject (self, Realm.AllocateUser) or userid-group's groups_param mode.
	Argument string `json:"argument,omitempty"`
}
