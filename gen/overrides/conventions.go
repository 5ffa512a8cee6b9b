package overrides

import (
	_ "embed"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

//go:embed conventions.yaml
var defaultConventions string

// DefaultConventions returns what holds where overrides or a surface file say nothing.
func DefaultConventions() *catalog.Conventions {
	conventions, problems := new(catalog.Conventions), new(Problems)
	if decode(parse("conventions.yaml", defaultConventions, problems), conventions, problems); len(*problems) > 0 {
		panic(problems) // The file is part of the generator.
	}
	return conventions
}
