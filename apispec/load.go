package apispec

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

const fileSuffix = ".json"

// Only Proxmox VE's simulator reads these files at run time; the server has its catalogs.
//
//go:embed pve-*.json
var vendoredFiles embed.FS

var vendored = sync.OnceValue(func() map[int]func() (*Spec, error) {
	loaders := map[int]func() (*Spec, error){}
	for _, major := range Majors() {
		loaders[major] = sync.OnceValues(func() (*Spec, error) { return PVE.load(vendoredFiles, major) })
	}
	return loaders
})

// FileName is the name of the file that holds a major version of Proxmox VE.
func FileName(major int) string { return PVE.FileName(major) }

// Majors lists the major versions of Proxmox VE built into the program, rising. It parses none of them.
func Majors() []int { return PVE.majorsIn(vendoredFiles) }

// Vendored returns a built-in version, parsed on first use. Callers share it and must not change it.
func Vendored(major int) (*Spec, error) {
	loader, ok := vendored()[major]
	if !ok {
		return nil, fmt.Errorf("the API of Proxmox VE %d is not built in; these versions are: %v", major, Majors())
	}
	return loader()
}

// LoadDir is PVE.LoadDir.
func LoadDir(dir string) ([]*Spec, error) { return PVE.LoadDir(dir) }

// LoadDir reads every file of the product in dir, in rising order. A folder without one is an error.
func (p Product) LoadDir(dir string) ([]*Spec, error) {
	files := os.DirFS(dir)
	var specs []*Spec
	for _, major := range p.majorsIn(files) {
		spec, err := p.load(files, major)
		if err != nil {
			return nil, fmt.Errorf("%s%c%w", dir, filepath.Separator, err)
		}
		specs = append(specs, spec)
	}
	if len(specs) == 0 {
		return nil, fmt.Errorf("%s holds no %s-N.json; write one with `go run ./gen import`", dir, p)
	}
	return specs, nil
}

func (p Product) majorsIn(files fs.FS) []int {
	names, _ := fs.Glob(files, p.filePrefix()+"*"+fileSuffix) // Glob fails only on a bad pattern.
	var majors []int
	for _, name := range names {
		major, err := strconv.Atoi(name[len(p.filePrefix()) : len(name)-len(fileSuffix)])
		if err == nil && name == p.FileName(major) {
			majors = append(majors, major)
		}
	}
	slices.Sort(majors)
	return majors
}

func (p Product) load(files fs.FS, major int) (*Spec, error) {
	name := p.FileName(major)
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	spec, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if spec.Major() != major || spec.Product() != p {
		return nil, fmt.Errorf("%s: holds release %q, which belongs in another file", name, spec.Release())
	}
	return spec, nil
}

// Parse reads the content of one file.
func Parse(data []byte) (*Spec, error) {
	var spec Spec
	err := json.Unmarshal(data, &spec, json.RejectUnknownMembers(true))
	// The format comes first in a file, so it is known even where a newer one fails to decode.
	switch {
	case spec.Format > FormatVersion:
		return nil, fmt.Errorf("format %d is newer than this program reads (%d); update the program", spec.Format, FormatVersion)
	case err != nil:
		return nil, err
	case spec.Format < 1:
		return nil, errors.New(`"format" is missing; write the file with ` + "`go run ./gen import`")
	case slices.Contains(spec.Operations, nil):
		return nil, errors.New("an operation is null")
	}
	spec.Sort()
	return &spec, nil
}

// Major is the release's first number, or 0 where it has none.
func (s *Spec) Major() int {
	first, _, _ := strings.Cut(s.Release(), ".")
	major, _ := strconv.Atoi(first)
	return major
}

// Sort puts the operations in the order on which Find relies.
func (s *Spec) Sort() { slices.SortFunc(s.Operations, compareOperations) }

// Find returns the operation with an id such as "GET /nodes", or nil.
func (s *Spec) Find(id string) *Operation {
	method, path, _ := strings.Cut(id, " ")
	i, found := slices.BinarySearchFunc(s.Operations, &Operation{Method: method, Path: path}, compareOperations)
	if !found {
		return nil
	}
	return s.Operations[i]
}

func compareOperations(a, b *Operation) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method))
}
