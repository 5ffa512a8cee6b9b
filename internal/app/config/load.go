package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

// Mask stands for a secret in Given.Value.
const Mask = "(secret)"

type loader struct {
	draft
	sources Sources
	outside *place
	// above holds flags, variables and their twins; layers adds the top of the file.
	above, layers stack
	top           layer
	backupEntries []server
	problems      []error
}

// Load reads and checks every setting. Flags win over variables, and those over the file. The error lists
// all problems, one a line, each with the setting's origin and the expected form; it never holds a value.
func Load(sources Sources) (*Config, error) {
	sources.Env = inUpperCase(sources.Env)
	l := &loader{sources: sources, outside: &place{dir: sources.WorkDir, home: sources.Home}}
	l.Demo = sources.Demo != nil
	l.above = stack{
		l.flagLayer(),
		l.variableLayer(func(s *setting) string { return s.Variable }),
		l.variableLayer(func(s *setting) string { return s.Twin }),
	}
	l.warnOfMisspeltVariables()
	top, servers, err := l.readFile()
	if err != nil {
		return nil, err
	}
	l.top, l.layers = top, slices.Concat(l.above, stack{top})
	l.applyScope(scopeServer, l.layers)
	l.checkCallers()
	// A misspelt key would come back here as a missing one.
	if len(l.problems) == 0 {
		l.loadClusters(servers)
		l.loadBackupServers(l.backupEntries)
	}
	if len(l.problems) > 0 {
		return nil, errors.Join(l.problems...)
	}
	if slices.Contains(l.Toolsets, pbs.Name) && len(l.BackupServers) == 0 {
		l.warn("%s names the toolset pbs, which stays off until a backup server is set: see PROXMOX_PBS_HOST", l.Origin("toolsets"))
	}
	if len(l.Toolsets) == 0 {
		l.Toolsets = l.defaultToolsets(servers)
	}
	return new(l.Config), nil
}

// defaultToolsets gives the users of either server that this one replaces the tools that they know, and those of a backup server that they have added.
func (l *loader) defaultToolsets(servers []server) []string {
	address := l.layers.first(keyAddress)
	if l.Demo || address == nil && len(servers) == 0 || address != nil && address.origin == settingFor(keyAddress).Variable {
		return []string{"default"}
	}
	if len(l.BackupServers) > 0 {
		return []string{"basic", pbs.Name}
	}
	return []string{"basic"}
}

func (l *loader) applyScope(scope scope, layers stack) {
	for _, s := range settings() {
		if s.scope == scope {
			l.apply(s, layers.first(s.Key))
		}
	}
}

// apply stores an assignment, or the default for nil.
func (l *loader) apply(s *setting, given *assignment) {
	if given == nil {
		if s.Default != "" {
			l.note(s.form.store(&l.draft, &value{text: s.Default}))
		}
		return
	}
	v, err := given.resolve()
	if err == nil {
		err = s.form.store(&l.draft, v)
	}
	if err != nil {
		l.note(given.problem(err))
		return
	}
	if s.Secret {
		l.Secrets = append(l.Secrets, v.text)
	}
	l.record(s, given)
}

func (l *loader) record(s *setting, given *assignment) {
	shown := given.value.String()
	if s.Secret && !given.indirect || s.scope == scopeCredentials && strings.Contains(shown, "=") {
		shown = Mask
	}
	l.Given = append(l.Given, Given{Key: s.Key, Cluster: l.cluster.Name, Value: shown, Origin: given.origin})
}

// note keeps each problem once, though several clusters may share its cause.
func (l *loader) note(problems ...error) {
	for _, problem := range problems {
		if problem != nil && !slices.ContainsFunc(l.problems, func(known error) bool { return known.Error() == problem.Error() }) {
			l.problems = append(l.problems, problem)
		}
	}
}

func (l *loader) fail(format string, args ...any) { l.note(fmt.Errorf(format, args...)) }

func (l *loader) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(l.Warnings, warning) {
		l.Warnings = append(l.Warnings, warning)
	}
}
