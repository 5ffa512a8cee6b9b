package search

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
)

const fillerWords = "a an the of for to in on at by with from and or is are was were be been being am do does did i we my our me " +
	"it its this that these those which what when where who how why can could should would will any some there s t " +
	"please want need have has had into through as one now so if but than then about just also still currently really configured " +
	"us you your he she his her they them their tell another much onto via like"

// lightStems are rare in the catalog but say little in a question.
const lightStems = "give put make get go take bring let keep push turn use work back up down out off no not onli right proxmox"

// levelStems name where an operation applies.
const levelStems = "datacent node vm contain vnet"

// synonymGroups are words that admins use for one another. Only the first of a line need be in the catalog.
const synonymGroups = `
vm qemu machine kvm qm
container lxc ct pct
node host server hypervisor box
guest vm container
cluster datacenter
create add new make define setup register
delete remove destroy drop erase purge
change set update edit modify configure adjust increase raise lower reduce switch
show list get read see view check display inspect
resize grow bigger larger enlarge extend expand increase
memory ram
cpu processor core vcpu
disk drive ssd hdd nvme
storage datastore
certificate ssl tls cert https
restart reboot bounce
enable activate
disable deactivate
stop cancel abort kill terminate
migrate move
user account someone
permission privilege right acl access
config configuration option
log journal
status state health healthy
mail email smtp
address ip
network interface nic adapter
notification alert notify alarm
repository repo
package software apt
metric influx influxdb
clone copy duplicate
limit throttle cap
inbound incoming ingress
outbound outgoing egress
schedule cron recurring periodic
description note comment
space capacity room
subscription license licence
2fa mfa tfa otp
smb cifs samba
all every each
different other
usage utilization consumption
fail error broken wrong
blacklist blocklist denylist
allowlist whitelist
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

// compoundTerms rewrites what is one term, or would be lost to fillers and stemming: "settings" is not the verb "set".
const compoundTerms = `
ip set = ipset
ip sets = ipset
time zone = timezone
file system = filesystem
file systems = filesystem
host name = hostname
name server = nameserver
name servers = nameserver
virtual machine = vm
virtual machines = vm
virtual network = vnet
virtual networks = vnet
data center = datacenter
high availability = ha
highly available = ha
software defined = sdn
backup server = pbs backup
active directory = activedirectory
qm set = vm change config
pct set = container change config
ad = activedirectory
single sign on = sso
two factor = 2fa
multi factor = 2fa
second factor = 2fa
second factors = 2fa
let s encrypt = letsencrypt
lets encrypt = letsencrypt
cloud init = cloudinit
e mail = email
pass through = passthrough
log in = login
logged in = login
sign in = login
back up = backup
backed up = backup
backing up = backup
shut down = shutdown
roll back = rollback
set up = setup
turn on = enable start
turn off = disable shutdown
power on = poweron start
power off = shutdown
power down = shutdown
shut off = shutdown
switch on = enable start
switch off = disable shutdown
fail over = failover
fails over = failover
auto start = autostart
web ui = gui
web interface = gui
kick off = trigger
how fast = rate
get rid = delete
how many = list
settings = config
setting = config
`

// compounds maps one to three words to those that stand for them.
var compounds = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for line := range strings.Lines(compoundTerms) {
		if phrase, term, ok := strings.Cut(line, " = "); ok {
			table[phrase] = strings.Fields(term)
		}
	}
	return table
})

func words(text string) []string {
	rest := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var all []string
	for len(rest) > 0 {
		length, meant := 1, []string{withoutNumber(rest[0])}
		for n := 1; n <= min(3, len(rest)); n++ {
			if compound, ok := compounds()[strings.Join(rest[:n], " ")]; ok {
				length, meant = n, compound
			}
		}
		all, rest = append(all, meant...), rest[length:]
	}
	return all
}

// withoutNumber turns a numbered name, such as vmbr0 or pve2, into its kind.
func withoutNumber(word string) string {
	switch kind := strings.TrimRightFunc(word, unicode.IsDigit); {
	case kind == word || len(kind) < 2:
		return word
	case kind == "pve":
		return "node"
	default:
		return kind
	}
}

// terms returns the stems of a text's meaningful words.
func terms(text string) []string {
	var stems []string
	for _, word := range words(text) {
		if among(fillerWords, word) {
			continue
		}
		// The stemmer leaves the plurals of short abbreviations alone.
		if slices.Contains([]string{"vms", "cts", "ssds", "hdds", "cpus", "gpus", "lxcs", "vcpus", "osds", "pgs", "ips", "acls", "isos", "nics", "ids"}, word) {
			word = strings.TrimSuffix(word, "s")
		}
		stems = append(stems, english.Stem(word, true))
	}
	return stems
}

// conceptsOf gives each term of a query once, followed by its synonyms.
func conceptsOf(stems []string) [][]string {
	var concepts [][]string
	for _, stem := range slices.Compact(slices.Sorted(slices.Values(stems))) {
		concepts = append(concepts, append([]string{stem}, synonyms()[stem]...))
	}
	return concepts
}

// pairs returns each two terms that follow one another.
func pairs(stems []string) [][2]string {
	var all [][2]string
	for i := 1; i < len(stems); i++ {
		all = append(all, [2]string{stems[i-1], stems[i]})
	}
	return all
}
