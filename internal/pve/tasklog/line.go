package tasklog

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// role is the part that a line plays in a log. The later ones say more about a failure.
type role int

const (
	// aside is progress, cleaning up, or trouble that the task says it lives with.
	aside role = iota
	// step announces what the task does next, so what came before it did not end the task.
	step
	warning
	// exit says that something failed, and not why.
	exit
	// symptom is a failure that usually follows from another, such as a broken pipe.
	symptom
	// remark is a line of no known form. Causes need no particular wording, so it may be one.
	remark
	// complaint is a remark that is worded as a failure.
	complaint
)

// line is a line of a log, taken apart.
type line struct {
	// text is the line as written, and said the same without its time and an INFO level.
	text, said string
	// message is what is left without the sending node and any level.
	message string
	// narrated marks the level INFO, fatal an ERROR of the task itself, and closing its last word.
	narrated, fatal, closing bool
	role                     role
}

// form is the ways in which one thing is said, as patterns for text in lower case. Each is compiled on first use,
// and on its own: joined, they lose the anchors and prefixes that let a long log be read quickly.
type form []string

// compiled holds a *regexp.Regexp for each pattern that has been used.
var compiled sync.Map

func (f form) fits(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(f, func(pattern string) bool {
		known, found := compiled.Load(pattern)
		if !found {
			known, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(pattern))
		}
		return known.(*regexp.Regexp).MatchString(text)
	})
}

// code ends a line with a number.
const code = `[ :=(]+-?\d+\)?[.']?$`

var (
	warningForm = form{`^warn(ing)?\b`, `^w: `, `^[\w/.-]+: (.*: )?(warning|info):`, ` warning: `}
	exitForm    = form{
		`exit(ed with)? (code|status)` + code, `failed with status` + code, `error code` + code, `got signal` + code,
		`^(job errors|migration aborted|migration problems|unexpected status|unknown error|unable to read tail.*)$`,
		`^migration (finished with problems|status error: failed$)`,
		`check (the )?logs?( for details)?\.?$`, `see (the )?logs?( for details)?\.?$`,
		`^aborting$`, `fail(ed|ures?) - aborting$`,
		`^startup for container '\d+' failed$`, `error in setup task \S+$`,
		`^__lxc_start: \d+ failed to (initialize|spawn) container`,
		`exiting with failure status`, `error is not recoverable`, `child returned status`, `^rsync error: .*\(code \d+\)`,
	}
	symptomForm = form{
		`broken pipe`, `signal received$`, `has been cancell?ed`, `unexpected end of file`, `unexpected eof`, `failed to read from stream`,
		`dataset does not exist`, `unable to detect remote migration address`, `^can't connect to destination address`,
		`vm \d+ not running$`, `client closed connection`, `no reply to command`, `tunnel (failed|closed)`,
		// Proxmox moves a program's last line into the exit status. LVM indents its lines, and ends with a summary.
		`:   (failed to|unable to|aborting)`, `unable to create lun`,
	}
	// toleratedForm is worded as a failure, but Proxmox carries on after it, or it tells only what a failure has left behind.
	toleratedForm = form{
		`trying to continue`, `continuing (anyway|with)`, `ignor(ing|ed)\b`, `skipping\b`, `falling back`, `performance may be slow`,
		`^use of uninitialized value`, `^conntrack state migration`, `/reset': `, `^no efidisk configured`, `^snapshots found`,
		`not (a volume|included|a bind mount)\b`, `^exclud(e|ing) `, `^kvm: terminating on signal`, `^file descriptor \d+ .* leaked`,
		`^perl: `, `^mode failure`, `is ok here`, `cannot change locale`, `^consider (pruning|enabling)`,
		`^error before or during data restore`, `^could not clean ?up`, `^/bin/bash: line \d+: +\d+ `,
	}
	asideForm = form{
		`^\W*$`, `^task (ok|warnings)`, `^\d+(\.\d+)?[ %kmg]`, `^\d\d:\d\d:\d\d `, `transferred\b`, `^progress \d`, `^total bytes`, `^migration active`,
		`^(aborting|stopping|resuming|restarting|cleaning|cleanup|clean up|removing|cancell?ing|closing|unmounting|purging|rolling back)\b`,
		`^migrate_cancel`, `, cleaning up`, `^[\w-]+: (cancell?ing block job|done\.$)`, `succ?essfull?y removed`, `^failed at \d`, `^backup job (finished|failed)`,
		`^guest is online again`, `^notified via`, `^(duration|end time): `, `^no lock found trying to remove`, `^start final cleanup`,
		`^trying to (acquire|get global) lock`, `^ok$`,
	}
	stepForm = form{
		`^(re-?)?(start|creat|extract|restor|recover|format|request|download|generat|copy|activat|allocat|issu|us|execut|runn|send|import|` +
			`mov|merg|calculat|load|connect|sav|sett?|wait|suspend|shutt|sync|prun|rescann?|updat|upload|verify|mapp?|mount|check)(ing|ed|e)?\b`,
		`^(found|include|including|detected|finished|task started|backup (started|finished|mode)|(vm|ct) name|status =|ionice|bandwidth limit)\b`,
		`^(full|incremental) (send|sync)`, `^total estimated size`, `^time\s+sent`, `^# `, `^[\w.-]+: (reloading|start|using|created)`,
		`successfully`, `\bcreated\.$`, `^drive mirror is starting`, `^(hit|get|ign):\d`, `^(length|new volume id|map|cfg|dev|ctime)\b`,
	}
	complaintForm = form{`n't `, `timed out`, `got timeout`, `timeout (waiting|while|on)`, `out of `, `^e: `}
)

