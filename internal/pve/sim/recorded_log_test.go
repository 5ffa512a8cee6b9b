package sim

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

// holdTaskLog compares a task that the scene provoked with a recorded one: its node, type, id and user,
// its exit status, and in their order all lines of its log but for those that logNoise matches.
func (s *stage) holdTaskLog(rec recording) {
	s.Settle()
	task, want, got := s.taskLike(recordedUPID(rec)), s.logLines(rec.Response), s.resend(rec)
	equal(s.t, "status line", got.StatusLine, rec.Response.StatusLine)

	status := s.admin.object("GET /nodes/" + task.Node + "/tasks/" + url.PathEscape(task.UPID) + "/status")
	exit := strings.TrimPrefix(strings.TrimPrefix(want[len(want)-1], "TASK "), "ERROR: ")
	equal(s.t, "exit status", steadyLine(status["exitstatus"].(string)), steadyLine(exit))

	if diff := cmp.Diff(outlineOf(task.Type, want), outlineOf(task.Type, s.logLines(got))); diff != "" {
		s.t.Errorf("log of %s (-recorded +simulated):\n%s", task.UPID, diff)
	}
}

func (s *stage) logLines(reply wireReply) []string {
	var log struct {
		Data []struct {
			N int    `json:"n"`
			T string `json:"t"`
		} `json:"data"`
		Total int `json:"total"`
	}
	if err := json.Unmarshal([]byte(reply.Body), &log); err != nil || len(log.Data) == 0 {
		s.t.Fatalf("%s is not a log: %v", reply.Body, err)
	}
	equal(s.t, "total", log.Total, len(log.Data))
	var lines []string
	for i, row := range log.Data {
		equal(s.t, "line number", row.N, i+1)
		lines = append(lines, row.T)
	}
	return lines
}

func outlineOf(kind string, log []string) []string {
	var outline []string
	for _, line := range log {
		if !logNoise().MatchString(line) {
			outline = append(outline, steadyLine(line))
		}
	}
	if kind == "reloadnetworkall" { // the nodes come in no order, each with the lines that follow its first
		parts := strings.Split(regexp.MustCompile(`(?m)^(\w+: reloading|TASK )`).ReplaceAllString(strings.Join(outline, "\n"), "\x00$1"), "\x00")
		slices.Sort(parts[:len(parts)-1])
		return parts
	}
	return outline
}

// logNoise matches progress, and the chatter of programs that the simulator has no model of. Their errors are kept.
var logNoise = sync.OnceValue(func() *regexp.Regexp {
	byProgram := map[string]string{
		"qemu-img":       `Formatting '|transferred [\d.]+ |Image resized`,
		"mkfs":           `Creating filesystem|Filesystem UUID|Superblock backups|\t\d`,
		"tar":            `Total bytes (read|written)`,
		"rsync":          `$|Number of |Total (file|transferred|bytes) |(Literal|Matched) data|File list |sent [\d,]+ bytes|total size is|(starting )?(first|final) sync `,
		"dd":             `\d+ bytes \(|\d+\+\d+ records|successfully imported`,
		"vma":            `CFG: |DEV: |CTIME: |map 'drive|progress \d|total bytes read|\d+% \(`,
		"wget":           `--\d{4}|Connecting to |HTTP request sent|Length: |Saving to: | +\d+K |\([\d.]+ .B/s\)`,
		"block jobs":     `drive mirror is|mirror-\w+: |all 'mirror' jobs|switching mirror|starting storage migration|\w+: start migration to nbd|stopping NBD`,
		"live migration": `start remote tunnel|ssh tunnel ver|set migration |migration (downtime|cachesize|completed,)|start migrate command|average migration speed`,
		"fuser":          `Can't exec "fuser"`, // not installed on the recorded nodes
	}
	var patterns []string
	for _, pattern := range byProgram {
		patterns = append(patterns, pattern)
	}
	return regexp.MustCompile(`^(INFO: |[\d-]{10} [\d:]{8} )?(` + strings.Join(patterns, "|") + `)`)
})

// steadyLine blanks times, sizes, checksums and a web server's own words, and sorts the options of a backup.
func steadyLine(line string) string {
	if strings.HasPrefix(line, "INFO: starting new backup job: ") {
		words := strings.Split(line, " --")
		slices.Sort(words[1:])
		return strings.Join(words, " --")
	}
	return unsteadyLogText().ReplaceAllString(generatedText().ReplaceAllLiteralString(line, "…"), "$1…")
}

var unsteadyLogText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(file size: |ERROR 404: ).*|\d{4}[-_]\d\d[-_]\d\d[ -][\d:_]{8}|\d\d:\d\d:\d\d|[0-9a-f]{64}`)
})
