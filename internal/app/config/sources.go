package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Sources is all that Load looks at, besides the files that it leads to. An empty directory is not searched.
type Sources struct {
	// Flags holds the flags that were given, by name without dashes.
	Flags                        map[string]string
	Env                          map[string]string
	WorkDir, Home, ExecutableDir string

	// Demo, if set, is the one cluster. Real addresses, credentials and `servers` are ignored, and so is any
	// file that was not named; the tier, the toolsets and the fences still apply.
	Demo *client.Options
	// DemoBackupServer, if set, stands beside Demo.
	DemoBackupServer *client.Options
	// Offline is for commands that send nothing: addresses and credentials are neither needed nor read.
	Offline bool
}

// AddFlags declares the flag of every setting that has one, and --config.
func AddFlags(flags *pflag.FlagSet) {
	flags.String(fileFlag, "", "YAML file with settings. ["+fileVariable+"]")
	for _, s := range settings() {
		if s.Flag != "" {
			flags.String(s.Flag, s.Default, strings.ReplaceAll(s.Help, "`", "")+" ["+s.Variable+"]")
		}
	}
}

// FlagChoices gives the values of each flag that has a fixed few.
func FlagChoices() map[string][]string {
	choices := map[string][]string{}
	for _, s := range settings() {
		if s.Flag != "" && len(s.form.choices) > 0 {
			choices[s.Flag] = s.form.choices
		}
	}
	return choices
}

// ProcessSources gathers the sources of this process, given its parsed flags.
func ProcessSources(flags *pflag.FlagSet) Sources {
	sources := Sources{Flags: map[string]string{}, Env: map[string]string{}}
	flags.Visit(func(flag *pflag.Flag) { sources.Flags[flag.Name] = flag.Value.String() })
	for _, variable := range os.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		sources.Env[name] = text
	}
	// A directory that cannot be found stays empty.
	sources.WorkDir, _ = os.Getwd()
	sources.Home, _ = os.UserHomeDir()
	if executable, err := os.Executable(); err == nil {
		sources.ExecutableDir = filepath.Dir(executable)
	}
	return sources
}
