package docs

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	rehearsalPage   = "docs/recipes/README.md"
	firstConnection = "docs/recipes/first-connection.md"
)

// binary and simulator are cmd/proxmox-mcp and cmd/pvesim, built.
var binary, simulator string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "docstest")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary, simulator = filepath.Join(dir, "proxmox-mcp"), filepath.Join(dir, "pvesim")
	build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", dir, "./cmd/proxmox-mcp", "./cmd/pvesim")
	build.Dir, build.Env = root, buildEnvironment()
	if output, err := outputOf(build); err != nil {
		panic(fmt.Sprintf("build the programs: %v\n%s", err, output))
	}
	m.Run()
}

func TestTheCommandsOfTheGuidesRun(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"README.md", "CONTRIBUTING.md", jobsPage} {
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			r.connect()
			r.follow(name)
		})
	}
}

// Each recipe begins where the first one ends. It is followed with a token that holds only what the pages grant,
// and again as a rehearsal on pvesim, where the outputs may differ and the exit statuses may not.
func TestEachRecipeGoesAsItSays(t *testing.T) {
	t.Parallel()
	recipes, err := fs.Glob(repository, "docs/recipes/*.md")
	if err != nil || len(recipes) < 2 {
		t.Fatalf("the recipes are %v: %v", recipes, err)
	}
	for _, recipe := range slices.DeleteFunc(recipes, func(name string) bool { return name == rehearsalPage }) {
		t.Run(path.Base(recipe), func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			if recipe != firstConnection {
				r.connect()
			}
			r.follow(recipe)
		})
		t.Run(path.Base(recipe)+" rehearsed", func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			r.follow(rehearsalPage)
			r.follow(recipe)
		})
	}
}

func TestAPageThatIsWrongOrCannotBeCheckedFails(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"```sh\ncurl localhost\n```":                                              "no test knows curl",
		"```sh\nproxmox-mcp call reboot_nodes progress=...\n```":                  "the command before it offers",
		"```sh\nmake clean\n```":                                                  "no test knows this use",
		"```sh\napt purge\n```":                                                   "no test knows this use",
		"```text\nanything\n```":                                                  "no test knows a block",
		"    proxmox-mcp doctor\n":                                                "no test knows a block",
		"```sh\nproxmox-mcp --demo call no_such_tool\n```":                        "it exits with 1, and the page says 0",
		"```sh\nproxmox-mcp --demo call list_vms # exits with 1\n```":             "it exits with 0, and the page says 1",
		"```console\n$ proxmox-mcp --demo call list_vms\n...\nweb-9\n```":         "the page shows",
		"```sh\nexport PROXMOX_HOST=other.example\n```":                           "could lead to another host",
		"```sh\ndocker run -i --rm proxmox-mcp --version\n```":                    "has built no image",
		"```json\n{\"mcpServers\": {\"a\": {\"comand\": \"docker\"}}}\n```":       "no client's configuration",
		"```json\n{\"mcpServers\": {\"a\": {\"command\": \"proxmox-mcp\"}}}\n```": "does not start",
	} {
		err := newReader(t).runBlock(parsePage("page.md", []byte(source)).blocks[0])
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}
