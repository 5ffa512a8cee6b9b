package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

const oneOperation = `const apiSchema = [{"path":"/version","info":{"GET":{}}}];`

// runCommand runs gen on the project at root, and returns all that it printed.
func runCommand(root string, args ...string) (string, error) {
	var out strings.Builder
	command := newRootCommand()
	command.SetArgs(append(args, "--root", root))
	command.SetOut(&out)
	command.SetErr(&out)
	err := command.Execute()
	return out.String(), err
}

func putFile(t testing.TB, path, content string) string {
	t.Helper()
	if err := replaceFile(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
	return path
}

func serveDescription(t *testing.T, body string) *httptest.Server {
	t.Helper()
	return serveAt(t, "/pve-docs/api-viewer/apidoc.js", body)
}

func serveAt(t *testing.T, path, body string) *httptest.Server {
	t.Helper()
	node := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, body)
	}))
	node.Config.ErrorLog = log.New(io.Discard, "", 0)
	node.StartTLS()
	t.Cleanup(node.Close)
	return node
}

func TestImportWritesTheFileOfItsMajorVersion(t *testing.T) {
	node := serveDescription(t, oneOperation)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: node.Certificate().Raw})
	pin := client.Fingerprint(node.Certificate())
	for name, args := range map[string][]string{
		"file":        {putFile(t, filepath.Join(t.TempDir(), "apidoc.js"), oneOperation)},
		"fingerprint": {node.URL, "--fingerprint", pin},
		"whole URL":   {node.URL + "/pve-docs/api-viewer/apidoc.js", "--fingerprint", pin},
		"CA file":     {node.URL + "/", "--ca-file", putFile(t, filepath.Join(t.TempDir(), "ca.pem"), string(authority))},
		"waived":      {putFile(t, filepath.Join(t.TempDir(), "new.js"), strings.Replace(oneOperation, "{}", `{"new":1}`, 1)), "--allow-unknown"},
	} {
		root := t.TempDir()
		if _, err := runCommand(root, append([]string{"import", "--pve", "10.1"}, args...)...); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		specs, err := apispec.LoadDir(filepath.Join(root, "apispec"))
		if err != nil || specs[0].PVE != "10.1" || specs[0].Find("GET /version") == nil {
			t.Errorf("%s: got %v, %v", name, specs, err)
		}
	}
}

func TestAFailedImportChangesNothing(t *testing.T) {
	node, loginPage := serveDescription(t, oneOperation), serveDescription(t, "<html>Sign in</html>")
	pin := client.Fingerprint(node.Certificate())
	file := func(content string) string { return putFile(t, filepath.Join(t.TempDir(), "file"), content) }
	for want, args := range map[string][]string{
		"as --ca-file":                      {node.URL},
		"is not a pinned one":               {node.URL, "--fingerprint", strings.Repeat("00", 32)},
		"expected a SHA-256 fingerprint":    {node.URL, "--fingerprint", "00"},
		"--ca-file: expected PEM":           {node.URL, "--ca-file", file("")},
		"404":                               {node.URL + "/elsewhere", "--fingerprint", pin},
		"HTML page":                         {loginPage.URL, "--fingerprint", pin},
		"cut off":                           {file(oneOperation[:30])},
		"name a file":                       {filepath.Join(t.TempDir(), "absent")},
		"--pve":                             {file(oneOperation), "--pve", "nine"},
		`the keyword "new" at GET /version`: {file(strings.Replace(oneOperation, "{}", `{"new":1}`, 1))},
	} {
		root := t.TempDir()
		vendored := putFile(t, filepath.Join(root, "apispec", "pve-9.json"), "before")
		out, err := runCommand(root, append([]string{"import", "--pve", "9.3"}, args...)...)
		if err == nil || !strings.Contains(out+err.Error(), want) {
			t.Errorf("got %q, %v, want %q", out, err, want)
		}
		if content, _ := os.ReadFile(vendored); string(content) != "before" {
			t.Errorf("%s: the file was changed", want)
		}
	}
}
