// Package overrides reads the YAML that people edit. It checks form only, and keeps
// the line of everything, so that package model can say where a meaning is wrong.
package overrides

import (
	"errors"
	"io/fs"
	"path"
	"reflect"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/document"
)

// FormatVersion is the version of the folder's format, its lock file included.
const FormatVersion = 1

// The files and folders, from the root of the checkout.
const (
	SettingsFile   = "overrides/overrides.yaml"
	PatchesFile    = "overrides/patches.yaml"
	PrivilegesFile = "overrides/privileges.yaml"
	SecretsFile    = "overrides/secrets.yaml"
	LockFile       = "overrides/parameters.lock"
	OperationsDir  = "overrides/operations"
	ToolsDir       = "overrides/tools"
)

// Overrides is the content of the folder.
type Overrides struct {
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
	Runtime     map[string]string   `json:"runtime_arguments" jsonschema_description:"Descriptions of the arguments that the generator adds."`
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
	l := loader{checkout: checkout}
	o := &Overrides{Settings: Settings{Conventions: *DefaultConventions()}, Policies: map[string]Policy{}}
	if !l.versioned(SettingsFile, &o.Settings) {
		if len(l.problems) == 0 {
			l.problems.Add(Position{SettingsFile, 1}, "the file is missing or empty; restore it from version control")
		}
		return nil, l.problems
	}
	l.versioned(LockFile, &o.Lock)
	decode(l.read(PatchesFile), &o.Patches, &l.problems)
	decode(l.read(PrivilegesFile), &o.Privileges, &l.problems)
	o.SecretsSource = l.read(SecretsFile)
	decode(o.SecretsSource, &o.Secrets, &l.problems)
	for _, file := range l.list(OperationsDir) {
		l.policies(l.read(file), o.Policies)
	}
	for _, file := range l.list(ToolsDir) {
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
