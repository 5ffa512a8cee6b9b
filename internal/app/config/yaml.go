package config

import (
	"fmt"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/document"
)

// maxNesting counts brackets, since the parser's time grows steeply with their depth.
const maxNesting = 1000

// parseYAML returns the file's top mapping. Errors give a line but never show it.
func parseYAML(source string, at *place) (*value, error) {
	if strings.Count(source, "[")+strings.Count(source, "{") > maxNesting {
		return nil, fmt.Errorf("%s: more than %d brackets and braces", at.file, maxNesting)
	}
	tree, fault := document.Parse(source)
	root := at.valueOf(tree.Root)
	switch {
	case fault != nil && fault.OfSyntax:
		return nil, fmt.Errorf("%s:%d: not valid YAML: %s", at.file, fault.Line, syntaxProblem(fault.Problem))
	case fault != nil:
		return nil, fmt.Errorf("%s:%d: %s", at.file, fault.Line, fault.Problem)
	case len(tree.Unresolved) > 0:
		return nil, fmt.Errorf("%s:%d: quote a value that starts with *, ! or ?", at.file, tree.Unresolved[0])
	case !root.isUnset() && !root.IsMapping:
		return nil, fmt.Errorf("%s:%d: expected lines of `key: value`, with a blank after the colon", at.file, root.Line)
	}
	return root, nil
}

// syntaxProblem drops a message of the parser that quotes more than a name.
func syntaxProblem(message string) string {
	if _, rest, quotes := strings.Cut(message, `"`); quotes {
		if quoted, _, _ := strings.Cut(rest, `"`); !isWord(quoted) {
			return "check the quotes and the indentation"
		}
	}
	return message
}
