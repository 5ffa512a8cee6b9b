package diff

import (
	"path"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Code is the changed files of one part of the project.
type Code struct {
	Part  string   `json:"part"`
	Files []string `json:"files"`
}

// parts are in the order of the report. A file belongs to the one that has the longest beginning of its path.
var parts = []struct {
	name   string
	begins []string
}{
	{"gate", []string{"internal/core/gate/", "internal/core/catalog/", "internal/core/redact/", "internal/core/tool/", "apispec/"}},
	{"fences", []string{"internal/pve/fence/", "internal/pve/preflight/", "internal/pbs/fence.go"}},
	{"handlers", []string{"internal/pve/tools/", "internal/pbs/tools/", "internal/core/anyapi/"}},
	{"rest of the server", []string{"internal/", "cmd/", "go.mod", "go.sum"}},
	{"generator and this review", []string{"gen/", "Makefile", ".github/", ".ci/", ".golangci.yml"}},
	{"other", []string{""}},
}

// unlisted are tests and docs, what the surface shows, and what gen --check holds to the overrides.
const unlisted catalog.Pattern = "*_test.go|*/testdata/*|internal/test/*|docs/*|README.md|CONTRIBUTING.md|apispec/*.json|overrides/*|generated/*"

// CodeOf sorts changed files, named from the root of the checkout, into parts.
func CodeOf(files []string) []Code {
	byPart := map[string][]string{}
	for _, file := range distinct(files) {
		if unlisted.Matches(file) {
			continue
		}
		owner, longest := "", -1
		for _, part := range parts {
			for _, begin := range part.begins {
				if strings.HasPrefix(file, begin) && len(begin) > longest {
					owner, longest = part.name, len(begin)
				}
			}
		}
		byPart[owner] = append(byPart[owner], file)
	}
	var code []Code
	for _, part := range parts {
		if files := byPart[part.name]; len(files) > 0 {
			code = append(code, Code{Part: part.name, Files: files})
		}
	}
	return code
}

// byFolder returns a line for each folder, with the names of its files.
func (c Code) byFolder() []string {
	names := map[string][]string{}
	for _, file := range c.Files {
		folder, name := path.Split(file)
		names[folder] = append(names[folder], name)
	}
	var lines []string
	for _, folder := range keysOf(names) {
		if files := names[folder]; len(files) == 1 || folder == "" {
			lines = append(lines, folder+strings.Join(files, ", "))
		} else {
			lines = append(lines, folder+"{"+strings.Join(files, ", ")+"}")
		}
	}
	return lines
}
