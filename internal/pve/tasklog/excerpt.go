package tasklog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Limits of an excerpt.
const (
	firstLines, lastLines = 7, 4
	contextLines          = 3
	longestLine           = 400
)

// Excerpt picks the lines that matter, in their order: the cause, and whatever else reports trouble. Of many it keeps
// the first and the last. Where only one does, it adds the log's end.
func Excerpt(log []string) []string {
	lines := parseAll(log)
	_, cause := findCause(verdictOf(lines), lines)
	var picked []int
	seen := map[string]bool{}
	for at, l := range lines {
		explainsExit := l.role == remark && at+1 < len(lines) && lines[at+1].role == exit
		if at == cause || !seen[l.text] && (explainsExit || l.role >= warning && l.role != remark) {
			seen[l.text], picked = true, append(picked, at)
		}
	}
	if len(picked) > firstLines+lastLines {
		picked = slices.Delete(picked, firstLines, len(picked)-lastLines)
	}
	if len(picked) <= 1 {
		for at := max(len(lines)-contextLines-1, 0); at < len(lines); at++ {
			picked = append(picked, at)
		}
	}
	if cause >= 0 {
		picked = append(picked, cause)
	}
	slices.Sort(picked)
	var excerpt []string
	for _, at := range slices.Compact(picked) {
		excerpt = append(excerpt, Shorten(lines[at].text, longestLine))
	}
	return slices.Compact(excerpt)
}

// verdictOf reads the exit status from a log's closing line.
func verdictOf(lines []line) string {
	for _, l := range slices.Backward(lines) {
		if status, found := strings.CutPrefix(l.text, "TASK "); found {
			return strings.TrimPrefix(status, "ERROR: ")
		}
	}
	return Vanished
}

// bulk matches the arguments of a quoted command after its first two, or a long option of QEMU's.
var bulk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(command '(?:\S+ ){3}).*(' failed)|( -\w+ )\S{60,}(: )`)
})

// Shorten cuts a line to at most limit bytes. The reason stands at a line's end, so the arguments of a quoted command go first,
// and then what comes before the last "failed".
func Shorten(text string, limit int) string {
	if len(text) > limit {
		text = bulk().ReplaceAllString(text, "$1$3…$2$4")
	}
	if at := strings.LastIndex(text, " failed"); len(text) > limit && at >= 0 && len(text)-at < limit/2 {
		return shape.Shorten(text[:at], limit-len(text[at:])) + text[at:]
	}
	return shape.Shorten(text, limit)
}
