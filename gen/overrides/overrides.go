// Package overrides reads the YAML that people edit. It checks form only, and keeps
// the line of everything, so that package model can say where a meaning is wrong.
package overrides

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/document"
)

// FormatVersion is the version of the folder's format, its lock file included.
const FormatVersion = 1

// The files and folders of Proxmox VE, from the root of the checkout. PathIn gives those of another product.
const (
	SettingsFile   = "overrides/overrides.yaml"
	PatchesFile    = "overrides/patches.yaml"
	PrivilegesFile = "overrides/privileges.yaml"
	SecretsFile    = "overrides/secrets.yaml"
	LockFile       = "overrides/parameters.lock"
	OperationsDir  = "overrides/operations"
	ToolsDir       = "overrides/tools"
)

// PathIn returns where a product keeps a file or folder of overrides/ or generated/: any but Proxmox VE has a folder of its own there.
func PathIn(product apispec.Product, file string) string {
	if product == "" || product == apispec.PVE {
		return file
	}
	top, rest, _ := strings.Cut(file, "/")
	return path.Join(top, string(product), rest)
}

// Overrides is the content of one product's folder.
type Overrides struct {
	// Product is empty for Proxmox VE.
	Product apispec.Product
	// Companions are the further products that have a folder in Proxmox VE's.
	Companions []*Overrides

	Settings Settings
	// Policies are keyed by operation ID. An entry with {guest} is here once for each twin.
	Policies map[string]Policy
	// Tools are in the order of their files and lines.
	Tools         []Tool
	Patches       []Patch
	Privileges    Privileges
	Secrets       catalog.Secrets
	SecretsSource Source
	Lock          Lock
}

// Settings is overrides.yaml.
type Settings struct {
	Source      Source              `json:"-"`
	Version     int                 `json:"version" jsonschema_description:"The format of the whole folder."`
	Toolsets    []Toolset           `json:"toolsets"`
	Arguments   map[string]string   `json:"arguments,omitempty" jsonschema_description:"Descriptions of arguments that many tools have."`
	Runtime     map[string]string   `json:"runtime_arguments,omitempty" jsonschema_description:"Descriptions of the arguments that the generator adds. A further product has those of Proxmox VE where it says nothing."`
	Conventions catalog.Conventions `json:"conventions,omitempty" jsonschema_description:"What holds across the API. Each key replaces that of gen/overrides/conventions.yaml."`
}

// Toolset is a named group of tools, or a switch that some operations need.
type Toolset struct {
	Source      Source `json:"-"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Default     bool   `json:"default,omitempty"`
}

// Policy is an entry of a file under overrides/operations.
type Policy struct {
	Source Source
	Policy catalog.Policy
}

// Patch corrects a fault of the vendored schema.
type Patch struct {
	Source    Source         `json:"-"`
	Operation string         `json:"operation"`
	PVE       []int          `json:"pve,omitempty" jsonschema_description:"The major versions to patch, if not all."`
	Reason    string         `json:"reason"`
	Merge     map[string]any `json:"merge" jsonschema_description:"A JSON merge patch for the operation as apispec stores it."`
}

// Lock records the parameters that each writing operation had when it was reviewed.
type Lock struct {
	Version    int                 `json:"version"`
	Operations map[string][]string `json:"operations"`
}

// Load reads the folder overrides of a checkout. With problems it still returns all that it could
// read, so that they can be reported together with the model's. It returns nil where a
// file could not be read at all, since every later complaint would only be an echo of that.
func Load(checkout fs.FS) (*Overrides, Problems) {
	o, problems := load(checkout, "")
	if o == nil {
		return nil, problems
	}
	for _, product := range apispec.Products[1:] {
		if _, err := fs.Stat(checkout, PathIn(product, "overrides")); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		companion, more := load(checkout, product)
		if problems = append(problems, more...); companion == nil {
			return nil, problems
		}
		own := companion.Settings.Runtime
		companion.Settings.Runtime = map[string]string{}
		maps.Copy(companion.Settings.Runtime, o.Settings.Runtime)
		maps.Copy(companion.Settings.Runtime, own)
		o.Companions = append(o.Companions, companion)
	}
	return o, problems
}

func load(checkout fs.FS, product apispec.Product) (*Overrides, Problems) {
	l := loader{checkout: checkout}
	in := func(file string) string { return PathIn(product, file) }
	o := &Overrides{Product: product, Settings: Settings{Conventions: *DefaultConventions()}, Policies: map[string]Policy{}}
	if !l.versioned(in(SettingsFile), &o.Settings) {
		if len(l.problems) == 0 {
			l.problems.Add(Position{in(SettingsFile), 1}, "the file is missing or empty; restore it from version control")
		}
		return nil, l.problems
	}
	l.versioned(in(LockFile), &o.Lock)
	decode(l.read(in(PatchesFile)), &o.Patches, &l.problems)
	decode(l.read(in(PrivilegesFile)), &o.Privileges, &l.problems)
	o.SecretsSource = l.read(in(SecretsFile))
	decode(o.SecretsSource, &o.Secrets, &l.problems)
	for _, file := range l.list(in(OperationsDir)) {
		l.policies(l.read(file), o.Policies)
	}
	for _, file := range l.list(in(ToolsDir)) {
		o.Tools = append(o.Tools, l.tools(file)...)
	}
	if l.unreadable {
		return nil, l.problems
	}
	return o, l.problems
}

type loader struct {
	checkout   fs.FS
	problems   Problems
	unreadable bool
}

// read treats a missing file as an empty one.
func (l *loader) read(file string) Source {
	before := len(l.problems)
	text, err := fs.ReadFile(l.checkout, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.problems.Add(Position{file, 1}, "%v; make it a readable file", err)
	}
	source := parse(file, document.Text(text), &l.problems)
	l.unreadable = l.unreadable || len(l.problems) > before
	return source
}

// versioned looks at the version first, as the keys of a newer format would only confuse.
func (l *loader) versioned(file string, target any) bool {
	source := l.read(file)
	if source.empty() {
		return false
	}
	var version int
	if written, ok := source.find([]string{"version"}); ok {
		decodeValue("version", written, reflect.ValueOf(&version).Elem(), &l.problems)
	}
	switch {
	case version > FormatVersion:
		l.problems.Add(source.At("version"), "format version %d is newer than %d, which this generator reads; update the generator", version, FormatVersion)
	case version < 1:
		l.problems.Add(source.At("version"), "the format version is missing; write version: %d", FormatVersion)
	default:
		decode(source, target, &l.problems)
		return true
	}
	l.unreadable = true
	return false
}

func (l *loader) list(dir string) []string {
	entries, err := fs.ReadDir(l.checkout, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.problems.Add(Position{dir, 1}, "%v; make it a readable folder", err)
	}
	var files []string
	for _, entry := range entries {
		switch file := path.Join(dir, entry.Name()); path.Ext(file) {
		case ".yaml":
			files = append(files, file)
		case ".yml":
			l.problems.Add(Position{file, 1}, "the file would be ignored; end its name in .yaml")
		}
	}
	return files
}

func (l *loader) tools(file string) []Tool {
	var entries, tools []Tool
	decode(l.read(file), &entries, &l.problems)
	for _, entry := range entries {
		// An item that is not a map has no source, and nothing to resolve.
		if !entry.Source.empty() {
			entry.Toolset = strings.TrimSuffix(path.Base(file), ".yaml")
			tools = append(tools, entry)
		}
	}
	return tools
}
