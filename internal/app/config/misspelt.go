package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// warnOfMisspeltVariables matters most for a limit, which would otherwise be off without a word.
// A variable that is near no setting may belong to another program, and is passed over.
func (l *loader) warnOfMisspeltVariables() {
	ours, twins := []string{fileVariable}, []string{}
	for _, s := range settings() {
		ours, twins = append(ours, s.spellings(s.Variable, "_FILE")...), append(twins, s.spellings(s.Twin, "_FILE")...)
	}
	known := slices.Concat(ours, twins)
	for _, name := range slices.Sorted(maps.Keys(l.sources.Env)) {
		upper := strings.ToUpper(name)
		if !strings.HasPrefix(upper, "PROXMOX_") && !strings.HasPrefix(upper, "PVE_") || slices.Contains(known, name) || setByKubernetes(upper, l.sources.Env[name]) {
			continue
		}
		if meant := cmp.Or(sameWords(upper, ours), misspelling(upper, known), limitIn(upper)); meant != "" {
			l.warn("%s is not a setting and is ignored: did you mean %s?", name, meant)
		}
	}
}

// setByKubernetes recognises the variables that each Service of a namespace gives to its containers.
func setByKubernetes(name, value string) bool {
	return strings.HasSuffix(name, "_SERVICE_HOST") || strings.Contains(name, "_SERVICE_PORT") ||
		strings.Contains(name, "_PORT_") && (strings.Contains(name, "_TCP") || strings.Contains(name, "_UDP")) ||
		strings.HasSuffix(name, "_PORT") && strings.Contains(value, "://")
}

// wordsIn leaves out the words that only say whose variable it is, since people add and drop those.
func wordsIn(variable string) []string {
	return slices.DeleteFunc(strings.Split(variable, "_"), func(word string) bool { return word == "PROXMOX" || word == "PVE" || word == "MCP" })
}

// sameWords finds the variable that has the same words, in any order or run together.
func sameWords(name string, variables []string) string {
	given := wordsIn(name)
	for _, variable := range variables {
		words := wordsIn(variable)
		if strings.Join(words, "") == strings.Join(given, "") || slices.Equal(slices.Sorted(slices.Values(words)), slices.Sorted(slices.Values(given))) {
			return variable
		}
	}
	return ""
}

// misspelling finds the variable that is a slip or two away, with or without MCP_.
func misspelling(name string, variables []string) string {
	const mostSlips = 2
	bare := strings.Replace(name, "_MCP_", "_", 1)
	for _, spelling := range []string{name, bare, strings.Replace(bare, "_", "_MCP_", 1)} {
		if near, distance := nearest(spelling, variables); distance <= mostSlips {
			return near
		}
	}
	return ""
}

// limitIn finds the limit whose telling word a name holds, as PROXMOX_PROTECTED_TAGS does.
func limitIn(name string) string {
	for _, limit := range [][2]string{
		{"_PROTECT", "PROXMOX_PROTECT"}, {"_SCOPE", "PROXMOX_WRITE_SCOPE"}, {"_DENY", "PROXMOX_TOOLS_DENY"}, {"_RISK", "PROXMOX_RISK_LEVEL"},
		{"_CONFIRM", "PROXMOX_CONFIRM"}, {"_AUDIT", "PROXMOX_AUDIT_LOG"}, {"_MAX_WRITES", "PROXMOX_MAX_WRITES_PER_MINUTE"},
	} {
		if strings.Contains(name, limit[0]) {
			return limit[1]
		}
	}
	return ""
}
