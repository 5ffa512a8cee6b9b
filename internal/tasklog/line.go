package tasklog

import (
	"regexp"
	"strings"
	"sync"
)

// role is the part that a line plays in a log.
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
	// fatal marks an ERROR of the task itself, and closing its last word.
	fatal, closing bool
	role           role
}

// pattern compiles, on first use, alternatives that ignore case.
func pattern(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + strings.Join(alternatives, "|")) })
}

var (
	stamp  = pattern(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d `)
	sender = pattern(`^\[[a-z][\w.-]*\] `)

	warningForm = pattern(`^warn(ing)?\b`, `^w: `, `^[\w/.-]+: (.*: )?(warning|info):`, ` warning: `)
	exitForm    = pattern(
		`(exit code|exit status|exited with (code|status)|failed with status|error code|got signal)[ :=(]+-?\d+\)?[.']?$`,
		`^(job errors|migration aborted|migration problems|unexpected status|unknown error|unable to read tail.*)$`,
		`^migration (finished with problems|status error: failed$)`,
		`(check|see) (the )?logs?( for details)?\.?$`,
		`(^| - )aborting$`,
		`^startup for container '\d+' failed$`,
		`^__lxc_start: \d+ Failed to (initialize|spawn) container`,
		`exiting with failure status`, `error is not recoverable`, `child returned status`, `^rsync error: .*\(code \d+\)`,
	)
	symptomForm = pattern(
		`broken pipe`, `signal received$`, `has been cancell?ed`, `unexpected end of file`, `unexpected eof`, `failed to read from stream`,
		`dataset does not exist`, `unable to detect remote migration address`, `^can't connect to destination address`,
		`(vm|ct) \d+ not running$`, `client closed connection`, `no reply to command`, `tunnel (failed|closed)`,
	)
	// toleratedForm is worded as a failure, and Proxmox carries on after it.
	toleratedForm = pattern(
		`trying to continue`, `continuing (anyway|with)`, `\bignor(ing|ed)\b`, `\bskipping\b`, `falling back`, `performance may be slow`,
		`^use of uninitialized value`, `^conntrack state migration`, `/reset': `, `^no efidisk configured`, `^snapshots found`,
		`\bnot (a volume|included|a bind mount)\b`, `^exclud(e|ing) `, `^kvm: terminating on signal`, `^file descriptor \d+ .* leaked`,
		`^perl: `, `cannot change locale`, `^consider (pruning|enabling)`,
	)
	asideForm = pattern(
		`^\W*$`, `^task (ok|warnings)`, `^\d+(\.\d+)?[ %kmg]`, `^\d\d:\d\d:\d\d `, `\btransferred\b`, `^progress \d`, `^total bytes`, `^migration active`,
		`^(aborting|stopping|resuming|restarting|cleaning|cleanup|clean up|removing|cancell?ing|closing|unmounting|purging|rolling back)\b`,
		`^migrate_cancel`, `^[\w-]+: (cancell?ing block job|done\.$)`, `succ?essfull?y removed`, `^failed at \d`, `^backup job (finished|failed)`,
		`^guest is online again`, `^notified via`, `^(duration|end time): `, `^no lock found trying to remove`, `^start final cleanup`,
		`^trying to (acquire|get global) lock`, `^ok$`,
	)
	stepForm = pattern(
		`^(re-?)?(start|creat|extract|restor|recover|format|request|download|generat|copy|activat|allocat|issu|us|execut|runn|send|import|`+
			`mov|merg|calculat|load|connect|sav|sett?|wait|suspend|shutt|sync|prun|rescann?|updat|upload|verify|mapp?|mount|check)(ing|ed|e)?\b`,
		`^(found|include|including|detected|finished|task started|backup (started|finished|mode)|(vm|ct) name|status =|ionice|bandwidth limit)\b`,
		`^(full|incremental) (send|sync)`, `^total estimated size`, `^time\s+sent`, `^# `, `^[\w.-]+: (reloading|start|using|created)`,
		`successfully`, `\bcreated\.$`, `^drive mirror is starting`, `^(hit|get|ign):\d`, `^(length|new volume id|map|cfg|dev|ctime)\b`,
	)
	complaintForm = pattern(
		`(^|[^\w/.-])(errors?|err|fail(s|ed|ure)?|fatal|unable|cannot|\w+n't|not|no|denied|refus\w+|invalid|unsupported|unknown|unexpected|`+
			`missing|too|timed out|got timeout|timeout (waiting|while|on)|mismatch|already|busy|corrupt\w*|prohibited|insufficient|exceed\w*|must|`+
			`unreachable|unauthorized|forbidden|out of|read-only|killed)($|[^\w/=.-]|\.( |$))`,
		`^e: `,
	)
)

func parse(text string) line {
	parsed := line{text: text, said: strings.TrimSpace(stamp().ReplaceAllString(text, ""))}
	said, narrated := strings.CutPrefix(parsed.said, "INFO:")
	said, parsed.closing = strings.CutPrefix(strings.TrimSpace(said), "TASK ERROR:")
	parsed.said = strings.TrimSpace(said)
	message, fatal := strings.CutPrefix(parsed.said, "ERROR:")
	parsed.message = strings.TrimSpace(sender().ReplaceAllString(strings.TrimSpace(message), ""))
	parsed.fatal = fatal && !narrated
	parsed.role = roleOf(parsed.message, parsed.fatal || parsed.closing)
	// A backup marks its narration as INFO, and also what its programs print, which then has to sound like a failure.
	if narrated && parsed.role == remark {
		parsed.role = aside
	}
	return parsed
}

// roleOf goes by form. The forms that it knows are those of a task's ordinary course, which are few; causes are countless.
func roleOf(message string, isError bool) role {
	complains := isError || complaintForm().MatchString(message)
	switch {
	case exitForm().MatchString(message):
		return exit
	case !isError && warningForm().MatchString(message):
		return warning
	case symptomForm().MatchString(message):
		return symptom
	case isError:
		return complaint
	case toleratedForm().MatchString(message), asideForm().MatchString(message) && (!complains || !strings.Contains(message, ": ")):
		return aside
	case stepForm().MatchString(message) && (!complains || !strings.Contains(message, ": ") && !strings.Contains(message, "fail")):
		return step
	case complains:
		return complaint
	}
	return remark
}

// fromQEMU says that the line is QEMU's own.
func (l line) fromQEMU() bool {
	return strings.HasPrefix(l.message, "kvm: ") || strings.HasPrefix(l.message, "qemu-system-") || strings.HasPrefix(l.message, "QEMU: kvm: ")
}
