package docs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// programs are all that a page may run. Each returns what a terminal would show.
// Where the real thing cannot run in a test, its comment says what is checked instead.
var programs = map[string]func(r *reader, args []string) (string, error){
	"proxmox-mcp":     (*reader).proxmoxMCP,
	"bin/proxmox-mcp": (*reader).proxmoxMCP,
	"export":          (*reader).export,
	"pveum":           (*reader).pveum,
	"apt":             (*reader).apt,
	"docker":          (*reader).docker,
	"make":            (*reader).make,
	"go":              (*reader).goTool,
	".ci/run":         (*reader).ciRun,
}

var (
	errNotAccountedFor = errors.New("no test knows this use of the program; enter it in programs_test.go, with whatever check is possible")
	namesHost          = regexp.MustCompile(`(?i)://|host=|url=|dsn=|^--.*(host|url)$`)
)

func outputOf(process *exec.Cmd) (string, error) {
	output, err := process.CombinedOutput()
	return string(output), err
}

// proxmoxMCP asks for the table that a terminal gets by itself.
func (r *reader) proxmoxMCP(args []string) (string, error) {
	if slices.Contains(args, "call") {
		args = slices.Insert(args, slices.Index(args, "call")+1, "--output", "table")
	}
	return outputOf(r.server(r.exported, args...))
}

func (r *reader) export(args []string) (string, error) { return "", r.assign(r.exported, args) }

func (r *reader) assign(variables map[string]string, assignments []string) error {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if !strings.HasPrefix(name, "PROXMOX_") || value == "" {
			return fmt.Errorf("%s gives no value to a setting", assignment)
		}
		variables[name] = value
	}
	maps.Copy(variables, r.rehearsal)
	return nil
}

// pveum is played on the simulator, so the token of a page holds just what the page has granted it.
func (r *reader) pveum(args []string) (string, error) {
	r.cluster.Pveum(r.t, "pveum '"+strings.Join(args, "' '")+"'")
	return "", nil
}

// apt runs on a node, and the simulator has no shell. It must be the advice that check_updates gives.
func (r *reader) apt(args []string) (string, error) {
	advice, err := outputOf(r.server(nil, "--demo", "call", "check_updates"))
	if err == nil && (len(args) == 0 || !strings.Contains(advice, "apt "+strings.Join(args, " "))) {
		return "", errNotAccountedFor
	}
	return "", err
}

// docker builds nothing: .ci/checks/image.sh tries the real image. The program runs in its place, with the variables that -e lets in.
func (r *reader) docker(args []string) (string, error) {
	if len(args) == 4 && args[0] == "build" && args[1] == "-t" && args[3] == "." {
		r.image = args[2]
		_, err := fs.Stat(repository, "Dockerfile")
		return "", err
	}
	variables, args, err := r.inContainer(r.exported, append([]string{"docker"}, args...))
	if err != nil {
		return "", err
	}
	return outputOf(r.server(variables, args...))
}

// inContainer returns the variables and the arguments that docker run would give to the program.
func (r *reader) inContainer(outside map[string]string, words []string) (inside map[string]string, args []string, err error) {
	start := []string{"docker", "run", "-i", "--rm"}
	if len(words) <= len(start) || !slices.Equal(words[:len(start)], start) {
		return nil, nil, errNotAccountedFor
	}
	inside, words = map[string]string{}, words[len(start):]
	for ; len(words) > 2 && words[0] == "-e"; words = words[2:] {
		inside[words[1]] = outside[words[1]]
	}
	if words[0] != r.image {
		return nil, nil, fmt.Errorf("the page has built no image %s", words[0])
	}
	if !maps.Equal(inside, outside) {
		return nil, nil, errors.New("each variable needs an -e, and each -e a variable")
	}
	return inside, words[1:], nil
}

// make only looks for the targets test, which would run this test again, and lint, which needs the linter.
func (r *reader) make(args []string) (string, error) {
	switch cmp.Or(args...) {
	case "test", "lint":
		return r.inCheckout("make", append([]string{"--dry-run"}, args...)...)
	case "build", "demo", "check-generated", "update-pve":
		return r.inCheckout("make", args...)
	case "surface-diff":
		return r.withHistory("make", args...)
	}
	return "", errNotAccountedFor
}

