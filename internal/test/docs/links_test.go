package docs

import (
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// target returns the file and the anchor that a link leads to. The file is empty for a link to another site.
func (p *page) target(link string) (file, anchor string, err error) {
	address, err := url.Parse(link)
	switch {
	case err != nil || address.IsAbs():
		return "", "", err
	case address.Path == "":
		return p.name, address.Fragment, nil
	}
	return path.Join(path.Dir(p.name), address.Path), address.Fragment, nil
}

func brokenLinks(files fs.FS, pages map[string]*page) (broken []string) {
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		for _, link := range pages[name].links {
			file, anchor, err := pages[name].target(link)
			if err == nil && file != "" {
				_, err = fs.Stat(files, file)
			}
			if err != nil {
				broken = append(broken, fmt.Sprintf("%s: %s leads to no file", name, link))
			} else if anchor != "" && (pages[file] == nil || !slices.Contains(pages[file].anchors, anchor)) {
				broken = append(broken, fmt.Sprintf("%s: %s leads to no heading", name, link))
			}
		}
	}
	return broken
}

func unreachable(pages map[string]*page) []string {
	left := maps.Clone(pages)
	var visit func(name string)
	visit = func(name string) {
		p := left[name]
		if p == nil {
			return
		}
		delete(left, name)
		for _, link := range p.links {
			file, _, _ := p.target(link) // brokenLinks reports the error.
			visit(file)
		}
	}
	visit("README.md")
	return slices.Sorted(maps.Keys(left))
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	if broken := brokenLinks(repository, manual(t)); len(broken) > 0 {
		t.Error("\n" + strings.Join(broken, "\n"))
	}
}

func TestEveryPageCanBeReachedFromTheREADME(t *testing.T) {
	t.Parallel()
	if lost := unreachable(manual(t)); len(lost) > 0 {
		t.Errorf("no chain of links leads to %v", lost)
	}
}

func TestBrokenLinksAndLostPagesAreFound(t *testing.T) {
	t.Parallel()
	files, pages := fstest.MapFS{}, map[string]*page{}
	for name, source := range map[string]string{
		"README.md": "[a](docs/a.md#1-a-nodes-check_health) [b](docs/a.md#limits-1) [c](docs/a.md#limits-2) ![d](gone.png) [e](https://site.example/#x) `[f](code.md)`",
		"docs/a.md": "# 1. A node's `check_health`\n## Limits\n## Limits\n```sh\n# comment\n```\n| A |\n|---|\n| [g](#comment) [h](../README.md) [i](../../README.md) |",
		"docs/b.md": "[j](c.md)",
		"docs/c.md": "[k](b.md) [l](a.md)",
	} {
		files[name], pages[name] = &fstest.MapFile{}, parsePage(name, []byte(source))
	}
	want := []string{
		"README.md: docs/a.md#limits-2 leads to no heading", "README.md: gone.png leads to no file",
		"docs/a.md: #comment leads to no heading", "docs/a.md: ../../README.md leads to no file",
		"docs/b.md", "docs/c.md",
	}
	if diff := cmp.Diff(want, append(brokenLinks(files, pages), unreachable(pages)...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
