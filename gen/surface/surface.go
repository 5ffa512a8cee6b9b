// Package surface is the format of generated/surface.json: all that a model can do or see
// through the server, written so that two revisions can be compared.
package surface

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/linejson"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// FormatVersion is the version of the file format that this package reads and writes.
const FormatVersion = 1

// Edition counts the additions to the format. What an edition added is unknown of an earlier file, and not absent.
// Edition 1 added Roles, Texts, Handling, Further, Patches and the descriptions of toolsets.
const Edition = 1

// Path is the place of the file in the project.
const Path = "generated/surface.json"

// Surface is the content of the file.
type Surface struct {
	Format  int `json:"format"`
	Edition int `json:"edition,omitzero"`
	// PVE lists the vendored releases, rising.
	PVE        []string             `json:"pve"`
	Toolsets   map[string]Toolset   `json:"toolsets"`
	Tools      map[string]Tool      `json:"tools"`
	Operations map[string]Operation `json:"operations"`
	// Secrets lists what is redacted: a field, or "OPERATION reply|request FIELD".
	Secrets []string `json:"secrets"`
	// Conventions is nil in an earlier file, where it stands for overrides.DefaultConventions.
	Conventions *catalog.Conventions `json:"conventions,omitzero"`
	// Roles are those that setup prints. One without privileges is left out.
	Roles []Role `json:"roles,omitempty"`
	// Companions are the surfaces of the further products. In those, each PVE lists that product's versions.
	Companions map[apispec.Product]*Surface `json:"companions,omitempty"`
}

// Toolset is a group of tools, or a switch that operations need.
type Toolset struct {
	Default     bool   `json:"default,omitzero"`
	Description string `json:"description,omitempty"`
}

// Tool is one tool.
type Tool struct {
	Aliases  []string     `json:"aliases,omitempty"`
	Toolsets []string     `json:"toolsets"`
	PVE      []int        `json:"pve"`
	Tier     catalog.Tier `json:"tier"`
	Hints    Hints        `json:"hints"`
	// Confirm is one of the Confirm constants.
	Confirm string `json:"confirm"`
	// Generic says that the tool may request any callable operation.
	Generic bool `json:"generic,omitzero"`
	// AllClusters says that the argument cluster takes *.
	AllClusters bool `json:"all_clusters,omitzero"`
	// Extends is set for a part of Proxmox VE's tool of this name.
	Extends string `json:"extends,omitempty"`
	// StandsFor lists the writes that nothing may send while the tool is denied.
	StandsFor []string `json:"stands_for,omitempty"`
	// Fixed holds the parameters that are sent whatever the arguments.
	Fixed     map[string]string `json:"fixed,omitempty"`
	Arguments map[string]Input  `json:"arguments,omitempty"`
	// Wrap is the key under which the result stands, if there is one.
	Wrap string `json:"wrap,omitempty"`
	// Fields is the projection; empty keeps every field.
	Fields  []string `json:"fields,omitempty"`
	Derived []string `json:"derived,omitempty"`
	// Operations maps all that the tool may request to the privileges that Proxmox asks for.
	Operations map[string]string `json:"operations,omitempty"`
	// ListingBytes is the size of the tool's entry in tools/list.
	ListingBytes int `json:"listing_bytes"`
	// Wording is a digest of the texts that a model reads.
	Wording  string   `json:"wording"`
	Texts    Texts    `json:"texts,omitzero"`
	Handling Handling `json:"handling,omitzero"`
}

// Texts are what a model reads of a tool.
type Texts struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	// Keywords and MadeFor decide where a search names the tool.
	Keywords []string `json:"keywords,omitempty"`
	MadeFor  []string `json:"made_for,omitempty"`
	// Arguments maps each argument to its description.
	Arguments map[string]string `json:"arguments,omitempty"`
}

// Handling says who answers a tool, and what the runtime does before and after.
type Handling struct {
	// Func is the hand-written handler; it is empty for a generated one.
	Func   string `json:"func,omitempty"`
	Target string `json:"target,omitempty"`
	// Params maps a func's arguments to the parameters that they stand for.
	Params     map[string]string `json:"params,omitempty"`
	AtLeastOne []string          `json:"at_least_one,omitempty"`
	// Result has the keys of an entry's result that Tool has no field for, such as kind and sort, as text.
	Result     map[string]string `json:"result,omitempty"`
	FilteredBy []string          `json:"filtered_by,omitempty"`
	View       string            `json:"view,omitempty"`
}

