// Package tasklog reads the log of a Proxmox task: which line gives the cause of a failure, and what to do about it.
//
// A failed log ends alike, whatever went wrong: the last step, then the cause, then its consequences, an exit
// that gives only a code, and the cleaning up. The cause is found by that order, so it needs no known wording.
package tasklog

import (
	"slices"
	"strings"
)

// Vanished is the status of a task whose log has no closing line.
const Vanished = "unexpected status"

// Diagnosis is why a task, or one guest's part of a backup, went wrong.
type Diagnosis struct {
	// Cause is a line of the log, or the exit status. It is empty for a task that ended OK or has not ended.
	Cause string
	// Remedy is empty where the cause is not a known one.
	Remedy string
}

// Diagnose reads a log. The verdict is the task's exit status, or the error that a backup gives for one guest.
func Diagnose(verdict string, log []string) Diagnosis {
	lines := parseAll(log)
	found, _ := findCause(verdict, lines)
	// Only a log can show that the task had no last word. Without one, the status just says that Proxmox found none that it knows.
	if found.message == Vanished && len(lines) > 0 {
		return Diagnosis{Vanished, "The worker died without a word: check the node's journal for a reboot or the OOM killer."}
	}
	return Diagnosis{Cause: Shorten(found.said, longestLine), Remedy: remedyFor(found.message, verdict)}
}

// findCause returns the line that gives the cause, and its index, which is -1 where it is the verdict.
func findCause(verdict string, lines []line) (line, int) {
	last := parse("TASK ERROR: " + verdict)
	var at int
	switch {
	case verdict == "" || verdict == "OK":
		return line{}, -1
	case strings.HasPrefix(verdict, "WARNINGS"):
		at = firstWarning(lines)
	case verdict == Vanished:
		at = lastWords(lines)
	default:
		at = causeOfFailure(last, lines)
	}
	if at < 0 {
		return last, -1
	}
	return lines[at], at
}

// firstWarning prefers the warnings that the task counted to those that its programs printed.
func firstWarning(lines []line) int {
	if at := slices.IndexFunc(lines, func(l line) bool { return strings.HasPrefix(l.message, "WARN:") }); at >= 0 {
		return at
	}
	return slices.IndexFunc(lines, func(l line) bool { return l.role == warning })
}

// lastWords reads a log that just stops. If it stops in the middle of its work, nothing in it is the cause.
func lastWords(lines []line) int {
	for at, l := range slices.Backward(lines) {
		switch {
		case l.closing, l.fatal, l.role == exit:
			if cause := causeOfFailure(l, lines[:at+1]); cause >= 0 {
				return cause
			}
			return at
		case l.role == complaint, l.role == symptom:
			return at
		case l.message != "" && !strings.HasPrefix(l.message, "Failed at ") && !strings.HasPrefix(l.message, "Backup job f"):
			return -1
		}
	}
	return -1
}

// causeOfFailure returns the index of a line that says more than the verdict, or -1.
func causeOfFailure(verdict line, lines []line) int {
	own := -1
	if at := summedUp(verdict, lines); at >= 0 {
		verdict, own = lines[at], at
	}
	if verdict.role == complaint {
		return own
	}
	end := firstReport(verdict, own, lines)
	if at := lastTrouble(lines[:end], verdict.role == exit); at >= 0 && (lines[at].role != symptom || verdict.role == exit) {
		return at
	}
	return own
}

// summedUp finds the error that a backup or a migration closes with only a summary of. It is -1 for other tasks.
func summedUp(verdict line, lines []line) int {
	find := func(prefix string) int {
		return slices.IndexFunc(lines, func(l line) bool { return l.fatal && strings.HasPrefix(l.message, prefix) })
	}
	switch {
	case verdict.message == "job errors":
		if at := find("Backup of VM "); at >= 0 {
			return at
		}
	case strings.HasPrefix(verdict.message, "migration aborted"):
		// The first error is repeated after the cleaning up, which may have had errors of its own.
		if at := find("migration aborted ("); at >= 0 {
			_, reason, _ := strings.Cut(lines[at].message, "): ")
			if first := find(reason); first >= 0 && reason != "" {
				return first
			}
			lines[at].role = parse("ERROR: " + reason).role
			return at
		}
	case verdict.message != "migration problems":
		return -1
	}
	return find("")
}

// firstReport is where the failure is first told; all after that is cleaning up. The verdict's own index may be -1.
func firstReport(verdict line, own int, lines []line) int {
	end, reason := own, verdict.message
	if own < 0 {
		end = len(lines)
	} else if _, rest, found := strings.Cut(reason, " failed - "); found && strings.HasPrefix(reason, "Backup of VM ") {
		reason = rest
	}
	for at, l := range slices.Backward(lines[:end]) {
		if startsGuest(l) {
			break
		}
		if (l.fatal || l.closing) && strings.HasSuffix(l.message, reason) {
			end = at
		}
	}
	return end
}

// startsGuest says that what lies above the line concerns another guest of a backup.
func startsGuest(l line) bool {
	return strings.HasPrefix(l.message, "Starting Backup of VM ") || strings.HasPrefix(l.message, "Failed at ") || strings.HasPrefix(l.message, "Finished Backup of VM ")
}

// lastTrouble finds the cause among the lines that lead up to a failure, or returns -1.
// Where the failure says nothing itself, any remark will do, and so will a complaint from before the last step.
func lastTrouble(lines []line, saysNothing bool) int {
	firstOf := map[role]int{}
scan:
	for at, l := range slices.Backward(lines) {
		_, complained := firstOf[complaint]
		switch {
		case startsGuest(l), l.role == step && (len(firstOf) > 0 || !saysNothing), l.role == remark && complained:
			break scan
		case l.role == step:
			return lastComplaint(lines[:at])
		case l.role >= remark && l.fromQEMU() && !complained:
			// Other programs go on after an error, so their first one counts. QEMU ends with the one that it cannot bear.
			return at
		case l.role == remark:
			if _, seen := firstOf[remark]; !seen && saysNothing {
				firstOf[remark] = at
			}
		case l.role == complaint, l.role == symptom:
			firstOf[l.role] = at
		}
	}
	for _, wanted := range []role{complaint, symptom, remark} {
		if at, found := firstOf[wanted]; found {
			return at
		}
	}
	return -1
}

// lastComplaint looks one step further back, as a program's words can reach the log before the step that ran it.
func lastComplaint(lines []line) int {
	for at, l := range slices.Backward(lines) {
		if l.role == complaint && !l.fatal {
			return at
		}
		if l.role == step || startsGuest(l) {
			break
		}
	}
	return -1
}

// MeansNoQuorum says whether an error's text comes from a lost quorum. That makes /etc/pve read-only,
// so many writes say only that permission was denied. Reading below priv is denied for another reason.
func MeansNoQuorum(message string) bool {
	inClusterFiles := Says(message, " /etc/pve/", "'/etc/pve/") && (!Says(message, "/etc/pve/priv/") || Says(message, ".tmp"))
	return Says(message, "no quorum") || inClusterFiles && Says(message, "permission denied")
}

// Says tells whether a message has any of the phrases, which are in lower case.
func Says(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
