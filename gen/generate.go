package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/emit"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

func generateByDefault(root *cobra.Command, p *project) {
	var check bool
	root.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a generated file is stale, missing or stray")
	root.Args = cobra.NoArgs
	root.RunE = func(*cobra.Command, []string) error {
		m, err := p.resolve()
		if err != nil {
			return err
		}
		if check {
			return p.check(m)
		}
		return p.generate(m)
	}
}

// resolve returns the checkout's model, as if the operations to accept had just been reviewed.
// If the overrides have problems, it returns them all, with as much of the model as there is.
func (p *project) resolve(accept ...string) (*model.Model, error) {
	specs, err := p.specs()
	if err != nil {
		return nil, err
	}
	return p.resolveWith(specs, accept...)
}

// specs reads the API of Proxmox VE, and of each further product that has a folder of overrides.
func (p *project) specs() (specs []*apispec.Spec, err error) {
	for _, product := range apispec.Products {
		if product != apispec.PVE && !p.overrides(product) {
			continue
		}
		own, err := product.LoadDir(p.path("apispec"))
		if err != nil {
			return nil, err
		}
		specs = append(specs, own...)
	}
	return specs, nil
}

func (p *project) overrides(product apispec.Product) bool {
	_, err := os.Stat(p.path(overrides.PathIn(product, "overrides")))
	return !errors.Is(err, fs.ErrNotExist)
}

func (p *project) resolveWith(specs []*apispec.Spec, accept ...string) (*model.Model, error) {
	source, problems := overrides.Load(os.DirFS(p.root))
	var m *model.Model
	if source != nil {
		for _, qualified := range accept {
			product, id := model.Unqualify(qualified)
			for _, own := range append(source.Companions, source) {
				if cmp.Or(own.Product, apispec.PVE) == product {
					delete(own.Lock.Operations, id)
				}
			}
		}
		var more overrides.Problems
		m, more = model.Resolve(specs, source)
		problems = append(problems, more...)
	}
	if len(problems) > 0 {
		return m, fmt.Errorf("the overrides have problems, so nothing was written:\n%w", problems)
	}
	return m, nil
}

// render returns every generated file.
func render(m *model.Model) (emit.Files, error) {
	files, err := emit.Render(m)
	if err != nil {
		return nil, err
	}
	current, err := surface.Of(m)
	if err != nil {
		return nil, err
	}
	files[surface.Path], err = current.Marshal()
	return files, err
}

// drift is a file that is not as the generator would leave it.
type drift struct {
	path string
	// state is stale, missing or stray.
	state string
	// content is nil for a stray file.
	content []byte
}

func (p *project) compare(m *model.Model) ([]drift, error) {
	files, err := render(m)
	if err != nil {
		return nil, err
	}
	written, err := p.written()
	if err != nil {
		return nil, err
	}
	var drifts []drift
	for _, path := range written {
		if files[path] == nil {
			drifts = append(drifts, drift{path, "stray", nil})
		}
	}
	checkout := os.DirFS(p.root)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if present, err := fs.ReadFile(checkout, path); err != nil {
			drifts = append(drifts, drift{path, "missing", files[path]})
		} else if !bytes.Equal(present, files[path]) {
			drifts = append(drifts, drift{path, "stale", files[path]})
		}
	}
	return drifts, nil
}

// written lists the files that are the generator's to remove: all of its own folder, and the pages of the reference that it wrote.
func (p *project) written() (paths []string, err error) {
	checkout := os.DirFS(p.root)
	err = fs.WalkDir(checkout, emit.Dir, func(path string, entry fs.DirEntry, err error) error {
		// Overrides from before a product came have no folder for it, and the server does not build without its code.
		if slices.ContainsFunc(apispec.Products[1:], func(product apispec.Product) bool {
			return path == overrides.PathIn(product, emit.Dir) && !p.overrides(product)
		}) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	pages, err := fs.Glob(checkout, emit.ReferenceDir+"/*.md")
	for _, path := range pages {
		if content, err := fs.ReadFile(checkout, path); err == nil && emit.IsPage(path, content) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// generate touches only the files that differ.
func (p *project) generate(m *model.Model) error {
	drifts, err := p.compare(m)
	if err != nil {
		return err
	}
	return p.mend(drifts)
}

// mend stops at the first failure, and then names the files that it has changed.
func (p *project) mend(drifts []drift) error {
	for i, d := range drifts {
		var err error
		if d.content == nil {
			err = os.Remove(p.path(d.path))
		} else {
			err = replaceFile(p.path(d.path), d.content)
		}
		if err != nil {
			return fmt.Errorf("%w\nchanged before that: %s\nremove the cause, and run the command again", err, pathsOf(drifts[:i]))
		}
	}
	return nil
}

func pathsOf(drifts []drift) string {
	return cmp.Or(strings.Join(list.Each(drifts, func(d drift) string { return d.path }), ", "), "nothing")
}

func (p *project) check(m *model.Model) error {
	drifts, err := p.compare(m)
	if len(drifts) == 0 {
		return err
	}
	lines := list.Each(drifts, func(d drift) string { return d.state + ": " + d.path })
	return errors.New("generated files are not current; run go run ./gen and commit the result\n" + strings.Join(lines, "\n"))
}
