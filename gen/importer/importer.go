// Package importer turns Proxmox's API description into the facts that apispec holds.
package importer

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/linejson"
)

// Result is an imported release, with all that could not be carried over.
type Result struct {
	Spec *apispec.Spec
	// Unknown lists the constructs that the importer does not know, and that Spec therefore lacks.
	Unknown []Note
	// Unchecked lists the rules that were understood but are left to Proxmox to enforce.
	Unchecked []Note
	// Omitted lists what was understood, and is no part of the JSON API.
	Omitted []Note
}

// Note is one finding, with every place at which it was made.
type Note struct {
	What   string
	Places []string
}

func (n Note) String() string {
	const shown = 3
	if len(n.Places) <= shown {
		return n.What + " at " + strings.Join(n.Places, "; ")
	}
	return fmt.Sprintf("%s at %s and %d more", n.What, strings.Join(n.Places[:shown], "; "), len(n.Places)-shown)
}

// CheckRelease refuses a release that is not written like 9.2.
func CheckRelease(release string) error {
	if !regexp.MustCompile(`^[1-9]\d?(\.\d+){1,2}$`).MatchString(release) {
		return fmt.Errorf("%q is not a release; write it like 9.2", release)
	}
	return nil
}

// Import is ImportProduct for Proxmox VE.
func Import(release string, source []byte) (*Result, error) {
	return ImportProduct(apispec.PVE, release, source)
}

// ImportProduct reads the description (apidata.js or apidoc.js, plain or gzipped) of a release such as "9.2".
func ImportProduct(product apispec.Product, release string, source []byte) (*Result, error) {
	if err := CheckRelease(release); err != nil {
		return nil, err
	}
	text, err := uncompress(source)
	if err != nil {
		return nil, err
	}
	tree, err := decodeTree(text)
	if err != nil {
		return nil, err
	}
	c := &converter{operations: map[string]*apispec.Operation{}, unknown: findings{}, unchecked: findings{}, omitted: findings{}}
	switch ofRust := isRust(tree); {
	case ofRust && product == apispec.PVE:
		return nil, errors.New("this describes Proxmox Backup Server or Datacenter Manager, not Proxmox VE; import a backup server's with --pbs")
	case ofRust:
		c.dialect = rust{c}
	case product != apispec.PVE && len(tree) > 0:
		return nil, errors.New("this describes Proxmox VE or Mail Gateway, not " + product.Name() + "; import Proxmox VE's with --pve")
	default:
		c.dialect = perl{c}
	}
	c.walk("/", c.dialect.roots(tree))
	if len(c.operations) == 0 {
		return nil, errors.New("the description holds no operation; " + expectedSource)
	}
	sum := sha256.Sum256(text)
	spec := product.NewSpec(release)
	spec.SourceSHA256, spec.Operations = hex.EncodeToString(sum[:]), slices.Collect(maps.Values(c.operations))
	spec.Sort()
	return &Result{Spec: spec, Unknown: c.unknown.notes(), Unchecked: c.unchecked.notes(), Omitted: c.omitted.notes()}, nil
}

// Marshal renders the file of a release, with a line for each parameter, key and returned field.
func Marshal(spec *apispec.Spec) ([]byte, error) {
	return linejson.Marshal(spec, "operations", "params", "keys", "fields", "variants")
}

type converter struct {
	dialect                     dialect
	operations                  map[string]*apispec.Operation
	unknown, unchecked, omitted findings
}

// dialect reads the parts that Proxmox's two API frameworks describe differently.
type dialect interface {
	// roots returns the top nodes of the JSON API.
	roots(tree []any) []any
	// operation completes an operation from what is left of its entry, and says whether it belongs in the spec.
	operation(operation *apispec.Operation, info *object) (keep bool)
	permission(o *object) *apispec.Permission
	// composition reads a schema's format and its variants.
	composition(s *apispec.Schema, o *object, dir direction)
	// pattern returns a pattern as apispec holds it.
	pattern(written string) (pattern string, ok bool)
}

// findings maps what was found to the places at which it was.
type findings map[string][]string

func (f findings) add(place, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	f[what] = append(f[what], place)
}

func (f findings) notes() []Note {
	var notes []Note
	for _, what := range slices.Sorted(maps.Keys(f)) {
		slices.Sort(f[what])
		notes = append(notes, Note{What: what, Places: slices.Compact(f[what])})
	}
	return notes
}

func (c *converter) walk(parent string, nodes []any) {
	for _, value := range nodes {
		node := c.object("a child of "+parent, value)
		path := node.text("path")
		if !strings.HasPrefix(path, "/") {
			c.unknown.add(node.place, "an entry without a path")
			continue
		}
		node.place = path
		for method, info := range node.entries("info") {
			c.addOperation(method, path, info)
		}
		c.walk(path, node.list("children"))
		node.finish("leaf", "text", "expanded")
	}
}

func (c *converter) addOperation(method, path string, value any) {
	operation := &apispec.Operation{Method: method, Path: path}
	id := operation.ID()
	if !slices.Contains([]string{"GET", "POST", "PUT", "DELETE"}, method) {
		c.unknown.add(path, "the method %q", method)
		return
	}
	if c.operations[id] != nil {
		c.unknown.add(id, "a second description of one operation")
		return
	}
	info := c.object(id, value)
	operation.Params, operation.OpenParams = c.parameters(info.child("parameters"))
	for _, name := range operation.PathParams() {
		// A few operations leave a path value undeclared.
		if operation.Params[name] == nil {
			operation.Params[name] = &apispec.Schema{Type: "string"}
		}
	}
	if info.has("returns") {
		operation.Returns = c.schema(info.child("returns"), returned)
	}
	if info.has("permissions") {
		operation.Permission = c.dialect.permission(info.child("permissions"))
	}
	if c.dialect.operation(operation, info) {
		c.operations[id] = operation
	}
}
