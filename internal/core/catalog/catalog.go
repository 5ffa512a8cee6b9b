// Package catalog joins each Proxmox operation's schema to its reviewed policy.
// The generator writes the catalog; the gate reads it.
package catalog

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Operation is one entry of the catalog.
type Operation struct {
	// ID must stay the first field: the catalog's lines are searched by their beginning.
	ID string `json:"id"`
	// Policy is nil for an unreviewed operation, which nothing can call.
	Policy *Policy `json:"policy,omitempty"`
	// UnreviewedParams came with an update and cannot be sent until they are accepted.
	// A key of a property string is written as net[n].bridge.
	UnreviewedParams []string `json:"unreviewed_params,omitempty"`
	// Versions holds the patched schema of each vendored major version, newest first.
	Versions []Version `json:"versions"`
}

// Version is an operation's schema, and the major versions that share it.
type Version struct {
	Majors []int              `json:"majors"`
	Schema *apispec.Operation `json:"schema"`
}

// Newest returns the schema of the latest version that has the operation.
func (o *Operation) Newest() *apispec.Operation { return o.Versions[0].Schema }

// In returns the schema of one major version, or nil if that version lacks the operation.
func (o *Operation) In(major int) *apispec.Operation {
	for _, version := range o.Versions {
		if slices.Contains(version.Majors, major) {
			return version.Schema
		}
	}
	return nil
}

// Majors lists the major versions that have the operation, in rising order.
func (o *Operation) Majors() []int {
	var majors []int
	for _, version := range o.Versions {
		majors = append(majors, version.Majors...)
	}
	slices.Sort(majors)
	return majors
}

// Writes says whether the operation can change anything. The tier does not decide:
// a GET is a write only where its policy says so.
func (o *Operation) Writes() bool {
	return !strings.HasPrefix(o.ID, "GET ") || o.Policy != nil && o.Policy.Writes
}

// Catalog finds operations. It decodes each on first use, so that start-up costs nothing.
type Catalog struct {
	lines       string
	majors      []int
	conventions func() *Conventions
	decoded     sync.Map
}

// New wraps the generator's output: one JSON Operation on each line, sorted by ID, and the
// Conventions as JSON. majors lists the vendored major versions in rising order.
func New(lines, conventions string, majors []int) *Catalog {
	return &Catalog{lines: lines, majors: majors, conventions: sync.OnceValue(func() *Conventions { return decode[Conventions](conventions) })}
}

// Conventions returns what holds for all operations. Callers must not change it.
func (c *Catalog) Conventions() *Conventions { return c.conventions() }

// Majors lists the vendored major versions in rising order.
func (c *Catalog) Majors() []int { return c.majors }

// Find returns the operation with this ID, or nil. Callers must not change it.
func (c *Catalog) Find(id string) *Operation {
	if known, ok := c.decoded.Load(id); ok {
		return known.(*Operation)
	}
	for rest := c.lines; rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		switch strings.Compare(lineID(line), id) {
		case 0:
			known, _ := c.decoded.LoadOrStore(id, decode[Operation](line))
			return known.(*Operation)
		case -1:
			rest = after
		default:
			rest = rest[:start]
		}
	}
	return nil
}

// IDs yields the ID of every operation, in order, without decoding any.
func (c *Catalog) IDs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(c.lines) {
			if !yield(lineID(line)) {
				return
			}
		}
	}
}

// Policies yields every operation's ID and policy (nil if unreviewed) without keeping its schemas.
func (c *Catalog) Policies() iter.Seq2[string, *Policy] {
	type head struct {
		Policy *Policy `json:"policy"`
	}
	return func(yield func(string, *Policy) bool) {
		for line := range strings.Lines(c.lines) {
			if !yield(lineID(line), decode[head](line).Policy) {
				return
			}
		}
	}
}

// All yields every operation, in order, without keeping any.
func (c *Catalog) All() iter.Seq[*Operation] {
	return func(yield func(*Operation) bool) {
		for line := range strings.Lines(c.lines) {
			if !yield(decode[Operation](line)) {
				return
			}
		}
	}
}

func lineID(line string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(line, `{"id":"`), `"`)
	return id
}

// decode reads the generator's JSON. It panics where that is broken, which only a hand edit can cause.
func decode[T any](text string) *T {
	value := new(T)
	if err := json.Unmarshal([]byte(text), value); err != nil {
		panic(fmt.Sprintf("the generated JSON that begins %.100q is broken: %v", text, err))
	}
	return value
}
