// Package views holds the MCP Apps views: pages that a host shows beside a tool's result.
// A view is the module NAME.js with all that it imports. Each module may have a style sheet of its own name.
package views

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
)

//go:embed *.js *.css
var sources embed.FS

// The policy keeps a page off the network even in a host that does not.
const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Proxmox VE</title>
<style>
%s</style>
<main><p class="message">Waiting for Proxmox…</p></main>
<script type="module">
%s</script>
</html>
`

// Page returns a view as one document that loads nothing else. It holds no data: the host sends that.
func Page(name string) (string, error) {
	b := bundle{added: map[string]bool{}, importLine: regexp.MustCompile(`(?m)^import \{[\w, ]+\} from "\./(\w+)\.js";\r?$`)}
	if err := b.add(name); err != nil {
		return "", fmt.Errorf("view %s: %w", name, err)
	}
	return fmt.Sprintf(page, &b.styles, &b.script), nil
}

// bundle joins modules into one script, since a host lets a page load none.
// They then share one scope, so no two may declare the same name, and an import cannot rename.
type bundle struct {
	importLine     *regexp.Regexp
	added          map[string]bool
	styles, script strings.Builder
}

// add appends a module, after those that it imports.
func (b *bundle) add(module string) error {
	if b.added[module] {
		return nil
	}
	b.added[module] = true
	source, err := sources.ReadFile(module + ".js")
	if err != nil {
		return err
	}
	for _, imported := range b.importLine.FindAllSubmatch(source, -1) {
		if err := b.add(string(imported[1])); err != nil {
			return err
		}
	}
	b.script.Write(b.importLine.ReplaceAll(source, nil))
	if styles, err := sources.ReadFile(module + ".css"); err == nil {
		b.styles.Write(styles)
	}
	return nil
}
