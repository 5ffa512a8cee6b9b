package apisearch

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
)

const fillerWords = "a an the of for to in on at by with from and or is are was were be been being am do does did i we my our me " +
	"it its this that these those which what when where who how why can could should would will any some there s t " +
	"please want need have has had into through as one now"

// synonymGroups are words that admins use for one another. Only the first of a line need be in the catalog.
const synonymGroups = `
vm qemu machine kvm
container lxc ct
node host server hypervisor
guest vm container
cluster datacenter
create add new make define
delete remove destroy drop
change set update edit modify configure
show list get read see view check display
resize grow bigger enlarge extend expand
memory ram
disk drive ssd hdd nvme
certificate ssl tls cert
restart reboot
enable activate
stop cancel abort kill
migrate move
user account
permission privilege right acl
config configuration option
log journal
status state health healthy
mail email smtp
address ip
network interface nic
`

// synonyms maps a stem to the stems that share a line with it.
var synonyms = sync.OnceValue(func() map[string][]string {
	related := map[string][]string{}
	for line := range strings.Lines(synonymGroups) {
		group := terms(line)
		for i, term := range group {
			if i == 0 {
				related[term] = append(related[term], group[1:]...)
			} else {
				related[term] = append(related[term], group[0])
			}
		}
	}
	return related
})

// compounds joins what is one term, and keeps "settings" from being stemmed to the verb "set".
var compounds = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("ip set", "ipset", "time zone", "timezone", "file system", "filesystem", "virtual machine", "vm",
		"back up", "backup", "shut down", "shutdown", "roll back", "rollback", "settings", "config", "setting", "config")
})

func words(text string) []string {
	text = compounds().Replace(strings.ToLower(text))
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// terms returns the stems of a text's meaningful words.
func terms(text string) []string {
	var stems []string
	for _, word := range words(text) {
		if strings.Contains(" "+fillerWords+" ", " "+word+" ") {
			continue
		}
		// The stemmer leaves the plurals of short abbreviations alone.
		if slices.Contains([]string{"vms", "cts", "ssds", "hdds", "cpus", "gpus", "lxcs"}, word) {
			word = strings.TrimSuffix(word, "s")
		}
		stems = append(stems, english.Stem(word, true))
	}
	return stems
}

// conceptsOf gives each term of a query, followed by its synonyms.
func conceptsOf(query string) [][]string {
	stems := terms(query)
	slices.Sort(stems)
	var concepts [][]string
	for _, stem := range slices.Compact(stems) {
		concepts = append(concepts, append([]string{stem}, synonyms()[stem]...))
	}
	return concepts
}

// isQuestion says that a query asks about the state of things. "How do I" asks how to change them.
func isQuestion(query string) bool {
	all := words(query)
	if len(all) < 2 || all[0] == "how" && slices.Contains([]string{"do", "to", "can"}, all[1]) {
		return false
	}
	return slices.Contains([]string{"is", "are", "which", "what", "when", "who", "why", "how", "does", "did", "has", "show", "list", "see"}, all[0])
}
