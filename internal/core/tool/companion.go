package tool

import (
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Companion is a further product, whose servers stand beside the clusters. Without a server, nothing of it is listed.
type Companion struct {
	// Name is its value of the argument product, and Otherwise the value that means the clusters.
	Name, Otherwise string
	Dialect         *client.Dialect
	// Servers names those that the settings have. Argument chooses among them, and Setting would add one.
	Servers           []string
	Argument, Setting string
	// Tools holds its parts too.
	Tools    []Definition
	Toolsets []Toolset
}

// Side is one product at run time.
type Side struct {
	Product Product
	Gates   []*gate.Gate
}

// Extension says what a companion's definition is to the clusters' tool of the same name. Zero is a tool of its own.
// The owner's settings turn the two on and off as one, and a call's arguments are those of the tool.
type Extension int

// The extensions.
const (
	// ExtendsAnswers takes the calls that are for the companion: those that name it as their product, or one of its tasks.
	ExtendsAnswers Extension = iota + 1
	// ExtendsJoins has no handler. It declares what the tool's handler reads through Call.On.
	ExtendsJoins
)

// Companions lists the further products, with or without a server.
func (r *Registry) Companions() []Companion { return r.companions }

func (r *Registry) companion(product string) *Companion {
	if i := slices.IndexFunc(r.companions, func(c Companion) bool { return c.Name == product }); i >= 0 {
		return &r.companions[i]
	}
	return nil
}

func (c *Companion) part(tool string, extends Extension) *Definition {
	for i := range c.Tools {
		if part := &c.Tools[i]; part.Name == tool && part.Extends == extends {
			return part
		}
	}
	return nil
}

// answering lists the companions that take some of a tool's calls.
func (r *Registry) answering(d *Definition) (companions []*Companion) {
	for i := range r.companions {
		if companion := &r.companions[i]; companion.part(d.Name, ExtendsAnswers) != nil {
			companions = append(companions, companion)
		}
	}
	return companions
}

// lack says, as the end of a sentence about a tool, that its product has no server. It is empty where it has one.
func (r *Registry) lack(product string) string {
	if companion := r.companion(product); companion != nil && len(companion.Servers) == 0 {
		return "is for " + companion.Dialect.Product + ", and none is set (" + companion.Setting + ")"
	}
	return ""
}

// serverArgument is the argument that names one of a product's servers.
func (r *Registry) serverArgument(product string) string {
	if companion := r.companion(product); companion != nil {
		return companion.Argument
	}
	return ArgCluster
}

// partFor returns what answers a call of a tool: a companion's part, or the tool itself.
func (r *Registry) partFor(d *Definition, given func(argument string) string) (*Definition, error) {
	for _, companion := range r.answering(d) {
		_, itsTask := companion.Dialect.TaskNode(given(ArgUPID))
		switch forIt := itsTask || given(ArgProduct) == companion.Name; {
		case forIt && len(companion.Servers) == 0:
			return nil, gate.Refusef("this call of %s %s; only the server's owner can change that", d.Name, r.lack(companion.Name))
		case forIt:
			return companion.part(d.Name, ExtendsAnswers), nil
		case given(companion.Argument) != "" && d.Generic:
			// It must not go to a cluster, where the same path may mean something else.
			return nil, gate.Refusef("%s names a %s, so %s must be %s", companion.Argument, companion.Dialect.Whole, ArgProduct, companion.Name)
		}
	}
	return d, nil
}

// On returns a call that can only read on each server of a companion, or on the one that the caller named.
// There are none unless the tool is that product's own, or has a part of it that joins.
func (c *Call) On(product string) []*Call {
	r, in := c.runtime, *c.admitted
	companion := r.options.Registry.companion(product)
	if companion != nil && c.Tool.Product != product {
		in.Tool = companion.part(c.Tool.Name, ExtendsJoins)
	}
	if companion == nil || in.Tool == nil {
		return nil
	}
	terms := r.terms(&in)
	terms.ReadOnly = true
	var calls []*Call
	for _, in.cluster = range r.sides[product].Gates {
		if named := c.Given(companion.Argument); named == "" || named == in.cluster.Name() {
			calls = append(calls, newCall(r, &in, in.cluster.Open(terms), r.sides[product].Product.NewTarget()))
		}
	}
	return calls
}