// Hints are the MCP annotations.
type Hints struct {
	ReadOnly    bool `json:"read_only"`
	Destructive bool `json:"destructive"`
	Idempotent  bool `json:"idempotent"`
}

// Which of a tool's requests need a confirmation, from the fewest to the most.
const (
	ConfirmExempt      = "exempt"
	ConfirmDestructive = "destructive"
	ConfirmPrivileged  = "privileged"
)

// Operation is one method on one path.
type Operation struct {
	PVE []int `json:"pve"`
	// Policy is nil for an unreviewed operation.
	Policy *catalog.Policy `json:"policy,omitempty"`
	// Privileges is what Proxmox asks of a caller.
	Privileges string `json:"privileges"`
	// Further spells out the checks that Privileges only names: those that hold in some cases.
	Further []string `json:"further,omitempty"`
	// Patches are the merge patches of overrides/patches.yaml, each after its versions.
	Patches          []string `json:"patches,omitempty"`
	UnreviewedParams []string `json:"unreviewed_params,omitempty"`
	// Params also has NAME.KEY for a key of a property string, NAME/TYPE for a form that
	// a type selects, and * where undeclared ones pass. Each has a form for each way
	// in which the versions describe it.
	Params map[string][]Form `json:"params,omitempty"`
}

// Callable reports whether the policy lets any request through.
func (o Operation) Callable() bool { return o.Policy != nil && o.Policy.Denied == "" }

// Writes says whether the operation, which has this ID, can change anything.
func (o Operation) Writes(id string) bool {
	return (&catalog.Operation{ID: id, Policy: o.Policy}).Writes()
}

// Form is a parameter as some major versions describe it.
type Form struct {
	// PVE is empty where the form holds in all of the operation's versions.
	PVE []int `json:"pve,omitempty"`
	Input
}

// Input is a tool's argument or an operation's parameter. The limits of an array apply to each item.
type Input struct {
	Type      string   `json:"type,omitempty"`
	Required  bool     `json:"required,omitzero"`
	Enum      []string `json:"enum,omitempty"`
	Minimum   *float64 `json:"minimum,omitempty"`
	Maximum   *float64 `json:"maximum,omitempty"`
	MinLength *int     `json:"min_length,omitempty"`
	MaxLength *int     `json:"max_length,omitempty"`
	Pattern   string   `json:"pattern,omitempty"`
	Format    string   `json:"format,omitempty"`
	Requires  string   `json:"requires,omitempty"`
	Default   string   `json:"default,omitempty"`
	// Sets is the parameter or key that takes the value, where it has another name.
	Sets string `json:"sets,omitempty"`
	// Aliases are further names under which an argument is taken.
	Aliases []string `json:"aliases,omitempty"`
}

// Majors lists the major versions of the vendored releases.
func (s *Surface) Majors() []int {
	return list.Each(s.PVE, func(release string) int { return (&apispec.Spec{PVE: release}).Major() })
}

// Marshal renders the file, with a line for each tool, argument, operation, parameter, secret, convention and role.
func (s *Surface) Marshal() ([]byte, error) {
	return linejson.Marshal(s, "tools", "arguments", "operations", "params", "secrets", "conventions", "roles", "companions")
}

// Parse reads the content of a file.
func Parse(data []byte) (*Surface, error) {
	var s Surface
	err := json.Unmarshal(data, &s)
	// The format comes first in a file, so it is known even where a newer one fails to decode.
	switch {
	case s.Format > FormatVersion:
		return nil, fmt.Errorf("its format %d is newer than this generator reads (%d); compare from the newer checkout", s.Format, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("it is not a surface file: %w", err)
	case s.Format < 1 || s.Tools == nil || s.Operations == nil || slices.Contains(slices.Collect(maps.Values(s.Companions)), nil):
		return nil, errors.New("it is not a surface file, such as " + Path)
	}
	return &s, nil
}