// goTool only lists the packages of go test, since make test runs them anyway.
func (r *reader) goTool(args []string) (string, error) {
	line := strings.Join(args, " ") + " "
	switch {
	case strings.HasPrefix(line, "run ./cmd/pvesim "):
		return r.pvesim(args[2:])
	case strings.HasPrefix(line, "run ./gen diff "):
		return r.withHistory("go", args...)
	case strings.HasPrefix(line, "run ./gen "), strings.HasPrefix(line, "generate "), strings.HasPrefix(line, "install ./"):
		return r.inCheckout("go", args...)
	case strings.HasPrefix(line, "test ./") && len(args) == 2:
		return r.inCheckout("go", "list", args[1])
	}
	return "", errNotAccountedFor
}

// pvesim takes a free port, and runs until the test ends. The reader exports what it prints.
func (r *reader) pvesim(args []string) (string, error) {
	process := exec.CommandContext(r.t.Context(), simulator, append(args, "-listen", "127.0.0.1:0")...)
	stdout, err := process.StdoutPipe()
	if err = cmp.Or(err, process.Start()); err != nil {
		return "", err
	}
	r.t.Cleanup(func() { _ = process.Wait() }) // The test's context has killed it.
	var printed []string
	for lines := bufio.NewScanner(stdout); len(printed) < 5 && lines.Scan(); {
		printed = append(printed, lines.Text())
	}
	if len(printed) < 5 {
		return "", fmt.Errorf("it has ended after printing %q", printed)
	}
	variables := map[string]string{}
	err = r.assign(variables, printed)
	r.rehearsal, r.exported = variables, maps.Clone(variables)
	return strings.Join(printed, "\n"), err
}

// ciRun would run this test again, so it is only looked for.
func (r *reader) ciRun(args []string) (string, error) {
	if len(args) > 0 {
		return "", errNotAccountedFor
	}
	_, err := fs.Stat(repository, ".ci/run")
	return "", err
}

// withHistory runs a command that compares with a commit. make test needs no git, so without one it is left out.
func (r *reader) withHistory(program string, args ...string) (string, error) {
	if !hasGit() {
		return "left out, since git is not installed", nil
	}
	return r.inCheckout(program, args...)
}

func hasGit() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

// inCheckout runs a command in a copy of the checkout, which the commands of one block share.
func (r *reader) inCheckout(program string, args ...string) (string, error) {
	if r.checkout == "" {
		r.checkout = r.t.TempDir()
		if err := r.fillCheckout(); err != nil {
			return "", fmt.Errorf("copying the checkout: %v", err) //nolint:errorlint // An exit status here is not the command's.
		}
	}
	process := exec.CommandContext(r.t.Context(), program, args...)
	process.Dir, process.Env = r.checkout, append(buildEnvironment(), "GOBIN="+r.home)
	return outputOf(process)
}

func (r *reader) fillCheckout() error {
	names, err := sourceFiles()
	if err != nil {
		return err
	}
	for _, name := range names {
		content, err := fs.ReadFile(repository, name)
		copied := filepath.Join(r.checkout, name)
		if err = cmp.Or(err, os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, content, 0o700)); err != nil {
			return err
		}
	}
	if !hasGit() {
		return nil
	}
	for _, args := range []string{"init --initial-branch main", "add .", "-c user.name=reader -c user.email=reader@mail.example -c gc.auto=0 -c maintenance.auto=false commit --message copy"} {
		if output, err := r.inCheckout("git", strings.Fields(args)...); err != nil {
			return fmt.Errorf("git %s: %w: %s", args, err, output)
		}
	}
	return nil
}

// buildEnvironment builds as make build does, so that Go's cache serves a copy in any folder.
// It drops what the owner has set for the server, for make and for git, which in a hook would lead git to the real repository.
func buildEnvironment() []string {
	inherited := slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^(PROXMOX_|PVE_|GIT_|MAKE|MFLAGS)`).MatchString)
	return append(inherited, "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
}