var complaintWords = []string{
	"error", "errors", "err", "fail", "fails", "failed", "failure", "fatal", "unable", "cannot", "not", "no", "denied", "refused", "refusing",
	"invalid", "unsupported", "unknown", "unexpected", "missing", "too", "mismatch", "already", "busy", "corrupt", "corrupted", "prohibited",
	"insufficient", "exceeded", "exceeds", "must", "unreachable", "unauthorized", "forbidden", "read-only", "killed",
}

// complains goes by whole words, so that a name or a path that holds one does not count.
func complains(message string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(message)) {
		if slices.Contains(complaintWords, strings.Trim(word, ".,:;!()[]")) {
			return true
		}
	}
	return complaintForm.fits(message)
}

// parseAll judges once the lines that differ only in their numbers, as most of a long log's do.
func parseAll(log []string) []line {
	lines, roles := make([]line, len(log)), map[string]role{}
	for i, text := range log {
		outline := strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return '0'
			}
			return r
		}, text)
		lines[i] = takeApart(text)
		if _, known := roles[outline]; !known {
			roles[outline] = lines[i].judge()
		}
		lines[i].role = roles[outline]
	}
	return lines
}

func parse(text string) line { return parseAll([]string{text})[0] }

func takeApart(text string) line {
	l, said := line{text: text}, strings.TrimSpace(text)
	if _, err := time.Parse(time.DateTime, said[:min(len(said), len(time.DateTime))]); err == nil {
		said = strings.TrimSpace(said[len(time.DateTime):])
	}
	said, l.narrated = strings.CutPrefix(said, "INFO:")
	said, l.closing = strings.CutPrefix(strings.TrimSpace(said), "TASK ERROR:")
	l.said = strings.TrimSpace(said)
	message, fatal := strings.CutPrefix(l.said, "ERROR:")
	l.message, l.fatal = strings.TrimSpace(message), fatal && !l.narrated
	if node, rest, _ := strings.Cut(l.message, " "); strings.HasPrefix(node, "[") && strings.HasSuffix(node, "]") {
		l.message = strings.TrimSpace(rest)
	}
	return l
}

// judge goes by form. The forms that it knows are those of a task's ordinary course, which are few; causes are countless.
func (l line) judge() role {
	message, isError := l.message, l.fatal || l.closing
	switch {
	case exitForm.fits(message):
		return exit
	case !isError && warningForm.fits(message):
		return warning
	case symptomForm.fits(message):
		return symptom
	case isError:
		return complaint
	case toleratedForm.fits(message):
		return aside
	}
	// A line may begin like a step, and go on to say that the step went wrong.
	complaining := complains(message)
	switch wentWrong := complaining && strings.Contains(message, ": "); {
	case !wentWrong && asideForm.fits(message):
		return aside
	case !wentWrong && !strings.Contains(message, " fail") && stepForm.fits(message):
		return step
	case complaining:
		return complaint
	case l.narrated:
		// A backup marks its narration as INFO, and also what its programs print, which then has to sound like a failure.
		return aside
	}
	return remark
}

// fromQEMU says that the line is QEMU's own.
func (l line) fromQEMU() bool {
	return strings.HasPrefix(l.message, "kvm: ") || strings.HasPrefix(l.message, "qemu-system-") || strings.HasPrefix(l.message, "QEMU: kvm: ")
}
