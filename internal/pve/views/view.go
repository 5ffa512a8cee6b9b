// Package views holds the MCP Apps views: pages that a host shows beside a tool's result.
// A view is NAME.js and NAME.css, which build on host.js and base.css.
package views

import (
	"embed"
	"fmt"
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
%s
%s</style>
<main><p class="message">Waiting for Proxmox…</p></main>
<script type="module">
%s
%s</script>
</html>
`

// Page returns a view as one document that loads nothing else. It holds no data: the host sends that.
func Page(name string) (string, error) {
	var parts []any
	for _, file := range []string{"base.css", name + ".css", "host.js", name + ".js"} {
		source, err := sources.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("view %s: %w", name, err)
		}
		parts = append(parts, source)
	}
	return fmt.Sprintf(page, parts...), nil
}
